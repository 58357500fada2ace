#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/error.h"

namespace rowcall::sql {

// Bytes from the start of the script.
using Offset = std::size_t;

// An error inside a script. Whoever holds the script's text turns it into one with a place, by `locate`.
class Fault : public Error {
 public:
  Fault(Offset offset, std::string code, std::string message, std::string hint = {});
  // For an error of code that knows no place.
  Fault(Offset offset, const Problem& problem) : Fault(offset, problem.code, problem.message, problem.hint) {}

  Offset offset() const { return offset_; }

 private:
  Offset offset_;
};

// Valid Databricks SQL that Rowcall does not run.
Fault unsupported(Offset offset, std::string_view what, std::string hint = {});

Fault too_complex(Offset offset, std::string_view what, std::size_t limit);
Fault wrong_argument_count(Offset offset, std::string message);

// The place just after `text`, which begins at `start`.
Place advance(Place start, std::string_view text);

// The problem with the place and the line of `offset` in `script`.
Error locate(Problem problem, Offset offset, std::string_view script, const Place& origin);

}  // namespace rowcall::sql
