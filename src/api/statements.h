#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "api/sql_session.h"

namespace rowcall::api {

// Drivers' sessions, and the statements that run in the background. They last no longer than the process.
// A call with an id throws Refusal if that is unknown, or is another principal's.
class Statements {
 public:
  // A session ends once nobody has asked about it or its statements for `idle_ms`.
  explicit Statements(Millis idle_ms) : idle_ms_(idle_ms) {}
  ~Statements();

  // Gives its id. Throws Refusal if too many are open.
  std::string open_session(std::shared_ptr<SqlSession> session);
  std::shared_ptr<SqlSession> session(const Actor& asker, const std::string& id);
  // Also closes its statements.
  void close_session(PrincipalId asker, const std::string& id);

  // Gives its id. `session_id` is empty for a session that ends with it. Throws Refusal if too many are running.
  std::string start(const std::shared_ptr<SqlSession>& session, const std::string& session_id,
                    StatementRequest request);
  StatementStatus wait(PrincipalId asker, const std::string& id, Millis timeout_ms);
  // Runs `read` on the number of the chunk that comes next, which it may move.
  void with_cursor(PrincipalId asker, const std::string& id, const std::function<void(std::size_t&)>& read);
  void cancel(PrincipalId asker, const std::string& id);
  // Cancels it, and frees its result.
  void close(PrincipalId asker, const std::string& id);

  void close_idle();
  // Cancels all, and takes no more.
  void close();

  struct Counts {
    std::int64_t sessions;
    std::int64_t running;
  };
  Counts counts();

 private:
  struct Open {
    std::shared_ptr<SqlSession> session;
    Millis used_ms = 0;
  };
  struct Entry {
    void close();

    StatementStatus status;
    std::stop_source stop;
    PrincipalId starter = 0;
    std::string session_id;
    Millis used_ms = 0;
    std::size_t cursor = 0;
    bool is_closed = false;
  };

  Open& existing_session(PrincipalId asker, const std::string& id);
  Entry& existing(PrincipalId asker, const std::string& id);
  std::shared_ptr<SqlSession> take_session(const std::string& id);
  void finish(const std::string& id, StatementStatus status);
  void make_room();

  const Millis idle_ms_;
  std::mutex mutex_;
  std::condition_variable ended_;
  std::map<std::string, Open> sessions_;
  std::map<std::string, Entry> entries_;
  std::map<std::string, std::jthread> threads_;
  bool is_closed_ = false;
};

}  // namespace rowcall::api
