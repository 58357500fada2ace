#pragma once

#include <functional>
#include <memory>

#include "base/json.h"
#include "tasks/context.h"
#include "tasks/facilities.h"

namespace rowcall::tasks {

// Answers a Python process of the user's own, such as a prompt or Jupyter's kernel, as a worker is answered. That
// process belongs to no run, and may outlive this one. python/rowcall_worker/attached/session.py has its end.
class AttachedPython {
 public:
  struct Setup {
    int socket;
    int bell;  // A pipe. While it holds a byte, or once it is closed, Python wants its statement stopped.
    Attempt attempt;
    Facilities& facilities;
    const Secrets& secrets;
    WarehouseSource warehouse;
    // Makes what a request has shown, and its new warnings, ready for Python to print.
    std::function<Json(const Outcome&)> present;
  };

  // `carried` is empty, or from `pack` in the last owner. Throws Error.
  AttachedPython(Setup setup, std::string_view carried);
  ~AttachedPython();

  // Waits for one request. False if the process has gone.
  bool answer_next();
  // Not while one of its streams or notebooks runs.
  bool can_move() const;
  std::string pack();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// With the task that stands for such a process.
Attempt attached_attempt(std::shared_ptr<const Caller> caller, Project project);

}  // namespace rowcall::tasks
