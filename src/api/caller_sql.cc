#include "api/caller_sql.h"

namespace rowcall::api {

Table run_as_caller(const Call& call, std::string statement) try {
  const auto session = call.site.service.warehouse().connect({.principal = call.actor.id});
  return session->execute({std::move(statement)}, {SIZE_MAX, result_bytes_max}, call.site.stopping.get_token())
      .value_or(Table{});
} catch (const Error& error) {
  throw UsageError(error.problem().code, error.problem().message);
}

std::vector<sql::ObjectPtr> visible_objects(const Call& call, const sql::Path& under) {
  return call.site.service.warehouse().objects(under, call.actor.id);
}

bool may_modify(const Call& call, const sql::Object& table) {
  return !table.is_read_only && table.kind != sql::ObjectKind::view &&
         call.site.service.warehouse().allows(call.actor.id, "MODIFY", table.path);
}

}  // namespace rowcall::api
