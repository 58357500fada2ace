#pragma once

#include <optional>

#include "sql/binder/unnesting.h"

namespace rowcall::sql {

// Both engines put -0.0 and 0.0 in one group, but Spark always shows it as 0.0.
bool has_signed_zeros(const Type& type);
BoundPtr as_grouped(const BoundPtr& key);

// What to say of a column that is neither grouped nor aggregated.
struct Ungrouped {
  std::string_view code;
  std::string_view remedy;
};

// Restates expressions over grouped rows. DuckDB recognises a key only by its exact text, so each match becomes the
// key.
class Grouping {
 public:
  Grouping(BoundList keys, const Bindings& columns, Unnesting::IsInput is_own_column, Ungrouped ungrouped);

  // Grouping sets work as in Spark: each row is repeated for each set, with NULL for the keys that the set leaves out.
  // The sets hold indexes into the keys. Gives the subquery that repeats the rows.
  Unnesting use_sets(const std::vector<std::vector<std::size_t>>& sets, int relation, Offset offset);

  // What DuckDB must group by.
  const BoundList& grouped() const { return grouped_; }
  BoundPtr restate(const BoundPtr& expr) const;

 private:
  std::optional<std::size_t> index_of(const BoundPtr& expr) const;
  BoundPtr leaves_out(std::size_t index) const;
  BoundPtr grouping_call(const BoundExpression& call) const;

  BoundList keys_;
  BoundList grouped_;
  const Bindings& columns_;
  Unnesting::IsInput is_own_column_;
  Ungrouped ungrouped_;
  BoundPtr grouping_id_;  // Null without grouping sets.
};

}  // namespace rowcall::sql
