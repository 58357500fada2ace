#include "warehouse/stored_forms.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/json.h"
#include "sql/syntax/parse.h"

namespace rowcall::warehouse {
namespace {

constexpr std::array<std::string_view, 4> kind_names{"catalog", "schema", "table", "view"};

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

Json view_json(const sql::ViewQuery& view) {
  Json arguments = Json::object();
  for (const auto& [name, argument] : view.arguments) {
    arguments[name] = {{"hex", argument.text ? Json(sql::to_hex(*argument.text)) : Json()}, {"type", argument.type}};
  }
  return {{"text", view.text}, {"arguments", std::move(arguments)}, {"schema", view.schema}, {"names", view.names}};
}

sql::ViewQuery read_view(const Json& json) {
  sql::ViewQuery view{json.at("text"), {}, json.at("schema"), json.at("names")};
  for (const auto& [name, argument] : json.at("arguments").items()) {
    const auto digits = optional_text(argument.at("hex"));
    view.arguments[name] = {digits ? std::optional(sql::from_hex(*digits)) : std::nullopt, argument.at("type")};
  }
  return view;
}

}  // namespace

std::string stored_form(const sql::Object& object) {
  Json json{{"kind", kind_names.at(static_cast<std::size_t>(object.kind))},
            {"path", object.path},
            {"comment", optional_text(object.comment)},
            {"storage", object.storage},
            {"columns", Json::array()}};
  for (const sql::ColumnDefinition& column : object.columns) {
    json["columns"].push_back({{"name", column.name},
                               {"type", to_string(column.type)},
                               {"not_null", column.not_null},
                               {"max_length", column.max_length},
                               {"comment", optional_text(column.comment)}});
  }
  if (object.kind == sql::ObjectKind::view) json["view"] = view_json(object.view);
  return to_text(json);
}

sql::ObjectPtr read_object(std::string_view stored) {
  const Json json = parse_json(stored);
  const auto kind = std::ranges::find(kind_names, json.at("kind").get<std::string>()) - kind_names.begin();
  sql::Object object{
      static_cast<sql::ObjectKind>(kind), json.at("path"), optional_text(json.at("comment")), {}, json.at("storage")};
  for (const Json& column : json.at("columns")) {
    object.columns.push_back({column.at("name"), read_type(column.at("type")), column.at("not_null"),
                              column.at("max_length"), optional_text(column.at("comment"))});
  }
  if (json.contains("view")) object.view = read_view(json.at("view"));
  return std::make_shared<const sql::Object>(std::move(object));
}

std::string stored_form(const sql::SessionState& session) {
  Json json{{"schema", session.schema}, {"variables", Json::array()}, {"views", Json::array()}};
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
  sql::SessionState session{json.at("schema")};
  for (const Json& variable : json.at("variables")) {
    session.variables[variable.at("name")] = {read_type(variable.at("type")), read_value(variable.at("value")),
                                              read_value(variable.at("default"))};
  }
  for (const Json& text : json.at("views")) {
    const sql::ObjectPtr view = read_object(text.get<std::string>());
    session.views[view->path[0]] = view;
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

}  // namespace rowcall::warehouse
