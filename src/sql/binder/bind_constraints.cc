// The checks on a table's defaults, computed columns and constraints when they are defined.
#include <algorithm>

#include <fmt/format.h>

#include "sql/binder/privileges.h"
#include "sql/binder/statements.h"

namespace rowcall::sql {
namespace {

using Form = Constraint::Form;

const Constraint* primary_key(const Object& table) {
  const auto found = std::ranges::find(table.constraints, Form::primary_key, &Constraint::form);
  return found == table.constraints.end() ? nullptr : &*found;
}

// Spark itself checks a default, and casts less freely than Delta.
bool suits_default(const Type& given, const Type& column) {
  const bool mixes_numbers =
      given.is_numeric() != column.is_numeric() && !given.is(Kind::string) && !column.is(Kind::string);
  return given.is(Kind::null) || (!mixes_numbers && given.is_nested() == column.is_nested());
}

void check_identity(const Object& table, const ColumnDefinition& column, Offset offset) {
  if (!column.type.is(Kind::int64)) {
    throw Fault(offset, "DELTA_IDENTITY_COLUMNS_UNSUPPORTED_DATA_TYPE",
                fmt::format("The identity column `{}` must be BIGINT.", column.name));
  }
  if (std::ranges::count(table.partition_columns, column.name) > 0) {
    throw Fault(offset, "DELTA_IDENTITY_COLUMNS_PARTITION_NOT_SUPPORTED",
                fmt::format("A table cannot be partitioned by its identity column `{}`.", column.name));
  }
}

// Leaves the key's columns in the order of the parent's primary key.
void resolve_parent(Binder& binder, const ConstraintDefinition& given, const Object& table, Constraint& made) {
  made.parent = binder.path(given.parent, ObjectKind::table);
  const ObjectPtr other =
      made.parent == table.path ? nullptr : binder.require(made.parent, Access::read, given.parent.offset);
  if (other) need(binder, "SELECT", made.parent, given.parent.offset);
  const Object& parent = other ? *other : table;
  const Constraint* key = primary_key(parent);
  const Path wanted = key != nullptr ? lower_case(key->columns) : Path{};
  const Path named = given.parent_columns.empty() ? wanted : lower_case(given.parent_columns);
  if (named.size() != made.columns.size() || !std::ranges::is_permutation(named, wanted)) {
    throw Fault(given.offset, "FOREIGN_KEY_MISMATCH",
                fmt::format("The foreign key does not match a primary key of {}.", quoted_name(parent.path)));
  }
  const std::vector<std::string> written = made.columns;
  for (std::size_t i = 0; i < wanted.size(); ++i) {
    made.columns[i] = written[std::ranges::find(named, wanted[i]) - named.begin()];
    const Type& type = parent.columns[column_index(parent, wanted[i])].type;
    if (table.columns[column_index(table, made.columns[i])].type == type) continue;
    throw Fault(
        given.offset, "FOREIGN_KEY_MISMATCH",
        fmt::format("The column `{}` must be {}, as the key that it refers to is.", made.columns[i], to_string(type)));
  }
}

}  // namespace

void check_default(Binder& binder, const ColumnDefinition& column, Offset offset) {
  const auto invalid = [&](const char* subclass, std::string_view cause) {
    return Fault(offset, fmt::format("INVALID_DEFAULT_VALUE.{}", subclass),
                 fmt::format("The DEFAULT of `{}` cannot be used. {}", column.name, cause));
  };
  if (is_computed(column)) {
    throw Fault(offset, column.identity ? "IDENTITY_COLUMN_WITH_DEFAULT_VALUE" : "GENERATED_COLUMN_WITH_DEFAULT_VALUE",
                fmt::format("The column `{}` is generated, so it cannot have a DEFAULT.", column.name));
  }
  BoundPtr value;
  try {
    value = default_of(binder, column, offset);
    if (!suits_default(value->type, column.type))
      throw Fault(offset, "DATATYPE_MISMATCH", fmt::format("It is {}.", to_string(value->type)));
    value = stored_value(value, {column.name, column.type}, Write::insert);
  } catch (const Fault& fault) {
    const std::string& code = fault.problem().code;
    if (code == "UNSUPPORTED_FEATURE") throw;
    throw invalid(code.starts_with("DATATYPE") || code.starts_with("DELTA") ? "DATA_TYPE" : "UNRESOLVED_EXPRESSION",
                  fault.problem().message);
  }
  if (has_subquery(value)) throw invalid("SUBQUERY_EXPRESSION", "It holds a subquery.");
  if (value->extent.failure) throw invalid("DATA_TYPE", value->extent.failure->problem().message);
}

void check_computed_columns(Binder& binder, const Object& table, Offset offset) {
  const Scope scope{as_target(binder, std::make_shared<const Object>(table), binder.new_relation()).columns};
  for (const ColumnDefinition& column : table.columns) {
    if (column.default_value) check_default(binder, column, offset);
    if (column.identity) check_identity(table, column, offset);
    if (!column.generation) continue;
    const auto invalid = [&](const char* code, std::string_view cause) {
      return Fault(offset, code, fmt::format("The generated column `{}` {}.", column.name, cause));
    };
    const BoundPtr value = stored_expression(binder, *column.generation, scope, offset);
    if (has_subquery(value)) throw invalid("DELTA_UNSUPPORTED_EXPRESSION_GENERATED_COLUMN", "cannot hold a subquery");
    if (value->is_volatile) throw invalid("DELTA_NON_DETERMINISTIC_EXPRESSION_IN_GENERATED_COLUMN", "cannot be random");
    if (common_type(value->type, column.type, Strings::keep) != column.type) {
      throw invalid("DELTA_GENERATED_COLUMNS_EXPR_TYPE_MISMATCH",
                    fmt::format("is {}, but its expression gives {}", to_string(column.type), to_string(value->type)));
    }
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      if (table.columns[i].generation && mentions(binder, *column.generation, table, i))
        throw invalid("DELTA_INVALID_GENERATED_COLUMN_REFERENCES", "cannot use a generated column");
    }
  }
}

void add_constraint(Binder& binder, const ConstraintDefinition& given, Object& table, const Bindings& columns) {
  Constraint made = given.constraint;
  const Offset offset = given.offset;
  if (made.form != Form::check && table.path.size() < 3)
    throw unsupported(offset, "a key on a table that has only a path");
  for (std::string& name : made.columns) {
    const ColumnDefinition& column = table.columns[require_column(table, name, offset)];
    name = column.name;
    if (made.form != Form::primary_key || column.not_null) continue;
    throw Fault(offset, "CANNOT_CREATE_PRIMARY_KEY",
                fmt::format("The column `{}` allows NULL, so it cannot be in a primary key.", name),
                "First ALTER COLUMN ... SET NOT NULL.");
  }
  if (made.form == Form::check) {
    const BoundPtr test = stored_expression(binder, made.check, {columns}, offset);
    if (!test->type.is(Kind::boolean))
      throw Fault(offset, "DELTA_NON_BOOLEAN_CHECK_CONSTRAINT", "A CHECK constraint must be BOOLEAN.");
    if (has_subquery(test) || test->is_volatile) {
      throw Fault(offset, "DELTA_UNSUPPORTED_EXPRESSION_CHECK_CONSTRAINT",
                  "A CHECK constraint cannot hold a subquery or a random value.");
    }
  }
  if (made.form == Form::primary_key && primary_key(table) != nullptr)
    throw Fault(offset, "MULTIPLE_PRIMARY_KEYS", fmt::format("{} already has a primary key.", quoted_name(table.path)));
  if (made.form == Form::foreign_key) resolve_parent(binder, given, table, made);

  const auto is_taken = [&](const std::string& name) {
    return std::ranges::count(table.constraints, name, &Constraint::name) > 0;
  };
  if (made.name.empty()) {
    const std::string stem = table.path.back() + (made.form == Form::check         ? "_check"
                                                  : made.form == Form::primary_key ? "_pk"
                                                                                   : "_" + made.parent.back() + "_fk");
    made.name = stem;
    for (int number = 2; is_taken(made.name); ++number) made.name = fmt::format("{}_{}", stem, number);
  }
  if (is_taken(made.name)) {
    throw Fault(offset, "DELTA_CONSTRAINT_ALREADY_EXISTS",
                fmt::format("{} already has a constraint `{}`.", quoted_name(table.path), made.name), "Drop it first.");
  }
  table.constraints.push_back(std::move(made));
}

bool mentions(Binder& binder, const Code& code, const Object& table, std::size_t column) {
  const Scope scope{as_target(binder, std::make_shared<const Object>(table), binder.new_relation()).columns};
  return holds_same(columns_in(stored_expression(binder, code, scope, binder.offset)), scope.columns[column].expr);
}

std::vector<ObjectPtr> children_of(Binder& binder, const Object& parent) {
  if (primary_key(parent) == nullptr) return {};
  const auto refers = [&](const ObjectPtr& table) {
    return table->path != parent.path && std::ranges::count(table->constraints, parent.path, &Constraint::parent) > 0;
  };
  std::vector<ObjectPtr> found;
  for (const ObjectPtr& table : binder.catalog.descendants({})) {
    if (refers(table) && std::ranges::count(binder.plan.dropped, table->path) == 0) found.push_back(table);
  }
  std::ranges::copy_if(binder.plan.saved, std::back_inserter(found), refers);
  return found;
}

void move_references(Binder& binder, const Object& parent, const Path& to) {
  const Temporarily rights(binder.rights, all_rights(binder));
  for (const ObjectPtr& child : children_of(binder, parent)) {
    binder.use(child->path, Access::exclusive);
    binder.plan.redefined.insert(child->path);
    Object changed = *child;
    for (Constraint& each : changed.constraints) {
      if (each.parent == parent.path) each.parent = to;
    }
    std::erase_if(changed.constraints,
                  [](const Constraint& each) { return each.form == Form::foreign_key && each.parent.empty(); });
    binder.save(std::move(changed));
  }
}

}  // namespace rowcall::sql
