#include "service/testing/simulation.h"

#include <fmt/format.h>

#include "service/testing/invariants.h"
#include "service/testing/random_jobs.h"

namespace rowcall::service::testing {

using store::Id;

Simulation::Simulation(std::uint64_t seed)
    : dice_(seed), version_(random_jobs(dice_)), store_([this] { return has_faults_ && dice_.one_in(30); }) {
  coordinator_.emplace(store_, static_cast<Workers&>(*this), gathered_max_);
}

void Simulation::run_with_faults(int steps) {
  for (; steps > 0; --steps) {
    try {
      step();
    } catch (const UsageError&) {  // NOLINT(bugprone-empty-catch): the user asked for what cannot be.
    } catch (const store::StoreError& error) {
      if (error.problem().code != "IO_ERROR") throw;
      // Either the fault was the process dying, or the process lives on with its runs abandoned.
      if (dice_.one_in(2)) crash();
    }
    check();
  }
}

void Simulation::heal_and_drain() {
  has_faults_ = false;
  drain();
  for (const Id run_id : acknowledged_runs_) {
    // Queues that refuse and timeouts that pass may leave some work for each next repair.
    for (int repairs = 0; existing_run(store_, run_id).state.state != engine::State::success; ++repairs) {
      if (repairs == 200) throw Violation{"repairs do not bring a run to success:\n" + describe_runs(store_)};
      cancelled_.clear();
      ended_.clear();
      require(coordinator_->repair(run_id, version_, {}, caller_, now_), "an unsuccessful run has nothing to repair");
      drain();
    }
  }
  if (user_chooses_) return;
  for (const store::RunRecord& run : store_.runs({})) check_reruns(store_, run, job_of(run));
}

void Simulation::start(Launch launch) {
  const std::string& text = launch.attempt.receipt_key;
  const ReceiptKey key = ReceiptKey::parse(text);
  require(!launch.refusal, "an attempt was refused");
  require(launch.is_stopped || !cancelled_attempts_.contains(text), "the cancel of one attempt was forgotten");
  require(!pruned_.contains(text), "an attempt started again after its receipts were pruned");
  for (const auto& [id, worker] : workers_) {
    require(std::tie(key.run_id, key.task_key, key.index) !=
                std::tie(worker.key.run_id, worker.key.task_key, worker.key.index),
            "two workers have one row");
  }
  ReceiptKey previous = key;
  --previous.number;
  const auto reported = syncs_when_reported_.find(previous.text());
  require(reported == syncs_when_reported_.end() || reported->second < store_.syncs(),
          "an attempt started before the end of the one before it was on disk");
  require(only_queries(key) || !store_.is_gathering(),
          "an attempt with effects started before its start was committed");
  require(!workers_.contains(launch.attempt_id), "two attempts run under one id");
  workers_[launch.attempt_id] = {key, launch.is_stopped};
}

void Simulation::stop(Id attempt_id) {
  if (workers_.contains(attempt_id)) workers_.at(attempt_id).is_stopped = true;
}

void Simulation::step() {
  const std::vector<store::RunRecord> runs = store_.runs({});
  const int roll = dice_.below(100);
  if (runs.empty() || (roll < 3 && acknowledged_runs_.size() < 3)) {
    start_run();
  } else if (roll < 6) {
    cancel(dice_.any_of(runs).id);
  } else if (roll < 9) {
    crash();
  } else if (roll < 20) {
    coordinator_->tick(now_ += dice_.below(2500));
  } else if (roll < 24) {
    coordinator_->commit_gathered(now_);
    store_.sync();
    for (const auto& [text, syncs] : syncs_when_reported_) {
      const ReceiptKey key = ReceiptKey::parse(text);
      if (store_.attempt_is_over(key.run_id, key.task_key, key.index, key.number)) pruned_.insert(text);
    }
  } else if (roll >= 32 && !workers_.empty()) {
    finish_one();
  } else if (dice_.one_in(2) && coordinator_->is_settled()) {
    coordinator_->resume(caller_, now_);
  } else {
    repair(dice_.one_in(4) ? dice_.any_of(runs).id : runs.back().id);
  }
}

void Simulation::finish_one() {
  const auto [attempt_id, worker] = dice_.any_of(workers_);
  workers_.erase(attempt_id);
  tasks::Outcome outcome = random_success();
  if (worker.is_stopped ? !dice_.one_in(3) : has_faults_ && dice_.one_in(4)) outcome = {Problem{"FAILED", "boom"}};
  outcome.only_queried = !outcome.error && only_queries(worker.key);
  syncs_when_reported_[worker.key.text()] = store_.syncs();
  const bool was_live = coordinator_->find_live(worker.key.run_id) != nullptr;
  coordinator_->finish(attempt_id, std::move(outcome), ++now_);
  require(!was_live || coordinator_->find_live(worker.key.run_id) != nullptr || store_.is_synced(),
          "a run's end can be seen before it is on disk");
  require(!was_live || only_queries(worker.key) || !store_.is_gathering(),
          "the end of an attempt with effects was not committed");
  require(!store_.is_gathering() || coordinator_->wake_time(), "nothing will commit what was gathered");
}

bool Simulation::only_queries(const ReceiptKey& key) const {
  return (stable_hash(key.task_key) + query_salt_) % 3 != 0;
}

// It suits a lookup, a condition and a body alike.
tasks::Outcome Simulation::random_success() {
  Table table;
  for (int id = 0; id < 5; ++id) {
    if (!dice_.one_in(3)) table.rows.push_back(fmt::format(R"({{"id":{},"v":{}}})", id, dice_.one_in(4)));
  }
  return {.output = {{{.shown = {std::move(table)}}}, dice_.one_in(2) ? "true" : "false"}};
}

void Simulation::start_run() {
  store::RunRequest request;
  if (dice_.one_in(6)) request.concurrency = 1 + dice_.below(4);
  if (dice_.one_in(10)) request.limit = 2;
  acknowledged_runs_.insert(coordinator_->start(version_, request, caller_, now_));
}

void Simulation::repair(Id run_id) {
  const store::RunRecord run = repairable_run(store_, run_id, true);
  JobVersion version = version_;
  version.id = run.job_id;
  RepairRequest request;
  if (user_chooses_ && dice_.one_in(2)) {
    if (dice_.one_in(2)) request.tasks = {dice_.any_of(job_of(run).tasks).key};
    if (dice_.one_in(3)) request.iterations = {dice_.below(3)};
    if (dice_.one_in(5)) request.where = {fmt::format("id={}", dice_.below(4))};
    request.refresh = dice_.one_in(3);
    request.only_failed = dice_.one_in(5);
    request.keeps_dependants = dice_.one_in(5);
  }
  if (dice_.one_in(6)) request.concurrency = 1 + dice_.below(4);
  cancelled_.erase(run_id);
  ended_.erase(run_id);
  coordinator_->repair(run_id, version, request, caller_, now_);
}

void Simulation::cancel(Id run_id) {
  if (dice_.one_in(3)) {
    const std::vector<store::TaskRecord> tasks = store_.tasks(run_id);
    const store::TaskRecord& task = dice_.any_of(tasks);
    const store::Index index = task.nested_key ? dice_.below(3) - 1 : engine::whole_task;
    const auto attempts = store_.attempts(task.id, index);
    coordinator_->cancel_part({run_id, task.id, index}, now_);
    if (!attempts.empty() && attempts.back().state == engine::State::running)
      cancelled_attempts_.insert(ReceiptKey{store_.identity(), run_id, task.key, index, attempts.back().number}.text());
    return;
  }
  if (!coordinator_->is_settled() || !coordinator_->cancel(run_id, caller_, now_)) return;
  if (!existing_run(store_, run_id).parent_run_id) cancelled_.insert(run_id);  // A parent's repair reopens a child.
}

void Simulation::crash() {
  workers_.clear();
  store_.drop_gathered();
  if (dice_.one_in(2)) store_.cut_power();
  has_faults_ = false;
  coordinator_.emplace(store_, static_cast<Workers&>(*this), gathered_max_);
  has_faults_ = true;
}

void Simulation::drain() {
  for (int steps = 0; !workers_.empty() || !store_.unfinished_roots().empty(); ++steps) {
    require(steps < 10'000, "a run never ends");
    for (const Id run_id : store_.unfinished_roots()) {
      if (coordinator_->is_settled()) coordinator_->resume(caller_, now_, run_id);  // Even if it was overtaken.
    }
    if (!workers_.empty()) {
      finish_one();
    } else if (const auto wake_time = coordinator_->wake_time()) {
      coordinator_->tick(now_ = std::max(now_, *wake_time));
    }
    check_workers();
  }
  check();
}

void Simulation::check() {
  check_workers();
  if (!store_.take_change()) return;
  std::size_t acknowledged = 0;
  for (const store::RunRecord& run : store_.runs({})) {
    acknowledged += acknowledged_runs_.count(run.id);
    if (const auto seen = ended_.find(run.id); seen != ended_.end()) {
      require(seen->second == run.state || run.parent_run_id, "a run changed after its user saw it end");
      if (seen->second == run.state) continue;
    }
    check_stored_run(store_, run, job_of(run));
    require(!cancelled_.contains(run.id) || run.state.stop, "a cancel was forgotten");
    if (has_ended(run.state.state) && store_.is_synced()) ended_[run.id] = run.state;
  }
  require(acknowledged == acknowledged_runs_.size(), "an acknowledged run was lost");
}

void Simulation::check_workers() {
  std::map<model::JobId, std::set<Id>> going;
  for (const auto& [attempt_id, worker] : workers_) {
    if (worker.is_stopped) continue;
    const LiveRun* live = coordinator_->find_live(worker.key.run_id);
    require(live != nullptr, "a worker goes on for a run that is over");
    const store::RunRecord run = existing_run(store_, worker.key.run_id);
    going[run.job_id].insert(run.id);
    require(std::ssize(going[run.job_id]) <= job_of(run).max_concurrent_runs, "a job is over its limit of runs");
    for (store::RunRecord above = run;; above = existing_run(store_, *above.parent_run_id)) {
      require(!cancelled_.contains(above.id), "a worker goes on in a cancelled run");
      if (!above.parent_attempt_id) break;
    }
  }
}

}  // namespace rowcall::service::testing
