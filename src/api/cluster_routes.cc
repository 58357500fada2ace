#include "api/cluster_routes.h"

#include "base/json_text.h"
#include "service/warehouses/cluster_tables.h"

namespace rowcall::api {
namespace {

bundle::WarehouseSettings settings_for(const Call& call) {
  return service::warehouses_at(call.site.service.home(), call.site.caller->folder);
}

Json cluster_json(const model::Cluster& cluster) {
  return {{"id", cluster.name}, {"name", cluster.name}, {"address", cluster.address()}, {"num_clusters", 1}};
}

Json table_json(const std::string& name, const std::vector<Column>& columns) {
  Json json{{"name", name}, {"read_only", true}, {"columns", Json::array()}};
  for (const Column& column : columns)
    json["columns"].push_back({{"name", column.name}, {"type", column.type}, {"nullable", true}, {"editable", false}});
  return json;
}

Json children_json(service::ClusterCatalog& catalog, const sql::Path& parent) {
  Json children = Json::array();
  for (const std::string& name : catalog.names_under(parent)) {
    sql::Path path = parent;
    path.push_back(name);
    children.push_back(
        path.size() == 3 ? table_json(name, {})
                         : Json{{"name", name}, {parent.empty() ? "schemas" : "tables", children_json(catalog, path)}});
  }
  return children;
}

// A cluster that is away is no fault of this server.
Json asking(const Call& call, const service::Cluster& cluster,
            const std::function<Json(service::ClusterCatalog&)>& ask) {
  try {
    service::ClusterCatalog catalog(call.site.service.warehouses(), cluster, call.site.stopping.get_token());
    return ask(catalog);
  } catch (const Error& error) {
    throw UsageError(error.problem().code, error.problem().message, {}, error.problem().hint);
  }
}

}  // namespace

service::Cluster cluster_with_id(const Call& call, const std::string& id) {
  if (id.empty() || id == "default") return nullptr;
  const bundle::WarehouseSettings settings = settings_for(call);
  service::Cluster cluster = settings.has(id) ? settings.named(id) : nullptr;
  if (cluster && !call.actor.is_admin()) throw only_for_admins("use a cluster");
  return cluster;
}

Json clusters_json(const Call& call) {
  Json list = Json::array();
  if (!call.actor.is_admin()) return list;
  for (const auto& [name, cluster] : settings_for(call).clusters) list.push_back(cluster_json(*cluster));
  return list;
}

Json cluster_state_json(const Call& call, const service::Cluster& cluster) {
  const service::ClusterState state = call.site.service.warehouses().probe(cluster, call.site.stopping.get_token());
  Json json = cluster_json(*cluster);
  json["state"] = state.problem ? "STOPPED" : "RUNNING";
  json["health"] = state.problem ? Json{{"status", "FAILED"}, {"summary", state.problem->message}}
                                 : Json{{"status", "HEALTHY"}, {"summary", "Spark " + state.version}};
  return json;
}

Json cluster_catalogs_json(const Call& call, const service::Cluster& cluster) {
  return asking(call, cluster, [](service::ClusterCatalog& catalog) { return children_json(catalog, {}); });
}

Json cluster_table_json(const Call& call, const service::Cluster& cluster, std::optional<std::size_t> rows) {
  const sql::Path path = split(call.path.at("name"), '.');
  if (!call.input["search"].text_or("").empty()) throw not_implemented("searching a cluster's table; use SQL");
  return asking(call, cluster, [&](service::ClusterCatalog& catalog) {
    if (!rows) return table_json(path.back(), catalog.columns(path));
    Table found = catalog.first_rows(path, *rows);
    for (std::string& row : found.rows) row = json_texts_of_row(row);
    Json json = table_json(path.back(), found.columns);
    json["rows"] = raw_json(json_array(found.rows));
    json["truncated"] = found.cut;
    return json;
  });
}

}  // namespace rowcall::api
