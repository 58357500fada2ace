#include "service/warehouses/warehouse_choice.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/json.h"
#include "base/limits.h"
#include "bundle/configuration.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

// A script or a wheel has no warehouse_id, so the ids of its compute count too.
std::vector<std::string> ids_in(const model::Task& task) {
  const Json settings = parse_json(task.settings_json);
  std::vector<std::string> ids;
  for (const char* path : {"/sql_task/warehouse_id", "/notebook_task/warehouse_id", "/dbt_task/warehouse_id",
                           "/existing_cluster_id", "/job_cluster_key"}) {
    const Json id = settings.value(Json::json_pointer(path), Json());
    if (!id.is_null()) ids.push_back(id.is_string() ? id.get<std::string>() : id.dump());
  }
  return ids;
}

bool uses_warehouse(const model::Task& task) {
  return !std::holds_alternative<model::ConditionTask>(task.action) &&
         !std::holds_alternative<model::UnsupportedTask>(task.action);
}

}  // namespace

fs::path project_of(const fs::path& folder) { return bundle::bundle_at_or_above(folder).value_or(folder); }

bundle::WarehouseSettings warehouses_at(const Home& home, const fs::path& folder) {
  return bundle::warehouse_settings_of(project_of(folder), home.folder());
}

store::WarehouseChoice choose_warehouse(const Home& home, const Reading& reading, const JobVersion& version,
                                        const fs::path& caller_folder, std::string given) {
  store::Origin origin = version.origin;
  if (const auto job = origin.folder.empty() ? reading.store.find_job(version.id) : std::nullopt) origin = job->origin;
  store::WarehouseChoice choice{.given = std::move(given),
                                .folder = origin.folder.empty() ? project_of(caller_folder).string() : origin.folder};
  const bundle::WarehouseSettings settings = bundle::warehouse_settings_of(choice.folder, home.folder());
  if (const auto found = settings.of_target.find(origin.target); found != settings.of_target.end())
    choice.of_target = found->second;
  // A target's that is not there fails the tasks instead, so that a scheduled run reports it.
  if (!choice.given.empty()) settings.named(choice.given);
  for (const auto& [name, cluster] : settings.clusters) choice.names.push_back(name);
  for (const auto& [name, other] : settings.aliases) choice.names.push_back(name);
  return choice;
}

bool goes_to_cluster(const store::WarehouseChoice& choice) {
  const std::string& name = choice.given.empty() ? choice.of_target : choice.given;
  return !name.empty() && name != model::embedded_warehouse;
}

const bundle::WarehouseSettings& RunWarehouses::settings(const Home& home) {
  const std::scoped_lock lock(mutex_);
  if (!settings_) settings_ = bundle::warehouse_settings_of(folder_, home.folder());
  return *settings_;
}

std::string RunWarehouses::named_by(const model::Task& task, const bundle::WarehouseSettings& settings) const {
  for (const std::string& id : ids_in(task)) {
    if (const auto alias = settings.aliases.find(id); alias != settings.aliases.end()) return alias->second;
    // One that has since left rowcall.yml must fail, and not become another warehouse.
    if (settings.has(id) || std::ranges::count(choice_.names, id) > 0) return id;
  }
  return "";
}

bool RunWarehouses::is_kept_embedded(const model::Task& task, const Home& home) {
  return named_by(task, settings(home)) == model::embedded_warehouse;
}

Cluster RunWarehouses::of(const model::Task& task, const Home& home) {
  if (!uses_warehouse(task)) return nullptr;
  const bundle::WarehouseSettings& known = settings(home);
  // Spares a long loop the reading of its task's settings.
  if (choice_.names.empty() && known.clusters.empty() && !goes_to_cluster(choice_)) return nullptr;
  const std::string own = named_by(task, known);
  if (own == model::embedded_warehouse) return nullptr;
  for (const std::string* name : std::array{&choice_.given, &own, &choice_.of_target}) {
    if (!name->empty()) return known.named(*name);
  }
  return nullptr;
}

}  // namespace rowcall::service
