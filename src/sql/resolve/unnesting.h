#pragma once

#include <functional>

#include "sql/resolve/resolver.h"

namespace rowcall::sql {

// A subquery that repeats each row once for each row of a generator. Unlike a lateral join, it keeps the rows' order,
// and costs DuckDB no join.
class Unnesting {
 public:
  // Says which terms the subquery computes, for the query round it to use as columns.
  using IsInput = std::function<bool(const TermPtr& term, bool in_subquery)>;

  Unnesting(int relation, TermPtr generator) : relation_(relation), generator_(std::move(generator)) {}

  int relation() const { return relation_; }
  TermPtr& generator() { return generator_; }
  // The generator's columns, as the query round it sees them.
  Terms generated() const;
  // The same value, as the query round it must compute it. Null stays null.
  TermPtr lift(const TermPtr& term, const IsInput& is_input, bool in_subquery = false);
  const Terms& inputs() const { return inputs_; }
  // For a FROM clause, once all has been lifted. `clauses` follow the subquery's select list.
  TermPtr from(const TermPtr& clauses) const;

 private:
  int relation_;
  TermPtr generator_;
  Terms inputs_;
};

// The columns of the relations numbered from `first` to `last`.
Unnesting::IsInput columns_of(int first, int last);

}  // namespace rowcall::sql
