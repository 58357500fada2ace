#include "warehouse/group_commit.h"

#include <algorithm>
#include <ctime>

#include "base/optimisations.h"
#include "warehouse/receipts.h"

namespace rowcall::warehouse {
namespace {

using namespace std::chrono_literals;

// Appends could run side by side, so only quick ones gain. Other writes to one table take turns anyway.
constexpr auto append_time_max = 5ms;
constexpr auto change_time_max = 25ms;
// For one write to hold up the others, and for a group to take in more.
constexpr auto patience = 100ms;

// Unlike the clock's, it does not grow on a busy machine.
std::chrono::nanoseconds thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

bool GroupCommit::suits(const sql::Plan& plan) {
  const bool appends = std::ranges::count(plan.uses, sql::Access::exclusive, &sql::Uses::value_type::second) == 0;
  const std::scoped_lock lock(mutex_);
  const auto usual = usual_times_.find(plan.uses);
  return plan.is_repeatable && usual != usual_times_.end() &&
         usual->second < (appends ? append_time_max : change_time_max) && is_enabled(Optimisation::group_commit);
}

void GroupCommit::timed(const sql::Plan& plan, const std::function<void()>& run) {
  constexpr std::size_t kept_max = 1000;
  const auto start = thread_time();
  run();
  const auto time = thread_time() - start;
  const std::scoped_lock lock(mutex_);
  if (usual_times_.size() > kept_max) usual_times_.clear();
  auto& usual = usual_times_.try_emplace(plan.uses, time).first->second;
  usual = (3 * usual + time) / 4;
}

bool GroupCommit::commit(const Work& work, const std::stop_token& stop) {
  Member own{work};
  const std::stop_callback on_stop(stop, [&] { own.interruption.request_stop(); });
  std::unique_lock lock(mutex_);
  try {
    if (!writer_.joinable()) writer_ = std::jthread(std::bind_front(&GroupCommit::serve, this));
  } catch (const std::system_error&) {
    return false;
  }
  waiting_.push_back(&own);
  has_come_.notify_one();
  while (!own.ended.wait_for(lock, patience / 2, [&] { return own.is_committed.has_value(); })) {
    if (own.running_since && Clock::now() - *own.running_since > patience) own.interruption.request_stop();
  }
  if (own.failure) std::rethrow_exception(own.failure);
  if (*own.is_committed) takes(Optimisation::group_commit);
  return *own.is_committed;
}

void GroupCommit::serve(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (has_come_.wait(lock, closing, [&] { return !waiting_.empty(); })) {
    const std::vector<Member*> group = run_waiting(lock);
    lock.unlock();
    bool is_committed = false;
    std::exception_ptr failure;
    try {
      is_committed = !group.empty() && finish(group);
    } catch (...) {
      failure = std::current_exception();
    }
    if (!is_committed) connection_.reset();
    lock.lock();
    for (Member* member : group) {
      member->is_committed = is_committed;
      member->failure = failure;
      member->ended.notify_one();
    }
  }
}

std::vector<GroupCommit::Member*> GroupCommit::run_waiting(std::unique_lock<std::mutex>& lock) {
  std::vector<Member*> group;
  const auto deadline = Clock::now() + patience;
  const std::uint64_t mark = database_.snapshots().mark();
  // One who comes later must not miss what was committed since the transaction began.
  for (const std::size_t early = waiting_.size(); !waiting_.empty() && Clock::now() < deadline &&
                                                  (group.size() < early || database_.snapshots().is_current(mark));) {
    Member& member = *waiting_.front();
    waiting_.pop_front();
    member.running_since = Clock::now();
    lock.unlock();
    try {
      if (group.empty()) (connection_ ? *connection_ : connection_.emplace(database_)).begin();
      timed(member.work.write.plan, [&] { member.work.run(*connection_, member.interruption.get_token()); });
    } catch (const std::exception&) {
      connection_.reset();
      lock.lock();
      member.is_committed = false;
      member.ended.notify_one();
      waiting_.insert(waiting_.begin(), group.begin(), group.end());
      return {};
    }
    lock.lock();
    member.running_since.reset();
    group.push_back(&member);
  }
  return group;
}

bool GroupCommit::finish(const std::vector<Member*>& group) {
  try {
    std::vector<Row> receipts;
    for (const Member* member : group) {
      if (std::optional<Row> receipt = member->work.receipt()) receipts.push_back(*std::move(receipt));
    }
    Receipts::add(*connection_, std::move(receipts));
  } catch (const std::exception&) {
    return false;
  }
  const auto writes = sql::mapped(group, [](const Member* member) { return &member->work.write; });
  history_.commit(*connection_, writes, [&] { connection_->commit(); });
  return true;
}

}  // namespace rowcall::warehouse
