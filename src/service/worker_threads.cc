#include "service/worker_threads.h"

#include <system_error>
#include <utility>

namespace rowcall::service {

WorkerThreads::WorkerThreads(std::mutex& mutex, Run run, Finish finish)
    : mutex_(mutex), run_(std::move(run)), finish_(std::move(finish)) {}

void WorkerThreads::start(Launch launch) {
  if (is_shut_down_) return;
  std::stop_source& source = stops_[launch.attempt_id];
  if (launch.is_stopped) source.request_stop();
  queue_.push_back(std::move(launch));
  if (queue_.size() > (has_free_thread_ ? 1 : 0)) wake_one();
}

void WorkerThreads::wake_one() {
  if (queue_.size() <= idle_ + (has_free_thread_ ? 1 : 0)) {
    has_work_.notify_one();
    return;
  }
  try {
    threads_.emplace_back([this] { work(); });
    ++idle_;
  } catch (const std::system_error&) {
    // The system allows no more threads, so the attempt waits for one of those that exist.
    if (threads_.empty()) throw;
  }
}

void WorkerThreads::stop(store::Id attempt_id) {
  if (const auto found = stops_.find(attempt_id); found != stops_.end()) found->second.request_stop();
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
    has_work_.wait(lock, [&] { return is_shut_down_ || (!queue_.empty() && !is_holding_back_); });
    if (is_shut_down_) return;
    --idle_;
    Launch launch = std::move(queue_.front());
    queue_.pop_front();
    const std::stop_token stop = stops_.at(launch.attempt_id).get_token();
    lock.unlock();
    tasks::Outcome outcome = run_(launch, stop);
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
