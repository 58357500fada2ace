#include "service/system_tables/system_tables.h"

#include <algorithm>
#include <deque>
#include <memory>

#include "base/json.h"
#include "service/access/permissions.h"
#include "service/access/principals.h"
#include "service/storage/existing.h"
#include "service/views/run_states.h"
#include "service/views/run_view.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

using Row = warehouse::SystemTable::Row;
using Text = std::optional<std::string>;

// Walks runs, their tasks and their iterations, holding only the place that it has reached.
class Scan {
 public:
  Scan(const Home& home, std::optional<store::Id> run_id, const Actor& reader)
      : store_(home.store_file()), is_one_run_(run_id.has_value()) {
    store_.hold_snapshot();
    jobs_ = visible_jobs({store_}, reader);
    auto found = run_id ? store_.find_run(*run_id) : std::nullopt;
    if (found && (!jobs_ || std::ranges::count(*jobs_, found->job_id) > 0)) runs_.push_back(std::move(*found));
  }

  bool next_run(Row& row) {
    if (!move_to_next_run()) return false;
    row = {number(run_.id),
           number(run_.job_id),
           run_.name,
           run_.parent_run_id ? number(*run_.parent_run_id) : Text(),
           std::string(run_state_name(run_, true)),
           unless_empty(run_.state.message),
           to_text(run_.parameters),
           number(run_.state.repair_count)};
    add_times(row, run_.state.start_time, run_.state.end_time, run_.state.state);
    if (row.back() && run_.state.repair_count > 0)
      row.back() = number(run_.state.end_time - run_.state.start_time - RunView({store_}, run_).idle_time());
    return true;
  }

  bool next_task(Row& row) {
    if (!move_to_next_task()) return false;
    const engine::TaskState& state = task_.state;
    const auto attempt = standing_attempt(store_, task_);
    const auto tally = [&](store::Index count) { return task_.nested_key ? number(count) : Text(); };
    row = {number(run_.id),
           task_.key,
           std::string(engine::name_of(state.progress.state)),
           number(state.progress.attempts),
           engine::fell_short(state.progress.state) ? unless_empty(state.message) : Text(),
           attempt ? attempt->result : Text(),
           tally(state.loop.rows()),
           tally(state.loop.succeeded),
           tally(state.loop.failed)};
    add_times(row, state.progress.start_time, state.progress.end_time, state.progress.state);
    return true;
  }

  bool next_iteration(Row& row) {
    std::optional<store::IterationRecord> iteration;
    while (!cursor_ || !(iteration = cursor_->next())) {
      cursor_.reset();
      if (!move_to_next_task()) return false;
      cursor_.emplace(store_.iterations(task_));
    }
    const engine::Progress& progress = iteration->progress;
    const auto& attempt = iteration->attempt;
    row = {number(run_.id),
           task_.key,
           number(iteration->index),
           iteration->input,
           std::string(iteration_state_name(progress)),
           number(progress.attempts),
           attempt && attempt->error ? attempt->error->text() : Text(),
           attempt ? attempt->result : Text(),
           attempt && attempt->child_run_id ? number(*attempt->child_run_id) : Text()};
    add_times(row, progress.start_time, progress.end_time, progress.state);
    return true;
  }

 private:
  static Text number(std::int64_t value) { return std::to_string(value); }
  static Text unless_empty(const std::string& text) { return text.empty() ? Text() : text; }

  static void add_times(Row& row, Millis start, Millis end, engine::State state) {
    const bool is_over = start != 0 && engine::has_ended(state);
    row.push_back(start != 0 ? number(start) : Text());
    row.push_back(is_over ? number(end) : Text());
    row.push_back(is_over ? number(end - start) : Text());
  }

  bool move_to_next_run() {
    if (runs_.empty() && !is_one_run_) {
      constexpr int page_size = 256;
      const auto page = store_.runs(
          {.before_id = run_.id != 0 ? std::optional(run_.id) : std::nullopt, .limit = page_size, .among = jobs_});
      runs_.assign(page.begin(), page.end());
    }
    if (runs_.empty()) return false;
    run_ = std::move(runs_.front());
    runs_.pop_front();
    return true;
  }

  bool move_to_next_task() {
    while (tasks_.empty()) {
      if (!move_to_next_run()) return false;
      const auto tasks = store_.tasks(run_.id);
      tasks_.assign(tasks.begin(), tasks.end());
    }
    task_ = std::move(tasks_.front());
    tasks_.pop_front();
    return true;
  }

  store::Store store_;
  bool is_one_run_;
  std::optional<std::vector<model::JobId>> jobs_;
  std::deque<store::RunRecord> runs_;
  std::deque<store::TaskRecord> tasks_;
  store::RunRecord run_;
  store::TaskRecord task_;
  std::optional<store::IterationCursor> cursor_;
};

warehouse::SystemTable table(const Home& home, std::string name, std::vector<Column> columns,
                             bool (Scan::*next)(Row&)) {
  columns.insert(columns.begin(), {"run_id", "BIGINT"});
  columns.insert(columns.end(), {{"start_time", "TIMESTAMP"}, {"end_time", "TIMESTAMP"}, {"duration_ms", "BIGINT"}});
  return {std::move(name), std::move(columns), [home, next](std::optional<std::int64_t> run_id, const Actor& reader) {
            return std::bind_front(next, std::make_shared<Scan>(home, run_id, reader));
          }};
}

// An administrator sees every entry, and anyone else their own.
warehouse::SystemTable::Reader read_audit(const Home& home, const Actor& reader) {
  const auto store = std::make_shared<store::Store>(home.store_file());
  store->hold_snapshot();
  return [store, reader, team = stored_team({*store}), last = store::Id{0}](Row& row) mutable {
    while (const auto record = store->audit_after(last)) {
      last = record->id;
      const AuditEntry& entry = record->entry;
      if (!reader.is_admin() && entry.principal != reader.id) continue;
      row = {std::to_string(record->id),
             std::to_string(record->time),
             team->name_of(entry.principal),
             entry.action,
             entry.object,
             entry.details,
             entry.is_denied ? "denied" : "done"};
      return true;
    }
    return false;
  };
}

}  // namespace

std::vector<warehouse::SystemTable> system_tables(const Home& home) {
  return {table(home, "runs",
                {{"job_id", "BIGINT"},
                 {"job_name", "STRING"},
                 {"parent_run_id", "BIGINT"},
                 {"state", "STRING"},
                 {"error", "STRING"},
                 {"parameters", "STRING"},
                 {"repair_count", "INT"}},
                &Scan::next_run),
          table(home, "tasks",
                {{"task_key", "STRING"},
                 {"state", "STRING"},
                 {"attempts", "INT"},
                 {"error", "STRING"},
                 {"result", "STRING"},
                 {"iterations", "BIGINT"},
                 {"succeeded", "BIGINT"},
                 {"failed", "BIGINT"}},
                &Scan::next_task),
          table(home, "iterations",
                {{"task_key", "STRING"},
                 {"index", "BIGINT"},
                 {"input", "STRING"},
                 {"state", "STRING"},
                 {"attempts", "INT"},
                 {"error", "STRING"},
                 {"result", "STRING"},
                 {"child_run_id", "BIGINT"}},
                &Scan::next_iteration),
          {"audit",
           {{"event_id", "BIGINT"},
            {"event_time", "TIMESTAMP"},
            {"principal", "STRING"},
            {"action", "STRING"},
            {"object", "STRING"},
            {"details", "STRING"},
            {"outcome", "STRING"}},
           [home](std::optional<std::int64_t> /*run_id*/, const Actor& reader) { return read_audit(home, reader); }}};
}

}  // namespace rowcall::service
