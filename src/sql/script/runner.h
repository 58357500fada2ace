#pragma once

#include <cstddef>
#include <functional>

#include "sql/catalog.h"

namespace rowcall::sql {

struct Program;
struct Statement;

// What a script needs of its session. Each call throws Error.
class ScriptHost {
 public:
  virtual ~ScriptHost() = default;

  // The rows of a query become the script's result.
  virtual void run(const Statement& statement) = 0;
  // Up to `most` rows, as an array of structs.
  virtual Variable read(const Statement& query, std::size_t most) = 0;
  virtual void throw_if_stopped() = 0;
  // All that `work` writes is one transaction. It may be called again, with the session as it was.
  virtual void atomically(const std::function<void()>& work) = 0;
};

// Goes on from `session.script`, and leaves that empty however it ends. While the host runs a statement, it is as it
// will be after that statement, so a receipt that keeps it can resume the script.
void run_program(const Program& program, SessionState& session, ScriptHost& host);

}  // namespace rowcall::sql
