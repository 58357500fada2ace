#include "sql/binder/staging.h"

#include <fmt/format.h>

#include "sql/binder/commits.h"
#include "sql/binder/evolution.h"

namespace rowcall::sql {
namespace {

BoundPtr fill_flag(int relation, std::size_t index) {
  return internal_column(relation, fmt::format("fill{}", index), Kind::boolean);
}

// Numbers the rows that have no value for an identity column, and counts the numbers as taken.
void take_identities(Binder& binder, const Object& table, int relation) {
  const logical::Select entry = ledger_rows("identities", table.id);
  const BoundPtr taken = internal_column(0, "taken", Kind::int64);
  const BoundPtr row_id = internal_column(relation, "rowid", Kind::int64);
  BoundList counts;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto& identity = table.columns[i].identity;
    if (!identity) continue;
    const BoundPtr fills = fill_flag(relation, i);
    counts.push_back(native(0, Kind::int64, "count(*) FILTER (?)", {fills}));
    const BoundPtr earlier = native(0, Kind::int64, "row_number() OVER (ORDER BY ?) - 1", {row_id});
    const int numbered = binder.new_relation();
    const NodePtr numbers =
        node(logical::Subquery{node(logical::Select{{row_id, earlier}, staged_rows(relation), fills}, 0), numbered}, 0);
    const BoundPtr value = native(0, Kind::int64, fmt::format("{} + {} * (? + ?)", identity->start, identity->step),
                                  {taken, column(numbered, 1, {"earlier", Kind::int64})});
    binder.step(logical::Update{staged_rows(relation),
                                {{column_at(i), value}},
                                bind_call("=", 0, {row_id, column(numbered, 0, {"place", Kind::int64})}),
                                node(logical::Join{JoinKind::inner, entry.from, numbers, entry.where}, 0)});
  }
  if (counts.empty()) return;
  const BoundPtr most = finish((Sql("greatest(").list(counts) << ")").draft(BoundForm::scalar, Kind::int64, 0));
  const BoundPtr added = subquery(node(logical::Select{{most}, staged_rows(relation)}, 0));
  binder.step(logical::Update{entry.from, {{"taken", native(0, Kind::int64, "? + ?", {taken, added})}}, entry.where});
}

}  // namespace

NodePtr staged_rows(int relation) { return node(logical::NamedRows{"staged", relation}, 0); }

BoundPtr has_action(int relation, std::string_view test, const char* action) {
  return bind_call(test, 0, {internal_column(relation, "action", Kind::string), string_literal(action)});
}

logical::Select ledger_rows(const char* ledger, const std::string& id) {
  return {.from = node(logical::NamedRows{ledger, 0}, 0),
          .where = bind_call("=", 0, {internal_column(0, "id", Kind::string), string_literal(id)})};
}

void clear_ledger(Binder& binder, const char* ledger, const std::string& id) {
  const logical::Select entries = ledger_rows(ledger, id);
  binder.step(logical::Delete{entries.from, entries.where});
}

void sync_identity(Binder& binder, const Target& stored, const ColumnDefinition& column, const BoundPtr& value) {
  const Offset offset = binder.offset;
  logical::Select entry = ledger_rows("identities", stored.table->id);
  entry.outputs = {int_literal(1)};
  const logical::Select missing{
      .outputs = {string_literal(stored.table->id), int_literal(0)},
      .where = native(offset, Kind::boolean, "NOT EXISTS ?", {subquery(node(entry, offset))})};
  binder.step(logical::Insert{"identities", node(missing, offset)});
  const std::string pattern =
      fmt::format("max((?::HUGEINT - ({})) // ({}) + 1)", column.identity->start, column.identity->step);
  const logical::Select used{{native(offset, Kind::int64, pattern, {value})}, stored.scan()};
  const BoundPtr taken = native(offset, Kind::int64, "greatest(r0.taken, ?)", {subquery(node(used, offset))});
  binder.step(logical::Update{entry.from, {{"taken", taken}}, entry.where});
}

void stage_old_values(logical::Select& rows, const Target& written, const BoundPtr& needed) {
  for (std::size_t i = 0; i < written.columns.size(); ++i) {
    const BoundPtr& value = written.columns[i].expr;
    rows.internal_outputs.emplace_back(
        fmt::format("old{}", i), needed ? native(0, value->type, "CASE WHEN ? THEN ? END", {needed, value}) : value);
  }
  rows.internal_outputs.emplace_back("added", written.added());
}

void stage(Binder& binder, const Target& written, const BoundList& row, bool updates, logical::Select rows) {
  rows.internal_outputs.emplace_back("action", string_literal(updates ? "update" : "insert"));
  if (updates) {
    rows.internal_outputs.emplace_back("id", written.row_id());
    stage_old_values(rows, written);
  }
  for (std::size_t i = 0; i < row.size(); ++i) {
    const ColumnDefinition& column = written.table->columns[i];
    rows.outputs.push_back(row[i] ? row[i] : updates ? written.columns[i].expr : literal(column.type, {}));
    const Value fills = Value::of_boolean(!row[i] && (column.generation || !updates));
    if (is_computed(column)) rows.internal_outputs.emplace_back(fill_flag(0, i)->name, literal(Kind::boolean, fills));
  }
  binder.step(logical::Stage{"staged", node(std::move(rows), binder.offset)});
  complete_staged(binder, written.table);
}

void complete_staged(Binder& binder, const ObjectPtr& written) {
  const Object& table = *written;
  const Offset offset = binder.offset;
  const Target staged = as_target(binder, written, binder.new_relation());
  const NodePtr rows = staged_rows(staged.relation);
  const BoundPtr stays = has_action(staged.relation, "<>", "delete");
  const Scope scope{staged.columns};
  take_identities(binder, table, staged.relation);
  const auto require = [&](const BoundPtr& test, const BoundPtr& among, const std::string& rule) {
    refuse_rows(
        binder,
        {.from = rows, .where = native(offset, Kind::boolean, "CASE WHEN ? THEN ? IS NOT TRUE END", {among, test})},
        "DELTA_VIOLATE_CONSTRAINT_WITH_VALUES", fmt::format("Rows break the {}.", rule),
        used_columns(test, staged.columns));
  };
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const ColumnDefinition& column = table.columns[i];
    if (!column.generation) continue;
    const BoundPtr generated = stored_expression(binder, *column.generation, scope, offset);
    const BoundPtr value = stored_value(with_fields_by_position(generated, column.type), column, Write::insert);
    const BoundPtr fills = fill_flag(staged.relation, i);
    require(bind_call("<=>", offset, {staged.columns[i].expr, value}),
            native(offset, Kind::boolean, "? AND NOT ?", {stays, fills}),
            fmt::format("rule that `{}` is generated as {}", column.name, column.generation->text));
    binder.step(logical::Update{rows, {{column_at(i), value}}, fills});
  }
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (has_generation(table) && loses_empty_values(table, table.columns[i]))
      binder.step(
          logical::Update{rows, {{column_at(i), partition_value(staged.columns[i].expr, table.columns[i])}}, stays});
  }
  for (const Constraint& constraint : table.constraints) {
    if (constraint.form != Constraint::Form::check) continue;
    require(stored_expression(binder, constraint.check, scope, offset), stays,
            fmt::format("CHECK constraint `{}` ({})", constraint.name, constraint.check.text));
  }
}

void apply_staged(Binder& binder, const Target& written, const Staged& staged) {
  std::vector<Count>& counts = binder.plan.counts;
  counts = {{"num_affected_rows"}, {"num_updated_rows"}, {"num_deleted_rows"}, {"num_inserted_rows"}};
  const auto count_as = [&](std::size_t count, std::size_t figure) {
    counts[count].figures = {counts[0].figures.emplace_back(figure)};
  };
  const Object& table = *written.table;
  Commit& commit = binder.plan.commits.back();
  const BoundList values = exprs_of(bindings_of(fields_of(table.columns), 0, {}, 0));
  const BoundPtr id = internal_column(0, "id", Kind::int64);
  const auto rows_that = [](const char* action, BoundList outputs) {
    return logical::Select{std::move(outputs), staged_rows(0), has_action(0, "=", action)};
  };
  if (staged.deletes || !staged.updates.empty()) {
    logical::Select old{.from = staged_rows(0), .where = has_action(0, "<>", "insert")};
    for (std::size_t i = 0; i < values.size(); ++i)
      old.outputs.push_back(internal_column(0, fmt::format("old{}", i), values[i]->type));
    const BoundPtr gone = staged.deletes
                              ? native(0, Kind::int64, "? + (?)::INTEGER", {stamp(), has_action(0, "=", "update")})
                              : stamp(true);
    old.internal_outputs = {{"added", internal_column(0, "added", Kind::int64)}, {"gone", gone}};
    if (staged.repeats) old.qualify = native(0, Kind::boolean, "row_number() OVER (PARTITION BY ?) = 1", {id});
    keep_removed(binder, table, std::move(old));
  }
  if (staged.deletes && table.snapshot) {
    count_as(2, binder.count(rows_that("delete", {native(0, Kind::int64, "count(DISTINCT ?)", {id})})));
  } else if (staged.deletes) {
    const BoundPtr ids = subquery(node(rows_that("delete", {id}), 0));
    count_as(2,
             binder.step(logical::Delete{written.scan(), native(0, Kind::boolean, "? IN ?", {written.row_id(), ids})}));
  }
  if (!staged.updates.empty() && table.snapshot) {
    count_as(1, add_step(binder, table, rows_that("update", values), true));
  } else if (!staged.updates.empty()) {
    logical::Update update{
        written.scan(),
        {{"added", stamp(true)}},
        native(0, Kind::boolean, "? = ? AND ?", {written.row_id(), id, has_action(0, "=", "update")}),
        staged_rows(0)};
    for (std::size_t i = 0; i < staged.updates.size(); ++i) {
      if (staged.updates[i] || table.columns[i].generation) update.assignments.emplace_back(column_at(i), values[i]);
    }
    count_as(1, commit.added.emplace_back(binder.step(std::move(update))));
  }
  if (staged.inserts) count_as(3, add_step(binder, table, rows_that("insert", values)));
  binder.step(logical::DropStorage{"staged"});
}

}  // namespace rowcall::sql
