#pragma once

#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "model/references.h"
#include "service/warehouses/warehouse_choice.h"
#include "tasks/runners.h"

namespace rowcall::service {

// Answers references without a run: a SQL task that is asked for its rows runs there and then, once, with writing
// forbidden. Task values would need code to run, so each reads as the text of its own reference.
class Lookups : public model::Upstream {
 public:
  // They go where the run's own tasks would. `choice` is a stored run's, or else has only what --warehouse gives.
  Lookups(const Home& home, tasks::Runners& runners, const JobVersion& version, WarehouseChoice choice,
          std::shared_ptr<const tasks::Caller> caller, std::stop_token stop);

  model::TaskFacts facts(std::string_view task_key) override;
  std::optional<std::string> value(std::string_view task_key, std::string_view name) override;
  std::optional<std::vector<std::string>> rows(std::string_view task_key, bool first_only) override;

  // The loop's items. Throws Error with code UNKNOWN_BEFORE_RUN if only a real run could tell.
  std::vector<std::string> items(const model::Task& loop);
  model::Scope scope(const model::Task& task);
  // Those of a task that has been run for its rows.
  std::vector<std::string> warnings(std::string_view task_key) const;

  model::RunFacts run;
  Project project;      // As in tasks::Attempt.
  bool strict = false;  // Likewise.

 private:
  const Home& home_;
  std::shared_ptr<const model::Job> job_;
  Actor identity_;
  tasks::Runners& runners_;
  std::shared_ptr<const tasks::Caller> caller_;
  std::stop_token stop_;
  RunWarehouses warehouses_;
  std::map<std::string, tasks::Outcome, std::less<>> outcomes_;
  bool needs_real_values_ = false;
};

inline constexpr std::string_view unknown_before_run = "UNKNOWN_BEFORE_RUN";

}  // namespace rowcall::service
