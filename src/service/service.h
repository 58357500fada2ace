#pragma once

#include <atomic>
#include <memory>

#include "base/cipher.h"
#include "service/access/audit.h"
#include "service/access/job_access.h"
#include "service/access/principals.h"
#include "service/access/tokens.h"
#include "service/notifications/notifier.h"
#include "service/runs/retention.h"
#include "service/runs/runs.h"
#include "service/saved/deployment.h"
#include "service/saved/saved_queries.h"
#include "service/saved/saved_warehouses.h"

namespace rowcall::service {

// Everything that only a home's owner may do. It opens the home and joins the parts, each of which is safe to use from
// many threads.
class Service {
 public:
  explicit Service(Home home);
  ~Service();

  const Home& home() const { return home_; }
  // Random, and made with the home's run store.
  const std::string& identity() const;

  Runs& runs() { return runs_; }
  Retention retention() { return Retention(runs_); }
  SavedJobs& jobs() { return jobs_; }
  Deployments& deployments() { return deployments_; }
  SavedQueries queries() { return SavedQueries(runs_); }
  SavedWarehouses saved_warehouses() { return SavedWarehouses(runs_); }
  Tokens tokens() { return Tokens(runs_); }
  // The principal as the team stands now.
  Actor actor(PrincipalId id = home_owner) const { return team_.actor(id); }
  Principals principals() { return {runs_, team_}; }
  Permissions permissions() { return Permissions(runs_); }
  void audit(const AuditEntry& entry) { service::audit(runs_, {entry}); }
  Warehouses& warehouses() { return warehouses_; }
  warehouse::Warehouse& warehouse() { return warehouses_.embedded(); }
  tasks::Runners& runners() { return runners_; }
  Notifier start_notifier(std::function<void(const FailedDelivery&)> observer = {}, std::string own_url = "") {
    return {runs_, std::move(observer), std::move(own_url)};
  }

  std::atomic<bool> takes_guests = true;  // Other commands can reach this process.

 private:
  warehouse::Oversight oversight();

  Home home_;
  Cipher cipher_;
  std::unique_ptr<store::Store> store_;
  CurrentTeam team_;
  Warehouses warehouses_;  // Before the runners, whose sessions must end first.
  tasks::Runners runners_;
  Runs runs_;
  SavedJobs jobs_;
  Deployments deployments_;
};

}  // namespace rowcall::service
