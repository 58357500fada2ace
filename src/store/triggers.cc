// The part of Store that remembers what triggers have seen and fired.
#include "store/columns.h"
#include "store/store.h"

namespace rowcall::store {
namespace {

#define SELECT_TRIGGERS                                                                                        \
  "SELECT id, job_id, settings, due, fire_time, change_time, change_hash, problem, firing_type, firing_time, " \
  "firing_details FROM triggers "

std::vector<TriggerRecord> read_triggers(Rows rows) {
  std::vector<TriggerRecord> triggers;
  while (rows.next()) {
    TriggerRecord& trigger = triggers.emplace_back();
    Trigger firing;
    rows.read(trigger.id, trigger.job_id, trigger.settings, trigger.due, trigger.fire_time, trigger.change_time,
              trigger.change_hash, trigger.problem, firing.type, firing.time);
    if (firing.type.empty()) continue;
    decode(rows.get<std::string>(), firing.details);
    trigger.firing = std::move(firing);
  }
  return triggers;
}

}  // namespace

Id Store::add_trigger(model::JobId job_id, std::string_view settings, std::optional<Millis> due) {
  return database_.insert("INSERT INTO triggers (job_id, settings, due) VALUES (?, ?, ?)", job_id, settings, due);
}

void Store::save_trigger(const TriggerRecord& trigger) {
  const Trigger firing = trigger.firing.value_or(Trigger{""});
  database_.run(
      "UPDATE triggers SET (due, fire_time, change_time, change_hash, problem, firing_type, firing_time, "
      "firing_details) = (?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
      trigger.due, trigger.fire_time, trigger.change_time, trigger.change_hash, trigger.problem, firing.type,
      firing.time, encode(firing.details), trigger.id);
}

void Store::delete_trigger(Id id) {
  database_.run("DELETE FROM trigger_marks WHERE trigger_id = ?", id);
  database_.run("DELETE FROM triggers WHERE id = ?", id);
}

std::vector<TriggerRecord> Store::triggers(model::JobId job_id) {
  return read_triggers(database_.query(SELECT_TRIGGERS "WHERE job_id = ? ORDER BY id", job_id));
}

std::vector<TriggerRecord> Store::triggers_due(Millis time) {
  return read_triggers(database_.query(SELECT_TRIGGERS "WHERE due <= ? OR firing_type != '' ORDER BY due, id", time));
}

TextMap Store::marks(Id trigger_id) {
  Rows rows = database_.query("SELECT name, mark FROM trigger_marks WHERE trigger_id = ?", trigger_id);
  TextMap marks;
  while (rows.next()) {
    std::string& mark = marks[rows.get<std::string>()];
    rows.read(mark);
  }
  return marks;
}

void Store::set_mark(Id trigger_id, std::string_view name, const std::optional<std::string>& mark) {
  if (mark) {
    database_.run("REPLACE INTO trigger_marks VALUES (?, ?, ?)", trigger_id, name, *mark);
  } else {
    database_.run("DELETE FROM trigger_marks WHERE trigger_id = ? AND name = ?", trigger_id, name);
  }
}

}  // namespace rowcall::store
