#pragma once

#include <functional>
#include <string>

#include "sql/catalog.h"
#include "sql/plan/bound_expression.h"

// Functions that the session's caller computes, which is what a Python UDF is. See warehouse::UserFunction.
namespace rowcall::sql {

// What the caller registers under a name that begins so is for the SQL that it writes itself, and is not listed.
inline constexpr std::string_view unlisted_prefix = "__rowcall_";

struct Registration {
  std::int64_t number;  // The warehouse finds the function by it.
  std::string shown_name;
  Type returns;
  bool is_deterministic;
  bool is_aggregate;
};

Object registered_function(const std::string& name, const Registration& registration);
// Null if there is none. The name is in lower case.
ObjectPtr find_registered_function(const SessionState& session, const Path& name);
const std::string& shown_name(const Object& udf);

// Marks an expression that is such a call, and is never run. The operands are the registration's number and the item.
Value registered_kernel(const Inputs& inputs);
BoundPtr registered_call(const Object& udf, const Expression& given,
                         const std::function<BoundPtr(const Expression&)>& resolve);
// `item` is a struct of the arguments.
BoundPtr registered_call(const Object& udf, BoundPtr item, Offset offset);

}  // namespace rowcall::sql
