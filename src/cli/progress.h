#pragma once

#include <vector>

#include "cli/context.h"
#include "tasks/debugger.h"
#include "tasks/live_output.h"

namespace rowcall::cli {

// The user's way into a run's Python. It is made before the run starts, so that it misses no line.
class Attendance {
 public:
  explicit Attendance(const Context& context, tasks::Debugger::Settings settings = {});
  Attendance(const Attendance&) = delete;
  Attendance& operator=(const Attendance&) = delete;
  ~Attendance();

  const service::Runs::Caller& caller() const { return caller_; }
  tasks::Debugger& debugger() const { return *caller_->debugger; }

  std::optional<tasks::LiveOutput::Follower> follower;  // Unless the output is not wanted.

 private:
  service::Runs::Caller caller_;
};

// Waits for the runs to end, with live progress on a terminal. Ctrl-C cancels them. An attendance is for one run.
void await_runs(const Context& context, const std::vector<service::Id>& run_ids, Attendance* attendance = nullptr);

// Each line with the mark before it, if there is one. Of a line that redraws itself, only its last state.
std::string marked_lines(std::string_view mark, std::string_view text);

}  // namespace rowcall::cli
