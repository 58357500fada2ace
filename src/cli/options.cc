#include "cli/options.h"

#include <algorithm>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "base/error.h"
#include "cli/command_table.h"
#include "cli/export.h"
#include "cli/usage.h"

namespace rowcall::cli {
namespace {

Usage usage_of(const CLI::App& app) {
  Usage usage{app.get_name(), app.get_description()};
  for (const std::string& line : split(app.get_footer(), '\n')) {
    if (line.starts_with(' ')) usage.examples.emplace_back(trim(line));
  }
  for (const CLI::Option* option : app.get_options()) {
    Usage::Parameter& parameter = usage.parameters.emplace_back(Usage::Parameter{.help = option->get_description()});
    for (const std::string& name : option->get_snames()) parameter.flags.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) parameter.flags.push_back("--" + name);
    if (option->get_expected_max() > 0)
      parameter.value = parameter.flags.empty() ? option->get_name() : option->get_type_name();
  }
  for (const CLI::App* command : app.get_subcommands(nullptr)) usage.commands.push_back(usage_of(*command));
  return usage;
}

std::vector<std::string> commands_of(const CLI::App& app) {
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands(nullptr)) names.push_back(command->get_name());
  return names;
}

// For arguments that no flag or command took.
UsageError not_understood(const CLI::App& app, const std::string& command, const std::string& argument) {
  if (command == "rowcall secrets put") {
    return wrong_usage(command + " takes only a scope, a key and --file",
                       "other users can see arguments, so give the value at the prompt or on standard input");
  }
  std::vector<std::string> known = commands_of(app);
  const bool is_flag = argument.starts_with('-');
  const char* kind = is_flag ? "flag" : known.empty() ? "extra argument" : "command";
  for (const CLI::Option* option : app.get_options()) {
    for (const std::string& name : option->get_lnames()) known.push_back("--" + name);
  }
  const auto likely = closest(argument.substr(0, argument.find('=')), known);
  return wrong_usage(fmt::format("{} takes no {} '{}'", command, kind, first_characters(argument, 80)),
                     likely ? fmt::format("did you mean '{}'?", *likely) : fmt::format("see `{} --help`", command));
}

// Takes off those of `rowcall python` that are Python's: all from the first that is no flag of ours.
std::vector<std::string> take_pythons(std::vector<std::string>& arguments) {
  const auto skip_own = [&](std::size_t at) {
    for (; at < arguments.size(); ++at) {
      const std::string flag = arguments[at].substr(0, arguments[at].find('='));
      const bool has_value = flag == "--home" || flag == "--python";
      if (!has_value && std::ranges::count(std::array{"--json", "--install", "--uninstall", "--help", "-h"}, flag) == 0)
        break;
      if (has_value && flag == arguments[at]) ++at;
    }
    return std::min(at, arguments.size());
  };
  const std::size_t command = skip_own(0);
  if (command == arguments.size() || arguments[command] != "python") return {};
  const auto start = arguments.begin() + static_cast<std::ptrdiff_t>(skip_own(command + 1));
  std::vector<std::string> pythons(start + (start != arguments.end() && *start == "--" ? 1 : 0), arguments.end());
  arguments.erase(start, arguments.end());
  return pythons;
}

}  // namespace

std::variant<Options, Answer> parse_options(const std::vector<std::string>& given) {
  Options options;
  std::vector<std::string> arguments = given;
  options.python_arguments = take_pythons(arguments);
  for (const std::string& argument : arguments) {
    if (valid_utf8_length(argument) == argument.size()) continue;
    throw wrong_usage(fmt::format("the argument '{}' is not UTF-8", printable(first_characters(argument, 80))));
  }
  CLI::App app("Runs Databricks jobs, notebooks and SQL on this machine, once for each row of a table.", "rowcall");
  app.allow_extras()->require_subcommand(0, 1)->get_formatter()->enable_footer_formatting(false);
  app.set_version_flag("--version", "rowcall " ROWCALL_VERSION);
  app.add_option("--home", options.home, "The folder that holds all state [$ROWCALL_HOME]")->type_name("FOLDER");
  app.add_flag("--json", options.json, "Print only JSON");
  declare_commands(app, options);
  app.footer(
      "Examples:\n  rowcall init demo && rowcall run demo\n  rowcall repair 1 --iteration 2\n  rowcall run --help");

  std::optional<std::string> refusal;
  try {
    app.parse(std::vector(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForVersion& version) {
    return Answer{version.what() + std::string("\n")};
  } catch (const CLI::CallForHelp&) {
    return Answer{app.help()};
  } catch (const CLI::ParseError& error) {
    refusal = error.what();
  }
  std::vector<std::string> words{"rowcall"};
  const CLI::App* chosen = &app;
  while (true) {
    for (const std::string& extra : chosen->remaining()) {
      if (extra != "--") throw not_understood(*chosen, join(words, " "), extra);
    }
    if (chosen->get_subcommands().empty()) break;
    chosen = chosen->get_subcommands().front();
    words.push_back(chosen->get_name());
  }
  if (!refusal && !commands_of(*chosen).empty()) refusal = "name a command: " + join(commands_of(*chosen), ", ");
  if (refusal) throw wrong_usage(*refusal, fmt::format("see `{} --help`", join(words, " ")));
  options.command = join({words.begin() + 1, words.end()}, " ");
  settle_format(options);
  if (options.command == "manual") return Answer{man_page(usage_of(app), ROWCALL_VERSION)};
  if (options.command == "completions") return Answer{completions(usage_of(app), options.name)};
  return options;
}

}  // namespace rowcall::cli
