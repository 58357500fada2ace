#pragma once

#include "sql/binder/queries.h"
#include "sql/catalog.h"
#include "sql/plan/bound_expression.h"
#include "sql/syntax/statements.h"

// The statements that change rows.
namespace rowcall::sql {

void bind_statement(Binder& binder, const Insert& insert);
void bind_statement(Binder& binder, const Update& update);
void bind_statement(Binder& binder, const Merge& merge);
void bind_statement(Binder& binder, const CopyInto& copy);
void bind_statement(Binder& binder, const Save& given);
void bind_statement(Binder& binder, const SaveFiles& save);

// The table that a statement writes.
struct Target {
  ObjectPtr table;
  int relation;
  Bindings columns;

  NodePtr scan() const { return node(logical::Scan{table, relation}, 0); }
  BoundPtr row_id() const {
    return table->snapshot ? column(relation, table->columns.size(), {"id", Kind::int64})
                           : internal_column(relation, "rowid", Kind::int64);
  }
  BoundPtr added() const { return table->snapshot ? row_id() : internal_column(relation, "added", Kind::int64); }
};

Target bind_target(Binder& binder, const Name& name, const Alias& alias, Access access);
Target as_target(Binder& binder, const ObjectPtr& table, int relation, const Alias& alias = {});
std::size_t target_column(Binder& binder, const Target& written, const Name& name);
// With `rows`, only if there are any.
void check_may_change_rows(Binder& binder, const Object& table, std::optional<logical::Select> rows = {});
// Adds a step that fails if the query, which has no outputs, finds a row. The message ends with the first's values.
void refuse_rows(Binder& binder, logical::Select rows, const char* code, const std::string& message,
                 const Bindings& shown = {});
void define_ctes(Binder& binder, const std::vector<Query::Named>& with);

// A value for each column, or null for those that are not assigned.
BoundList assigned_values(Binder& binder, const std::vector<Assignment>& assignments, const Target& written,
                          const Scope& scope);
BoundPtr default_of(Binder& binder, const ColumnDefinition& column, Offset offset);

// UPDATE and MERGE assign, even where MERGE inserts. Their errors have other classes.
enum class Write { insert, assignment };

// The value as the column takes it, with the column's checks. Delta allows every cast that CAST does. A struct must
// have the column's fields, in any order.
BoundPtr stored_value(const BoundPtr& given, const ColumnDefinition& column, Write write);

// Whether Delta would read some values of the column back as NULL, as it does an empty partition value.
bool loses_empty_values(const Object& table, const ColumnDefinition& column);
// A stored value of such a column, as it would be read back.
BoundPtr partition_value(const BoundPtr& stored, const ColumnDefinition& column);

// The values as they are to be stored. Null stays for what the table computes, and in an update for what is kept.
BoundList inserted_row(Binder& binder, const Object& table, BoundList given, Write write, Offset offset);
BoundList updated_row(const Object& table, BoundList given);
void insert_rows(Binder& binder, const Insert& insert);
// Starts the version that the statement makes.
void begin_write(Binder& binder, const ObjectPtr& table, const Insert& how, const char* operation = "WRITE");
// Takes `row` as `inserted_row` gives it, on the rows of `from`.
void add_rows(Binder& binder, Target written, const BoundList& row, const NodePtr& from, const Insert& how);

// Whether it is the keyword DEFAULT.
bool is_default(const Expression& given);
inline bool is_computed(const ColumnDefinition& column) { return column.generation || column.identity; }
// Whether rows must be staged, to be completed or checked, before they are stored.
bool has_rules(const Object& table);
bool has_generation(const Object& table);
bool has_identity(const Object& table);
Bindings used_columns(const BoundPtr& expr, const Bindings& columns);
// The number of columns if there is none of that name.
std::size_t column_index(const Object& table, std::string_view name);
// Throws Fault with the code if there is none.
std::size_t require_column(const Object& table, std::string_view name, Offset offset,
                           const char* code = "UNRESOLVED_COLUMN.WITH_SUGGESTION");

}  // namespace rowcall::sql
