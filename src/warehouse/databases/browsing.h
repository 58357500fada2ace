#pragma once

#include "sql/catalog.h"
#include "warehouse/session.h"

namespace rowcall::warehouse {

// Warehouse::objects, for a foreign catalog or a path inside it. A table has columns only if it is asked for itself.
// Throws Error if the database cannot be reached.
std::vector<sql::ObjectPtr> browse_foreign_catalog(Session& session, const sql::ObjectPtr& catalog, sql::Path under);

}  // namespace rowcall::warehouse
