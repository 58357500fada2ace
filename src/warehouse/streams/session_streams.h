#pragma once

#include <map>

#include "warehouse/journal/session_changes.h"
#include "warehouse/streams/stream.h"

namespace rowcall::warehouse {

// The streams of one session, by name. In a task that has a journal, those methods that give JSON are its calls. So a
// replay opens no checkpoint, and a stream is opened by the first call after it.
class SessionStreams {
 public:
  SessionStreams(Storage& storage, const SessionOptions& options, sql::SessionState& state, SessionChanges* changes)
      : storage_(storage), options_(options), state_(state), changes_(changes) {}

  // Its query is the temporary view of its name. As in Spark, it gets a copy of the session's views and settings.
  void define(StreamDefinition definition);
  // The statements from now on are that stream's. Any other name stands for the session itself.
  void enter(const std::string& name);

  Json start(const std::string& name, const std::stop_token& stop);
  // `round` counts its batches since the start. With `may_wait` it gives null for nothing new, which is no call.
  Json next(const std::string& name, std::int64_t round, bool may_wait, const std::stop_token& stop);
  Json end_batch(const std::string& name, std::int64_t batch, const std::stop_token& stop);
  Json stop(const std::string& name, const std::stop_token& stop);
  sql::StreamBatch batch(const Storage::Lease& lease, const std::string& name, std::int64_t number,
                         const std::stop_token& stop);

  // To hold from before a streaming table is defined until it is refreshed, or another's query could be run.
  static sql::Uses refresh_lock(const sql::Path& table);
  // Runs the stream of a streaming table until it has caught up. `write` runs a statement. Gives lines for the user.
  std::vector<std::string> refresh(const sql::Path& table, const std::function<void(const Script&)>& write,
                                   const std::stop_token& stop);

  std::vector<std::string> take_notes() { return std::exchange(notes_, {}); }

 private:
  struct Scope {
    sql::SessionState state;
    SessionChanges::Baseline baseline;
  };

  Stream& named(const std::string& name);
  // `work` is given a context. If it was cut off after its receipt, it does not run again.
  Json call(std::string_view verb, const std::string& name, std::int64_t number, const std::stop_token& stop,
            const std::function<Json(const StreamContext&, Stream&)>& work);
  void add_receipt(Connection& connection);
  void catch_up(const sql::Path& table, const std::function<void(const Script&)>& write, const std::stop_token& stop,
                std::vector<std::string>& lines);

  Storage& storage_;
  const SessionOptions& options_;
  sql::SessionState& state_;
  SessionChanges* changes_;
  std::map<std::string, Stream> streams_;
  std::map<std::string, Scope> waiting_;  // All but the current one.
  std::string current_;
  std::vector<std::string> notes_;
};

}  // namespace rowcall::warehouse
