#include "cli/context.h"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

namespace rowcall::cli {
namespace {

std::string variable(const Invocation& invocation, std::string_view name) {
  const auto found = invocation.environment.find(name);
  return found == invocation.environment.end() ? "" : found->second;
}

std::string shell_word(const std::string& text) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) || byte == '_' || (byte >= '-' && byte <= '/');
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  return "'" + join(split(text, '\''), R"('\'')") + "'";
}

// Links are left as they are, since a virtual environment is known by its link's place.
std::string find_program(const Invocation& invocation, const std::string& name) {
  const bool is_path = name.find('/') != std::string::npos;
  for (const std::string& folder : split(is_path ? "" : variable(invocation, "PATH"), ':')) {
    const fs::path program = (invocation.folder / folder / name).lexically_normal();
    if (access(program.c_str(), X_OK) == 0 && fs::is_regular_file(program)) return program.string();
  }
  throw UsageError("PYTHON_NOT_FOUND", fmt::format("--python names '{}', which is no program", name), {},
                   "name an interpreter, such as .venv/bin/python");
}

}  // namespace

fs::path Context::resolve(const std::string& path) const { return invocation.folder / path; }

service::Runs::Caller Context::caller() const {
  return std::make_shared<tasks::Caller>(tasks::Caller{invocation.folder, invocation.environment});
}

bundle::Request Context::job_request() const {
  return {invocation.folder,
          options.job,
          options.target,
          options.variables,
          invocation.environment,
          options.parameters,
          options.strict,
          false,
          options.command == "validate",
          options.principal};
}

service::RunRequest Context::run_request() const {
  return {.parameters = options.parameters,
          .only = options.only,
          .concurrency = options.concurrency,
          .limit = options.limit,
          .python = options.python ? find_program(invocation, *options.python) : "",
          .strict = options.strict,
          .warehouse = {options.warehouse},
          .given_identity = named_principal()};
}

std::optional<PrincipalId> Context::named_principal() const {
  if (options.principal.empty()) return std::nullopt;
  return service->actor().team->existing(options.principal).id;
}

std::string Context::suggest(const std::string& arguments) const {
  return "rowcall " + arguments + (options.home.empty() ? "" : " --home " + shell_word(options.home));
}

service::Home find_home(const Invocation& invocation, const Options& options) {
  fs::path folder = options.home.empty() ? variable(invocation, "ROWCALL_HOME") : options.home;
  if (folder.empty()) {
    const fs::path data = variable(invocation, "XDG_DATA_HOME");
    const fs::path user = variable(invocation, "HOME");
    if (!data.is_absolute() && user.empty()) {
      throw UsageError("HOME_UNUSABLE", "there is no place for state, as HOME is not set", {},
                       "name one with --home or ROWCALL_HOME");
    }
    folder = (data.is_absolute() ? data : user / ".local/share") / "rowcall";
  }
  folder = (invocation.folder / folder).lexically_normal();
  return service::Home(folder.has_filename() ? folder : folder.parent_path());
}

}  // namespace rowcall::cli
