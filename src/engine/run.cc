#include "engine/run.h"

#include <algorithm>

#include <fmt/format.h>

namespace rowcall::engine {

Run::Run(std::shared_ptr<const model::Job> job, Options options, Snapshot snapshot)
    : job_(std::move(job)),
      graph_(*job_),
      options_(std::move(options)),
      run_(std::move(snapshot.run)),
      tasks_(std::move(snapshot.tasks)),
      loops_(job_->tasks.size()) {
  tasks_.resize(job_->tasks.size());
  options_.selected.resize(tasks_.size(), true);
  for (std::size_t task = 0; task < snapshot.active.size(); ++task) {
    for (const auto& [index, progress] : snapshot.active[task]) {
      loops_[task].active.emplace(index, progress);
      if (progress.state == State::waiting) track_waiting(task, index);
    }
  }
  for (std::size_t task = 0; task < snapshot.failed_before.size(); ++task)
    loops_[task].before = std::move(snapshot.failed_before[task]);
}

void Run::begin(Millis now) {
  INVARIANT(!has_begun_ && !has_ended(run_.state));
  has_begun_ = decision_.run_changed = decision_.needs_sync = true;
  run_.state = State::running;
  if (job_->timeout_ms > 0 && !options_.is_debugging) deadline_ = now + job_->timeout_ms;
  if (const Millis expected = job_->notifications.expected_ms; expected > 0)
    overrun_times_[std::nullopt] = now + expected;
  for (std::size_t task = 0; task < tasks_.size(); ++task) {
    const Progress& progress = tasks_[task].progress;
    if (progress.state == State::waiting) {
      set_due({task, whole_task}, std::max<Millis>(progress.due, 1));
    } else if (progress.state == State::running && job_->tasks[task].loop() != nullptr) {
      recover_loop(task, now);
    } else if (progress.state == State::running) {
      recover_attempt({task, whole_task}, now);
    }
  }
  if (run_.stop) {
    stop_run(*run_.stop, run_.message, now);
  } else {
    advance(now);
  }
}

void Run::skip(Millis now) {
  const std::string message = fmt::format("The job allows {} at a time.", counted(job_->max_concurrent_runs, "run"));
  for (std::size_t task = 0; task < tasks_.size(); ++task) end_task(task, {State::canceled, message}, now);
  run_.state = State::skipped;
  run_.message = message;
  run_.end_time = now;
  decision_.run_changed = true;
}

void Run::cancel(Millis now) {
  if (has_ended(run_.state)) return;
  if (!run_.stop) {
    run_.stop = State::canceled;
    run_.message = "Run cancelled by user";
  }
  if (has_begun_) {
    stop_run(*run_.stop, run_.message, now);
  } else {
    begin(now);
  }
}

void Run::cancel_part(std::size_t task, Index index, Millis now) {
  if (!has_begun_) {
    if (tasks_[task].progress.state == State::blocked) end_task(task, {State::canceled, "Cancelled."}, now);
    return;
  }
  if (index != whole_task) {
    const auto found = loops_[task].active.find(index);
    if (found != loops_[task].active.end() && found->second.state == State::running)
      stop_attempt({task, index}, State::canceled);
  } else if (tasks_[task].progress.state == State::blocked) {
    end_task(task, {State::canceled, "Cancelled."}, now);
  } else {
    stop_task(task, now);
  }
  advance(now);
}

void Run::repair(const Repair& repair) {
  INVARIANT(has_ended(run_.state));
  run_ = {.repair_count = run_.repair_count + 1, .start_time = run_.start_time};
  has_begun_ = false;
  decision_.run_changed = decision_.needs_sync = true;

  for (std::size_t task = 0; repair.drops_refresh && task < tasks_.size(); ++task) {
    if (job_->tasks[task].loop() != nullptr && std::exchange(tasks_[task].refreshing, false))
      note_change({task, whole_task});
  }
  std::vector<std::size_t> reached;
  for (const auto& [task, wanted] : repair.tasks) {
    reached.push_back(task);
    TaskState& state = tasks_[task];
    const bool is_loop = job_->tasks[task].loop() != nullptr;
    if (wanted.again || (wanted.refresh && !is_loop)) state.current = false;
    state.refreshing = !wanted.again && (state.refreshing || wanted.refresh);
    state.progress.keeps_child = wanted.keeps_child || fell_short(state.progress.state);
    for (Iteration iteration : wanted.iterations) {
      iteration.progress.keeps_child = wanted.keeps_child || fell_short(iteration.progress.state);
      enqueue(task, iteration, iteration.progress.state);
    }
  }
  if (options_.is_debugging) {
    put_off(graph_.descendants(reached));
  } else {
    std::ranges::copy(graph_.descendants(reached), std::back_inserter(reached));
  }
  for (const std::size_t task : reached) {
    tasks_[task].progress.state = State::blocked;
    tasks_[task].message.clear();
    tasks_[task].stop.reset();
    note_change({task, whole_task});
  }
}

// These, and tasks that are new, are left in a state from which the next repair takes them up.
void Run::put_off(std::vector<std::size_t> descendants) {
  for (std::size_t task = 0; task < tasks_.size(); ++task) {
    if (tasks_[task].progress.state == State::blocked) descendants.push_back(task);
  }
  for (const std::size_t task : descendants) {
    TaskState& state = tasks_[task];
    if (fell_short(state.progress.state) || state.progress.state == State::disabled) continue;
    state.progress.state = State::upstream_canceled;
    state.message = "A task was debugged, and this one waits for a repair.";
    note_change({task, whole_task});
  }
}

void Run::end_attempt(const AttemptKey& key, const Report& report, Millis now) {
  const Unit unit{key.task, key.index};
  if (key.index != whole_task && !loops_[key.task].active.contains(key.index)) return;
  Progress& progress = progress_of(unit);
  if (progress.state != State::running || progress.attempts != key.number + 1) return;

  const model::Task& settings = settings_of(unit);
  const auto stop = stopping_.extract(unit);
  const std::optional<State>& wider_stop = run_.stop ? run_.stop : tasks_[key.task].stop;
  // Work that finished before the stop reached it is done, and must not be done again by a repair.
  Verdict verdict{report.succeeded ? State::success : State::failed, report.error};
  const bool was_stopped = stop && !report.succeeded;
  if (was_stopped) {
    verdict = {stop.mapped(), "Cancelled."};
    if (verdict.state == State::timed_out)
      verdict.message = "Timed out after " + format_duration(settings.timeout_ms) + ".";
  }
  decision_.effects.emplace_back(CloseAttempt{key, verdict.state, was_stopped ? verdict.message : ""});

  const bool may_retry = was_stopped ? verdict.state == State::timed_out && settings.retry_on_timeout
                                     : !report.succeeded && report.may_retry;
  const bool has_retries =
      !options_.is_debugging && (settings.max_retries < 0 || progress.retries < settings.max_retries);
  if (may_retry && !wider_stop && has_retries) {
    ++progress.retries;
    progress.end_time = now;
    set_state(unit, State::waiting);
    set_due(unit, 0);
    // As on Databricks, the interval counts from the failed attempt's start.
    if (const Millis due = progress.start_time + settings.retry_interval_ms; due > now) set_due(unit, due);
    note_change(unit);
    decision_.needs_sync = true;  // The retry's receipts must never exist without this attempt's end.
    if (key.index != whole_task) {
      track_waiting(key.task, key.index);
    } else if (progress.due == 0) {
      start_attempt(unit, now);
    }
  } else {
    if (key.index == whole_task) tasks_[key.task].outcome = report.outcome;
    settle(unit, std::move(verdict), now);
  }
  if (key.index != whole_task) fill_slots(key.task, now);
  if (has_ended(tasks_[key.task].progress.state)) advance(now);
}

void Run::tick(Millis now) {
  if (!has_begun_ || has_ended(run_.state)) return;
  std::erase_if(overrun_times_, [&](const auto& each) {
    const auto& [task, time] = each;
    if (time <= now && (!task || tasks_[*task].progress.state == State::running)) decision_.overruns.push_back(task);
    return time <= now;
  });
  if (deadline_ != 0 && deadline_ <= now) {
    deadline_ = 0;
    if (!run_.stop) stop_run(State::timed_out, "Run timed out after " + format_duration(job_->timeout_ms), now);
  }
  while (!timers_.empty() && timers_.begin()->first <= now) fire(timers_.extract(timers_.begin()).value().second, now);
  advance(now);
}

std::optional<Millis> Run::wake_time() const {
  if (!has_begun_ || has_ended(run_.state)) return std::nullopt;
  Millis earliest = timers_.empty() ? INT64_MAX : timers_.begin()->first;
  if (deadline_ != 0) earliest = std::min(earliest, deadline_);
  for (const auto& [task, time] : overrun_times_) earliest = std::min(earliest, time);
  return earliest == INT64_MAX ? std::nullopt : std::optional(earliest);
}

// Tasks come after their dependencies, so one pass carries a result all the way down.
void Run::advance(Millis now) {
  if (has_ended(run_.state)) return;
  const auto is_over = [&](std::size_t task) { return has_ended(tasks_[task].progress.state); };
  bool all_over = true;
  for (std::size_t task = 0; task < tasks_.size(); ++task) {
    if (tasks_[task].progress.state == State::blocked && std::ranges::all_of(graph_.parents(task), is_over)) {
      reach(task, now);
    }
    all_over &= is_over(task);
  }
  if (!all_over) return;
  Verdict verdict = judge_run(*job_, graph_, run_, tasks_);
  run_.state = verdict.state;
  run_.message = std::move(verdict.message);
  run_.end_time = now;
  decision_.run_changed = decision_.needs_sync = true;
}

void Run::reach(std::size_t task, Millis now) {
  const model::Task& settings = job_->tasks[task];
  TaskState& state = tasks_[task];
  std::vector<State> dependencies;
  for (std::size_t i = 0; i < settings.depends_on.size(); ++i) {
    const std::size_t parent = graph_.parents(task)[i];
    if (!options_.selected[parent]) continue;
    const std::optional<bool>& wanted = settings.depends_on[i].outcome;
    const bool is_other_branch = wanted && succeeded(tasks_[parent].progress.state) && tasks_[parent].outcome != wanted;
    dependencies.push_back(is_other_branch ? State::excluded : tasks_[parent].progress.state);
  }
  std::optional<Verdict> verdict = judge_run_if(settings.run_if, dependencies);
  if (!options_.selected[task]) {
    verdict = {State::disabled, "Left out of this run."};
  } else if (settings.disabled) {
    verdict = {State::disabled, "The task is disabled."};
  } else if (run_.stop) {
    verdict = {State::upstream_canceled, "The run was stopped first."};
  }

  if (verdict) {
    if (!state.current) state.progress.start_time = state.progress.end_time = now;
    end_task(task, std::move(*verdict), state.progress.end_time);
  } else if (settings.loop() != nullptr) {
    begin_loop(task, now);
  } else if (state.current) {
    end_task(task, {State::success, ""}, state.progress.end_time);
  } else {
    if (!state.refreshing) outdate_descendants(task);
    state.progress.retries = 0;
    start_attempt({task, whole_task}, now);
  }
}

void Run::end_task(std::size_t task, Verdict verdict, Millis now) {
  drop_waiting(task, now);
  set_due({task, whole_task}, 0);
  overrun_times_.erase(task);
  TaskState& state = tasks_[task];
  state.progress.state = verdict.state;
  state.progress.end_time = now;
  state.message = std::move(verdict.message);
  note_change({task, whole_task});
}

void Run::outdate_descendants(std::size_t task) {
  if (run_.repair_count == 0 || options_.keeps_dependants) return;
  for (const std::size_t descendant : graph_.descendants({task})) {
    TaskState& state = tasks_[descendant];
    state.current = state.refreshing = state.progress.keeps_child = false;
    std::erase_if(loops_[descendant].before, [](const auto& row) { return row.second == State::success; });
    note_change({descendant, whole_task});
  }
}

void Run::stop_run(State state, std::string message, Millis now) {
  run_.stop = state;
  run_.message = std::move(message);
  decision_.run_changed = decision_.needs_sync = true;
  for (std::size_t task = 0; task < tasks_.size(); ++task) stop_task(task, now);
  advance(now);
}

void Run::stop_task(std::size_t task, Millis now) {
  const State reached = tasks_[task].progress.state;
  if (reached == State::waiting) {
    end_task(task, {State::canceled, "Cancelled while waiting to retry."}, now);
  } else if (reached == State::running && job_->tasks[task].loop() != nullptr) {
    stop_loop(task, State::canceled, "Cancelled.", now);
  } else if (reached == State::running) {
    stop_attempt({task, whole_task}, State::canceled);
  }
}

void Run::start_attempt(Unit unit, Millis now) {
  Progress& progress = progress_of(unit);
  set_state(unit, State::running);
  progress.recoveries = 0;
  progress.start_time = now;
  progress.end_time = 0;
  const AttemptKey key{unit.first, unit.second, progress.attempts++};
  arm_timeout(unit, now);
  note_change(unit);
  decision_.effects.emplace_back(StartAttempt{key, progress, progress.keeps_child});
}

// A lost attempt goes on even in a cancelled run, with the stop already requested: it may have finished unrecorded,
// and it may have a child run to cancel.
void Run::recover_attempt(Unit unit, Millis now) {
  Progress& progress = progress_of(unit);
  const AttemptKey key{unit.first, unit.second, progress.attempts - 1};
  const bool runs_code = !std::holds_alternative<model::RunJobTask>(settings_of(unit).action);
  if (runs_code && progress.recoveries >= recoveries_max) {
    const std::string message = fmt::format(
        "Rowcall was interrupted {} times during this attempt, which may be the cause.", recoveries_max + 1);
    decision_.effects.emplace_back(CloseAttempt{key, State::failed, message});
    settle(unit, {State::failed, message}, now);
    return;
  }
  ++progress.recoveries;
  arm_timeout(unit, now);
  note_change(unit);
  decision_.effects.emplace_back(StartAttempt{key, progress, false, true});
}

void Run::stop_attempt(Unit unit, State state) {
  if (!stopping_.emplace(unit, state).second) return;
  decision_.effects.emplace_back(StopAttempt{{unit.first, unit.second, progress_of(unit).attempts - 1}});
}

// The task or iteration has had its last attempt.
void Run::settle(Unit unit, Verdict verdict, Millis now) {
  const auto [task, index] = unit;
  TaskState& state = tasks_[task];
  progress_of(unit).keeps_child = false;  // Only now, so that a repair's retries keep the child's finished tasks too.
  if (index == whole_task) {
    state.current = verdict.state == State::success;
    state.refreshing &= !state.current;
    end_task(task, std::move(verdict), now);
    return;
  }
  set_due(unit, 0);
  set_state(unit, verdict.state);
  progress_of(unit).end_time = now;
  note_change(unit);
  loops_[task].active.erase(index);
  ++state.loop.ended_in_pass;
  state.loop.failed_in_pass += failed(verdict.state) ? 1 : 0;
}

void Run::fire(Unit unit, Millis now) {
  const auto [task, index] = unit;
  if (index == rate_limit) {
    fill_slots(task, now);
    return;
  }
  Progress& progress = progress_of(unit);
  progress.due = 0;
  if (index == whole_task && job_->tasks[task].loop() != nullptr) {
    stop_loop(task, State::timed_out, "Timed out after " + format_duration(job_->tasks[task].timeout_ms) + ".", now);
  } else if (progress.state == State::running) {
    stop_attempt(unit, State::timed_out);
  } else if (index == whole_task) {
    start_attempt(unit, now);
  } else {
    --loops_[task].delayed;
    track_waiting(task, index);
    fill_slots(task, now);
  }
}

void Run::set_due(Unit unit, Millis due) {
  timers_.erase({std::exchange(progress_of(unit).due, due), unit});
  if (due != 0) timers_.emplace(due, unit);
}

void Run::arm_timeout(Unit unit, Millis now) {
  if (options_.is_debugging) return set_due(unit, 0);
  const Millis timeout = settings_of(unit).timeout_ms;
  set_due(unit, timeout > 0 ? now + timeout : 0);
  if (const Millis expected = settings_of(unit).notifications.expected_ms; expected > 0)
    overrun_times_[unit.first] = now + expected;
}

void Run::note_change(Unit unit) {
  decision_.tasks_changed.insert(unit.first);
  if (unit.second == whole_task) {
    decision_.needs_sync = true;
  } else {
    decision_.iterations_changed.emplace_back(unit.first, Iteration{unit.second, progress_of(unit)});
  }
}

Progress& Run::progress_of(Unit unit) {
  return unit.second == whole_task ? tasks_[unit.first].progress : loops_[unit.first].active.at(unit.second);
}

const model::Task& Run::settings_of(Unit unit) const {
  return unit.second == whole_task ? job_->tasks[unit.first] : job_->tasks[unit.first].body();
}

}  // namespace rowcall::engine
