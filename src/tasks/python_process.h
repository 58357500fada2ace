#pragma once

#include <string>
#include <vector>

#include "tasks/arrow_link.h"
#include "tasks/context.h"
#include "tasks/notebook_cells.h"
#include "tasks/worker.h"

namespace rowcall::tasks {

class NotebookRequests;

struct Launch {
  Interpreter interpreter;
  bool loads_spark = false;
  fs::path folder;  // The working folder.
  TextMap environment;
  std::int64_t memory_limit_mib = 0;     // 0 for none.
  NotebookRequests* notebook = nullptr;  // Set whenever there is a context.
};

// Has a worker run code, and answers the code's requests for widgets, task values, secrets and SQL.
//
// Only the worker starts an exchange. Its "ready" reports on the last step, and the answer is the next step.
// Each step throws Error if it fails, after writing the traceback to the transcript.
class PythonProcess {
 public:
  // Without a context, as for a build, the code can request nothing.
  PythonProcess(Parents& parents, const Launch& launch, Transcript& transcript, const std::stop_token& stop,
                Context* context);

  // False if the cell ended the notebook.
  bool run_cell(const PythonCell& python);
  void run_script(const model::Code& script, const std::vector<std::string>& arguments);
  void run_entry_point(const model::WheelTask& wheel, const std::vector<std::string>& arguments);
  void run_command(const std::vector<std::string>& command);
  // A virtual environment that also sees this interpreter's packages.
  void create_environment(const fs::path& folder);
  // Runs exit handlers and flushes open files, unless the worker is dead.
  void finish();

  // False once the worker has died.
  bool is_ready() const { return is_ready_; }
  bool used_spark() const { return used_spark_; }

 private:
  bool await_step();

  Worker worker_;
  ArrowLink arrow_{worker_};
  Transcript& transcript_;
  Context* context_;
  NotebookRequests* notebook_;
  std::size_t value_bytes_ = 0;
  bool is_ready_ = false;
  bool used_spark_ = false;
};

}  // namespace rowcall::tasks
