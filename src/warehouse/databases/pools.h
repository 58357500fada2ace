#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

#include "base/error.h"
#include "warehouse/databases/client.h"

namespace rowcall::warehouse {

class Link;

// A warehouse's connections to other databases. It caps them for each server, keeps idle ones for a while, and ends the
// calls that are stopped or too slow. Safe to use from many threads.
class Pools {
 public:
  // The right to one connection to a server, until its last copy has gone.
  using Seat = std::shared_ptr<const void>;

  // Throws Error on a stop request.
  Seat wait_for_seat(const Source& source, const std::stop_token& stop);
  // Null if all are taken.
  Seat spare_seat(const Source& source);

 private:
  friend class Link;
  using Clock = std::chrono::steady_clock;

  struct Idle {
    Source source;
    std::unique_ptr<Client> client;
    Clock::time_point end;
  };
  struct Server {
    int seats = 0;  // That are taken.
    std::list<Idle> idle;
  };

  Seat take_seat(const Source& source);
  // Null if there is none. It then makes room for a new one.
  std::unique_ptr<Client> take_idle(const Source& source);
  void keep_idle(const Source& source, std::unique_ptr<Client> client);
  void watch(const std::stop_token& closing);

  std::mutex mutex_;
  std::condition_variable_any freed_;
  std::condition_variable_any watcher_;
  std::map<std::string, Server> servers_;
  std::list<Link*> links_;
  const Link* interrupted_ = nullptr;  // At this moment, so it must not end.
  std::condition_variable interruption_over_;
  std::jthread thread_;
};

// A connection in use, for one thread at a time. Every call throws Error that names the database.
class Link {
 public:
  Link(Pools& pools, Pools::Seat seat, Source source, std::stop_token stop);
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;
  ~Link();

  void use(const std::function<void(Client&)>& work);
  void execute(const std::string& statement);
  // Of a small query whose columns are all text.
  std::vector<std::vector<std::string>> texts(const std::string& query, std::size_t width);
  bool is_alive();
  // From another thread: ends the call that is under way, or else the next.
  void abandon();

  // While it is set, the end of the link cancels the query.
  bool is_reading = false;
  // Clear it while the session has anything that the next user must not find.
  bool is_reusable = true;

 private:
  friend class Pools;
  using Clock = Pools::Clock;

  Error named(const Error& error) const;

  Pools& pools_;
  const Pools::Seat seat_;
  const Source source_;
  const std::stop_token stop_;
  std::unique_ptr<Client> client_;
  std::optional<Clock::duration> time_left_;
  // Guarded by the mutex of the pools.
  std::optional<Clock::time_point> deadline_;
  bool is_abandoned_ = false;
  bool was_interrupted_ = false;
};

}  // namespace rowcall::warehouse
