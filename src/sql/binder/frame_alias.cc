// The columns of a DataFrame's step. A hidden one answers only to its full name, if no column before it does.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/queries.h"

namespace rowcall::sql {

BoundFrom framed(BoundFrom source, const Alias& alias, Offset offset) {
  const Bindings given = std::exchange(source.columns, {});
  if (given.size() != alias.frame.size()) {
    throw Fault(offset, "ASSIGNMENT_ARITY_MISMATCH",
                fmt::format("The DataFrame has {}, but its query now gives {}.",
                            counted(std::ssize(alias.frame), "column"), given.size()));
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    const auto& [name, is_hidden] = alias.frame[i];
    Binding column(name.back(), given[i].expr, lower_case({name.begin(), name.end() - 1}));
    column.is_hidden = is_hidden;
    column.needs_qualifier = is_hidden && !column.qualifier.empty();
    const auto takes_its_name = [&](const Binding& other) {
      return other.key == column.key &&
             (column.needs_qualifier ? other.qualifier == column.qualifier : !other.needs_qualifier);
    };
    if (is_hidden && std::ranges::any_of(source.columns, takes_its_name)) continue;
    source.columns.push_back(std::move(column));
  }
  for (std::size_t i = 0; i < given.size(); ++i) {
    Binding& numbered =
        source.columns.emplace_back(alias.frame[i].name.back(), given[i].expr, Path{alias.name + std::to_string(i)});
    numbered.is_hidden = numbered.needs_qualifier = true;
  }
  return source;
}

}  // namespace rowcall::sql
