// The part of Coordinator that lets go of runs after a fault, and takes interrupted ones up again.
#include <algorithm>

#include <fmt/format.h>

#include "base/finally.h"
#include "service/runs/coordinator.h"
#include "service/runs/stored_callers.h"

namespace rowcall::service {

using store::Id;

std::vector<Id> Coordinator::resume(const Caller& caller, Millis now, std::optional<Id> only) {
  INVARIANT(is_settled());
  std::vector<Id> roots = store_.unfinished_roots();
  std::erase_if(roots, [&](Id run_id) {
    return live_.contains(run_id) || (only ? only != run_id : store_.overtaker(run_id).has_value());
  });
  for (const Id run_id : roots) {
    transact_for(run_id, now, [&] {
      const store::RunRecord record = existing_run(store_, run_id);
      if (record.overtaken_by)
        store_.add_warning(run_id, fmt::format("it was resumed although run {} had begun since", *record.overtaken_by));
      const Caller own = cipher != nullptr ? stored_caller(store_, run_id, *cipher) : nullptr;
      enqueue(take_up_interrupted(record, nullptr, own ? own : caller), now);
    });
  }
  return roots;
}

LiveRun& Coordinator::take_up_interrupted(const store::RunRecord& record, std::shared_ptr<const model::JobSet> jobs,
                                          const Caller& caller) {
  store_.set_overtaker(record.id, std::nullopt);
  LiveRun& run = take_up(record, std::move(jobs), caller);
  run.record().overtaken_by.reset();
  run.is_resumed = true;
  return run;
}

// Going on after a later run of its job, a run could put old data over new. So from now on it waits for a person.
void Coordinator::overtake_interrupted(const store::RunRecord& later) {
  std::vector<Id> earlier = store_.interrupted_runs(later.job_id);
  for (const auto& [run_id, cause] : abandoned_runs_) earlier.push_back(run_id);  // The store may not know of these.
  for (const Id run_id : earlier) {
    std::optional<store::RunRecord> run = run_id < later.id ? store_.find_run(run_id) : std::nullopt;
    if (!run || run->job_id != later.job_id || engine::has_ended(run->state.state)) continue;
    while (run->parent_attempt_id) run = existing_run(store_, run->parent_run_id.value());
    if (live_.contains(run->id) || run->overtaken_by) continue;
    store_.mark_interrupted(run->id);
    store_.set_overtaker(run->id, later.id);
  }
}

void Coordinator::abandon(const Problem& cause) {
  store_.drop_gathered();
  gathered_ = 0;
  std::set<Id> all;
  for (const auto& [run_id, run] : live_) all.insert(run_id);
  let_go(all, cause);
}

void Coordinator::let_go(std::set<Id> runs, const Problem& cause) {
  for (const store::RunRecord& run : std::exchange(retired_, {})) runs.insert(run.id);
  for (const Id run_id : runs) {
    abandoned_runs_[run_id] = cause;
    live_.erase(run_id);
  }
  std::erase_if(flights_, [&](const auto& each) {
    const auto& [attempt_id, flight] = each;
    if (!runs.contains(flight.run_id)) return false;
    if (flight.is_with_worker) {
      abandoned_attempts_.insert(attempt_id);
      workers_.stop(attempt_id);
    }
    return true;
  });
  const auto is_gone = [&](Id run_id) { return runs.contains(run_id); };
  for (auto& [job_id, queue] : queues_) {
    std::erase_if(queue.going, is_gone);
    std::erase_if(queue.waiting, is_gone);
  }
  std::erase_if(queues_, [](const auto& each) { return each.second.going.empty() && each.second.waiting.empty(); });
  ++endings_;
  touched_.clear();
  launches_.clear();
  stops_.clear();
}

// With their parents and children, whose attempts stand for each other.
std::set<Id> Coordinator::families_of(std::set<Id> runs) {
  std::vector<std::pair<Id, Id>> links;
  const auto link = [&](const store::RunRecord& run) {
    if (run.parent_attempt_id) links.emplace_back(run.id, run.parent_run_id.value());
  };
  std::ranges::for_each(retired_, link);
  for (const auto& [run_id, run] : live_) link(run->record());
  for (std::size_t before = 0; before != runs.size();) {
    before = runs.size();
    for (const auto& [child, parent] : links) {
      if (runs.contains(child) || runs.contains(parent)) runs.insert({child, parent});
    }
  }
  return runs;
}

void Coordinator::contain(const Problem& cause, Millis now) {
  involved_.insert(involved_.end(), touched_.begin(), touched_.end());
  std::set<Id> runs = families_of({involved_.begin(), involved_.end()});
  let_go(runs, cause);
  std::erase_if(runs, [&](Id run_id) {
    if (store_.has_run(run_id)) return false;
    abandoned_runs_.erase(run_id);  // Its id will be given again.
    return true;
  });
  if (on_abandoned) on_abandoned({runs.begin(), runs.end()}, cause);
  {
    is_containing_ = true;
    const Finally contained([this] { is_containing_ = false; });
    transact(now, [&] {
      for (const Id run_id : runs) {
        store_.mark_interrupted(run_id);
        store_.add_warning(run_id, "a fault interrupted this run: " + summarize(cause));
      }
    });
  }
  std::vector<model::JobId> jobs;
  jobs.reserve(queues_.size());
  for (const auto& [job_id, queue] : queues_) jobs.push_back(job_id);
  for (const model::JobId job_id : jobs) transact_for(0, now, [&] { admit(job_id, now); });
}

}  // namespace rowcall::service
