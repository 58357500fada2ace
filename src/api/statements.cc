#include "api/statements.h"

#include <algorithm>

#include <fmt/format.h>

#include "api/exchange.h"
#include "base/secrecy.h"
#include "tasks/rights.h"

namespace rowcall::api {
namespace {

constexpr std::size_t running_max = 100;
constexpr std::size_t remembered_max = 1000;
constexpr std::ptrdiff_t files_max = 200;
constexpr std::ptrdiff_t sessions_of_one_max = 500;

// A clock that nobody sets.
Millis uptime_ms() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Refusal exhausted(std::string message) { return {429, "RESOURCE_EXHAUSTED", std::move(message)}; }

}  // namespace

void Statements::Entry::close() {
  is_closed = true;
  stop.request_stop();
  status.result = nullptr;
}

Statements::~Statements() {
  close();
  threads_.clear();
}

std::string Statements::open_session(std::shared_ptr<SqlSession> session) {
  close_idle();
  const std::scoped_lock lock(mutex_);
  const auto is_theirs = [&](const auto& each) { return each.second.session->principal == session->principal; };
  if (std::ranges::count_if(sessions_, is_theirs) >= sessions_of_one_max)
    throw exhausted(fmt::format("you have {} sessions open, which is the limit", sessions_of_one_max));
  return sessions_.emplace(random_uuid(), Open{std::move(session), uptime_ms()}).first->first;
}

std::shared_ptr<SqlSession> Statements::session(const Actor& asker, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  const Open& open = existing_session(asker.id, id);
  if (open.session->cluster && !asker.is_admin()) throw only_for_admins(tasks::using_a_cluster);
  return open.session;
}

void Statements::close_session(PrincipalId asker, const std::string& id) {
  std::shared_ptr<SqlSession> ended;  // It outlives the lock, since ending it may wait for a cluster.
  const std::scoped_lock lock(mutex_);
  existing_session(asker, id);
  ended = take_session(id);
}

std::string Statements::start(const std::shared_ptr<SqlSession>& session, const std::string& session_id,
                              StatementRequest request) {
  const std::scoped_lock lock(mutex_);
  if (is_closed_) throw Error("SERVER_STOPPING", "the server is stopping");
  const PrincipalId starter = session->principal;
  if (!session_id.empty()) existing_session(starter, session_id);
  std::erase_if(threads_, [&](const auto& each) {
    return !entries_.contains(each.first) || entries_.at(each.first).status.has_ended;
  });
  if (threads_.size() >= running_max)
    throw exhausted(fmt::format("{} statements are running, which is the limit", running_max));
  std::string id = random_uuid();
  const std::stop_source source;
  const std::int64_t ticket = session->join_queue();
  try {
    threads_[id] = std::jthread(
        [this, id, session = session, ticket, request = std::move(request), stop = source.get_token()]() mutable {
          StatementStatus status = session->run(ticket, request, stop);
          session = nullptr;
          finish(id, std::move(status));
        });
  } catch (const std::system_error&) {
    session->leave_queue(ticket);
    throw exhausted("the system allows no thread for another statement");
  }
  entries_[id] = {.stop = source, .starter = starter, .session_id = session_id, .used_ms = uptime_ms()};
  return id;
}

StatementStatus Statements::wait(PrincipalId asker, const std::string& id, Millis timeout_ms) {
  std::unique_lock lock(mutex_);
  existing(asker, id);
  ended_.wait_for(lock, std::chrono::milliseconds(timeout_ms), [&] {
    const auto found = entries_.find(id);
    return found == entries_.end() || found->second.status.has_ended;
  });
  return existing(asker, id).status;
}

void Statements::with_cursor(PrincipalId asker, const std::string& id, const std::function<void(std::size_t&)>& read) {
  const std::scoped_lock lock(mutex_);
  read(existing(asker, id).cursor);
}

void Statements::cancel(PrincipalId asker, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  existing(asker, id).stop.request_stop();
}

void Statements::close(PrincipalId asker, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  existing(asker, id).close();
}

void Statements::close_idle() {
  std::vector<std::shared_ptr<SqlSession>> ended;
  const std::scoped_lock lock(mutex_);
  const Millis now = uptime_ms();
  for (auto next = sessions_.begin(); next != sessions_.end();) {
    const auto& [id, open] = *next++;
    if (now - open.used_ms > idle_ms_) ended.push_back(take_session(id));
  }
  for (auto& [id, entry] : entries_) {
    // A driver keeps asking about a statement that runs, so one that stops has gone.
    const bool is_left = entry.status.has_ended ? now - entry.used_ms > idle_ms_
                                                : !entry.session_id.empty() && now - entry.used_ms > idle_ms_ / 4;
    if (is_left) entry.close();
  }
}

void Statements::close() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = true;
  for (auto& [id, entry] : entries_) entry.stop.request_stop();
}

Statements::Counts Statements::counts() {
  const std::scoped_lock lock(mutex_);
  return {std::ssize(sessions_),
          std::ranges::count_if(entries_, [](const auto& each) { return !each.second.status.has_ended; })};
}

Statements::Open& Statements::existing_session(PrincipalId asker, const std::string& id) {
  const auto found = sessions_.find(id);
  // Connection pools know a dead connection by these first words.
  if (found == sessions_.end())
    throw not_found(
        fmt::format("Invalid SessionHandle: the session '{}' was closed, was idle for too long, or is from "
                    "before the server's restart",
                    printable(first_characters(id, 40))));
  if (found->second.session->principal != asker)
    throw Refusal(403, permission_denied, "the session was opened by someone else");
  found->second.used_ms = uptime_ms();
  return found->second;
}

Statements::Entry& Statements::existing(PrincipalId asker, const std::string& id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) throw not_found(fmt::format("there is no statement '{}', or it has been forgotten", id));
  Entry& entry = found->second;
  if (entry.starter != asker) throw Refusal(403, permission_denied, "the statement was started by someone else");
  entry.used_ms = uptime_ms();
  if (const auto open = sessions_.find(entry.session_id); open != sessions_.end()) open->second.used_ms = entry.used_ms;
  return entry;
}

std::shared_ptr<SqlSession> Statements::take_session(const std::string& id) {
  for (auto& [statement, entry] : entries_) {
    if (entry.session_id == id) entry.close();
  }
  return sessions_.extract(id).mapped().session;
}

void Statements::finish(const std::string& id, StatementStatus status) {
  const std::scoped_lock lock(mutex_);
  make_room();
  Entry& entry = entries_.at(id);
  entry.status = std::move(status);
  entry.used_ms = uptime_ms();
  if (entry.is_closed) entry.close();
  ended_.notify_all();
}

// For one more, at the cost of those that were asked about least lately.
void Statements::make_room() {
  const auto has_file = [](const auto& each) {
    return each.second.status.result && each.second.status.result->spool.has_file();
  };
  if (std::ranges::count_if(entries_, has_file) >= files_max) {
    std::ranges::min_element(entries_, {}, [&](const auto& each) {
      return std::pair(!has_file(each), each.second.used_ms);
    })->second.close();
  }
  if (entries_.size() <= remembered_max) return;
  entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& each) {
    return std::tuple(!each.second.status.has_ended, !each.second.is_closed, each.second.used_ms);
  }));
}

}  // namespace rowcall::api
