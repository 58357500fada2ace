#pragma once

#include <set>

#include "model/triggers.h"
#include "service/storage/owned_home.h"
#include "store/records.h"
#include "warehouse/warehouse.h"

// What file and table triggers look at. A mark is text that changes when its file or table does.
namespace rowcall::service {

inline constexpr std::size_t watched_files_max = 100'000;

fs::path watched_folder(const Home& home, const store::Origin& job, const model::Trigger& trigger);
// By path inside the watched folder; nothing if there is no such folder. Throws Error.
std::optional<TextMap> file_marks(const Home& home, const store::Origin& job, const model::Trigger& trigger);

// By name, for every watched table. Call it while no one else edits the saved jobs.
TextMap table_marks(warehouse::Warehouse& warehouse);
warehouse::TableVersion version_in(std::string_view mark);
// Has the warehouse watch the stored triggers' tables and these, and no others. Likewise.
void watch_tables(OwnedHome& owner, warehouse::Warehouse& warehouse, std::set<std::string> more = {});

}  // namespace rowcall::service
