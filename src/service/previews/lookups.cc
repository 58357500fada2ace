#include "service/previews/lookups.h"

#include <algorithm>
#include <utility>

#include <fmt/format.h>

#include "base/finally.h"
#include "base/json_text.h"
#include "service/inputs/loop_rows.h"

namespace rowcall::service {
namespace {

Error unknown(std::string message) { return {std::string(unknown_before_run), std::move(message)}; }

WarehouseChoice settled(WarehouseChoice choice, const Home& home, const JobVersion& version, const fs::path& folder) {
  if (choice.folder.empty())
    read_home(home,
              [&](const Reading& reading) { choice = choose_warehouse(home, reading, version, folder, choice.given); });
  return choice;
}

}  // namespace

Lookups::Lookups(const Home& home, tasks::Runners& runners, const JobVersion& version, WarehouseChoice choice,
                 std::shared_ptr<const tasks::Caller> caller, std::stop_token stop)
    : home_(home),
      job_(version.jobs.at(version.id)),
      identity_(version.identity),
      runners_(runners),
      caller_(std::move(caller)),
      stop_(std::move(stop)),
      warehouses_(version.origin.folder, settled(std::move(choice), home, version, caller_->folder)) {}

model::TaskFacts Lookups::facts(std::string_view /*task_key*/) { return {0, 1, "SUCCESS"}; }

std::optional<std::string> Lookups::value(std::string_view task_key, std::string_view name) {
  if (needs_real_values_) throw unknown(fmt::format("task '{}' sets the value '{}' only when it runs", task_key, name));
  return json_quote(fmt::format("{{{{tasks.{}.values.{}}}}}", task_key, name));
}

std::optional<std::vector<std::string>> Lookups::rows(std::string_view task_key, bool first_only) {
  auto known = outcomes_.find(task_key);
  if (known == outcomes_.end()) {
    const auto task = std::ranges::find(job_->tasks, task_key, &model::Task::key);
    if (task == job_->tasks.end() || task->disabled) return std::nullopt;
    const Temporarily exact(needs_real_values_, true);
    const tasks::Attempt attempt{.task = {job_, &*task},
                                 .arguments = model::resolve_arguments(scope(*task)),
                                 .caller = caller_,
                                 .read_only = true,
                                 .strict = strict,
                                 .keeps_all_rows = true,
                                 .project = project,
                                 .cluster = warehouses_.of(*task, home_),
                                 .tags = {"rowcall-plan"},
                                 .actor = identity_};
    known = outcomes_.emplace(task_key, runners_.run(attempt, stop_)).first;
  }
  const tasks::Outcome& outcome = known->second;
  if (outcome.error && outcome.error->code == "READ_ONLY") {
    throw unknown(fmt::format("task '{}' writes to the warehouse, so only a real run can give its rows", task_key));
  }
  if (outcome.error) throw Error(*outcome.error);
  const Table* table = model::last_table(outcome.output);
  if (table == nullptr) return std::nullopt;
  return first_only && !table->rows.empty() ? std::vector{table->rows.front()} : table->rows;
}

std::vector<std::string> Lookups::items(const model::Task& loop) {
  const Temporarily exact(needs_real_values_, true);
  return read_items(loop, scope(loop));
}

std::vector<std::string> Lookups::warnings(std::string_view task_key) const {
  const auto known = outcomes_.find(task_key);
  return known == outcomes_.end() ? std::vector<std::string>() : known->second.warnings;
}

model::Scope Lookups::scope(const model::Task& task) { return {*job_, run, *this, &task, {0, 1}, run.start_time}; }

}  // namespace rowcall::service
