#include "service/repair/repair_choice.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "engine/rows.h"
#include "service/storage/existing.h"

namespace rowcall::service {
namespace {

using engine::State;

class Chooser {
 public:
  Chooser(store::Store& store, store::Id run_id, const model::Job& job, const RepairRequest& request)
      : store_(store), job_(job), graph_(job), records_(records_for(store, run_id, job)), request_(request) {}

  engine::Repair choose() {
    std::set<std::size_t> named;
    for (const std::string& key : request_.tasks) named.insert(graph_.at(key));
    const bool picks_rows = request_.picks_rows();
    if (picks_rows) {
      pick_rows(loops_among(named, "--iteration and --where choose"));
    } else if (named.empty()) {
      for (std::size_t task = 0; task < records_.size(); ++task) add_what_fell_short(task);
    }
    for (const std::size_t task : named) {
      if (picks_rows && is_loop(task)) continue;
      const bool had_shortfall = add_what_fell_short(task);
      if (!had_shortfall && !request_.only_failed && !(request_.refresh && is_loop(task))) run_again(task);
    }
    for (std::size_t task = 0; request_.mends_children && task < records_.size(); ++task) mend_children(task);
    if (request_.refresh) {
      for (const std::size_t loop : loops_among(named, "--refresh reads")) {
        if (!picks_rows || repair_.tasks.contains(loop)) refresh(loop);
      }
    }
    if (!repair_.tasks.empty() && !request_.debugs) add_new_tasks();
    for (const std::size_t task : named) check_reachable(task);
    return std::move(repair_);
  }

 private:
  bool is_loop(std::size_t task) const { return job_.tasks[task].loop() != nullptr; }
  State state_of(std::size_t task) const { return records_[task].state.progress.state; }

  bool add_what_fell_short(std::size_t task) {
    const State state = state_of(task);
    if (state == State::success || state == State::excluded || state == State::disabled) return false;
    engine::Repair::Task& wanted = repair_.tasks[task];
    if (is_loop(task) && records_[task].state.current) wanted.iterations = store_.iterations_short(records_[task]);
    return true;
  }

  // A loop's rows are queued too, so that they get their results back if they never start.
  void run_again(std::size_t task) {
    engine::Repair::Task& wanted = repair_.tasks[task];
    wanted.again = true;
    if (!is_loop(task) || !records_[task].state.current) return;
    for (auto cursor = store_.iterations(records_[task]); const auto row = cursor.next();) {
      if (row->progress.state == State::success) wanted.iterations.push_back({row->index, row->progress});
    }
  }

  void mend_children(std::size_t task) {
    const store::TaskRecord& record = records_[task];
    if (!record.state.current || !std::holds_alternative<model::RunJobTask>(job_.tasks[task].body().action)) return;
    const auto hides_failures = [&](store::Index index, const engine::Progress& progress) {
      const auto child = progress.state == State::success ? child_to_keep(store_, record.id, index) : std::nullopt;
      return child && !store_.runs_with_undone_work(child->id).empty();
    };
    if (!is_loop(task)) {
      if (hides_failures(engine::whole_task, record.state.progress))
        repair_.tasks[task] = {.again = true, .keeps_child = true};
      return;
    }
    for (const store::Index index : store_.indexes_where(record, [](std::string_view) { return true; })) {
      const engine::Progress progress = existing_iteration(store_, record, index).progress;
      if (!hides_failures(index, progress)) continue;
      repair_.tasks[task].keeps_child = true;
      repair_.tasks[task].iterations.push_back({index, progress});
    }
  }

  // The run cannot end while the job has tasks that it has never judged.
  void add_new_tasks() {
    for (std::size_t task = 0; task < records_.size(); ++task) {
      if (state_of(task) == State::blocked) repair_.tasks.try_emplace(task);
    }
  }

  std::vector<std::size_t> loops_among(const std::set<std::size_t>& named, std::string_view purpose) const {
    std::vector<std::size_t> loops;
    for (std::size_t task = 0; task < records_.size(); ++task) {
      if (is_loop(task) && (named.empty() ? state_of(task) != State::disabled : named.contains(task)))
        loops.push_back(task);
    }
    if (!loops.empty()) return loops;
    throw UsageError("NOT_A_LOOP", fmt::format("{} the rows of a For each task, and {}", purpose,
                                               named.empty() ? "this run has none" : "--task names none"));
  }

  void pick_rows(const std::vector<std::size_t>& loops) {
    if (!request_.iterations.empty() && loops.size() > 1) {
      throw UsageError("AMBIGUOUS_LOOP", "--iteration needs one loop, and there are several", {},
                       fmt::format("choose one, as in --task {}", job_.tasks[loops.front()].key));
    }
    const engine::RowFilter filter(request_.where);
    bool any_matched = false;
    for (const std::size_t loop : loops) {
      const auto consider = [&](const store::IterationRecord& row) {
        if (row.progress.state == State::excluded) return;
        any_matched = true;
        if (request_.only_failed && row.progress.state == State::success) return;
        repair_.tasks[loop].iterations.push_back({row.index, row.progress});
      };
      for (const store::Index index : std::set(request_.iterations.begin(), request_.iterations.end())) {
        if (const store::IterationRecord row = row_at(loop, index); filter.matches(row.input)) consider(row);
      }
      if (!request_.iterations.empty()) continue;
      const auto matches = [&](std::string_view input) { return filter.matches(input); };
      for (const store::Index index : store_.indexes_where(records_[loop], matches))
        consider(existing_iteration(store_, records_[loop], index));
    }
    filter.check_columns();
    if (!any_matched) throw UsageError("NO_SUCH_ITERATION", "no iteration matches " + join(request_.where, " and "));
    for (const auto& [loop, wanted] : repair_.tasks) {
      // The loop would read its inputs and run them all, which is more than was asked for.
      if (records_[loop].state.current) continue;
      throw UsageError("ROWS_OUTDATED",
                       fmt::format("a task before '{}' has run again since its rows were read", job_.tasks[loop].key),
                       {}, "repair the run without choosing iterations");
    }
  }

  store::IterationRecord row_at(std::size_t loop, store::Index index) {
    store::IterationRecord row = existing_iteration(store_, records_[loop], index);
    if (row.progress.state == State::excluded) {
      throw UsageError("NO_SUCH_ITERATION", fmt::format("a refresh removed the row of iteration {}", index));
    }
    return row;
  }

  void refresh(std::size_t loop) {
    repair_.tasks[loop].refresh = true;
    for (const std::string& key : model::source_tasks(job_.tasks[loop].loop()->inputs)) {
      if (const std::size_t source = graph_.at(key); !is_loop(source)) repair_.tasks[source].refresh = true;
    }
  }

  // Chosen by itself, a task behind a failure would only be skipped again.
  void check_reachable(std::size_t task) const {
    if (state_of(task) != State::upstream_failed && state_of(task) != State::upstream_canceled) return;
    std::vector<std::size_t> chosen;
    chosen.reserve(repair_.tasks.size());
    for (const auto& [each, wanted] : repair_.tasks) chosen.push_back(each);
    const std::vector<std::size_t> following = graph_.descendants(chosen);
    std::vector<State> parents;
    std::string blocker;
    for (const std::size_t parent : graph_.parents(task)) {
      const bool reruns = repair_.tasks.contains(parent) || std::ranges::binary_search(following, parent);
      parents.push_back(reruns ? State::success : state_of(parent));
      if (engine::fell_short(parents.back())) blocker = job_.tasks[parent].key;
    }
    if (blocker.empty() || !engine::judge_run_if(job_.tasks[task].run_if, parents)) return;
    throw UsageError("UPSTREAM_FAILED",
                     fmt::format("'{}' cannot run until '{}' succeeds", job_.tasks[task].key, blocker), {},
                     "repair the run without --task, or add --task " + blocker);
  }

  store::Store& store_;
  const model::Job& job_;
  engine::Graph graph_;
  std::vector<store::TaskRecord> records_;
  const RepairRequest& request_;
  engine::Repair repair_;
};

}  // namespace

std::vector<store::TaskRecord> records_for(store::Store& store, store::Id run_id, const model::Job& job) {
  std::map<std::string, store::TaskRecord> stored;
  for (store::TaskRecord& record : store.tasks(run_id)) stored[record.key] = record;
  std::vector<store::TaskRecord> records;
  for (const model::Task& task : job.tasks) {
    store::TaskRecord& record = records.emplace_back(std::move(stored[task.key]));
    record.key = task.key;
    if (record.nested_key.has_value() != (task.loop() != nullptr)) record.state.current = false;
  }
  return records;
}

engine::Repair choose_repair(store::Store& store, store::Id run_id, const model::Job& job,
                             const RepairRequest& request) {
  engine::Repair repair = Chooser(store, run_id, job, request).choose();
  repair.drops_refresh = existing_run(store, run_id).request.refreshes_chosen_rows;  // It was for those rows alone.
  return repair;
}

}  // namespace rowcall::service
