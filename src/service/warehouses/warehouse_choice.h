#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "bundle/warehouse_settings.h"
#include "service/jobs/job_versions.h"
#include "service/storage/readers.h"

// Which warehouse a task or a statement goes to. Whatever reads rowcall.yml here may throw UsageError.
namespace rowcall::service {

using Cluster = bundle::WarehouseSettings::Cluster;

// The bundle's folder at or above this one, or else itself.
fs::path project_of(const fs::path& folder);
// Those that a command or a server in this folder sees.
bundle::WarehouseSettings warehouses_at(const Home& home, const fs::path& folder);

// For a run that is about to start. `given` is from --warehouse.
store::WarehouseChoice choose_warehouse(const Home& home, const Reading& reading, const JobVersion& version,
                                        const fs::path& caller_folder, std::string given);
// Whether its tasks do unless they name a warehouse themselves.
bool goes_to_cluster(const store::WarehouseChoice& choice);

// The warehouses of one run, which are read once. Safe to use from many threads.
class RunWarehouses {
 public:
  RunWarehouses(const std::string& project, store::WarehouseChoice choice)
      : folder_(project.empty() ? choice.folder : project), choice_(std::move(choice)) {}

  Cluster of(const model::Task& task, const Home& home);
  // Whatever --warehouse says.
  bool is_kept_embedded(const model::Task& task, const Home& home);

 private:
  const bundle::WarehouseSettings& settings(const Home& home);
  // The warehouse that the task names, or nothing.
  std::string named_by(const model::Task& task, const bundle::WarehouseSettings& settings) const;

  std::string folder_;
  const store::WarehouseChoice choice_;
  std::mutex mutex_;
  std::optional<bundle::WarehouseSettings> settings_;
};

}  // namespace rowcall::service
