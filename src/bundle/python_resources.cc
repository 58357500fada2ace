#include "bundle/python_resources.h"

#include <algorithm>
#include <array>
#include <cstdlib>

#include <fmt/format.h>
#include <poll.h>
#include <re2/re2.h>
#include <unistd.h>

#include "base/child_program.h"
#include "base/installation.h"
#include "base/json.h"
#include "base/json_text.h"
#include "bundle/bundle_jobs.h"
#include "bundle/facts.h"
#include "bundle/manifest.h"
#include "bundle/paths.h"

namespace rowcall::bundle {
namespace {

using model::Node;

const Node& settings_of(const Node& root) {
  return root["python"].children.empty() ? root["experimental"]["python"] : root["python"];
}

// A repair has none of the user's.
std::vector<std::string> environment_of(const Request& request) {
  std::vector<std::string> entries;
  entries.reserve(request.environment.size());
  for (const auto& [name, value] : request.environment) entries.push_back(fmt::format("{}={}", name, value));
  for (char** entry = environ; request.environment.empty() && *entry != nullptr; ++entry) entries.emplace_back(*entry);
  return entries;
}

std::vector<std::string> interpreter_of(const Node& settings, const fs::path& folder) {
  const Node& venv = settings["venv_path"];
  if (venv.is_null()) return {"/usr/bin/env", "python3"};
  const fs::path python = tidy(folder / venv.text / "bin/python3");
  if (is_file(python)) return {python};
  throw Error(problem_at(venv.spot, "PYTHON_NOT_FOUND", fmt::format("there is no {}", python.string()),
                         "create that environment with databricks-bundles in it, as `uv sync` does"));
}

// Python's paths start at the bundle's folder, and those of an included file at its own.
void rebase_paths(Node& node, const fs::path& folder, std::string_view parent_key) {
  constexpr std::array path_keys{"notebook_path", "python_file", "whl", "requirements"};
  const bool is_path = std::ranges::count(path_keys, node.key) > 0 || (parent_key == "file" && node.key == "path") ||
                       (parent_key == "dependencies" && (node.text.starts_with('.') || node.text.ends_with(".whl")));
  const std::string& text = node.text;
  if (is_path && node.is_scalar() && !text.starts_with('/') && text.find(":/") == std::string::npos) {
    const fs::path path = tidy(folder_of(node, folder) / text).lexically_relative(folder);
    node.text = parent_key == "dependencies" ? "." / path : path;
  }
  if (node["source"].text == "GIT") return;
  for (Node& child : node.children) rebase_paths(child, folder, node.key);
}

class Phases {
 public:
  Phases(Configuration& configuration, const Request& request, HomeObjects& home, model::Report& report)
      : configuration_(configuration), request_(request), home_(home), report_(report) {}

  // The resources that the phase has added or changed, by kind and key.
  Json run(const char* phase) {
    Node root = resolved_root(configuration_, home_);
    for (Node& job : root.member("resources").member("jobs").children) {
      if (job["git_source"].is_null()) rebase_paths(job, configuration_.folder(), "");
    }
    const Json before = parse_json(to_json(root));
    const Json answer =
        ask({{"phase", phase}, {"folder", configuration_.folder().string()}, {"bundle", before}}, settings_of(root));
    for (const Json& diagnostic : answer.at("diagnostics")) note(diagnostic);
    Json changed = Json::object();
    for (const auto& [kind, resources] : answer.at("resources").items()) {
      for (const auto& [key, resource] : resources.items()) {
        const Json::json_pointer place = Json::json_pointer("/resources") / kind / key;
        if (!before.contains(place) || nlohmann::json(before.at(place)) != nlohmann::json(resource))
          changed[kind][key] = resource;
      }
    }
    return changed;
  }

 private:
  Json ask(const Json& question, const Node& settings) {
    std::vector<std::string> command = interpreter_of(settings, configuration_.folder());
    command.push_back(installed("python") / "bundle_resources.py");
    const ChildProgram program(command, environment_of(request_), {});
    send_frame(program.socket(), to_text(question));
    constexpr int patience_ms = 300'000;
    pollfd answered{program.socket(), POLLIN, 0};
    const bool is_in_time = poll(&answered, 1, patience_ms) > 0;
    if (const auto answer = is_in_time ? receive_frame(program.socket()) : std::nullopt) return parse_json(*answer);
    throw Error(problem_at(
        settings.name_spot(), "PYTHON_ERROR",
        is_in_time ? "the bundle's Python ended without an answer" : "the bundle's Python took more than 5 minutes"));
  }

  void note(const Json& diagnostic) {
    Problem problem{"PYTHON_ERROR", diagnostic.at("summary"), settings_of(configuration_.root).name_spot().place(),
                    std::string(trim(diagnostic.value("detail", "")))};
    if (const auto at = diagnostic.find("location"); at != diagnostic.end())
      problem.place = {tidy(configuration_.folder() / at->value("file", "")), at->value("line", 0)};
    if (diagnostic.at("severity") == "error") throw Error(std::move(problem));
    problem.code = "PYTHON_WARNING";
    problem.severity = Severity::warning;
    report_.add(std::move(problem));
  }

  Configuration& configuration_;
  const Request& request_;
  HomeObjects& home_;
  model::Report& report_;
};

}  // namespace

bool has_python(const Configuration& configuration) {
  const auto names_code = [](const Node& root) {
    return !settings_of(root)["resources"].children.empty() || !settings_of(root)["mutators"].children.empty();
  };
  return names_code(configuration.root) || std::ranges::any_of(configuration.root["targets"].children, names_code);
}

std::string apply_python(Configuration& configuration, const Request& request, HomeObjects& home, Documents& documents,
                         model::Report& report) {
  const fs::path stored = configuration.folder() / python_results_file;
  const bool is_deployed = Manifest::find(configuration.folder()).has_value();
  Json results = is_deployed && is_file(stored) ? parse_json(read_bytes(stored)) : Json::object();
  for (const auto& [setting, phase] : {std::pair{"resources", "load_resources"}, {"mutators", "apply_mutators"}}) {
    if (settings_of(configuration.root)[setting].children.empty()) continue;
    if (!is_deployed) results[phase] = Phases(configuration, request, home, report).run(phase);
    if (!results.contains(phase)) continue;  // The first release deployed a bundle without what its Python gives.
    Node made =
        documents.read_json(configuration.folder() / fmt::format("(python.{})", setting), results.at(phase).dump(1));
    for (Node& kind : made.children) {
      for (Node& resource : kind.children) {
        const std::string key = resource.key;
        if (kind.key == "jobs") configuration.job_keys.insert(key);
        if (kind.key == "jobs" && setting == std::string_view("mutators")) configuration.jobs_with_presets.insert(key);
        configuration.root.member("resources").member(kind.key).member(key) = std::move(resource);
      }
    }
  }
  // A deployment has another folder.
  std::string text = to_text(results);
  const std::string folder = json_quote(files_folder(configuration).native());
  RE2::GlobalReplace(&text, RE2::QuoteMeta(folder.substr(1, folder.size() - 2)) + "([/\"])",
                     "${workspace.file_path}\\1");
  return text;
}

}  // namespace rowcall::bundle
