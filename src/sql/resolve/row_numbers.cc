#include "sql/resolve/row_numbers.h"

#include <algorithm>

#include <fmt/format.h>

#include "sql/functions/aggregation.h"
#include "sql/functions/row_positions.h"
#include "sql/functions/seeded.h"

namespace rowcall::sql {
namespace {

Unnesting numbering(int relation) { return {relation, native(0, Kind::int64, "row_number() OVER () - 1", {})}; }

// Aggregates, keys and subqueries see other rows than the term does. Gives whether it found any position.
bool put_position(TermPtr& term, int relation, const Terms& keys = {}) {
  if (!term || !term->is_volatile || term->form == Term::Form::aggregate || term->form == Term::Form::query ||
      std::ranges::count(keys, term) > 0)
    return false;
  if (is_row_position(*term)) {
    term = column(relation, "element", Kind::int64, term->offset);
    return true;
  }
  Term copy = *term;
  bool found = false;
  for (TermPtr& operand : copy.operands) found |= put_position(operand, relation, keys);
  if (found) term = std::make_shared<const Term>(std::move(copy));
  return found;
}

// Whether it is volatile by itself, and not only by an aggregate or a subquery.
bool is_random(const TermPtr& term) {
  if (!term || !term->is_volatile || term->form == Term::Form::aggregate || term->form == Term::Form::query)
    return false;
  return std::ranges::none_of(term->operands, &Term::is_volatile) || std::ranges::any_of(term->operands, is_random);
}

// DuckDB would move a random test that names no other result below the grouping or the windows.
void keep_after(TermPtr& test, std::string_view result) {
  if (!is_random(test)) return;
  test = finish(Sql(fmt::format("CASE WHEN {} >= 0 THEN ? END", result), {test})
                    .draft(Term::Form::conditional, Kind::boolean, test->offset));
}

// The largest values round seeded calls that need no other row, so that each keeps the conditions that it stands under.
void collect_draws(const TermPtr& term, Terms& found) {
  if (!has_seeded(term)) return;
  const bool is_value = term->form <= Term::Form::conditional && !term->type.is(Kind::null);
  if (is_value && !term->has_window && !term->has_generator) return found.push_back(term);
  for (const TermPtr& operand : term->operands) collect_draws(operand, found);
}

// Computes the draws in a subquery of their own, for all the rows that have passed WHERE. Numbering the rows puts them
// on one thread in their order, and DuckDB moves no later filter or limit below an OFFSET. `filter` becomes the WHERE.
void draw_in_order(const Terms& draws, const TermPtr& filter, Clauses& clauses, std::span<Unnesting> generators,
                   Unnesting::IsInput& is_column, int& relations) {
  if (draws.empty()) return;
  Unnesting numbered = numbering(++relations);
  Unnesting drawn(++relations, nullptr);
  const Unnesting::IsInput is_input = [&](const TermPtr& term, bool in_subquery) {
    return is_column(term, in_subquery) || std::ranges::count(draws, term) > 0;
  };
  const auto lift = [&](TermPtr& term) { term = drawn.lift(term, is_input); };
  std::ranges::for_each(clauses.outputs, lift);
  std::ranges::for_each(clauses.order, lift);
  if (clauses.keys) std::ranges::for_each(*clauses.keys, lift);
  std::ranges::for_each(generators, lift, &Unnesting::generator);
  lift(clauses.having);
  lift(clauses.qualify);
  const TermPtr rows = Clauses{.from = clauses.from, .where = clauses.where}.rows(0);
  clauses.where = drawn.lift(filter, is_input);
  Terms columns = drawn.inputs();
  bool needs_numbers = false;
  for (TermPtr& term : columns) needs_numbers |= put_position(term, numbered.relation());
  for (TermPtr& term : columns) term = needs_numbers ? numbered.lift(term, is_column) : term;
  Sql sql("(SELECT ");
  append_columns(sql, columns) << (needs_numbers ? Sql(" FROM ?", {numbered.from(rows)}).query(0) : rows);
  if (std::ranges::any_of(draws, has_seeded)) sql << " OFFSET 0";
  clauses.from = (sql << fmt::format(") AS r{}", relations)).query(0);
  is_column = columns_of(relations, relations);
}

}  // namespace

bool uses_position(const TermPtr& term) {
  TermPtr copy = term;
  return put_position(copy, 0);
}

void position_inputs(Clauses& clauses, std::span<Unnesting> generators, Unnesting::IsInput& is_column, int& relations) {
  if (!is_random(clauses.where)) return;
  const TermPtr where = clauses.where;
  const bool is_conjunction = where->pieces.size() > 2 && where->pieces[0] == "(" && where->pieces[1] == " AND ";
  Terms plain;
  Terms random;
  for (const TermPtr& test : is_conjunction ? where->operands : Terms{where})
    (is_random(test) ? random : plain).push_back(test);
  clauses.where = plain.empty() ? nullptr : bind_call("#and_in_any_order", where->offset, std::move(plain));
  const TermPtr drawn = bind_call("#and_in_any_order", where->offset, std::move(random));
  draw_in_order({drawn}, drawn, clauses, generators, is_column, relations);
}

void position_sources(Clauses& clauses, std::span<Unnesting> generators, Unnesting::IsInput& is_column,
                      int& relations) {
  Terms draws;
  for (const TermPtr& key : clauses.keys.value_or(Terms{})) collect_draws(key, draws);
  if (!clauses.keys && !generators.empty()) collect_draws(generators[0].generator(), draws);
  draw_in_order(draws, nullptr, clauses, generators, is_column, relations);
}

void position_results(Clauses& clauses, std::vector<Unnesting>& generators, const Unnesting::IsInput& is_column,
                      int& relations) {
  const Terms keys = clauses.keys.value_or(Terms{});
  bool found = put_position(clauses.qualify, relations + 1, keys);
  for (Terms* terms : {&clauses.outputs, &clauses.order}) {
    for (TermPtr& term : *terms) found |= put_position(term, relations + 1, keys);
  }
  if (found) generators.push_back(numbering(++relations));
  keep_after(clauses.having, "count(*)");
  clauses.generate(generators, is_column);
  Terms draws;
  collect_draws(clauses.qualify, draws);
  for (const Terms* terms : {&clauses.outputs, &clauses.order}) {
    for (const TermPtr& term : *terms) collect_draws(term, draws);
  }
  Unnesting::IsInput is_numbered = columns_of(relations, relations);
  draw_in_order(draws, nullptr, clauses, {}, is_numbered, relations);
  keep_after(clauses.qualify, "row_number() OVER ()");
}

}  // namespace rowcall::sql
