#include "tasks/dbt.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/json.h"
#include "model/cluster.h"
#include "model/dbt_commands.h"
#include "tasks/confinement.h"
#include "tasks/python_process.h"
#include "warehouse/journal/journal.h"

namespace rowcall::tasks {
namespace {

// Any other may: even `dbt compile` runs the statements of macros.
bool only_reads(const std::vector<std::string>& arguments) {
  constexpr std::array harmless{"deps", "parse", "ls", "list", "clean", "debug", "--version"};
  return arguments.empty() || std::ranges::count(harmless, arguments.front()) > 0;
}

void check_may_run(Context& context) {
  const Attempt& attempt = context.attempt;
  if (attempt.read_only) throw Error("READ_ONLY", "a dbt_task may write, so it cannot be previewed");
  if (attempt.cluster) {
    throw Error("UNSUPPORTED_FEATURE",
                fmt::format("Rowcall cannot run a dbt_task on the cluster '{}'.", attempt.cluster->name), {},
                fmt::format("give the task the warehouse_id '{}'", model::embedded_warehouse));
  }
  if (attempt.sent_before.empty()) return;
  throw Error(std::string(warehouse::cannot_resume),
              "it was interrupted after dbt may have written, and dbt keeps no receipts, so it is not run again", {},
              "look at its tables; a retry or a repair starts from the first command");
}

// The first error that dbt reported in the last cell, on one line.
std::string cause_in(const model::Output& output) {
  std::string log;
  for (const model::Shown& shown : output.cells.back().shown) {
    if (const auto* printed = std::get_if<model::Printed>(&shown)) log += printed->text;
  }
  constexpr std::size_t searched_bytes = 20'000;
  log.erase(0, log.size() - std::min(log.size(), searched_bytes));
  std::string cause;
  for (const std::string& whole : split(log, '\n')) {
    constexpr std::size_t clock_bytes = 10;
    const bool has_clock = whole.size() >= clock_bytes && whole[2] == ':' && whole[5] == ':';
    const std::string_view line = trim(std::string_view(whole).substr(has_clock ? clock_bytes : 0));
    if (!cause.empty()) {
      if (line.empty() || line.starts_with("compiled code at") || line.starts_with("[WARNING]")) break;
      cause += fmt::format(": {}", line);
    } else if (line.starts_with("Error: ") || line.starts_with("Failure in ") || line.ends_with(" Error") ||
               line.find(" Error in ") != std::string_view::npos) {
      cause = line.starts_with("Error: ") ? line.substr(7) : line;
    }
  }
  return cause;
}

}  // namespace

DbtAttempt::DbtAttempt(const model::DbtTask& task, Context& context, Facilities& facilities)
    : task_(task),
      context_(context),
      token_(facilities.tokens, context.attempt.actor.id),
      // What a crash leaves there goes when the run ends.
      folder_((context.confinement ? context.confinement->kept_folder : context.attempt.kept_code.folder) /
              fmt::format("dbt-{}", context.attempt.identity.run_id)) {
  check_may_run(context);
  url_ = facilities.open_server(
      context.attempt.caller,
      {.project = context.attempt.project, .strict = context.attempt.strict, .origin = context.origin()});
  context.note_secret(token_.text());
  context.variables["DBT_HOST"] = *url_;
  context.variables["DBT_ACCESS_TOKEN"] = token_.text();
  fs::remove_all(folder_);
}

DbtAttempt::~DbtAttempt() {
  std::error_code left_for_the_run;
  fs::remove_all(folder_, left_for_the_run);
}

void DbtAttempt::run(PythonProcess& process, const fs::path& python) {
  for (const std::string& command : context_.attempt.arguments.positional) run_command(process, python, command);
  context_.outcome.written.clear();
}

void DbtAttempt::run_command(PythonProcess& process, const fs::path& python, const std::string& command) {
  const std::vector<std::string> arguments = model::dbt_arguments(command);
  const std::string name = arguments.empty() ? "dbt" : "dbt " + printable(first_characters(arguments.front(), 40));
  context_.transcript.begin_cell({.language = "sh"});
  context_.transcript.print("+ " + command + "\n", false);
  if (!only_reads(arguments)) {
    const std::string target = "the tables of " + name;
    context_.attempt.note_sent(target);
    add_to(context_.outcome.written, {.target = target, .is_certain = false});
  }
  const Json settings{{"folder", folder_.string()},
                      {"project", task_.project_folder},
                      {"profiles", task_.profiles_folder ? Json(*task_.profiles_folder) : Json()},
                      {"catalog", task_.catalog},
                      {"schema", task_.schema},
                      {"commands", task_.commands},
                      {"http_path", fmt::format("/sql/1.0/warehouses/{}", model::embedded_warehouse)}};
  std::vector<std::string> words{python, "-u", installed("python/dbt_command.py"), to_text(settings)};
  words.insert(words.end(), arguments.begin(), arguments.end());
  try {
    process.run_command(words);
  } catch (const Error& error) {
    if (error.problem().code != "COMMAND_FAILED") throw;
    // Masked first, since a secret that is cut would no longer be found.
    const std::string cause = context_.redactor()->redact(cause_in(context_.outcome.output));
    throw Error("DBT_FAILED", fmt::format("{} failed: {}", name,
                                          cause.empty() ? error.problem().message : first_characters(cause, 500)));
  }
}

}  // namespace rowcall::tasks
