#pragma once

#include <functional>
#include <memory>
#include <stop_token>

#include "tasks/attempt.h"
#include "warehouse/warehouse.h"

namespace rowcall::tasks {

class Clusters;
class LiveOutput;
class Secrets;
struct Facilities;

// Runs an attempt of any task type on the calling thread. Safe to use from many threads.
class Runners {
 public:
  // `cache_folder` holds installed libraries. `warehouse` is called only by attempts that run SQL.
  Runners(const fs::path& cache_folder, fs::path secrets_folder, std::function<warehouse::Warehouse&()> warehouse);
  // Ends every Python process.
  ~Runners();

  // Starts in the background the interpreters that the job will need, so that they load during its lookups.
  void warm_up(const model::Job& job, const std::shared_ptr<const Caller>& caller);

  // Never throws. A stop request ends the query or the whole process group promptly; the outcome then has an
  // error with code CANCELED, and the output so far. Secrets in it are masked.
  Outcome run(const Attempt& attempt, const std::stop_token& stop);

  // For a run that is over.
  void end_sandboxes(std::int64_t run_id);

  LiveOutput& live_output();
  Secrets& secrets();
  // Fill in its folders before the first attempt.
  Facilities& facilities();
  Clusters& clusters();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace rowcall::tasks
