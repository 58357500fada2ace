#pragma once

#include <vector>

#include "base/json.h"
#include "service/service.h"

// The one way in which jobs that can fire are saved and removed.
namespace rowcall::service {

// One transaction, with `alongside`. A trigger that is unchanged keeps what it has seen, and any other begins now.
// Throws InvalidJob for one that is not paused and cannot fire here. Call it with `job_edits` held.
void save_jobs(Service& service, const std::vector<store::JobRecord>& saved, const std::vector<model::JobId>& removed,
               Millis now, const std::function<void(store::Store&)>& alongside = {});

// FILES, API or DEPLOYMENT.
std::string_view source_name(store::JobKind kind);

struct TriggerStatus {
  std::optional<Millis> next_fire_time;  // In the past while no server runs.
  std::string problem;

  // Only the members that are set.
  Json json() const;
};
TriggerStatus trigger_status(store::Store& store, model::JobId job_id);

}  // namespace rowcall::service
