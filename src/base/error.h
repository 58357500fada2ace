#pragma once

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace rowcall {

// A spot in something that the user wrote. Lines and columns count characters from 1; 0 means unknown.
struct Place {
  std::string file;
  int line = 0;
  int column = 0;

  bool operator==(const Place&) const = default;
};

// "file:line:column", without the parts that are unknown.
std::string to_string(const Place& place);

enum class Severity { error, warning };

// Something wrong with the user's input or surroundings: where, what, and what to do next.
struct Problem {
  std::string code;  // Stable, for programs: UNKNOWN_TASK. SQL errors use Spark's class.
  std::string message;
  Place place;
  std::string hint;
  std::string excerpt;  // The user's line at `place`.
  Severity severity = Severity::error;
};

// "place: [CODE] message"
std::string summarize(const Problem& problem);
// The summary, then the excerpt with a caret, then the hint. No final newline.
std::string describe(const Problem& problem);

class Error : public std::runtime_error {
 public:
  explicit Error(Problem problem);
  Error(std::string code, std::string message, Place place = {}, std::string hint = {});

  const Problem& problem() const { return problem_; }

 private:
  Problem problem_;
};

// The request itself is wrong, so nothing was tried: a bad flag, an unknown run, an invalid job.
class UsageError : public Error {
 public:
  using Error::Error;
};

// The problem behind any exception; one that is not an Error is our own mistake and says so.
Problem problem_of(const std::exception& exception);

// An Error for the system call that just failed: "cannot <action>: <errno's text>".
Error system_failure(std::string_view action);

[[noreturn]] void invariant_broken(const char* condition, std::source_location where = std::source_location::current());

}  // namespace rowcall

// For our own mistakes, never the user's. It stops the process in release builds too.
#define INVARIANT(condition) ((condition) ? void() : ::rowcall::invariant_broken(#condition))
