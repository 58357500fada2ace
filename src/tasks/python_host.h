#pragma once

#include <mutex>
#include <set>

#include "tasks/facilities.h"
#include "tasks/libraries.h"
#include "tasks/python_process.h"
#include "tasks/worker_slots.h"

namespace rowcall::tasks {

// Chooses and starts the process for an attempt's Python code. Safe to use from many threads.
class PythonHost {
 public:
  PythonHost(fs::path cache_folder, Facilities& facilities)
      : facilities_(facilities), libraries_(std::move(cache_folder), parents_) {}

  // Starts the parent that the task will need, unless that depends on an installation. Throws Error.
  void warm_up(const model::Task& task, const std::shared_ptr<const Caller>& caller);

  // For a notebook, a script, a wheel or dbt. Throws Error.
  void run(Context& context);

  Parents& parents() { return parents_; }

 private:
  class Execution;

  bool needs_spark(const std::string& name, std::string_view source);
  void note_use_of_spark(const std::string& name);

  Facilities& facilities_;
  WorkerSlots slots_;
  Parents parents_;
  LibraryCache libraries_;
  std::mutex mutex_;
  std::set<std::string> spark_users_;  // Code whose own text did not show that it loads PySpark.
};

}  // namespace rowcall::tasks
