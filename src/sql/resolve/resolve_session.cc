// Statements that change only the session.
#include "sql/resolve/resolver.h"

namespace rowcall::sql {

void Resolver::statement(const Use& use_statement) {
  Path chosen = path(use_statement.name, use_statement.kind);
  // A bare USE also takes a catalog.
  const Path written = lower_case(parts(use_statement.name));
  if (use_statement.is_bare && written.size() == 1 && !catalog_.find(chosen) && catalog_.find(written))
    chosen = written;
  require(chosen, Access::read, use_statement.name.offset);
  if (chosen.size() == 1) chosen.emplace_back("default");
  plan_.change_session = [chosen](SessionState& session, const auto&) { session.schema = chosen; };
}

}  // namespace rowcall::sql
