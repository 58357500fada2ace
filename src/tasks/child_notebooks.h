#pragma once

#include <map>
#include <memory>

#include "base/json.h"
#include "tasks/path_map.h"

namespace rowcall::tasks {

// The notebooks that an attempt runs with dbutils.notebook.run. Each is an attempt of its own on a thread of its own,
// and its output joins the caller's when it ends. A replay does not run one again whose end was recorded.
class ChildNotebooks {
 public:
  ChildNotebooks(const Facilities& facilities, Context& context);
  ~ChildNotebooks();

  // Gives its number. A timeout of 0 is none. Throws Error.
  int start(const PathMap& paths, const std::string& path, TextMap arguments, Millis timeout_ms,
            WorkerSlots::Slot* slot);
  // Null while it runs. Then, once, {"result": ...} or {"state", "message"}.
  Json poll(int number);
  void stop(int number);
  // Stops those that still run, and keeps their output.
  void finish();

 private:
  struct Child;
  // Gives how it ended, as the journal keeps that.
  Json collect(int number, Child& child);
  Json answer_for(const Json& ending);

  const Facilities& facilities_;
  Context& context_;
  int started_ = 0;
  std::map<int, std::unique_ptr<Child>> children_;
};

}  // namespace rowcall::tasks
