// CREATE, DROP and ALTER.
#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/characters.h"
#include "sql/resolve/statement_resolver.h"
#include "sql/terms/lowering.h"

namespace rowcall::sql {
namespace {

// Unity Catalog's rule.
void check_name(const std::string& name, Offset offset) {
  constexpr int longest = 255;
  const auto is_allowed = [](unsigned char c) { return c > ' ' && c != 0x7F && c != '.' && c != '/'; };
  if (!name.empty() && character_count(name) <= longest && std::ranges::all_of(name, is_allowed)) return;
  throw Fault(offset, "INVALID_SCHEMA_OR_RELATION_NAME",
              fmt::format("`{}` cannot be a name.", printable(first_characters(name, longest))),
              "A name has 1 to 255 characters, and no space, dot, slash or control character.");
}

void check_columns(const std::vector<ColumnDefinition>& columns, Offset offset) {
  std::set<std::string> seen;
  for (const ColumnDefinition& column : columns) {
    if (!seen.insert(to_lower(column.name)).second) {
      throw Fault(offset, "COLUMN_ALREADY_EXISTS", fmt::format("There would be two columns named `{}`.", column.name));
    }
  }
}

Fault wrong_kind(const Object& found, std::string_view verb, Offset offset) {
  const bool is_view = found.kind == ObjectKind::view;
  return {offset,
          verb == "DROP" ? "WRONG_COMMAND_FOR_OBJECT_TYPE"
          : is_view      ? "EXPECT_TABLE_NOT_VIEW.NO_ALTERNATIVE"
                         : "EXPECT_VIEW_NOT_TABLE.NO_ALTERNATIVE",
          fmt::format("{} is a {}.", quoted_name(found.path), is_view ? "view" : "table"),
          fmt::format("Use {} {}.", verb, is_view ? "VIEW" : "TABLE")};
}

Fault already_exists(const Path& path, Offset offset) {
  constexpr std::array codes{"CATALOG_ALREADY_EXISTS", "SCHEMA_ALREADY_EXISTS", "TABLE_OR_VIEW_ALREADY_EXISTS"};
  return {offset, codes.at(path.size() - 1), fmt::format("{} already exists.", quoted_name(path)),
          path.size() == 3 ? "Add IF NOT EXISTS or OR REPLACE." : "Add IF NOT EXISTS."};
}

}  // namespace

void StatementResolver::statement(const Create& create) {
  if (create.temporary) {
    create_temporary_view(create);
    return;
  }
  const Offset offset = create.name.offset;
  Object created{create.kind, path(create.name, create.kind), create.comment};
  const ObjectPtr existing = use(created.path, Access::exclusive);
  if (existing && create.if_not_exists) return;
  if (existing && !create.or_replace) throw already_exists(created.path, offset);
  if (existing && existing->kind != create.kind) throw wrong_kind(*existing, "CREATE OR REPLACE", offset);
  check_name(created.path.back(), offset);
  if (created.path.size() > 1)
    check_writable(*require({created.path.begin(), created.path.end() - 1}, Access::read, offset), offset);

  if (create.kind == ObjectKind::table) create_table(create, created);
  if (create.kind == ObjectKind::view) create_view(create, created);
  if (create.kind == ObjectKind::catalog) {
    plan_.saved.push_back(std::make_shared<const Object>(Object{ObjectKind::schema, {created.path[0], "default"}}));
  }
  if (existing) remove(existing);
  plan_.saved.push_back(std::make_shared<const Object>(std::move(created)));
}

void StatementResolver::create_table(const Create& create, Object& created) {
  created.columns = create.columns;
  const Relation rows = create.query ? query(*create.query, nullptr) : Relation{};
  for (const Field& field : rows.columns) created.columns.push_back({field.name, field.type});
  check_columns(created.columns, create.name.offset);
  for (const std::string& name : create.layout_columns) {
    if (std::ranges::none_of(created.columns,
                             [&](const ColumnDefinition& each) { return equals_ignoring_case(each.name, name); })) {
      throw Fault(create.name.offset, "COLUMN_NOT_DEFINED_IN_TABLE",
                  fmt::format("The table has no column `{}` to partition or cluster by.", name));
    }
  }
  created.storage = catalog_.new_storage();
  std::vector<std::string> columns;
  columns.reserve(created.columns.size());
  for (const ColumnDefinition& column : created.columns)
    columns.push_back(column_at(columns.size()) + " " + storage_type(column.type));
  plan_.steps.push_back(
      Sql(fmt::format("CREATE TABLE {} ({})", created.storage, rowcall::join(columns, ", "))).query(offset_));
  if (rows.query) plan_.steps.push_back(Sql("INSERT INTO " + created.storage + " ?", {rows.query}).query(offset_));
}

void StatementResolver::create_view(const Create& create, Object& created) {
  const Offset offset = create.name.offset;
  open_views_ = {created.path};
  used_session_ = false;
  const std::vector<Field> fields = query(*create.query, nullptr).columns;
  if (used_session_ && !create.temporary) {
    throw Fault(offset, "INVALID_TEMP_OBJ_REFERENCE", "A stored view cannot refer to a temporary view or a variable.");
  }
  if (!create.columns.empty() && create.columns.size() != fields.size()) {
    throw Fault(offset,
                fmt::format("CREATE_VIEW_COLUMN_ARITY_MISMATCH.{}_DATA_COLUMNS",
                            fields.size() > create.columns.size() ? "TOO_MANY" : "NOT_ENOUGH"),
                fmt::format("The view names {}, but its query gives {}.", counted(std::ssize(create.columns), "column"),
                            fields.size()));
  }
  created.view = {create.query_text, create.arguments, schema_};
  for (std::size_t i = 0; i < fields.size(); ++i) {
    created.columns.push_back(create.columns.empty() ? ColumnDefinition{fields[i].name} : create.columns[i]);
    created.columns.back().type = fields[i].type;
    created.view.names.push_back(fields[i].name);
  }
  check_columns(created.columns, offset);
}

void StatementResolver::create_temporary_view(const Create& create) {
  Object created{ObjectKind::view, lower_case(parts(create.name)), create.comment};
  if (created.path.size() > 1) {
    throw Fault(create.name.offset, "TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS",
                "The name of a temporary view has only one part.");
  }
  if (!create.or_replace && session_.views.contains(created.path[0])) {
    throw Fault(create.name.offset, "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS",
                fmt::format("The temporary view `{}` already exists.", created.path[0]), "Add OR REPLACE.");
  }
  create_view(create, created);
  plan_.change_session = [made = std::make_shared<const Object>(std::move(created))](
                             SessionState& session, const auto&) { session.views[made->path[0]] = made; };
}

void StatementResolver::remove(const ObjectPtr& object) {
  plan_.dropped.push_back(object->path);
  if (object->kind == ObjectKind::table) plan_.steps.push_back(Sql("DROP TABLE " + object->storage).query(offset_));
}

void StatementResolver::statement(const Drop& drop) {
  const Offset offset = drop.name.offset;
  if (drop.kind == ObjectKind::variable) {
    drop_variable(drop.name, drop.if_exists);
    return;
  }
  if (const ObjectPtr temporary = drop.kind >= ObjectKind::table ? temporary_view(drop.name) : nullptr) {
    plan_.change_session = [temporary](SessionState& session, const auto&) { session.views.erase(temporary->path[0]); };
    return;
  }
  const Path name = path(drop.name, drop.kind);
  const ObjectPtr object = drop.if_exists ? use(name, Access::exclusive) : require(name, Access::exclusive, offset);
  if (!object) return;
  if (object->kind != drop.kind) throw wrong_kind(*object, "DROP", offset);
  check_writable(*object, offset);
  for (const ObjectPtr& inside : catalog_.descendants(name)) {
    if (!drop.cascade && inside->path != Path{name[0], "default"}) {
      throw Fault(offset, drop.kind == ObjectKind::schema ? "SCHEMA_NOT_EMPTY" : "CATALOG_NOT_EMPTY",
                  fmt::format("{} still holds {}.", quoted_name(name), quoted_name(inside->path)),
                  "Add CASCADE to drop everything in it.");
    }
    remove(inside);
  }
  remove(object);
}

void StatementResolver::statement(const AddColumns& add) {
  Object changed = *target(add.table, {}, Access::exclusive).table;
  for (const ColumnDefinition& column : add.columns) {
    if (column.not_null)
      throw Fault(offset_, "DELTA_OPERATION_NOT_ALLOWED", "A column that is added to a table cannot be NOT NULL.");
    if (std::ranges::any_of(changed.columns, [&](const ColumnDefinition& each) {
          return equals_ignoring_case(each.name, column.name);
        })) {
      throw Fault(offset_, "FIELD_ALREADY_EXISTS",
                  fmt::format("{} already has a column `{}`.", quoted_name(changed.path), column.name));
    }
    plan_.steps.push_back(Sql(fmt::format("ALTER TABLE {} ADD COLUMN {} {}", changed.storage,
                                          column_at(changed.columns.size()), storage_type(column.type)))
                              .query(offset_));
    changed.columns.push_back(column);
  }
  plan_.dropped.push_back(changed.path);
  plan_.saved.push_back(std::make_shared<const Object>(std::move(changed)));
}

}  // namespace rowcall::sql
