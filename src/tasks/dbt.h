#pragma once

#include "tasks/context.h"
#include "tasks/facilities.h"

namespace rowcall::tasks {

class PythonProcess;

// An attempt of a dbt_task. dbt gets a server, a token and a folder of its own, which all end with this object.
class DbtAttempt {
 public:
  // Throws Error if the attempt must not run, as when a crash interrupted it.
  DbtAttempt(const model::DbtTask& task, Context& context, Facilities& facilities);
  DbtAttempt(const DbtAttempt&) = delete;
  DbtAttempt& operator=(const DbtAttempt&) = delete;
  ~DbtAttempt();

  // Runs the commands in turn, and throws Error for the first that fails. `python` is the interpreter that has dbt.
  void run(PythonProcess& process, const fs::path& python);

 private:
  void run_command(PythonProcess& process, const fs::path& python, const std::string& command);

  const model::DbtTask& task_;
  Context& context_;
  std::shared_ptr<const std::string> url_;
  AttemptTokens::Token token_;
  fs::path folder_;
};

}  // namespace rowcall::tasks
