#include "tasks/cell_session.h"

#include <chrono>

namespace rowcall::tasks {

bool CellSession::start(Turn turn) {
  const std::scoped_lock lock(mutex_);
  if (!outcome_) return false;
  if (is_closed_) return true;  // Its outcome says why.
  call_time_ = now_ms();
  outcome_.reset();
  turn_ = std::move(turn);
  changed_.notify_all();
  return true;
}

std::optional<Outcome> CellSession::wait(Millis timeout_ms) {
  std::unique_lock lock(mutex_);
  call_time_ = now_ms();
  changed_.wait_for(lock, std::chrono::milliseconds(timeout_ms), [&] { return outcome_.has_value(); });
  return outcome_;
}

std::optional<CellSession::Turn> CellSession::next_turn(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!turn_ && !stop.stop_requested() && now_ms() < call_time_ + idle_ms_max)
    changed_.wait_for(lock, stop, std::chrono::minutes(1), [&] { return turn_.has_value(); });
  return stop.stop_requested() ? std::nullopt : std::exchange(turn_, std::nullopt);
}

void CellSession::end_turn(Outcome outcome) {
  const std::scoped_lock lock(mutex_);
  call_time_ = now_ms();
  outcome_ = std::move(outcome);
  changed_.notify_all();
}

void CellSession::close(Outcome outcome) {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  outcome_ = std::move(outcome);
  changed_.notify_all();
}

bool CellSession::is_closed() {
  const std::scoped_lock lock(mutex_);
  return is_closed_;
}

}  // namespace rowcall::tasks
