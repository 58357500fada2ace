#include "engine/verdicts.h"

#include <algorithm>

#include <fmt/format.h>

namespace rowcall::engine {

std::optional<Verdict> judge_run_if(model::RunIf rule, const std::vector<State>& dependencies) {
  if (std::ranges::count(dependencies, State::disabled) > 0) {
    // A disabled task is done, and has neither succeeded nor failed.
    if (rule == model::RunIf::all_done) return std::nullopt;
    std::vector<State> others = dependencies;
    std::erase(others, State::disabled);
    if (rule == model::RunIf::all_success && std::ranges::any_of(others, fell_short)) return judge_run_if(rule, others);
    if (others.empty() || rule == model::RunIf::all_success || rule == model::RunIf::all_failed)
      return Verdict{State::disabled, "An upstream task is disabled."};
    return judge_run_if(rule, others);
  }
  if (dependencies.empty()) return std::nullopt;
  const auto is_excluded = [](State state) { return state == State::excluded; };
  const auto is_failure = [](State state) { return failed(state) || state == State::upstream_failed; };
  Verdict excluded{State::excluded, "Its conditions for running were not met."};
  if (std::ranges::all_of(dependencies, is_excluded)) return excluded;

  const bool any_short = std::ranges::any_of(dependencies, fell_short);
  const bool all_short = std::ranges::all_of(dependencies, fell_short);
  Verdict upstream = std::ranges::any_of(dependencies, is_failure)
                         ? Verdict{State::upstream_failed, "An upstream task failed."}
                         : Verdict{State::upstream_canceled, "An upstream task was cancelled."};
  switch (rule) {
    case model::RunIf::all_success:
      if (any_short) return upstream;
      if (std::ranges::any_of(dependencies, is_excluded)) return excluded;
      break;
    case model::RunIf::at_least_one_success:
      if (all_short) return upstream;
      break;
    case model::RunIf::none_failed:
      if (any_short) return upstream;
      break;
    case model::RunIf::all_done:
      break;
    case model::RunIf::at_least_one_failed:
      if (!any_short) return excluded;
      break;
    case model::RunIf::all_failed:
      if (!all_short) return excluded;
      break;
  }
  return std::nullopt;
}

namespace {

double share(Index part, Index whole) { return static_cast<double>(part) / static_cast<double>(whole); }

}  // namespace

std::optional<std::string> failure_limit_met(const model::LoopPolicy& policy, const LoopCounts& counts) {
  if (counts.failed_in_pass == 0) return std::nullopt;
  if (policy.stop_after_failures && counts.failed_in_pass >= *policy.stop_after_failures) {
    return fmt::format("Stopped after {}.", counted(*policy.stop_after_failures, "failure"));
  }
  if (policy.stop_at_failure_rate && counts.ended_in_pass >= policy.failure_rate_min_iterations &&
      share(counts.failed_in_pass, counts.ended_in_pass) >= *policy.stop_at_failure_rate) {
    return fmt::format("Stopped at a failure rate of {:g}%.", *policy.stop_at_failure_rate * 100);
  }
  return std::nullopt;
}

Verdict judge_loop(const model::LoopPolicy& policy, const TaskState& loop) {
  const LoopCounts& counts = loop.loop;
  if (counts.failed == 0 && counts.unfinished() == 0) return {State::success, ""};
  std::vector<std::string> parts;
  if (counts.failed > 0) parts.push_back(with_commas(counts.failed) + " failed");
  if (counts.unfinished() > 0) parts.push_back(with_commas(counts.unfinished()) + " did not finish");
  const std::string tally = fmt::format("Of {}, {}", counted(counts.rows(), "iteration"), join(parts, " and "));
  if (counts.unfinished() > 0) {
    return {loop.stop.value_or(State::failed), fmt::format("{}{}.", loop.stop ? loop.message + " " : "", tally)};
  }
  if (counts.failed <= policy.tolerate_failures ||
      share(counts.failed, counts.rows()) <= policy.tolerate_failure_rate) {
    return {State::success_with_failures, tally + ", which the loop tolerates."};
  }
  return {State::failed, tally + "."};
}

Verdict judge_run(const model::Job& job, const Graph& graph, const RunState& run, const std::vector<TaskState>& tasks) {
  const auto is_disabled = [&](std::size_t task) { return tasks[task].progress.state == State::disabled; };
  std::optional<std::size_t> first_short;
  bool leaf_fell_short = false;
  bool any_tolerated = false;
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    const State state = tasks[task].progress.state;
    any_tolerated |= state == State::success_with_failures;
    if (!fell_short(state)) continue;
    if (!first_short) first_short = task;
    // A disabled task has no say, so it does not hide the result of the task before it.
    leaf_fell_short |= std::ranges::all_of(graph.children(task), is_disabled);
  }
  if (!first_short) return {any_tolerated ? State::success_with_failures : State::success, ""};
  if (run.stop) return {*run.stop, run.message};
  std::string message =
      fmt::format("Task {} failed with message: {}", job.tasks[*first_short].key, tasks[*first_short].message);
  return {leaf_fell_short ? State::failed : State::success_with_failures, std::move(message)};
}

}  // namespace rowcall::engine
