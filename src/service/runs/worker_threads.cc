#include "service/runs/worker_threads.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include "base/machine.h"

namespace rowcall::service {

WorkerThreads::WorkerThreads(std::mutex& mutex, Run run, Finish finish)
    : mutex_(mutex), run_(std::move(run)), finish_(std::move(finish)) {
  threads_.emplace_back([this] { work(); });
}

void WorkerThreads::start(Launch launch) {
  if (is_shut_down_) return;
  std::stop_source& source = stops_[launch.attempt_id];
  if (launch.is_stopped) source.request_stop();
  queue_.push_back(std::move(launch));
  if (queue_.size() > (has_free_thread_ ? 1 : 0))
    queue_.back().lacks_threads = !wake_one() || stops_.size() > threads_max_.value_or(SIZE_MAX);
}

bool WorkerThreads::wake_one(std::size_t beyond_limit) {
  if (queue_.size() <= idle_ + (has_free_thread_ ? 1 : 0)) {
    has_work_.notify_one();
    return true;
  }
  if (!threads_max_) threads_max_ = affordable_threads();
  if (threads_.size() >= *threads_max_ + beyond_limit) return false;
  try {
    threads_.emplace_back([this] { work(); });
  } catch (const std::system_error&) {
    return false;
  }
  ++idle_;
  return true;
}

tasks::Outcome WorkerThreads::outcome_of(Launch& launch, const std::stop_token& stop) try {
  tasks::Outcome outcome = run_(launch, stop);
  if (launch.lacks_threads)
    outcome.warn("attempts waited for a thread, since the limits on memory or processes allow no more");
  return outcome;
} catch (const std::exception& failure) {
  return {problem_of(failure)};
}

// One that waits for a thread ends at once, on one more that takes no other work.
void WorkerThreads::stop(store::Id attempt_id) {
  if (const auto found = stops_.find(attempt_id); found != stops_.end()) found->second.request_stop();
  const auto waiting = std::ranges::find(queue_, attempt_id, &Launch::attempt_id);
  if (waiting == queue_.end()) return;
  std::rotate(queue_.begin(), waiting, std::next(waiting));
  wake_one(1);
  has_work_.notify_one();
}

bool WorkerThreads::may_take_next() const {
  if (queue_.empty() || is_holding_back_) return false;
  return running() < threads_max_.value_or(SIZE_MAX) || stops_.at(queue_.front().attempt_id).stop_requested();
}

void WorkerThreads::let_through() {
  is_holding_back_ = false;
  has_work_.notify_all();
}

void WorkerThreads::shut_down() {
  {
    const std::scoped_lock lock(mutex_);
    is_shut_down_ = true;
    for (auto& [attempt_id, source] : stops_) source.request_stop();
  }
  has_work_.notify_all();
  threads_.clear();
}

void WorkerThreads::work() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait(lock, [&] { return is_shut_down_ || may_take_next(); });
    if (is_shut_down_) return;
    --idle_;
    Launch launch = std::move(queue_.front());
    queue_.pop_front();
    const std::stop_token stop = stops_.at(launch.attempt_id).get_token();
    lock.unlock();
    tasks::Outcome outcome = outcome_of(launch, stop);
    lock.lock();
    if (is_shut_down_) return;
    stops_.erase(launch.attempt_id);
    has_free_thread_ = true;
    finish_(launch.attempt_id, std::move(outcome));
    has_free_thread_ = false;
    ++idle_;
  }
}

}  // namespace rowcall::service
