#include "tasks/settings.h"

#include <fmt/format.h>

#include "sql/settings.h"

namespace rowcall::tasks {

Json answer_for_settings(std::string_view kind, const nlohmann::json& request, Context& context) {
  sql::SessionState& state = context.state();
  if (kind == "setting.all") return sql::all_settings(state);
  if (kind == "setting.get") {
    Json values = Json::array();
    for (const std::string key : request.at("keys")) {
      const auto value = sql::setting_value(state, key);
      values.push_back(value ? Json(*value) : Json());
    }
    return values;
  }
  const std::string key = request.at("key");
  if (kind == "setting.set") {
    sql::change_setting(state, key, request.at("value").get<std::string>());
  } else {
    sql::unset_setting(state, key);
  }
  return nullptr;
}

std::string paste_values(std::string_view text, const Place& origin, WrittenIn written_in, Context& context) {
  if (text.find('$') == std::string_view::npos) return std::string(text);
  const sql::SessionState& state = context.state();
  const bool is_cell = written_in == WrittenIn::sql_cell;
  const bool is_on = equals_ignoring_case(trim(*sql::setting_value(state, "spark.sql.variable.substitute")), "true");
  const auto widget = [&](const std::string& name) {
    return is_cell || (is_on && !sql::setting_value(state, name)) ? context.widgets.find(name) : std::nullopt;
  };
  std::string pasted = paste_widgets(text, origin, widget, is_cell ? BareNames::are_widgets : BareNames::stay);
  if (context.cluster != nullptr || !is_on) return pasted;

  const auto setting = [&](const std::string& name) {
    auto value = sql::setting_value(state, name);
    if (!value)
      context.outcome.warn(fmt::format("no widget or setting fills ${{{}}}, so it is empty, as in Spark", name));
    return value;
  };
  const auto variable = [&](const std::string& name) -> std::optional<std::string> {
    const TextMap environment = context.environment();
    const auto found = environment.find(name);
    return found == environment.end() ? std::nullopt : std::optional(found->second);
  };
  const auto without_secrets = [&](std::string_view value) { return context.secrets_read.redact(value); };
  try {
    return paste_settings(pasted, {setting, variable, without_secrets});
  } catch (const Error& error) {
    throw sql::locate(error.problem(), 0, text, origin);
  }
}

}  // namespace rowcall::tasks
