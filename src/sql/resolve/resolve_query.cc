#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/limits.h"
#include "sql/resolve/grouping.h"
#include "sql/terms/optimiser_guards.h"

namespace rowcall::sql {
namespace {

// Balanced, so that a long run of UNIONs stays shallow.
TermPtr combine(std::span<const TermPtr> inputs, const std::string& keyword, Offset offset) {
  if (inputs.size() == 1) return inputs[0];
  const std::size_t half = inputs.size() / 2;
  return Sql("(?) " + keyword + " (?)",
             {combine(inputs.first(half), keyword, offset), combine(inputs.subspan(half), keyword, offset)})
      .query(offset);
}

}  // namespace

std::optional<std::vector<Value>> values_of(const Terms& terms) {
  if (!std::ranges::all_of(terms, &Term::is_literal)) return std::nullopt;
  std::vector<Value> values;
  values.reserve(terms.size());
  for (const TermPtr& term : terms) values.push_back(term->value);
  return values;
}

void rename_columns(std::vector<Field>& columns, const std::vector<std::string>& names, Offset offset) {
  if (names.empty()) return;
  if (names.size() != columns.size()) {
    throw Fault(
        offset, "ASSIGNMENT_ARITY_MISMATCH",
        fmt::format("The alias names {}, but there are {}.", counted(std::ssize(names), "column"), columns.size()));
  }
  for (std::size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
}

Relation Resolver::query(const Query& given, Enclosing* enclosing) {
  const Nesting nesting(depth_, given.offset);
  const std::size_t outer_names = named_queries_.size();
  const Nesting named_nesting(depth_, given.offset, given.with.size());
  Sql sql = with_clause(given, enclosing);

  const int first_relation = relations_ + 1;
  Relation result;
  if (const auto* body = std::get_if<Query::Select>(&given.body)) {
    const Source source = with_time_window(body->from ? from(*body->from, enclosing) : Source{}, *body, enclosing);
    result = select(*body, given, source, first_relation, enclosing);
  } else {
    if (const auto* rows = std::get_if<Query::Values>(&given.body)) {
      result = values(*rows, given.offset);
    } else if (const auto* operation = std::get_if<Query::SetOperation>(&given.body)) {
      std::vector<Relation> inputs;
      inputs.reserve(operation->inputs.size());
      for (const QueryPtr& input : operation->inputs) inputs.push_back(query(*input, enclosing));
      result = combined(inputs, *operation, given.offset);
    } else {
      result = query(*std::get<QueryPtr>(given.body), enclosing);
    }
    if (!given.with.empty() || !given.order_by.empty() || given.limit || given.skip) {
      const Query::Select everything{
          .items = {{std::make_shared<const Expression>(Expression{Expression::Form::star, given.offset})}}};
      result = select(everything, given, as_source(result), first_relation, enclosing);
    }
  }
  named_queries_.resize(outer_names);
  sql << result.query;
  if (given.limit) sql << " LIMIT " << row_count(*given.limit, "LIMIT");
  if (given.skip) sql << " OFFSET " << row_count(*given.skip, "OFFSET");
  result.query = sql.query(given.offset);
  if (!given.limit && !given.skip) return result;
  result.known_row.reset();
  // DuckDB would pass what a later join or sort learns of a column's range down to the scan, ahead of the limit.
  const Source limited = as_source(result);
  Terms columns;
  for (const Binding& each : limited.columns)
    columns.push_back(each.term->type.is_nested() ? each.term : opaque(each.term));
  Sql outer("SELECT ");
  result.query = (append_columns(outer, columns) << " FROM " << limited.from).query(given.offset);
  return result;
}

TermPtr Resolver::row_count(const Expression& given, std::string_view clause) {
  TermPtr count = expression(given, {});
  if (count->failure) throw Fault(*count->failure);
  const char* fault = !count->is_literal()           ? "IS_UNFOLDABLE"
                      : !count->type.is(Kind::int32) ? "DATA_TYPE"
                      : count->value.is_null         ? "IS_NULL"
                      : count->value.integer < 0     ? "IS_NEGATIVE"
                                                     : nullptr;
  if (fault == nullptr) return count;
  throw Fault(given.offset, fmt::format("INVALID_LIMIT_LIKE_EXPRESSION.{}", fault),
              fmt::format("{} needs a constant INT that is not negative.", clause),
              count->type.is(Kind::string) ? "Write CAST(... AS INT)." : "");
}

Relation Resolver::values(const Query::Values& given, Offset offset) {
  std::vector<Field> columns(given.rows[0].size());
  std::vector<Terms> rows;
  for (const auto& written : given.rows) {
    if (written.size() != columns.size()) {
      throw Fault(
          written[0]->offset, "INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
          fmt::format("This row has {}, but the first has {}.", counted(std::ssize(written), "value"), columns.size()));
    }
    Terms& row = rows.emplace_back();
    for (std::size_t i = 0; i < columns.size(); ++i) {
      row.push_back(row_expression(*written[i], {}, "VALUES"));
      const auto type = common_type(columns[i].type, row[i]->type, Strings::keep);
      if (!type) {
        throw Fault(written[i]->offset, "INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
                    fmt::format("Column {} of VALUES holds both {} and {}.", i + 1, to_string(columns[i].type),
                                to_string(row[i]->type)));
      }
      columns[i].type = *type;
    }
  }
  std::vector<std::string> stored_names;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Expression& first = *given.rows[0][i];
    columns[i].name = first.form == Expression::Form::alias ? first.name.pieces[0].text : fmt::format("col{}", i + 1);
    stored_names.push_back(column_at(i));
  }
  Sql sql("SELECT * FROM (VALUES ");
  for (Terms& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = cast(row[i], columns[i].type);
    (sql << (&row == rows.data() ? "(" : ", (")).list(row) << ")";
  }
  sql << ") AS v(" << rowcall::join(stored_names, ", ") << ")";
  return {sql.query(offset), std::move(columns), rows.size() == 1 ? values_of(rows[0]) : std::nullopt};
}

Relation Resolver::combined(const std::vector<Relation>& inputs, const Query::SetOperation& given, Offset offset) {
  std::vector<Field> columns;
  for (const Relation& side : inputs) {
    const TermPtr& input = side.query;
    const std::vector<Field>& next = side.columns;
    if (columns.empty()) columns = next;
    if (next.size() != columns.size()) {
      throw Fault(input->offset, "NUM_COLUMNS_MISMATCH",
                  fmt::format("This side of {} has {}, but the first has {}.", given.keyword,
                              counted(std::ssize(next), "column"), columns.size()));
    }
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const auto type = common_type(columns[i].type, next[i].type);
      if (!type) {
        throw Fault(input->offset, "INCOMPATIBLE_COLUMN_TYPE",
                    fmt::format("Column {} of {} holds both {} and {}.", i + 1, given.keyword,
                                to_string(columns[i].type), to_string(next[i].type)));
      }
      if (type->contains(Kind::map) && (given.keyword != "UNION" || !given.all)) {
        throw Fault(offset, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE",
                    fmt::format("{} cannot compare maps.", given.keyword));
      }
      columns[i].type = *type;
    }
  }
  Terms queries;
  for (const Relation& input : inputs) queries.push_back(converted(input, columns).query);
  Relation result{combine(queries, std::string(given.keyword) + (given.all ? " ALL" : ""), offset), columns};
  if ((given.keyword == "UNION" && given.all) || std::ranges::none_of(columns, has_signed_zeros, &Field::type))
    return result;
  const Source source = as_source(result);
  Terms terms;
  for (const Binding& column : source.columns) terms.push_back(as_grouped(column.term));
  Sql sql("SELECT ");
  return {(append_columns(sql, terms) << " FROM " << source.from).query(offset), std::move(columns)};
}

Relation Resolver::converted(const Relation& relation, const std::vector<Field>& columns) {
  if (std::ranges::equal(relation.columns, columns, {}, &Field::type, &Field::type)) return {relation.query, columns};
  const Source source = as_source(relation);
  Terms terms;
  for (std::size_t i = 0; i < columns.size(); ++i) terms.push_back(cast(source.columns[i].term, columns[i].type));
  Sql sql("SELECT ");
  return {(append_columns(sql, terms) << " FROM " << source.from).query(relation.query->offset), columns};
}

}  // namespace rowcall::sql
