#include "service/scheduling/scheduler.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/pause.h"
#include "model/notifications.h"
#include "service/home/log.h"
#include "service/storage/existing.h"
#include "service/triggers/firing.h"
#include "service/triggers/watching.h"

namespace rowcall::service {
namespace {

using Kind = model::Trigger::Kind;

constexpr Millis look_interval_ms = 1000;
constexpr Millis retry_interval_ms = 10'000;
constexpr Millis look_ahead_max_ms = 120'000;  // Well over the wait for the largest folder.
constexpr std::int64_t failures_counted = 10;  // By then a continuous job's pause is at its longest.
constexpr std::int64_t queued_runs_max = 100;  // Further firings are skipped, so a slow job's queue has an end.

// A run that fails at once with the cause, where the user looks for the job's runs. It can be repaired like any other.
JobVersion stand_in(const store::JobRecord& saved, Problem cause) {
  model::Job job{.id = saved.id,
                 .key = saved.key,
                 .name = saved.name,
                 .tasks = {{.key = "load_job",
                            .action = model::UnsupportedTask{std::move(cause)},
                            .settings_json = R"({"task_key":"load_job"})"}},
                 .settings_json = saved.settings,
                 .notifications = model::notifications_of(saved.settings)};
  return {{{saved.id, std::make_shared<const model::Job>(std::move(job))}}, saved.id};
}

JobVersion version_to_run(const Home& home, const store::JobRecord& saved) {
  try {
    return JobFinder(home).load_saved(saved, {});
  } catch (const store::StoreError&) {
    throw;
  } catch (const Error& error) {
    return stand_in(saved, error.problem());
  }
}

}  // namespace

Scheduler::Scheduler(Runs& runs, SavedJobs& jobs, Warehouses& warehouses, Runs::Caller caller)
    : owner_(runs),
      runs_(runs),
      jobs_(jobs),
      warehouses_(warehouses),
      caller_(std::move(caller)),
      reader_(std::make_unique<store::Store>(owner_.home().store_file())) {}

Scheduler::~Scheduler() = default;

void Scheduler::keep_time(const std::stop_token& stop) {
  for (Millis nap_ms = 0; pause_for(nap_ms, stop);) {
    try {
      tick(now_ms());
      constexpr Millis tick_ms = 250;
      nap_ms = tick_ms - now_ms() % tick_ms;  // So that it wakes on each whole second.
    } catch (const std::exception& failure) {
      log(Level::error, "triggers_failed", {{"error", summarize(problem_of(failure))}});
      nap_ms = retry_interval_ms;
    }
  }
}

void Scheduler::tick(Millis now) {
  // A look that is far ahead was planned before the clock was set back.
  std::erase_if(next_looks_,
                [&](const auto& next) { return next.second <= now || next.second > now + look_ahead_max_ms; });
  for (const store::TriggerRecord& listed : reader_->triggers_due(now)) {
    if (next_looks_.contains(listed.id)) continue;
    try {
      const SavedJobs::Edit edit = jobs_.edit();
      // It may have been paused since it was listed.
      if (std::ranges::count(reader_->triggers(listed.job_id), listed.id, &store::TriggerRecord::id) > 0)
        attend(listed, now);
    } catch (const std::exception& failure) {
      next_looks_[listed.id] = now + retry_interval_ms;
      log(Level::error, "trigger_failed", {{"job_id", listed.job_id}, {"error", summarize(problem_of(failure))}});
    }
  }
}

void Scheduler::attend(store::TriggerRecord record, Millis now) {
  if (record.firing) return start_run(std::move(record));
  const model::Trigger trigger = model::triggers_of(record.settings).at(0);
  if (trigger.refusal) throw Error(*trigger.refusal);
  if (trigger.kind == Kind::file_arrival || trigger.kind == Kind::table_update) {
    look(trigger, record, now);
  } else {
    if (trigger.kind != Kind::continuous) {
      fire_by_clock(trigger, record, now);
    } else if (runs_going(record.job_id) == 0) {
      fire_continuous(record, reader_->runs({.job_id = record.job_id, .limit = failures_counted, .has_ended = true}),
                      now);
    }
    if (record.firing) owner_.write([&](store::Store& store) { store.save_trigger(record); });
  }
  if (record.firing) start_run(std::move(record));
}

void Scheduler::look(const model::Trigger& trigger, store::TriggerRecord& record, Millis now) {
  const store::TriggerRecord before = record;
  next_looks_[record.id] = now + look_interval_ms;
  const std::optional<TextMap> current = current_marks(trigger, record);
  if (current) next_looks_[record.id] += std::ssize(*current) / 2;  // A large folder less often.
  TextMap changes;
  std::vector<std::string> gone;  // Such a name is new when it comes again.
  if (current) {
    const TextMap known = reader_->marks(record.id);
    changes = changes_between(trigger, known, *current);
    for (const auto& [name, mark] : known) {
      if (!current->contains(name)) gone.push_back(name);
    }
    TextMap complete = trigger.kind == Kind::file_arrival ? complete_files(trigger, record, changes, now) : changes;
    fire_on_changes(trigger, record, changes, complete.empty() || runs_over_limit(record.job_id) >= 0, now);
    changes = std::move(complete);
  }
  if (!record.firing && gone.empty() && record.change_hash == before.change_hash && record.problem == before.problem)
    return;
  owner_.write([&](store::Store& store) {
    store.save_trigger(record);
    for (const std::string& name : gone) store.set_mark(record.id, name, std::nullopt);
    if (!record.firing) return;
    for (const auto& [name, mark] : changes) store.set_mark(record.id, name, mark);
  });
}

TextMap Scheduler::complete_files(const model::Trigger& trigger, const store::TriggerRecord& record,
                                  const TextMap& arrivals, Millis now) {
  if (arrivals.empty()) {
    settling_.erase(record.id);
    return {};
  }
  const fs::path folder = watched_folder(owner_.home(), existing_job(*reader_, record.job_id).origin, trigger);
  if (folder.native().starts_with("/dev/null/"))
    return arrivals;  // In a real store, a file shows only once it is whole.
  return settling_[record.id].complete_among(arrivals, folder, now);
}

// Nothing while a folder is missing or unreadable, so that its files are not all new when it is back.
std::optional<TextMap> Scheduler::current_marks(const model::Trigger& trigger, store::TriggerRecord& record) {
  std::string& problem = record.problem;
  problem.clear();
  if (trigger.kind == Kind::file_arrival) {
    try {
      std::optional<TextMap> marks = file_marks(owner_.home(), existing_job(*reader_, record.job_id).origin, trigger);
      if (!marks) problem = fmt::format("there is no folder {} yet", trigger.url);
      return marks;
    } catch (const Error& error) {
      problem = summarize(error.problem());
      if (error.problem().code == "LIMIT_EXCEEDED") next_looks_[record.id] += watched_files_max / 2;
      return std::nullopt;
    }
  }
  TextMap marks = table_marks(warehouses_.embedded());
  std::erase_if(marks, [&](const auto& mark) { return !std::ranges::binary_search(trigger.tables, mark.first); });
  for (const std::string& table : trigger.tables) {
    const std::vector<sql::ObjectPtr> found = warehouses_.embedded().objects(split(table, '.'));
    if (found.empty()) {
      problem = fmt::format("there is no table {} yet", table);
    } else if (found.front()->kind != sql::ObjectKind::table) {
      problem = fmt::format("{} is a view, and only tables can be watched", table);
    }
  }
  return marks;
}

// One that is still interrupted may wait for a person, and must not hold up its job meanwhile.
std::int64_t Scheduler::runs_going(model::JobId job_id) {
  return std::ranges::count(reader_->runs({.job_id = job_id, .has_ended = false}), false,
                            &store::RunRecord::interrupted);
}

std::int64_t Scheduler::runs_over_limit(model::JobId job_id) {
  const Json limit = parse_json(existing_job(*reader_, job_id).settings).value("max_concurrent_runs", Json(1));
  return runs_going(job_id) - parse_integer(limit.is_string() ? limit.get<std::string>() : limit.dump()).value_or(1);
}

void Scheduler::start_run(store::TriggerRecord record) {
  store::RunRequest request{.trigger = std::exchange(record.firing, std::nullopt).value()};
  if (runs_over_limit(record.job_id) >= queued_runs_max) request.queue = false;
  const std::string type = request.trigger.type;
  const std::string token = fmt::format("trigger/{}/{}/{}", reader_->identity(), record.id, record.fire_time);
  const JobVersion version = version_to_run(owner_.home(), existing_job(*reader_, record.job_id));
  const store::Id run_id = runs_.start(version, std::move(request), caller_, token);
  owner_.write([&](store::Store& store) {
    store.save_trigger(record);
    store.delete_run_token(record.job_id, token);
  });
  log(Level::info, "trigger_fired", {{"job_id", record.job_id}, {"run_id", run_id}, {"type", type}});
}

}  // namespace rowcall::service
