#include "service/saved/saved_jobs.h"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "base/locations.h"
#include "service/access/job_access.h"
#include "service/triggers/firing.h"
#include "service/triggers/watching.h"
#include "store/store.h"

namespace rowcall::service {
namespace {

struct NewTrigger {
  model::JobId job_id;
  model::Trigger trigger;
  TextMap marks;  // What is there already never fires it.
};

struct TriggerChanges {
  std::vector<NewTrigger> added;
  std::vector<store::TriggerRecord> ended;
};

InvalidJob refusal(const store::JobRecord& job, Problem problem) {
  problem.message = fmt::format("job '{}' cannot be triggered here: {}", job.name, problem.message);
  problem.hint += problem.hint.empty() ? "set its pause_status to PAUSED" : ", or set its pause_status to PAUSED";
  return InvalidJob({std::move(problem)});
}

// The server watches with its own rights.
void check_may_watch(warehouse::Warehouse& warehouse, const Actor& by, const model::Trigger& trigger) {
  if (!trigger.folder.empty()) {
    if (Locations::may_be_local(trigger.url)) throw only_for_admins("watch a folder of the server");
    warehouse.check_file_access(by.id, Address::parse(trigger.url), false);
  }
  for (const std::string& table : trigger.tables) {
    if (warehouse.allows(by.id, "SELECT", split(to_lower(table), '.'))) continue;
    throw UsageError(permission_denied, fmt::format("User does not have SELECT on Table '{}'.", table));
  }
}

void compare(OwnedHome& owner, Warehouses& warehouses, const Actor& by, const store::JobRecord& job,
             TriggerChanges& changes) {
  std::vector<store::TriggerRecord> old;
  owner.peek([&](store::Store& store) { old = store.triggers(job.id); });
  for (model::Trigger& trigger : model::triggers_of(job.settings)) {
    if (trigger.is_paused) continue;
    if (trigger.refusal) throw refusal(job, *trigger.refusal);
    if (std::erase_if(old, [&](const auto& record) { return record.settings == trigger.settings_json; }) > 0) continue;
    if (!by.is_admin()) check_may_watch(warehouses.embedded(), by, trigger);
    TextMap marks;
    try {
      if (!trigger.folder.empty()) marks = file_marks(owner.home(), job.origin, trigger).value_or(TextMap{});
    } catch (const Error& error) {
      throw refusal(job, error.problem());
    }
    changes.added.push_back({job.id, std::move(trigger), std::move(marks)});
  }
  std::ranges::move(old, std::back_inserter(changes.ended));
}

void mark_tables(OwnedHome& owner, Warehouses& warehouses, std::vector<NewTrigger>& added) {
  std::set<std::string> tables;
  for (const NewTrigger& each : added) tables.insert(each.trigger.tables.begin(), each.trigger.tables.end());
  if (tables.empty()) return;
  watch_tables(owner, warehouses.embedded(), std::move(tables));
  const TextMap marks = table_marks(warehouses.embedded());
  for (NewTrigger& each : added) {
    for (const std::string& table : each.trigger.tables) each.marks[table] = marks.at(table);
  }
}

void save_job(store::Store& store, const Actor& by, const store::JobRecord& job, Millis now) {
  const auto before = store.find_job(job.id);
  check_may_define({store}, by, job.id, job.settings, before ? before->settings : "");
  store.save_job(job, now);
  store.add_to_audit({by.id, before ? "job.change" : "job.create", fmt::format("job {}", job.id), job.name}, now);
  if (!before || job.kind == store::JobKind::deployed)
    apply_job_permissions(store, by, job.id, job.settings, before ? before->settings : "");
}

}  // namespace

void SavedJobs::Edit::save(const Actor& by, const std::vector<store::JobRecord>& saved,
                           const std::vector<model::JobId>& removed, Millis now,
                           const std::function<void(store::Store&)>& alongside) const {
  TriggerChanges changes;
  for (const store::JobRecord& job : saved) compare(owner_, warehouses_, by, job, changes);
  for (const model::JobId id : removed) compare(owner_, warehouses_, by, {.id = id, .settings = "{}"}, changes);
  mark_tables(owner_, warehouses_, changes.added);
  owner_.write([&](store::Store& store) {
    for (const store::JobRecord& job : saved) save_job(store, by, job, now);
    for (const model::JobId id : removed) {
      require_level({store}, by, job_object(id), Permission::manage);
      store.delete_job(id);
      store.add_to_audit({by.id, "job.delete", fmt::format("job {}", id)}, now);
    }
    for (const store::TriggerRecord& record : changes.ended) store.delete_trigger(record.id);
    for (const auto& [job_id, trigger, marks] : changes.added) {
      const store::Id id = store.add_trigger(job_id, trigger.settings_json, first_due(trigger, now));
      for (const auto& [name, mark] : marks) store.set_mark(id, name, mark);
    }
    if (alongside) alongside(store);
  });
  const auto has_tables = [](const auto& record) { return !model::triggers_of(record.settings).at(0).tables.empty(); };
  try {
    if (std::ranges::any_of(changes.ended, has_tables)) watch_tables(owner_, warehouses_.embedded());
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the jobs are saved, and a needless watch does no harm.
  }
}

}  // namespace rowcall::service
