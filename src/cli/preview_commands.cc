#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/json_text.h"
#include "cli/commands.h"
#include "cli/text_table.h"
#include "service/previews/plan.h"
#include "service/previews/preview_views.h"

namespace rowcall::cli {
namespace {

// One line for each attempt, with a column for each parameter.
void print_attempts(Console& console, const service::PlannedTask& planned) {
  std::set<std::string> names;
  bool any_positional = false;
  bool any_error = false;
  for (const service::PlannedAttempt& attempt : planned.attempts) {
    for (const auto& [name, value] : attempt.arguments.named) names.insert(name);
    any_positional |= !attempt.arguments.positional.empty();
    any_error |= !attempt.error.empty();
  }
  const bool is_loop = planned.task->loop() != nullptr;
  const bool shows_input = is_loop && (any_error || (names.empty() && !any_positional));
  std::vector<Heading> headings;
  if (is_loop) headings.push_back({"#", Look::number});
  for (const std::string& name : names) headings.push_back({name});
  if (any_positional) headings.push_back({"arguments"});
  if (shows_input) headings.push_back({"input"});
  if (any_error) headings.push_back({"problem"});
  if (headings.empty() || planned.attempts.empty()) return;

  TextTable table(console, headings);
  for (std::size_t index = 0; index < planned.attempts.size(); ++index) {
    const service::PlannedAttempt& attempt = planned.attempts[index];
    std::vector<std::string> cells;
    if (is_loop) cells.push_back(std::to_string(index));
    for (const std::string& name : names) {
      const auto found = attempt.arguments.named.find(name);
      cells.push_back(found == attempt.arguments.named.end() ? "" : found->second);
    }
    if (any_positional) {
      std::vector<std::string> quoted;
      std::ranges::transform(attempt.arguments.positional, std::back_inserter(quoted), json_quote);
      cells.push_back(join(quoted, " "));
    }
    if (shows_input) cells.push_back(*attempt.input);
    if (any_error)
      cells.push_back(attempt.missing_keys.empty() ? attempt.error : "lacks " + join(attempt.missing_keys, ", "));
    if (!table.add(std::move(cells))) return;
  }
  table.finish();
}

void print_task(Console& console, const service::PlannedTask& planned) {
  std::string title = planned.task->key;
  if (planned.error) {
    title += ": would fail";
  } else if (!planned.unknown.empty()) {
    title += ": known only in a run, as " + planned.unknown;
  } else if (planned.task->loop() != nullptr) {
    const bool is_partial = std::ssize(planned.attempts) < planned.rows;
    title +=
        fmt::format(": {}{} of {}, {} at a time",
                    is_partial ? fmt::format("the first {} of ", with_commas(std::ssize(planned.attempts))) : "",
                    counted(planned.rows, "iteration"), planned.task->body().key, planned.task->loop()->concurrency);
  } else if (planned.attempts.front().arguments == model::Arguments{}) {
    title += ": no parameters";
  }
  console.out(printable(title) + "\n");
  print_attempts(console, planned);
}

// What --strict makes an error of.
std::vector<Problem> doubts_about(const service::PlannedTask& planned) {
  std::vector<Problem> doubts;
  doubts.reserve(planned.excesses.size());
  for (const std::string& excess : planned.excesses) doubts.push_back({"NOT_PORTABLE", excess, planned.task->place});
  const auto fails = [](const service::PlannedAttempt& attempt) { return !attempt.error.empty(); };
  if (const auto first = std::ranges::find_if(planned.attempts, fails); first != planned.attempts.end()) {
    doubts.push_back({"ITERATION_WOULD_FAIL",
                      fmt::format("{} of '{}' would fail, the first at row {}: {}",
                                  counted(std::ranges::count_if(planned.attempts, fails), "iteration"),
                                  planned.task->key, first - planned.attempts.begin(), first->error),
                      planned.task->place});
  }
  return doubts;
}

}  // namespace

int validate_job(const Context& context) {
  const bundle::Loaded loaded = service::JobFinder(context.home).check(context.job_request());
  const auto errors = std::ranges::count(loaded.problems, Severity::error, &Problem::severity);
  const std::string warnings = counted(std::ssize(loaded.problems) - errors, "warning");
  if (context.options.json) {
    context.console.out(service::problems_json(loaded.problems) + "\n");
  } else {
    for (const Problem& problem : loaded.problems) context.console.report(problem);
    context.console.out(errors > 0 ? fmt::format("Invalid: {}, {}\n", counted(errors, "error"), warnings)
                                   : fmt::format("Valid: {}, {}\n", counted(std::ssize(loaded.jobs), "job"), warnings));
  }
  return errors > 0 ? exit_usage : exit_success;
}

int plan_job(const Context& context) {
  Console& console = context.console;
  const service::JobVersion version = service::JobFinder(context.home).load(context.job_request());
  service::Lookups lookups(context.home, context.service->runners(), version, {context.options.warehouse},
                           context.caller(), console.interruption());
  const std::vector<service::PlannedTask> tasks = service::plan(version, context.run_request(), lookups, now_ms());
  for (const Problem& warning : version.warnings) console.report(warning);
  if (context.options.json) console.out(service::plan_json(version, tasks) + "\n");
  int status = exit_success;
  for (const service::PlannedTask& planned : tasks) {
    if (!context.options.json) {
      if (&planned != &tasks.front()) console.out("\n");
      print_task(console, planned);
    }
    for (const std::string& warning : lookups.warnings(planned.task->key))
      console.report({.message = warning, .place = planned.task->place, .severity = Severity::warning});
    if (planned.error) {
      console.report(*planned.error);
      status = std::max(status, exit_failure);
    }
    for (Problem doubt : doubts_about(planned)) {
      doubt.severity = context.options.strict ? Severity::error : Severity::warning;
      console.report(doubt);
      if (context.options.strict) status = exit_usage;
    }
  }
  return status;
}

}  // namespace rowcall::cli
