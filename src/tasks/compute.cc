#include "tasks/compute.h"

#include <algorithm>
#include <cctype>

#include <fmt/format.h>

#include "sql/settings.h"
#include "tasks/path_map.h"
#include "tasks/rights.h"

namespace rowcall::tasks {
namespace {

std::string value_of(const model::Compute::Entry& entry, Context& context) {
  const auto secret = entry.secret();
  if (!secret) return entry.value;
  try {
    check_may_read_secrets(context, secret->first);
    std::string value = context.secrets.get(secret->first, secret->second);
    context.note_secret(value);
    if (valid_utf8_length(value) < value.size() || value.find('\0') != std::string::npos)
      throw Error("INVALID_VALUE", "the secret is not text");
    return value;
  } catch (const Error& error) {
    const Problem& cause = error.problem();
    throw Error(cause.code, fmt::format("{} cannot be set to {}: {}", entry.name, entry.value, cause.message), {},
                fmt::format("{}{}to run without it, list {} under the job's ignore_settings in rowcall.yml", cause.hint,
                            cause.hint.empty() ? "" : "; ", entry.name));
  }
}

// As the shell that starts a cluster does.
std::string expanded(const model::Compute::Entry& variable, Context& context) {
  if (variable.value.find('$') == std::string::npos) return variable.value;
  const TextMap environment = context.environment();
  const auto is_in_name = [](unsigned char each) { return std::isalnum(each) != 0 || each == '_'; };
  std::string result;
  for (std::string_view rest = variable.value; !rest.empty();) {
    const std::size_t start = rest.starts_with("${") ? 2 : rest.starts_with('$') ? 1 : rest.size();
    const std::string name(rest.begin() + start, std::ranges::find_if_not(rest.substr(start), is_in_name));
    const bool is_closed = start == 1 || rest.substr(start + name.size()).starts_with('}');
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 || !is_closed) {
      if (rest.starts_with("\\$")) rest.remove_prefix(1);
      result += rest.front();
      rest.remove_prefix(1);
      continue;
    }
    if (const auto found = environment.find(name); found != environment.end()) {
      result += found->second;
    } else if (name != variable.name) {
      context.outcome.warn(fmt::format("the variable {} refers to ${}, which is not set", variable.name, name));
    }
    rest.remove_prefix(name.size() + (start == 2 ? 3 : 1));
  }
  return result;
}

// NAME=value, with no quotes, escapes or substitutions.
void read_variable_file(const fs::path& file, Context& context) {
  int number = 0;
  for (const std::string& line : split(read_text_file(file), '\n')) {
    ++number;
    if (trim(line).empty() || trim(line).starts_with('#')) continue;
    const std::size_t equals = line.find('=');
    if (equals == 0 || equals == std::string::npos || line.find_first_of(" \t") < equals ||
        line.find('\0') != std::string::npos) {
      throw Error("INVALID_VALUE", "a line of a file of environment variables must be NAME=value", {file, number});
    }
    context.variables[line.substr(0, equals)] = line.substr(equals + 1);
  }
}

}  // namespace

void start_compute(Context& context, const Facilities& facilities) {
  const model::Compute& compute = context.attempt.task->compute;
  if (!compute.software.empty()) throw Error(model::refusal_of_software(compute.software.front()));
  for (const std::string& path : compute.variable_files)
    read_variable_file(PathMap(facilities, context).local(path), context);
  for (const auto& variable : compute.variables)
    context.variables[variable.name] = variable.secret() ? value_of(variable, context) : expanded(variable, context);
  for (const auto& setting : compute.settings) context.cluster_settings[setting.name] = value_of(setting, context);
  // On a cluster it is the JVM's zone too, which is the default of Spark's.
  if (const auto zone = context.variables.find("TZ"); zone != context.variables.end() && !zone->second.empty())
    context.cluster_settings.try_emplace("spark.sql.session.timeZone", zone->second);
  if (context.attempt.cluster) return;
  for (const auto& [key, value] : context.cluster_settings) sql::start_with_setting(context.state(), key, value);
}

}  // namespace rowcall::tasks
