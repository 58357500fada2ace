#include "service/views/history.h"

#include <algorithm>
#include <set>

#include "base/json.h"
#include "engine/graph.h"
#include "engine/rows.h"
#include "service/views/run_states.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

class Collector {
 public:
  Collector(store::Store& store, const HistoryRequest& request)
      : store_(store), request_(request), filter_(request.where) {}

  void add_run(const store::RunRecord& run, bool home_has_owner) {
    std::vector<store::TaskRecord> loops = store_.tasks(run.id);
    std::erase_if(loops, [](const store::TaskRecord& task) { return !task.nested_key; });
    if (loops.empty() || (filter_.empty() && request_.loops.empty())) return add_whole(run, home_has_owner);
    for (const store::TaskRecord& loop : loops) {
      loop_keys_.insert({loop.key, *loop.nested_key});
      const auto names_it = [&](const std::string& key) { return key == loop.key || key == loop.nested_key; };
      if (!request_.loops.empty() && std::ranges::none_of(request_.loops, names_it)) continue;
      for (auto cursor = store_.iterations(loop); const auto iteration = cursor.next();) {
        if (filter_.matches(iteration->input)) add_iteration(run.id, loop, *iteration);
      }
    }
  }

  History finish() {
    for (const std::string& key : request_.loops) {
      if (!loop_keys_.empty() && !loop_keys_.contains(key))
        throw engine::unknown_task(key, {loop_keys_.begin(), loop_keys_.end()});
    }
    filter_.check_columns();
    std::ranges::sort(durations_);
    if (!durations_.empty()) history_.median_duration_ms = durations_[durations_.size() / 2];
    return std::move(history_);
  }

 private:
  void add_whole(const store::RunRecord& run, bool home_has_owner) {
    HistoryEntry entry{run.id, "", std::nullopt, to_text(run.parameters),
                       std::string(run_state_name(run, home_has_owner))};
    if (!filter_.matches(entry.input)) return;
    // A repair days later must not count as days of running.
    const store::PassRecord pass = store_.passes(run.id).back();
    entry.start_time = pass.start_time;
    entry.end_time = pass.end_time;
    entry.error = run.state.message;
    if (engine::succeeded(run.state.state)) add_success(entry);
    add(std::move(entry), engine::succeeded(run.state.state));
  }

  void add_iteration(store::Id run_id, const store::TaskRecord& loop, const store::IterationRecord& iteration) {
    const engine::Progress& progress = iteration.progress;
    // It may have succeeded once, and failed when it was repaired.
    for (const store::AttemptRecord& attempt : store_.attempts(loop.id, iteration.index)) {
      if (attempt.state != engine::State::success) continue;
      add_success(
          {run_id, loop.key, iteration.index, iteration.input, "SUCCESS", attempt.start_time, attempt.end_time});
    }
    const bool is_over = progress.start_time != 0 && engine::has_ended(progress.state);
    add({run_id, loop.key, iteration.index, iteration.input, std::string(iteration_state_name(progress)),
         progress.start_time, is_over ? progress.end_time : 0,
         iteration.attempt && iteration.attempt->error ? iteration.attempt->error->text() : ""},
        progress.state == engine::State::success);
  }

  void add_success(const HistoryEntry& entry) {
    durations_.push_back(entry.end_time - entry.start_time);
    if (!history_.last_success || entry.end_time > history_.last_success->end_time) history_.last_success = entry;
  }

  void add(HistoryEntry entry, bool succeeded) {
    if (std::ssize(history_.entries) != request_.entries_max) history_.entries.push_back(std::move(entry));
    ++history_.count;
    history_.successes += succeeded ? 1 : 0;
  }

  store::Store& store_;
  const HistoryRequest& request_;
  engine::RowFilter filter_;
  std::set<std::string> loop_keys_;
  std::vector<Millis> durations_;
  History history_;
};

Json entry_json(const HistoryEntry& entry) {
  return {{"run_id", entry.run_id},
          {"task_key", entry.index ? Json(entry.task_key) : Json()},
          {"index", entry.index ? Json(*entry.index) : Json()},
          {"input", raw_json(entry.input)},
          {"state", entry.state},
          {"start_time", entry.start_time != 0 ? Json(entry.start_time) : Json()},
          {"end_time", entry.end_time != 0 ? Json(entry.end_time) : Json()},
          {"error", entry.error.empty() ? Json() : Json(entry.error)}};
}

}  // namespace

History history_of(const Reading& reading, const HistoryRequest& request) {
  Collector collector(reading.store, request);
  for (const store::RunRecord& run : reading.store.runs({.job_id = request.job_id}))
    collector.add_run(run, reading.home_has_owner);
  return collector.finish();
}

std::string history_json(const History& history) {
  Json entries = Json::array();
  for (const HistoryEntry& entry : history.entries) entries.push_back(entry_json(entry));
  return to_text({{"count", history.count},
                  {"successes", history.successes},
                  {"last_success", history.last_success ? entry_json(*history.last_success) : Json()},
                  {"median_duration_ms", history.last_success ? Json(history.median_duration_ms) : Json()},
                  {"entries", std::move(entries)}});
}

}  // namespace rowcall::service
