#include "service/views/run_view.h"

#include <algorithm>

#include <fmt/format.h>

#include "engine/rows.h"
#include "service/storage/existing.h"

namespace rowcall::service {

IterationRecord TaskView::iteration(Index index) const { return existing_iteration(*store_, *this, index); }

void TaskView::visit_iterations(const std::function<bool(const IterationRecord&)>& visit) const {
  for (auto cursor = store_->iterations(*this); const auto iteration = cursor.next();) {
    if (!visit(*iteration)) return;
  }
}

std::vector<Index> TaskView::indexes_where(const std::vector<std::string>& where) const {
  const engine::RowFilter filter(where);
  std::vector<Index> found = store_->indexes_where(*this, [&](std::string_view row) { return filter.matches(row); });
  filter.check_columns();
  return found;
}

std::vector<ErrorGroup> TaskView::error_groups(int limit) const { return store_->error_groups(id, limit); }

Index TaskView::count_waiting_to_retry() const { return store_->count_waiting_to_retry(id); }

std::vector<RowChange> TaskView::row_changes(int pass) const { return store_->row_changes(id, pass); }

std::vector<AttemptRecord> TaskView::attempts(Index index) const { return store_->attempts(id, index); }

std::optional<AttemptRecord> TaskView::standing_attempt() const { return service::standing_attempt(*store_, *this); }

model::Arguments TaskView::arguments_of(const AttemptRecord& attempt) const { return store_->arguments(attempt.id); }

model::Output TaskView::output_of(const AttemptRecord& attempt) const { return store_->output(attempt.id); }

std::optional<ListRecord> TaskView::rows_of(const AttemptRecord& attempt) const {
  return attempt.list_id ? std::optional(store_->list(*attempt.list_id)) : std::nullopt;
}

RunView::RunView(const Reading& reading, Id run_id) : RunView(reading, existing_run(reading.store, run_id)) {}

std::vector<std::string> RunView::warnings() const { return reading_.store.warnings(id); }

Millis RunView::idle_time() const {
  if (state.repair_count == 0) return 0;
  const std::vector<PassRecord> passes = reading_.store.passes(id);
  Millis idle = 0;
  for (std::size_t pass = 1; pass < passes.size(); ++pass)
    idle += std::max<Millis>(passes[pass].start_time - passes[pass - 1].end_time, 0);
  return idle;
}

PassRecord RunView::latest_pass() const { return reading_.store.passes(id).back(); }

std::optional<Id> RunView::waiting_parent() const { return service::waiting_parent(reading_.store, *this); }

std::vector<TaskView> RunView::tasks() const {
  std::vector<TaskView> views;
  for (TaskRecord& task : reading_.store.tasks(id)) views.emplace_back(reading_, std::move(task));
  return views;
}

TaskView RunView::task(std::string_view key) const { return {reading_, find_task(reading_.store.tasks(id), key)}; }

TaskView RunView::loop(std::string_view key) const {
  if (TaskView named = task(key); named.nested_key) return named;
  std::vector<std::string> loops;
  for (const TaskView& each : tasks()) {
    if (each.nested_key) loops.push_back(each.key);
  }
  throw UsageError("NOT_A_LOOP", fmt::format("'{}' is no For each task, so it has no iterations", key), {},
                   loops.empty() ? "" : "the run's loops are " + join(loops, ", "));
}

std::vector<RunView> find_runs(const Reading& reading, const RunFilter& filter) {
  std::vector<RunView> views;
  for (RunRecord& run : reading.store.runs(filter)) views.emplace_back(reading, std::move(run));
  return views;
}

std::vector<RunView> unfinished_runs(const Reading& reading) {
  std::vector<RunView> views;
  for (const Id run_id : reading.store.unfinished_roots()) views.emplace_back(reading, run_id);
  return views;
}

void check_job_is_known(const Reading& reading, model::JobId job_id) {
  if (reading.store.runs({.job_id = job_id, .limit = 1}).empty()) existing_job(reading.store, job_id);
}

std::optional<TokenUse> use_of_token(const Reading& reading, model::JobId job_id, std::string_view token) {
  const auto run_id = reading.store.run_of_token(job_id, token);
  return run_id ? std::optional(TokenUse{*run_id, !reading.store.has_run(*run_id)}) : std::nullopt;
}

}  // namespace rowcall::service
