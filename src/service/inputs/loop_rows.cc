#include "service/inputs/loop_rows.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/limits.h"
#include "engine/corrections.h"
#include "engine/rows.h"

namespace rowcall::service {

using engine::State;

std::vector<std::string> read_items(const model::Task& loop, const model::Scope& scope) {
  const std::string& inputs = loop.loop()->inputs;
  if (const auto source = model::rows_source(inputs)) {
    if (auto rows = scope.upstream.rows(*source, false)) return std::move(*rows);
  }
  std::vector<std::string> items = model::parse_inputs(model::resolve(inputs, scope));
  if (items.size() > limits::loop_rows) {
    throw Error("LIMIT_EXCEEDED",
                fmt::format("the inputs have more than the limit of {} items", with_commas(limits::loop_rows)));
  }
  return items;
}

Reconciled reconcile(store::Store& store, const store::TaskRecord& loop, const model::LoopPolicy& policy,
                     const std::vector<std::string>& items, bool keeps_successes) {
  std::vector<engine::Iteration> old;
  std::vector<std::string> old_rows;
  for (auto cursor = store.iterations(loop); auto each = cursor.next();) {
    if (each->progress.state == State::excluded) continue;
    old.push_back({each->index, each->progress});
    old_rows.push_back(std::move(each->input));
  }

  Reconciled result{{.total = loop.state.loop.total, .is_first = false}};
  const auto matches = engine::match_rows(old_rows, items, policy.key);
  std::vector<bool> is_matched(old.size());
  for (std::size_t item = 0; item < items.size(); ++item) {
    if (!matches[item]) {
      result.changes.push_back({result.rows.total, std::nullopt, items[item]});
      result.rows.to_run.push_back({result.rows.total++, {}});
      continue;
    }
    const engine::Index match = *matches[item];
    is_matched[match] = true;
    engine::Iteration iteration = old[match];
    const bool has_changed = !engine::same_row(old_rows[match], items[item]);
    if (has_changed) {
      result.changes.push_back({iteration.index, old_rows[match], items[item]});
      result.rows.changed.push_back(iteration.index);
    }
    const bool starts_over = has_changed || !keeps_successes;
    engine::Progress& progress = iteration.progress;
    progress.keeps_child = !starts_over && (progress.keeps_child || engine::fell_short(progress.state));
    if (starts_over || progress.state != State::success) result.rows.to_run.push_back(iteration);
  }
  for (std::size_t row = 0; row < old.size(); ++row) {
    if (is_matched[row]) continue;
    result.changes.push_back({old[row].index, old_rows[row], std::nullopt});
    result.rows.removed.push_back(old[row]);
  }
  std::ranges::sort(result.changes, {}, &store::RowChange::index);
  std::ranges::sort(result.rows.to_run, {}, &engine::Iteration::index);
  return result;
}

Reconciled reconcile_chosen(store::Store& store, const store::TaskRecord& loop, const model::LoopPolicy& policy,
                            const std::vector<std::string>& items, const std::vector<engine::Iteration>& chosen) {
  const Reconciled whole = reconcile(store, loop, policy, items, true);
  std::vector<std::string> gone;
  std::vector<std::string> added;
  for (const store::RowChange& change : whole.changes) {
    if (!change.after) gone.push_back(*change.before);
    if (!change.before) added.push_back(*change.after);
  }
  // Without a key, or where that is what was wrong, a corrected row looks like one that has gone and another that is
  // new.
  std::optional<engine::Corrections> corrections;
  if (!gone.empty() && !added.empty()) corrections.emplace(gone, added);

  Reconciled result{{.total = loop.state.loop.total, .is_first = false}};
  for (engine::Iteration iteration : chosen) {
    const auto found = std::ranges::lower_bound(whole.changes, iteration.index, {}, &store::RowChange::index);
    if (found != whole.changes.end() && found->index == iteration.index) {
      store::RowChange& change = result.changes.emplace_back(*found);
      if (!change.after && corrections) change.after = corrections->of(*change.before);
      if (!change.after && corrections) {
        throw UsageError("ROW_NOT_IDENTIFIED",
                         fmt::format("several rows of '{}' have changed, and it is not clear which is iteration {}",
                                     loop.key, iteration.index),
                         {},
                         policy.key.empty() ? "give the loop a key in rowcall.yml, or refresh all of its rows"
                                            : "refresh all of its rows");
      }
      if (!change.after) {
        result.rows.removed.push_back(iteration);
        continue;
      }
      result.rows.changed.push_back(iteration.index);
      iteration.progress.keeps_child = false;
    }
    result.rows.to_run.push_back(iteration);
  }
  std::ranges::sort(result.changes, {}, &store::RowChange::index);
  return result;
}

}  // namespace rowcall::service
