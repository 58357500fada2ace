#pragma once

#include <deque>
#include <map>
#include <optional>

#include "sql/plan/bound_expression.h"
#include "sql/syntax/syntax.h"

// What lets one plan serve many runs of its statement.
//
// A statement is bound with its first arguments, exactly as if they stood in its text. Each literal that comes from a
// marker or the clock notes how it was computed, and whether binding looked at its value, as for IDENTIFIER(:name) or
// the scale of round(). Other arguments can use the plan if all that binding saw comes out the same.
namespace rowcall::sql {

class Parameters;

struct Parameter {
  Parameters* owner;
  std::size_t index;
  std::string name;  // A marker's. Empty for the time, and for what is computed from earlier parameters.
  Type type;
  BoundPtr call;
  Value value;
  bool is_needed = false;
  std::vector<Parameter*> users;  // Those whose call has it as the last parameter.
};

// One for each parameter.
using ParameterValues = std::vector<Value>;

// What is written twice is one parameter, since DuckDB matches expressions by their text.
class Parameters {
 public:
  // Throws Fault if the argument does not fit the type.
  BoundPtr marker(const std::string& name, const Type& type, const Arguments& arguments, Offset offset);
  BoundPtr time(std::int64_t micros, Offset offset);
  Parameter* computed(Parameter& last_used, BoundExpression call, Value value);

  bool reads_time() const { return named_.contains(""); }
  // Those that the plan was bound with.
  ParameterValues values() const;
  // Nothing if the statement must be bound again for these arguments and this time.
  std::optional<ParameterValues> values_for(const Arguments& arguments, std::int64_t micros) const;

 private:
  BoundPtr add(Parameter parameter, Offset offset);

  std::deque<Parameter> all_;
  std::map<std::string, Parameter*> named_;
};

// A literal's value in one run.
inline const Value& value_in(const ParameterValues& values, const BoundExpression& literal) {
  return literal.parameter == nullptr ? literal.constant : values[literal.parameter->index];
}

}  // namespace rowcall::sql
