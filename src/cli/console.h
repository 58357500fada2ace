#pragma once

#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "base/error.h"

namespace rowcall::cli {

struct Terminal {
  bool takes_input = false;
  int out_columns = 0;  // 0 where the stream is no terminal.
  int err_columns = 0;
  bool has_colour = false;
};

enum class Stream { out, err };

struct TypedLine {
  std::string text;
  bool is_abandoned = false;  // By Ctrl-C.
  bool is_dismissal = false;  // In the place of a line: the owner is leaving, and wants `hand_over` called.
};

// The user of one command, who may be in front of another process.
class Console {
 public:
  explicit Console(Terminal terminal) : terminal_(terminal) {}
  virtual ~Console() = default;

  const Terminal& terminal() const { return terminal_; }

  // Masks the passwords in URLs from now on. Not for a query's rows, which are data.
  void conceal_passwords() { conceals_ = true; }
  // Buffered. False once nobody reads it any more.
  bool out(std::string_view text);
  void err(std::string_view text);
  void flush();
  // A line on standard error. Like `report`, it may hold users' text.
  void note(std::string_view text);
  void report(const Problem& problem);
  // Whether an owner that wants to leave may dismiss the question.
  enum class Patience { gives_way, stays };
  // Nothing at the end of input.
  std::optional<TypedLine> ask(std::string_view prompt, Patience patience = Patience::gives_way);
  // Ends the command here. The next owner is given `state` as Invocation::handed_over, and the line that was asked for.
  virtual void hand_over(std::string_view /*state*/) {}

  // Stops at Ctrl-C.
  std::stop_token interruption();
  // False if the last one has not been dealt with yet. Any thread may call it.
  bool interrupt();
  // The last interruption is dealt with, and the next is a first one again.
  void carry_on();

 protected:
  virtual bool write(Stream stream, std::string_view text) = 0;
  virtual std::optional<TypedLine> read_line(std::string_view prompt, Patience patience) = 0;

 private:
  Terminal terminal_;
  std::string buffer_;
  bool is_read_ = true;
  bool conceals_ = false;
  std::mutex interruption_mutex_;
  std::stop_source interruption_;
};

// Text that keeps its lines and tabs but cannot drive a terminal.
std::string printable_lines(std::string_view text);

}  // namespace rowcall::cli
