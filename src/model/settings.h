#pragma once

#include <string>

#include "model/document.h"
#include "model/job.h"
#include "model/report.h"

// The validator: from a job's settings, however they came in, to a Job.
namespace rowcall::model {

// Finds what settings name outside themselves. Each function is given a text node, and throws Error if there is no
// such thing: with the severity `warning` if it may well exist on Databricks, so that only its task has to fail.
class Surroundings {
 public:
  enum class Library { requirement, wheel, requirements_file };

  virtual ~Surroundings() = default;
  // `in_git` says that the path starts at the root of the job's Git repository.
  virtual NotebookTask notebook(const Node& path, bool in_git) = 0;
  virtual Code sql_file(const Node& path, bool in_git) = 0;
  virtual Code script(const Node& path, bool in_git) = 0;
  // Gives the absolute path of the folder.
  virtual std::string dbt_project(const Node& path, bool /*in_git*/) { return path.text; }
  // Gives a path of this machine, or one in /Volumes.
  virtual std::string variable_file(const Node& path) { return path.text; }
  // The settings of the cluster that an existing_cluster_id names, or null. Never throws.
  virtual Node* cluster(const Node& /*id*/) { return nullptr; }
  virtual Code saved_query(const Node& id) = 0;
  virtual JobId job(const Node& id) = 0;
  virtual void add_library(const Node& library, Library kind, Libraries& libraries) = 0;
  // Whether it names one of Rowcall's own warehouses. Never throws.
  virtual bool has_warehouse(std::string_view /*id*/) { return false; }
};

inline constexpr std::size_t job_tasks_max = 10'000;

// Reports every problem that it finds. The job is fit to run only if none of them is an error. Its id and key are
// the caller's to set.
Job read_job(Node& settings, Surroundings& surroundings, Report& report);

// Reports jobs that start themselves, and chains of run_job_task that are longer than Databricks allows.
void check_child_jobs(const JobSet& jobs, Report& report);

}  // namespace rowcall::model
