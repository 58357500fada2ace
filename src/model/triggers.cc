#include "model/triggers.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/address.h"
#include "base/files.h"
#include "base/json_text.h"
#include "base/text.h"
#include "model/document_builder.h"
#include "model/task_settings.h"

namespace rowcall::model {
namespace {

using Kind = Trigger::Kind;

class TriggerReader {
 public:
  explicit TriggerReader(Report& report) : report_(report), fields_(report) {}

  Trigger read(Node& settings) {
    static constexpr std::string_view statuses[] = {"UNPAUSED", "PAUSED"};
    trigger_.summary = settings.key;
    if (fields_.map(&settings) != nullptr) {
      trigger_.is_paused = fields_.choice(settings.find("pause_status"), statuses) == 1;
      if (settings.key == "schedule") {
        read_schedule(settings);
      } else if (settings.key == "trigger") {
        read_trigger(settings);
      } else {
        fields_.check_names(settings, {"pause_status"}, {"task_retry_mode"});
        trigger_.kind = Kind::continuous;
        trigger_.settings_json = R"({"continuous":{}})";
      }
    }
    trigger_.refusal = fields_.take_lack();
    if (trigger_.refusal) {
      Problem warning = *trigger_.refusal;
      warning.message += fmt::format(", so this {} can be deployed only while it is paused", settings.key);
      report_.add(std::move(warning));
      trigger_.refusal->severity = Severity::error;
    }
    return std::move(trigger_);
  }

 private:
  void unsupported(Spot spot, std::string message, std::string hint = {}) {
    fields_.lack(problem_at(spot, "UNSUPPORTED_TRIGGER", std::move(message), std::move(hint), Severity::warning));
  }

  template <class Parse>
  void parse_at(const Node* text, Parse parse) {
    try {
      if (text != nullptr) parse(text->text);
    } catch (const Error& error) {
      report_.error(text->spot, error.problem().code, error.problem().message, error.problem().hint);
    }
  }

  void read_schedule(Node& settings) {
    fields_.check_names(settings, {"pause_status", "quartz_cron_expression", "timezone_id"});
    const Node* expression = fields_.text(fields_.required(settings, "quartz_cron_expression"));
    const Node* zone_name = fields_.text(fields_.required(settings, "timezone_id"));
    const TimeZone* zone = &TimeZone::utc();
    parse_at(zone_name, [&](const std::string& text) { zone = &schedule_zone(trim(text)); });
    parse_at(expression, [&](const std::string& text) { trigger_.cron.emplace(text, *zone); });
    if (!trigger_.cron || zone_name == nullptr) return;
    if (!trigger_.cron->next_after(0)) report_.warn(expression->spot, "NO_EFFECT", "no date fits this schedule");
    trigger_.summary = fmt::format("{} {}", trim(expression->text), zone_name->text);
    trigger_.settings_json = fmt::format(R"({{"schedule":{{"quartz_cron_expression":{},"timezone_id":{}}}}})",
                                         json_quote(expression->text), json_quote(zone_name->text));
  }

  void read_trigger(Node& settings) {
    fields_.check_names(settings, {"pause_status", "periodic", "file_arrival", "table_update", "table", "model"});
    std::vector<Node*> kinds;
    for (const std::string_view name : {"periodic", "file_arrival", "table_update", "table", "model"}) {
      if (Node* found = settings.find(name)) kinds.push_back(found);
    }
    if (kinds.size() > 1) {
      return report_.error(kinds[1]->name_spot(), "INVALID_VALUE",
                           fmt::format("a trigger cannot have both {} and {}", kinds[0]->key, kinds[1]->key));
    }
    if (kinds.empty() || kinds[0]->key == "model") {
      return unsupported(settings.name_spot(), "Rowcall fires only periodic, file_arrival and table_update triggers");
    }
    Node& kind = *kinds[0];
    if (fields_.map(&kind) == nullptr) return;
    const std::string members = kind.key == "periodic"       ? read_periodic(kind)
                                : kind.key == "file_arrival" ? read_file_arrival(kind)
                                                             : read_table_update(kind);
    trigger_.settings_json = fmt::format(R"({{"trigger":{{"{}":{{{}}}}}}})", kind.key, members);
  }

  // These three give the members of their `settings_json`.
  std::string read_periodic(Node& settings) {
    static constexpr std::string_view units[] = {"MINUTES", "HOURS", "DAYS", "WEEKS"};
    static constexpr Millis unit_minutes[] = {1, 60, 1440, 10'080};
    fields_.check_names(settings, {"interval", "unit"});
    const std::int64_t count = fields_.integer(fields_.required(settings, "interval"), 1, 100'000).value_or(1);
    const std::size_t unit = fields_.choice(fields_.required(settings, "unit"), units).value_or(0);
    trigger_.kind = Kind::periodic;
    trigger_.interval_ms = count * unit_minutes[unit] * 60'000;
    trigger_.summary = "every " + counted(count, to_lower(units[unit].substr(0, units[unit].size() - 1)));
    return fmt::format(R"("interval":{},"unit":"{}")", count, units[unit]);
  }

  std::string read_file_arrival(Node& settings) {
    fields_.check_names(settings, {"url", "min_time_between_triggers_seconds", "wait_after_last_change_seconds"});
    trigger_.kind = Kind::file_arrival;
    if (const Node* url = fields_.text(fields_.required(settings, "url"))) read_location(*url);
    trigger_.summary = "files in " + trigger_.url;
    return fmt::format(R"("url":{},{})", json_quote(trigger_.url), read_timers(settings));
  }

  void read_location(const Node& url) {
    std::string_view path = trigger_.url = url.text;
    if (path.starts_with("dbfs:/Volumes/") || path.starts_with("file:/")) path.remove_prefix(5);
    if (path.starts_with("///")) path.remove_prefix(2);
    const std::string scheme = to_lower(path.substr(0, path.find(":/")));
    const bool is_address = scheme == "dbfs" || Address::is_cloud_scheme(scheme);
    if (!is_address && (!path.starts_with('/') || path.starts_with("//"))) {
      return unsupported(
          url.spot, fmt::format("Rowcall cannot watch '{}'", first_characters(url.text, 200)),
          "name a folder in /Volumes/CATALOG/SCHEMA/VOLUME, in cloud storage, or an absolute one on this machine");
    }
    if (path.find_first_of(std::string_view("*?\0", 3)) != std::string_view::npos ||
        std::ranges::count(fs::path(path), fs::path("..")) > 0) {
      return report_.error(url.spot, "INVALID_VALUE", "'url' must name one folder, with no wildcard and no '..'");
    }
    if (is_address) return read_address(url);
    trigger_.folder = fs::path(path).lexically_normal();
    if (!trigger_.folder.starts_with("/Volumes/"))
      report_.not_portable(url.spot, "PATH_NOT_PORTABLE", "Databricks cannot watch a folder of this machine");
  }

  void read_address(const Node& url) {
    try {
      const Address address = Address::parse(url.text);
      trigger_.folder = address.shown();
      if (address.is_dbfs()) report_.not_portable(url.spot, "PATH_NOT_PORTABLE", "Databricks cannot watch DBFS");
    } catch (const Error& error) {
      report_.error(url.spot, "INVALID_VALUE", error.problem().message);
    }
  }

  std::string read_table_update(Node& settings) {
    static constexpr std::string_view conditions[] = {"ANY_UPDATED", "ALL_UPDATED"};
    constexpr std::size_t tables_max = 1000;
    constexpr std::size_t databricks_tables_max = 10;
    fields_.check_names(
        settings, {"table_names", "condition", "min_time_between_triggers_seconds", "wait_after_last_change_seconds"});
    trigger_.kind = Kind::table_update;
    trigger_.needs_every_table = fields_.choice(settings.find("condition"), conditions) == 1;
    Node* list = fields_.required(settings, "table_names");
    std::set<std::string> tables;
    for (Node& name : fields_.elements(list)) {
      if (fields_.text(&name) == nullptr) continue;
      std::string table = to_lower(trim(name.text));
      std::erase(table, '`');
      const std::vector<std::string> parts = split(table, '.');
      if (parts.size() != 3 || std::ranges::count(parts, "") > 0 || table.find_first_of(" ,") != std::string::npos) {
        report_.error(name.spot, "INVALID_VALUE",
                      fmt::format("'{}' is not of the form catalog.schema.table", first_characters(name.text, 200)));
      }
      tables.insert(std::move(table));
    }
    if (list != nullptr && list->is_list() && (list->children.empty() || tables.size() > tables_max)) {
      report_.error(list->name_spot(), "INVALID_VALUE", "'table_names' must name from 1 to 1,000 tables");
    } else if (list != nullptr && tables.size() > databricks_tables_max) {
      report_.not_portable(list->name_spot(), "OVER_DATABRICKS_LIMIT", "Databricks allows 10 tables in a trigger");
    }
    trigger_.tables.assign(tables.begin(), tables.end());
    trigger_.summary = "changes to " + join(trigger_.tables, trigger_.needs_every_table ? " and " : " or ");
    std::vector<std::string> quoted;
    std::ranges::transform(tables, std::back_inserter(quoted), json_quote);
    return fmt::format(R"("table_names":{},"condition":"{}",{})", json_array(quoted),
                       conditions[trigger_.needs_every_table ? 1 : 0], read_timers(settings));
  }

  std::string read_timers(Node& settings) {
    const auto seconds = [&](Node* timer) {
      const std::int64_t value = fields_.integer(timer, 0, timeout_seconds_max).value_or(0);
      if (value > 0 && value < 60)
        report_.not_portable(timer->spot, "OVER_DATABRICKS_LIMIT", "Databricks needs at least 60 seconds here");
      return value;
    };
    trigger_.rest_ms = 1000 * seconds(settings.find("min_time_between_triggers_seconds"));
    trigger_.quiet_ms = 1000 * seconds(settings.find("wait_after_last_change_seconds"));
    return fmt::format(R"("min_time_between_triggers_seconds":{},"wait_after_last_change_seconds":{})",
                       trigger_.rest_ms / 1000, trigger_.quiet_ms / 1000);
  }

  Report& report_;
  Fields fields_;
  Trigger trigger_;
};

}  // namespace

std::vector<Trigger> read_triggers(Node& settings, Report& report) {
  std::vector<Trigger> triggers;
  for (const std::string_view name : {"schedule", "trigger", "continuous"}) {
    if (Node* found = settings.find(name)) triggers.push_back(TriggerReader(report).read(*found));
  }
  if (settings.find("continuous") != nullptr && triggers.size() > 1) {
    report.error(settings["continuous"].name_spot(), "INVALID_VALUE",
                 "a continuous job cannot also have a schedule or a trigger", "keep one of them");
  }
  return triggers;
}

std::vector<Trigger> triggers_of(const std::string& settings_json) {
  const Source source("", settings_json);
  Report unused;
  Node settings = read_json(source, unused);
  std::vector<Trigger> triggers;
  for (const std::string_view name : {"schedule", "trigger", "continuous"}) {
    Node* found = settings.find(name);
    if (found == nullptr) continue;
    Report report;
    Trigger& trigger = triggers.emplace_back(TriggerReader(report).read(*found));
    // What only Databricks could fill in was stored as it was written, and is an error by now.
    for (const Problem& problem : report.problems()) {
      if (!trigger.refusal && problem.severity == Severity::error) trigger.refusal = problem;
    }
    if (trigger.refusal) trigger.refusal = {trigger.refusal->code, trigger.refusal->message, {}, trigger.refusal->hint};
  }
  return triggers;
}

}  // namespace rowcall::model
