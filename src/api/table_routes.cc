// Rowcall's own routes for the whole catalog, and for editing a control table without SQL.
#include "api/cluster_routes.h"
#include "base/json_text.h"
#include "service/warehouses/control_table.h"

namespace rowcall::api {
namespace {

using service::ControlTable;

Json table_json(const sql::Object& table) {
  Json columns = Json::array();
  for (const sql::ColumnDefinition& column : table.columns) {
    columns.push_back({{"name", column.name},
                       {"type", to_string(column.type)},
                       {"nullable", !column.not_null},
                       {"editable", ControlTable::is_editable(column)}});
  }
  return {{"name", table.path.back()},
          {"read_only", table.is_read_only || table.kind == sql::ObjectKind::view},
          {"columns", std::move(columns)}};
}

Json children_json(warehouse::Warehouse& warehouse, const sql::Path& parent) {
  Json children = Json::array();
  for (const sql::ObjectPtr& object : warehouse.objects(parent)) {
    if (object->path == parent) continue;
    if (parent.size() < 2) {
      children.push_back({{"name", object->path.back()},
                          {parent.empty() ? "schemas" : "tables", children_json(warehouse, object->path)}});
    } else if (ControlTable::has_rows(*object)) {
      children.push_back(table_json(*object));
    }
  }
  return children;
}

service::Cluster asked_cluster(const Call& call) {
  return cluster_with_id(call, call.input["warehouse_id"].text_or(""));
}

Response show_catalog(const Call& call) {
  const service::Cluster cluster = asked_cluster(call);
  return Json{
      {"catalogs", cluster ? cluster_catalogs_json(call, cluster) : children_json(call.site.service.warehouse(), {})}};
}

ControlTable named_table(const Call& call) {
  return {call.site.service.warehouse(), split(to_lower(call.path.at("name")), '.'), call.site.stopping.get_token()};
}

Response show_table(const Call& call) {
  const service::Cluster cluster = asked_cluster(call);
  return cluster ? cluster_table_json(call, cluster, std::nullopt) : table_json(named_table(call).object());
}

Response list_rows(const Call& call) {
  const auto limit = call.input["limit"].maybe_integer(1, 10'000).value_or(500);
  if (const service::Cluster cluster = asked_cluster(call)) return cluster_table_json(call, cluster, limit);
  ControlTable table = named_table(call);
  Table found = table.rows(call.input["search"].text_or(""), limit);
  for (std::string& row : found.rows) row = json_texts_of_row(row);
  Json json = table_json(table.object());
  json["rows"] = raw_json(json_array(found.rows));
  json["truncated"] = found.cut;
  return json;
}

std::optional<ControlTable::Row> row_of(const Input& given) {
  return given ? std::optional(given.nullable_texts()) : std::nullopt;
}

Response change_row(const Call& call) {
  const auto before = row_of(call.input["before"]);
  const auto after = row_of(call.input["after"]);
  if (asked_cluster(call)) throw not_implemented("editing a cluster's table by rows; use SQL");
  if (!before && !after) throw invalid("give 'before', 'after' or both");
  try {
    named_table(call).change(before, after);
  } catch (const UsageError& error) {
    if (error.problem().code == "ROW_CHANGED") throw Refusal(409, "RESOURCE_CONFLICT", error.problem().message);
    throw;
  }
  return done();
}

}  // namespace

Routes table_routes() {
  return {{"GET", own("/catalog"), Access::read, show_catalog},
          {"GET", own("/tables/{name}"), Access::read, show_table},
          {"GET", own("/tables/{name}/rows"), Access::full, list_rows},
          {"POST", own("/tables/{name}/rows"), Access::full, change_row}};
}

}  // namespace rowcall::api
