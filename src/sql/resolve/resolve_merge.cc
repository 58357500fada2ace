// MERGE first decides every row's fate in a temporary table, so that the source is read once, no clause sees another's
// changes, and two source rows for one target row are caught before anything is written.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/resolve/statement_resolver.h"

namespace rowcall::sql {
namespace {

using When = Merge::When;

Value refuse_several_matches(const Inputs& /*row*/) {
  throw Error("DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE",
              "Several rows of the source would change the same row of the target.", {},
              "Remove the source's duplicates first, for example with QUALIFY row_number() OVER (...) = 1.");
}

const char* action_of(const Merge::Clause& clause) {
  return clause.when == When::not_matched ? "'insert'" : clause.deletes ? "'delete'" : "'update'";
}

}  // namespace

Terms StatementResolver::merged_values(const Merge::Clause& clause, const Target& written, const Source& source,
                                       const Scope& scope) {
  Terms row = assigned_values(clause.assignments, written, scope);
  const Scope offered{source.columns};
  for (std::size_t i = 0; i < row.size() && !clause.deletes; ++i) {
    const ColumnDefinition& column = written.table->columns[i];
    if (clause.assignments.empty()) {
      const auto match = find_column(offered, {to_lower(column.name)}, false, clause.offset);
      if (!match) {
        throw Fault(clause.offset, "DELTA_MERGE_UNRESOLVED_EXPRESSION",
                    fmt::format("The star needs a column `{}` in the source.", column.name));
      }
      row[i] = match->term;
    }
    if (!row[i] && clause.when == When::not_matched) row[i] = literal(Kind::null, {}, clause.offset);
    if (row[i]) row[i] = when_reached(stored_value(row[i], column, true));
  }
  return row;
}

void StatementResolver::statement(const Merge& merge) {
  const Target written = target(merge.table, merge.alias, Access::exclusive);
  const std::string& storage = written.table->storage;
  const Source source = from(*merge.source, nullptr);
  Scope both{written.columns};
  both.columns.insert(both.columns.end(), source.columns.begin(), source.columns.end());
  const TermPtr on = condition(*merge.condition, both, "ON");
  const auto has = [&](When when) { return std::ranges::count(merge.clauses, when, &Merge::Clause::when) > 0; };

  // The source gets a marker, which is NULL where no source row matched.
  const std::string row_id = fmt::format("r{}.rowid", written.relation);
  const int source_relation = source.columns[0].term->relation;
  const std::string marker = fmt::format("r{}.present", source_relation);
  if (std::ranges::any_of(source.columns, [&](const Binding& each) {
        return each.term->relation != source_relation || source_relation == 0;
      })) {
    throw unsupported(merge.source->offset, "a join as the source of MERGE", "Put it in a subquery.");
  }

  Sql action("CASE");
  std::vector<Sql> values(written.columns.size(), Sql("CASE"));
  std::vector<bool> is_updated(values.size());
  bool deletes = false;
  for (const Merge::Clause& clause : merge.clauses) {
    const Scope scope{clause.when == When::matched       ? both.columns
                      : clause.when == When::not_matched ? source.columns
                                                         : written.columns};
    Sql test(fmt::format("{} IS {}NULL AND {} IS {}NULL", row_id, clause.when == When::not_matched ? "" : "NOT ",
                         marker, clause.when == When::not_matched_by_source ? "" : "NOT "));
    if (clause.condition) {
      const TermPtr extra = condition(*clause.condition, scope, "WHEN");
      if (extra->is_volatile) throw unsupported(extra->offset, "a random value or raise_error in a condition of MERGE");
      test = Sql("CASE WHEN ? THEN ? END", {test.query(offset_), extra});
    }
    const TermPtr applies = test.query(offset_);
    action << " WHEN " << applies << " THEN " << action_of(clause);
    deletes = deletes || clause.deletes;
    const Terms row = merged_values(clause, written, source, scope);
    for (std::size_t i = 0; i < row.size(); ++i) {
      values[i] << " WHEN " << applies << " THEN " << (row[i] ? row[i] : written.columns[i].term);
      if (row[i] && clause.when != When::not_matched) is_updated[i] = true;
    }
  }

  Sql decide("CREATE TEMPORARY TABLE staged AS SELECT * FROM (SELECT " + row_id + " AS id, ");
  decide << (action << " END AS action").query(offset_);
  std::vector<std::string> assignments;
  for (std::size_t i = 0; i < values.size(); ++i) {
    decide << ", " << (values[i] << " END AS " << column_at(i)).query(offset_);
    if (is_updated[i]) assignments.push_back(fmt::format("c{0} = staged.c{0}", i));
  }
  const char* join_kind = has(When::not_matched_by_source) ? (has(When::not_matched) ? "FULL" : "RIGHT") : "LEFT";
  decide << " FROM (SELECT *, true AS present FROM " << source.from
         << fmt::format(") AS r{} {} JOIN {} AS r{} ON ", source_relation, join_kind, storage, written.relation) << on
         << ") WHERE action IS NOT NULL";

  const auto step = [&](Sql sql) { plan_.steps.push_back(sql.query(offset_)); };

  step(std::move(decide));
  const Merge::Clause& first = merge.clauses[0];
  if (has(When::matched) && (!first.deletes || first.condition)) {
    const TermPtr refusal = kernel_call(offset_, Kind::int64, refuse_several_matches, {column(0, "id", Kind::int64)});
    step(Sql("SELECT ? FROM staged AS r0 WHERE id IS NOT NULL GROUP BY r0.id HAVING count(*) > 1", {refusal}));
  }
  if (deletes) step(Sql("DELETE FROM " + storage + " WHERE rowid IN (SELECT id FROM staged WHERE action = 'delete')"));
  if (!assignments.empty()) {
    step(Sql(fmt::format("UPDATE {0} SET {1} FROM staged WHERE {0}.rowid = staged.id AND action = 'update'", storage,
                         rowcall::join(assignments, ", "))));
  }
  if (has(When::not_matched))
    step(Sql("INSERT INTO " + storage + " SELECT * EXCLUDE (id, action) FROM staged WHERE action = 'insert'"));
  step(Sql("DROP TABLE staged"));
}

}  // namespace rowcall::sql
