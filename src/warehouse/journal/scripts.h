#pragma once

#include <functional>

#include "sql/variables.h"
#include "warehouse/journal/track.h"

// Scripts as calls of a journal.
namespace rowcall::warehouse {

// How far a script has come.
struct Progress {
  std::size_t statements_done = 0;
  std::optional<Table> result;
  bool result_has_receipt = false;
};

// `run` goes on from the progress that it is given, and from `state` and `remarks`.
std::optional<Table> execute_once(Track& track, const Script& script, sql::ScriptState& state, Remarks& remarks,
                                  const std::function<std::optional<Table>(Progress)>& run);
// For the receipt of a write inside it.
Json step_of(const Progress& progress, const sql::ScriptState& state, const Remarks& remarks);

using Columns = std::optional<std::vector<Column>>;
Columns describe_once(Track& track, const Script& script, const std::function<Columns()>& describe);

}  // namespace rowcall::warehouse
