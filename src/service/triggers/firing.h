#pragma once

#include <span>

#include "model/triggers.h"
#include "store/records.h"

// When triggers fire. These functions only change the record; one that fires leaves `firing` set.
namespace rowcall::service {

// As in TriggerRecord::due, for a trigger that begins now.
std::optional<Millis> first_due(const model::Trigger& trigger, Millis now);

// Fires once, however many times have been missed, and for the latest of them.
void fire_by_clock(const model::Trigger& trigger, store::TriggerRecord& record, Millis now);

// `latest` are the job's newest runs, all ended, the newest first. Each failure in a row doubles the pause.
void fire_continuous(store::TriggerRecord& record, std::span<const store::RunRecord> latest, Millis now);

// The files that have a new name, or the tables that have a new version.
TextMap changes_between(const model::Trigger& trigger, const TextMap& before, const TextMap& after);
// While they must wait, as for a busy job, the changes gather, and then start one run.
void fire_on_changes(const model::Trigger& trigger, store::TriggerRecord& record, const TextMap& changes,
                     bool must_wait, Millis now);

}  // namespace rowcall::service
