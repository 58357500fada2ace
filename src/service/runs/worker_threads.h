#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "service/runs/coordinator.h"

namespace rowcall::service {

// A thread for every attempt in flight, reused between attempts. The engine has already limited their number. Past what
// the system allows, they wait for one.
// `start` and `stop` are called with the mutex held, and so is `finish`; `run` is called without it.
class WorkerThreads : public Workers {
 public:
  using Run = std::function<tasks::Outcome(Launch&, const std::stop_token&)>;
  using Finish = std::function<void(store::Id attempt_id, tasks::Outcome)>;

  WorkerThreads(std::mutex& mutex, Run run, Finish finish);
  ~WorkerThreads() override { shut_down(); }

  void start(Launch launch) override;
  void stop(store::Id attempt_id) override;
  // Between these two, attempts that have not begun wait.
  void hold_back() { is_holding_back_ = true; }
  void let_through();
  std::size_t running() const { return stops_.size() - queue_.size(); }
  // Stops the attempts in flight without reporting them, which leaves their runs to be resumed.
  void shut_down();

 private:
  void work();
  // False if the attempt must wait.
  bool wake_one(std::size_t beyond_limit = 0);
  bool may_take_next() const;
  tasks::Outcome outcome_of(Launch& launch, const std::stop_token& stop);

  std::mutex& mutex_;
  Run run_;
  Finish finish_;
  std::condition_variable has_work_;
  std::deque<Launch> queue_;
  std::map<store::Id, std::stop_source> stops_;
  std::vector<std::jthread> threads_;
  std::optional<std::size_t> threads_max_;  // Looked up when it is first needed.
  std::size_t idle_ = 1;
  bool has_free_thread_ = false;  // The thread inside `finish` takes the next launch itself, with no hand-over.
  bool is_holding_back_ = false;
  bool is_shut_down_ = false;
};

}  // namespace rowcall::service
