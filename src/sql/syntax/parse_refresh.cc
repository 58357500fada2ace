// Streaming tables and materialized views.
#include "base/text.h"
#include "sql/syntax/statement_parser.h"

namespace rowcall::sql {

std::optional<Object::Refresh> StatementParser::refreshed_sort() {
  if (accept("STREAMING TABLE")) return Object::Refresh::streaming;
  if (accept("MATERIALIZED VIEW")) return Object::Refresh::materialized;
  return std::nullopt;
}

void StatementParser::expectation(Refresh& refresh) {
  const std::string name = identifier();
  expect("EXPECT (");
  const Offset offset = here();
  const Code condition = closed(code([&] { expression(); }));
  if (!condition.arguments.empty()) throw unsupported(offset, "a parameter in an expectation");
  // Any other is only counted.
  if (accept("ON VIOLATION DROP ROW")) refresh.expectations.push_back({name, condition.text, false});
  if (accept("ON VIOLATION FAIL UPDATE")) refresh.expectations.push_back({name, condition.text, true});
}

std::optional<Refresh> StatementParser::create_refreshed() {
  const std::size_t start = next_;
  const bool refreshes = accept("OR REFRESH");
  Create created{.kind = ObjectKind::table, .or_replace = refreshes || accept("OR REPLACE")};
  const auto sort = refreshed_sort();
  if (!sort && refreshes) refuse_lacking(Lacking::object, "CREATE OR REFRESH");
  if (!sort) {
    next_ = start;
    return std::nullopt;
  }
  if (*sort == Object::Refresh::streaming && created.or_replace && !refreshes)
    throw unsupported(here(), "CREATE OR REPLACE STREAMING TABLE", "Write CREATE OR REFRESH.");
  created.if_not_exists = !created.or_replace && accept("IF NOT EXISTS");
  Refresh result{*sort, created.name = name()};
  if (sees("(") && !sees_query(1) && accept("(")) {
    do {
      if (sees("CONSTRAINT") && peek(2).is("EXPECT") && accept("CONSTRAINT")) {
        expectation(result);
      } else if (sees_constraint()) {
        created.constraints.push_back(constraint());
      } else {
        created.columns.push_back(column_definition(sees_name(1) && !peek(1).is("COMMENT"), &created.constraints));
      }
    } while (accept(","));
    expect(")");
  }
  create_clauses(created);
  if (peek().is_one_of("SCHEDULE TRIGGER"))
    throw unsupported(here(), "a refresh by " + to_upper(peek().text), "Refresh it in a job, and schedule that.");
  if (peek().kind == TokenKind::end) throw unsupported(here(), "a streaming table with no query of its own");
  expect("AS");
  created.code = code([&] { query(); });
  result.definition = std::move(created);
  return result;
}

Refresh StatementParser::refresh(Object::Refresh sort) {
  Refresh result{sort, name()};
  result.is_full = accept("FULL");
  if (!accept("SYNC")) accept("ASYNC");
  return result;
}

}  // namespace rowcall::sql
