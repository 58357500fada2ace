// SET and RESET.
#include <fmt/format.h>

#include "sql/resolve/statement_resolver.h"
#include "sql/settings.h"

namespace rowcall::sql {

void StatementResolver::statement(const Setting& setting) {
  const std::string& key = setting.key;
  const std::string meant = setting_named_in_sql(key);
  if (setting.shows()) {
    const TextMap shown = key.empty() ? changed_settings(session_)
                                      : TextMap{{key, setting_value(session_, meant).value_or("<undefined>")}};
    std::vector<std::vector<Value>> rows;
    rows.reserve(shown.size());
    for (const auto& [name, value] : shown)
      rows.push_back({Value::of_text(name), Value::of_text(shown_setting(name, value))});
    give_rows({{"key", Kind::string}, {"value", Kind::string}}, std::move(rows));
    return;
  }
  if (setting.value && session_.variables.contains(to_lower(key.substr(key.starts_with("session.") ? 8 : 0)))) {
    throw Fault(offset_, "UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET",
                fmt::format("`{}` is a variable, and SET alone changes a setting.", key), "Write SET VAR.");
  }
  if (kind_of_setting(meant) == SettingKind::tuning)
    plan_.notes.push_back(fmt::format("The setting {} changes nothing in Rowcall", key));
  plan_.change_session = [meant, value = setting.value](SessionState& session, const auto&) {
    if (value) return change_setting(session, meant, *value);
    meant.empty() ? reset_settings(session) : reset_setting(session, meant);
  };
}

}  // namespace rowcall::sql
