#pragma once

#include "sql/resolve/resolver.h"
#include "sql/syntax/statements.h"

namespace rowcall::sql {

// Turns any statement into its plan. Use it through plan.h.
class StatementResolver : public Resolver {
 public:
  using Resolver::Resolver;

  using Resolver::statement;
  [[noreturn]] static void statement(const Fault& fault) { throw Fault(fault); }
  // resolve_write.cc
  void statement(const Insert& insert);
  void statement(const Update& update);
  // resolve_merge.cc
  void statement(const Merge& merge);
  // resolve_definition.cc
  void statement(const Create& create);
  void statement(const Drop& drop);
  void statement(const AddColumns& add);
  // resolve_show.cc
  void statement(const Show& show);
  void statement(const ShowColumns& show);
  void statement(const Describe& describe);

 private:
  // The table that a statement writes.
  struct Target {
    ObjectPtr table;
    int relation;
    Bindings columns;
  };

  // resolve_write.cc
  Target target(const Name& name, const Alias& alias, Access access);
  std::size_t target_column(const Target& written, const Name& name);
  // A value for each column, or null for those that are not assigned.
  Terms assigned_values(const std::vector<Assignment>& assignments, const Target& written, const Scope& scope);
  // resolve_merge.cc
  Terms merged_values(const Merge::Clause& clause, const Target& written, const Source& source, const Scope& scope);

  // resolve_definition.cc
  void create_table(const Create& create, Object& created);
  void create_view(const Create& create, Object& created);
  void create_temporary_view(const Create& create);
  void remove(const ObjectPtr& object);

  // resolve_show.cc
  void give_rows(std::vector<Field> columns, const std::vector<std::vector<Value>>& rows);
};

// The value as the column takes it, with the column's checks.
TermPtr stored_value(const TermPtr& value, const ColumnDefinition& column, bool matches_fields_by_name);

}  // namespace rowcall::sql
