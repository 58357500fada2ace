#pragma once

#include <map>
#include <mutex>
#include <set>
#include <variant>

#include "tasks/context.h"
#include "tasks/interpreters.h"

namespace rowcall::tasks {

// Virtual environments that hold tasks' libraries on top of the interpreter's own packages, each in a folder named
// after its content. Safe to use from many threads and processes.
class LibraryCache {
 public:
  LibraryCache(fs::path folder, Parents& parents) : folder_(std::move(folder)), parents_(parents) {}

  // The interpreter that has the attempt's libraries. For each Caller object, an artifact is built once and a list of
  // libraries is looked at once. Throws Error, with the failed command's output in the attempt's transcript.
  Interpreter interpreter(Context& context);
  // The interpreter that has what `base` has, and on top what `pip install ARGUMENTS` in the folder gives.
  Interpreter extend(Context& context, Interpreter base, const std::vector<std::string>& arguments,
                     const fs::path& folder);

 private:
  struct Failure {
    Problem problem;
    std::string log;
    Millis time;
  };
  struct Known {
    std::set<std::string> built;
    std::map<std::string, std::variant<fs::path, Failure>> environments;
  };
  class Installation;

  fs::path folder_of(const Interpreter& base) const;
  // Shows its log, and keeps it for `recall` to throw again, unless the attempt was only stopped.
  void note_failure(Context& context, const std::string& key, Failure failure);
  std::optional<fs::path> recall(Context& context, const std::string& key);
  // Call it with the mutex held.
  Known& known(const std::shared_ptr<const Caller>& caller);

  fs::path folder_;
  Parents& parents_;
  std::mutex mutex_;
  std::map<std::weak_ptr<const Caller>, Known, std::owner_less<>> known_;
};

}  // namespace rowcall::tasks
