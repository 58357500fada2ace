#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/json.h"
#include "model/output.h"
#include "model/references.h"
#include "service/storage/readers.h"
#include "service/views/run_states.h"

// A run and its tasks as a reading has them. Each is its record, and reads what lies below that when it is asked.
namespace rowcall::service {

// Which of a loop's iterations, and in what order.
struct IterationQuery {
  std::vector<std::string> states;  // Empty for any.
  std::vector<std::string> where;
  std::string text;  // To be found in the row's values or the error, in any case.
  std::string sort;  // state, start_time, duration, attempts or input.COLUMN; empty for input order.
  bool descending = false;
  std::string error_kind;  // Only the failed ones of this group.

  bool operator==(const IterationQuery&) const = default;
};

struct OutputForm {
  bool rows_as_texts = false;    // Each row of a table is an array of strings and nulls rather than an object.
  bool places_in_cells = false;  // See model/cell_places.h.
};

// run_json.cc. `all` are the cells in which an error may have its place.
Json cell_json(const model::CellOutput& cell, const std::vector<model::CellOutput>& all, OutputForm form);
// Adds `error_place`, if the place is in one of the cells.
void add_error_place(Json& json, std::string_view place, const std::vector<model::CellOutput>& cells);

// In capitals. Throws UsageError for a state that no iteration is ever in.
std::vector<std::string> iteration_states(const std::vector<std::string>& given);

// A task or a loop, with its iterations and attempts. Its functions throw UsageError for what the user names in vain.
class TaskView : public TaskRecord {
 public:
  TaskView(const Reading& reading, TaskRecord task) : TaskRecord(std::move(task)), store_(&reading.store) {}

  IterationRecord iteration(Index index) const;
  // In input order, one at a time, for as long as `visit` gives true.
  void visit_iterations(const std::function<bool(const IterationRecord&)>& visit) const;
  // Far quicker than `search`, since it reads only the rows.
  std::vector<Index> indexes_where(const std::vector<std::string>& where) const;
  // The errors of the failed iterations by kind, the commonest first.
  std::vector<ErrorGroup> error_groups(int limit) const;
  Index count_waiting_to_retry() const;
  std::vector<RowChange> row_changes(int pass) const;

  std::vector<AttemptRecord> attempts(Index index) const;
  // The one that the task's state comes from.
  std::optional<AttemptRecord> standing_attempt() const;
  model::Arguments arguments_of(const AttemptRecord& attempt) const;
  model::Output output_of(const AttemptRecord& attempt) const;
  // Of a SQL task's result, of which the output has only the start.
  std::optional<ListRecord> rows_of(const AttemptRecord& attempt) const;

  // iteration_search.cc. Reads every iteration once.
  std::vector<Index> search(const IterationQuery& query) const;

  // timeline.cc. How many of a loop's attempts ran at each moment of one pass, and which took longest. A repair may
  // come days later, so passes do not share an axis. With no pass named, it is the first that ran anything.
  Json timeline_json(std::optional<int> pass, Millis now) const;

  // run_json.cc
  std::string iteration_json(const IterationRecord& iteration) const;
  // With its parameters and its output cell by cell.
  std::string attempt_json(const AttemptRecord& attempt, const model::Output& output, OutputForm form = {}) const;

 private:
  store::Store* store_;
};

class RunView : public RunRecord {
 public:
  RunView(const Reading& reading, RunRecord run) : RunRecord(std::move(run)), reading_(reading) {}
  // Throws UsageError if there is none.
  RunView(const Reading& reading, Id run_id);

  bool is_interrupted() const { return service::is_interrupted(*this, reading_.home_has_owner); }
  std::string_view state_name() const { return run_state_name(*this, reading_.home_has_owner); }
  std::vector<std::string> warnings() const;
  // Between the end of each pass and the start of the next repair.
  Millis idle_time() const;
  // The run itself, or its last repair.
  PassRecord latest_pass() const;
  // The parent of a child run that has been repaired by itself, if that still has it as failed.
  std::optional<Id> waiting_parent() const;

  std::vector<TaskView> tasks() const;
  // By its own key or its nested task's. These throw UsageError with a suggestion.
  TaskView task(std::string_view key) const;
  TaskView loop(std::string_view key) const;

  // run_json.cc. As the Jobs API's runs/list gives it.
  Json summary() const;
  // As runs/get gives it, with `warnings`, `partial`, `interrupted` and a refreshed loop's `row_changes` added.
  Json document(bool with_resolved_values = false) const;

 private:
  Reading reading_;
};

// Newest first.
std::vector<RunView> find_runs(const Reading& reading, const RunFilter& filter);
// Oldest first, and without the children that an attempt waits for.
std::vector<RunView> unfinished_runs(const Reading& reading);
// Throws UsageError unless the job is saved or has run.
void check_job_is_known(const Reading& reading, model::JobId job_id);

struct TokenUse {
  Id run_id = 0;
  bool is_deleted = false;
};

// The run that an idempotency token has started. Submitted runs count as job 0.
std::optional<TokenUse> use_of_token(const Reading& reading, model::JobId job_id, std::string_view token);

}  // namespace rowcall::service
