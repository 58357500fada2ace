#include "engine/testing/scenario.h"

#include <fmt/format.h>

namespace rowcall::engine::testing {

model::Task task(std::string key, const std::vector<std::string>& after) {
  model::Task made{std::move(key)};
  for (const std::string& dependency : after) {
    const std::vector<std::string> parts = split(dependency, ':');
    made.depends_on.push_back({parts[0], parts.size() > 1 ? std::optional(parts[1] == "true") : std::nullopt});
  }
  return made;
}

model::Task loop(std::string key, int rows, int concurrency, const std::vector<std::string>& after, model::Task nested,
                 model::LoopPolicy policy) {
  model::Task made = task(std::move(key), after);
  made.action = model::ForEachTask{std::to_string(rows), concurrency, std::make_shared<model::Task>(std::move(nested)),
                                   std::move(policy)};
  return made;
}

Scenario::Scenario(model::Job job, Options options)
    : job_(std::make_shared<model::Job>(std::move(job))), options_(std::move(options)) {
  stored_.tasks.resize(job_->tasks.size());
  crash();
}

void Scenario::end(const std::string& unit, const Report& report) {
  run_->end_attempt(latest_.at(unit), report, now_);
  settle();
}

void Scenario::advance(Millis span) {
  const Millis end = now_ + span;
  while (run_->wake_time().value_or(end + 1) <= end) {
    run_->tick(now_ = std::max(now_, *run_->wake_time()));
    settle();
  }
  now_ = end;
}

void Scenario::cancel() {
  run_->cancel(now_);
  settle();
}

void Scenario::repair(const std::vector<std::string>& units) {
  Repair repair;
  for (const std::string& unit : units) {
    const std::vector<std::string> parts = split(unit, '[');
    const std::size_t task = run_->graph().at(parts[0]);
    repair.tasks[task].again = parts.size() == 1;
    if (parts.size() == 1) continue;
    const Index index = std::stoll(parts[1]);
    repair.tasks[task].iterations.push_back({index, iterations_[{task, index}]});
  }
  run_->repair(repair);
  run_->begin(now_);
  settle();
}

void Scenario::crash() {
  stored_.active.assign(job_->tasks.size(), {});
  for (const auto& [unit, progress] : iterations_) {
    if (!has_ended(progress.state)) stored_.active[unit.first].push_back({unit.second, progress});
  }
  run_.emplace(job_, options_, stored_);
  run_->begin(now_);
  settle();
}

std::string Scenario::requests() { return join(std::exchange(requests_, {}), " "); }

std::string Scenario::states() const {
  std::vector<std::string> parts;
  parts.reserve(job_->tasks.size());
  for (std::size_t task = 0; task < job_->tasks.size(); ++task) {
    parts.push_back(fmt::format("{}={}", job_->tasks[task].key, name_of(stored_.tasks[task].progress.state)));
  }
  return join(parts, " ");
}

std::string Scenario::name(std::size_t task, Index index) const {
  return job_->tasks[task].key + (index == whole_task ? "" : fmt::format("[{}]", index));
}

void Scenario::settle() {
  const Decision decision = run_->take_decision();
  if (decision.run_changed) stored_.run = run_->state();
  for (const std::size_t task : decision.tasks_changed) stored_.tasks[task] = run_->task(task);
  for (const auto& [task, each] : decision.iterations_changed) iterations_[{task, each.index}] = each.progress;
  for (const Effect& effect : decision.effects) {
    if (const auto* start = std::get_if<StartAttempt>(&effect)) {
      const std::string unit = name(start->key.task, start->key.index);
      latest_[unit] = start->key;
      requests_.push_back(fmt::format("{}#{}{}", unit, start->key.number, start->continued ? "+" : ""));
    } else if (const auto* stop = std::get_if<StopAttempt>(&effect)) {
      requests_.push_back("stop:" + name(stop->key.task, stop->key.index));
    } else if (const auto* read = std::get_if<ReadInputs>(&effect)) {
      LoopRows rows{std::stoll(job_->tasks[read->task].loop()->inputs), run_->task(read->task).loop.total == 0};
      for (Index index = 0; !rows.is_first && index < rows.total; ++index) {
        rows.to_run.push_back({index, iterations_[{read->task, index}]});
      }
      run_->open_loop(read->task, rows, now_);
      settle();
    }
  }
}

}  // namespace rowcall::engine::testing
