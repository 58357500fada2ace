#include "service/views/row_grid.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/json_text.h"
#include "engine/rows.h"
#include "service/storage/existing.h"
#include "service/views/run_json.h"
#include "service/views/run_states.h"
#include "service/views/run_view.h"

namespace rowcall::service {
namespace {

struct LoopRun {
  store::RunRecord run;
  store::TaskRecord loop;
};

class Grid {
 public:
  Grid(store::Store& store, GridRequest request) : store_(store), request_(std::move(request)) {}

  Json json() {
    find_loops();
    const bool has_more = choose_rows();
    Json runs = Json::array();
    for (const LoopRun& each : loop_runs_) {
      fill(each.loop, runs.size());
      runs.push_back(RunView({store_, true}, each.run).summary());
    }
    find_last_successes();
    return {{"task_key", request_.loop}, {"task_keys", loop_keys_},  {"key", request_.key},
            {"runs", std::move(runs)},   {"rows", std::move(rows_)}, {"has_more", has_more}};
  }

 private:
  void find_loops() {
    for (const store::RunRecord& run : store_.runs({.job_id = request_.job_id, .limit = request_.runs})) {
      for (const store::TaskRecord& task : store_.tasks(run.id)) {
        if (!task.nested_key) continue;
        if (std::ranges::count(loop_keys_, task.key) == 0) loop_keys_.push_back(task.key);
        if (request_.loop.empty()) request_.loop = task.key;
        if (task.key == request_.loop) loop_runs_.push_back({run, task});
      }
    }
    if (loop_runs_.empty() || !request_.key.empty()) return;
    const auto& [run, loop] = loop_runs_.front();
    if (loop.position) request_.key = stored_job(store_, run)->tasks.at(*loop.position).loop()->policy.key;
  }

  // A row with none of the key's columns is known by all of its own.
  std::string identity(std::string_view row) const {
    auto columns = engine::columns_of(row);
    std::ranges::sort(columns);
    std::string by_key;
    std::string whole;
    for (const auto& [name, value] : columns) {
      const auto is_it = [&](const std::string& key) { return equals_ignoring_case(key, name); };
      (std::ranges::any_of(request_.key, is_it) ? by_key : whole) += json_quote(name) + json_quote(value);
    }
    return by_key.empty() ? whole : by_key;
  }

  // Whether more follow the page.
  bool choose_rows() {
    const std::string text = to_lower(trim(request_.text));
    const auto holds_text = [&](const auto& column) { return to_lower(column.second).find(text) != std::string::npos; };
    std::unordered_set<std::string> seen;
    for (const LoopRun& each : loop_runs_) {
      for (auto cursor = store_.iterations(each.loop); const auto iteration = cursor.next();) {
        if (request_.only_failed && !failed(iteration->progress.state)) continue;
        if (!text.empty() && std::ranges::none_of(engine::columns_of(iteration->input), holds_text)) continue;
        const auto [name, is_new] = seen.insert(identity(iteration->input));
        if (!is_new || std::ssize(seen) <= request_.offset) continue;
        if (std::ssize(positions_) == request_.limit) return true;
        positions_.emplace(*name, rows_.size());
        rows_.push_back({{"input", raw_json(iteration->input)},
                         {"cells", Json::array_t(loop_runs_.size())},
                         {"last_success", nullptr}});
      }
    }
    return false;
  }

  // Once every cell is filled only a failure can change one, so a first page seldom reads the whole loop.
  void fill(const store::TaskRecord& loop, std::size_t column) {
    if (positions_.empty()) return;
    std::size_t cells_left = positions_.size();
    store::Index failures_left = loop.state.loop.failed;
    for (auto cursor = store_.iterations(loop); const auto iteration = cursor.next();) {
      if (cells_left == 0 && failures_left == 0) return;
      if (failed(iteration->progress.state)) {
        --failures_left;
      } else if (cells_left == 0) {
        continue;
      }
      const auto position = positions_.find(identity(iteration->input));
      if (position == positions_.end()) continue;
      Json& cell = rows_[position->second]["cells"][column];
      if (cell.is_null()) --cells_left;
      if (cell.is_null() || failed(iteration->progress.state))
        cell = {{"index", iteration->index}, {"state", iteration_state_name(iteration->progress)}};
    }
  }

  // A row that never succeeded would have all of history read, so only so much of it is.
  void find_last_successes() {
    constexpr int runs_max = 200;
    store::Index reads_left = 200'000;
    auto wanted = positions_;
    for (const store::RunRecord& run : store_.runs({.job_id = request_.job_id, .limit = runs_max})) {
      for (const store::TaskRecord& task : store_.tasks(run.id)) {
        if (task.key != request_.loop || task.state.loop.succeeded == 0) continue;
        for (auto cursor = store_.iterations(task); const auto iteration = cursor.next();) {
          if (wanted.empty() || reads_left-- == 0) return;
          if (iteration->progress.state != engine::State::success) continue;
          if (const auto row = wanted.extract(identity(iteration->input))) {
            rows_[row.mapped()]["last_success"] = {
                {"run_id", run.id}, {"index", iteration->index}, {"end_time", iteration->progress.end_time}};
          }
        }
      }
    }
  }

  store::Store& store_;
  GridRequest request_;
  std::vector<std::string> loop_keys_;
  std::vector<LoopRun> loop_runs_;
  std::unordered_map<std::string, std::size_t> positions_;  // In `rows_`, by identity.
  Json rows_ = Json::array();
};

}  // namespace

Json row_grid_json(const Reading& reading, const GridRequest& request) { return Grid(reading.store, request).json(); }

}  // namespace rowcall::service
