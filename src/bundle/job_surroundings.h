#pragma once

#include <map>
#include <set>
#include <string>
#include <tuple>

#include "bundle/load.h"
#include "bundle/warehouse_settings.h"
#include "model/settings.h"

namespace rowcall::bundle {

// Where a job's files are.
struct Layout {
  fs::path folder;  // Of databricks.yml, or of the job file.
  bool is_bundle = false;
  fs::path files_folder;   // What a bundle would upload,
  fs::path deployed_path;  // and where to.
  std::vector<model::Artifact> artifacts;
  std::set<model::JobId> job_ids;
  bool tolerates_missing = false;                // As a bundle always does, for what lies outside it.
  std::map<std::string, model::Node*> clusters;  // The bundle's own, by the ${...} of their id.
};

// Finds what jobs name, on this machine and in the home. Each file is read once.
class JobSurroundings final : public model::Surroundings {
 public:
  JobSurroundings(Layout layout, HomeObjects& home, model::Report& report)
      : layout_(std::move(layout)), home_(home), report_(report) {}

  model::NotebookTask notebook(const model::Node& path, bool in_git) override;
  model::Code sql_file(const model::Node& path, bool in_git) override;
  model::Code script(const model::Node& path, bool in_git) override;
  std::string dbt_project(const model::Node& path, bool in_git) override;
  std::string variable_file(const model::Node& path) override;
  model::Node* cluster(const model::Node& id) override;
  model::Code saved_query(const model::Node& id) override;
  model::JobId job(const model::Node& id) override;
  void add_library(const model::Node& library, Library kind, model::Libraries& libraries) override;
  bool has_warehouse(std::string_view id) override;

  // Makes the local paths in settings that were just read absolute, so that they hold without the file that had them.
  void spell_out_paths(model::Node& settings);

 private:
  struct File {
    model::Code code;
    bool is_notebook = false;
    std::optional<Problem> failure;
  };
  struct Found {
    const File* file = nullptr;
    std::string reported_path;
    std::string objection;  // Why a bundle with this path would not deploy.
  };

  const Found& find(const model::Node& path, bool in_git, bool wants_notebook);
  Found search(const model::Node& path, bool in_git, bool wants_notebook);
  std::vector<fs::path> places_of(std::string_view path, const model::Node& setting, bool in_git) const;
  std::vector<fs::path> readable(std::vector<fs::path> places, std::string_view path) const;
  const File& read(const fs::path& path);
  model::Code copy(const model::Code& code);
  model::Libraries find_library(const model::Node& library, Library kind) const;
  Error not_found(const std::string& path, std::string_view kind, const std::vector<fs::path>& places,
                  bool is_own) const;
  Error elsewhere(std::string code, std::string message, std::string hint) const;

  Layout layout_;
  HomeObjects& home_;
  model::Report& report_;
  std::map<std::tuple<const model::Source*, std::string, bool, bool>, Found> found_;
  std::map<std::tuple<const model::Source*, std::string, Library>, model::Libraries> libraries_;
  std::map<std::string, File> files_;
  std::map<const model::Node*, std::string> full_paths_;
  std::size_t code_bytes_ = 0;
  std::optional<WarehouseSettings> warehouses_;
};

}  // namespace rowcall::bundle
