#include "service/triggers/firing.h"

#include <algorithm>

#include "base/json_text.h"
#include "service/triggers/watching.h"

namespace rowcall::service {
namespace {

using Kind = model::Trigger::Kind;

void fire(store::TriggerRecord& record, store::Trigger firing, Millis now) {
  record.firing = std::move(firing);
  record.fire_time = now;
}

TextMap table_details(const model::Trigger& trigger, const TextMap& changes) {
  TextMap details;
  std::vector<std::string> names;
  for (const auto& [table, mark] : changes) {
    names.push_back(json_quote(table));
    const auto add = [&, version = version_in(mark)](const std::string& prefix) {
      details[prefix + ".version"] = std::to_string(version.number.value_or(0));
      details[prefix + ".commit_timestamp"] = std::to_string(version.time_ms);
    };
    add("table_update." + table);
    if (trigger.tables.size() == 1) add("table_update");
  }
  details["table_update.updated_tables"] = json_array(names);
  return details;
}

}  // namespace

std::optional<Millis> first_due(const model::Trigger& trigger, Millis now) {
  if (trigger.kind == Kind::schedule) return trigger.cron.value().next_after(now);
  return trigger.kind == Kind::periodic ? now + trigger.interval_ms : 0;
}

void fire_by_clock(const model::Trigger& trigger, store::TriggerRecord& record, Millis now) {
  if (!record.due || *record.due > now) return;
  if (trigger.cron) {
    const Millis time = trigger.cron->latest_until(now, *record.due);
    fire(record, {"periodic", time - time % 60'000}, now);  // Databricks gives a schedule's time to the minute.
    record.due = trigger.cron->next_after(now);
  } else {
    const Millis time = now - (now - *record.due) % trigger.interval_ms;
    fire(record, {"periodic", time}, now);
    record.due = time + trigger.interval_ms;
  }
}

void fire_continuous(store::TriggerRecord& record, std::span<const store::RunRecord> latest, Millis now) {
  constexpr Millis pause_ms = 1000;
  constexpr Millis pause_max_ms = Millis{10} * 60 * 1000;
  Millis pause = pause_ms;
  for (const store::RunRecord& run : latest) {
    if (engine::succeeded(run.state.state)) break;
    pause = std::min(2 * pause, pause_max_ms);
  }
  const bool is_pausing = record.fire_time != 0 && !latest.empty() && now < latest.front().state.end_time + pause;
  if (!is_pausing) fire(record, {"continuous", now}, now);
}

TextMap changes_between(const model::Trigger& trigger, const TextMap& before, const TextMap& after) {
  TextMap changes;
  for (const auto& [name, mark] : after) {
    const auto known = before.find(name);
    if (known == before.end() || (trigger.kind == Kind::table_update && known->second != mark)) changes[name] = mark;
  }
  return changes;
}

void fire_on_changes(const model::Trigger& trigger, store::TriggerRecord& record, const TextMap& changes,
                     bool must_wait, Millis now) {
  std::uint64_t hash = 0;
  for (const auto& [name, mark] : changes) hash += stable_hash(std::string(name).append(1, '\0').append(mark));
  if (std::exchange(record.change_hash, hash) != hash) record.change_time = now;
  if (changes.empty() || must_wait || (trigger.needs_every_table && changes.size() < trigger.tables.size())) return;
  if (now < record.change_time + trigger.quiet_ms) return;
  if (record.fire_time != 0 && now < record.fire_time + trigger.rest_ms) return;
  record.change_hash = 0;
  fire(record,
       trigger.kind == Kind::table_update
           ? store::Trigger{"table", now, table_details(trigger, changes)}
           : store::Trigger{"file_arrival", now, {{"file_arrival.location", trigger.url}}},
       now);
}

}  // namespace rowcall::service
