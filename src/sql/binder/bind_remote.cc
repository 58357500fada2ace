// Reading and writing the tables of other databases.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/privileges.h"
#include "sql/binder/remotes.h"
#include "sql/binder/statements.h"
#include "sql/plan/coercion.h"

namespace rowcall::sql {
namespace {

using Want = RemoteRequest::Want;
using Mode = RemoteWrite::Mode;

// Those that say what is read, and how. No statement may send a connection's login to another place.
bool is_for_one_read(std::string_view name) {
  return Token{TokenKind::word, name}.is_one_of(
      "FETCHSIZE PARTITIONCOLUMN LOWERBOUND UPPERBOUND NUMPARTITIONS QUERYTIMEOUT");
}

Remote remote_query_of(Binder& binder, const From::Function& call) {
  const Offset offset = call.name.offset;
  if (call.arguments.empty() || call.arguments[0]->operation == "=>")
    throw wrong_argument_count(offset, "remote_query takes the name of a connection, and then named options.");
  const std::string name = bind_constant(binder, *call.arguments[0], Kind::string, "The connection").text;
  Remote remote{.connection = binder.require_object({{{name}}, offset}, ObjectKind::connection, Access::read)->path[1]};
  need(binder, "USE CONNECTION", {connections_folder, remote.connection}, offset);
  for (const ExpressionPtr& argument : std::span(call.arguments).subspan(1)) {
    if (argument->operation != "=>")
      throw Fault(argument->offset, "UNEXPECTED_POSITIONAL_ARGUMENT", "The options of remote_query have names.");
    const std::string key = to_lower(argument->name.pieces[0].text);
    if (!is_for_one_read(key) && key != "query" && key != "dbtable" && key != "database") {
      throw Fault(argument->offset, "PARAMETER_NOT_SUPPORTED_FOR_REMOTE_QUERY_FUNCTION",
                  fmt::format("remote_query has no option `{}`.", argument->name.pieces[0].text));
    }
    if (!remote.options.emplace(key, bind_constant(binder, *argument->operands[0], Kind::string, "An option").text)
             .second)
      throw Fault(argument->offset, "DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT", fmt::format("`{}` is given twice.", key));
  }
  return remote;
}

// load_remote(format, map of options, predicate...)
Remote frame_source_of(Binder& binder, const From::Function& call) {
  need(binder, "SELECT", any_file_path, call.name.offset);
  const std::vector<ExpressionPtr>& given = call.arguments;
  if (given.size() < 2)
    throw wrong_argument_count(call.name.offset, "load_remote takes a format and a map of options.");
  Remote remote{to_lower(bind_constant(binder, *given[0], Kind::string, "The format").text)};
  for (const Value& entry :
       bind_constant(binder, *given[1], Type::map(Kind::string, Kind::string), "The options").items)
    remote.options[to_lower(entry.items[0].text)] = entry.items[1].text;
  for (const ExpressionPtr& predicate : std::span(given).subspan(2))
    remote.predicates.push_back(bind_constant(binder, *predicate, Kind::string, "A predicate").text);
  need_to_address(binder, remote, call.name.offset);
  return remote;
}

bool is_restricted(const Binder& binder, const Remote& remote) {
  const ObjectPtr connection = binder.catalog.find({connections_folder, remote.connection});
  return remote.is_restricted || (connection && connection->remote->is_restricted);
}

void write_stand_in(Binder& binder, const Name& table, const Remote& target, Mode mode, const QueryPtr& rows) {
  const auto truncates = target.options.find("truncate");
  Create created{.kind = ObjectKind::table, .name = table, .if_not_exists = mode == Mode::ignore, .query = rows};
  const bool exists = binder.catalog.find(binder.path(table, ObjectKind::table)) != nullptr;
  created.or_replace = mode == Mode::overwrite &&
                       (truncates == target.options.end() || !equals_ignoring_case(truncates->second, "true"));
  for (const char* name : {"createTableColumnTypes", "createTableOptions"}) {
    if ((!exists || created.or_replace) && target.options.contains(to_lower(name)))
      throw unsupported(binder.offset, fmt::format("the option {} where a catalog stands in for the database", name));
  }
  if (!exists || mode <= Mode::ignore || created.or_replace) return bind_statement(binder, created);
  insert_rows(binder, {.table = table, .query = rows, .overwrite = mode == Mode::overwrite, .by_name = true});
}

}  // namespace

const FoundRemote& ask_remote(Binder& binder, Want want, const Remote& remote, Offset offset) {
  binder.is_for_one_run = true;
  const FoundRemote* found = nullptr;
  try {
    found = binder.catalog.remote({want, remote});
  } catch (const Error& error) {
    throw Fault(offset, error.problem());
  }
  if (found == nullptr) throw unsupported(offset, "another database here");
  return *found;
}

BoundQuery bind_remote(Binder& binder, const Remote& remote, Offset offset) {
  const FoundRemote& found = ask_remote(binder, Want::table, remote, offset);
  return found.table ? whole_table(binder, found.table, offset) : stand_in_rows(binder, remote, found, offset);
}

BoundQuery remote_rows(Binder& binder, const Object& table, const Properties& options, Offset offset) {
  Remote remote = *table.remote;
  for (const auto& [key, value] : options) {
    if (!is_for_one_read(key)) throw unsupported(offset, fmt::format("the option {} on a table that is read", key));
    if (equals_ignoring_case(key, "fetchSize")) continue;
    need_admin(binder, "change how a table of another database is read", offset);
    remote.options[to_lower(key)] = value;
  }
  // A catalog that stands in for the database is read as an administrator only if one has defined the table.
  const Temporarily rights(binder.rights, is_restricted(binder, remote) ? binder.rights : all_rights(binder));
  const BoundFrom source = as_source(binder, bind_remote(binder, remote, offset));
  const std::vector<Field> found = fields_of(source.columns);
  BoundList outputs;
  for (const ColumnDefinition& column : table.columns) {
    const std::size_t index = index_of(found, column.name);
    if (index == found.size() || found[index].type != column.type ||
        found[index].type.padding() != column.type.padding()) {
      throw Fault(offset, "INCOMPATIBLE_VIEW_SCHEMA_CHANGE",
                  fmt::format("The database has no {} column `{}` for {}.", to_string(column.type), column.name,
                              quoted_name(table.path)),
                  "Create the table again, with no list of columns.");
    }
    outputs.push_back(source.columns[index].expr);
  }
  return {node(logical::Select{outputs, source.from}, offset), fields_of(table.columns)};
}

BoundQuery remote_function(Binder& binder, const std::string& name, const From::Function& call) {
  const Remote remote = name == "remote_query" ? remote_query_of(binder, call) : frame_source_of(binder, call);
  return bind_remote(binder, remote, call.name.offset);
}

void bind_statement(Binder& binder, const SaveRemote& save) {
  const Offset offset = binder.offset;
  const Mode mode = save.mode == "append"      ? Mode::append
                    : save.mode == "overwrite" ? Mode::overwrite
                    : save.mode == "ignore"    ? Mode::ignore
                                               : Mode::error;
  Remote target = save.target;
  need(binder, "MODIFY", any_file_path, offset);
  need_to_address(binder, target, offset);
  const FoundRemote& found = ask_remote(binder, Want::address, target, offset);
  if (!found.stand_in.empty()) {
    const std::optional<Name> table = stand_in_name(binder, target, found, offset);
    if (!table) throw Fault(offset, "INVALID_OPTION_VALUE", "A write needs the name of a table as its dbtable.");
    return write_stand_in(binder, *table, target, mode, save.query);
  }
  BoundQuery rows = bind_query(binder, *save.query);
  RemoteWrite write{target, mode, definitions_of(rows.columns)};
  check_column_names(write.columns, offset);
  for (ColumnDefinition& column : write.columns) column.not_null = std::ranges::count(save.not_null, column.name) > 0;
  binder.plan.query = std::move(rows.query);
  binder.plan.columns = std::move(rows.columns);
  binder.plan.remote_write = std::make_shared<const RemoteWrite>(std::move(write));
}

void insert_remote(Binder& binder, const Insert& insert, const Object& table) {
  const Offset offset = insert.table.offset;
  if (!insert.partition.empty() || insert.replaces_some())
    throw unsupported(offset, "PARTITION or REPLACE on a table in another database");
  const FoundRemote& found = ask_remote(binder, Want::address, *table.remote, offset);
  if (const auto local = found.stand_in.empty() ? std::nullopt : stand_in_name(binder, *table.remote, found, offset)) {
    Insert redirected = insert;
    redirected.table = *local;
    return insert_rows(binder, redirected);
  }
  const BoundFrom source = as_source(binder, bind_query(binder, *insert.query));
  std::vector<std::string> names = mapped(insert.columns, [&](const Name& each) { return binder.parts(each).back(); });
  if (insert.by_name) names = mapped(source.columns, &Binding::name);
  if (names.empty()) names = mapped(table.columns, &ColumnDefinition::name);
  if (names.size() != source.columns.size()) {
    throw Fault(insert.query->offset,
                fmt::format("INSERT_COLUMN_ARITY_MISMATCH.{}_DATA_COLUMNS",
                            names.size() < source.columns.size() ? "TOO_MANY" : "NOT_ENOUGH"),
                fmt::format("The insert into {} needs {} in each row, but has {}.", quoted_name(table.path),
                            counted(std::ssize(names), "value"), source.columns.size()));
  }
  check_column_names(mapped(names, [](const std::string& name) { return ColumnDefinition{name}; }), offset);
  // As in Spark, a column that is not named gets NULL, and not the database's default.
  BoundList row =
      mapped(table.columns, [](const ColumnDefinition& column) { return literal(column.type.unpadded(), {}); });
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::size_t index = require_column(table, names[i], offset);
    row[index] = stored_value(source.columns[i].expr, table.columns[index], Write::insert);
  }
  binder.plan.query = node(logical::Select{row, source.from}, offset);
  binder.plan.columns = fields_of(table.columns);
  binder.plan.remote_write = std::make_shared<const RemoteWrite>(
      RemoteWrite{*table.remote, insert.overwrite ? Mode::overwrite : Mode::append, table.columns});
}

}  // namespace rowcall::sql
