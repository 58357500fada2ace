#include "warehouse/stored_script.h"

#include "base/json.h"
#include "warehouse/stored_forms.h"

namespace rowcall::warehouse {
namespace {

std::string stored_variables(sql::Variables variables) {
  return stored_form(sql::SessionState{.variables = std::move(variables)});
}

sql::Variables read_variables(const Json& json) { return read_session(json.get<std::string>()).variables; }

Json condition_json(const sql::Condition& raised) {
  return {{"name", raised.name},
          {"sql_state", raised.sql_state},
          {"message", raised.message},
          {"hint", raised.hint},
          {"offset", raised.offset},
          {"line", raised.line},
          {"arguments", raised.arguments ? Json(*raised.arguments) : Json()}};
}

sql::Condition read_condition(const Json& json) {
  sql::Condition raised{json.at("name"), json.at("sql_state"), json.at("message"),
                        json.at("hint"), json.at("offset"),    json.at("line")};
  if (!json.at("arguments").is_null()) json.at("arguments").get_to(raised.arguments.emplace());
  return raised;
}

}  // namespace

std::string stored_form(const sql::ScriptState& script) {
  Json frames = Json::array();
  for (const sql::Frame& frame : script.frames) {
    frames.push_back({{"opened_at", frame.opened_at},
                      {"label", frame.label},
                      {"variables", stored_variables(frame.variables)},
                      {"is_dynamic", frame.is_dynamic},
                      {"has_rows", frame.rows != nullptr},
                      {"next_row", frame.next_row},
                      {"handled", frame.handled ? condition_json(*frame.handled) : Json()},
                      {"hides", frame.hides},
                      {"resume_at", frame.resume_at}});
  }
  return to_text(Json{{"next_step", script.next_step},
                      {"row_count", script.row_count ? Json(*script.row_count) : Json()},
                      {"frames", std::move(frames)}});
}

sql::ScriptState read_script(std::string_view stored) {
  const Json json = parse_json(stored);
  sql::ScriptState script{json.at("next_step")};
  if (!json.at("row_count").is_null()) script.row_count = json.at("row_count").get<std::int64_t>();
  for (const Json& frame : json.at("frames")) {
    script.frames.push_back({.opened_at = frame.at("opened_at"),
                             .label = frame.at("label"),
                             .variables = read_variables(frame.at("variables")),
                             .is_dynamic = frame.at("is_dynamic"),
                             .next_row = frame.at("next_row"),
                             .rows_have_receipt = frame.at("has_rows"),
                             .hides = frame.at("hides"),
                             .resume_at = frame.at("resume_at")});
    if (!frame.at("handled").is_null()) script.frames.back().handled = read_condition(frame.at("handled"));
  }
  return script;
}

std::optional<std::string> stored_new_rows(const sql::ScriptState& script) {
  sql::Variables by_depth;
  for (std::size_t depth = 0; depth < script.frames.size(); ++depth) {
    const sql::Frame& frame = script.frames[depth];
    if (frame.rows && !frame.rows_have_receipt) by_depth[std::to_string(depth)] = *frame.rows;
  }
  return by_depth.empty() ? std::nullopt : std::optional(stored_variables(std::move(by_depth)));
}

void read_rows(std::string_view stored, sql::ScriptState& script) {
  for (auto& [key, rows] : read_session(stored).variables) {
    const std::size_t depth = std::stoul(key);
    if (depth < script.frames.size() && script.frames[depth].rows_have_receipt && !script.frames[depth].rows)
      script.frames[depth].rows = std::make_shared<const sql::Variable>(std::move(rows));
  }
}

}  // namespace rowcall::warehouse
