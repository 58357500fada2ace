// Rowcall's own routes for the whole catalog, and for editing a control table without SQL.
#include "api/caller_sql.h"
#include "api/cluster_routes.h"
#include "base/json_text.h"
#include "base/passwords.h"
#include "service/warehouses/control_table.h"

namespace rowcall::api {
namespace {

using service::ControlTable;

Json table_json(const Call& call, const sql::Object& table) {
  Json columns = Json::array();
  for (const sql::ColumnDefinition& column : table.columns) {
    columns.push_back({{"name", column.name},
                       {"type", to_string(column.type)},
                       {"nullable", !column.not_null},
                       {"editable", ControlTable::is_editable(column)}});
  }
  return {{"name", table.path.back()}, {"read_only", !may_modify(call, table)}, {"columns", std::move(columns)}};
}

Json children_json(const Call& call, const sql::Path& parent) {
  Json children = Json::array();
  for (const sql::ObjectPtr& object : visible_objects(call, parent)) {
    if (object->path == parent) continue;
    if (parent.size() < 2) {
      children.push_back(
          {{"name", object->path.back()}, {parent.empty() ? "schemas" : "tables", children_json(call, object->path)}});
    } else if (ControlTable::has_rows(*object)) {
      children.push_back(table_json(call, *object));
    }
  }
  return children;
}

service::Cluster asked_cluster(const Call& call) {
  return cluster_with_id(call, call.input["warehouse_id"].text_or(""));
}

Response show_catalog(const Call& call) {
  const service::Cluster cluster = asked_cluster(call);
  return Json{{"catalogs", cluster ? cluster_catalogs_json(call, cluster) : children_json(call, {})}};
}

ControlTable named_table(const Call& call) {
  return {call.site.service.warehouse(), split(to_lower(call.path.at("name")), '.'), call.site.stopping.get_token(),
          call.actor.id};
}

Response show_table(const Call& call) {
  const service::Cluster cluster = asked_cluster(call);
  return cluster ? cluster_table_json(call, cluster, std::nullopt) : table_json(call, named_table(call).object());
}

Response list_rows(const Call& call) {
  const auto limit = call.input["limit"].maybe_integer(1, 10'000).value_or(500);
  if (const service::Cluster cluster = asked_cluster(call)) return cluster_table_json(call, cluster, limit);
  ControlTable table = named_table(call);
  Table found = table.rows(std::string(trim(call.input["search"].text_or(""))), limit);
  for (std::string& row : found.rows) row = json_texts_of_row(row);
  Json json = table_json(call, table.object());
  json["rows"] = raw_json(json_array(found.rows));
  json["truncated"] = found.cut;
  return json;
}

std::optional<ControlTable::Row> row_of(const Input& given) {
  return given ? std::optional(given.nullable_texts()) : std::nullopt;
}

// By column, so that the audit log can be read after the table has changed.
Json row_json(const sql::Object& table, const std::optional<ControlTable::Row>& row) {
  Json json;
  for (std::size_t at = 0; row && at < std::min(row->size(), table.columns.size()); ++at)
    json[table.columns[at].name] = (*row)[at] ? Json(*(*row)[at]) : Json();
  return json;
}

Response change_row(const Call& call) {
  const auto before = row_of(call.input["before"]);
  const auto after = row_of(call.input["after"]);
  if (asked_cluster(call)) throw not_implemented("editing a cluster's table by rows; use SQL");
  if (!before && !after) throw invalid("give 'before', 'after' or both");
  ControlTable table = named_table(call);
  try {
    table.change(before, after);
  } catch (const UsageError& error) {
    if (error.problem().code == "ROW_CHANGED") throw Refusal(409, "RESOURCE_CONFLICT", error.problem().message);
    throw;
  }
  const sql::Object& object = table.object();
  const Json change{{"before", row_json(object, before)}, {"after", row_json(object, after)}};
  call.audit("table.edit_row", join(object.path, "."), without_url_passwords(to_text(change)));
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
