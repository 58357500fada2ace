#include "sql/resolve/statement_resolver.h"

namespace rowcall::sql {

Plan plan_statement(const Statement& statement, Catalog& catalog, const SessionState& session) {
  StatementResolver resolver(catalog, session, statement.offset);
  std::visit([&](const auto& body) { resolver.statement(body); }, statement.body);
  return resolver.take_plan();
}

bool gives_rows(const Statement& statement) {
  const Statement::Body& body = statement.body;
  return std::holds_alternative<QueryPtr>(body) || std::holds_alternative<Show>(body) ||
         std::holds_alternative<ShowColumns>(body) || std::holds_alternative<Describe>(body);
}

}  // namespace rowcall::sql
