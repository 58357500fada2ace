// UNDO takes back the rows that a run wrote: it removes those that the run added, and adds those that it removed.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/commits.h"
#include "sql/binder/descriptions.h"
#include "sql/binder/staging.h"
#include "sql/binder/statements.h"
#include "sql/binder/table_properties.h"
#include "sql/binder/versions.h"

namespace rowcall::sql {
namespace {

constexpr const char* conflict = "UNDO_CONFLICT";

BoundPtr stored(const char* name) { return internal_column(0, name, Kind::int64); }

BoundPtr count_of(const NodePtr& rows) {
  const logical::Select counted{{native(0, Kind::int64, "count(*)", {})}, node(logical::Subquery{rows, 0}, 0)};
  return native(0, Kind::int64, "?", {subquery(node(counted, 0))});
}

// A table that is replaced loses its properties, its checks, and its record of loaded files.
bool loses_part(const Object& before, const Object& after) {
  return all_properties(before) != all_properties(after) || after.loads < before.loads;
}

// The run's writes to one table.
class Undoing {
 public:
  Undoing(Binder& binder, ObjectPtr table, const HistoryReader::Stamps& stamps)
      : binder_(binder), table_(std::move(table)), stamps_(stamps) {
    auto rows = mapped(stamps, [](const auto& each) { return std::vector{Value::of_integer(each.second)}; });
    own_ = whole_table(binder, binder.catalog.table_of({}, {{"stamp", Kind::int64}}, std::move(rows)), 0).query;
    obstacle_ = find_storages();
  }

  NodePtr preview() const {
    const bool is_clear = obstacle_.empty();
    logical::Select first = is_clear ? later_changes() : logical::Select{};
    first.outputs = {
        native(0, Kind::string,
               "'Version ' || r1.version || ' (' || r1.operation || ') has changed rows that the run wrote.' || "
               "if(r1.is_undone, ' Undoing that has written them anew. RESTORE can go back further.', '')",
               {})};
    first.limit = int_literal(1);
    const BoundPtr unknown = literal(Kind::int64, {});
    return node(
        logical::Select{
            {string_literal(join(table_->path, ".")), literal(Kind::int64, Value::of_integer(stamps_.size())),
             is_clear ? count_of(node(stored_rows(*table_, table_->storage, is_own("added")), 0)) : unknown,
             is_clear ? count_of(taken_rows()) : unknown,
             is_clear ? native(0, Kind::string, "?", {subquery(node(first, 0))}) : string_literal(obstacle_)}},
        0);
  }

  void bind(const std::string& runs) const {
    const std::string refusal = fmt::format("The writes to {} cannot be taken back.", quoted_name(table_->path));
    if (!obstacle_.empty()) throw Fault(binder_.offset, conflict, refusal + " " + obstacle_);
    binder_.use(table_->path, Access::exclusive);
    const logical::Select entries = own_entries("history", "stamp");
    refuse_rows(binder_,
                {.from = entries.from,
                 .where = native(0, Kind::boolean, "? AND (r0.is_undone OR r0.is_expired)", {entries.where})},
                conflict, refusal + " Its history has changed meanwhile.");
    refuse_rows(binder_, later_changes(), conflict, refusal + " Later writes have changed the same rows.",
                {{"version", internal_column(1, "version", Kind::int64)},
                 {"operation", internal_column(1, "operation", Kind::string)}});

    begin_commit(binder_, table_, "UNDO", {{"runs", runs}});
    Target written = as_target(binder_, table_, binder_.new_relation());
    remove_step(binder_, written, is_stamped(written.added(), own_));
    const BoundFrom source = as_source(binder_, {taken_rows(), fields_of(table_->columns)});
    BoundList row = exprs_of(source.columns);
    for (std::size_t i = 0; i < row.size(); ++i) row[i] = stored_value(row[i], table_->columns[i], Write::insert);
    add_rows(binder_, written, row, source.from, {});

    for (std::size_t i = 0; i < row.size(); ++i) {
      if (table_->columns[i].identity) sync_identity(binder_, written, table_->columns[i], written.columns[i].expr);
    }

    // So that the same files and transactions can be loaded again.
    for (const char* ledger : {"loaded_files", "transactions"}) {
      const logical::Select loaded = own_entries(ledger, "stamp");
      binder_.step(logical::Delete{loaded.from, loaded.where});
    }
    binder_.step(
        logical::Update{entries.from, {{"is_undone", literal(Kind::boolean, Value::of_boolean(true))}}, entries.where});
    Object saved = *table_;
    saved.loads += saved.loads > 0 ? 1 : 0;
    binder_.save(std::move(saved));
  }

 private:
  BoundPtr is_own(const char* name) const { return is_stamped(stored(name), own_); }

  logical::Select own_entries(const char* ledger, const char* name) const {
    logical::Select entries = ledger_rows(ledger, table_->id);
    entries.where = native(0, Kind::boolean, "? AND ?", {entries.where, is_own(name)});
    return entries;
  }

  // Gives what stands in the way, if anything does.
  std::string find_storages() {
    HistoryReader& history = history_of(binder_, *table_, binder_.offset);
    const std::int64_t first = stamps_.begin()->first;
    const HistoryReader::Span span = history.span(table_->id);
    if (first <= span.last_expired || (first == span.first && first > 0)) return "Its earlier rows are no longer kept.";
    if (is_on(*table_, "delta.appendOnly")) return "Its delta.appendOnly is true.";
    const std::vector<HistoryReader::Epoch> epochs = history.epochs(table_->id, first - 1, INT64_MAX);
    const auto instead = [&](std::int64_t version, std::string_view deed) {
      return fmt::format("Version {} has {}. RESTORE can go back to version {}.", version, deed,
                         std::max<std::int64_t>(first - 1, 0));
    };
    if (const auto version = history.later_overwrite(table_->id, stamps_)) return instead(*version, "overwritten it");
    for (std::size_t i = 1; i < epochs.size(); ++i) {
      const Object& before = *epochs[i - 1].table;
      if (stamps_.contains(epochs[i].version) && loses_part(before, *epochs[i].table))
        return instead(epochs[i].version, "replaced its definition");
      if (before.storage == epochs[i].table->storage) continue;
      const bool is_rewritten = !epochs[i].replaces_rows || fields_of(before.columns) != fields_of(table_->columns);
      if (is_rewritten || !stamps_.contains(epochs[i].version))
        return instead(epochs[i].version, is_rewritten ? "changed its columns" : "replaced all its rows");
      retired_.push_back(before.storage);
    }
    return "";
  }

  std::vector<std::string> removed_storages() const {
    std::vector<std::string> all = mapped(retired_, removed_storage);
    all.push_back(removed_storage(table_->storage));
    return all;
  }

  // Those that were there before the run, and that it removed.
  NodePtr taken_rows() const {
    const BoundPtr is_others = native(0, Kind::boolean, "NOT ?", {is_own("added")});
    logical::SetOperation all{"UNION ALL"};
    for (const std::string& storage : retired_) all.inputs.push_back(node(stored_rows(*table_, storage, is_others), 0));
    for (const std::string& storage : removed_storages())
      all.inputs.push_back(
          node(stored_rows(*table_, storage, native(0, Kind::boolean, "? AND ?", {is_others, is_own("gone")})), 0));
    return node(std::move(all), 0);
  }

  // The entries, as relation 1, of the other writes that removed rows of the run's.
  logical::Select later_changes() const {
    const BoundPtr is_changed = native(0, Kind::boolean, "? AND NOT ?", {is_own("added"), is_own("gone")});
    logical::SetOperation stamps{"UNION ALL"};
    for (const std::string& storage : removed_storages()) {
      const BoundPtr stamp = native(0, Kind::int64, "? & -2", {stored("gone")});
      stamps.inputs.push_back(node(logical::Select{{stamp}, node(logical::NamedRows{storage, 0}, 0), is_changed}, 0));
    }
    return {.from = node(logical::NamedRows{"history", 1}, 0),
            .where = native(0, Kind::boolean, "r1.id = ? AND r1.stamp IN ?",
                            {string_literal(table_->id), subquery(node(std::move(stamps), 0))}),
            .order = {{internal_column(1, "version", Kind::int64), false, false}}};
  }

  Binder& binder_;
  ObjectPtr table_;
  const HistoryReader::Stamps& stamps_;
  NodePtr own_;                       // The same, as a query.
  std::vector<std::string> retired_;  // By the run's own overwrites.
  std::string obstacle_;
};

}  // namespace

void bind_statement(Binder& binder, const Undo& undo) {
  HistoryReader* history = binder.catalog.history();
  if (history == nullptr) throw unsupported(binder.offset, "UNDO here");
  const std::map<std::string, HistoryReader::Stamps> writes = history->writes_of(undo.parts);
  const std::string runs =
      "[" + join(mapped(undo.parts, [](const RunPart& part) { return std::to_string(part.run_id); }), ",") + "]";
  logical::SetOperation preview{"UNION ALL"};
  for (const HistoryReader::Dropped& dropped : history->dropped()) {
    const auto is_dropper = [&](const RunPart& part) { return part.holds(dropped.by); };
    if (std::ranges::none_of(undo.parts, is_dropper) || history->was_made_by(dropped.table->id, undo.parts)) continue;
    const std::string obstacle =
        fmt::format("The run dropped {}. UNDROP TABLE WITH ID '{}' brings it back, once its name is free.",
                    quoted_name(dropped.table->path), public_id(*dropped.table));
    if (!undo.is_dry_run) throw Fault(binder.offset, conflict, obstacle);
    const BoundPtr unknown = literal(Kind::int64, {});
    preview.inputs.push_back(
        node(logical::Select{{string_literal(join(dropped.table->path, ".")),
                              literal(Kind::int64, Value::of_integer(1)), unknown, unknown, string_literal(obstacle)}},
             0));
  }
  for (const ObjectPtr& table : binder.catalog.descendants({})) {
    const auto found = writes.find(table->id);
    if (found == writes.end()) continue;
    const Undoing undoing(binder, table, found->second);
    undo.is_dry_run ? preview.inputs.push_back(undoing.preview()) : undoing.bind(runs);
  }
  if (!undo.is_dry_run) {
    binder.plan.uses[history_lock] = Access::exclusive;
    binder.plan.counts = {{"num_removed_rows"}, {"num_restored_rows"}};
    for (const Commit& commit : binder.plan.commits) {
      std::ranges::copy(commit.removed, std::back_inserter(binder.plan.counts[0].figures));
      std::ranges::copy(commit.added, std::back_inserter(binder.plan.counts[1].figures));
    }
    return;
  }
  give_rows(binder,
            {{"table", Kind::string},
             {"writes", Kind::int64},
             {"rows_to_remove", Kind::int64},
             {"rows_to_restore", Kind::int64},
             {"obstacle", Kind::string}},
            {});
  if (!preview.inputs.empty()) binder.plan.query = node(std::move(preview), binder.offset);
}

}  // namespace rowcall::sql
