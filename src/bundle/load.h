#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/files.h"
#include "model/job.h"

// The one way in for a job: reads a bundle or a Jobs API file, with the code that it names, and checks all of it.
namespace rowcall::bundle {

struct SavedQuery {
  std::string id;
  std::string name;
  std::string text;
  std::string preamble;  // One line that selects the query's catalog and schema, or nothing.
};

// What a job may name that lives in the home rather than beside it.
class HomeObjects {
 public:
  virtual ~HomeObjects() = default;
  virtual fs::path home_folder() const = 0;
  virtual fs::path workspace_folder() const = 0;  // Stands for /Workspace.
  virtual std::optional<SavedQuery> find_query(std::string_view id_or_name) = 0;
  virtual std::optional<model::JobId> find_job(std::string_view id_or_name) = 0;
  // Whether the job that is being loaded may name this file.
  virtual bool may_read(const fs::path& /*file*/) { return true; }
};

struct Request {
  fs::path folder;  // The user's working folder, absolute. The process's own is never used.
  // A key in the bundle at or above `folder`, a bundle's folder, or a job file. Empty for that bundle as a whole.
  std::string job;
  std::string target;
  TextMap variables;    // --var
  TextMap environment;  // The user's. The process's own is never used.
  TextMap parameters;   // --param, which counts as passed when looking for parameters that nothing passes.
  bool strict = false;  // What Databricks would refuse and Rowcall allows is an error, not a warning.
  // For a run: problems are reported only for the chosen job and its children, and several jobs need a choice.
  bool needs_one_job = false;
  bool is_validation =
      false;         // SQL that cannot be parsed is an error. Elsewhere it fails only the task that reaches it.
  std::string user;  // For ${workspace.current_user}, if that is not the home's owner.
};

// A catalog, schema or volume among a bundle's resources.
struct Declared {
  std::vector<std::string> path;
  std::string location;  // Of an external volume.
  std::string comment;
  std::map<std::string, std::set<std::string>> privileges;  // By principal, as SQL spells them.
};

// What deploying a bundle must know.
struct Contents {
  using Patterns = std::vector<std::pair<fs::path, std::string>>;  // Each with the folder at which it starts.

  std::string name;      // Empty if it has none.
  std::string identity;  // Of the bundle and target. With a job's key it gives `job_id_in` that job's id.
  std::vector<fs::path> settings_files;
  std::vector<fs::path> synced;
  Patterns include;
  Patterns exclude;
  bool uses_git = false;
  fs::path files_folder;
  fs::path deployed_path;
  std::vector<model::Artifact> artifacts;
  std::vector<Declared> declared;
  std::string from_python;  // What its Python made of the resources, as JSON. Empty if it has none.
};

struct Loaded {
  std::vector<Problem> problems;  // All of them, by file and line. With any error, `jobs` is empty.
  // The chosen job and its children, or with none chosen the whole bundle. A child that is only a saved job in
  // the home is absent. Ids are the same on every load: they follow from bundle name, target and key, or a path.
  model::JobSet jobs;
  std::optional<model::JobId> chosen;
  // Loads the chosen job again from anywhere, as a repair must: absolute, with the target and the variables that
  // came from flags or the environment spelled out, and with no environment.
  Request again;
  std::optional<Contents> contents;  // Of a bundle with a root file.
};

model::JobId job_id_in(std::string_view bundle_identity, std::string_view key);

// Nothing if `request.job` is no file, folder or bundle key, so that the caller can look for a saved job.
std::optional<Loaded> load(const Request& request, HomeObjects& home);

// The job keys of the bundle at or above `folder`, for hints. Empty if there is none or it cannot be read.
std::vector<std::string> job_keys(const Request& request);

}  // namespace rowcall::bundle
