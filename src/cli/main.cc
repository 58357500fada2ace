#include <fcntl.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/optimisations.h"
#include "cli/command_table.h"
#include "cli/commands.h"
#include "cli/local_console.h"
#include "cli/ownership.h"
#include "cli/watch.h"
#include "warehouse/files/charset.h"

namespace rowcall::cli {
namespace {

// Read here, since a pipe or a file's permissions may be this process's alone.
std::optional<std::string> read_input(const Options& options, const Terminal& terminal) {
  const bool is_sql = options.command == "sql";
  if (!is_sql && options.command != "queries save" && options.command != "import") return std::nullopt;
  if (options.text && !options.file.empty()) throw UsageError("INVALID_USAGE", "give SQL text or --file, not both");
  if (options.text || (options.file.empty() && terminal.takes_input)) return std::nullopt;
  try {
    const bool is_file = !options.file.empty() && options.file != "-";
    const std::string name = is_file ? options.file : "<stdin>";
    std::string bytes = is_file ? read_bytes(options.file) : read_standard_input(limits::file_bytes);
    return clean_text(options.encoding ? warehouse::decoded(bytes, *options.encoding, name) : std::move(bytes), name);
  } catch (const Error& error) {
    Problem problem = error.problem();
    if (options.command == "import" && !options.encoding && problem.code == "INVALID_ENCODING")
      problem.hint += ", or name its own, as in --encoding windows-1252";
    throw UsageError(problem);
  }
}

std::shared_ptr<const PythonLink> take_python_link(const Options& options) {
  if (options.command != "attach") return nullptr;
  std::error_code absent;
  if (!fs::is_socket("/proc/self/fd/" + std::to_string(options.socket), absent) ||
      !fs::is_fifo("/proc/self/fd/" + std::to_string(options.bell), absent)) {
    throw wrong_usage("attach takes the descriptors of a socket and a pipe", "use `rowcall python`, which starts it");
  }
  for (const int descriptor : {options.socket, options.bell}) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  return std::make_shared<const PythonLink>(Descriptor(options.socket), Descriptor(options.bell));
}

int run(const std::vector<std::string>& arguments, LocalConsole& console) {
  const auto parsed = parse_options(arguments);
  if (const auto* answer = std::get_if<Answer>(&parsed)) {
    console.out(answer->text);
    return exit_success;
  }
  const auto& options = std::get<Options>(parsed);
  if (const char* names = std::getenv("ROWCALL_DISABLE")) disable_optimisations(names);
  std::vector<std::string> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.emplace_back(*entry);
  const Invocation invocation{
      arguments, fs::current_path(),       parse_environment(environment), read_input(options, console.terminal()),
      "",        take_python_link(options)};
  const Context context{invocation, options, console, find_home(invocation, options)};
  if (!needs_owner(options)) return carry_out(context);
  console.catch_interruptions(options.command == "serve");
  if (options.watch) return watch_job(context);
  try {
    return own_or_visit(context);
  } catch (const Error& error) {
    if (options.command != "doctor") throw;
    return report_unusable_home(context, error.problem());
  }
}

}  // namespace
}  // namespace rowcall::cli

int main(int count, char** arguments) {  // NOLINT(bugprone-exception-escape): only reporting an error can throw.
  using namespace rowcall::cli;
  LocalConsole console;
  const int status = reporting_errors(console, [&] { return run({arguments + 1, arguments + count}, console); });
  if (!console.write_failure()) return status;
  console.report(*console.write_failure());
  return exit_failure;
}
