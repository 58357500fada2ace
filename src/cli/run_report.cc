#include "cli/run_report.h"

#include <algorithm>

#include <fmt/format.h>

#include "cli/iteration_table.h"

namespace rowcall::cli {
namespace {

using engine::State;

constexpr service::Index rows_shown = 20;

std::string indented(std::string_view text) {
  return "    " + join(split(printable_lines(trim(text)), '\n'), "\n    ");
}

class Report {
 public:
  Report(const Context& context, const service::RunView& run)
      : context_(context), console_(context.console), run_(run), tasks_(run.tasks()) {}

  void print() {
    print_tasks();
    for (const service::TaskView& task : tasks_) {
      if (task.nested_key && task.state.loop.total > 0) {
        print_loop(task);
      } else if (engine::failed(task.state.progress.state)) {
        const auto attempt = task.standing_attempt();
        console_.out(fmt::format("\nTask {} failed:\n", task.key));
        print_failure(task, engine::whole_task, attempt, task.state.message);
      }
    }
    print_last_result();
    print_verdict();
  }

 private:
  std::string detail_of(const service::TaskView& task) {
    const engine::TaskState& state = task.state;
    if (task.nested_key && (state.loop.total > 0 || state.progress.state == State::success)) {
      const std::string tally =
          fmt::format("{} of {} succeeded", with_commas(state.loop.succeeded), counted(state.loop.rows(), "iteration"));
      return state.message.empty() ? tally : state.message;
    }
    const auto attempt = task.standing_attempt();
    if (!attempt) return state.message;
    std::vector<std::string> parts;
    if (attempt->number > 0) parts.push_back(counted(attempt->number + 1, "attempt"));
    if (attempt->child_run_id) parts.push_back(fmt::format("child run {}", *attempt->child_run_id));
    if (const auto list = task.rows_of(*attempt))
      parts.push_back((list->is_cut ? "over " : "") + counted(list->size, "row"));
    if (attempt->result) parts.push_back(fit(printable(*attempt->result), 200));
    return join(parts, ", ");
  }

  void print_tasks() {
    TextTable table(console_, {{"task"}, {"state", Look::state}, {"duration", Look::number}, {""}});
    for (const service::TaskView& task : tasks_) {
      const engine::Progress& progress = task.state.progress;
      table.add({task.key, state_cell(service::iteration_state_name(progress), run_.is_interrupted()),
                 progress.attempts > 0 ? duration_cell(progress.state, progress.start_time, progress.end_time) : "",
                 detail_of(task)});
    }
    table.finish();
  }

  void print_loop(const service::TaskView& loop) {
    std::vector<service::IterationRecord> shown;
    loop.visit_iterations([&](const service::IterationRecord& iteration) {
      shown.push_back(iteration);
      return std::ssize(shown) < rows_shown;
    });
    const auto changes = loop.row_changes(run_.state.repair_count);
    if (!changes.empty() || context_.options.refresh) {
      console_.out(fmt::format("\nLoop {} read its inputs again\n", loop.key));
      print_row_changes(console_, changes);
    }
    console_.out(fmt::format("\nIterations of {}\n", loop.key));
    const bool any_repeated = std::ranges::any_of(shown, [](const auto& each) { return each.progress.attempts > 1; });
    IterationTable table(console_, any_repeated, false, run_.is_interrupted());
    for (const service::IterationRecord& iteration : shown) table.add(iteration);
    table.finish();
    if (loop.state.loop.total > rows_shown) {
      console_.out(fmt::format("and {} more: {}\n", with_commas(loop.state.loop.total - rows_shown),
                               context_.suggest(fmt::format("iterations {} {}", run_.id, loop.key))));
    } else {
      print_results(loop, shown);
    }
    print_errors(loop);
  }

  // The iterations' tables as one, where they are alike and small; otherwise their exit values.
  void print_results(const service::TaskView& loop, const std::vector<service::IterationRecord>& iterations) {
    std::vector<Column> columns;
    std::vector<std::vector<std::string>> rows;
    std::vector<std::vector<std::string>> exit_values;
    bool fits = true;
    for (const service::IterationRecord& iteration : iterations) {
      if (iteration.progress.state != State::success) continue;
      const std::string index = std::to_string(iteration.index);
      if (iteration.attempt->result) exit_values.push_back({index, fit(printable(*iteration.attempt->result), 200)});
      const model::Output output = fits ? loop.output_of(*iteration.attempt) : model::Output{};
      const Table* table = model::last_table(output);
      if (table == nullptr) continue;
      if (columns.empty()) columns = table->columns;
      fits = columns == table->columns && std::ssize(rows) + std::ssize(table->rows) <= 2 * rows_shown;
      for (std::size_t row = 0; fits && row < table->rows.size(); ++row) {
        std::vector<std::string>& cells = rows.emplace_back(cells_of(table->rows[row]));
        cells.resize(columns.size());
        cells.insert(cells.begin(), index);
      }
    }
    if (!fits || rows.empty()) {
      rows = std::move(exit_values);
      columns = {{"result", "STRING"}};
    }
    if (rows.empty()) return;
    console_.out(fmt::format("\nResults of {}\n", loop.key));
    columns.insert(columns.begin(), {"#", "INT"});
    TextTable table(console_, headings_of(columns));
    for (auto& cells : rows) table.add(std::move(cells));
    table.finish();
  }

  void print_errors(const service::TaskView& loop) {
    if (loop.state.loop.failed == 0) return;
    constexpr int groups_shown = 5;
    service::Index others = loop.state.loop.failed;
    for (const service::ErrorGroup& group : loop.error_groups(groups_shown)) {
      others -= group.count;
      const service::IterationRecord first = loop.iteration(group.first_index);
      console_.out(fmt::format("\n{} of {} failed like #{} {}:\n", counted(group.count, "iteration"), loop.key,
                               group.first_index, fit(printable(first.input), 80)));
      print_failure(loop, group.first_index, first.attempt, group.error.text());
    }
    if (others == 0) return;
    console_.out(fmt::format("\n{} more failed otherwise: {}\n", with_commas(others),
                             context_.suggest(fmt::format("iterations {} {} --failed", run_.id, loop.key))));
  }

  void print_failure(const service::TaskView& task, service::Index index,
                     const std::optional<service::AttemptRecord>& attempt, std::string text) {
    const model::Output output = attempt ? task.output_of(*attempt) : model::Output{};
    const bool has_trace = !output.cells.empty() && !output.cells.back().error.empty();
    if (has_trace && attempt->state == State::failed) text = output.cells.back().error;
    constexpr std::size_t characters_shown = 4000;
    const std::string_view start = first_characters(text, characters_shown);
    console_.out(indented(start) + (start.size() < text.size() ? "…\n" : "\n"));
    if (!attempt) return;
    if (!attempt->written.empty()) console_.out("  already written: " + printable(describe(attempt->written)) + "\n");
    const std::string iteration = index == engine::whole_task ? "" : fmt::format(" --iteration {}", index);
    console_.out(fmt::format(
        "  see: {}\n",
        context_.suggest(attempt->child_run_id ? fmt::format("runs show {}", *attempt->child_run_id)
                                               : fmt::format("logs {} {}{}", run_.id, task.key, iteration))));
  }

  // A job that ends in a small query was run to see it.
  void print_last_result() {
    const auto attempt = tasks_.empty() ? std::nullopt : tasks_.back().standing_attempt();
    if (!attempt || attempt->state != State::success) return;
    const model::Output output = tasks_.back().output_of(*attempt);
    const Table* table = model::last_table(output);
    if (table == nullptr || std::ssize(table->rows) > 2 * rows_shown) return;
    console_.out(fmt::format("\nResult of {}\n", tasks_.back().key));
    print_table(console_, *table);
  }

  void print_verdict() {
    const engine::RunState& state = run_.state;
    const bool is_partial = std::ranges::any_of(tasks_, [](const auto& task) { return task.inputs.rows_left_out > 0; });
    std::string line =
        fmt::format("\nRun {} of {}: {}", run_.id, printable(run_.name), painted_state(console_, run_.state_name()));
    if (is_partial) line += " (partial)";
    if (engine::has_ended(state.state)) {
      const service::PassRecord pass = run_.latest_pass();
      const std::string duration = format_duration(pass.end_time - pass.start_time);
      line +=
          pass.number == 0 ? " in " + duration : fmt::format(" after repair {}, which took {}", pass.number, duration);
    }
    if (run_.parent_run_id) line += fmt::format(", started by run {}", *run_.parent_run_id);
    if (state.stop || state.state == State::skipped) line += ". " + printable(state.message);
    console_.out(line + "\n");
    if (engine::has_ended(state.state) && state.state != State::success) {
      console_.out(
          fmt::format("Rerun what did not succeed: {}\n", context_.suggest(fmt::format("repair {}", run_.id))));
    }
    if (const auto parent = run_.waiting_parent()) {
      console_.out(
          fmt::format("Run {} still has it as failed. To take this result there, without running it again: {}\n",
                      *parent, context_.suggest(fmt::format("repair {}", *parent))));
    }
  }

  const Context& context_;
  Console& console_;
  const service::RunView& run_;
  std::vector<service::TaskView> tasks_;
};

}  // namespace

void print_run(const Context& context, const service::RunView& run) { Report(context, run).print(); }

void note_interrupted_runs(const Context& context, const service::Reading& reading) {
  std::vector<std::string> ids;
  for (const service::RunView& run : service::unfinished_runs(reading)) {
    if (run.overtaken_by) {
      context.console.note(
          fmt::format("note: run {} was interrupted, and run {} of its job has overtaken it, so it waits for you. "
                      "Going on could put "
                      "older data over newer.\n  End it with: {}\n  Or go on with: {}",
                      run.id, *run.overtaken_by, context.suggest(fmt::format("runs cancel {}", run.id)),
                      context.suggest(fmt::format("resume {}", run.id))));
    } else if (run.is_interrupted()) {
      ids.push_back(std::to_string(run.id));
    }
  }
  if (ids.empty()) return;
  const bool is_one = ids.size() == 1;
  context.console.note(fmt::format("note: {} {} {} interrupted. Finish {} with: {}", is_one ? "run" : "runs",
                                   join(ids, ", "), is_one ? "was" : "were", is_one ? "it" : "them",
                                   context.suggest("resume")));
}

}  // namespace rowcall::cli
