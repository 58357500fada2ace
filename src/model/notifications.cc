#include "model/notifications.h"

#include <algorithm>
#include <array>

#include "model/document_builder.h"
#include "model/fields.h"

namespace rowcall::model {
namespace {

constexpr const char* on_overrun = "on_duration_warning_threshold_exceeded";

std::span<Node> entries_of(Node* list, Fields& fields) {
  constexpr std::size_t entries_max = 100;
  const std::span<Node> entries = fields.elements(list);
  if (entries.size() <= entries_max) return entries;
  fields.report().error(list->name_spot(), "LIMIT_EXCEEDED", "an event has more destinations than the limit of 100");
  return {};
}

std::vector<std::string> read_destinations(Node* list, Fields& fields) {
  constexpr std::size_t databricks_destinations_max = 3;
  Report& report = fields.report();
  const std::span<Node> entries = entries_of(list, fields);
  if (entries.size() > databricks_destinations_max)
    report.not_portable(list->name_spot(), "OVER_DATABRICKS_LIMIT", "Databricks allows 3 destinations for an event");
  std::vector<std::string> names;
  for (Node& entry : entries) {
    if (fields.map(&entry) == nullptr) continue;
    fields.check_names(entry, {"id"});
    const Node* id = fields.text(fields.required(entry, "id"));
    if (id != nullptr && id->text.find("://") != std::string::npos) {
      report.add({"INVALID_VALUE", "'id' must be a destination's name, not its URL", id->spot.place(),
                  "give the URL a name under 'destinations' in rowcall.yml"});
    } else if (id != nullptr && std::ranges::count(names, id->text) == 0) {
      names.push_back(id->text);
    }
  }
  return names;
}

// They are not checked here, since the local user's name often stands among them, and is no address.
std::vector<std::string> read_addresses(Node* list, Fields& fields) {
  std::set<std::string> addresses;
  for (Node& entry : entries_of(list, fields)) {
    if (fields.text(&entry) == nullptr) continue;
    for (const std::string& each : split(entry.text, ',')) addresses.emplace(trim(each));
  }
  addresses.erase("");
  return {addresses.begin(), addresses.end()};
}

template <typename Read>
Audience read_audience(Node& events, Read read, Fields& fields) {
  return {read(events.find("on_start"), fields), read(events.find("on_success"), fields),
          read(events.find("on_failure"), fields), read(events.find(on_overrun), fields), events.name_spot().place()};
}

Millis read_expected_time(Node& health, Fields& fields) {
  constexpr auto metrics =
      std::to_array<std::string_view>({"RUN_DURATION_SECONDS", "STREAMING_BACKLOG_BYTES", "STREAMING_BACKLOG_FILES",
                                       "STREAMING_BACKLOG_RECORDS", "STREAMING_BACKLOG_SECONDS"});
  constexpr auto operators = std::to_array<std::string_view>({"GREATER_THAN"});
  fields.check_names(health, {"rules"});
  Millis expected = 0;
  for (Node& rule : fields.elements(health.find("rules"))) {
    if (fields.map(&rule) == nullptr) continue;
    fields.check_names(rule, {"metric", "op", "value"});
    const auto metric = fields.choice(fields.required(rule, "metric"), metrics);
    fields.choice(fields.required(rule, "op"), operators);
    Node* value = fields.required(rule, "value");
    if (metric > 0U) fields.report().ignore(metrics.at(*metric), rule.spot);
    const Millis limit = metric == 0U ? 1000 * fields.integer(value, 0, INT32_MAX).value_or(0) : 0;
    if (limit > 0) expected = expected == 0 ? limit : std::min(expected, limit);
  }
  return expected;
}

}  // namespace

std::set<std::string> Audience::all() const {
  std::set<std::string> names;
  for (const auto* some : {&on_start, &on_success, &on_failure, &on_overrun}) names.insert(some->begin(), some->end());
  return names;
}

Notifications read_notifications(Node& settings, Report& report) {
  Fields fields(report);
  Notifications read;
  auto& [webhooks, emails, expected_ms] = read;
  if (Node* events = fields.map(settings.find("webhook_notifications"))) {
    fields.check_names(*events, {"on_start", "on_success", "on_failure", on_overrun},
                       {"on_streaming_backlog_exceeded"});
    webhooks = read_audience(*events, read_destinations, fields);
  }
  if (Node* events = fields.map(settings.find("email_notifications"))) {
    fields.check_names(*events, {"on_start", "on_success", "on_failure", on_overrun, "no_alert_for_skipped_runs"},
                       {"on_streaming_backlog_exceeded"});
    emails = read_audience(*events, read_addresses, fields);
    emails.mutes_skipped = fields.boolean(events->find("no_alert_for_skipped_runs")).value_or(false);
  }
  if (Node* rules = fields.map(settings.find("notification_settings"))) {
    fields.check_names(*rules, {"no_alert_for_skipped_runs", "no_alert_for_canceled_runs", "alert_on_last_attempt"});
    webhooks.mutes_skipped = fields.boolean(rules->find("no_alert_for_skipped_runs")).value_or(false);
    webhooks.mutes_canceled = fields.boolean(rules->find("no_alert_for_canceled_runs")).value_or(false);
    emails.mutes_skipped |= webhooks.mutes_skipped;
    emails.mutes_canceled = webhooks.mutes_canceled;
  }
  if (Node* health = fields.map(settings.find("health"))) expected_ms = read_expected_time(*health, fields);
  if (std::optional<Problem> lack = fields.take_lack()) {
    lack->message += ", so this notification is not sent";
    report.add(std::move(*lack));
  }
  return read;
}

Notifications notifications_of(const std::string& settings_json) {
  const Source source("", settings_json);
  Report unused;
  Node settings = read_json(source, unused);
  return read_notifications(settings, unused);
}

}  // namespace rowcall::model
