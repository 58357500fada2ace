#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "store/store.h"

// Runs as programs see them. These shapes are a promise: fields may be added, never changed or removed.
namespace rowcall::service {

// Unfinished, with no process driving it.
bool is_interrupted(const store::RunRecord& run, bool home_has_owner);

// A result state once ended; else QUEUED, RUNNING or INTERRUPTED.
std::string_view run_state_name(const store::RunRecord& run, bool home_has_owner);
// A result state once ended; else PENDING, RUNNING or WAITING_FOR_RETRY.
std::string_view iteration_state_name(const engine::Progress& progress);

// As the Jobs API's runs/list gives it.
Json run_summary(const store::RunRecord& run, bool home_has_owner);
// As runs/get gives it, with `warnings`, `partial`, `interrupted` and a refreshed loop's `row_changes` added.
Json run_document(store::Store& store, const store::RunRecord& run, bool home_has_owner,
                  bool with_resolved_values = false);

// An array of {index, change, before, after}.
std::string row_changes_json(const std::vector<store::RowChange>& changes);
// An array of {target, writes, rows}.
Json written_json(const std::vector<Written>& written);
// Without its output.
Json iteration_summary(const store::IterationRecord& iteration);
std::string iteration_json(store::Store& store, const store::IterationRecord& iteration);
// With its parameters and its output cell by cell.
// With `rows_as_texts`, each row of a cell's table is an array of strings and nulls rather than an object.
std::string attempt_json(store::Store& store, const store::AttemptRecord& attempt, bool rows_as_texts = false);

}  // namespace rowcall::service
