#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/cron.h"
#include "model/report.h"

// What starts a saved job by itself: its `schedule`, `trigger` or `continuous`.
namespace rowcall::model {

struct Trigger {
  enum class Kind { schedule, periodic, continuous, file_arrival, table_update };

  Kind kind = Kind::schedule;
  bool is_paused = false;
  std::optional<Cron> cron;
  Millis interval_ms = 0;
  std::string url;                  // As written.
  std::string folder;               // In /Volumes, on this machine, or an address with its scheme.
  std::vector<std::string> tables;  // catalog.schema.table, in lower case.
  bool needs_every_table = false;
  Millis rest_ms = 0;   // After a firing.
  Millis quiet_ms = 0;  // After a change.

  std::string summary;             // For people: "every 2 hours".
  std::string settings_json;       // A job's settings that hold only this, equal for triggers that mean the same.
  std::optional<Problem> refusal;  // Why it cannot fire here.
};

// A trigger that only Databricks can fire is a warning, as the job can still be run by hand.
std::vector<Trigger> read_triggers(Node& settings, Report& report);
// From a job's stored settings.
std::vector<Trigger> triggers_of(const std::string& settings_json);

}  // namespace rowcall::model
