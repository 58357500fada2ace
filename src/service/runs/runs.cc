#include "service/runs/runs.h"

#include <chrono>

#include <fmt/format.h>

#include "base/finally.h"
#include "service/access/permissions.h"
#include "service/runs/worker_threads.h"
#include "service/warehouses/declared_objects.h"
#include "tasks/cluster/clusters.h"
#include "tasks/facilities.h"
#include "tasks/live_output.h"

namespace rowcall::service {
namespace {

Error stopping() { return {"SERVER_STOPPING", "the server is stopping"}; }

fs::path kept_code_folder(const Home& home) { return home.cache_folder() / "run-code"; }

// Gives the attempt its cluster, if it has one, and the names that it goes by there.
void aim_attempt(Launch& launch, const Home& home) {
  tasks::Attempt& attempt = launch.attempt;
  attempt.cluster = launch.warehouses->of(*attempt.task, home);
  if (!attempt.cluster) return;
  const ReceiptKey key = ReceiptKey::parse(attempt.receipt_key);
  attempt.lineage = ReceiptKey{key.store_identity, key.run_id, key.task_key, key.index}.text();
  attempt.tags = {fmt::format("rowcall-run-{}", key.run_id)};
  attempt.tags.push_back(fmt::format("{}-task-{}", attempt.tags.back(), key.task_key));
  if (attempt.in_loop) attempt.tags.push_back(fmt::format("{}-iteration-{}", attempt.tags.back(), key.index));
}

}  // namespace

Runs::Runs(const Home& home, store::Store& store, Cipher& cipher, const CurrentTeam& team, tasks::Runners& runners,
           Warehouses& warehouses)
    : home_(home),
      store_(store),
      runners_(runners),
      warehouses_(warehouses),
      workers_(std::make_unique<WorkerThreads>(mutex_, std::bind_front(&Runs::run_attempt, this),
                                               std::bind_front(&Runs::finish_attempt, this))),
      coordinator_(std::make_unique<Coordinator>(store_, *workers_)),
      clock_(std::bind_front(&Runs::keep_time, this)) {
  coordinator_->cipher = &cipher;
  coordinator_->team = &team;
  coordinator_->written_under = [this](const std::string& key) {
    try {
      return warehouses_.embedded().written_under(key);
    } catch (const Error&) {
      return std::vector<Written>();  // The attempt must end even so.
    }
  };
  observe_ends({});
}

Runs::~Runs() {
  clock_ = {};
  workers_->shut_down();
  coordinator_->commit_gathered(now_ms());
}

Id Runs::start(const JobVersion& version, store::RunRequest request, const Caller& caller,
               const std::string& idempotency_token) {
  create_declared(version.declared, warehouses_, {version.origin.folder, version.origin.target});
  const std::scoped_lock lock(mutex_);
  refuse_if_suspended();
  const Finally announcing([this] { announce(); });
  request.warehouse = choose_warehouse(home_, {store_}, version, caller->folder, request.warehouse.given);
  const Id run_id = coordinator_->start(version, std::move(request), caller, now_ms(), idempotency_token);
  warm_up(run_id);
  return run_id;
}

RunRecord Runs::repairable(Id run_id) {
  const auto lock = lock_store();
  return repairable_run(store_, run_id, coordinator_->find_live(run_id) != nullptr);
}

bool Runs::repair(Id run_id, const JobVersion& version, const RepairRequest& request, const Caller& caller) {
  create_declared(version.declared, warehouses_, {version.origin.folder, version.origin.target});
  const std::scoped_lock lock(mutex_);
  refuse_if_suspended();
  const Finally announcing([this] { announce(); });
  return coordinator_->repair(run_id, version, request, caller, now_ms());
}

std::vector<Runs::Interrupted> Runs::interrupted() {
  const auto lock = lock_store();
  std::vector<Interrupted> runs;
  for (const Id run_id : store_.unfinished_roots()) {
    if (coordinator_->find_live(run_id) == nullptr) runs.push_back({run_id, store_.overtaker(run_id)});
  }
  return runs;
}

std::vector<Id> Runs::resume(const Caller& caller, std::optional<Id> only) {
  std::unique_lock lock(mutex_);
  run_ended_.wait(lock, [&] { return coordinator_->is_settled(); });
  refuse_if_suspended();
  const Finally announcing([this] { announce(); });
  if (only) resumable_run(store_, *only);
  return coordinator_->resume(caller, now_ms(), only);
}

bool Runs::cancel(Id run_id, const Caller& caller) {
  std::unique_lock lock(mutex_);
  run_ended_.wait(lock, [&] { return coordinator_->is_settled(); });
  refuse_if_suspended();
  const Finally announcing([this] { announce(); });
  return coordinator_->cancel(run_id, caller, now_ms());
}

void Runs::cancel_part(const store::Placement& part) {
  const std::scoped_lock lock(mutex_);
  const Finally announcing([this] { announce(); });
  coordinator_->cancel_part(part, now_ms());
}

bool Runs::wait(Id run_id, Millis timeout_ms) {
  {
    std::unique_lock lock(mutex_);
    const auto is_over = [&] { return coordinator_->find_live(run_id) == nullptr && coordinator_->is_settled(); };
    if (!run_ended_.wait_for(lock, std::chrono::milliseconds(timeout_ms), is_over)) return false;
    if (auto cause = coordinator_->why_abandoned(run_id)) {
      cause->hint +=
          fmt::format("{}run {} is interrupted, with all that it had stored; finish it with `rowcall resume`",
                      cause->hint.empty() ? "" : ". Then: ", run_id);
      throw Error(std::move(*cause));
    }
  }
  prune_receipts(0);
  return true;
}

bool Runs::is_live(Id run_id) {
  const std::scoped_lock lock(mutex_);
  return coordinator_->find_live(run_id) != nullptr;
}

tasks::Permissions Runs::permissions_of(const Actor& actor) {
  const auto may_read_secrets = [this, actor](const std::string& scope) {
    Permission level = Permission::none;
    peek([&](store::Store& store) { level = level_of({store}, actor, scope_object(scope)); });
    return level >= Permission::view;
  };
  const auto workspace_folders = [this, actor] {
    std::vector<std::string> folders;
    peek([&](store::Store& store) { folders = visible_folders({store}, actor); });
    return folders;
  };
  return {may_read_secrets, workspace_folders};
}

model::Output Runs::output_so_far(const AttemptRecord& attempt) const {
  return runners_.live_output().so_far(store::attempt_run_id(attempt.id));
}

Tally Runs::tally() {
  const std::scoped_lock lock(mutex_);
  return coordinator_->tally();
}

void Runs::observe_ends(std::function<void(const store::RunRecord&)> observer) {
  const std::scoped_lock lock(mutex_);
  coordinator_->on_run_ended = [this, observer = std::move(observer)](const store::RunRecord& run) {
    runners_.end_sandboxes(run.id);
    std::error_code stays;
    fs::remove_all(kept_code_folder(home_) / std::to_string(run.id), stays);
    if (observer) observer(run);
  };
}

void Runs::observe_faults(std::function<void(const std::vector<Id>&, const Problem&)> observer) {
  const std::scoped_lock lock(mutex_);
  coordinator_->on_abandoned = std::move(observer);
}

void Runs::suspend(Millis grace_ms) {
  std::unique_lock lock(mutex_);
  is_suspended_ = true;
  workers_->hold_back();
  run_ended_.wait_for(lock, std::chrono::milliseconds(grace_ms), [&] { return workers_->running() == 0; });
  coordinator_->commit_gathered(now_ms());
  coordinator_->abandon(stopping().problem());
  workers_->let_through();  // What was held back ends at once, since it is stopped.
  announce();
  store_.sync();
}

void Runs::refuse_if_suspended() const {
  if (is_suspended_) throw stopping();
}

std::unique_lock<std::mutex> Runs::lock_store() {
  std::unique_lock lock(mutex_);
  coordinator_->commit_gathered(now_ms());
  announce();
  return lock;
}

void Runs::write(const std::function<void(store::Store&)>& work) {
  const auto lock = lock_store();
  store_.transact([&] { work(store_); });
  store_.sync();
}

void Runs::peek(const std::function<void(store::Store&)>& work) {
  const auto lock = lock_store();
  work(store_);
}

tasks::Outcome Runs::run_attempt(Launch& launch, const std::stop_token& stop) {
  if (launch.refusal) return {std::move(launch.refusal)};
  constexpr std::size_t receipts_between_prunings = 5000;
  prune_receipts(receipts_between_prunings);
  launch.attempt.read_value = [this, id = launch.attempt_id](const std::string& task_key, const std::string& name) {
    const std::scoped_lock lock(mutex_);
    return coordinator_->read_value(id, task_key, name);
  };
  if (!launch.attempt.actor.is_admin()) launch.attempt.permissions = permissions_of(launch.attempt.actor);
  try {
    aim_attempt(launch, home_);
  } catch (const Error& error) {
    return {error.problem()};
  }
  launch.attempt.kept_code.folder = kept_code_folder(home_) / launch.attempt.kept_code.folder;
  launch.attempt.note_sent = [this, id = launch.attempt_id](const std::string& target) {
    write(
        [&](store::Store& store) { store.add_sent_write(id, runners_.secrets().redactor_or_last()->redact(target)); });
  };
  return runners_.run(launch.attempt, stop);
}

void Runs::finish_attempt(Id attempt_id, tasks::Outcome outcome) {
  try {
    coordinator_->finish(attempt_id, std::move(outcome), now_ms());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever waits for the run is told.
  }
  announce();
}

void Runs::keep_time(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::optional<Millis> wake_time = wake_time_ = coordinator_->wake_time();
    constexpr Millis nap_max_ms = 10'000;  // The wall clock may be set meanwhile.
    const Millis nap_ms = wake_time ? std::min(*wake_time - now_ms(), nap_max_ms) : nap_max_ms;
    wake_time_moved_.wait_for(lock, stop, std::chrono::milliseconds(nap_ms), [&] { return wake_time_ != wake_time; });
    try {
      coordinator_->tick(now_ms());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever waits for the run is told.
    }
    announce();
  }
}

// Wakes only those for whom something changed, since this follows every iteration.
void Runs::announce() {
  const std::uint64_t endings = coordinator_->endings();
  if (std::exchange(announced_endings_, endings) != endings || is_suspended_) run_ended_.notify_all();
  if (const auto time = coordinator_->wake_time(); time && (!wake_time_ || time < wake_time_)) {
    wake_time_ = time;
    wake_time_moved_.notify_one();
  }
}

void Runs::warm_up(Id run_id) {
  LiveRun* run = coordinator_->find_live(run_id);
  if (run == nullptr || !coordinator_->team->actor(run->record().request.identity).is_admin()) return;
  if (goes_to_cluster(run->record().request.warehouse)) return runners_.clusters().bridge.warm_up();
  for (const auto& [job_id, job] : *run->jobs()) runners_.warm_up(*job, run->caller());
}

void Runs::prune_receipts(std::size_t when_more_than) {
  warehouse::Warehouse* open = warehouses_.embedded_if_open();
  if (open == nullptr || open->receipt_key_count() <= when_more_than) return;
  const std::unique_lock pruning(pruning_mutex_, std::try_to_lock);
  if (!pruning || (when_more_than > 0 && open->receipt_key_count() <= receipts_kept_ + when_more_than)) return;
  try {
    std::vector<std::string> keys = open->receipt_keys();
    {
      const auto lock = lock_store();
      std::erase_if(keys, [&](const std::string& text) {
        const ReceiptKey key = ReceiptKey::parse(text);
        // Another store's receipts may belong to one that is only moved away.
        return key.store_identity != store_.identity() ||
               !store_.attempt_is_over(key.run_id, key.task_key, key.index, key.number);
      });
      store_.sync();
    }
    open->forget_receipts(keys);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a receipt that stays does no harm, and goes next time.
  }
  receipts_kept_ = open->receipt_key_count();
}

}  // namespace rowcall::service
