#include "service/warehouses/warehouses.h"

#include "base/limits.h"
#include "bundle/home_settings.h"
#include "service/system_tables/system_tables.h"
#include "tasks/cluster/session.h"
#include "tasks/facilities.h"
#include "tasks/rights.h"

namespace rowcall::service {

warehouse::Warehouse& Warehouses::embedded() {
  if (warehouse::Warehouse* open = open_) return *open;
  const std::scoped_lock lock(opening_);
  if (!embedded_) {
    embedded_ = std::make_unique<warehouse::Warehouse>(home_.warehouse_folder(), system_tables(home_),
                                                       runners_.facilities().locations,
                                                       bundle::warehouse_memory_of(home_.folder()), oversight_);
  }
  open_ = embedded_.get();
  return *embedded_;
}

std::unique_ptr<warehouse::Session> Warehouses::connect(const Cluster& cluster, const std::string& tag,
                                                        warehouse::SessionOptions options) {
  if (!cluster) return embedded().connect(std::move(options));
  if (!oversight_.team->actor(options.principal).is_admin()) throw only_for_admins(tasks::using_a_cluster);
  return std::make_unique<tasks::ClusterSession>(clusters(), cluster, tasks::ClusterSession::Options{.tags = {tag}});
}

ClusterState Warehouses::probe(const Cluster& cluster, const std::stop_token& stop, const std::string& statement) {
  ClusterState state;
  try {
    if (!cluster) {
      if (!statement.empty()) embedded().connect()->execute({statement}, {1, limits::mebibyte}, stop);
      return state;
    }
    tasks::ClusterSession session(clusters(), cluster, {.tags = {"rowcall-check"}});
    state.version = session.open(stop).at("version");
    session.execute({statement, {}}, {1, limits::mebibyte}, stop);
  } catch (const Error& error) {
    state.problem = error.problem();
  }
  return state;
}

}  // namespace rowcall::service
