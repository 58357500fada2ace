#pragma once

#include <chrono>
#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

namespace rowcall::api {

// Shuts down each connection whose client takes too long in all, however steadily it trickles.
class Deadlines {
 public:
  Deadlines();

  void set(int socket, std::chrono::seconds allowed);
  // It must be called before the socket is closed.
  void clear(int socket);
  // From now on no deadline is more than a moment away, so that the server can stop.
  void hurry();

 private:
  using Clock = std::chrono::steady_clock;

  void watch(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<int, Clock::time_point> deadlines_;
  bool is_hurried_ = false;
  std::jthread watcher_;
};

}  // namespace rowcall::api
