#include <fmt/format.h>

#include "base/pause.h"
#include "cli/commands.h"
#include "cli/iteration_table.h"
#include "cli/progress.h"
#include "cli/run_report.h"
#include "service/views/run_view.h"

namespace rowcall::cli {
namespace {

service::AttemptRecord chosen_attempt(const std::vector<service::AttemptRecord>& attempts, std::optional<int> number) {
  if (attempts.empty()) throw UsageError("NO_SUCH_ATTEMPT", "this never started, so it has no output");
  for (const service::AttemptRecord& attempt : attempts) {
    if (attempt.number == number.value_or(attempts.back().number)) return attempt;
  }
  throw UsageError("NO_SUCH_ATTEMPT", fmt::format("this has had {}, numbered from 0, so there is no attempt {}",
                                                  counted(std::ssize(attempts), "attempt"), *number));
}

void print_lines(Console& console, std::string_view text) {
  if (!text.empty()) console.out(printable_lines(text) + (text.ends_with('\n') ? "" : "\n"));
}

void print_cell(Console& console, const model::CellOutput& cell, std::size_t number) {
  if (!cell.source.empty()) {
    console.out(fmt::format("\nCell {} ({}){}\n", number, cell.language,
                            cell.title.empty() ? "" : ": " + printable(cell.title)));
    for (const std::string& line : split(trim(cell.source), '\n')) console.out("  | " + printable_lines(line) + "\n");
  } else if (!cell.shown.empty() || !cell.error.empty()) {
    console.out("\n");
  }
  for (const auto& shown : cell.shown) {
    if (const auto* printed = std::get_if<model::Printed>(&shown)) {
      print_lines(console, printed->text);
    } else if (const auto* displayed = std::get_if<model::Displayed>(&shown)) {
      print_lines(console,
                  displayed->type == "heading" ? fmt::format("-- {}", printable(displayed->text)) : displayed->text);
    } else {
      print_table(console, std::get<Table>(shown));
    }
  }
  print_lines(console, cell.error);
}

void print_attempt(const Context& context, const service::TaskView& task, const service::AttemptRecord& attempt) {
  Console& console = context.console;
  constexpr std::size_t value_width = 200;
  const model::Arguments arguments = task.arguments_of(attempt);
  for (const auto& [name, value] : arguments.named) {
    console.out(fmt::format("  {} = {}\n", printable(name), fit(printable(value), value_width)));
  }
  for (const std::string& value : arguments.positional) console.out("  " + fit(printable(value), value_width) + "\n");
  const model::Output output = task.output_of(attempt);
  for (std::size_t cell = 0; cell < output.cells.size(); ++cell) print_cell(console, output.cells[cell], cell + 1);
  if (output.cut) console.out("\n(the output was cut at its limit)\n");
  if (output.result) print_lines(console, "\nResult: " + *output.result);
  if (attempt.error) print_lines(console, "\nError: " + attempt.error->text());
  if (!attempt.written.empty()) console.out("\nIt had already written:\n");
  for (const Written& written : attempt.written) console.out("  " + printable(describe(written)) + "\n");
  if (attempt.child_run_id) {
    console.out(
        fmt::format("\nIts child run: {}\n", context.suggest(fmt::format("runs show {}", *attempt.child_run_id))));
  }
}

// False if there was nothing to follow.
bool follow(const Context& context) {
  const Options& options = context.options;
  if (options.json || options.attempt)
    throw UsageError("INVALID_USAGE", "--follow goes with neither --json nor --attempt");
  tasks::LiveOutput::Filter filter{options.run_id};
  context.read([&](const service::Reading& reading) {
    const service::TaskView task = service::RunView(reading, options.run_id).task(options.tasks.at(0));
    filter.task_key = task.key;
    filter.task_id = task.id;
    if (!options.iterations.empty() || !options.where.empty()) filter.iteration = chosen_iteration(context, task);
  });
  tasks::LiveOutput::Follower follower(context.service->runners().live_output(), filter);
  service::Readers readers(context.home);
  engine::State state{};
  std::string message;
  bool is_loop = false;
  const auto goes_on = [&] {
    const bool is_live = context.service->runs().is_live(options.run_id);
    readers.peek([&](const service::Reading& reading) {
      const service::TaskView task = service::RunView(reading, options.run_id).task(filter.task_key);
      const auto row = filter.iteration ? std::optional(task.iteration(*filter.iteration)) : std::nullopt;
      state = (row ? row->progress : task.state.progress).state;
      message = !row ? task.state.message : row->attempt && row->attempt->error ? row->attempt->error->text() : "";
      is_loop = task.nested_key && !row;
    });
    return is_live && !has_ended(state);
  };
  bool is_going = goes_on();
  if (!is_going && !is_loop) return false;
  Console& console = context.console;
  while (is_going) {
    constexpr Millis interval_ms = 100;
    if (!pause_for(interval_ms, console.interruption())) return true;
    is_going = goes_on();
    for (const auto& [mark, text] : follower.take()) console.out(marked_lines(is_loop ? mark : "", text));
    console.flush();
    if (!console.out("")) return true;
  }
  console.note(fmt::format("{}{}{}", name_of(state), message.empty() ? "" : ": ", message));
  return true;
}

}  // namespace

service::Index chosen_iteration(const Context& context, const service::TaskView& task) {
  const Options& options = context.options;
  if (!task.nested_key) {
    if (options.iterations.empty() && options.where.empty()) return engine::whole_task;
    throw UsageError("NOT_A_LOOP", fmt::format("'{}' is no For each task, so it has no iterations", task.key));
  }
  if (!options.iterations.empty() && !options.where.empty())
    throw UsageError("AMBIGUOUS_ITERATION", "choose the iteration with --iteration or with --where, not with both");
  if (options.iterations.size() == 1) return task.iteration(options.iterations.front()).index;
  const std::vector<service::Index> found =
      options.iterations.empty() ? task.indexes_where(options.where) : options.iterations;
  if (found.size() == 1) return found.front();
  if (found.empty())
    throw UsageError("NO_SUCH_ITERATION", fmt::format("'{}' has no such iteration. {}", task.key, task.state.message));
  throw UsageError("AMBIGUOUS_ITERATION", "choose one iteration, with --iteration N or --where COLUMN=VALUE", {},
                   fmt::format("see `{}`", context.suggest(fmt::format("iterations {} {}", options.run_id, task.key))));
}

int show_logs(const Context& context) {
  if (context.options.follow && follow(context)) return exit_success;
  context.read([&](const service::Reading& reading) {
    const service::RunView run(reading, context.options.run_id);
    const service::TaskView task = run.task(context.options.tasks.at(0));
    const service::Index index = chosen_iteration(context, task);
    const std::vector<service::AttemptRecord> attempts = task.attempts(index);
    const service::AttemptRecord attempt = chosen_attempt(attempts, context.options.attempt);
    if (context.options.json) {
      context.console.out(task.attempt_json(attempt, task.output_of(attempt)) + "\n");
    } else {
      const std::string state = state_cell(name_of(attempt.state), run.is_interrupted());
      const std::string duration = duration_cell(attempt.state, attempt.start_time, attempt.end_time);
      context.console.out(fmt::format("Run {}, task {}{}, attempt {}{}: {}, started {}{}\n", run.id, task.key,
                                      index == engine::whole_task ? "" : fmt::format(", iteration {}", index),
                                      attempt.number,
                                      attempts.size() > 1 ? fmt::format(" of 0 to {}", attempts.back().number) : "",
                                      painted_state(context.console, state), format_local_time(attempt.start_time),
                                      duration.empty() ? "; --follow shows its output" : ", took " + duration));
      print_attempt(context, task, attempt);
    }
    note_interrupted_runs(context, reading);
  });
  return exit_success;
}

}  // namespace rowcall::cli
