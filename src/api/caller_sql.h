#pragma once

#include <string>
#include <vector>

#include "api/routes.h"

// The embedded warehouse, with the caller's grants.
namespace rowcall::api {

// For statements that a route writes. Throws UsageError, with no place, since the caller never saw the text.
Table run_as_caller(const Call& call, std::string statement);
// As Warehouse::objects gives them.
std::vector<sql::ObjectPtr> visible_objects(const Call& call, const sql::Path& under);
bool may_modify(const Call& call, const sql::Object& table);

}  // namespace rowcall::api
