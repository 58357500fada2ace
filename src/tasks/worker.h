#pragma once

#include <functional>
#include <optional>
#include <stop_token>

#include "tasks/interpreters.h"
#include "tasks/memory_guard.h"
#include "tasks/python_end.h"
#include "tasks/transcript.h"

namespace rowcall::tasks {

// One forked Python process and its process group: their lifetime, their output and the socket to them.
//
// The worker asks the kernel to send SIGKILL to its group as soon as its lifeline, a pipe whose writing end only
// this object holds, is written to or closed. So the group ends with this object, and with this process however
// that ends, without relying on any other process being alive.
class Worker final : public PythonEnd {
 public:
  // Waits until the worker runs. Throws Error if it cannot, or on a stop request. Parent::fork_worker explains
  // `environment`.
  Worker(Parents& parents, const Interpreter& interpreter, bool loads_spark, Transcript& transcript,
         std::stop_token stop, std::string_view environment = "");

  // Moves output to the transcript until the worker sends a message, and then all that it printed before.
  // Throws Error, saying how, if it died instead, or on a stop request.
  std::string receive() override;
  void send(std::string_view message) override;
  // Gives the worker a copy of a descriptor, outside any message. False if it has gone.
  bool hand_over(int descriptor);

  // From now on, ends the worker if it and its descendants hold more memory than this.
  void limit_memory(std::int64_t limit_mib);

  // Calls `work` with a token that a stop request or the worker's death sets.
  void while_alive(const std::function<void(const std::stop_token&)>& work) override;

 private:
  void connect(std::string_view environment);
  void kill() const;
  void read_output(bool is_stderr);
  std::optional<std::string> next_message();
  Error ending();

  Transcript& transcript_;
  std::stop_token stop_;
  std::shared_ptr<Parent> parent_;
  Descriptor socket_;
  std::array<Descriptor, 2> output_;
  Descriptor status_;  // The parent writes the exit code here.
  Descriptor events_;
  std::optional<Error> ending_;  // The status can be read only once.
  // The kernel signals only while the reading end is open, so that one is closed last.
  Descriptor lifeline_reader_;
  Descriptor lifeline_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  std::optional<MemoryGuard> memory_guard_;
};

}  // namespace rowcall::tasks
