#include "bundle/warehouse_settings.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "bundle/endpoints.h"
#include "bundle/paths.h"
#include "bundle/rowcall_file.h"
#include "model/fields.h"

namespace rowcall::bundle {
namespace {

using model::Fields;
using model::Node;

// host:port, from sc://host[:port][/].
std::optional<std::string> endpoint_in(std::string_view address) {
  constexpr int spark_connect_port = 15'002;
  if (!address.starts_with("sc://")) return std::nullopt;
  address.remove_prefix(5);
  if (address.ends_with('/')) address.remove_suffix(1);
  return host_and_port(address, spark_connect_port);
}

TextMap read_catalogs(Node* settings, Fields& fields) {
  TextMap catalogs;
  for (Node& entry : fields.members(settings)) {
    if (!consists_of(entry.key, "-_") || !consists_of(entry.text, "-_")) {
      fields.report().error(entry.name_spot(), "INVALID_VALUE", "a catalog's name has only letters, digits, - and _");
    } else if (!equals_ignoring_case(entry.key, entry.text)) {
      catalogs[to_lower(entry.key)] = entry.text;
    }
  }
  // A statement may come back from Spark and be mapped again.
  for (const auto& [ours, theirs] : catalogs) {
    if (!catalogs.contains(to_lower(theirs))) continue;
    fields.report().error(settings->name_spot(), "INVALID_VALUE",
                          fmt::format("'{}' is mapped to '{}', which is mapped itself", ours, theirs));
  }
  return catalogs;
}

model::Cluster read_cluster(Node& entry, const fs::path& folder, Fields& fields) {
  model::Report& report = fields.report();
  fields.check_names(entry, {"address", "tls", "ca_file", "token", "max_statements", "settings", "catalogs"}, {},
                     Severity::error);
  model::Cluster cluster{.name = entry.key, .endpoint = endpoint_in(entry["address"].text).value_or("")};
  if (cluster.endpoint.empty()) {
    report.error(entry["address"].is_null() ? entry.name_spot() : entry["address"].spot, "INVALID_VALUE",
                 fmt::format("the warehouse '{}' needs an 'address' with only a host and a port", entry.key),
                 "it begins with sc: and two slashes; 'tls' and 'token' are settings of their own");
  }
  if (const Node* file = fields.text(entry.find("ca_file"))) cluster.ca_file = tidy(folder / file->text);
  cluster.uses_tls = fields.boolean(entry.find("tls")).value_or(!cluster.ca_file.empty());
  cluster.token = read_secret(entry["token"], report);
  if (cluster.token && !cluster.uses_tls && !cluster.endpoint.empty() && !is_loopback(cluster.endpoint)) {
    report.error(entry["token"].name_spot(), "INVALID_VALUE",
                 fmt::format("the token of warehouse '{}' would cross the network in the clear", entry.key),
                 "set 'tls: true'");
  }
  if (const auto most = fields.integer(entry.find("max_statements"), 1, 100'000))
    cluster.statements_max = static_cast<int>(*most);
  for (Node& setting : fields.members(entry.find("settings"))) {
    if (const Node* value = fields.text(&setting)) cluster.settings[setting.key] = value->text;
  }
  cluster.catalogs = read_catalogs(entry.find("catalogs"), fields);
  return cluster;
}

WarehouseSettings read_file(const fs::path& folder) {
  const fs::path file = rowcall_file(folder);
  // A slip elsewhere in the home's file does not stop those who use no cluster.
  std::string bytes = is_file(file) ? read_bytes(file) : "";
  std::erase(bytes, '\0');  // So that warehouses in UTF-16 are refused, and not overlooked.
  if (bytes.find("warehouse") == std::string::npos) return {};
  WarehouseSettings settings;
  const std::optional<Problem> error = read_rowcall_file(
      folder, [&](Node& root, model::Report& report) { settings = read_warehouse_settings(root, folder, report); });
  // Without its line, which might hold a token.
  if (error) throw UsageError(error->code, error->message, error->place, error->hint);
  return settings;
}

}  // namespace

bool WarehouseSettings::has(std::string_view name) const {
  return name == model::embedded_warehouse || clusters.contains(name) || aliases.contains(name);
}

WarehouseSettings::Cluster WarehouseSettings::named(std::string_view name) const {
  if (const auto alias = aliases.find(name); alias != aliases.end()) name = alias->second;
  if (name == model::embedded_warehouse) return nullptr;
  if (const auto found = clusters.find(name); found != clusters.end()) return found->second;
  std::vector<std::string> names{std::string(model::embedded_warehouse)};
  for (const auto& [known, cluster] : clusters) names.push_back(known);
  throw UsageError("WAREHOUSE_NOT_FOUND", fmt::format("there is no warehouse '{}'", name), {},
                   fmt::format("choose from {}, or add it under 'warehouses' in rowcall.yml", join(names, ", ")));
}

WarehouseSettings read_warehouse_settings(Node& root, const fs::path& folder, model::Report& report) {
  model::Report own;
  Fields fields(own);
  WarehouseSettings settings;
  for (Node& entry : fields.members(root.find("warehouses"))) {
    if (entry.key == model::embedded_warehouse || entry.key == "default" || !consists_of(entry.key, "-_")) {
      own.error(entry.name_spot(), "INVALID_VALUE",
                "a warehouse's name has only letters, digits, - and _, and is neither 'embedded' nor 'default'");
    } else if (entry.is_scalar() && consists_of(entry.text, "-_")) {
      settings.aliases[entry.key] = entry.text;
    } else {
      settings.clusters[entry.key] = std::make_shared<model::Cluster>(read_cluster(entry, folder, fields));
    }
  }
  for (Node& target : fields.members(root.find("targets"))) {
    if (target.is_null() || fields.map(&target) == nullptr) continue;
    fields.check_names(target, {"warehouse", "locations", "databases"}, {}, Severity::error);
    if (const Node* name = fields.text(target.find("warehouse"))) settings.of_target[target.key] = name->text;
  }
  for (Problem& problem : own.problems()) {
    problem.excerpt.clear();
    report.add(std::move(problem));
  }
  return settings;
}

WarehouseSettings warehouse_settings_of(const fs::path& folder, const fs::path& home) {
  WarehouseSettings settings = read_file(home / folder);
  if (folder.empty()) return settings;
  WarehouseSettings of_home = read_file(home);
  std::erase_if(of_home.clusters, [&](const auto& entry) { return settings.has(entry.first); });
  std::erase_if(of_home.aliases, [&](const auto& entry) { return settings.has(entry.first); });
  settings.clusters.merge(of_home.clusters);
  settings.aliases.merge(of_home.aliases);
  settings.of_target.merge(of_home.of_target);
  return settings;
}

}  // namespace rowcall::bundle
