// MERGE first decides every row's fate in a temporary table, so that the source is read once, no clause sees another's
// changes, and two source rows for one target row are caught before anything is written.
#include <algorithm>

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "sql/binder/commits.h"
#include "sql/binder/evolution.h"
#include "sql/binder/staging.h"
#include "sql/binder/statements.h"
#include "sql/binder/table_properties.h"
#include "sql/functions/seeded.h"

namespace rowcall::sql {
namespace {

using When = Merge::When;

const char* action_of(const Merge::Clause& clause) {
  return clause.when == When::not_matched ? "insert" : clause.deletes ? "delete" : "update";
}

std::vector<Field> assigned_fields(const std::vector<Field>& fields, const std::vector<Path>& assigned) {
  std::vector<Field> found;
  for (const Field& field : fields) {
    std::vector<Path> inside;
    for (const Path& path : assigned) {
      if (path[0] == to_lower(field.name)) inside.emplace_back(path.begin() + 1, path.end());
    }
    if (std::ranges::count(inside, Path{}) > 0) {
      found.push_back(field);
    } else if (!inside.empty() && field.type.is(Kind::structure)) {
      std::vector<Field> parts = assigned_fields(field.type.fields(), inside);
      if (!parts.empty()) found.push_back({field.name, Type::nested(Kind::structure, std::move(parts))});
    }
  }
  return found;
}

BoundList merged_values(Binder& binder, const Merge::Clause& clause, const Target& written, const BoundFrom& source,
                        const Scope& scope, bool allows_missing) {
  const Object& table = *written.table;
  const bool inserts = clause.when == When::not_matched;
  BoundList row = assigned_values(binder, clause.assignments, written, scope);
  const Scope offered{source.columns};
  for (std::size_t i = 0; i < row.size() && !clause.deletes && clause.assignments.empty(); ++i) {
    const ColumnDefinition& column = table.columns[i];
    const auto is_column = [&](const Name& name) {
      return equals_ignoring_case(binder.parts(name).back(), column.name);
    };
    if (std::ranges::any_of(clause.excepted, is_column)) continue;
    if (const auto match = find_column(offered, {to_lower(column.name)}, false, clause.offset)) {
      row[i] = allows_missing && !inserts ? with_fields_kept(match->expr, written.columns[i].expr) : match->expr;
    } else if (!is_computed(column) && !allows_missing) {
      throw Fault(clause.offset, "DELTA_MERGE_UNRESOLVED_EXPRESSION",
                  fmt::format("The star needs a column `{}` in the source.", column.name));
    }
  }
  if (allows_missing) row = with_fields_by_name(std::move(row), table);
  return inserts ? inserted_row(binder, table, std::move(row), Write::assignment, clause.offset)
                 : updated_row(table, std::move(row));
}

// The source's columns and fields that some clause writes under their own names.
Bindings evolved_by(Binder& binder, const Merge& merge, const Target& written, const BoundFrom& source) {
  const Bindings columns = star_columns(source.columns, {});
  std::vector<Path> assigned;
  for (const Merge::Clause& clause : merge.clauses) {
    if (clause.deletes || clause.when == When::not_matched_by_source) continue;
    for (const Assignment& each : clause.assignments) {
      Path given = lower_case(binder.parts(each.column));
      const auto match = find_column({written.columns}, given, false, each.column.offset);
      const auto qualifiers = static_cast<std::ptrdiff_t>(match ? match->parts_used : given.size()) - 1;
      assigned.emplace_back(given.begin() + qualifiers, given.end());
    }
    for (const Binding& column : clause.assignments.empty() ? columns : Bindings{}) {
      const auto is_column = [&](const Name& name) { return to_lower(binder.parts(name).back()) == column.key; };
      if (std::ranges::none_of(clause.excepted, is_column)) assigned.push_back({column.key});
    }
  }
  Bindings found;
  for (const Field& field : assigned_fields(fields_of(columns), assigned))
    found.emplace_back(field.name, literal(field.type, {}));
  return found;
}

Commit::Parameters merge_parameters(Binder& binder, const Merge& merge) {
  Commit::Parameters parameters{{"predicate", predicate_text(binder, merge.condition)}};
  constexpr std::array names{"matchedPredicates", "notMatchedPredicates", "notMatchedBySourcePredicates"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    Json clauses = Json::array();
    for (const Merge::Clause& clause : merge.clauses) {
      if (clause.when != static_cast<When>(i)) continue;
      Json& shown = clauses.emplace_back(Json::object());
      if (clause.condition) shown["predicate"] = condition_text(binder, *clause.condition);
      shown["actionType"] = action_of(clause);
    }
    parameters[names.at(i)] = rowcall::to_text(clauses);
  }
  return parameters;
}

// Gives the first of the figures: the source's rows, then those that are updated and deleted with and without a match.
std::size_t count_staged(Binder& binder, bool tells_apart) {
  logical::Select counts{{native(0, Kind::int64, "count(DISTINCT r0.source)", {})}, staged_rows(0)};
  for (const char* action : tells_apart ? std::vector{"update", "delete"} : std::vector<const char*>{}) {
    for (const char* test : {"NOT NULL", "NULL"})
      counts.outputs.push_back(native(0, Kind::int64, fmt::format("count(*) FILTER (? AND r0.source IS {})", test),
                                      {has_action(0, "=", action)}));
  }
  return binder.count(std::move(counts));
}

void add_metrics(Binder& binder, std::size_t first, bool tells_apart) {
  const std::vector<Count>& counts = binder.plan.counts;
  std::vector<Count>& metrics = binder.plan.commits.back().metrics;
  metrics = {{"numSourceRows", {first}}, {"numTargetRowsInserted", counts[3].figures}};
  for (const std::size_t i : {0, 1}) {
    const std::string verb = i == 0 ? "Updated" : "Deleted";
    const std::vector<std::size_t>& all = counts[i + 1].figures;
    metrics.push_back({"numTargetRows" + verb, all});
    metrics.push_back({"numTargetRowsMatched" + verb, tells_apart ? std::vector{first + 2 * i + 1} : all});
    metrics.push_back({"numTargetRowsNotMatchedBySource" + verb, std::vector(tells_apart ? 1 : 0, first + 2 * i + 2)});
  }
}

}  // namespace

void bind_statement(Binder& binder, const Merge& merge) {
  define_ctes(binder, merge.with);
  const bool evolves = merge.evolves || binder.session.merges_schemas;
  Target before = bind_target(binder, merge.table, merge.alias, Access::exclusive);
  begin_commit(binder, before.table, "MERGE");
  const BoundFrom source = bind_from(binder, *merge.source, nullptr);
  const Bindings offered = evolves ? evolved_by(binder, merge, before, source) : Bindings{};
  const Target written = with_columns(
      binder, before, changed_columns(*before.table, offered, OtherTypes::cast_implicitly, true, binder.offset),
      merge.alias);
  std::copy_n(written.columns.begin(), before.columns.size(), before.columns.begin());  // They may have new fields.
  const Object& table = *written.table;
  if (table.columns.empty())
    throw Fault(binder.offset, "DELTA_READ_TABLE_WITHOUT_COLUMNS",
                fmt::format("{} has no columns yet.", quoted_name(table.path)));
  Scope both{before.columns};
  both.columns.insert(both.columns.end(), source.columns.begin(), source.columns.end());
  const BoundPtr on = bind_condition(binder, *merge.condition, both, "ON");
  if (on->is_volatile) throw unsupported(on->offset, "a random value or raise_error in a condition of MERGE");
  const auto has = [&](When when) { return std::ranges::count(merge.clauses, when, &Merge::Clause::when) > 0; };

  // Each row of the source gets a number of its own, which is NULL where no source row matched.
  const int source_relation = source.columns[0].expr->relation;
  const BoundPtr marker = internal_column(source_relation, "source", Kind::int64);
  if (std::ranges::any_of(source.columns, [&](const Binding& each) {
        return each.expr->relation != source_relation || source_relation == 0;
      })) {
    throw unsupported(merge.source->offset, "a join as the source of MERGE", "Put it in a subquery.");
  }

  Sql action("CASE");
  std::vector<Sql> values(written.columns.size(), Sql("CASE"));
  std::vector<Sql> fills = values;
  Staged staged{.inserts = has(When::not_matched)};
  for (const Merge::Clause& clause : merge.clauses) {
    const Scope scope{clause.when == When::matched       ? both.columns
                      : clause.when == When::not_matched ? source.columns
                                                         : before.columns};
    const std::string pattern =
        fmt::format("? IS {}NULL AND ? IS {}NULL", clause.when == When::not_matched ? "" : "NOT ",
                    clause.when == When::not_matched_by_source ? "" : "NOT ");
    BoundPtr applies = native(clause.offset, Kind::boolean, pattern, {written.row_id(), marker});
    if (clause.condition) {
      const BoundPtr extra = bind_condition(binder, *clause.condition, scope, "WHEN");
      if (extra->is_volatile) throw unsupported(extra->offset, "a random value or raise_error in a condition of MERGE");
      applies = native(clause.offset, Kind::boolean, "CASE WHEN ? THEN ? END", {applies, extra});
    }
    action << " WHEN " << applies << " THEN " << string_literal(action_of(clause));
    const bool updates = !clause.deletes && clause.when != When::not_matched;
    staged.deletes = staged.deletes || clause.deletes;
    if (updates) staged.updates.resize(values.size());
    for (const Name& name : clause.excepted) {
      if (!evolves) target_column(binder, written, name);
    }
    const BoundList row = merged_values(binder, clause, written, source, scope, evolves);
    for (std::size_t i = 0; i < row.size(); ++i) {
      values[i] << " WHEN " << applies << " THEN " << (row[i] ? row[i] : written.columns[i].expr);
      const bool is_filled = !row[i] && !clause.deletes && (table.columns[i].generation || !updates);
      fills[i] << " WHEN " << applies << (is_filled ? " THEN true" : " THEN false");
      if (row[i] && updates) staged.updates[i] = true;
    }
  }

  const Offset offset = binder.offset;
  const auto ended = [&](Sql& cases, const Type& type) {
    return finish((cases << " END").draft(BoundForm::scalar, type, offset));
  };
  const logical::Select marked{.from = source.from,
                               .internal_outputs = {{"source", bind_call("monotonically_increasing_id", offset, {})}},
                               .keeps_inputs = true};
  const JoinKind kind = !has(When::not_matched_by_source) ? JoinKind::left
                        : has(When::not_matched)          ? JoinKind::full
                                                          : JoinKind::right;
  const logical::Join pairs{kind, node(logical::Subquery{node(marked, offset), source_relation}, offset),
                            written.scan(), on};
  const BoundPtr fate = ended(action, Kind::string);
  logical::Select decide{.from = node(pairs, offset),
                         .internal_outputs = {{"id", written.row_id()}, {"action", fate}, {"source", marker}}};
  const bool spares_some =
      std::ranges::any_of(merge.clauses, [](const auto& each) { return each.condition != nullptr; });
  if (staged.deletes || !staged.updates.empty())
    stage_old_values(decide, written, spares_some ? bind_call("isnotnull", offset, {fate}) : nullptr);
  for (std::size_t i = 0; i < values.size(); ++i) {
    decide.outputs.push_back(ended(values[i], table.columns[i].type));
    if (is_computed(table.columns[i]))
      decide.internal_outputs.emplace_back(fmt::format("fill{}", i), ended(fills[i], Kind::boolean));
  }
  const bool is_plain = binder.plan.steps.empty() && !has_rules(table) && !is_on(table, "delta.appendOnly") &&
                        !has(When::not_matched_by_source);
  logical::Select fates{decide.outputs, decide.from};
  std::ranges::copy(exprs_of(written.columns), std::back_inserter(fates.outputs));
  fates.outputs.insert(fates.outputs.end(), {written.row_id(), written.added(), fate, marker});
  logical::Select changes{.from = node(logical::Subquery{node(std::move(decide), offset), 0}, offset),
                          .where = native(offset, Kind::boolean, "r0.action IS NOT NULL OR r0.source IS NOT NULL", {}),
                          .keeps_inputs = true};
  if (const Merge::Clause& first = merge.clauses[0]; has(When::matched) && (!first.deletes || first.condition)) {
    const BoundPtr id = native(offset, Kind::int64, "CASE WHEN r0.action IS NOT NULL THEN r0.id END", {});
    changes.internal_outputs = {{"is_first", kernel_call(offset, Kind::boolean, first_match, {id})}};
  } else {
    staged.repeats = has(When::matched);
  }
  binder.step(logical::Stage{"staged", node(changes, offset)});
  check_may_change_rows(binder, table, {{.from = staged_rows(0), .where = has_action(0, "<>", "insert")}});
  if (has_rules(table)) complete_staged(binder, written.table);
  const std::size_t first_figure = count_staged(binder, has(When::not_matched_by_source));
  apply_staged(binder, written, staged);
  if (is_plain)
    binder.plan.small_merge = {node(std::move(fates), offset), staged.updates, staged.repeats, first_figure,
                               binder.figures};
  add_metrics(binder, first_figure, has(When::not_matched_by_source));
  binder.plan.commits.back().parameters = merge_parameters(binder, merge);
}

}  // namespace rowcall::sql
