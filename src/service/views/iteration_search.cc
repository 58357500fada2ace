

#include <algorithm>
#include <charconv>
#include <cmath>
#include <variant>

#include <fmt/format.h>

#include "engine/rows.h"
#include "service/views/run_view.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

// What is absent sorts first, then numbers, then text. The long type holds every 64-bit integer.
using SortKey = std::variant<std::monostate, long double, std::string>;

SortKey column_key(std::string_view row, std::string_view column) {
  for (auto& [name, value] : engine::columns_of(row)) {
    if (name != column) continue;
    long double number = 0;
    const auto [end, failure] = std::from_chars(value.data(), value.data() + value.size(), number);
    if (failure == std::errc() && end == value.data() + value.size() && std::isfinite(number)) return number;
    return std::move(value);
  }
  return {};
}

SortKey sort_key(const store::IterationRecord& iteration, std::string_view sort) {
  const engine::Progress& progress = iteration.progress;
  const auto number = [](std::int64_t value) { return SortKey(static_cast<long double>(value)); };
  if (sort.empty()) return {};
  if (sort == "state") return std::string(iteration_state_name(progress));
  if (sort == "attempts") return number(progress.attempts);
  if (sort == "start_time") return number(progress.start_time);
  if (sort == "duration") {
    const bool is_over = progress.start_time != 0 && engine::has_ended(progress.state);
    return is_over ? number(progress.end_time - progress.start_time) : SortKey();
  }
  if (sort.starts_with("input.")) return column_key(iteration.input, sort.substr(6));
  throw UsageError("INVALID_USAGE", fmt::format("iterations cannot be sorted by '{}'", sort), {},
                   "sort by state, start_time, duration, attempts or input.COLUMN");
}

bool mentions(const store::IterationRecord& iteration, const std::string& lower_text) {
  const auto holds = [&](const std::string& text) { return to_lower(text).find(lower_text) != std::string::npos; };
  const auto& attempt = iteration.attempt;
  return std::ranges::any_of(engine::columns_of(iteration.input),
                             [&](const auto& column) { return holds(column.second); }) ||
         (attempt && attempt->error && holds(attempt->error->text()));
}

bool failed_with(const store::IterationRecord& iteration, const std::string& kind) {
  const auto& attempt = iteration.attempt;
  return engine::failed(iteration.progress.state) && attempt && attempt->error && attempt->error->kind() == kind;
}

}  // namespace

std::vector<std::string> iteration_states(const std::vector<std::string>& given) {
  const std::vector<std::string> known{"PENDING", "RUNNING",  "WAITING_FOR_RETRY", "SUCCESS",
                                       "FAILED",  "TIMEDOUT", "CANCELED",          "EXCLUDED"};
  std::vector<std::string> states;
  for (const std::string& name : given) {
    if (std::ranges::count(known, states.emplace_back(to_upper(name))) > 0) continue;
    throw UsageError("INVALID_USAGE", fmt::format("no iteration is ever in state '{}'", name), {},
                     "the states are " + join(known, ", "));
  }
  return states;
}

std::vector<Index> TaskView::search(const IterationQuery& query) const {
  const engine::RowFilter filter(query.where);
  const std::string text = to_lower(trim(query.text));
  std::vector<std::pair<SortKey, store::Index>> found;
  for (auto cursor = store_->iterations(*this); const auto iteration = cursor.next();) {
    if (!query.states.empty() && std::ranges::count(query.states, iteration_state_name(iteration->progress)) == 0)
      continue;
    if (!query.error_kind.empty() && !failed_with(*iteration, query.error_kind)) continue;
    if (!filter.matches(iteration->input) || (!text.empty() && !mentions(*iteration, text))) continue;
    found.emplace_back(sort_key(*iteration, query.sort), iteration->index);
  }
  filter.check_columns();
  if (!query.sort.empty()) std::ranges::sort(found);
  if (query.descending) std::ranges::reverse(found);
  std::vector<store::Index> indexes;
  indexes.reserve(found.size());
  for (const auto& [key, index] : found) indexes.push_back(index);
  return indexes;
}

}  // namespace rowcall::service
