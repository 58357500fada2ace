// Subqueries in expressions.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/resolve/resolver.h"

namespace rowcall::sql {
namespace {

using Form = Expression::Form;

TermPtr enclosed(const TermPtr& query, Terms correlated, Offset offset) {
  Term term = Sql("(?)", {query}).draft(Term::Form::query, {}, offset);
  term.correlated = std::move(correlated);
  return finish(std::move(term));
}

}  // namespace

bool has_subquery(const TermPtr& term) {
  return term->form == Term::Form::query || std::ranges::any_of(term->operands, has_subquery);
}

TermPtr Resolver::subquery(const Expression& given, const Scope& scope, Unknown unknown) {
  const Offset offset = given.offset;
  Enclosing enclosing{scope};
  Relation inner = [&] {
    const Temporarily outside(in_aggregate_, false);
    return query(*given.query, &enclosing);
  }();
  if (given.form == Form::exists)
    return native(offset, Kind::boolean, "(EXISTS ?)", {enclosed(inner.query, enclosing.used, offset)});
  if (given.form == Form::subquery) {
    if (inner.columns.size() > 1) {
      throw Fault(offset, "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
                  "A subquery that stands for a value must give one column.");
    }
    return native(offset, inner.columns[0].type, "?", {enclosed(inner.query, enclosing.used, offset)});
  }

  const ExpressionPtr& left = given.operands[0];
  Terms values;
  for (const ExpressionPtr& each : left->operation == "#row" ? left->operands : std::vector{left})
    values.push_back(expression(*each, scope));
  if (values.size() != inner.columns.size()) {
    throw type_mismatch(
        offset, "IN_SUBQUERY_LENGTH_MISMATCH",
        fmt::format("IN has {} on its left, and its subquery gives {}.", counted(std::ssize(values), "value"),
                    counted(std::ssize(inner.columns), "column")));
  }
  std::vector<Field> types;
  for (TermPtr& value : values) {
    const Type& other = inner.columns[types.size()].type;
    const auto type = common_type(value->type, other);
    if (!type) {
      throw type_mismatch(offset, "IN_SUBQUERY_DATA_TYPE_MISMATCH",
                          fmt::format("{} cannot be compared with {}.", to_string(value->type), to_string(other)));
    }
    types.push_back({"", *type});
    value = cast(value, *type);
  }
  inner = converted(inner, types);
  if (values.size() == 1 && !types[0].type.is_nested())
    return native(offset, Kind::boolean, "(? IN ?)", {values[0], enclosed(inner.query, enclosing.used, offset)});

  // DuckDB's IN treats the NULLs inside rows in another way.
  const Source source = as_source(inner);
  Terms tests;
  for (const TermPtr& value : values) {
    if (value->has_aggregate || value->has_window || value->is_volatile)
      throw unsupported(offset, "an aggregate, window or random value in a row before IN and a subquery");
    tests.push_back(bind_call("=", offset, {value, source.columns[tests.size()].term}));
    std::ranges::copy(columns_in(value), std::back_inserter(enclosing.used));
  }
  const TermPtr test = bind_call("#and_in_any_order", offset, std::move(tests));
  const auto rows_where = [&](const std::string& condition) {
    return enclosed(Sql("SELECT 1 FROM ? WHERE " + condition, {source.from, test}).query(offset), enclosing.used,
                    offset);
  };
  if (unknown == Unknown::may_be_false) return native(offset, Kind::boolean, "(EXISTS ?)", {rows_where("?")});
  return native(offset, Kind::boolean, "CASE WHEN EXISTS ? THEN true WHEN NOT EXISTS ? THEN false END",
                {rows_where("?"), rows_where("? IS NULL")});
}

}  // namespace rowcall::sql
