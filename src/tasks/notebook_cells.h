#pragma once

#include <functional>

#include "model/notebook.h"
#include "tasks/context.h"

namespace rowcall::tasks {

// A cell for the worker. `sql_result` is set if a SQL cell has changed what `_sqldf` is to be: the query that gives
// its rows, or empty text if it has none.
struct PythonCell {
  const model::Cell& cell;
  std::optional<warehouse::Script> sql_result;
  bool follows_sql = false;
};

// Runs a notebook's cells and those of the notebooks that it includes, until one fails or ends the notebook.
// `run_python` gives false for a cell that ends it. Throws Error.
void run_cells(const model::NotebookTask& notebook, Context& context,
               const std::function<bool(const PythonCell&)>& run_python);

// The text of every cell that needs a worker.
std::string python_source(const model::NotebookTask& notebook);

}  // namespace rowcall::tasks
