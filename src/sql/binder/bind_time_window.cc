// `window(time, '1 hour')` joins each row to its windows before anything is selected or grouped, as a column `window`.
#include <algorithm>

#include "base/text.h"
#include "sql/binder/queries.h"

namespace rowcall::sql {
namespace {

void collect_calls(const Expression& given, std::vector<const Expression*>& found) {
  if (is_time_window(given)) found.push_back(&given);
  for (const ExpressionPtr& operand : given.operands) collect_calls(*operand, found);
}

}  // namespace

bool is_time_window(const Expression& given) {
  return given.form == Expression::Form::function && given.name.pieces.size() == 1 &&
         equals_ignoring_case(given.name.pieces[0].text, "window");
}

BoundFrom with_time_window(Binder& binder, BoundFrom source, const Query::Select& given, OuterScope* outer) {
  std::vector<const Expression*> calls;
  for (const Query::Item& item : given.items) collect_calls(*item.expression, calls);
  for (const ExpressionPtr& key : given.group_by) collect_calls(*key, calls);
  if (calls.empty()) return source;
  const BoundPtr windows = bind_function(binder, *calls[0], {source.columns, outer});
  for (const Expression* other : calls) {
    if (!same(bind_function(binder, *other, {source.columns, outer}), windows))
      throw Fault(other->offset, "MULTIPLE_TIME_WINDOWS", "A query can have only one kind of time window.");
  }
  std::erase_if(source.columns, [](const Binding& each) { return each.key == "window"; });
  source = generate(binder, std::move(source), windows, {});
  source.columns.back().is_hidden = true;
  return source;
}

BoundPtr time_window(const Expression& given, const Scope& scope) {
  const auto found =
      std::ranges::find_if(scope.columns, [](const Binding& each) { return each.is_hidden && each.key == "window"; });
  if (found == scope.columns.end()) throw unsupported(given.offset, "window outside the select list and GROUP BY");
  return found->expr;
}

}  // namespace rowcall::sql
