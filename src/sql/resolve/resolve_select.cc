#include <algorithm>

#include <fmt/format.h>

#include "sql/lexer.h"
#include "sql/resolve/resolver.h"

namespace rowcall::sql {
namespace {

using Form = Expression::Form;

// Restates terms over grouped rows. DuckDB recognises a key only by its exact text, so each match becomes the key.
class Grouping {
 public:
  Grouping(Terms keys, const Bindings& columns, int first_relation, std::string_view code, std::string_view remedy)
      : keys_(std::move(keys)), columns_(columns), first_relation_(first_relation), code_(code), remedy_(remedy) {}

  TermPtr restate(const TermPtr& term) const {
    if (term->is_literal()) return term;
    const auto key = std::ranges::find_if(keys_, [&](const TermPtr& each) { return same(each, term); });
    if (key != keys_.end()) return *key;
    if (term->form == Term::Form::aggregate) return term;
    if (term->form == Term::Form::column && term->relation >= first_relation_) {
      const auto column = std::ranges::find_if(columns_, [&](const Binding& each) { return same(each.term, term); });
      throw Fault(
          term->offset, std::string(code_),
          fmt::format("The column {} {}.", column == columns_.end() ? "here" : backquote(column->name), remedy_));
    }
    if (term->form == Term::Form::query) {
      for (const TermPtr& outer : term->correlated) restate(outer);
      return term;
    }
    Term copy = *term;
    for (TermPtr& operand : copy.operands) operand = restate(operand);
    return copy.operands == term->operands ? term : std::make_shared<const Term>(std::move(copy));
  }

 private:
  Terms keys_;
  const Bindings& columns_;
  int first_relation_;
  std::string_view code_;
  std::string_view remedy_;
};

// The output that a bare number names, or null if the expression is something else.
TermPtr output_at(const Expression& given, const Bindings& outputs, std::string_view clause) {
  if (given.form != Form::literal || !given.type.is(Kind::int32) || given.value.is_null) return nullptr;
  const std::int64_t position = given.value.int64();
  if (position >= 1 && position <= std::ssize(outputs)) return outputs[position - 1].term;
  throw Fault(given.offset, fmt::format("{}_BY_POS_OUT_OF_RANGE", clause),
              fmt::format("The select list has no position {}.", position));
}

void refuse_generator(const TermPtr& term) {
  if (term && term->has_generator) throw unsupported(term->offset, "explode outside the select list and FROM");
}

}  // namespace

Bindings Resolver::select_list(const Query::Select& given, Scope& scope) {
  Bindings outputs;
  Bindings aliases;
  const Temporarily lateral(scope.outputs, &aliases);
  bool has_generator = false;
  for (const Query::Item& item : given.items) {
    if (item.expression->form == Form::star) {
      for (const Binding& column : star(*item.expression, scope)) outputs.emplace_back(column.name, column.term);
      continue;
    }
    const TermPtr term = expression(*item.expression, scope);
    if (term->has_generator) {
      if (term->form != Term::Form::generator || term->operands[0]->has_generator) {
        throw Fault(term->offset, "UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS",
                    "explode cannot be inside another expression.");
      }
      if (std::exchange(has_generator, true))
        throw unsupported(term->offset, "two explodes in one select list", "Use LATERAL VIEW.");
    }
    outputs.emplace_back(item.alias ? *item.alias : term->has_generator ? "col" : column_name(*item.expression), term);
    if (item.alias) aliases.push_back(outputs.back());
  }
  if (outputs.empty()) throw unsupported(given.items[0].expression->offset, "a query with no columns");
  return outputs;
}

Terms Resolver::group_keys(const Query::Select& given, const Bindings& outputs, const Scope& scope) {
  Terms keys;
  for (const ExpressionPtr& written : given.group_by) {
    const TermPtr by_position = output_at(*written, outputs, "GROUP");
    const TermPtr& key = keys.emplace_back(group_key(by_position ? by_position : expression(*written, scope)));
    refuse_generator(key);
    if (key->has_aggregate || key->has_window) {
      throw Fault(written->offset, by_position ? "GROUP_BY_POS_AGGREGATE" : "GROUP_BY_AGGREGATE",
                  "GROUP BY cannot hold an aggregate or window function.");
    }
  }
  for (const Binding& output : outputs) {
    if (given.groups_by_all && !output.term->has_aggregate) keys.push_back(group_key(output.term));
  }
  return keys;
}

std::vector<std::pair<TermPtr, const Order*>> Resolver::order_keys(const Query& whole, const Bindings& outputs,
                                                                   const Scope& scope) {
  std::vector<std::pair<TermPtr, const Order*>> keys;
  for (const Order& order : whole.order_by) {
    if (!order.expression) {
      for (const Binding& output : outputs) keys.emplace_back(output.term, &order);
      continue;
    }
    const TermPtr by_position = output_at(*order.expression, outputs, "ORDER");
    keys.emplace_back(by_position ? by_position : expression(*order.expression, scope), &order);
  }
  return keys;
}

// Rows that `run_id = constant` would drop need not be read from the run store.
void Resolver::narrow_provided_tables(const Expression& where, const Scope& scope) {
  if (where.operation == "#and") {
    for (const ExpressionPtr& operand : where.operands) narrow_provided_tables(*operand, scope);
  }
  if (where.operation != "=") return;
  const TermPtr test = expression(where, scope);
  for (std::size_t side = 0; side < test->operands.size(); ++side) {
    const TermPtr& other = test->operands[1 - side];
    for (const RunFilter& filter : run_filters_) {
      const bool is_local =
          std::ranges::any_of(scope.columns, [&](const Binding& each) { return each.term == filter.column; });
      if (is_local && other->is_literal() && same(test->operands[side], filter.column))
        filter.argument->value = other->value;
    }
  }
}

Relation Resolver::select(const Query::Select& given, const Query& whole, const Source& source, int first_relation,
                          Enclosing* enclosing) {
  Scope scope{source.columns, enclosing};
  const TermPtr where = given.where ? condition(*given.where, scope, "WHERE") : nullptr;
  if (where && !run_filters_.empty()) narrow_provided_tables(*given.where, scope);
  const Bindings outputs = select_list(given, scope);
  scope.outputs = &outputs;
  const Terms keys = group_keys(given, outputs, scope);
  TermPtr qualify =
      given.qualify && keys.empty() ? as_condition(expression(*given.qualify, scope), "QUALIFY") : nullptr;
  scope.prefers_outputs = true;
  auto order = order_keys(whole, outputs, scope);
  for (const TermPtr& key : keys) {
    if (key->form == Term::Form::column) scope.grouped_columns.push_back(key);
  }
  TermPtr having = given.having ? as_condition(expression(*given.having, scope), "HAVING") : nullptr;
  if (given.qualify && !qualify) qualify = as_condition(expression(*given.qualify, scope), "QUALIFY");
  if (having && having->has_window)
    throw Fault(having->offset, "UNSUPPORTED_EXPR_FOR_OPERATOR", "HAVING cannot hold a window function.",
                "Use QUALIFY.");
  refuse_generator(having);
  refuse_generator(qualify);

  Terms terms = terms_of(outputs);
  const bool is_grouped = !keys.empty() || having || std::ranges::any_of(terms, &Term::has_aggregate);
  const Grouping grouping(keys, scope.columns, first_relation,
                          keys.empty() ? "MISSING_GROUP_BY" : "MISSING_AGGREGATION",
                          "must be in GROUP BY or inside an aggregate function");
  const auto restate = [&](const TermPtr& term) {
    if (!is_grouped && term->has_aggregate)
      throw Fault(term->offset, "UNSUPPORTED_EXPR_FOR_OPERATOR", "An aggregate function here needs GROUP BY.");
    return is_grouped ? grouping.restate(term) : term;
  };
  for (TermPtr& term : terms) {
    term = restate(term);
    if (given.distinct && term->type.contains(Kind::map)) {
      throw Fault(term->offset, "UNSUPPORTED_FEATURE.SET_OPERATION_ON_MAP_TYPE", "DISTINCT cannot compare maps.");
    }
  }
  if (qualify && !qualify->has_window && std::ranges::none_of(terms, &Term::has_window)) {
    throw Fault(qualify->offset, "QUALIFY_REQUIRES_WINDOW_FUNCTION", "QUALIFY needs a window function.",
                "Use WHERE or HAVING.");
  }

  Sql sql(given.distinct ? "SELECT DISTINCT " : "SELECT ");
  append_columns(sql, terms);
  if (source.from) sql << " FROM " << source.from;
  if (where) sql << " WHERE " << where;
  if (is_grouped) (sql << (keys.empty() ? " GROUP BY ()" : " GROUP BY ")).list(keys);
  if (having) sql << " HAVING " << restate(having);
  if (qualify) sql << " QUALIFY " << restate(qualify);
  const char* separator = " ORDER BY ";
  for (const auto& [key, direction] : order) {
    const auto output = std::ranges::find_if(outputs, [&](const Binding& each) { return same(each.term, key); });
    sql << std::exchange(separator, ", ");
    if (output != outputs.end() && !key->type.is_nested()) {
      sql << std::to_string(output - outputs.begin() + 1);
    } else {
      refuse_generator(key);
      const Grouping distinct(terms, scope.columns, first_relation, "UNRESOLVED_COLUMN.WITH_SUGGESTION",
                              "must be selected, to order a DISTINCT result by it");
      sql << sort_key(given.distinct ? distinct.restate(restate(key)) : restate(key));
    }
    sql << order_text(*direction);
  }
  Relation result{sql.query(whole.offset)};
  for (const Binding& output : outputs) result.columns.push_back({output.name, output.term->type});
  return result;
}

}  // namespace rowcall::sql
