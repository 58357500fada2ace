#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <thread>

#include "warehouse/history/history.h"

namespace rowcall::warehouse {

// Runs the small writes that are waiting at the same moment one after the other in one transaction, each with its
// receipt. A commit costs DuckDB more than such a write, and it makes only one at a time.
//
// No write waits for company, and none returns before its commit. One that fails or turns out slow is put out of the
// group, to run by itself, and the rest start again. So they must be repeatable.
class GroupCommit {
 public:
  // Both are called on another thread.
  struct Work {
    const Write& write;
    std::function<void(Connection&, const std::stop_token&)> run;
    std::function<std::optional<Row>()> receipt;  // Once all have run.
  };

  GroupCommit(Database& database, History& history) : database_(database), history_(history) {}

  // Whether the latest writes with the same tables were small.
  bool suits(const sql::Plan& plan);
  // Runs the steps of a write, in a group or not, and notes how long that takes.
  void timed(const sql::Plan& plan, const std::function<void()>& run);
  // The caller holds the plan's locks. Throws if the commit itself fails. Gives false if the write must run by itself.
  bool commit(const Work& work, const std::stop_token& stop);

 private:
  using Clock = std::chrono::steady_clock;
  struct Member {
    const Work& work;
    std::stop_source interruption;
    // These are guarded by the mutex.
    std::optional<Clock::time_point> running_since;
    std::optional<bool> is_committed;
    std::exception_ptr failure;
    std::condition_variable ended;
  };

  void serve(const std::stop_token& closing);
  // Gives those who are in the transaction, which is none if one failed.
  std::vector<Member*> run_waiting(std::unique_lock<std::mutex>& lock);
  bool finish(const std::vector<Member*>& group);

  Database& database_;
  History& history_;
  std::optional<Connection> connection_;

  std::mutex mutex_;
  std::condition_variable_any has_come_;
  std::deque<Member*> waiting_;
  std::map<sql::Uses, std::chrono::nanoseconds> usual_times_;
  std::jthread writer_;
};

}  // namespace rowcall::warehouse
