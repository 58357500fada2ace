// Warehouses. An id that rowcall.yml lacks stands for the embedded one. A script may still create, stop and delete its
// own: they are kept as names with a state, which has no effect on SQL.
#include <fmt/format.h>

#include "api/access.h"
#include "api/cluster_routes.h"
#include "base/secrecy.h"

namespace rowcall::api {
namespace {

// As this client reaches the server.
Json connection_json(const Call& call, const std::string& id) {
  const std::string authority = call.request.header("host");
  const auto [host, given_port] = host_and_port(authority);
  const bool uses_tls = call.request.uses_tls || !given_port;  // With no port, a proxy stands between.
  const std::int64_t port = given_port.value_or(443);
  const std::string path = "/sql/1.0/warehouses/" + id;
  return {
      {"odbc_params", {{"hostname", host}, {"port", port}, {"path", path}, {"protocol", uses_tls ? "https" : "http"}}},
      {"jdbc_url", fmt::format("jdbc:databricks://{}:{}/default;transportMode=http;ssl={:d};AuthMech=3;httpPath={};",
                               host, port, uses_tls, path)}};
}

Json warehouse_json(const Call& call, const std::string& id, const Json& stored) {
  Json json{{"id", id},
            {"name", "Embedded warehouse"},
            {"state", "RUNNING"},
            {"warehouse_type", "PRO"},
            {"num_clusters", 1},
            {"auto_stop_mins", 0},
            {"creator_name", call.name_of(home_owner)},
            {"health", {{"status", "HEALTHY"}}}};
  json.update(connection_json(call, id));
  json.update(stored.value(id, Json::object()));
  return json;
}

void change(const Call& call, const std::string& id, const Json& fields) {
  if (!call.site.service.saved_warehouses().update(id, fields))
    throw invalid(fmt::format("there are {} warehouses, which is the limit", service::SavedWarehouses::count_max));
}

Json given_fields(const Input& input) {
  Json fields{{"state", "RUNNING"}};
  for (const char* name : {"name", "cluster_size", "warehouse_type"}) {
    if (input[name]) fields[name] = input[name].text();
  }
  for (const char* name : {"auto_stop_mins", "min_num_clusters", "max_num_clusters"}) {
    if (input[name]) fields[name] = input[name].integer();
  }
  return fields;
}

Response list_warehouses(const Call& call) {
  Json list = Json::array();
  call.site.readers.read([&](const service::Reading& reading) {
    const Json stored = service::saved_warehouses(reading);
    for (const auto& [id, fields] : stored.items()) {
      if (fields.value("state", "") != "DELETED") list.push_back(warehouse_json(call, id, stored));
    }
  });
  for (Json& cluster : clusters_json(call)) list.push_back(std::move(cluster));
  return Json{{"warehouses", std::move(list)}};
}

Response get_warehouse(const Call& call) {
  if (const service::Cluster cluster = cluster_with_id(call, call.path.at("id")))
    return cluster_state_json(call, cluster);
  Json json;
  call.site.readers.read([&](const service::Reading& reading) {
    json = warehouse_json(call, call.path.at("id"), service::saved_warehouses(reading));
  });
  return json;
}

Response create_warehouse(const Call& call) {
  const std::string id = random_hex(8);
  change(call, id, given_fields(call.input));
  return Json{{"id", id}};
}

Response start_or_edit(const Call& call) {
  change(call, call.path.at("id"), given_fields(call.input));
  return done();
}

Response stop_or_delete(const Call& call) {
  change(call, call.path.at("id"), {{"state", call.request.method == "DELETE" ? "DELETED" : "STOPPED"}});
  return done();
}

}  // namespace

Routes warehouse_routes() {
  return {{"GET", "/api/2.0/sql/warehouses", Access::read, list_warehouses},
          {"POST", "/api/2.0/sql/warehouses", Access::full, create_warehouse},
          {"GET", "/api/2.0/sql/warehouses/{id}", Access::read, get_warehouse},
          {"DELETE", "/api/2.0/sql/warehouses/{id}", Access::full, stop_or_delete},
          {"POST", "/api/2.0/sql/warehouses/{id}/start", Access::full, start_or_edit},
          {"POST", "/api/2.0/sql/warehouses/{id}/edit", Access::full, start_or_edit},
          {"POST", "/api/2.0/sql/warehouses/{id}/stop", Access::full, stop_or_delete}};
}

}  // namespace rowcall::api
