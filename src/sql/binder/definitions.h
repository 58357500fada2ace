#pragma once

#include "sql/binder/writes.h"

// The statements that change the catalog.
namespace rowcall::sql {

void bind_statement(Binder& binder, const Create& create);
void bind_statement(Binder& binder, const Drop& drop);
void bind_statement(Binder& binder, const Alter& alter);

// A table as it is to be, and for each of its columns the values, from the rows that it has now.
struct Draft {
  Target before;
  Object table;
  BoundList origins;
};

Draft draft_of(Binder& binder, const ObjectPtr& object);
ObjectPtr store_draft(Binder& binder, Draft draft);
void add_column(const Change& change, Draft& draft);
void change_column(Binder& binder, const Change& change, Draft& draft);
// Adds the columns and fields that the table lacks, and widens its types if it allows that.
Target evolved(Binder& binder, const Target& written, const Bindings& offered);
// Adds these columns, or gives them these types.
Target with_columns(Binder& binder, const Target& written, const std::vector<Field>& columns, const Alias& alias = {});

void define_view(Binder& binder, const Query& body, const Code& code, Object& view, bool is_temporary);
// `replaced` is null for a new table.
void create_table(Binder& binder, const Create& create, Object& created, const ObjectPtr& replaced);
void create_function(Binder& binder, const Create& create, Object& created);
ObjectPtr temporary_function(Binder& binder, const Name& name);
void drop_variable(Binder& binder, const Name& given, bool if_exists);

// Checks the constraint, and adds it to the table. `columns` are the table's.
void add_constraint(Binder& binder, const ConstraintDefinition& given, Object& table, const Bindings& columns);
void drop_constraint(Binder& binder, const Change& change, Object& table);
bool mentions(Binder& binder, const Code& code, const Object& table, std::size_t column);
// The other tables with a foreign key to this one, as the statement has left them so far.
std::vector<ObjectPtr> children_of(Binder& binder, const Object& parent);
// Points their keys at another path, or with an empty one drops them.
void move_references(Binder& binder, const Object& parent, const Path& to);

// The rules that hold however the table came by its definition. `before` is null for a new table.
void check_definition(Binder& binder, const Object& table, const Object* before);
void check_default(Binder& binder, const ColumnDefinition& column, Offset offset);
void check_computed_columns(Binder& binder, const Object& table, Offset offset);
void check_nothing_depends_on(Binder& binder, const Object& table, std::size_t column, Offset offset,
                              bool evolves = false);
// Throws Fault if one name is there twice.
void check_column_names(const std::vector<ColumnDefinition>& columns, Offset offset);
void check_name(const std::string& name, Offset offset);
// The columns to partition or cluster by, spelled as the table has them.
std::vector<std::string> layout_columns(const Object& table, std::vector<std::string> names, Offset offset);
Fault already_exists(const Object& object, Offset offset);
Fault wrong_kind(const Object& found, std::string_view verb, Offset offset);

// What Databricks would refuse in a table's new definition, as sentences for Plan::unportable. `before` is null for a
// new table.
std::vector<std::string> unportable_columns(const Object& table, const Object* before);

// `what` starts the sentence.
std::string needs_property(std::string_view what, const Object& table, std::string_view key, std::string_view value);

}  // namespace rowcall::sql
