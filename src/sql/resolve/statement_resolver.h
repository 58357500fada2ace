#pragma once

#include "sql/resolve/resolver.h"
#include "sql/resolve/stored_values.h"
#include "sql/syntax/statements.h"

namespace rowcall::sql {

// Turns any statement into its plan. Use it through plan.h.
class StatementResolver final : public Resolver {
 public:
  using Resolver::Resolver;

  using Resolver::statement;
  // A script is planned a statement at a time, by script/runner.h.
  [[noreturn]] void statement(const ProgramPtr& /*program*/) const { throw unsupported(offset_, "a script here"); }
  [[noreturn]] static void statement(const Fault& fault) { throw Fault(fault); }
  void statement(const Insert& insert);  // resolve_insert.cc
  void statement(const Update& update);  // resolve_write.cc
  void statement(const Merge& merge);    // resolve_merge.cc
  void statement(const CopyInto& copy);  // resolve_files.cc
  void statement(const Create& create);  // resolve_definition.cc
  void statement(const Drop& drop);
  void statement(const Alter& alter);  // resolve_alter.cc
  void statement(const Idle& idle);
  void statement(const Caching& given);  // resolve_caching.cc
  void statement(const Show& show);      // resolve_show.cc
  void statement(const Describe& describe);
  void statement(const Save& given);       // resolve_save.cc
  void statement(const Setting& setting);  // resolve_setting.cc
  void statement(const SaveFiles& save);   // resolve_frame_files.cc

  Plan finished_plan();

 private:
  // The table that a statement writes.
  struct Target {
    ObjectPtr table;
    int relation;
    Bindings columns;
  };
  // A table as it is to be, and for each of its columns the values, from the rows that it has now.
  struct Draft {
    Target before;
    Object table;
    Terms origins;
  };
  // What the rows of the temporary table `staged` may ask for.
  struct Staged {
    bool deletes = false;
    std::vector<bool> updates;  // By column.
    bool inserts = false;
  };

  ObjectPtr derived_table(const Name& name) override;
  TermPtr routine_call(const Expression& given, const Scope& scope) override;
  std::optional<Source> routine_table(const From& given, Enclosing* enclosing) override;

  // statement_resolver.cc
  std::size_t step(Sql sql);
  // Adds a step that fails if `rows`, which follows FROM, has any. The message ends with the first's values.
  void refuse_rows(const TermPtr& rows, const char* code, const std::string& message, const Bindings& shown = {});
  Path full_path(const Name& name, ObjectKind kind);
  ObjectPtr require_object(const Name& name, ObjectKind kind, Access access);
  ObjectPtr save(Object object);
  // Resolves what the catalog keeps as text, which sees nothing of the statement or the session.
  TermPtr stored_expression(const Code& code, const Scope& scope, Offset offset);

  // resolve_write.cc
  Target target(const Name& name, const Alias& alias, Access access);
  Target as_target(const ObjectPtr& table, int relation, const Alias& alias = {}) const;
  // With `rows`, which follows FROM, only if there are any.
  void check_may_change_rows(const Object& table, const TermPtr& rows = nullptr);
  void define_named_queries(const std::vector<Query::Named>& with);
  std::size_t target_column(const Target& written, const Name& name);
  // A value for each column, or null for those that are not assigned.
  Terms assigned_values(const std::vector<Assignment>& assignments, const Target& written, const Scope& scope);

  // resolve_rows.cc
  TermPtr default_of(const ColumnDefinition& column, Offset offset);
  // The values as they are to be stored. Null stays for what the table computes, and in an update for what is kept.
  Terms inserted_row(const Object& table, Terms given, Write write, Offset offset);
  static Terms updated_row(const Object& table, Terms given);
  void stage(const Target& written, const Terms& row, bool updates, const TermPtr& rows);
  void complete_staged(const Object& table);
  void apply_staged(const Object& table, const Staged& staged);

  // resolve_insert.cc
  void insert_rows(const Insert& insert);
  std::vector<std::size_t> free_columns(const Insert& insert, const Object& table);
  // The query's columns, under the names of the columns and fields that they go to.
  Bindings addressed(const Insert& insert, const Target& written, Bindings offered);
  // A value for each column, or null for those that are not given.
  Terms given_values(const Insert& insert, const Target& written, const Bindings& offered);
  QueryPtr without_defaults(const Insert& insert, const Object& table, std::vector<bool>& defaults);
  // Takes `row` as `inserted_row` gives it, on the rows of `from`.
  void add_rows(const Target& written, const Terms& row, const TermPtr& from, const Insert& how);
  TermPtr replaced_rows(const Target& written, const Insert& how);

  // resolve_merge.cc
  Terms merged_values(const Merge::Clause& clause, const Target& written, const Source& source, const Scope& scope,
                      bool allows_missing);
  Bindings evolved_by(const Merge& merge, const Target& written, const Source& source);

  // resolve_definition.cc
  void create_table(const Create& create, Object& created, const Object* replaced);
  // The rules that hold however the table came by its definition. `before` is null for a new table.
  void check_definition(const Object& table, const Object* before);
  ObjectPtr copy_definition(const Create& create, Object& created);
  void define_view(const Query& body, const Code& code, Object& view, bool is_temporary);
  void create_temporary(const Create& create);
  void remove(const ObjectPtr& object);

  // resolve_constraints.cc
  void check_default(const ColumnDefinition& column, Offset offset);
  void check_computed_columns(const Object& table, Offset offset);
  // Checks the constraint, and adds it to the table. `columns` are the table's.
  void add_constraint(const ConstraintDefinition& given, Object& table, const Bindings& columns);
  void resolve_parent(const ConstraintDefinition& given, const Object& table, Constraint& made);
  bool mentions(const Code& code, const Object& table, std::size_t column);
  // The other tables with a foreign key to this one, as the statement has left them so far.
  std::vector<ObjectPtr> children_of(const Object& parent);
  // Points their keys at another path, or with an empty one drops them.
  void move_references(const Object& parent, const Path& to);

  // resolve_alter.cc
  Draft draft_of(const ObjectPtr& object);
  ObjectPtr store(Draft draft);
  void change_object(const Change& change, Draft& draft);
  void rename(const Change& change, Object& object);
  void drop_constraint(const Change& change, Object& table);
  // resolve_alter_column.cc
  static void add_column(const Change& change, Draft& draft);
  void change_column(const Change& change, Draft& draft);
  void check_nothing_depends_on(const Object& table, std::size_t column, Offset offset, bool evolves = false);

  // evolution.cc
  // Adds the columns and fields that the table lacks, and widens its types if it allows that.
  Target evolved(const Target& written, const Bindings& offered);
  // Adds these columns, or gives them these types.
  Target with_columns(const Target& written, const std::vector<Field>& columns, const Alias& alias = {});

  // resolve_save.cc
  Target replaced_around_rows(const Target& written, const Create& layout, const Bindings& offered);
  void forget_keys(const Object& table);
  Target redefined(const Target& written, const Create& layout, const Bindings& offered);
  // resolve_frame_files.cc
  Source frame_files(const From& given);

  // resolve_routine.cc
  void create_function(const Create& create, Object& created);
  ObjectPtr temporary_function(const Name& name);
  ObjectPtr find_routine(const Name& name);
  Bindings routine_arguments(const Object& routine, const std::vector<ExpressionPtr>& given, const Scope& scope,
                             Offset offset);
  // A function that gives one value has no columns.
  Relation routine_body(const Object& routine, const Bindings& arguments, Offset offset);

  // resolve_files.cc
  const FoundFiles& files(FileRequest request, Offset offset);
  Source read_files(const From& given);
  Terms copied_values(const CopyInto& copy, const Target& written, const Bindings& offered);

  // information_schema.cc
  ObjectPtr information_table(const Path& path, Offset offset);

  // resolve_show.cc
  void give_rows(std::vector<Field> columns, std::vector<std::vector<Value>> rows);
  void show_shelf(const Show& show, const Path& parent);
  void show_partitions(const Object& table);

  std::vector<std::string> old_storage_;  // Dropped last, since the new rows may be made from it.
};

// Whether it is the keyword DEFAULT.
bool is_default(const Expression& given);
inline bool is_computed(const ColumnDefinition& column) { return column.generation || column.identity; }
// Whether rows must be staged, to be completed or checked, before they are stored.
bool has_rules(const Object& table);
bool has_identity(const Object& table);
Bindings used_columns(const TermPtr& term, const Bindings& columns);
// The number of columns if there is none of that name.
std::size_t column_index(const Object& table, std::string_view name);
// Throws Fault with the code if there is none.
std::size_t require_column(const Object& table, std::string_view name, Offset offset,
                           const char* code = "UNRESOLVED_COLUMN.WITH_SUGGESTION");
// Throws Fault if one name is there twice.
void check_column_names(const std::vector<ColumnDefinition>& columns, Offset offset);
void check_name(const std::string& name, Offset offset);
// The columns to partition or cluster by, spelled as the table has them.
std::vector<std::string> layout_columns(const Object& table, std::vector<std::string> names, Offset offset);
std::string create_storage(const Object& table);
Fault already_exists(const Object& object, Offset offset);
Fault wrong_kind(const Object& found, std::string_view verb, Offset offset);

}  // namespace rowcall::sql
