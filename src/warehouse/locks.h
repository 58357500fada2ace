#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <stop_token>

#include "sql/plan.h"

namespace rowcall::warehouse {

// A statement takes all its locks at once, so there is no deadlock, and after every earlier statement that it
// conflicts with, so there is no starvation.
class Locks {
 public:
  class Held {
   public:
    // Waits its turn. Throws Error with code CANCELED.
    Held(Locks& locks, sql::Uses uses, const std::stop_token& stop);
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held();

    bool had_to_wait() const { return had_to_wait_; }
    bool covers(const sql::Uses& uses) const;

   private:
    bool conflicts_with(const Held& other) const;
    // Needs the mutex.
    void leave();

    Locks& locks_;
    const sql::Uses uses_;
    std::list<Held*>::iterator place_;
    int blockers_ = 0;
    bool had_to_wait_ = false;
    std::condition_variable_any unblocked_;
  };

 private:
  std::mutex mutex_;
  std::list<Held*> queue_;  // Holders and waiters, in order of arrival.
};

}  // namespace rowcall::warehouse
