#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/reference_time.h"

// Finds {{...}} references in text and says what each names. The validator and the resolver share it.
namespace rowcall::model {

enum class Subject {
  job_id,
  job_name,
  job_run_id,
  repair_count,
  job_time,
  trigger_time,
  parameter,
  trigger_type,
  task_name,
  run_id,  // This and the next two are of the current task unless the reference names one.
  execution_count,
  notebook_path,
  result_state,
  error_code,
  value,
  rows,
  first_row,
  column,
  workspace_id,
  workspace_url,
  input,
  input_key,
  task_start_date,
  task_start_time,
  retry_count,
  trigger_detail,  // What a file or table trigger saw.
  backfill_time,
  unavailable,  // Valid on Databricks, with no meaning here.
  invalid,      // An unknown member of a known namespace, which Databricks refuses.
  literal,      // An unknown namespace, which stays as it is written.
};

// Its views point into the scanned text.
struct Reference {
  std::size_t offset = 0;
  std::string_view text;  // With its braces.
  Subject subject = Subject::literal;
  std::string_view task;  // After `tasks.`
  std::string_view name;  // A parameter, key, column, time argument or kind of trigger.
  // Of a trigger's detail: the names after its kind, of which the last may be a time argument.
  std::array<std::string_view, 3> detail;
  TimeShift shift;
  std::string_view unquoted;  // A name that Databricks wants in backticks, and that has none.

  std::size_t end() const { return offset + text.size(); }
};

// The first well-formed reference that begins at or after `from`.
std::optional<Reference> next_reference(std::string_view text, std::size_t from = 0);

// The valid reference that an invalid or literal one is a likely typo of, with braces.
std::optional<std::string> closest_reference(const Reference& reference);

}  // namespace rowcall::model
