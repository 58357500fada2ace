#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>

#include "base/http_library.h"

namespace rowcall::api {

// A thread for each connection, up to a limit, and as many again may wait. The library's own pool takes one idle thread
// for enough, however many clients come at once, and ends the process if a thread cannot start.
class ConnectionThreads final : public httplib::TaskQueue {
 public:
  explicit ConnectionThreads(std::size_t most) : most_(most) {}

  // On false, the library hangs up.
  bool enqueue(std::function<void()> connection) override {
    const std::scoped_lock lock(mutex_);
    std::erase_if(threads_, [](const Thread& thread) { return thread.is_done; });
    if (waiting_.size() == most_) return false;
    if (threads_.size() < most_) start_thread();
    if (threads_.empty()) return false;
    waiting_.push_back(std::move(connection));
    return true;
  }

  void shutdown() override { threads_.clear(); }

 private:
  struct Thread {
    bool is_done = false;
    std::jthread thread;
  };

  void start_thread() {
    Thread& own = threads_.emplace_back();
    try {
      own.thread = std::jthread([this, &own] { work(own); });
    } catch (const std::system_error&) {
      threads_.pop_back();
    }
  }

  void work(Thread& own) {
    std::unique_lock lock(mutex_);
    while (!waiting_.empty()) {
      const std::function<void()> connection = std::move(waiting_.front());
      waiting_.pop_front();
      lock.unlock();
      connection();
      lock.lock();
    }
    own.is_done = true;
  }

  const std::size_t most_;
  std::mutex mutex_;
  std::deque<std::function<void()>> waiting_;
  std::list<Thread> threads_;
};

}  // namespace rowcall::api
