#pragma once

#include "sql/plan/nodes.h"
#include "sql/plan/parameters.h"

// The one place where a plan becomes DuckDB's SQL.
namespace rowcall::sql {

struct PrintContext {
  // Names a DuckDB function that runs the call's kernel. It takes the call's offset, and then the operands.
  std::function<std::string(const BoundExpression&)> name_kernel;
  // What DuckDB takes after FROM for a table that has a provider.
  std::function<std::string(const logical::Scan&)> name_provider;
  const ParameterValues& values;
  bool marks_parameters = false;  // So that the text is the same in every run.
  std::int64_t stamp = 0;
};

struct Printed {
  Printed(std::string text = {}) : sql(std::move(text)) {}
  Printed(const char* text) : sql(text) {}

  std::string sql;
  std::vector<std::string> arguments;  // For $1, $2 and so on.
};

// Throws the Fault of a constant that cannot be computed.
Printed print(const NodePtr& root, const PrintContext& context);

const char* join_keyword(JoinKind kind);
// Of a ColumnFilter.
const char* test_sql(Operator test);
// " ASC NULLS FIRST"
std::string order_text(bool descending, bool nulls_first);

}  // namespace rowcall::sql
