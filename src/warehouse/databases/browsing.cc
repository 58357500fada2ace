#include "warehouse/databases/browsing.h"

#include "base/json_text.h"
#include "base/limits.h"
#include "base/text.h"
#include "sql/quoting.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {

std::vector<sql::ObjectPtr> browse_foreign_catalog(Session& session, const sql::ObjectPtr& catalog,
                                                   sql::Path under) try {
  for (std::string& part : under) part = to_lower(part);
  const auto object_at = [&](sql::Path path, std::vector<sql::ColumnDefinition> columns = {}) {
    const auto kind = path.size() == 2 ? sql::ObjectKind::schema : sql::ObjectKind::view;
    return shared({.kind = kind,
                   .path = std::move(path),
                   .columns = std::move(columns),
                   .is_read_only = true,
                   .remote = catalog->remote});
  };
  const std::string name = sql::quoted_name(under);
  if (under.size() == 3)
    return {object_at(under, definitions_of(typed_columns(session.describe({"SELECT * FROM " + name}).value())))};
  std::vector<sql::ObjectPtr> objects{under.size() == 1 ? catalog : object_at(under)};
  const Script listing{(under.size() == 1 ? "SHOW SCHEMAS IN " : "SHOW TABLES IN ") + name};
  const Table listed = session.execute(listing, {limits::loop_rows, limits::loop_bytes}, {}).value();
  for (const std::string& row : listed.rows) {
    sql::Path path = under;
    path.push_back(json_unquote(json_members(row).at(under.size() - 1).second));
    objects.push_back(object_at(std::move(path)));
  }
  return objects;
} catch (const Error& error) {
  if (error.problem().code == "SCHEMA_NOT_FOUND" || error.problem().code == "TABLE_OR_VIEW_NOT_FOUND") return {};
  throw UsageError(error.problem().code, error.problem().message);  // Its place is in SQL that nobody typed.
}

}  // namespace rowcall::warehouse
