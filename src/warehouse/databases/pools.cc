#include "warehouse/databases/pools.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/finally.h"
#include "base/passwords.h"
#include "sql/mapped.h"
#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {
namespace {

using namespace std::chrono_literals;

std::unique_ptr<Client> connect(const Source& source) {
  constexpr std::array connectors{connect_postgresql, connect_mysql, connect_sqlite, connect_sqlserver};
  return connectors.at(static_cast<std::size_t>(source.engine))(source);
}

}  // namespace

Pools::Seat Pools::wait_for_seat(const Source& source, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const Server& server = servers_[source.server()];
  if (!freed_.wait(lock, stop, [&] { return server.seats < source.connections_max; })) throw canceled();
  return take_seat(source);
}

Pools::Seat Pools::spare_seat(const Source& source) {
  const std::scoped_lock lock(mutex_);
  return servers_[source.server()].seats < source.connections_max ? take_seat(source) : nullptr;
}

Pools::Seat Pools::take_seat(const Source& source) {
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& closing) { watch(closing); });
  Server& server = servers_[source.server()];
  ++server.seats;
  return {&server, [this](Server* taken) {
            const std::scoped_lock lock(mutex_);
            --taken->seats;
            freed_.notify_all();
          }};
}

std::unique_ptr<Client> Pools::take_idle(const Source& source) {
  std::list<Idle> taken;  // Closed without the lock.
  const std::scoped_lock lock(mutex_);
  Server& server = servers_[source.server()];
  if (const auto found = std::ranges::find(server.idle, source, &Idle::source); found != server.idle.end()) {
    taken.splice(taken.end(), server.idle, found);
    return std::move(taken.back().client);
  }
  while (!server.idle.empty() && server.seats + std::ssize(server.idle) > source.connections_max)
    taken.splice(taken.end(), server.idle, std::prev(server.idle.end()));
  return nullptr;
}

void Pools::keep_idle(const Source& source, std::unique_ptr<Client> client) {
  const std::scoped_lock lock(mutex_);
  servers_[source.server()].idle.push_front({source, std::move(client), Clock::now() + 30s});
  watcher_.notify_one();
}

// An interruption takes a call to the server, so it is not left to the thread that asks for the stop.
void Pools::watch(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  const auto has_work = [&] {
    return !links_.empty() || std::ranges::any_of(servers_, [](const auto& each) { return !each.second.idle.empty(); });
  };
  while (watcher_.wait(lock, closing, has_work) && !closing.stop_requested()) {
    const Clock::time_point now = Clock::now();
    const auto due = std::ranges::find_if(links_, [&](const Link* link) {
      return !link->was_interrupted_ && link->deadline_ &&
             (link->stop_.stop_requested() || link->is_abandoned_ || *link->deadline_ <= now);
    });
    std::list<Idle> expired;
    for (auto& [name, server] : servers_) {
      while (!server.idle.empty() && server.idle.back().end <= now)
        expired.splice(expired.end(), server.idle, std::prev(server.idle.end()));
    }
    if (due == links_.end() && expired.empty()) {
      watcher_.wait_for(lock, closing, 50ms, [] { return false; });
      continue;
    }
    Link* link = due == links_.end() ? nullptr : *due;
    if (link != nullptr) link->was_interrupted_ = true;
    interrupted_ = link;
    lock.unlock();
    if (link != nullptr) link->client_->interrupt();
    expired.clear();
    lock.lock();
    interrupted_ = nullptr;
    interruption_over_.notify_all();
  }
}

Link::Link(Pools& pools, Pools::Seat seat, Source source, std::stop_token stop)
    : pools_(pools), seat_(std::move(seat)), source_(std::move(source)), stop_(std::move(stop)) {
  if (const int seconds = source_.number("queryTimeout", 0); seconds > 0) time_left_ = std::chrono::seconds(seconds);
  try {
    do {
      client_ = pools_.take_idle(source_);
    } while (client_ && !client_->is_alive());
    if (!client_) client_ = connect(source_);
  } catch (const Error& error) {
    throw named(error);
  }
  const std::scoped_lock lock(pools_.mutex_);
  pools_.links_.push_back(this);
  pools_.watcher_.notify_one();
}

Link::~Link() {
  std::unique_lock lock(pools_.mutex_);
  pools_.interruption_over_.wait(lock, [&] { return pools_.interrupted_ != this; });
  pools_.links_.remove(this);
  lock.unlock();
  if (was_interrupted_) return;
  if (is_reading) {
    client_->interrupt();
    return;
  }
  // A file may be replaced at any time, and costs little to open.
  if (is_reusable && source_.engine != Engine::sqlite) pools_.keep_idle(source_, std::move(client_));
}

void Link::use(const std::function<void(Client&)>& work) {
  if (stop_.stop_requested()) throw canceled();
  const Clock::time_point start = Clock::now();
  const auto set_deadline = [&](std::optional<Clock::time_point> deadline) {
    const std::scoped_lock lock(pools_.mutex_);
    deadline_ = deadline;
    return was_interrupted_;
  };
  set_deadline(time_left_ ? start + *time_left_ : Clock::time_point::max());
  const Finally ending([&] {
    set_deadline(std::nullopt);
    if (time_left_ && is_reading) *time_left_ -= Clock::now() - start;  // One query takes many calls.
  });
  try {
    work(*client_);
  } catch (const Error& error) {
    if (stop_.stop_requested()) throw canceled();
    if (!set_deadline(std::nullopt)) throw named(error);
    throw named({"FAILED_JDBC.TIMEOUT", fmt::format("the query ran past its queryTimeout of {}",
                                                    counted(source_.number("queryTimeout", 0), "second"))});
  }
}

void Link::execute(const std::string& statement) {
  use([&](Client& client) { client.execute(statement); });
}

std::vector<std::vector<std::string>> Link::texts(const std::string& query, std::size_t width) {
  const std::vector<RemoteColumn> columns(width);
  std::vector<std::vector<std::string>> rows;
  is_reading = true;
  use([&](Client& client) {
    client.open(query, columns);
    for (std::vector<sql::Value> row(width); client.next(row);)
      rows.push_back(sql::mapped(row, [](const sql::Value& value) { return value.is_null ? "" : value.text; }));
  });
  is_reading = false;
  return rows;
}

void Link::abandon() {
  const std::scoped_lock lock(pools_.mutex_);
  is_abandoned_ = true;
}

bool Link::is_alive() {
  std::unique_lock lock(pools_.mutex_);
  if (was_interrupted_) return false;
  lock.unlock();
  return client_->is_alive();
}

Error Link::named(const Error& error) const {
  Problem problem = error.problem();
  problem.message = without_passwords(fmt::format("{}: {}", source_.shown(), problem.message));
  return Error(std::move(problem));
}

}  // namespace rowcall::warehouse
