#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/functions/times.h"
#include "sql/limits.h"
#include "sql/resolve/resolver.h"

namespace rowcall::sql {
namespace {

using Form = Expression::Form;

// The same term, reported at another place.
TermPtr placed(const TermPtr& term, Offset offset) {
  Term copy = *term;
  copy.offset = offset;
  copy.is_written = false;
  return std::make_shared<const Term>(std::move(copy));
}

void check_aggregate_arguments(const Call& call) {
  Terms inputs = call.arguments;
  if (call.filter) inputs.push_back(call.filter);
  for (const Ordering& ordering : call.within_group) inputs.push_back(ordering.key);
  for (const TermPtr& input : inputs) {
    if (input->has_window)
      throw Fault(call.offset, "NESTED_AGGREGATE_FUNCTION",
                  fmt::format("A window function cannot be inside {}.", call.name));
    if (input->has_aggregate && !call.over)
      throw Fault(call.offset, "NESTED_AGGREGATE_FUNCTION",
                  fmt::format("An aggregate function cannot be inside {}.", call.name));
  }
}

}  // namespace

TermPtr as_condition(const TermPtr& term, std::string_view clause) {
  if (term->type.is(Kind::boolean) || term->type.is(Kind::null)) return cast(term, Kind::boolean);
  throw type_mismatch(term->offset, "FILTER_NOT_BOOLEAN",
                      fmt::format("The condition of {} must be BOOLEAN, but is {}.", clause, to_string(term->type)));
}

TermPtr Resolver::expression(const Expression& given, const Scope& scope) {
  const Nesting nesting(depth_, given.offset);
  const auto operand = [&] { return expression(*given.operands[0], scope); };
  switch (given.form) {
    case Form::literal:
      return finish({.form = Term::Form::literal,
                     .type = given.type,
                     .offset = given.offset,
                     .value = given.value,
                     .is_written = true});
    case Form::column:
      return reference(given.name, scope);
    case Form::star:
      throw Fault(given.offset, "INVALID_USAGE_OF_STAR_OR_REGEX", "A star cannot stand here.");
    case Form::function:
    case Form::operation:
      return call(given, scope);
    case Form::cast: {
      const TermPtr result = cast(operand(), given.type, given.offset);
      return result->is_written ? placed(result, given.offset) : result;
    }
    case Form::try_cast:
      return try_cast(operand(), given.type, given.offset);
    case Form::field:
      return bind_call("#subscript", given.offset, {operand(), string_literal(given.name.pieces[0].text)});
    case Form::alias:
      return operand();
    default:
      return subquery(given, scope);
  }
}

TermPtr Resolver::row_expression(const Expression& given, const Scope& scope, std::string_view clause) {
  TermPtr term = expression(given, scope);
  if (term->has_generator)
    throw Fault(given.offset, "UNSUPPORTED_GENERATOR.OUTSIDE_SELECT", fmt::format("{} cannot hold explode.", clause));
  if (!term->has_aggregate && !term->has_window) return term;
  throw Fault(given.offset, clause == "WHERE" ? "INVALID_WHERE_CONDITION" : "UNSUPPORTED_EXPR_FOR_OPERATOR",
              fmt::format("{} cannot hold an aggregate or window function.", clause),
              clause == "WHERE" ? "Use HAVING or QUALIFY." : "");
}

const Variable* Resolver::variable(const Path& name, std::size_t& parts_used) const {
  for (const Path& prefix : {Path{"system", "session"}, Path{"session"}, Path{}}) {
    if (!sees_session_ || name.size() <= prefix.size() || !std::equal(prefix.begin(), prefix.end(), name.begin()))
      continue;
    const auto found = session_.variables.find(name[prefix.size()]);
    parts_used = prefix.size() + 1;
    if (found != session_.variables.end()) return &found->second;
  }
  return nullptr;
}

TermPtr Resolver::reference(const Name& name, const Scope& scope) {
  const std::vector<std::string> written = parts(name);
  const Path keys = lower_case(written);
  TermPtr term;
  std::size_t used = 1;
  if (const auto match = find_column(scope, keys, in_aggregate_, name.offset)) {
    term = match->term->form == Term::Form::column ? placed(match->term, name.offset) : match->term;
    used = match->parts_used;
  } else if (keys == Path{"current_date"} || keys == Path{"current_timestamp"}) {
    return bind_call({keys[0], name.offset, {}, &moment_});
  } else if (const Variable* found = variable(keys, used)) {
    used_session_ = true;
    term = literal(found->type, found->value, name.offset);
  } else if (keys == Path{"default"} || keys == Path{"current_user"}) {
    throw unsupported(name.offset, to_upper(keys[0]));
  } else {
    throw unresolved_column(scope, written, name.offset);
  }
  for (; used < written.size(); ++used)
    term = bind_call("#subscript", name.offset, {term, string_literal(written[used])});
  return term;
}

Bindings Resolver::star(const Expression& given, const Scope& scope) {
  const Path qualifier = lower_case(parts(given.name));
  Bindings columns = star_columns(scope.columns, qualifier);
  if (columns.empty() && qualifier.empty())
    throw Fault(given.offset, "INVALID_USAGE_OF_STAR_OR_REGEX", "A star needs a FROM clause.");
  if (columns.empty()) {
    const TermPtr whole = find_column(scope, qualifier, true, given.offset) ? reference(given.name, scope) : nullptr;
    if (!whole || !whole->type.is(Kind::structure)) {
      throw Fault(given.offset, "CANNOT_RESOLVE_STAR_EXPAND",
                  fmt::format("{} is neither a table nor a struct here.", quoted_name(qualifier)));
    }
    for (const Field& field : whole->type.fields()) {
      columns.emplace_back(field.name, bind_call("#subscript", given.offset, {whole, string_literal(field.name)}));
    }
  }
  const Scope all{columns};
  for (const ExpressionPtr& excepted : given.operands) {
    const Path name = lower_case(parts(excepted->name));
    const auto match = find_column(all, name, true, excepted->offset);
    if (!match) throw unresolved_column(all, name, excepted->offset);
    if (match->parts_used < name.size()) throw unsupported(excepted->offset, "a struct's field after EXCEPT");
    std::erase_if(columns, [&](const Binding& column) { return column.term == match->term; });
  }
  for (Binding& column : columns) {
    if (column.term->form == Term::Form::column) column.term = placed(column.term, given.offset);
  }
  return columns;
}

TermPtr Resolver::call(const Expression& given, const Scope& scope) {
  const bool is_operator = given.form == Form::operation;
  if (TermPtr result = is_operator ? nullptr : routine_call(given, scope)) return result;
  Call made{is_operator ? std::string(given.operation) : to_lower(rowcall::join(parts(given.name), ".")),
            given.offset,
            {},
            &moment_};
  made.function = is_operator || !made.name.starts_with('#') ? find_function(made.name) : nullptr;
  if (made.function == nullptr) {
    const auto likely = closest(made.name, function_names());
    throw Fault(given.offset, "UNRESOLVED_ROUTINE",
                fmt::format("The function `{}` does not exist, or Rowcall does not support it.", made.name),
                likely ? fmt::format("Did you mean `{}`?", *likely) : "");
  }
  const bool aggregates = made.function->role == Role::aggregate && !given.window;
  const Temporarily inside(in_aggregate_, in_aggregate_ || aggregates);
  for (const ExpressionPtr& operand : given.operands) {
    if (operand->form != Form::star || is_operator) {
      made.arguments.push_back(expression(*operand, scope));
      const bool has_label =
          operand->form == Form::column || operand->form == Form::alias || operand->form == Form::field;
      made.labels.push_back(has_label ? parts(operand->name).back() : "");
    } else if (made.name == "count" && !given.distinct && operand->name.pieces.empty()) {
      made.arguments.push_back(int_literal(1));
    } else {
      for (const Binding& column : star(*operand, scope)) {
        made.arguments.push_back(column.term);
        made.labels.push_back(column.name);
      }
    }
  }
  for (const Order& order : given.within_group)
    made.within_group.push_back({expression(*order.expression, scope), order.descending, order.nulls_first});
  made.distinct = given.distinct;
  made.ignores_nulls = given.ignores_nulls;
  if (given.filter) made.filter = as_condition(expression(*given.filter, scope), "FILTER");
  if (given.window) made.over = window(*given.window, made, scope);
  if (aggregates || given.window) check_aggregate_arguments(made);
  if (aggregates && scope.enclosing != nullptr) {
    // DuckDB would compute it in the enclosing query.
    const Terms used = columns_in(finish(Sql().list(made.arguments).draft(Term::Form::scalar, {}, given.offset)));
    const auto is_outer = [&](const TermPtr& each) {
      return std::ranges::any_of(scope.enclosing->used, [&](const TermPtr& outer) { return same(each, outer); });
    };
    if (!used.empty() && std::ranges::all_of(used, is_outer))
      throw unsupported(given.offset, "an aggregate of an enclosing query's columns");
  }
  return bind_call(std::move(made));
}

TermPtr Resolver::window(const Window& given, const Call& call, const Scope& scope) {
  using Edge = Window::Edge;
  if (call.function->role == Role::window && given.order_by.empty()) {
    throw Fault(call.offset, "WINDOW_FUNCTION_FRAME_NOT_ORDERED",
                fmt::format("The function {} needs ORDER BY in its window.", call.name));
  }
  Sql sql;
  for (const ExpressionPtr& key : given.partition_by)
    sql << (key == given.partition_by[0] ? "PARTITION BY " : ", ") << group_key(expression(*key, scope));
  Type order_type;
  for (const Order& order : given.order_by) {
    const TermPtr key = sort_key(expression(*order.expression, scope));
    order_type = key->type;
    sql << (&order == given.order_by.data() ? " ORDER BY " : ", ") << key << order_text(order);
  }
  if (const auto& frame = given.frame) {
    const bool is_running = frame->counts_rows && frame->start.edge == Edge::first && frame->end.edge == Edge::current;
    if (call.function->role == Role::window && call.name != "nth_value" && !is_running)
      throw unsupported(call.offset, "a frame on " + call.name);
    if (frame->start.edge > frame->end.edge || frame->start.edge == Edge::last || frame->end.edge == Edge::first) {
      throw type_mismatch(call.offset, "SPECIFIED_WINDOW_FRAME_INVALID_BOUND",
                          "The window's frame ends before it starts.");
    }
    sql << (frame->counts_rows ? " ROWS BETWEEN " : " RANGE BETWEEN ");
    for (const Window::Bound* bound : {&frame->start, &frame->end}) {
      const TermPtr distance = bound->distance ? expression(*bound->distance, {}) : nullptr;
      const bool may_be_span = distance && !frame->counts_rows && given.order_by.size() == 1;
      if (const TermPtr span = may_be_span ? frame_interval(distance, order_type) : nullptr) {
        sql << span;
      } else if (distance) {
        const bool has_unit = frame->counts_rows ||
                              (given.order_by.size() == 1 && (order_type.is_integral() || order_type.is(Kind::date)));
        if (!has_unit || !distance->is_literal() || !distance->type.is_integral() || distance->value.is_null ||
            distance->value.integer < 0) {
          throw unsupported(
              bound->distance->offset, "this bound of a frame",
              "Use a whole number with ROWS or one whole-number or DATE key, or an INTERVAL with a time.");
        }
        sql << distance;
      }
      sql << edge_text(bound->edge) << (bound == &frame->start ? " AND " : "");
    }
  }
  TermPtr clause = finish(sql.draft(Term::Form::scalar, {}, call.offset));
  if (clause->has_window) throw unsupported(call.offset, "a window function inside OVER");
  return clause;
}

TermPtr Resolver::subquery(const Expression& given, const Scope& scope) {
  Enclosing enclosing{scope};
  Relation inner = [&] {
    const Temporarily outside(in_aggregate_, false);
    return query(*given.query, &enclosing);
  }();
  const auto enclosed = [&] {
    Term term = Sql("(?)", {inner.query}).draft(Term::Form::query, {}, given.offset);
    term.correlated = enclosing.used;
    return finish(std::move(term));
  };
  if (given.form == Form::exists) return native(given.offset, Kind::boolean, "(EXISTS ?)", {enclosed()});
  if (inner.columns.size() > 1) {
    if (given.form == Form::subquery) {
      throw Fault(given.offset, "INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
                  "A subquery that stands for a value must give one column.");
    }
    throw unsupported(given.offset, "IN with a subquery of several columns", "Use EXISTS.");
  }
  if (given.form == Form::subquery) return native(given.offset, inner.columns[0].type, "?", {enclosed()});
  const TermPtr value = expression(*given.operands[0], scope);
  const auto type = common_type(value->type, inner.columns[0].type);
  if (!type) {
    throw type_mismatch(
        given.offset, "IN_SUBQUERY_DATA_TYPE_MISMATCH",
        fmt::format("{} cannot be compared with {}.", to_string(value->type), to_string(inner.columns[0].type)));
  }
  if (type->is_nested()) throw unsupported(given.offset, "IN with a subquery of " + to_string(*type), "Use EXISTS.");
  inner = converted(inner, {{"", *type}});
  return native(given.offset, Kind::boolean, "(? IN ?)", {cast(value, *type), enclosed()});
}

}  // namespace rowcall::sql
