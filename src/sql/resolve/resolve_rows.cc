// What a table does to the rows that it is given: casts, defaults, computed columns and constraints.
//
// Rows that need more than an expression for each value wait in the temporary table `staged`. Beside the table's own
// columns it has `id`, the row that is to change; `action`; and for each computed column a flag such as `fill3`.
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

// The struct with its fields in the order of the other type's.
TermPtr with_fields_of(const Type& type, const TermPtr& value, const std::string& column) {
  const Offset offset = value->offset;
  if (!type.is_nested() || fields_line_up(value->type, type)) return value;
  if (!type.is(Kind::structure) || !value->type.is(Kind::structure) || value->is_volatile) {
    throw unsupported(offset,
                      fmt::format("assigning structs whose fields differ in name or order from those of `{}`", column));
  }
  Terms members;
  for (const Field& field : type.fields()) {
    const auto has_name = [&](const Field& each) { return equals_ignoring_case(each.name, field.name); };
    if (std::ranges::none_of(value->type.fields(), has_name)) {
      throw Fault(offset, "INCOMPATIBLE_DATA_FOR_TABLE.STRUCT_MISSING_FIELDS",
                  fmt::format("The value for `{}` has no field `{}`.", column, field.name));
    }
    members.push_back(string_literal(field.name));
    members.push_back(with_fields_of(field.type, bind_call("#subscript", offset, {value, members.back()}), column));
  }
  return bind_call("if", offset,
                   {bind_call("isnull", offset, {value}), literal(Kind::null, {}),
                    bind_call("named_struct", offset, std::move(members))});
}

}  // namespace

TermPtr stored_value(const TermPtr& given, const ColumnDefinition& column, bool matches_fields_by_name) {
  const Offset offset = given->offset;
  const bool is_reordered = matches_fields_by_name && given->type.kind() == column.type.kind() &&
                            given->type.fields().size() == column.type.fields().size();
  const TermPtr value = is_reordered ? with_fields_of(column.type, given, column.name) : given;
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
  const TermPtr name = string_literal(column.name);
  TermPtr stored = cast(value, column.type);
  if (stored != value && stored->pieces.empty())
    stored = kernel_call(offset, column.type, convert_for_column, {value, name});
  if (column.max_length > 0)
    stored = kernel_call(offset, column.type, check_length, {stored, name, int_literal(column.max_length)});
  return column.not_null ? kernel_call(offset, column.type, check_not_null, {stored, name}, Nulls::seen) : stored;
}

Bindings used_columns(const TermPtr& term, const Bindings& columns) {
  const Terms used = columns_in(term);
  Bindings found;
  std::ranges::copy_if(columns, std::back_inserter(found), [&](const Binding& each) {
    return std::ranges::any_of(used, [&](const TermPtr& other) { return same(each.term, other); });
  });
  return found;
}

bool is_default(const Expression& given) {
  return given.form == Expression::Form::column && given.name.pieces.size() == 1 &&
         equals_ignoring_case(given.name.pieces[0].text, "default");
}

bool has_rules(const Object& table) {
  return std::ranges::any_of(table.columns, is_computed) ||
         std::ranges::count(table.constraints, Constraint::Form::check, &Constraint::form) > 0;
}

bool has_identity(const Object& table) {
  return std::ranges::any_of(table.columns, [](const ColumnDefinition& each) { return each.identity.has_value(); });
}

TermPtr StatementResolver::default_of(const ColumnDefinition& column, Offset offset) {
  return column.default_value ? stored_expression(*column.default_value, {}, offset) : literal(Kind::null, {}, offset);
}

Terms StatementResolver::inserted_row(const Object& table, Terms given, bool matches_fields_by_name, Offset offset) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    const ColumnDefinition& column = table.columns[i];
    if (given[i] && column.identity && column.identity->is_always) {
      throw Fault(offset, "DELTA_IDENTITY_COLUMNS_EXPLICIT_INSERT_NOT_SUPPORTED",
                  fmt::format("The column `{}` is GENERATED ALWAYS AS IDENTITY, so it takes no value.", column.name),
                  "List the other columns after the table's name.");
    }
    if (!given[i] && is_computed(column)) continue;
    given[i] = when_reached(given[i] ? stored_value(given[i], column, matches_fields_by_name)
                                     : stored_value(default_of(column, offset), column, false));
  }
  return given;
}

Terms StatementResolver::updated_row(const Object& table, Terms given) {
  for (std::size_t i = 0; i < given.size(); ++i) {
    if (!given[i]) continue;
    const ColumnDefinition& column = table.columns[i];
    if (column.identity) {
      throw Fault(given[i]->offset, "DELTA_IDENTITY_COLUMNS_UPDATE_NOT_SUPPORTED",
                  fmt::format("The identity column `{}` cannot be updated.", column.name));
    }
    given[i] = when_reached(stored_value(given[i], column, true));
  }
  return given;
}

void StatementResolver::stage(const Target& written, const Terms& row, bool updates, const TermPtr& rows) {
  Sql sql("CREATE TEMPORARY TABLE staged AS SELECT ");
  sql << (updates ? fmt::format("r{}.rowid AS id, 'update' AS action", written.relation) : "'insert' AS action");
  for (std::size_t i = 0; i < row.size(); ++i) {
    const ColumnDefinition& column = written.table->columns[i];
    sql << ", " << (row[i] ? row[i] : updates ? written.columns[i].term : literal(column.type, {}));
    sql << " AS " << column_at(i);
    if (is_computed(column)) sql << fmt::format(", {} AS fill{}", !row[i] && (column.generation || !updates), i);
  }
  step(sql << " FROM " << rows);
  complete_staged(*written.table);
}

void StatementResolver::complete_staged(const Object& table) {
  const Target staged = as_target(std::make_shared<const Object>(table), new_relation());
  const std::string from = fmt::format("staged AS r{}", staged.relation);
  const Scope scope{staged.columns};
  std::vector<std::string> numbered;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto& identity = table.columns[i].identity;
    if (!identity) continue;
    numbered.push_back(fmt::format("count(*) FILTER (fill{})", i));
    step(Sql(fmt::format(
        "UPDATE staged SET c{0} = {1} + {2} * (taken + earlier) FROM identities, (SELECT rowid AS place, row_number() "
        "OVER (ORDER BY rowid) - 1 AS earlier FROM staged WHERE fill{0}) WHERE identities.id = '{3}' AND staged.rowid "
        "= place",
        i, identity->start, identity->step, table.id)));
  }
  if (!numbered.empty()) {
    step(Sql(fmt::format("UPDATE identities SET taken = taken + (SELECT greatest({}) FROM staged) WHERE id = '{}'",
                         rowcall::join(numbered, ", "), table.id)));
  }
  const auto require = [&](const TermPtr& test, const std::string& among, const std::string& rule) {
    refuse_rows(Sql(from + " WHERE CASE WHEN " + among + " THEN ? IS NOT TRUE END", {test}).query(offset_),
                "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", fmt::format("Rows break the {}.", rule),
                used_columns(test, staged.columns));
  };
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const ColumnDefinition& column = table.columns[i];
    if (!column.generation) continue;
    const TermPtr value = stored_value(stored_expression(*column.generation, scope, offset_), column, false);
    require(bind_call("<=>", offset_, {staged.columns[i].term, value}),
            fmt::format("action <> 'delete' AND NOT fill{}", i),
            fmt::format("rule that `{}` is generated as {}", column.name, column.generation->text));
    step(Sql(fmt::format("UPDATE {0} SET c{1} = ? WHERE fill{1}", from, i), {value}));
  }
  for (const Constraint& constraint : table.constraints) {
    if (constraint.form != Constraint::Form::check) continue;
    require(stored_expression(constraint.check, scope, offset_), "action <> 'delete'",
            fmt::format("CHECK constraint `{}` ({})", constraint.name, constraint.check.text));
  }
}

// Counts the rows in the order that Databricks gives them: affected, updated, deleted, inserted.
void StatementResolver::apply_staged(const Object& table, const Staged& staged) {
  plan_.counts = {{"num_affected_rows"}, {"num_updated_rows"}, {"num_deleted_rows"}, {"num_inserted_rows"}};
  const auto counted_step = [&](std::size_t count, const std::string& sql) {
    plan_.counts[count].steps = {plan_.counts[0].steps.emplace_back(step(Sql(sql)))};
  };
  std::vector<std::string> columns;
  std::vector<std::string> assignments;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    columns.push_back(column_at(i));
    if (!staged.updates.empty() && (staged.updates[i] || table.columns[i].generation))
      assignments.push_back(fmt::format("c{0} = staged.c{0}", i));
  }
  if (staged.deletes) {
    counted_step(
        2, fmt::format("DELETE FROM {} WHERE rowid IN (SELECT id FROM staged WHERE action = 'delete')", table.storage));
  }
  if (!assignments.empty()) {
    counted_step(1, fmt::format("UPDATE {0} SET {1} FROM staged WHERE {0}.rowid = staged.id AND action = 'update'",
                                table.storage, rowcall::join(assignments, ", ")));
  }
  if (staged.inserts) {
    counted_step(3, fmt::format("INSERT INTO {} SELECT {} FROM staged WHERE action = 'insert'", table.storage,
                                rowcall::join(columns, ", ")));
  }
  step(Sql("DROP TABLE staged"));
}

}  // namespace rowcall::sql
