#pragma once

#include "warehouse/databases/visit.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {

// The table or the query that `remote` or the source's options name. It asks the database for the columns, and throws
// Error.
TableProviderPtr remote_table(const std::shared_ptr<Visit>& visit, const Source& source, const sql::Remote& remote,
                              bool is_read_only);

}  // namespace rowcall::warehouse
