#pragma once

#include "base/files.h"
#include "base/location_settings.h"
#include "warehouse/catalog.h"

// Keeps the folders of volumes in step with the catalog, though only the catalog has transactions. A volume that is
// being dropped is first moved aside, and is deleted or moved back once it is known whether the statement committed.
// A folder that a volume is mapped to is never touched.
namespace rowcall::warehouse {

// Before the commit. Throws Error.
void prepare_volume_folders(const fs::path& root, const sql::Plan& plan);
// Once the outcome is known. What cannot be done now is done by the next call below.
void settle_volume_folders(const fs::path& root, const sql::Plan& plan, Catalog& catalog);
// On opening the warehouse.
void recover_volume_folders(const fs::path& root, Catalog& catalog);

// After a change to them, and at each opening.
void list_external_volumes(const LocationSettings& settings, Catalog& catalog);

}  // namespace rowcall::warehouse
