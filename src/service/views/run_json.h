#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "service/storage/records.h"

// Runs as programs see them. These shapes are a promise: fields may be added, never changed or removed.
namespace rowcall::service {

// As the Jobs API's runs/list gives it.
Json run_summary(const store::RunRecord& run, bool home_has_owner);

// An array of {index, change, before, after}.
std::string row_changes_json(const std::vector<store::RowChange>& changes);
// An array of {target, writes, rows}.
Json written_json(const std::vector<Written>& written);
// Without its output.
Json iteration_summary(const store::IterationRecord& iteration);

}  // namespace rowcall::service
