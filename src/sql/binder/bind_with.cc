// WITH, and its recursion.
#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/queries.h"
#include "sql/limits.h"

namespace rowcall::sql {
namespace {

constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

// Takes the level, the rows so far, and the limit of each. Gives the rows so far.
Value within_limits(const Inputs& in) {
  if (in[0].integer > in[2].integer) {
    throw Error("RECURSION_LEVEL_LIMIT_EXCEEDED", fmt::format("The recursion is deeper than {} levels.", in[2].int64()),
                {}, "Look for a cycle, or write MAX RECURSION LEVEL and a higher number before its AS.");
  }
  if (in[1].integer >= in[3].integer) {
    throw Error("RECURSION_ROW_LIMIT_EXCEEDED",
                fmt::format("The recursion has reached {} rows.", with_commas(in[3].int64())), {},
                "Look for a cycle, or add LIMIT ALL to the query that reads it.");
  }
  return in[1];
}

bool is_computed_from_one_row(const ExpressionPtr& given) {
  const Function* function =
      given->form == Expression::Form::function ? find_function(to_lower(given->name.pieces.back().text)) : nullptr;
  return !given->query && (function == nullptr || function->role == Role::scalar) &&
         std::ranges::all_of(given->operands, is_computed_from_one_row);
}

// Whether the query gives one row for each of those of its last WITH entry.
bool only_projects_last_entry(const Query& given) {
  const auto* select = std::get_if<Query::Select>(&given.body);
  const auto* table = select != nullptr && select->from ? std::get_if<From::Table>(&select->from->source) : nullptr;
  return table != nullptr && table->name.pieces.size() == 1 &&
         equals_ignoring_case(table->name.pieces[0].text, given.with.back().alias.name) && given.order_by.empty() &&
         !select->distinct && !select->where && select->group_by.empty() && select->grouping_sets.empty() &&
         !select->groups_by_all && !select->having && !select->qualify &&
         std::ranges::all_of(select->items, is_computed_from_one_row, &Query::Item::expression);
}

bool reorders(const Query& given) { return !given.order_by.empty() || given.limit || given.skip; }

void check_step_types(const BoundQuery& anchor, const BoundQuery& whole, Offset offset) {
  for (std::size_t i = 0; i < anchor.columns.size(); ++i) {
    if (whole.columns[i].type == anchor.columns[i].type) continue;
    throw Fault(offset, "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
                fmt::format("Column {} of the recursion starts as {}, and becomes {}.", i + 1,
                            to_string(anchor.columns[i].type), to_string(whole.columns[i].type)),
                "Cast it to one type on both sides of UNION ALL.");
  }
}

// As in Spark, a plain LIMIT on the entry ends a recursion that has no end of its own.
std::optional<std::int64_t> rows_wanted(Binder& binder, const Query::Named& named, const Query& user) {
  if (!user.limit || &named != &user.with.back() || !only_projects_last_entry(user)) return std::nullopt;
  return row_count(binder, *user.limit, "LIMIT")->value().int64() +
         (user.skip ? row_count(binder, *user.skip, "OFFSET")->value().int64() : 0);
}

BoundQuery bind_recursion(Binder& binder, const Query::Named& named, const Query& user, OuterScope* outer) {
  const Query* definition = named.query.get();
  while (std::holds_alternative<QueryPtr>(definition->body) && definition->with.empty() && !reorders(*definition))
    definition = std::get<QueryPtr>(definition->body).get();
  const Offset offset = definition->offset;
  const Nesting nesting(binder.depth, offset, 1 + definition->with.size());
  const Temporarily outer_uses(binder.recursive_uses, 0);
  const std::size_t own = binder.names.ctes.size();
  binder.names.ctes.push_back({.key = to_lower(named.alias.name), .is_being_defined = true});
  const auto* operation = std::get_if<Query::SetOperation>(&definition->body);
  if (operation == nullptr || operation->keyword != "UNION" || reorders(*definition))
    return bind_query(binder, *definition, outer);

  logical::With with = bind_with(binder, *definition, outer);
  std::vector<BoundQuery> inputs;
  for (const QueryPtr& input : std::span(operation->inputs).first(operation->inputs.size() - 1))
    inputs.push_back(bind_query(binder, *input, outer));
  const BoundQuery anchor = combined(binder, inputs, *operation, offset);
  const std::string rows = fmt::format("w{}", binder.new_relation());
  const auto wanted = rows_wanted(binder, named, user);
  binder.names.ctes[own].storage = rows;
  binder.names.ctes[own].rows_wanted = wanted;
  binder.names.ctes[own].columns = anchor.columns;
  rename_columns(binder.names.ctes[own].columns, named.alias.columns, offset);
  const BoundQuery step = bind_query(binder, *operation->inputs.back(), outer);
  const BoundQuery whole = combined(binder, {anchor, step}, *operation, offset);
  if (!binder.names.ctes[own].is_used) return {with_body(std::move(with), whole.query, offset), whole.columns};
  if (!operation->all) {
    throw Fault(offset, "UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "A recursion needs UNION ALL, where this has UNION.");
  }
  check_step_types(anchor, whole, offset);

  const auto number = [](std::int64_t value) { return literal(Kind::int64, Value::of_integer(value)); };
  const auto checked = [&](std::string_view level, std::string_view total) {
    return kernel_call(offset, Kind::int64, within_limits,
                       {native(offset, Kind::int64, level, {}), native(offset, Kind::int64, total, {}),
                        number(named.level_limit.value_or(recursion_levels_limit)),
                        number(wanted || user.holds_limit_all ? unlimited : recursion_rows_limit)});
  };
  const logical::Recursion recursion{rows,
                                     anchor.columns.size(),
                                     anchor.query,
                                     converted(binder, step, anchor.columns).query,
                                     checked("1", "count(*) OVER ()"),
                                     checked("before.level + 1", "before.total + count(*) OVER ()")};
  return {with_body(std::move(with), node(recursion, offset), offset), anchor.columns};
}

}  // namespace

logical::With bind_with(Binder& binder, const Query& given, OuterScope* outer) {
  const std::size_t outer_names = binder.names.ctes.size();
  logical::With with;
  for (const Query::Named& named : given.with) {
    const std::string key = to_lower(named.alias.name);
    if (std::ranges::count(std::span(binder.names.ctes).subspan(outer_names), key, &Cte::key) > 0) {
      throw Fault(named.query->offset, "DUPLICATED_CTE_NAMES",
                  fmt::format("WITH defines `{}` twice.", named.alias.name));
    }
    const std::size_t earlier_names = binder.names.ctes.size();
    BoundQuery inner =
        named.may_recur ? bind_recursion(binder, named, given, outer) : bind_query(binder, *named.query, outer);
    binder.names.ctes.resize(earlier_names);
    rename_columns(inner.columns, named.alias.columns, named.query->offset);
    const std::string name = fmt::format("w{}", binder.new_relation());
    binder.names.ctes.push_back({key, name, std::move(inner.columns)});
    with.entries.emplace_back(name, inner.query);
  }
  return with;
}

NodePtr with_body(logical::With with, NodePtr body, Offset offset) {
  if (with.entries.empty()) return body;
  with.body = std::move(body);
  return node(std::move(with), offset);
}

NodePtr read_cte(Binder& binder, Cte& cte, int relation, Offset offset) {
  if (cte.storage.empty()) {
    throw Fault(offset, "INVALID_RECURSIVE_CTE", fmt::format("`{}` cannot refer to itself here.", cte.key),
                "Write its first rows, then UNION ALL, then the query that reads it, with no ORDER BY or LIMIT.");
  }
  cte.is_used = true;
  binder.recursive_uses += cte.is_being_defined ? 1 : 0;
  NodePtr rows = node(logical::NamedRows{cte.storage, relation}, offset);
  if (!cte.rows_wanted) return rows;
  const BoundPtr wants_more = bind_call(
      "<", offset,
      {internal_column(relation, "total", Kind::int64), literal(Kind::int64, Value::of_integer(*cte.rows_wanted))});
  return node(logical::Subquery{node(logical::Select{.from = rows, .where = wants_more, .keeps_inputs = true}, offset),
                                relation},
              offset);
}

Fault misplaced_recursion(Offset offset, std::string_view place) {
  return {offset, "INVALID_RECURSIVE_REFERENCE.PLACE", fmt::format("A recursion cannot read its own rows {}.", place)};
}

}  // namespace rowcall::sql
