#include "tasks/notebook_cells.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/finally.h"
#include "model/notebook_includes.h"
#include "sql/placing.h"
#include "tasks/cell_session.h"
#include "tasks/refusals.h"
#include "tasks/sql_code.h"

namespace rowcall::tasks {
namespace {

class Cells {
 public:
  Cells(const model::NotebookTask& notebook, Context& context, const std::function<bool(const PythonCell&)>& run_python)
      : notebook_(&notebook),
        context_(context),
        run_python_(run_python),
        reads_sql_results_(context.attempt.cell_session != nullptr ||
                           std::ranges::any_of(model::codes_of(notebook), [](const model::Code* code) {
                             return code->text.find("_sqldf") != std::string::npos;
                           })) {}

  // False if a cell ended the notebook.
  bool run(const model::Code& file) {
    including_.push_back(file.origin.file);
    const Finally leaving([&] { including_.pop_back(); });
    int number = 0;
    for (const model::Cell& cell : model::parse_notebook(file)) {
      if (context_.stop.stop_requested()) throw canceled();
      // What an included notebook shows belongs to the %run cell.
      if (including_.size() == 1) begin(cell, ++number);
      if (!run(cell, file)) return false;
    }
    return true;
  }

  // A failure ends only its own cell.
  void run(CellSession& session) {
    including_.push_back(notebook_->code.origin.file);
    while (const auto turn = session.next_turn(context_.stop)) {
      const Temporarily current(notebook_, &std::get<model::NotebookTask>(turn->task->action));
      context_.widgets.restore(turn->parameters);
      begin(turn->cell, turn->cell.number);
      try {
        run(turn->cell, notebook_->code);
      } catch (const Error& error) {
        context_.fail(error.problem());
      }
      session.end_turn(take_outcome());
    }
  }

 private:
  void begin(const model::Cell& cell, int number) {
    context_.transcript.begin_cell({.language = cell.language,
                                    .title = cell.title,
                                    .source = cell.code.text,
                                    .number = number,
                                    .start = {cell.code.origin.file, cell.first_line}});
  }

  Outcome take_outcome() {
    Outcome& own = context_.outcome;
    if (fail_for_caught_refusal(own)) context_.transcript.fail(describe(*own.error));
    own.caught_refusal.reset();
    Outcome taken{.error = std::exchange(own.error, std::nullopt),
                  .output = context_.transcript.take(),
                  .warnings = std::exchange(own.warnings, {})};
    context_.redactor()->redact(taken, true);
    conceal_passwords(taken, true);
    return taken;
  }

  bool run(const model::Cell& cell, const model::Code& file) {
    if (model::is_passive(cell)) return true;
    if (cell.language == "run") return include(cell);
    if (cell.language != "sql" && notebook_->sql_only) {
      throw Error(
          "UNSUPPORTED_FEATURE",
          fmt::format("cell {} is %{}, but a notebook on a SQL warehouse runs only SQL", cell.number, cell.language),
          cell.code.origin, "remove the task's warehouse_id");
    }
    if (cell.language != "sql" && !model::needs_python(cell)) throw Error(model::unsupported_language(cell));
    cell_numbers_[{cell.code.origin.file, cell.code.origin.line}] = cell.number;
    try {
      if (cell.language != "sql")
        return run_python_({cell, std::exchange(sql_result_, std::nullopt), std::exchange(has_run_sql_, false)});
      has_run_sql_ = true;
      run_sql_cell(cell.code, context_, reads_sql_results_ ? &sql_result_.emplace() : nullptr);
      return true;
    } catch (const Error& error) {
      Problem problem =
          cell.language == "sql" ? sql::placed_in_file(error.problem(), file.origin.file, file.text) : error.problem();
      if (problem.code.starts_with("UNSUPPORTED_FEATURE"))
        problem.message += fmt::format(" (cell {})", cell_at(problem.place).value_or(cell.number));
      throw Error(std::move(problem));
    }
  }

  bool include(const model::Cell& cell) {
    const model::Inclusion inclusion = model::parse_inclusion(cell);
    const model::Code* included = model::find_included(*notebook_, including_.back(), inclusion.path);
    if (included == nullptr) throw model::missing_inclusion(cell, inclusion.path);
    if (std::ranges::count(including_, included->origin.file) > 0) {
      throw Error("INVALID_MAGIC",
                  fmt::format("%run goes round in a circle: {} -> {}", join(including_, " -> "), included->origin.file),
                  cell.code.origin);
    }
    const TextMap before = context_.widgets.pass(inclusion.arguments);
    const bool goes_on = run(*included);
    context_.widgets.restore(before);
    return goes_on;
  }

  // The line may be in a function that an earlier cell defined.
  std::optional<int> cell_at(const Place& place) const {
    const auto after = cell_numbers_.upper_bound({place.file, place.line});
    if (after == cell_numbers_.begin() || std::prev(after)->first.first != place.file) return std::nullopt;
    return std::prev(after)->second;
  }

  const model::NotebookTask* notebook_;
  Context& context_;
  const std::function<bool(const PythonCell&)>& run_python_;
  const bool reads_sql_results_;
  bool has_run_sql_ = false;                                 // Since the last cell of Python.
  std::vector<std::string> including_;                       // The files that are running, outermost first.
  std::map<std::pair<std::string, int>, int> cell_numbers_;  // By file and first line.
  std::optional<warehouse::Script> sql_result_;
};

}  // namespace

void run_cells(const model::NotebookTask& notebook, Context& context,
               const std::function<bool(const PythonCell&)>& run_python) {
  Cells cells(notebook, context, run_python);
  if (context.attempt.cell_session != nullptr) return cells.run(*context.attempt.cell_session);
  cells.run(notebook.code);
}

std::string python_source(const model::NotebookTask& notebook) {
  std::string source;
  if (notebook.sql_only) return source;
  for (const model::Code* code : model::codes_of(notebook)) {
    for (const model::Cell& cell : model::parse_notebook(*code)) {
      if (model::needs_python(cell)) source += cell.code.text + "\n";
    }
  }
  return source;
}

}  // namespace rowcall::tasks
