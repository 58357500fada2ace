// PIVOT and UNPIVOT.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/generators.h"
#include "sql/limits.h"
#include "sql/resolve/grouping.h"
#include "sql/values/cast.h"

namespace rowcall::sql {
namespace {

using Form = Expression::Form;

// The column that says whether a row has the value in hand.
constexpr const char* test_name = "#pivot";

// The expression with each of its aggregates narrowed to the rows that pass the test.
ExpressionPtr narrowed(const ExpressionPtr& given, bool skips_nulls) {
  Expression copy = *given;
  const Function* function =
      given->form == Form::function ? find_function(to_lower(given->name.pieces.back().text)) : nullptr;
  if (function == nullptr || function->role != Role::aggregate) {
    for (ExpressionPtr& operand : copy.operands) operand = narrowed(operand, skips_nulls);
    return std::make_shared<const Expression>(std::move(copy));
  }
  const auto test = std::make_shared<const Expression>(Expression{Form::column, given->offset, {}, {{{test_name}}}});
  copy.filter = !given->filter ? test
                               : std::make_shared<const Expression>(
                                     Expression{Form::operation, given->offset, {test, given->filter}, {}, "#and"});
  copy.ignores_nulls |= skips_nulls && function->may_ignore_nulls;
  return std::make_shared<const Expression>(std::move(copy));
}

bool has_bare_column(const TermPtr& term) {
  if (term->form == Term::Form::aggregate) return false;
  return term->form == Term::Form::column || std::ranges::any_of(term->operands, has_bare_column);
}

// The columns that none of the terms uses.
Bindings unused_columns(const Bindings& columns, const Terms& terms) {
  Terms used;
  for (const TermPtr& term : terms) std::ranges::copy(columns_in(term), std::back_inserter(used));
  Bindings unused = star_columns(columns, {});
  std::erase_if(unused, [&](const Binding& column) {
    return std::ranges::all_of(columns_in(column.term), [&](const TermPtr& part) {
      return std::ranges::any_of(used, [&](const TermPtr& each) { return same(each, part); });
    });
  });
  return unused;
}

TermPtr pivot_value(const TermPtr& given, const Type& type) {
  if (given->failure) throw Fault(*given->failure);
  if (!given->is_literal())
    throw Fault(given->offset, "NON_LITERAL_PIVOT_VALUES", "The values of PIVOT must be constants.");
  if (can_cast(given->type, type)) return cast(given, type);
  throw Fault(given->offset, "PIVOT_VALUE_DATA_TYPE_MISMATCH",
              fmt::format("This value is {}, but the column of PIVOT is {}.", to_string(given->type), to_string(type)));
}

}  // namespace

Source Resolver::reshape(const Source& source, const From::Pivot& given, Enclosing* enclosing) {
  const Offset offset = given.offset;
  if (given.values.size() * given.aggregates.size() > pivot_columns_limit)
    throw too_complex(offset, "columns of PIVOT", pivot_columns_limit);
  Scope scope{source.columns, enclosing};
  const TermPtr key = row_expression(*given.column, scope, "PIVOT");
  if (key->type.contains(Kind::map)) throw Fault(offset, "INCOMPARABLE_PIVOT_COLUMN", "PIVOT cannot compare maps.");
  Terms used{key};
  // Spark has two ways to pivot. With only such results, a value that no row has gives NULL, even for count.
  bool has_only_numbers = true;
  for (const Labelled& aggregate : given.aggregates) {
    const TermPtr& term = used.emplace_back(expression(*aggregate.expression, scope));
    if (has_bare_column(term) || term->has_window || term->has_generator) {
      throw Fault(term->offset, "PIVOT_WITHOUT_AGGREGATE", "Each column here must be inside an aggregate function.");
    }
    has_only_numbers = has_only_numbers && (term->type.is_numeric() || term->type.is(Kind::boolean));
  }
  const Bindings kept = unused_columns(source.columns, used);
  Terms keys = terms_of(kept);
  std::ranges::for_each(keys, group_key);
  Terms terms;
  std::ranges::transform(keys, std::back_inserter(terms), as_grouped);
  Relation result;
  for (const Binding& column : kept) result.columns.push_back({column.name, column.term->type});

  scope.columns.emplace_back(test_name, nullptr);
  for (const Labelled& value : given.values) {
    const TermPtr written = expression(*value.expression, scope);
    const TermPtr test = bind_call("<=>", offset, {key, pivot_value(written, key->type)});
    scope.columns.back().term = test;
    const std::string name =
        value.alias.value_or(written->value.is_null ? "null" : to_text(written->value, written->type));
    for (const Labelled& aggregate : given.aggregates) {
      TermPtr term = expression(*narrowed(aggregate.expression, !has_only_numbers), scope);
      if (has_only_numbers) term = native(offset, term->type, "CASE WHEN bool_or(?) THEN ? END", {test, term});
      terms.push_back(term);
      result.columns.push_back(
          {given.aggregates.size() == 1 ? name : name + "_" + aggregate.alias.value_or(display(*aggregate.expression)),
           term->type});
    }
  }
  Sql sql("SELECT ");
  append_columns(sql, terms) << " FROM " << source.from << (keys.empty() ? " GROUP BY ()" : " GROUP BY ");
  result.query = sql.list(keys).query(offset);
  Source pivoted = as_source(result);
  for (std::size_t i = 0; i < kept.size(); ++i) pivoted.columns[i].qualifier = kept[i].qualifier;
  return aliased(std::move(pivoted), given.alias, offset);
}

Source Resolver::reshape(const Source& source, const From::Unpivot& given, Enclosing* enclosing) {
  const Offset offset = given.offset;
  const Scope scope{source.columns, enclosing};
  std::vector<Field> columns{{given.name_column, Kind::string}};
  for (const std::string& name : given.value_columns) columns.push_back({name, Kind::null});
  std::vector<Terms> rows;
  Terms used;
  for (const From::Unpivot::Group& group : given.groups) {
    if (group.columns.size() != given.value_columns.size()) {
      throw Fault(group.columns[0].offset, "UNPIVOT_VALUE_SIZE_MISMATCH",
                  fmt::format("Each group of UNPIVOT needs {}.", counted(std::ssize(given.value_columns), "column")));
    }
    Terms& row = rows.emplace_back(1);
    std::vector<std::string> names;
    for (const Name& name : group.columns) {
      const TermPtr& term = used.emplace_back(reference(name, scope));
      if (std::ranges::none_of(source.columns, [&](const Binding& each) { return same(each.term, term); }))
        throw Fault(name.offset, "UNPIVOT_REQUIRES_ATTRIBUTES", "UNPIVOT takes whole columns.");
      Type& type = columns[row.size()].type;
      const auto common = common_type(type, term->type, Strings::keep);
      if (!common) {
        throw Fault(name.offset, "UNPIVOT_VALUE_DATA_TYPE_MISMATCH",
                    fmt::format("UNPIVOT cannot put {} and {} in one column.", to_string(type), to_string(term->type)));
      }
      type = *common;
      row.push_back(term);
      names.push_back(parts(name).back());
    }
    row[0] = string_literal(group.alias.value_or(rowcall::join(names, "_")));
  }
  Terms structs;
  for (Terms& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = cast(row[i], columns[i].type);
    structs.push_back(packed(row, offset));
  }
  const TermPtr array =
      finish((Sql("[").list(structs) << "]").draft(Term::Form::scalar, Type::array(structs[0]->type), offset));
  Source result = generate({source.from, unused_columns(source.columns, used)}, generator(array, columns, offset), {});
  if (given.includes_nulls) return aliased(std::move(result), given.alias, offset);

  Terms present;
  for (const Binding& column : std::span(result.columns).last(given.value_columns.size()))
    present.push_back(bind_call("isnotnull", offset, {column.term}));
  // All the columns belong to one relation, whose name the subquery can therefore take.
  result.from = Sql(fmt::format("(SELECT * FROM ? WHERE ?) AS r{}", relations_),
                    {result.from, bind_call("#or", offset, std::move(present))})
                    .query(offset);
  return aliased(std::move(result), given.alias, offset);
}

}  // namespace rowcall::sql
