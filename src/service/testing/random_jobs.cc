#include "service/testing/random_jobs.h"

#include <fmt/format.h>

namespace rowcall::service::testing {
namespace {

model::Task random_body(Dice& dice, std::string key, std::optional<model::JobId> child) {
  model::Task task{std::move(key)};
  if (child && dice.one_in(3)) {
    task.action = model::RunJobTask{*child};
  } else if (dice.one_in(6)) {
    task.action = model::ConditionTask{};
  }
  if (dice.one_in(3)) task.max_retries = 1 + dice.below(2);
  if (dice.one_in(2)) task.retry_interval_ms = dice.below(3000);
  if (dice.one_in(5)) task.timeout_ms = 3000 + dice.below(3000);
  task.retry_on_timeout = dice.one_in(2);
  return task;
}

model::LoopPolicy random_policy(Dice& dice) {
  model::LoopPolicy policy;
  if (dice.one_in(2)) policy.key = {"id"};
  if (dice.one_in(6)) policy.stop_after_failures = 1 + dice.below(2);
  if (dice.one_in(8)) policy.stop_at_failure_rate = 0.5;
  policy.failure_rate_min_iterations = 2;
  if (dice.one_in(6)) policy.tolerate_failures = 1;
  if (dice.one_in(8)) policy.starts_per_second = 20;
  return policy;
}

model::Task random_task(Dice& dice, const std::vector<model::Task>& earlier, std::optional<model::JobId> child) {
  const std::string key = fmt::format("t{}", earlier.size());
  model::Task task = random_body(dice, key, child);
  const bool is_loop = dice.one_in(2);
  if (dice.one_in(3)) task.run_if = static_cast<model::RunIf>(dice.below(6));
  task.disabled = dice.one_in(20);
  std::string inputs = dice.one_in(8) ? "[]" : R"([{"id":1},{"id":2},{"id":3}])";
  for (const model::Task& parent : earlier) {
    if (dice.one_in(2)) continue;
    const bool is_branch = std::holds_alternative<model::ConditionTask>(parent.action);
    task.depends_on.push_back({parent.key, is_branch ? std::optional(dice.one_in(2)) : std::nullopt});
    if (is_loop && std::holds_alternative<model::SqlTask>(parent.action)) {
      inputs = "{{tasks." + parent.key + ".output.rows}}";
      task.run_if = model::RunIf::all_success;
    }
  }
  if (!is_loop) return task;
  task.max_retries = 0;
  task.action =
      model::ForEachTask{inputs, 1 + dice.below(3),
                         std::make_shared<model::Task>(random_body(dice, key + "_each", child)), random_policy(dice)};
  return task;
}

}  // namespace

JobVersion random_jobs(Dice& dice) {
  JobVersion version{.id = 1};
  const int count = dice.one_in(2) ? 1 : 2 + dice.below(2);
  for (model::JobId id = 1; id <= count; ++id) {
    model::Job job{.id = id, .max_concurrent_runs = 1 + dice.below(2), .queue = !dice.one_in(4)};
    if (dice.one_in(6)) job.timeout_ms = 5000 + dice.below(5000);
    for (int tasks = 1 + dice.below(id == 1 ? 4 : 2); tasks > 0; --tasks) {
      job.tasks.push_back(random_task(dice, job.tasks, id < count ? std::optional(id + 1) : std::nullopt));
    }
    version.jobs[id] = std::make_shared<model::Job>(std::move(job));
  }
  return version;
}

}  // namespace rowcall::service::testing
