#include "service/views/comparison.h"

#include <algorithm>
#include <charconv>
#include <map>

#include <fmt/format.h>

#include "base/json_text.h"
#include "service/views/run_states.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

using Rows = std::vector<std::string>;

// How a task or an iteration ended.
struct Ending {
  std::string state;
  std::optional<store::AttemptRecord> attempt;
};

struct Shown {
  std::vector<Table> tables;
  std::string printed;
};

Shown shown_by(store::Store& store, const store::AttemptRecord& attempt) {
  Shown shown;
  for (model::CellOutput& cell : store.output(attempt.id).cells) {
    for (auto& item : cell.shown) {
      if (auto* table = std::get_if<Table>(&item)) shown.tables.push_back(std::move(*table));
      if (const auto* text = std::get_if<model::Printed>(&item); text != nullptr && !text->is_stderr)
        shown.printed += text->text;
    }
  }
  if (attempt.list_id && !shown.tables.empty()) {  // The output has only the start of a long lookup.
    const store::ListRecord list = store.list(*attempt.list_id);
    shown.tables.back().rows = store.list_items(*attempt.list_id, list.size);
    shown.tables.back().cut = list.is_cut;
  }
  return shown;
}

std::string columns_text(const Table& table) {
  std::vector<std::string> columns;
  columns.reserve(table.columns.size());
  for (const Column& column : table.columns) columns.push_back(column.name + " " + column.type);
  return join(columns, ", ");
}

// A sum of floats depends on the order of its terms.
std::string with_floats_rounded(const std::string& row, const std::vector<Column>& columns) {
  std::vector<std::string> values;
  for (auto& [name, value] : json_members(row)) {
    double number = 0;
    const bool is_float = columns.at(values.size()).type == "DOUBLE" &&
                          std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc();
    values.push_back(is_float ? fmt::format("{:.11e}", number) : std::move(value));
  }
  return json_array(values);
}

Rows sorted(Rows rows) {
  std::ranges::sort(rows);
  return rows;
}

Rows rounded(const Table& table) {
  Rows rows;
  for (const std::string& row : table.rows) rows.push_back(with_floats_rounded(row, table.columns));
  return sorted(std::move(rows));
}

// Both are sorted.
std::string rows_text(const Rows& rows, const Rows& others) {
  Rows own;
  std::ranges::set_difference(rows, others, std::back_inserter(own));
  const std::string count = counted(std::ssize(rows), "row");
  if (own.empty()) return count + ", none of its own";
  const std::string lead = fmt::format("{}, {} only here: ", count, with_commas(std::ssize(own)));
  constexpr std::size_t shown_max = 3;
  const char* more = own.size() > shown_max ? " ..." : "";
  own.resize(std::min(own.size(), shown_max));
  for (std::string& row : own) row = std::string(first_characters(row, 300));
  return lead + join(own, " ") + more;
}

// From the first line that differs.
std::array<std::string, 2> differing_lines(const std::string& first, const std::string& second) {
  const std::string_view common(first.begin(), std::ranges::mismatch(first, second).in1);
  const int line = static_cast<int>(std::ranges::count(common, '\n')) + 1;
  const auto side = [&](const std::string& text) {
    return fmt::format("line {}: {}", line, first_characters(line_at(text, line), 300));
  };
  return {side(first), side(second)};
}

class Comparer {
 public:
  Comparer(store::Store& store, TaskComparison& result) : store_(store), result_(result) {}

  void compare_loops(const store::TaskRecord& first, const store::TaskRecord& second) {
    std::multimap<std::string, std::pair<store::Index, Ending>> others;
    for (auto cursor = store_.iterations(second); const auto each = cursor.next();)
      others.emplace(each->input, std::pair(each->index, ending_of(*each)));
    const Ending absent{"no such iteration"};
    for (auto cursor = store_.iterations(first); const auto each = cursor.next();) {
      const auto other = others.lower_bound(each->input);
      const bool is_in_both = other != others.end() && other->first == each->input;
      compare({each->index, each->input}, ending_of(*each),
              is_in_both ? others.extract(other).mapped().second : absent);
    }
    for (const auto& [input, other] : others) compare({other.first, input}, absent, other.second);
  }

  void compare(Difference where, const Ending& first, const Ending& second) {
    where_ = std::move(where);
    const std::size_t before = result_.differences.size();
    if (first.state != second.state || code_of(first) != code_of(second)) {
      add("state", {text_of(first), text_of(second)});
    } else if (first.attempt && second.attempt) {
      if (first.attempt->error) result_.notes.insert("what failed in the same way on both counts as the same");
      compare_attempts(*first.attempt, *second.attempt);
    }
    ++result_.compared;
    result_.differing += result_.differences.size() > before ? 1 : 0;
  }

 private:
  static Ending ending_of(const store::IterationRecord& iteration) {
    return {std::string(iteration_state_name(iteration.progress)), iteration.attempt};
  }
  static std::string code_of(const Ending& ending) {
    if (!ending.attempt || !ending.attempt->error) return "";
    const store::Failure& error = *ending.attempt->error;
    return error.code == "PYTHON_ERROR" ? error.message : error.code;  // Each warehouse words its errors its own way.
  }
  static std::string text_of(const Ending& ending) {
    return ending.attempt && ending.attempt->error ? ending.state + ": " + ending.attempt->error->text() : ending.state;
  }

  void add(std::string aspect, std::array<std::string, 2> sides) {
    result_.differences.push_back({where_.iteration, where_.input, std::move(aspect), std::move(sides)});
  }

  void compare_attempts(const store::AttemptRecord& first, const store::AttemptRecord& second) {
    if (first.child_run_id && second.child_run_id) return compare_children(*first.child_run_id, *second.child_run_id);
    if (first.result != second.result)
      add("exit value", {first.result.value_or("none"), second.result.value_or("none")});
    const Shown ours = shown_by(store_, first);
    const Shown theirs = shown_by(store_, second);
    if (ours.printed != theirs.printed) add("printed text", differing_lines(ours.printed, theirs.printed));
    if (ours.tables.size() != theirs.tables.size())
      return add("results", {counted(std::ssize(ours.tables), "table"), counted(std::ssize(theirs.tables), "table")});
    for (std::size_t at = 0; at < ours.tables.size(); ++at)
      compare_tables(ours.tables[at], theirs.tables[at],
                     ours.tables.size() > 1 ? fmt::format(" of table {}", at + 1) : "");
  }

  void compare_tables(const Table& first, const Table& second, const std::string& which) {
    if (first.columns != second.columns) return add("columns" + which, {columns_text(first), columns_text(second)});
    if (first.cut || second.cut) result_.notes.insert("a result was cut, so only its first rows were compared");
    if (first.rows == second.rows && first.cut == second.cut) return;
    const Rows ours = sorted(first.rows);
    const Rows theirs = sorted(second.rows);
    if (first.cut != second.cut) {
      add("rows" + which, {first.cut ? "cut" : "whole", second.cut ? "cut" : "whole"});
    } else if (ours == theirs) {
      result_.notes.insert("some rows came in another order");
    } else if (rounded(first) == rounded(second)) {
      result_.notes.insert("some DOUBLE values differ after their 12th digit");
    } else {
      add("rows" + which, {rows_text(ours, theirs), rows_text(theirs, ours)});
    }
  }

  void compare_children(store::Id first, store::Id second) {
    for (TaskComparison& task : compare_runs({store_}, first, second)) {
      result_.notes.merge(task.notes);
      for (Difference& each : task.differences) {
        const std::string row = each.iteration ? fmt::format(", iteration {}", *each.iteration) : "";
        add(fmt::format("task '{}' of the child run{}: {}", task.key, row, each.aspect), std::move(each.sides));
      }
    }
  }

  store::Store& store_;
  TaskComparison& result_;
  Difference where_;
};

Ending ending_of(store::Store& store, const store::TaskRecord& task) {
  Ending ending{std::string(engine::name_of(task.state.progress.state))};
  const std::vector<store::AttemptRecord> attempts = store.attempts(task.id, engine::whole_task);
  if (!attempts.empty()) ending.attempt = attempts.back();
  return ending;
}

}  // namespace

std::vector<TaskComparison> compare_runs(const Reading& reading, store::Id first, store::Id second) {
  store::Store& store = reading.store;
  const std::vector<store::TaskRecord> others = store.tasks(second);
  std::vector<TaskComparison> results;
  for (const store::TaskRecord& task : store.tasks(first)) {
    const store::TaskRecord& other = find_task(others, task.key);
    const bool has_rows = task.state.loop.total > 0 && other.state.loop.total > 0;
    Comparer comparer(store, results.emplace_back(TaskComparison{task.key, has_rows}));
    if (has_rows) {
      comparer.compare_loops(task, other);
    } else {
      const auto ending = [&](const store::TaskRecord& each) {
        Ending result = ending_of(store, each);
        if (each.nested_key) result.state += " with " + counted(each.state.loop.total, "iteration");
        return result;
      };
      comparer.compare({}, ending(task), ending(other));
    }
  }
  return results;
}

}  // namespace rowcall::service
