// WITH, and its recursion.
#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/limits.h"
#include "sql/resolve/resolver.h"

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

std::string column_list(std::size_t count) {
  std::vector<std::string> names;
  while (names.size() < count) names.push_back(column_at(names.size()));
  return join(names, ", ");
}

void check_step_types(const Relation& anchor, const Relation& whole, Offset offset) {
  for (std::size_t i = 0; i < anchor.columns.size(); ++i) {
    if (whole.columns[i].type == anchor.columns[i].type) continue;
    throw Fault(offset, "CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
                fmt::format("Column {} of the recursion starts as {}, and becomes {}.", i + 1,
                            to_string(anchor.columns[i].type), to_string(whole.columns[i].type)),
                "Cast it to one type on both sides of UNION ALL.");
  }
}

}  // namespace

Sql Resolver::with_clause(const Query& given, Enclosing* enclosing) {
  const std::size_t outer_names = named_queries_.size();
  Sql sql;
  for (const Query::Named& named : given.with) {
    const std::string key = to_lower(named.alias.name);
    if (std::ranges::count(std::span(named_queries_).subspan(outer_names), key, &NamedQuery::key) > 0) {
      throw Fault(named.query->offset, "DUPLICATED_CTE_NAMES",
                  fmt::format("WITH defines `{}` twice.", named.alias.name));
    }
    const std::size_t earlier_names = named_queries_.size();
    Relation inner = named.may_recur ? recursion(named, given, enclosing) : query(*named.query, enclosing);
    named_queries_.resize(earlier_names);
    rename_columns(inner.columns, named.alias.columns, named.query->offset);
    const std::string name = fmt::format("w{}", new_relation());
    named_queries_.push_back({.key = key, .rows = name, .columns = std::move(inner.columns)});
    sql << fmt::format("{} {} AS (", &named == given.with.data() ? "WITH" : ",", name) << when_reached(inner.query)
        << ") ";
  }
  return sql;
}

// As in Spark, a plain LIMIT on the entry ends a recursion that has no end of its own.
std::optional<std::int64_t> Resolver::rows_wanted(const Query::Named& named, const Query& user) {
  if (!user.limit || &named != &user.with.back() || !only_projects_last_entry(user)) return std::nullopt;
  return row_count(*user.limit, "LIMIT")->value.int64() +
         (user.skip ? row_count(*user.skip, "OFFSET")->value.int64() : 0);
}

Relation Resolver::recursion(const Query::Named& named, const Query& user, Enclosing* enclosing) {
  const Query* definition = named.query.get();
  while (std::holds_alternative<QueryPtr>(definition->body) && definition->with.empty() && !reorders(*definition))
    definition = std::get<QueryPtr>(definition->body).get();
  const Offset offset = definition->offset;
  const Nesting nesting(depth_, offset, 1 + definition->with.size());
  const Temporarily outer_uses(recursive_uses_, 0);
  const std::size_t own = named_queries_.size();
  named_queries_.push_back({.key = to_lower(named.alias.name), .is_being_defined = true});
  const auto* operation = std::get_if<Query::SetOperation>(&definition->body);
  if (operation == nullptr || operation->keyword != "UNION" || reorders(*definition))
    return query(*definition, enclosing);

  Sql sql = with_clause(*definition, enclosing);
  std::vector<Relation> inputs;
  for (const QueryPtr& input : std::span(operation->inputs).first(operation->inputs.size() - 1))
    inputs.push_back(query(*input, enclosing));
  const Relation anchor = combined(inputs, *operation, offset);
  const std::string rows = fmt::format("w{}", new_relation());
  const auto wanted = rows_wanted(named, user);
  named_queries_[own].rows = wanted ? fmt::format("(SELECT * FROM {} WHERE total < {})", rows, *wanted) : rows;
  named_queries_[own].columns = anchor.columns;
  rename_columns(named_queries_[own].columns, named.alias.columns, offset);
  const Relation step = query(*operation->inputs.back(), enclosing);
  const Relation whole = combined({anchor, step}, *operation, offset);
  if (!named_queries_[own].is_used)
    return {(sql << "SELECT * FROM (" << whole.query << ")").query(offset), whole.columns};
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
  const std::string columns = column_list(anchor.columns.size());
  sql << fmt::format("SELECT * FROM (WITH RECURSIVE {0}({1}, level, total) AS (SELECT {1}, CAST(1 AS BIGINT), ", rows,
                     columns)
      << checked("1", "count(*) OVER ()") << " FROM (" << anchor.query
      << fmt::format(") UNION ALL SELECT {}, before.level + 1, ", columns)
      << checked("before.level + 1", "before.total + count(*) OVER ()") << " FROM ("
      << converted(step, anchor.columns).query
      << fmt::format("), (SELECT max(level) AS level, max(total) AS total FROM {0}) AS before) SELECT {1} FROM {0})",
                     rows, columns);
  return {sql.query(offset), anchor.columns};
}

void Resolver::note_recursive_use(NamedQuery& named, Offset offset) {
  if (named.rows.empty()) {
    throw Fault(offset, "INVALID_RECURSIVE_CTE", fmt::format("`{}` cannot refer to itself here.", named.key),
                "Write its first rows, then UNION ALL, then the query that reads it, with no ORDER BY or LIMIT.");
  }
  named.is_used = true;
  ++recursive_uses_;
}

Fault misplaced_recursion(Offset offset, std::string_view place) {
  return {offset, "INVALID_RECURSIVE_REFERENCE.PLACE", fmt::format("A recursion cannot read its own rows {}.", place)};
}

}  // namespace rowcall::sql
