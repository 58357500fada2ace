#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "base/json.h"
#include "service/warehouses/warehouses.h"

namespace rowcall::service {

// Notebooks whose cells run one at a time, and keep their state in between. They belong to no run, and last no longer
// than the process. Safe to use from many threads.
//
// Whoever names a session that has ended, or is someone else's, gets UsageError SESSION_NOT_FOUND.
class CellSessions {
 public:
  struct TypedCell {
    std::string text;
    int number = 1;
    TextMap parameters;
  };

  // Gives a text that changes with what the principal's Python may reach.
  using Rights = std::function<std::string(PrincipalId)>;

  CellSessions(const Home& home, tasks::Runners& runners, Rights rights)
      : home_(home), runners_(runners), rights_(std::move(rights)) {}

  // `notebook` is a job whose one task is the notebook at `path`. It ends the actor's oldest session if there are many.
  std::string open(const std::string& path, const JobVersion& notebook, tasks::Attempt attempt);
  std::string path_of(const Actor& asker, const std::string& id);
  // False if a cell is running.
  bool start(const Actor& asker, const std::string& id, const JobVersion& notebook, const TypedCell& cell);
  // The latest cell, once it has ended or the time is up.
  Json wait(const Actor& asker, const std::string& id, Millis timeout_ms);
  void close(const Actor& asker, const std::string& id);
  void close_all();
  // Ends those whose user's rights have changed, since their Python is confined by the earlier ones.
  void close_outdated();

 private:
  struct Session;
  std::shared_ptr<Session> existing(const Actor& asker, const std::string& id);

  const Home& home_;
  tasks::Runners& runners_;
  Rights rights_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Session>> sessions_;
  Id opened_ = 0;
};

}  // namespace rowcall::service
