// Connections and foreign catalogs. The catalog keeps only those two: each statement asks the database for the rest.
#include <algorithm>

#include <fmt/format.h>

#include "base/passwords.h"
#include "base/text.h"
#include "sql/binder/privileges.h"
#include "sql/binder/remotes.h"

namespace rowcall::sql {
namespace {

using Want = RemoteRequest::Want;

// The schemas and tables at or under the path.
std::vector<Object> foreign_objects(Binder& binder, const Object& catalog, const Path& path, bool with_columns) {
  Remote remote = *catalog.remote;
  remote.table.assign(path.begin() + 1, path.end());
  const FoundRemote& found = ask_remote(binder, with_columns ? Want::definitions : Want::names, remote, binder.offset);
  std::vector<Object> objects = found.listed;
  if (!found.stand_in.empty()) {
    const Temporarily rights(binder.rights, all_rights(binder));
    binder.require({found.stand_in[0]}, Access::read, binder.offset);
    for (const ObjectPtr& local : binder.catalog.descendants({found.stand_in[0]})) {
      const Path inside(local->path.begin() + 1, local->path.end());
      if (inside.size() < 3 && std::ranges::mismatch(remote.table, inside).in1 == remote.table.end())
        objects.push_back({.path = inside, .columns = definitions_of(fields_of(local->columns))});
    }
  }
  for (Object& object : objects) {
    object.kind = object.path.size() == 1 ? ObjectKind::schema : ObjectKind::view;
    object.remote = catalog.remote;
    object.remote->format = found.format;
    object.remote->table = object.path;
    object.path = lower_case(object.path);
    object.path.insert(object.path.begin(), catalog.path[0]);
    object.is_read_only = true;
  }
  std::ranges::stable_sort(objects, {}, &Object::path);
  return objects;
}

}  // namespace

ObjectPtr foreign_catalog(const Binder& binder, const Path& path) {
  const ObjectPtr catalog = path.size() == 2 || path.size() == 3 ? binder.catalog.find({path[0]}) : nullptr;
  return catalog && catalog->remote ? catalog : nullptr;
}

ObjectPtr foreign_object(Binder& binder, const Object& catalog, const Path& path) {
  std::vector<Object> found = foreign_objects(binder, catalog, path, false);
  std::erase_if(found, [&](const Object& each) { return each.path != path; });
  if (found.empty()) return nullptr;
  if (found.size() > 1 && path.size() == 3) {
    throw Fault(binder.offset, "AMBIGUOUS_REFERENCE",
                fmt::format("{} could be {} or {}, since names in a catalog have no case.", quoted_name(path),
                            quoted_name(found[0].remote->table), quoted_name(found[1].remote->table)),
                "Read it with remote_query.");
  }
  const Temporarily rights(binder.rights, all_rights(binder));
  if (path.size() == 3 && found[0].columns.empty()) define_remote(binder, found[0], binder.offset);
  return share(std::move(found[0]));
}

std::vector<ObjectPtr> listed_under(Binder& binder, const Path& path, bool with_columns) {
  const ObjectPtr catalog = path.empty() ? nullptr : binder.catalog.find({path[0]});
  if (!catalog || !catalog->remote) return only_visible(binder, binder.catalog.descendants(path));
  std::vector<ObjectPtr> inside;
  for (Object& object : foreign_objects(binder, *catalog, path, with_columns)) {
    if (object.path.size() > path.size()) inside.push_back(share(std::move(object)));
  }
  return only_visible(binder, std::move(inside));
}

void define_remote(Binder& binder, Object& object, Offset offset) {
  Remote& remote = *object.remote;
  if (remote.format == "org.apache.spark.sql.jdbc") remote.format = "jdbc";
  if (object.kind == ObjectKind::view && remote.connection.empty()) need(binder, "SELECT", any_file_path, offset);
  if (object.kind != ObjectKind::catalog) need_to_address(binder, remote, offset);
  if (object.kind == ObjectKind::catalog) {
    need(binder, "CREATE FOREIGN CATALOG", {connections_folder, remote.connection}, offset);
    // Any other could send the connection's login to another place.
    for (const auto& [key, value] : remote.options) {
      if (key != "database" && key != "tinyint1isbit")
        throw unsupported(offset, fmt::format("the option {} of a foreign catalog", key));
    }
    if (!remote.secrets.empty()) throw unsupported(offset, "a secret as an option of a foreign catalog");
  }
  if (object.kind != ObjectKind::view) {
    Remote checked = remote;
    if (object.kind == ObjectKind::connection) checked.connection = object.path[1];
    return void(ask_remote(binder, Want::address, checked, offset));
  }
  const std::vector<Field> found = bind_remote(binder, remote, offset).columns;
  const auto is_alike = [](const ColumnDefinition& given, const Field& field) {
    return equals_ignoring_case(given.name, field.name) && given.type == field.type;
  };
  if (!object.columns.empty() && !std::ranges::equal(object.columns, found, is_alike)) {
    throw Fault(offset, "DATA_SOURCE_TABLE_SCHEMA_MISMATCH",
                fmt::format("The database gives other columns: {}.", to_string(Type::nested(Kind::structure, found))),
                "Leave the list of columns out, or give the option customSchema.");
  }
  object.columns = definitions_of(found);
}

void check_connection_is_unused(Binder& binder, const Object& connection, Offset offset) {
  for (const ObjectPtr& each : binder.catalog.descendants({})) {
    if (each->kind != ObjectKind::catalog || !each->remote || each->remote->connection != connection.path[1]) continue;
    throw Fault(offset, "CONNECTION_IN_USE",
                fmt::format("The foreign catalog `{}` uses the connection `{}`.", each->path[0], connection.path[1]),
                "Drop that catalog first.");
  }
}

Properties shown_options(const Remote& remote) {
  Properties shown;
  for (const auto& [key, value] : remote.options) {
    const bool is_harmless = Token{TokenKind::word, key}.is_one_of(
        "HOST PORT DATABASE DBTABLE QUERY DRIVER FETCHSIZE PARTITIONCOLUMN LOWERBOUND UPPERBOUND NUMPARTITIONS "
        "CUSTOMSCHEMA");
    shown[key] = is_harmless ? without_passwords(value) : "*********(redacted)";
  }
  for (const auto& [key, secret] : remote.secrets) shown[key] = "*********(redacted)";
  return shown;
}

}  // namespace rowcall::sql
