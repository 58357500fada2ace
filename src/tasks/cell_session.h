#pragma once

#include <condition_variable>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>

#include "model/notebook.h"
#include "tasks/attempt.h"

namespace rowcall::tasks {

// Hands an attempt its cells one at a time, as someone chooses them, and takes back what each one showed. Safe to use
// from many threads.
class CellSession {
 public:
  struct Turn {
    std::shared_ptr<const model::Task> task;  // The notebook as it is saved now, for what a %run names.
    model::Cell cell;
    TextMap parameters;
  };

  // False if a cell is running.
  bool start(Turn turn);
  // The latest cell's. Nothing if that is still running after the time.
  std::optional<Outcome> wait(Millis timeout_ms);

  // For the attempt. Nothing on a stop request, or once nobody has called for that long.
  std::optional<Turn> next_turn(const std::stop_token& stop);
  void end_turn(Outcome outcome);
  // With the attempt's own outcome, which is the running cell's if that never began.
  void close(Outcome outcome);
  bool is_closed();

  static constexpr Millis idle_ms_max = Millis{30} * 60 * 1000;

 private:
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::optional<Turn> turn_;
  std::optional<Outcome> outcome_{std::in_place};
  Millis call_time_ = now_ms();
  bool is_closed_ = false;
};

}  // namespace rowcall::tasks
