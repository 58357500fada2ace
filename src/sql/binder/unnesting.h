#pragma once

#include <functional>
#include <span>
#include <vector>

#include "sql/binder/queries.h"

namespace rowcall::sql {

// A subquery that repeats each row once for each row of a generator. Unlike a lateral join, it keeps the rows' order,
// and costs DuckDB no join.
class Unnesting {
 public:
  // Says which expressions the subquery computes, for the query round it to use as columns.
  using IsInput = std::function<bool(const BoundPtr& expr, bool in_subquery)>;

  Unnesting(int relation, BoundPtr generator) : relation_(relation), generator_(std::move(generator)) {}

  int relation() const { return relation_; }
  BoundPtr& generator() { return generator_; }
  // The generator's columns, as the query round it sees them.
  BoundList generated() const;
  // The same value, as the query round it must compute it. Null stays null.
  BoundPtr lift(const BoundPtr& expr, const IsInput& is_input, bool in_subquery = false);
  const BoundList& inputs() const { return inputs_; }
  // For a FROM clause, once all has been lifted. `rows` has no outputs.
  NodePtr from(logical::Select rows) const;

 private:
  int relation_;
  BoundPtr generator_;
  BoundList inputs_;
};

// The columns of the relations numbered from `first` to `last`.
Unnesting::IsInput columns_of(int first, int last);

// Takes its clauses from FROM to HAVING, or only up to WHERE, out of the query.
logical::Select take_rows(logical::Select& query, bool with_grouping);
// Lifts the outputs, QUALIFY and ORDER BY, and the generators that come later.
void lift_results(logical::Select& query, Unnesting& unnesting, std::span<Unnesting> later,
                  const Unnesting::IsInput& is_input);
// Repeats the rows after WHERE, as grouping sets do.
void repeat_inputs(logical::Select& query, Unnesting repeated, std::span<Unnesting> generators,
                   const Unnesting::IsInput& is_column);
// The generators of the select list repeat the rows after HAVING, one after the other.
void apply_generators(logical::Select& query, std::span<Unnesting> generators, Unnesting::IsInput is_input);

// row_numbers.cc
bool uses_position(const BoundPtr& expr);

// These give row positions their value, by a subquery that numbers the rows as they come, and have seeded calls
// evaluated in that order. Each takes the next numbers of relations, if it needs any. The first two change which
// columns are the query's own.
// For WHERE. Its other random tests move to a subquery too, or DuckDB would make them before a join, a window or
// DISTINCT.
void position_inputs(logical::Select& clauses, std::span<Unnesting> generators, Unnesting::IsInput& is_column,
                     int& relations);
// For the keys, or else the first generator.
void position_sources(logical::Select& clauses, std::span<Unnesting> generators, Unnesting::IsInput& is_column,
                      int& relations);
// Applies the generators, and numbers the rows after the last.
void position_results(logical::Select& clauses, std::vector<Unnesting>& generators, const Unnesting::IsInput& is_column,
                      int& relations);

}  // namespace rowcall::sql
