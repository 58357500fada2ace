#pragma once

#include <condition_variable>
#include <list>
#include <mutex>
#include <optional>
#include <stop_token>

#include "base/time.h"
#include "sql/plan/plan.h"

namespace rowcall::warehouse {

// Writing statements share this lock, and a checkpoint keeps them out. No user's object has its name.
inline const sql::Path all_data{"."};

// A statement takes all its locks at once, so there is no deadlock, and after every earlier statement that it
// conflicts with, so there is no starvation.
class Locks {
 public:
  class Held {
   public:
    // Waits its turn. Throws Error with code CANCELED on a stop request, or when its patience is over.
    // Those who are `grouped` never wait for each other, since the group commit runs them in turn.
    Held(Locks& locks, sql::Uses uses, const std::stop_token& stop, std::optional<Millis> patience_ms = std::nullopt,
         bool grouped = false);
    Held(const Held&) = delete;
    Held& operator=(const Held&) = delete;
    ~Held();

    bool had_to_wait() const { return had_to_wait_; }
    bool is_grouped() const { return is_grouped_; }
    bool covers(const sql::Uses& uses) const;
    // Gives false, and takes none, unless nobody else holds or awaits what conflicts with them.
    bool try_to_add(const sql::Uses& uses);

   private:
    bool conflicts_with(const Held& other) const;
    bool conflicts_with(const sql::Uses& uses) const;
    // Needs the mutex.
    void leave();

    Locks& locks_;
    sql::Uses uses_;
    const bool is_grouped_;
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
