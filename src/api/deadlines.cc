#include "api/deadlines.h"

#include <functional>

#include <sys/socket.h>

namespace rowcall::api {

using namespace std::chrono_literals;

Deadlines::Deadlines() : watcher_(std::bind_front(&Deadlines::watch, this)) {}

void Deadlines::set(int socket, std::chrono::seconds allowed) {
  const std::scoped_lock lock(mutex_);
  if (deadlines_.empty()) changed_.notify_one();
  deadlines_[socket] = Clock::now() + (is_hurried_ ? 1s : allowed);
}

void Deadlines::clear(int socket) {
  const std::scoped_lock lock(mutex_);
  deadlines_.erase(socket);
}

void Deadlines::hurry() {
  const std::scoped_lock lock(mutex_);
  is_hurried_ = true;
  for (auto& [socket, deadline] : deadlines_) deadline = std::min(deadline, Clock::now() + 1s);
}

void Deadlines::watch(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return !deadlines_.empty(); }) && !stop.stop_requested()) {
    changed_.wait_for(lock, stop, 250ms, [] { return false; });
    for (const auto& [socket, deadline] : deadlines_) {
      if (deadline <= Clock::now()) shutdown(socket, SHUT_RDWR);
    }
  }
}

}  // namespace rowcall::api
