#include "model/webhooks.h"

#include <algorithm>

#include "model/document_builder.h"
#include "model/fields.h"

namespace rowcall::model {
namespace {

std::vector<std::string> read_destinations(Node* list, Fields& fields) {
  constexpr std::size_t databricks_destinations_max = 3;
  constexpr std::size_t destinations_max = 100;
  Report& report = fields.report();
  const std::span<Node> entries = fields.elements(list);
  if (entries.size() > destinations_max) {
    report.error(list->name_spot(), "LIMIT_EXCEEDED", "an event has more destinations than the limit of 100");
    return {};
  }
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

}  // namespace

Webhooks read_webhooks(Node& settings, Report& report) {
  Fields fields(report);
  Webhooks webhooks;
  if (Node* events = fields.map(settings.find("webhook_notifications"))) {
    fields.check_names(*events, {"on_start", "on_success", "on_failure"},
                       {"on_duration_warning_threshold_exceeded", "on_streaming_backlog_exceeded"});
    webhooks = {read_destinations(events->find("on_start"), fields),
                read_destinations(events->find("on_success"), fields),
                read_destinations(events->find("on_failure"), fields), events->name_spot().place()};
  }
  if (Node* rules = fields.map(settings.find("notification_settings"))) {
    fields.check_names(*rules, {"no_alert_for_skipped_runs", "no_alert_for_canceled_runs", "alert_on_last_attempt"});
    webhooks.mutes_skipped = fields.boolean(rules->find("no_alert_for_skipped_runs")).value_or(false);
    webhooks.mutes_canceled = fields.boolean(rules->find("no_alert_for_canceled_runs")).value_or(false);
  }
  if (std::optional<Problem> lack = fields.take_lack()) {
    lack->message += ", so this notification is not sent";
    report.add(std::move(*lack));
  }
  return webhooks;
}

Webhooks webhooks_of(const std::string& settings_json) {
  const Source source("", settings_json);
  Report unused;
  Node settings = read_json(source, unused);
  return read_webhooks(settings, unused);
}

}  // namespace rowcall::model
