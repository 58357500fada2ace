#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <stop_token>
#include <string>

#include <sys/types.h>

#include "base/descriptor.h"
#include "base/installation.h"
#include "tasks/attempt.h"

namespace rowcall::tasks {

struct Interpreter {
  fs::path executable;
  // Only for the user's own interpreter, which may need the variables to start. Ours starts the same for everyone.
  std::shared_ptr<const Caller> caller;
  bool is_for_cluster = false;  // Its PySpark stays as it is, without what fits it to the embedded warehouse.
  std::shared_ptr<const Confinement> confinement;
};

// The caller's --python, or else ours. Throws Error if there is no such program.
Interpreter interpreter_for(const std::shared_ptr<const Caller>& caller);

// A warm, single-threaded Python process that forks a worker for each request. It ends, together with everything
// that descends from it, when this object or this process does.
class Parent {
 public:
  // Returns at once; requests wait while it loads.
  Parent(const Interpreter& interpreter, bool loads_spark);
  Parent(const Parent&) = delete;
  Parent& operator=(const Parent&) = delete;
  ~Parent();

  // Hands over the worker's descriptors. If the parent is dead they are just closed. `environment` is the block that
  // the worker is going to set, if any. The parent sets it first, which spares all the workers of a loop that work.
  void fork_worker(std::span<const int> descriptors, std::string_view environment, const std::stop_token& stop) const;
  bool is_dead() const;
  // The end of what the parent itself printed, which says why it could not start.
  std::string last_words() const;

 private:
  Descriptor control_;
  Descriptor log_;
  pid_t pid_ = 0;
  bool is_confined_;
  mutable std::atomic<std::uint64_t> last_request_ = 0;  // Its hash.
};

// Starts each kind of parent when it is first needed, and again if it has died. Safe to use from many threads.
class Parents {
 public:
  std::shared_ptr<Parent> get(const Interpreter& interpreter, bool loads_spark);
  // For a parent that has closed a worker's descriptors, and so is dying, though it may not look dead yet.
  void discard(const std::shared_ptr<Parent>& parent);
  void end_confined(std::int64_t run_id);

 private:
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Parent>> parents_;
};

// With `text` and a zero byte, and `flags` for sendmsg. False, with errno set, if they were not sent.
bool send_descriptors(int socket, std::span<const int> descriptors, std::string text = "", int flags = 0);

// "NAME=value", each ended by a zero byte.
std::string environment_block(const TextMap& environment);

}  // namespace rowcall::tasks
