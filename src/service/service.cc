#include "service/service.h"

#include <chrono>

#include <fmt/format.h>

#include "base/finally.h"
#include "bundle/home_settings.h"
#include "bundle/volume_mapping.h"
#include "service/home/reserve.h"
#include "service/saved/deployment.h"
#include "service/system_tables/system_tables.h"
#include "service/warehouses/warehouses.h"
#include "tasks/cluster/clusters.h"
#include "tasks/facilities.h"

namespace rowcall::service {
namespace {

using store::Id;

Error stopping() { return {"SERVER_STOPPING", "the server is stopping"}; }

fs::path kept_code_folder(const Home& home) { return home.cache_folder() / "run-code"; }

Home with_room(Home home) {
  tend_reserve(home);
  return home;
}

}  // namespace

Service::Service(Home home)
    : home_(with_room(std::move(home))),
      cipher_(home_.key_file()),
      store_(home_.store_file()),
      runners_(home_.cache_folder(), home_.secrets_folder(), [this]() -> warehouse::Warehouse& { return warehouse(); }),
      workers_(mutex_, std::bind_front(&Service::run_attempt, this), std::bind_front(&Service::finish_attempt, this)),
      coordinator_(store_, workers_),
      clock_(std::bind_front(&Service::keep_time, this)) {
  runners_.facilities().workspace_folder = home_.workspace_folder();
  runners_.facilities().volumes = {home_.volumes_folder(), [this](const fs::path& project) {
                                     return bundle::volume_mapping_of(project, home_.folder());
                                   }};
  runners_.facilities().cipher = coordinator_.cipher = &cipher_;
  coordinator_.written_under = [this](const std::string& key) {
    try {
      return warehouse().written_under(key);
    } catch (const Error&) {
      return std::vector<Written>();  // The attempt must end even so.
    }
  };
  observe_run_ends({});
  follow_moved_home(*this);
}

Service::~Service() {
  clock_ = {};
  workers_.shut_down();
  coordinator_.commit_gathered(now_ms());
}

Id Service::start(const JobVersion& version, store::RunRequest request, const Caller& caller,
                  const std::string& idempotency_token) {
  const std::scoped_lock lock(mutex_);
  refuse_if_suspended();
  const Finally announcing([this] { announce(); });
  request.warehouse = choose_warehouse(home_, store_, version, caller->folder, request.warehouse.given);
  const Id run_id = coordinator_.start(version, std::move(request), caller, now_ms(), idempotency_token);
  warm_up(run_id);
  return run_id;
}

bool Service::repair(Id run_id, const JobVersion& version, const RepairRequest& request, const Caller& caller) {
  const std::scoped_lock lock(mutex_);
  refuse_if_suspended();
  const Finally announcing([this] { announce(); });
  return coordinator_.repair(run_id, version, request, caller, now_ms());
}

std::vector<Id> Service::resume(const Caller& caller, std::optional<Id> only) {
  std::unique_lock lock(mutex_);
  run_ended_.wait(lock, [&] { return coordinator_.is_settled(); });
  refuse_if_suspended();
  const Finally announcing([this] { announce(); });
  if (only) resumable_run(store_, *only);
  return coordinator_.resume(caller, now_ms(), only);
}

bool Service::cancel(Id run_id, const Caller& caller) {
  std::unique_lock lock(mutex_);
  run_ended_.wait(lock, [&] { return coordinator_.is_settled(); });
  refuse_if_suspended();
  const Finally announcing([this] { announce(); });
  return coordinator_.cancel(run_id, caller, now_ms());
}

void Service::cancel_part(const store::Placement& part) {
  const std::scoped_lock lock(mutex_);
  const Finally announcing([this] { announce(); });
  coordinator_.cancel_part(part, now_ms());
}

bool Service::wait(Id run_id, Millis timeout_ms) {
  {
    std::unique_lock lock(mutex_);
    const auto is_over = [&] { return coordinator_.find_live(run_id) == nullptr && coordinator_.is_settled(); };
    if (!run_ended_.wait_for(lock, std::chrono::milliseconds(timeout_ms), is_over)) return false;
    if (auto cause = coordinator_.why_abandoned(run_id)) {
      cause->hint +=
          fmt::format("{}run {} is interrupted, with all that it had stored; finish it with `rowcall resume`",
                      cause->hint.empty() ? "" : ". Then: ", run_id);
      throw Error(std::move(*cause));
    }
  }
  prune_receipts(0);
  return true;
}

bool Service::is_live(Id run_id) {
  const std::scoped_lock lock(mutex_);
  return coordinator_.find_live(run_id) != nullptr;
}

Tally Service::tally() {
  const std::scoped_lock lock(mutex_);
  return coordinator_.tally();
}

void Service::observe_run_ends(std::function<void(const store::RunRecord&)> observer) {
  const std::scoped_lock lock(mutex_);
  coordinator_.on_run_ended = [this, observer = std::move(observer)](const store::RunRecord& run) {
    std::error_code stays;
    fs::remove_all(kept_code_folder(home_) / std::to_string(run.id), stays);
    if (observer) observer(run);
  };
}

void Service::observe_faults(std::function<void(const std::vector<Id>&, const Problem&)> observer) {
  const std::scoped_lock lock(mutex_);
  coordinator_.on_abandoned = std::move(observer);
}

void Service::suspend(Millis grace_ms) {
  std::unique_lock lock(mutex_);
  is_suspended_ = true;
  workers_.hold_back();
  run_ended_.wait_for(lock, std::chrono::milliseconds(grace_ms), [&] { return workers_.running() == 0; });
  coordinator_.commit_gathered(now_ms());
  coordinator_.abandon(stopping().problem());
  workers_.let_through();  // What was held back ends at once, since it is stopped.
  announce();
  store_.sync();
}

void Service::refuse_if_suspended() const {
  if (is_suspended_) throw stopping();
}

std::unique_lock<std::mutex> Service::lock_store() {
  std::unique_lock lock(mutex_);
  coordinator_.commit_gathered(now_ms());
  announce();
  return lock;
}

void Service::write(const std::function<void(store::Store&)>& work) {
  const auto lock = lock_store();
  store_.transact([&] { work(store_); });
  store_.sync();
}

void Service::peek(const std::function<void(store::Store&)>& work) {
  const auto lock = lock_store();
  work(store_);
}

// Both are copied as they are at one moment, with no commit under way. So every attempt that the copied store has as
// ended is in the copied warehouse, and every other statement in that warehouse still has its receipt.
void Service::snapshot(const Home& copy, const std::function<void()>& meanwhile) {
  store::Store reader(home_.store_file());
  warehouse().copy_to(
      copy.warehouse_folder(), [&] { reader.hold_snapshot(); },
      [&] {
        reader.copy_to(copy.store_file());
        meanwhile();
      });
}

std::int64_t Service::apply_retention() {
  const auto lock = lock_store();
  const auto days = parse_integer(store_.setting(retention_setting).value_or(""));
  if (!days) return 0;
  constexpr Millis day_ms = Millis{24} * 60 * 60 * 1000;
  std::int64_t deleted = 0;
  store_.transact([&] { deleted = store_.delete_runs_before(now_ms() - *days * day_ms); });
  return deleted;
}

warehouse::Warehouse& Service::warehouse() {
  if (warehouse::Warehouse* open = open_warehouse_) return *open;
  const std::scoped_lock lock(warehouse_mutex_);
  if (!warehouse_) {
    warehouse_ = std::make_unique<warehouse::Warehouse>(home_.warehouse_folder(), system_tables(home_),
                                                        runners_.facilities().volumes,
                                                        bundle::warehouse_memory_of(home_.folder()));
  }
  open_warehouse_ = warehouse_.get();
  return *warehouse_;
}

tasks::Outcome Service::run_attempt(Launch& launch, const std::stop_token& stop) {
  if (launch.refusal) return {std::move(launch.refusal)};
  constexpr std::size_t receipts_between_prunings = 5000;
  prune_receipts(receipts_between_prunings);
  launch.attempt.read_value = [this, id = launch.attempt_id](const std::string& task_key, const std::string& name) {
    const std::scoped_lock lock(mutex_);
    return coordinator_.read_value(id, task_key, name);
  };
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

void Service::finish_attempt(Id attempt_id, tasks::Outcome outcome) {
  try {
    coordinator_.finish(attempt_id, std::move(outcome), now_ms());
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever waits for the run is told.
  }
  announce();
}

void Service::keep_time(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    const std::optional<Millis> wake_time = wake_time_ = coordinator_.wake_time();
    constexpr Millis nap_max_ms = 10'000;  // The wall clock may be set meanwhile.
    const Millis nap_ms = wake_time ? std::min(*wake_time - now_ms(), nap_max_ms) : nap_max_ms;
    wake_time_moved_.wait_for(lock, stop, std::chrono::milliseconds(nap_ms), [&] { return wake_time_ != wake_time; });
    try {
      coordinator_.tick(now_ms());
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): whoever waits for the run is told.
    }
    announce();
  }
}

// Wakes only those for whom something changed, since this follows every iteration.
void Service::announce() {
  const std::uint64_t endings = coordinator_.endings();
  if (std::exchange(announced_endings_, endings) != endings || is_suspended_) run_ended_.notify_all();
  if (const auto time = coordinator_.wake_time(); time && (!wake_time_ || time < wake_time_)) {
    wake_time_ = time;
    wake_time_moved_.notify_one();
  }
}

void Service::warm_up(Id run_id) {
  LiveRun* run = coordinator_.find_live(run_id);
  if (run == nullptr) return;
  if (goes_to_cluster(run->record().request.warehouse)) return runners_.clusters().bridge.warm_up();
  for (const auto& [job_id, job] : *run->jobs()) runners_.warm_up(*job, run->caller());
}

void Service::prune_receipts(std::size_t when_more_than) {
  warehouse::Warehouse* open = open_warehouse_;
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
