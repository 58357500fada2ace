#include "service/runs/coordinator.h"

#include <fmt/format.h>

#include "base/optimisations.h"
#include "service/access/job_access.h"
#include "service/runs/refusals.h"
#include "service/runs/resumed_jobs.h"
#include "service/runs/stored_callers.h"

namespace rowcall::service {

using store::Id;

Coordinator::Coordinator(store::Store& store, Workers& workers, int gathered_max)
    : store_(store), workers_(workers), gathered_max_(gathered_max) {
  if (!store_.unfinished_roots().empty()) store_.transact([&] { store_.mark_unfinished_interrupted(); });
}

Id Coordinator::start(const JobVersion& version, store::RunRequest request, const Caller& caller, Millis now,
                      const std::string& idempotency_token) {
  const model::JobId token_scope = version.origin.settings.empty() ? version.id : 0;
  if (const auto earlier =
          idempotency_token.empty() ? std::nullopt : store_.run_of_token(token_scope, idempotency_token))
    return *earlier;
  engine::Graph(version.job()).select(request.only);  // Refuses an unknown task before anything is stored.
  const auto sealed = cipher != nullptr ? std::optional(seal_caller(*caller, *cipher)) : std::nullopt;
  request.identity = request.given_identity.value_or(version.identity.id);
  Id run_id = 0;
  transact(now, [&] {
    store::RunRecord record{.job_id = version.id,
                            .definition_id = save_version(version, now),
                            .origin = version.origin,
                            .request = std::move(request)};
    LiveRun& run = create(std::move(record), std::make_shared<model::JobSet>(version.jobs), caller, now);
    run_id = run.record().id;
    store_.set_caller(run_id, sealed);
    note_start(run.record(), version, now);
    if (!idempotency_token.empty()) store_.save_run_token(token_scope, idempotency_token, run_id);
  });
  return run_id;
}

bool Coordinator::repair(Id run_id, const JobVersion& version, const RepairRequest& request, const Caller& caller,
                         Millis now) {
  store::RunRecord record = repairable_run(store_, run_id, live_.contains(run_id));
  engine::Graph(version.job()).select(record.request.only);
  const engine::Repair chosen = choose_repair(store_, run_id, version.job(), request);
  if (chosen.tasks.empty()) return false;
  record.request.repair_parameters = request.parameters;
  record.request.repair_task_parameters = request.task_parameters;
  record.request.repair_concurrency = request.concurrency;
  record.request.repair_keeps_dependants = request.keeps_dependants;
  record.request.repair_debugs = request.debugs;
  record.request.refreshes_chosen_rows = request.refreshes_chosen_rows();
  record.request.python = request.python.value_or(record.request.python);
  record.request.identity = record.request.given_identity.value_or(version.identity.id);
  const auto sealed = cipher != nullptr ? std::optional(seal_caller(*caller, *cipher)) : std::nullopt;
  transact(now, [&] {
    store_.set_caller(run_id, sealed);
    store_.add_to_audit({request.asked_by, "run.repair", fmt::format("run {}", run_id), record.name}, now);
    record.definition_id = save_version(version, now);
    reopen(record, std::make_shared<model::JobSet>(version.jobs), chosen, caller, now);
  });
  return true;
}

bool Coordinator::cancel(Id run_id, const Caller& caller, Millis now) {
  const store::RunRecord record = existing_run(store_, run_id);
  if (engine::has_ended(record.state.state)) return false;
  if (!live_.contains(run_id) && record.parent_attempt_id) {
    throw UsageError("RUN_INTERRUPTED", fmt::format("run {} was interrupted together with its parent", run_id), {},
                     fmt::format("cancel run {}, or use `rowcall resume`", *record.parent_run_id));
  }
  transact(now, [&] {
    LiveRun& run = live_.contains(run_id) ? *live_.at(run_id) : take_up_interrupted(record, nullptr, caller);
    run.engine().cancel(now);
    touched_.push_back(run_id);
  });
  return true;
}

void Coordinator::cancel_part(const store::Placement& part, Millis now) {
  LiveRun* run = find_live(part.run_id);
  if (run == nullptr) {
    repairable_run(store_, part.run_id, false);  // Refuses one that is interrupted.
    return;
  }
  for (const store::TaskRecord& task : store_.tasks(part.run_id)) {
    if (task.id != part.task_id || !task.position) continue;
    transact(now, [&] {
      store_.mark_canceled(task.id, part.index);
      needs_sync_ = true;
      run->engine().cancel_part(*task.position, part.index, now);
      touched_.push_back(part.run_id);
    });
  }
}

void Coordinator::finish(Id attempt_id, tasks::Outcome outcome, Millis now) {
  endings_ += abandoned_attempts_.erase(attempt_id);
  if (!flights_.contains(attempt_id)) return;
  Flight& flight = flights_.at(attempt_id);
  flight.is_with_worker = false;
  // A resumed run repeats what was forgotten one commit at a time, so that a query that crashes us is counted.
  const bool may_gather = live_.at(flight.run_id)->reports() >= gathered_max_ && outcome.only_queried;
  transact(now, [&] { report(attempt_id, std::move(outcome), now); }, flight.run_id, may_gather);
}

void Coordinator::tick(Millis now) {
  if (wake_time().value_or(now + 1) > now) return;
  std::vector<Id> due;
  for (const auto& [run_id, run] : live_) {
    if (run->engine().wake_time().value_or(now + 1) <= now) due.push_back(run_id);
  }
  for (const Id run_id : due) {
    if (!live_.contains(run_id)) continue;
    transact_for(run_id, now, [&] {
      live_.at(run_id)->engine().tick(now);
      touched_.push_back(run_id);
    });
  }
  if (gathered_ > 0) transact(now, [] {});
}

void Coordinator::commit_gathered(Millis now) {
  try {
    if (gathered_ > 0) transact(now, [] {});
  } catch (const store::StoreError&) {  // NOLINT(bugprone-empty-catch): whoever waits for the runs is told.
  }
}

Tally Coordinator::tally() const {
  Tally tally = tally_;
  for (const auto& [run_id, run] : live_) ++(run->engine().has_begun() ? tally.runs_going : tally.runs_queued);
  tally.attempts_running = std::ssize(flights_);
  return tally;
}

std::optional<Millis> Coordinator::wake_time() const {
  std::optional<Millis> earliest;
  if (gathered_ > 0) earliest = commit_time_;
  for (const auto& [run_id, run] : live_) {
    const auto time = run->engine().wake_time();
    if (time && (!earliest || time < earliest)) earliest = time;
  }
  return earliest;
}

LiveRun* Coordinator::find_live(Id run_id) {
  const auto found = live_.find(run_id);
  return found == live_.end() ? nullptr : found->second.get();
}

std::optional<Problem> Coordinator::why_abandoned(Id run_id) const {
  const auto found = abandoned_runs_.find(run_id);
  return found == abandoned_runs_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> Coordinator::read_value(Id attempt_id, std::string_view task_key, std::string_view name) {
  const auto flight = flights_.find(attempt_id);
  if (flight == flights_.end()) throw Error("CANCELED", "the run has stopped");
  return live_.at(flight->second.run_id)->upstream().value(task_key, name);
}

void Coordinator::transact(Millis now, const std::function<void()>& event, Id subject, bool may_gather) {
  try {
    commit_event(now, event, subject, may_gather);
  } catch (const std::exception& failure) {
    // Only the store's own fault can strike while another is being contained.
    if (dynamic_cast<const store::StoreError*>(&failure) == nullptr && !is_containing_) {
      contain(problem_of(failure), now);
      throw;
    }
    std::vector<Id> all;
    all.reserve(live_.size());
    for (const auto& [run_id, run] : live_) all.push_back(run_id);
    abandon(problem_of(failure));
    if (on_abandoned) on_abandoned(all, problem_of(failure));
    throw;
  }
  for (auto& [attempt_id, launch] : std::exchange(launches_, {})) {
    flights_.at(attempt_id).is_with_worker = true;
    workers_.start(std::move(launch));
  }
  for (const Id attempt_id : std::exchange(stops_, {})) workers_.stop(attempt_id);
  for (const store::RunRecord& run : std::exchange(retired_, {})) {
    ++endings_;
    ++tally_.runs_ended[run.state.state];
    if (on_run_ended) on_run_ended(run);
  }
}

void Coordinator::transact_for(Id subject, Millis now, const std::function<void()>& event) {
  try {
    transact(now, event, subject);
  } catch (const store::StoreError&) {
    throw;
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever waits for the run is told.
  }
}

void Coordinator::commit_event(Millis now, const std::function<void()>& event, Id subject, bool may_gather) {
  constexpr Millis gathering_ms = 20;
  if (gathered_ == 0) {
    commit_time_ = now + gathering_ms;
    gathered_runs_.clear();
  }
  const bool is_due = now >= commit_time_ || now < commit_time_ - gathering_ms;  // The clock may be set back.
  // SQLite rolls back by itself after some faults, even in a read.
  if (gathered_ > 0 && !store_.is_gathering())
    throw store::StoreError("STORE_ERROR", "the run store dropped a transaction after a fault");
  involved_.assign({subject});
  const auto work = [&] {
    event();
    for (; !touched_.empty(); touched_.pop_front()) {
      involved_.push_back(touched_.front());
      if (LiveRun* run = find_live(touched_.front())) apply(*run, now);
    }
  };
  const bool holds_others = gathered_runs_.size() > gathered_runs_.count(subject);
  const int gathered = std::exchange(gathered_, 0);
  std::exception_ptr failure;
  store_.gather([&] {
    try {
      holds_others ? store_.nest(work) : work();
    } catch (const store::StoreError&) {
      throw;
    } catch (const std::exception&) {
      if (!holds_others) throw;
      failure = std::current_exception();
      return true;
    }
    // With no need to sync, all that it starts are iterations of the same loop.
    const bool can_wait = may_gather && !is_due && !needs_sync_ && stops_.empty() && gathered < gathered_max_ &&
                          takes(Optimisation::gathered_commits);
    if (!can_wait) return true;
    gathered_ = gathered + 1;
    gathered_runs_.insert(involved_.begin(), involved_.end());
    return false;
  });
  if (failure) std::rethrow_exception(failure);
  if (std::exchange(needs_sync_, false)) store_.sync();
}

void Coordinator::apply(LiveRun& run, Millis now) {
  const engine::Decision decision = run.engine().take_decision();
  const bool has_ended = engine::has_ended(run.engine().state().state);
  needs_sync_ |= decision.needs_sync;
  run.save(decision, now);
  for (const engine::Effect& effect : decision.effects) {
    if (const auto* start = std::get_if<engine::StartAttempt>(&effect)) {
      start_attempt(run, *start, now);
    } else if (const auto* close = std::get_if<engine::CloseAttempt>(&effect)) {
      run.close_attempt(*close, written_under, now);
      ++tally_.attempts_ended[close->state];
    } else if (const auto* stop = std::get_if<engine::StopAttempt>(&effect)) {
      stop_attempt(run, stop->key, now);
    } else {
      run.read_inputs(std::get<engine::ReadInputs>(effect), now);
      touched_.push_back(run.record().id);
    }
  }
  if (run.engine().state().state == engine::State::success_with_failures) {
    if (const auto refusal = refusal_in(store_, run.record()))
      store_.add_warning(run.record().id, "the run succeeded although a task was refused: " + summarize(*refusal));
  }
  run.store_notifications(now);
  if (has_ended) retire(run, now);
}

void Coordinator::start_attempt(LiveRun& run, const engine::StartAttempt& start, Millis now) {
  Launch launch = run.start_attempt(start);
  LiveRun* top = &run;  // Child runs share its code.
  while (LiveRun* above = top->record().parent_attempt_id ? find_live(top->record().parent_run_id.value()) : nullptr)
    top = above;
  launch.attempt.kept_code = top->kept_code();
  launch.attempt.top_run_id = top->record().id;
  launch.attempt.actor = actor(run.record().request.identity);
  const auto* call = std::get_if<model::RunJobTask>(&launch.attempt.task->action);
  if (call != nullptr && !launch.refusal) {
    if (auto obstacle = why_child_cannot_start(run, call->job_id)) run.refuse(start.key, launch, std::move(*obstacle));
  }
  flights_[launch.attempt_id] = {run.record().id, start.key};
  if (launch.was_canceled) {
    run.engine().cancel_part(start.key.task, start.key.index, now);
    touched_.push_back(run.record().id);
  }
  if (call != nullptr && !launch.refusal) {
    start_child(run, start, launch, now);
  } else {
    // A refusal goes through a worker too, so that a million of them are not one transaction.
    launches_.emplace(launch.attempt_id, std::move(launch));
  }
}

void Coordinator::stop_attempt(LiveRun& run, const engine::AttemptKey& key, Millis now) {
  const Id attempt_id = run.find_attempt(key).value().id;
  const auto flight = flights_.find(attempt_id);
  if (flight == flights_.end()) return;
  if (const auto child_id = flight->second.child_run_id) {
    live_.at(*child_id)->engine().cancel(now);
    touched_.push_back(*child_id);
  } else if (const auto launch = launches_.find(attempt_id); launch != launches_.end()) {
    launch->second.is_stopped = true;
  } else {
    stops_.push_back(attempt_id);
  }
}

void Coordinator::report(Id attempt_id, tasks::Outcome outcome, Millis now) {
  const Flight flight = flights_.extract(attempt_id).mapped();
  live_.at(flight.run_id)->report(flight.key, std::move(outcome), now);
  touched_.push_back(flight.run_id);
}

void Coordinator::note_start(const store::RunRecord& run, const JobVersion& version, Millis now) {
  const Actor starter = actor(run.request.started_by);
  if (!version.origin.settings.empty()) apply_job_permissions(store_, starter, version.id, version.origin.settings);
  if (run.request.trigger.time == 0)
    store_.add_to_audit({starter.id, "run.start", fmt::format("run {}", run.id), run.name}, now);
  std::vector<std::string> settings;
  settings.reserve(version.from_files.size());
  for (const model::JobId id : version.from_files) settings.push_back(version.jobs.at(id)->settings_json);
  if (const auto unknown = unknown_principals(*starter.team, settings)) store_.add_warning(run.id, *unknown);
}

Id Coordinator::save_version(const JobVersion& version, Millis now) {
  const Id definition_id = store_.save_definition(model::serialize(version.jobs));
  for (const model::JobId job_id : version.from_files) {
    const model::Job& job = *version.jobs.at(job_id);
    store_.save_job({job_id, job.key, job.name, definition_id, version.origin, store::JobKind::seen, job.settings_json},
                    now);
  }
  return definition_id;
}

LiveRun& Coordinator::create(store::RunRecord record, const std::shared_ptr<const model::JobSet>& jobs,
                             const Caller& caller, Millis now) {
  const model::Job& job = *jobs->at(record.job_id);
  record.id = store_.create_run(record);
  record.state.start_time = now;
  store_.place_tasks(record.id, job);
  LiveRun& run = take_up(std::move(record), jobs, caller);
  const bool is_full = std::ssize(queues_[job.id].going) >= job.max_concurrent_runs;
  if (job.max_concurrent_runs == 0 || (is_full && !run.record().request.queue.value_or(job.queue))) {
    run.engine().skip(now);
  } else {
    enqueue(run, now);
  }
  return run;
}

void Coordinator::reopen(const store::RunRecord& record, const std::shared_ptr<const model::JobSet>& jobs,
                         const engine::Repair& repair, const Caller& caller, Millis now) {
  store_.place_tasks(record.id, *jobs->at(record.job_id));
  LiveRun& run = take_up(record, jobs, caller);
  run.engine().repair(repair);
  enqueue(run, now);
}

LiveRun& Coordinator::take_up(store::RunRecord record, std::shared_ptr<const model::JobSet> jobs,
                              const Caller& caller) {
  const Id run_id = record.id;
  touched_.push_back(run_id);
  if (!jobs) jobs = std::make_shared<model::JobSet>(jobs_to_resume(store_, record));
  record.name = jobs->at(record.job_id)->name;
  abandoned_runs_.erase(run_id);
  needs_sync_ = true;
  return *(live_[run_id] = std::make_unique<LiveRun>(store_, std::move(record), std::move(jobs), caller));
}

void Coordinator::enqueue(LiveRun& run, Millis now) {
  if (run.engine().state().stop) {  // A run that is only winding down needs no turn.
    run.engine().begin(now);
    return;
  }
  queues_[run.record().job_id].waiting.push_back(run.record().id);
  admit(run.record().job_id, now);
}

void Coordinator::admit(model::JobId job_id, Millis now) {
  JobQueue& queue = queues_[job_id];
  for (; !queue.waiting.empty(); queue.waiting.pop_front()) {
    LiveRun* run = find_live(queue.waiting.front());
    if (run == nullptr || run->engine().has_begun()) continue;  // It was cancelled while it waited.
    if (std::ssize(queue.going) >= std::max(run->engine().job().max_concurrent_runs, 1)) break;
    queue.going.insert(run->record().id);
    touched_.push_back(run->record().id);
    overtake_interrupted(run->record());
    run->engine().begin(now);
  }
}

void Coordinator::retire(LiveRun& run, Millis now) {
  store::RunRecord record = run.record();
  live_.erase(record.id);
  retired_.push_back(record);
  JobQueue& queue = queues_[record.job_id];
  queue.going.erase(record.id);
  admit(record.job_id, now);
  if (queue.going.empty() && queue.waiting.empty()) queues_.erase(record.job_id);
  if (const auto attempt_id = std::exchange(record.parent_attempt_id, std::nullopt)) {
    store_.save_run(record, now);
    report_child(*attempt_id, record, now);
    return;
  }
  store_.set_caller(record.id, std::nullopt);
  if (waiting_parent(store_, record)) {
    store_.add_warning(*record.parent_run_id,
                       fmt::format("child run {} was repaired by itself. A repair of this run takes its result, and "
                                   "does not run it again",
                                   record.id));
  }
}

}  // namespace rowcall::service
