#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "engine/state.h"
#include "model/job.h"

namespace rowcall::store {

using Id = std::int64_t;
using engine::Index;

// The Jobs API gives runs, attempts and tasks without attempts ids from one space. Runs have the small ones, which
// people type.
constexpr Id attempt_run_id(Id attempt_id) { return 1'000'000'000'000 + attempt_id; }
constexpr Id task_run_id(Id task_id) { return 2'000'000'000'000 + task_id; }

struct QueryRecord {
  std::string id;
  std::string name;
  std::string text;
  Millis create_time = 0;
  Millis update_time = 0;
};

// Where a job was loaded from, so that a repair can take its current code.
struct Origin {
  std::string folder;
  std::string job;
  std::string target;
  TextMap variables;
};

struct JobRecord {
  model::JobId id = 0;
  std::string key;
  std::string name;
  Id definition_id = 0;
  Origin origin;
};

// What the user asked of a run.
struct RunRequest {
  TextMap parameters;
  std::vector<std::string> only;
  std::optional<int> concurrency;
  std::optional<Index> limit;
  std::string python;
  bool strict = false;
  // These lie over the others for the latest repair alone.
  TextMap repair_parameters;
  std::optional<int> repair_concurrency;
};

struct RunRecord {
  Id id = 0;
  model::JobId job_id = 0;
  std::string name;
  Id definition_id = 0;
  Origin origin;
  RunRequest request;
  TextMap parameters;  // Resolved.
  std::optional<Id> parent_run_id;
  std::optional<Id> parent_attempt_id;  // Set while that attempt waits for this run.
  bool interrupted = false;             // An owner found it unfinished and has not taken it up.
  engine::RunState state;
};

struct PassRecord {
  int number = 0;
  engine::State state = engine::State::running;
  Millis start_time = 0;
  Millis end_time = 0;
};

struct LoopInputs {
  std::optional<Id> list_id;
  bool has_sql_rows = false;
  Index rows_left_out = 0;  // By --limit.
};

struct TaskRecord {
  Id id = 0;
  std::string key;
  std::optional<std::size_t> position;
  std::optional<std::string> nested_key;  // Set for a loop.
  LoopInputs inputs;
  engine::TaskState state;
};

// By its own key or its nested task's. Throws UsageError with a suggestion.
const TaskRecord& find_task(const std::vector<TaskRecord>& tasks, std::string_view key);

struct ListRecord {
  Index size = 0;
  bool is_cut = false;
};

struct RowChange {
  Index index = 0;
  std::optional<std::string> before;  // Nothing for an added row.
  std::optional<std::string> after;   // Nothing for a removed one.

  const char* kind() const { return !before ? "added" : after ? "changed" : "removed"; }
};

struct Failure {
  std::string code;
  std::string message;
  std::string place;

  // "place: [CODE] message"
  std::string text() const { return summarize({code, message, {place}}); }
};

struct AttemptRecord {
  Id id = 0;
  int number = 0;
  int pass = 0;
  engine::State state = engine::State::running;
  Millis start_time = 0;
  Millis end_time = 0;
  std::optional<Id> child_run_id;
  std::optional<Id> list_id;
  std::optional<Failure> error;
  std::optional<std::string> result;
};

struct IterationRecord {
  Index index = 0;
  std::string input;
  engine::Progress progress;
  std::optional<AttemptRecord> attempt;  // The latest.
};

struct ErrorGroup {
  Failure error;
  Index count = 0;
  Index first_index = 0;
};

}  // namespace rowcall::store
