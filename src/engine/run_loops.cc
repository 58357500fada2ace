// The part of Run that moves a loop's iterations through its slots.
#include <algorithm>

#include "engine/run.h"

namespace rowcall::engine {
namespace {

void count(LoopCounts& counts, State state, Index change) {
  if (state == State::running) counts.running += change;
  if (state == State::success) counts.succeeded += change;
  if (state == State::excluded) counts.removed += change;
  if (failed(state)) counts.failed += change;
}

}  // namespace

void Run::begin_loop(std::size_t task, Millis now) {
  TaskState& state = tasks_[task];
  Loop& loop = loops_[task];
  loop.is_reading = !state.current || state.refreshing;
  if (!loop.is_reading && loop.active.empty()) {
    end_task(task, judge_loop(job_->tasks[task].loop()->policy, state), state.progress.end_time);
    return;
  }
  state.progress = {.state = State::running, .attempts = state.progress.attempts + 1, .start_time = now};
  state.loop.ended_in_pass = state.loop.failed_in_pass = 0;
  arm_timeout({task, whole_task}, now);
  note_change({task, whole_task});
  if (loop.is_reading) {
    decision_.effects.emplace_back(ReadInputs{task, state.current});
  } else {
    outdate_descendants(task);
    fill_slots(task, now);
  }
}

void Run::open_loop(std::size_t task, const LoopRows& rows, Millis now) {
  TaskState& state = tasks_[task];
  Loop& loop = loops_[task];
  INVARIANT(loop.is_reading && state.loop.running == 0);
  std::map<Index, State> before = std::exchange(loop, {}).before;  // What a repair had queued is among the rows given.
  for (const Index index : rows.changed) {
    if (before.contains(index) && before.at(index) == State::success) before.erase(index);
  }
  state.loop.total = rows.total;
  state.loop.next_fresh = rows.is_first ? 0 : rows.total;
  for (const Iteration& iteration : rows.to_run) {
    // A success that was not queued is here because it no longer stands.
    if (failed(iteration.progress.state)) before[iteration.index] = iteration.progress.state;
    const auto kept = before.find(iteration.index);
    enqueue(task, iteration, kept != before.end() ? std::optional(kept->second) : std::nullopt);
  }
  for (Iteration iteration : rows.removed) {
    count(state.loop, std::exchange(iteration.progress.state, State::excluded), -1);
    count(state.loop, State::excluded, 1);
    decision_.iterations_changed.emplace_back(task, iteration);
  }
  if (!state.current || !rows.to_run.empty() || !rows.removed.empty()) outdate_descendants(task);
  state.current = true;
  state.refreshing = false;
  note_change({task, whole_task});
  fill_slots(task, now);
  advance(now);
}

void Run::fail_loop(std::size_t task, std::string message, Millis now) {
  INVARIANT(loops_[task].is_reading);
  loops_[task].is_reading = false;
  end_task(task, {State::failed, std::move(message)}, now);
  advance(now);
}

void Run::recover_loop(std::size_t task, Millis now) {
  std::vector<Index> lost;
  for (const auto& [index, progress] : loops_[task].active) {
    if (progress.state == State::running) lost.push_back(index);
  }
  for (const Index index : lost) recover_attempt({task, index}, now);
  arm_timeout({task, whole_task}, now);
  const TaskState& state = tasks_[task];
  if (state.stop && *state.stop != State::failed) {
    stop_loop(task, *state.stop, state.message, now);
  } else {
    fill_slots(task, now);
  }
}

void Run::fill_slots(std::size_t task, Millis now) {
  TaskState& state = tasks_[task];
  Loop& loop = loops_[task];
  LoopCounts& counts = state.loop;
  if (state.progress.state != State::running || loop.is_reading) return;
  const model::ForEachTask& settings = *job_->tasks[task].loop();
  if (auto reason = state.stop ? std::nullopt : failure_limit_met(settings.policy, counts)) {
    state.stop = State::failed;
    state.message = std::move(*reason);
    note_change({task, whole_task});
  }
  if (run_.stop && !state.stop) {
    state.stop = State::canceled;
    state.message = "Cancelled.";
  }
  if (state.stop) drop_waiting(task, now);

  const int concurrency = options_.concurrency.value_or(settings.concurrency);
  // One at a time promises input order, so there a retry keeps its slot while it waits.
  const auto has_slot = [&] { return counts.running + (concurrency == 1 ? loop.delayed : 0) < concurrency; };
  while (has_slot() && (!loop.ready.empty() || counts.next_fresh < counts.total) && rate_allows_start(task, now)) {
    const Index index = loop.ready.empty() ? counts.next_fresh++ : loop.ready.extract(loop.ready.begin()).value();
    loop.active.try_emplace(index);
    loop.before.erase(index);
    start_attempt({task, index}, now);
  }
  if (!loop.active.empty() || counts.next_fresh < counts.total) return;
  Verdict verdict = judge_loop(settings.policy, state);
  if (loop.has_gone_back && state.stop && counts.unfinished() == 0)
    verdict = {*state.stop, state.message + " The rows that it had not started keep their results."};
  end_task(task, std::move(verdict), now);
}

bool Run::rate_allows_start(std::size_t task, Millis now) {
  const std::optional<double>& rate = job_->tasks[task].loop()->policy.starts_per_second;
  if (!rate) return true;
  double& next_start = loops_[task].next_start;
  if (const auto due = static_cast<Millis>(next_start); due > now) {
    timers_.emplace(due, Unit{task, rate_limit});
    return false;
  }
  next_start = std::max(next_start, static_cast<double>(now)) + 1000 / *rate;
  return true;
}

void Run::stop_loop(std::size_t task, State state, std::string message, Millis now) {
  tasks_[task].stop = state;
  tasks_[task].message = std::move(message);
  note_change({task, whole_task});
  for (const auto& [index, progress] : loops_[task].active) {
    if (progress.state == State::running) stop_attempt({task, index}, State::canceled);
  }
  fill_slots(task, now);
}

// Rows that never started need no record: a loop that has passed them shows them as cancelled.
void Run::drop_waiting(std::size_t task, Millis now) {
  Loop& loop = loops_[task];
  tasks_[task].loop.next_fresh = tasks_[task].loop.total;
  if (loop.ready.empty() && loop.delayed == 0) return;
  for (auto each = loop.active.begin(); each != loop.active.end();) {
    if (each->second.state != State::waiting) {
      ++each;
      continue;
    }
    const Unit unit{task, each->first};
    set_due(unit, 0);
    const auto before = loop.before.extract(each->first);
    set_state(unit, before ? before.mapped() : State::canceled);
    loop.has_gone_back |= !before.empty();
    if (!before) each->second.end_time = now;
    note_change(unit);
    each = loop.active.erase(each);
  }
  loop.ready.clear();
  loop.delayed = 0;
}

void Run::enqueue(std::size_t task, Iteration iteration, std::optional<State> before) {
  if (before) loops_[task].before[iteration.index] = *before;
  iteration.progress.retries = 0;
  iteration.progress.due = 0;
  const Unit unit{task, iteration.index};
  INVARIANT(loops_[task].active.emplace(iteration.index, iteration.progress).second);
  set_state(unit, State::waiting);
  track_waiting(task, iteration.index);
  note_change(unit);
}

void Run::track_waiting(std::size_t task, Index index) {
  Loop& loop = loops_[task];
  if (const Millis due = loop.active.at(index).due; due != 0) {
    timers_.emplace(due, Unit{task, index});
    ++loop.delayed;
  } else {
    loop.ready.insert(index);
  }
}

void Run::set_state(Unit unit, State state) {
  const State before = std::exchange(progress_of(unit).state, state);
  if (unit.second == whole_task) return;
  count(tasks_[unit.first].loop, before, -1);
  count(tasks_[unit.first].loop, state, 1);
}

}  // namespace rowcall::engine
