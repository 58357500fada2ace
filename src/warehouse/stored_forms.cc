#include "warehouse/stored_forms.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/json.h"
#include "sql/syntax/parse.h"

namespace rowcall::warehouse {
namespace {

constexpr std::array<std::string_view, 7> kind_names{"catalog",  "schema",   "table", "view",
                                                     "variable", "function", "volume"};
constexpr std::array<std::string_view, 3> constraint_names{"check", "primary_key", "foreign_key"};

Json optional_text(const std::optional<std::string>& text) { return text ? Json(*text) : Json(); }

std::optional<std::string> optional_text(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<std::string>());
}

sql::Type read_type(const Json& json) { return sql::parse_type(json.get<std::string>(), 0); }

// Bit for bit, which JSON's own numbers and strings are not.
Json value_json(const sql::Value& value) {
  if (value.is_null) return {};
  Json items = Json::array();
  for (const sql::Value& item : value.items) items.push_back(value_json(item));
  return Json::array({static_cast<std::int64_t>(value.integer >> 64), static_cast<std::uint64_t>(value.integer),
                      std::bit_cast<std::uint64_t>(value.real), sql::to_hex(value.text), std::move(items)});
}

sql::Value read_value(const Json& json) {
  if (json.is_null()) return {};
  sql::Value value{.integer = sql::Int128{json.at(0).get<std::int64_t>()} << 64 | json.at(1).get<std::uint64_t>(),
                   .real = std::bit_cast<double>(json.at(2).get<std::uint64_t>()),
                   .is_null = false,
                   .text = sql::from_hex(json.at(3).get<std::string>())};
  for (const Json& item : json.at(4)) value.items.push_back(read_value(item));
  return value;
}

Json code_json(const sql::Code& code) {
  Json arguments = Json::object();
  for (const auto& [name, argument] : code.arguments) {
    arguments[name] = {{"hex", argument.text ? Json(sql::to_hex(*argument.text)) : Json()}, {"type", argument.type}};
  }
  return {{"text", code.text}, {"arguments", std::move(arguments)}};
}

sql::Code read_code(const Json& json) {
  sql::Code code{json.at("text")};
  for (const auto& [name, argument] : json.at("arguments").items()) {
    const auto digits = optional_text(argument.at("hex"));
    code.arguments[name] = {digits ? std::optional(sql::from_hex(*digits)) : std::nullopt, argument.at("type")};
  }
  return code;
}

Json columns_json(const std::vector<sql::ColumnDefinition>& columns) {
  Json list = Json::array();
  for (const sql::ColumnDefinition& column : columns) {
    Json& json = list.emplace_back(Json{{"name", column.name},
                                        {"type", to_string(column.type)},
                                        {"not_null", column.not_null},
                                        {"max_length", column.max_length},
                                        {"comment", optional_text(column.comment)}});
    if (column.default_value) json["default"] = code_json(*column.default_value);
    if (column.generation) json["generation"] = code_json(*column.generation);
    if (const auto& identity = column.identity)
      json["identity"] = {{"start", identity->start}, {"step", identity->step}, {"always", identity->is_always}};
  }
  return list;
}

std::vector<sql::ColumnDefinition> read_columns(const Json& list) {
  std::vector<sql::ColumnDefinition> columns;
  for (const Json& json : list) {
    sql::ColumnDefinition column{json.at("name"), read_type(json.at("type")), json.at("not_null"),
                                 json.at("max_length"), optional_text(json.at("comment"))};
    if (json.contains("default")) column.default_value = read_code(json.at("default"));
    if (json.contains("generation")) column.generation = read_code(json.at("generation"));
    if (const auto identity = json.find("identity"); identity != json.end())
      column.identity = {identity->at("start"), identity->at("step"), identity->at("always")};
    columns.push_back(std::move(column));
  }
  return columns;
}

template <typename Enum>
Enum read_name(const auto& names, const Json& json) {
  return static_cast<Enum>(std::ranges::find(names, json.get<std::string>()) - names.begin());
}

}  // namespace

std::string stored_form(const sql::Object& object) {
  Json json{{"kind", kind_names.at(static_cast<std::size_t>(object.kind))},
            {"path", object.path},
            {"comment", optional_text(object.comment)},
            {"storage", object.storage},
            {"id", object.id},
            {"columns", columns_json(object.columns)},
            {"constraints", Json::array()},
            {"partition_columns", object.partition_columns},
            {"cluster_columns", object.cluster_columns},
            {"properties", object.properties},
            {"loads", object.loads},
            {"created", object.created_micros},
            {"altered", object.altered_micros}};
  for (const sql::Constraint& constraint : object.constraints) {
    json["constraints"].push_back({{"form", constraint_names.at(static_cast<std::size_t>(constraint.form))},
                                   {"name", constraint.name},
                                   {"check", code_json(constraint.check)},
                                   {"columns", constraint.columns},
                                   {"parent", constraint.parent}});
  }
  if (const sql::ViewQuery& view = object.view; !view.text.empty()) {
    json["view"] = code_json({view.text, view.arguments});
    json["view"].update({{"schema", view.schema}, {"names", view.names}, {"time_zone", view.time_zone}});
  }
  if (object.kind == sql::ObjectKind::function)
    json.update({{"parameters", columns_json(object.parameters)}, {"returns", to_string(object.returns)}});
  return to_text(json);
}

sql::ObjectPtr read_object(std::string_view stored) {
  const Json json = parse_json(stored);
  sql::Object object{.kind = read_name<sql::ObjectKind>(kind_names, json.at("kind")),
                     .path = json.at("path"),
                     .comment = optional_text(json.at("comment")),
                     .columns = read_columns(json.at("columns")),
                     .storage = json.at("storage"),
                     .id = json.at("id"),
                     .partition_columns = json.at("partition_columns"),
                     .cluster_columns = json.at("cluster_columns"),
                     .properties = json.at("properties").get<sql::Properties>(),
                     .loads = json.at("loads"),
                     .created_micros = json.at("created"),
                     .altered_micros = json.at("altered")};
  for (const Json& each : json.at("constraints")) {
    object.constraints.push_back({read_name<sql::Constraint::Form>(constraint_names, each.at("form")), each.at("name"),
                                  read_code(each.at("check")), each.at("columns"), each.at("parent")});
  }
  if (const auto view = json.find("view"); view != json.end()) {
    sql::Code code = read_code(*view);
    object.view = {std::move(code.text), std::move(code.arguments), view->at("schema"), view->at("names"),
                   view->at("time_zone")};
  }
  if (object.kind == sql::ObjectKind::function) {
    object.parameters = read_columns(json.at("parameters"));
    object.returns = read_type(json.at("returns"));
  }
  return std::make_shared<const sql::Object>(std::move(object));
}

std::string stored_form(const sql::SessionState& session) {
  Json json{{"schema", session.schema},
            {"time_zone", session.time_zone},
            {"merges_schemas", session.merges_schemas},
            {"overwrites_partitions", session.overwrites_partitions},
            {"settings", session.settings},
            {"variables", Json::array()},
            {"views", Json::array()}};
  for (const auto& [name, variable] : session.variables) {
    json["variables"].push_back({{"name", name},
                                 {"type", to_string(variable.type)},
                                 {"value", value_json(variable.value)},
                                 {"default", value_json(variable.default_value)}});
  }
  for (const auto& [name, view] : session.views) json["views"].push_back(stored_form(*view));
  return to_text(json);
}

sql::SessionState read_session(std::string_view stored) {
  const Json json = parse_json(stored);
  sql::SessionState session{.schema = json.at("schema"), .time_zone = json.at("time_zone")};
  session.merges_schemas = json.value("merges_schemas", false);
  session.overwrites_partitions = json.value("overwrites_partitions", false);
  session.settings = json.value("settings", sql::Properties{});
  for (const Json& variable : json.at("variables")) {
    session.variables[variable.at("name")] = {read_type(variable.at("type")), read_value(variable.at("value")),
                                              read_value(variable.at("default"))};
  }
  for (const Json& text : json.at("views")) {
    const sql::ObjectPtr view = read_object(text.get<std::string>());
    session.views[session_key(*view)] = view;
  }
  return session;
}

std::string stored_form(const Table& table) {
  Json json{{"columns", Json::array()}, {"rows", table.rows}, {"cut", table.cut}};
  for (const Column& column : table.columns) json["columns"].push_back({{"name", column.name}, {"type", column.type}});
  return to_text(json);
}

Table read_table(std::string_view stored) {
  const Json json = parse_json(stored);
  Table table{{}, json.at("rows"), json.at("cut")};
  for (const Json& column : json.at("columns")) table.columns.push_back({column.at("name"), column.at("type")});
  return table;
}

std::string stored_form(const Problem& problem) {
  const Place& place = problem.place;
  return to_text(Json::array(
      {problem.code, problem.message, place.file, place.line, place.column, problem.hint, problem.excerpt}));
}

Problem read_problem(std::string_view stored) {
  const Json json = parse_json(stored);
  return {json.at(0), json.at(1), {json.at(2), json.at(3), json.at(4)}, json.at(5), json.at(6)};
}

}  // namespace rowcall::warehouse
