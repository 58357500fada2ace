#pragma once

#include <csignal>
#include <memory>
#include <thread>

#include "cli/console.h"

namespace rowcall::cli {

// This process's own standard streams.
class LocalConsole : public Console {
 public:
  LocalConsole();
  ~LocalConsole() override;

  // From now on a first Ctrl-C interrupts the command, and only a second ends the process. No thread may exist yet.
  void catch_interruptions(bool sigterm_too);
  // Why output was lost, unless its reader merely went away.
  const std::optional<Problem>& write_failure() const { return write_failure_; }

 private:
  bool write(Stream stream, std::string_view text) override;
  std::optional<TypedLine> read_line(std::string_view prompt, Patience patience) override;
  void watch_signals(const std::stop_token& stop);

  class LineEditor;
  std::unique_ptr<LineEditor> editor_;
  std::optional<Problem> write_failure_;
  sigset_t caught_{};
  std::jthread signal_watcher_;
};

}  // namespace rowcall::cli
