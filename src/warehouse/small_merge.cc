#include "warehouse/small_merge.h"

#include <unordered_set>

#include <fmt/format.h>

#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Value;

// The rows, sorted by what becomes of them.
struct Fates {
  // `stamp` stands for the write.
  void take(const Row& row, std::size_t width, std::int64_t stamp, bool may_repeat) {
    const auto part = [&](std::size_t first) { return Row(&row[first], &row[first + width]); };
    const auto& [id, added, action, source] =
        std::tie(row[2 * width], row[2 * width + 1], row[2 * width + 2], row[2 * width + 3]);
    sources.insert(source.int64());
    if (action.is_null) return;
    if (action.text == "insert") return inserted.emplace_back(part(0)).push_back(Value::of_integer(stamp));
    if (!changed.insert(id.int64()).second) {
      if (may_repeat) return;
      throw canceled();
    }
    const bool updates = action.text == "update";
    Row& old = removed.emplace_back(part(width));
    old.insert(old.end(), {added, Value::of_integer(stamp + (updates ? 1 : 0))});
    updates ? updated.emplace_back(part(0)).push_back(id) : deleted.push_back({id});
  }

  std::unordered_set<std::int64_t> sources, changed;
  std::vector<Row> inserted, updated, deleted, removed;
};

}  // namespace

void run_small_merge(Connection& connection, Registry& registry, const sql::Printed& fates, Write& write,
                     const std::stop_token& stop) {
  const sql::Plan& plan = write.plan;
  const sql::SmallMerge& merge = *plan.small_merge;
  const sql::Object& table = *plan.commits[0].after;
  const std::size_t width = table.columns.size();
  const std::vector<sql::Field> stored = stored_columns(table, false);
  std::vector<sql::Field> columns(stored.begin(), stored.end() - 1);
  columns.insert(columns.end(), stored.begin(), stored.end());
  columns.insert(columns.end(), {{"", Kind::int64}, {"", Kind::string}, {"", Kind::int64}});
  Fates found;
  const auto take = [&](const Row& row) {
    found.take(row, width, write.stamp, merge.repeats);
    return true;
  };
  connection.read(fates, columns, take, stop);

  write.figures.assign(merge.figure_count, 0);
  write.figures[merge.source_figure] = std::ssize(found.sources);
  const auto count = [&](const std::vector<std::size_t>& figures, const std::vector<Row>& rows) {
    for (const std::size_t figure : figures) write.figures[figure] = std::ssize(rows);
  };
  count(plan.counts[1].figures, found.updated);
  count(plan.counts[2].figures, found.deleted);
  count(plan.counts[3].figures, found.inserted);
  count(plan.commits[0].removed, found.removed);
  write.removed_rows = std::move(found.removed);

  if (!found.deleted.empty()) {
    const Registry::EntryPtr ids = registry.add_scan(listed_rows({stored.back()}, std::move(found.deleted)), {});
    connection.run(fmt::format("DELETE FROM {} WHERE rowid IN (SELECT c0 FROM {})", table.storage, ids->scan_sql()),
                   stop);
  }
  if (!found.updated.empty()) {
    const Registry::EntryPtr rows = registry.add_scan(listed_rows(stored, std::move(found.updated)), {});
    std::string statement = fmt::format("UPDATE {} AS t SET added = {}", table.storage, write.stamp + 1);
    for (std::size_t i = 0; i < width; ++i) statement += merge.updates[i] ? fmt::format(", c{0} = r.c{0}", i) : "";
    connection.run(statement + fmt::format(" FROM {} AS r WHERE t.rowid = r.c{}", rows->scan_sql(), width), stop);
  }
  append_rows(connection, table.storage.c_str(), stored, std::move(found.inserted), true);
}

}  // namespace rowcall::warehouse
