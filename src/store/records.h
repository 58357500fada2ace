#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/team.h"
#include "base/text.h"
#include "base/written.h"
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
  std::string details = "{}";  // The REST API's other fields, as JSON.
  bool is_trashed = false;
  Millis create_time = 0;
  Millis update_time = 0;
};

struct TokenRecord {
  std::string name;  // Its id in the API.
  std::string hash;
  bool is_read_only = false;
  Millis create_time = 0;
  PrincipalId principal = home_owner;
  std::optional<Millis> end_time;
  std::string comment;
};

// Something other than data that has permissions. The store keeps the numbers.
struct Guarded {
  enum class Kind { job = 0, folder = 1, query = 2, scope = 3 };

  Kind kind;
  std::string key;
};

// Each includes those before it. The store keeps the numbers.
enum class Permission { none = 0, view = 1, run = 2, edit = 3, manage = 4, own = 5 };
using AccessList = std::map<PrincipalId, Permission>;

struct AuditRecord {
  Id id = 0;
  Millis time = 0;
  AuditEntry entry;
};

// Where a job was loaded from, so that a repair can take its current code. Empty for a run of the home's own job.
struct Origin {
  std::string folder;
  std::string job;
  std::string target;
  TextMap variables;
  std::string settings;  // Of a submitted run, which has no job.
};

// The store keeps the numbers.
enum class JobKind {
  seen = 0,      // It has run from the user's files, which may be anywhere. Its triggers do not fire.
  settings = 1,  // Made or last changed through the API. Its origin's folder is that of its rowcall.yml.
  deployed = 2,  // Its origin is the home's copy of a bundle, by a path relative to the home.
};

struct JobRecord {
  model::JobId id = 0;
  std::string key;
  std::string name;
  Id definition_id = 0;  // As it was last loaded from files; 0 for none.
  Origin origin;
  JobKind kind = JobKind::seen;
  std::string settings;  // As the Jobs API writes them.
  Millis create_time = 0;
  Millis update_time = 0;
};

// What started a run.
struct Trigger {
  std::string type = "one_time";  // As {{job.trigger.type}} gives it.
  Millis time = 0;                // 0 for the run's start.
  TextMap details;                // For the trigger's other references.
};

// A saved job's trigger that is not paused. Changing or pausing the trigger ends its record.
struct TriggerRecord {
  Id id = 0;
  model::JobId job_id = 0;
  std::string settings;
  std::optional<Millis> due;      // Its next firing; 0 if the clock does not decide that, and nothing if there is none.
  Millis fire_time = 0;           // When it last fired.
  Millis change_time = 0;         // When the changes that it has not fired for last grew,
  std::uint64_t change_hash = 0;  // and what they then were.
  std::string problem;            // Why it cannot watch.
  std::optional<Trigger> firing;  // Decided, and not yet known to have its run.
};

struct NotificationRecord {
  Id id = 0;
  Id run_id = 0;
  model::JobId job_id = 0;
  std::string folder;       // Of the run's rowcall.yml; empty for the saved job's.
  std::string destination;  // Its name. The URL is a credential, and stays out of the store.
  std::string body;
  Millis create_time = 0;
  int failures = 0;
  Millis due = 0;
};

// Where a run's tasks go. It is settled at the start, so that a later edit of rowcall.yml cannot move a run.
struct WarehouseChoice {
  std::string given;               // By --warehouse.
  std::string of_target;           // For the tasks that name none.
  std::string folder;              // Of the rowcall.yml that was read, for a job that has none of its own.
  std::vector<std::string> names;  // Those that then stood for a cluster.
};

// What the user asked of a run.
struct RunRequest {
  TextMap parameters;
  std::vector<std::string> only;
  std::optional<int> concurrency;
  std::optional<Index> limit;
  std::string python;
  bool strict = false;
  model::TaskParameters task_parameters;
  // These lie over the others for the latest repair alone.
  TextMap repair_parameters;
  model::TaskParameters repair_task_parameters;
  std::optional<int> repair_concurrency;
  bool repair_keeps_dependants = false;
  bool repair_debugs = false;
  bool refreshes_chosen_rows = false;
  std::optional<bool> queue;  // Overrides the job's setting.
  Trigger trigger;
  WarehouseChoice warehouse;
  std::optional<std::string> inputs;  // JSON, in the place of those of the one loop that `only` names.
  PrincipalId started_by = home_owner;
  std::optional<PrincipalId> given_identity;  // By --as.
  PrincipalId identity = home_owner;          // As whom it runs. It is settled at its start, and at each repair.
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
  std::optional<Id> overtaken_by;  // A later run of its job that began while it was interrupted.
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
  std::string pattern;  // The message without what differs from row to row. Empty if that is all of it.

  // Names the group of errors that this one is in.
  std::string kind() const { return std::to_string(stable_hash(code + place + (pattern.empty() ? message : pattern))); }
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
  std::vector<Written> written;  // If it did not succeed. While it runs, only what it has sent to a cluster.
  bool is_canceled = false;      // By itself, while its run goes on.
  bool is_unrecorded = false;    // A release began it that recorded only the writes of SQL tasks.
};

// Where a task run's id leads.
struct Placement {
  Id run_id = 0;
  Id task_id = 0;
  Index index = engine::whole_task;
  std::optional<int> number;  // Nothing for the task itself rather than an attempt.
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

struct RunFilter {
  std::optional<model::JobId> job_id;
  std::optional<Id> before_id;
  std::int64_t limit = -1;  // -1 for all.
  std::int64_t offset = 0;
  std::optional<bool> has_ended;
  std::optional<engine::State> state;
  std::optional<bool> is_submitted;
  bool only_roots = false;
  std::optional<Millis> started_from;
  std::optional<Millis> started_to;
  std::optional<std::vector<model::JobId>> among;  // Only the runs of these jobs.
};

struct JobFilter {
  std::optional<std::string> name;  // In any case.
  // A create time and an id: only the jobs that are listed after such a one.
  std::optional<std::pair<Millis, model::JobId>> after;
  std::int64_t offset = 0;
  std::int64_t limit = -1;
  std::optional<std::vector<model::JobId>> among;
};

}  // namespace rowcall::store
