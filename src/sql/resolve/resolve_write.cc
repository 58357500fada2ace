// INSERT, UPDATE and DELETE.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/characters.h"
#include "sql/resolve/statement_resolver.h"
#include "sql/values/cast.h"

namespace rowcall::sql {
namespace {

bool fields_line_up(const Type& from, const Type& to) {
  return from.is(Kind::null) ||
         std::ranges::equal(from.fields(), to.fields(), [](const Field& left, const Field& right) {
           return equals_ignoring_case(left.name, right.name) &&
                  (!right.type.is_nested() || fields_line_up(left.type, right.type));
         });
}

Value convert_for_column(const Inputs& in) {
  try {
    return cast_value(in[0], in.types[0], in.result);
  } catch (const Error& error) {
    const Problem& problem = error.problem();
    const bool overflows = in.types[0].is_numeric() && in.result.is_numeric();
    throw Error(overflows ? "CAST_OVERFLOW_IN_TABLE_INSERT" : problem.code,
                fmt::format("Cannot write the column `{}`. {}", in[1].text, problem.message), {}, problem.hint);
  }
}

Value check_not_null(const Inputs& in) {
  if (!in[0].is_null) return in[0];
  throw Error("DELTA_NOT_NULL_CONSTRAINT_VIOLATED",
              fmt::format("The column `{}` is NOT NULL, but was given NULL.", in[1].text));
}

Value check_length(const Inputs& in) {
  const std::size_t size = prefix_size(in[0].text, in[2].int64());
  if (in[0].text.find_first_not_of(' ', size) == std::string::npos) return Value::of_text(in[0].text.substr(0, size));
  throw Error("DELTA_EXCEED_CHAR_VARCHAR_LIMIT",
              fmt::format("The column `{}` holds at most {}, but was given {}.", in[1].text,
                          counted(in[2].int64(), "character"), to_sql(in[0], Kind::string)));
}

}  // namespace

TermPtr stored_value(const TermPtr& value, const ColumnDefinition& column, bool matches_fields_by_name) {
  const Offset offset = value->offset;
  const bool mixes_truth = value->type.is(Kind::boolean) != column.type.is(Kind::boolean) &&
                           (value->type.is_numeric() || column.type.is_numeric());
  const bool mixes_time =
      value->type.is_datetime() != column.type.is_datetime() && (value->type.is_numeric() || column.type.is_numeric());
  if (!value->type.is(Kind::null) && (!can_cast(value->type, column.type) || mixes_truth || mixes_time ||
                                      value->type.is_nested() != column.type.is_nested())) {
    throw Fault(offset, "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
                fmt::format("Cannot write {} to the {} column `{}`.", to_string(value->type), to_string(column.type),
                            column.name));
  }
  if (matches_fields_by_name && !fields_line_up(value->type, column.type)) {
    throw unsupported(
        offset, fmt::format("assigning a struct whose fields differ in name or order from those of `{}`", column.name));
  }
  const TermPtr name = string_literal(column.name);
  TermPtr stored = cast(value, column.type);
  if (stored != value && stored->pieces.empty())
    stored = kernel_call(offset, column.type, convert_for_column, {value, name});
  if (column.max_length > 0)
    stored = kernel_call(offset, column.type, check_length, {stored, name, int_literal(column.max_length)});
  return column.not_null ? kernel_call(offset, column.type, check_not_null, {stored, name}, Nulls::seen) : stored;
}

StatementResolver::Target StatementResolver::target(const Name& name, const Alias& alias, Access access) {
  Target result{table_or_view(name, access), new_relation()};
  if (result.table->kind == ObjectKind::view) {
    throw Fault(name.offset, "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE",
                fmt::format("{} is a view, and only a table can be changed.", quoted_name(result.table->path)));
  }
  check_writable(*result.table, name.offset);
  if (!alias.columns.empty())
    throw Fault(name.offset, "COLUMN_ALIASES_NOT_ALLOWED", "The table that is written cannot have column aliases.");
  for (const ColumnDefinition& each : result.table->columns) {
    result.columns.emplace_back(each.name,
                                column(result.relation, column_at(result.columns.size()), each.type, name.offset),
                                alias.name.empty() ? result.table->path : Path{to_lower(alias.name)});
  }
  return result;
}

std::size_t StatementResolver::target_column(const Target& written, const Name& name) {
  const std::vector<std::string> given = parts(name);
  const Scope scope{written.columns};
  const auto match = find_column(scope, lower_case(given), false, name.offset);
  if (!match) throw unresolved_column(scope, given, name.offset);
  if (match->parts_used < given.size()) throw unsupported(name.offset, "assigning one field of a struct");
  return std::ranges::find(written.columns, match->term, &Binding::term) - written.columns.begin();
}

Terms StatementResolver::assigned_values(const std::vector<Assignment>& assignments, const Target& written,
                                         const Scope& scope) {
  Terms result(written.columns.size());
  for (const Assignment& assignment : assignments) {
    const std::size_t index = target_column(written, assignment.column);
    const ColumnDefinition& column = written.table->columns[index];
    if (result[index])
      throw Fault(assignment.column.offset, "DELTA_CONFLICT_SET_COLUMN",
                  fmt::format("The column `{}` is assigned twice.", column.name));
    result[index] = row_expression(*assignment.value, scope, "An assignment");
  }
  return result;
}

TermPtr when_reached(const TermPtr& term) {
  return term->failure ? finish(Sql("?", {term}).draft(Term::Form::conditional, term->type, term->offset)) : term;
}

void StatementResolver::statement(const Insert& insert) {
  const Source source = as_source(query(*insert.query, nullptr));
  const bool reads_target = plan_.uses.contains(path(insert.table, ObjectKind::table));
  const Target written = target(insert.table, {}, insert.overwrite ? Access::exclusive : Access::append);
  const Object& object = *written.table;

  std::vector<Name> names = insert.columns;
  for (const Binding& column : source.columns) {
    if (insert.by_name) names.push_back({{{column.name}}, insert.query->offset});
  }
  const std::size_t expected = names.empty() ? object.columns.size() : names.size();
  if (source.columns.size() != expected) {
    throw Fault(insert.query->offset,
                fmt::format("INSERT_COLUMN_ARITY_MISMATCH.{}_DATA_COLUMNS",
                            source.columns.size() > expected ? "TOO_MANY" : "NOT_ENOUGH"),
                fmt::format("The insert into {} needs {} in each row, but has {}.", quoted_name(object.path),
                            counted(static_cast<std::int64_t>(expected), "value"), source.columns.size()));
  }
  Terms row(object.columns.size());
  for (std::size_t i = 0; i < expected; ++i) {
    TermPtr& slot = row[names.empty() ? i : target_column(written, names[i])];
    if (slot)
      throw Fault(names[i].offset, "COLUMN_ALREADY_EXISTS",
                  fmt::format("The column {} is named twice.", quoted_name(parts(names[i]))));
    slot = source.columns[i].term;
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    row[i] = when_reached(stored_value(row[i] ? row[i] : literal(Kind::null, {}, insert.table.offset),
                                       object.columns[i], insert.by_name));
  }
  Sql sql("SELECT ");
  TermPtr rows = (append_columns(sql, row) << " FROM " << source.from).query(offset_);

  const bool is_staged = insert.overwrite && reads_target;
  if (is_staged) {
    plan_.steps.push_back(Sql("CREATE TEMPORARY TABLE staged AS ?", {rows}).query(offset_));
    rows = Sql("SELECT * FROM staged").query(offset_);
  }
  if (insert.overwrite) plan_.steps.push_back(Sql("DELETE FROM " + object.storage).query(offset_));
  plan_.steps.push_back(Sql("INSERT INTO " + object.storage + " ?", {rows}).query(offset_));
  if (is_staged) plan_.steps.push_back(Sql("DROP TABLE staged").query(offset_));
}

void StatementResolver::statement(const Update& update) {
  const Target written = target(update.table, update.alias, Access::exclusive);
  const Scope scope{written.columns};
  Sql sql(fmt::format("{} {} AS r{}", update.assignments.empty() ? "DELETE FROM" : "UPDATE", written.table->storage,
                      written.relation));
  const Terms row = assigned_values(update.assignments, written, scope);
  const char* separator = " SET ";
  for (std::size_t i = 0; i < row.size(); ++i) {
    if (row[i])
      sql << std::exchange(separator, ", ") << column_at(i) << " = "
          << when_reached(stored_value(row[i], written.table->columns[i], true));
  }
  if (update.where) sql << " WHERE " << condition(*update.where, scope, "WHERE");
  plan_.steps.push_back(sql.query(offset_));
}

}  // namespace rowcall::sql
