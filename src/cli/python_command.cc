#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "base/installation.h"
#include "cli/command_table.h"
#include "cli/commands.h"
#include "tasks/attached_python.h"
#include "tasks/path_map.h"

namespace rowcall::cli {
namespace {

void prepend(TextMap& environment, const std::string& name, const std::string& entry) {
  std::string& list = environment[name];
  if (list.find(entry) == std::string::npos) list = list.empty() ? entry : entry + ":" + list;
}

// A list of folders has no way to escape its separators. The descriptor is left to the program that takes our place.
fs::path listable(const fs::path& folder) {
  if (folder.native().find_first_of(": ") == std::string::npos) return folder;
  return fmt::format("/proc/{}/fd/{}", getpid(), open(folder.c_str(), O_RDONLY | O_DIRECTORY));
}

TextMap environment_for(const Context& context) {
  context.home.create();
  const tasks::Facilities facilities{.workspace_folder = context.home.workspace_folder(),
                                     .locations = context.home.locations()};
  const tasks::Attempt attempt = tasks::attached_attempt(nullptr, {service::project_of(context.invocation.folder)});
  tasks::Outcome outcome;
  TextMap environment = context.invocation.environment;
  environment["ROWCALL_PATHS"] = tasks::PathMap(facilities, attempt, outcome).text();
  for (const std::string& warning : outcome.warnings) context.console.note("warning: " + warning);
  environment["ROWCALL_HOME"] = context.home.folder();
  environment.try_emplace("TZ", "UTC");  // As in a task.
  const fs::path installation = listable(installed("python").parent_path());
  prepend(environment, "LD_PRELOAD", installation / "librowcall_paths.so");
  prepend(environment, "PYTHONPATH", installation / "python/startup");
  return environment;
}

[[noreturn]] void become(std::vector<std::string> arguments, const TextMap& environment) {
  std::vector<std::string> entries;
  entries.reserve(environment.size());
  for (const auto& [name, value] : environment) entries.push_back(fmt::format("{}={}", name, value));
  const auto pointers = [](std::vector<std::string>& texts) {
    std::vector<char*> all(texts.size() + 1);
    std::ranges::transform(texts, all.begin(), [](std::string& text) { return text.data(); });
    return all;
  };
  execve(arguments.front().c_str(), pointers(arguments).data(), pointers(entries).data());
  throw system_failure("start " + arguments.front());
}

}  // namespace

// Python takes this process's place, so the terminal, signals and exit status are its own. It needs no owner yet.
int run_python(const Context& context) {
  const Options& options = context.options;
  const std::string python = context.run_request().python;
  if (options.installs || options.uninstalls) {
    if (python.empty() || !options.python_arguments.empty() || options.installs == options.uninstalls) {
      throw wrong_usage("--install and --uninstall each take --python, and no arguments for Python",
                        "as in `rowcall python --install --python .venv/bin/python`");
    }
    become({python, "-I", installed("python/install.py"), options.installs ? "install" : "uninstall",
            options.home.empty() ? "" : context.home.folder()},
           context.invocation.environment);
  }
  // As in a task, the user's own packages are not mixed with Rowcall's.
  std::vector<std::string> arguments =
      python.empty() ? std::vector<std::string>{own_python(), "-s"} : std::vector{python};
  arguments.insert(arguments.end(), options.python_arguments.begin(), options.python_arguments.end());
  const TextMap environment = environment_for(context);
  if (options.python_arguments.empty() && context.console.terminal().takes_input)
    context.console.note(
        fmt::format("spark, dbutils and display work on the home {}.", context.home.folder().string()));
  become(std::move(arguments), environment);
}

}  // namespace rowcall::cli
