#include "cli/iteration_table.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/text.h"
#include "service/views/run_states.h"

namespace rowcall::cli {

IterationTable::IterationTable(Console& console, bool shows_attempts, bool shows_errors, bool is_interrupted)
    : console_(console),
      shows_attempts_(shows_attempts),
      shows_errors_(shows_errors),
      is_interrupted_(is_interrupted) {}

bool IterationTable::add(const service::IterationRecord& iteration) {
  const engine::Progress& progress = iteration.progress;
  const auto& attempt = iteration.attempt;
  std::vector<Heading> headings{{"state", Look::state}, {"start", Look::number}, {"duration", Look::number}};
  std::vector<std::string> cells{state_cell(service::iteration_state_name(progress), is_interrupted_),
                                 start_cell(progress.start_time),
                                 duration_cell(progress.state, progress.start_time, progress.end_time)};
  if (shows_attempts_) {
    headings.push_back({"attempts", Look::number});
    cells.push_back(std::to_string(progress.attempts));
  }
  if (!table_) has_children_ = attempt && attempt->child_run_id;
  if (has_children_) {
    headings.push_back({"child run", Look::number});
    cells.push_back(attempt && attempt->child_run_id ? std::to_string(*attempt->child_run_id) : "");
  }
  if (shows_errors_) {
    headings.push_back({"error"});
    cells.push_back(attempt && attempt->error ? summarize({attempt->error->code, attempt->error->message}) : "");
  }
  if (!table_) {
    columns_.emplace(iteration.input);
    table_.emplace(console_, columns_->headings({{"#", Look::number}}, headings));
  }
  return table_->add(columns_->cells({std::to_string(iteration.index)}, iteration.input, cells));
}

void IterationTable::finish() {
  if (table_) table_->finish();
}

void print_row_changes(Console& console, const std::vector<service::RowChange>& changes) {
  const auto added = std::ranges::count_if(changes, [](const auto& change) { return !change.before; });
  const auto removed = std::ranges::count_if(changes, [](const auto& change) { return !change.after; });
  console.out(fmt::format("Rows: {} added, {} changed, {} removed\n", with_commas(added),
                          with_commas(std::ssize(changes) - added - removed), with_commas(removed)));
  if (changes.empty()) return;
  constexpr std::ptrdiff_t changes_shown = 50;
  TextTable table(console, {{"#", Look::number}, {"change"}, {"row"}, {"was"}});
  for (const service::RowChange& change : std::span(changes).first(std::min(std::ssize(changes), changes_shown))) {
    table.add({std::to_string(change.index), change.kind(), change.after.value_or(""), change.before.value_or("")});
  }
  table.finish();
  if (std::ssize(changes) > changes_shown) {
    console.out(fmt::format("and {} more; --json has them all\n", with_commas(std::ssize(changes) - changes_shown)));
  }
}

std::string start_cell(Millis start) {
  if (start == 0) return "";
  const std::string text = format_local_time(start);
  const std::size_t date_length = text.find(' ') + 1;
  return format_local_time(now_ms()).starts_with(text.substr(0, date_length)) ? text.substr(date_length) : text;
}

std::string duration_cell(engine::State state, Millis start, Millis end) {
  return start != 0 && engine::has_ended(state) ? format_duration(end - start) : "";
}

std::string state_cell(std::string_view state, bool is_interrupted) {
  return std::string(is_interrupted && state == "RUNNING" ? "INTERRUPTED" : state);
}

}  // namespace rowcall::cli
