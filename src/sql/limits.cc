#include "sql/limits.h"

#include <cstdint>

#include "base/text.h"

namespace rowcall::sql {

Fault too_complex(Offset offset, std::string_view what, std::size_t limit) {
  return {offset, "SQL_TOO_COMPLEX",
          "The statement is past the limit of " + with_commas(static_cast<std::int64_t>(limit)) + " " +
              std::string(what) + ".",
          "Keep a part of it in a table."};
}

Nesting::Nesting(int& depth, Offset offset, std::size_t levels) : depth_(depth), levels_(static_cast<int>(levels)) {
  if (depth + levels > nesting_limit) throw too_complex(offset, "levels of nesting", nesting_limit);
  depth += levels_;
}

}  // namespace rowcall::sql
