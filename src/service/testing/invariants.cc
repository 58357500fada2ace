#include "service/testing/invariants.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/graph.h"

namespace rowcall::service::testing {
namespace {

using engine::State;

void check_loop(store::Store& store, const store::TaskRecord& loop, int concurrency) {
  engine::LoopCounts seen;
  const State state = loop.state.progress.state;
  for (auto cursor = store.iterations(loop); const auto iteration = cursor.next();) {
    const State own = iteration->progress.state;
    seen.running += own == State::running;
    seen.succeeded += own == State::success;
    seen.failed += engine::failed(own);
    seen.removed += own == State::excluded;
    require(!has_ended(state) || has_ended(own), "an ended loop has an unfinished iteration");
    const auto& attempt = iteration->attempt;
    require((attempt && attempt->state == State::running) == (own == State::running),
            "an iteration runs without its attempt, or the reverse");
    require(own != State::success || attempt->state == State::success,
            "an iteration succeeded, but its attempt did not");
  }
  const engine::LoopCounts& kept = loop.state.loop;
  require(seen.running == kept.running && seen.succeeded == kept.succeeded && seen.failed == kept.failed &&
              seen.removed == kept.removed,
          "a loop's counts differ from its iterations");
  require(seen.running <= concurrency, "a loop is over its concurrency");
  require(!succeeded(state) || kept.unfinished() == 0, "a loop with unfinished rows looks successful");
  require(state != State::success || kept.failed == 0, "a loop with failures looks wholly successful");
}

// The attempts of a task, or of each of a loop's present rows.
std::vector<std::vector<store::AttemptRecord>> attempts_by_unit(store::Store& store, const store::TaskRecord& task) {
  if (!task.nested_key) return {store.attempts(task.id, engine::whole_task)};
  std::vector<std::vector<store::AttemptRecord>> units;
  for (auto cursor = store.iterations(task); const auto iteration = cursor.next();) {
    if (iteration->progress.state != State::excluded) units.push_back(store.attempts(task.id, iteration->index));
  }
  return units;
}

}  // namespace

void check_stored_run(store::Store& store, const store::RunRecord& run, const model::Job& job) {
  const engine::Graph graph(job);
  const std::vector<store::TaskRecord> tasks = store.tasks(run.id);
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    const State state = tasks[task].state.progress.state;
    require(!has_ended(run.state.state) || has_ended(state), "an ended run has an unfinished task");
    require(run.state.state != State::success || !fell_short(state), "a run with a failed task looks successful");
    for (const std::size_t parent : graph.parents(task)) {
      require(state != State::running || has_ended(tasks[parent].state.progress.state),
              "a task runs before its parent has ended");
    }
    if (const model::ForEachTask* loop = job.tasks[task].loop()) {
      const store::RunRequest& request = run.request;
      check_loop(store, tasks[task],
                 request.repair_concurrency.value_or(request.concurrency.value_or(loop->concurrency)));
    }
  }
}

void check_reruns(store::Store& store, const store::RunRecord& run, const model::Job& job) {
  const engine::Graph graph(job);
  const std::vector<store::TaskRecord> tasks = store.tasks(run.id);
  std::vector<store::Id> last_upstream_attempt(tasks.size());
  std::vector<bool> follows_repaired_loop(tasks.size());
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    store::Id last_attempt = last_upstream_attempt[task];
    for (const auto& attempts : attempts_by_unit(store, tasks[task])) {
      for (std::size_t each = 0; each < attempts.size(); ++each) {
        const store::AttemptRecord& attempt = attempts[each];
        last_attempt = std::max(last_attempt, attempt.id);
        const bool is_outdated = last_upstream_attempt[task] > attempt.id;
        if (attempt.state != State::success) continue;
        if (each + 1 < attempts.size()) {
          require(attempts[each + 1].pass > attempt.pass, "a success was redone within its pass");
          require(is_outdated || follows_repaired_loop[task], "a repair redid a success with no work upstream");
        } else if (tasks[task].state.progress.state == State::success) {
          require(!is_outdated, "a success stands although there was work upstream since");
        }
      }
    }
    // Reading inputs is work too, though an empty loop leaves no attempt to show for it.
    const bool has_read_in_repair =
        tasks[task].nested_key && tasks[task].state.loop.rows() == 0 && run.state.repair_count > 0;
    for (const std::size_t child : graph.children(task)) {
      last_upstream_attempt[child] = std::max(last_upstream_attempt[child], last_attempt);
      if (has_read_in_repair || follows_repaired_loop[task]) follows_repaired_loop[child] = true;
    }
  }
}

std::string describe_runs(store::Store& store) {
  std::string text;
  for (const store::RunRecord& run : store.runs({.limit = 10})) {
    text += fmt::format("run {} of job {}: {} {}\n", run.id, run.job_id, name_of(run.state.state), run.state.message);
    for (const store::TaskRecord& task : store.tasks(run.id))
      text += fmt::format("  {}: {} {}\n", task.key, name_of(task.state.progress.state), task.state.message);
  }
  return text;
}

}  // namespace rowcall::service::testing
