#include "bundle/load.h"

#include <algorithm>
#include <span>

#include <fmt/format.h>

#include "base/user.h"
#include "bundle/address_checks.h"
#include "bundle/bundle_jobs.h"
#include "bundle/code_checks.h"
#include "bundle/code_file.h"
#include "bundle/compute_checks.h"
#include "bundle/destinations.h"
#include "bundle/facts.h"
#include "bundle/home_settings.h"
#include "bundle/job_surroundings.h"
#include "bundle/paths.h"
#include "bundle/python_resources.h"
#include "bundle/rowcall_file.h"
#include "bundle/sql_checks.h"
#include "bundle/variables.h"

namespace rowcall::bundle {
namespace {

using model::Node;

std::string environment_value(const Request& request, std::string_view name) {
  const auto found = request.environment.find(name);
  return found != request.environment.end() ? found->second : "";
}

std::optional<fs::path> current_bundle(const Request& request) {
  const std::string named = environment_value(request, "DATABRICKS_BUNDLE_ROOT");
  if (named.empty()) return bundle_at_or_above(tidy(request.folder));
  fs::path folder = tidy(request.folder / named);
  if (!root_files(folder).empty()) return folder;
  throw UsageError("FILE_NOT_FOUND", "DATABRICKS_BUNDLE_ROOT names a folder with no databricks.yml", {folder.string()});
}

Configuration read_bundle(const fs::path& folder, Documents& documents, model::Report& report) {
  const std::vector<fs::path> files = root_files(folder);
  if (files.size() > 1) {
    throw Error("INVALID_BUNDLE", fmt::format("the folder also has {}", files[1].filename().string()),
                {files[0].string()}, "a bundle has one root file, so remove the other");
  }
  return read_configuration(files.at(0), documents.read(files.at(0)), documents, report);
}

// False also if the bundle cannot be read, which must not keep a job file beside it from running.
bool includes(const fs::path& bundle, const fs::path& file) {
  model::Report unused;
  Documents documents(unused);
  try {
    const Node root = documents.read(root_files(bundle).at(0));
    return std::ranges::any_of(root["include"].children, [&](const Node& pattern) {
      return std::ranges::count(glob(bundle, pattern.text), file) > 0;
    });
  } catch (const Error&) {
    return false;
  }
}

// One reading of one bundle or job file. Each of its ways in gives nothing if the job is not to be found there.
class Loader {
 public:
  Loader(const Request& request, HomeObjects& home) : request_(request), home_(home), report_(request.strict) {}

  // `key` may be empty. With `file`, the choice is among the jobs that this included file defines.
  std::optional<Loaded> from_bundle(const fs::path& folder, const std::string& key, const fs::path& file = {}) {
    return guarded([&] {
      Configuration configuration = read_bundle(folder, documents_, report_);
      if (lacks_job(configuration, key) && !has_python(configuration)) return false;
      if (configuration.is_whole && configuration.root["bundle"].find("name") == nullptr) {
        report_.not_portable(configuration.root.spot, "MISSING_SETTING", "Databricks needs a bundle.name");
      }
      return read_chosen(configuration, key, file);
    });
  }

  std::optional<Loaded> from_file(const fs::path& file, const std::string& key) {
    return guarded([&] {
      Node root = documents_.read(file);
      const bool has_resources = root.find("resources") != nullptr && root.find("tasks") == nullptr;
      if (has_resources) {
        Configuration configuration = read_configuration(file, std::move(root), documents_, report_);
        if (lacks_job(configuration, key)) return false;
        read_chosen(configuration, key, {});
      } else if (key.empty()) {
        read_single(file, file.parent_path(), root.find("settings") != nullptr ? *root.find("settings") : root);
      } else {
        return false;
      }
      loaded_.again.job = (is_settings_file(file) ? "" : "./") + file.filename().string() +
                          (has_resources ? ":" + loaded_.again.job : "");
      return true;
    });
  }

  // It has the rowcall.yml of the bundle that it lies in.
  std::optional<Loaded> from_code(const fs::path& file) {
    return guarded([&] {
      Node settings = documents_.read_json(file.string() + " (as a job)", job_of_code_file(file, request_.parameters));
      const fs::path project = bundle_at_or_above(file.parent_path()).value_or(file.parent_path());
      read_single(file, project, settings);
      loaded_.again.job = "." / file.lexically_relative(project);
      return true;
    });
  }

 private:
  static bool lacks_job(const Configuration& configuration, const std::string& key) {
    return !key.empty() && configuration.is_whole && !configuration.job_keys.contains(key);
  }

  template <class Read>
  std::optional<Loaded> guarded(Read read) {
    try {
      if (!read()) return std::nullopt;
      model::check_child_jobs(loaded_.jobs, report_);
      check_code(loaded_.jobs, request_, documents_, report_);
      // A cluster's Spark may know syntax that we do not.
      const bool is_certain = request_.is_validation && !has_clusters(loaded_.again.folder, home_.home_folder());
      check_sql(loaded_.jobs, is_certain ? Severity::error : Severity::warning, report_);
      check_compute(loaded_.jobs, loaded_.again.folder, home_.home_folder(), report_);
      check_addresses(loaded_.jobs, {loaded_.again.folder, loaded_.again.target}, home_.home_folder(), report_);
      check_destinations(loaded_.jobs, loaded_.again.folder, home_.home_folder(), report_);
      check_home_settings(loaded_.again.folder, home_.home_folder(), report_);
    } catch (const Error& error) {
      report_.add(error.problem());
    }
    loaded_.problems = report_.problems();
    for (Problem& problem : loaded_.problems) {
      if (problem.code == "JOB_CYCLE" || problem.code == "JOBS_TOO_DEEP")
        problem.excerpt = documents_.line(problem.place);
    }
    if (report_.has_errors()) loaded_.jobs.clear();
    return std::move(loaded_);
  }

  void read_single(const fs::path& file, const fs::path& project, Node& settings) {
    std::error_code unreadable;
    const fs::path real = fs::weakly_canonical(file, unreadable);
    loaded_.chosen = job_id_of("file\n" + (unreadable ? file : real).string());
    loaded_.again = {.folder = project};
    if (!request_.target.empty() || !request_.variables.empty()) {
      report_.add({"NOT_A_BUNDLE",
                   "-t and --var apply to a bundle, and this is a single job's file",
                   {file.string()},
                   "set a job's parameters with --param"});
    }
    JobSurroundings surroundings({.folder = project}, home_, report_);
    model::Job job = model::read_job(settings, surroundings, report_);
    job.id = *loaded_.chosen;
    job.key = (is_code_file(file) ? file.filename() : file.stem()).string();
    LoopPolicies(project, documents_, report_).apply(job);
    loaded_.jobs[*loaded_.chosen] = std::make_shared<const model::Job>(std::move(job));
  }

  bool read_chosen(Configuration& configuration, const std::string& key, const fs::path& file) {
    if (!configuration.is_whole) return true;
    configuration.user = request_.user.empty() ? user_name() : request_.user;
    std::vector<std::string> targets = configuration.root["targets"].keys();
    apply_target(configuration,
                 request_.target.empty() ? environment_value(request_, "DATABRICKS_BUNDLE_TARGET") : request_.target,
                 report_);
    const TextMap variables = assign_variables(configuration, request_, documents_, report_);
    Contents contents;
    if (has_python(configuration))
      contents.from_python = apply_python(configuration, request_, home_, documents_, report_);
    if (lacks_job(configuration, key)) return false;
    const std::map<std::string, model::JobId> ids = job_ids(configuration);
    const std::vector<std::string> keys = choose(configuration, key, file);
    loaded_.again = {.folder = configuration.folder(), .target = configuration.target, .variables = variables};
    if (keys.size() == 1) {
      loaded_.chosen = ids.at(keys.front());
      loaded_.again.job = keys.front();
    }
    const LoopPolicies policies(configuration.folder(), documents_, report_);
    const bool has_root_file = std::ranges::count(root_files(configuration.folder()), configuration.file) > 0;
    if (has_root_file) policies.check_jobs(configuration.job_keys);
    if (targets.empty()) targets.push_back(configuration.target);
    if (has_root_file) check_targets(configuration.folder(), targets, report_);
    contents.settings_files = documents_.files();
    loaded_.jobs = read_jobs(configuration, keys, !request_.needs_one_job, policies, home_, contents, report_);
    if (has_root_file) loaded_.contents = std::move(contents);
    return true;
  }

  std::vector<std::string> choose(const Configuration& configuration, const std::string& key, const fs::path& file) {
    const Node& jobs = configuration.root["resources"]["jobs"];
    std::vector<std::string> keys;
    for (const Node& job : jobs.is_map() ? std::span(jobs.children) : std::span<const Node>()) {
      const bool is_in_file = file.empty() || job.name_spot().place().file == file.native();
      if (key.empty() ? is_in_file : job.key == key) keys.push_back(job.key);
    }
    const Place place{(file.empty() ? configuration.file : file).string()};
    if (keys.empty() && (!key.empty() || request_.needs_one_job)) {
      throw Error(
          "JOB_NOT_FOUND",
          fmt::format("the target '{}' has no job{}", configuration.target, key.empty() ? "" : " '" + key + "'"), place,
          "jobs go under resources.jobs, here or in a file that 'include' names");
    }
    if (keys.size() > 1 && request_.needs_one_job) {
      const bool is_lone = root_files(configuration.folder()).empty();
      throw Error("AMBIGUOUS_JOB", fmt::format("there are {} jobs here, so one must be chosen", keys.size()), place,
                  fmt::format("name one{}: {}", is_lone ? " as FILE:KEY" : "", join(keys, ", ")));
    }
    return keys;
  }

  const Request& request_;
  HomeObjects& home_;
  model::Report report_;
  Documents documents_{report_};
  Loaded loaded_;
};

std::optional<Loaded> load_file(const Request& request, HomeObjects& home, const fs::path& file,
                                const std::string& key) {
  const fs::path folder = file.parent_path();
  if (std::ranges::count(root_files(folder), file) > 0) return Loader(request, home).from_bundle(folder, key);
  // A file of a bundle needs the bundle's variables and targets.
  if (const std::optional<fs::path> bundle = bundle_at_or_above(folder); bundle && includes(*bundle, file)) {
    return Loader(request, home).from_bundle(*bundle, key, file);
  }
  return Loader(request, home).from_file(file, key);
}

}  // namespace

std::optional<Loaded> load(const Request& request, HomeObjects& home) {
  const std::string& job = request.job;
  const fs::path path = tidy(request.folder / job);
  if (is_code_file(path)) return Loader(request, home).from_code(path);
  const bool is_bundle_folder = !job.empty() && !root_files(path).empty();
  const std::size_t colon = job.rfind(':');
  if (colon != std::string::npos && !is_file(path) && is_file(request.folder / job.substr(0, colon))) {
    return load_file(request, home, tidy(request.folder / job.substr(0, colon)), job.substr(colon + 1));
  }
  // A key wins over a folder of the same name, which often holds that job's code.
  if (job.find('/') == std::string::npos && job != "." && job != ".." && !is_settings_file(job)) {
    if (const std::optional<fs::path> bundle = current_bundle(request)) {
      std::optional<Loaded> loaded = Loader(request, home).from_bundle(*bundle, job);
      const bool is_likely_meant = loaded && (loaded->chosen || (!is_bundle_folder && !parse_integer(job)));
      if (is_likely_meant) return loaded;
    }
  }
  if (is_bundle_folder) return Loader(request, home).from_bundle(path, "");
  if (is_file(path)) return load_file(request, home, path, "");
  return std::nullopt;
}

std::vector<std::string> job_keys(const Request& request) {
  model::Report report;
  Documents documents(report);
  try {
    const std::optional<fs::path> bundle = current_bundle(request);
    if (!bundle) return {};
    const Configuration configuration = read_bundle(*bundle, documents, report);
    return {configuration.job_keys.begin(), configuration.job_keys.end()};
  } catch (const Error&) {
    return {};
  }
}

}  // namespace rowcall::bundle
