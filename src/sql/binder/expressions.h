#pragma once

#include "sql/binder/binder.h"

namespace rowcall::sql {

// Where a test stands among AND, OR and NOT. In a filter, NULL and false come to the same.
enum class Polarity { positive, negative, in_filter, negated_in_filter };

// What a clause lets its expressions hold, and how it reads them.
struct ClauseRules {
  std::string_view name;
  bool allows_aggregates = true;
  bool allows_windows = true;
  bool allows_generators = true;
  Polarity polarity = Polarity::positive;
  bool in_aggregate = false;  // The select list's names then do not hide columns.
};

// For a clause that sees one row at a time.
constexpr ClauseRules row_rules(std::string_view name) { return {name, false, false, false}; }

BoundPtr bind_expression(Binder& binder, const Expression& given, const Scope& scope, const ClauseRules& rules = {});
BoundPtr bind_reference(Binder& binder, const Name& name, const Scope& scope, bool in_aggregate = false);
BoundPtr bind_function(Binder& binder, const Expression& given, const Scope& scope, ClauseRules rules = {});
// `what` names it in an error.
Value bind_constant(Binder& binder, const Expression& given, const Type& type, std::string_view what);
// Binds what the catalog keeps as text, which sees nothing of the statement or the session.
BoundPtr stored_expression(Binder& binder, const Code& code, const Scope& scope, Offset offset);
// True for the rows to keep. It may be false where the expression is NULL.
BoundPtr bind_condition(Binder& binder, const Expression& given, const Scope& scope, std::string_view clause);
Bindings bind_star(Binder& binder, const Expression& given, const Scope& scope);
// It holds on to its arguments.
Lambda bind_lambda(Binder& binder, const Expression& given, const Scope& scope, bool in_aggregate);
// Whether a test may give false where SQL says NULL.
enum class Unknown { is_null, may_be_false };
BoundPtr bind_subquery(Binder& binder, const Expression& given, const Scope& scope, const ClauseRules& rules,
                       Unknown unknown = Unknown::is_null);
// Null unless it calls a function of the user's.
BoundPtr routine_call(Binder& binder, const Expression& given, const Scope& scope, const ClauseRules& rules);
// Null unless it calls a Python UDF.
ObjectPtr find_udf(Binder& binder, const Name& name);
ObjectPtr find_routine(Binder& binder, const Name& name);
const Variable* find_variable(const Binder& binder, const Path& name, std::size_t& parts_used);
bool is_time_window(const Expression& given);
BoundPtr time_window(const Expression& given, const Scope& scope);

// As Spark names a column that has no alias. A name that shows a marker's value ties the plan to that.
std::string column_name(Binder& binder, const Expression& given, bool shows_markers = true);
std::string display(Binder& binder, const Expression& given);
const char* edge_text(Window::Edge edge);

bool has_subquery(const BoundPtr& expr);
// Refuses a generator.
BoundPtr as_operand(BoundPtr expr);
// A CHAR column as a plain STRING, which any expression makes of it.
BoundPtr unpadded(const BoundPtr& expr);
// The same expression, reported at another place.
BoundPtr placed(const BoundPtr& expr, Offset offset);
BoundPtr as_condition(const BoundPtr& expr, std::string_view clause);
// Puts off the error of a constant until a row needs it.
BoundPtr when_reached(const BoundPtr& expr);

}  // namespace rowcall::sql
