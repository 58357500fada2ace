#include <map>

#include "store/columns.h"
#include "store/store.h"

// The row at n.position of task ?1, whose list is ?2: as last changed, or else as first read.
#define CURRENT_INPUT                                                                                           \
  "coalesce((SELECT after FROM row_changes WHERE task_id = ?1 AND position = n.position AND after IS NOT NULL " \
  "ORDER BY pass DESC LIMIT 1), (SELECT json FROM list_items WHERE list_id = ?2 AND position = n.position))"
#define LATEST_ATTEMPT "attempts a ON a.task_id = i.task_id AND a.position = i.position AND a.number = i.attempts - 1"

namespace rowcall::store {

std::optional<IterationRecord> IterationCursor::next() {
  if (!rows_.next()) return std::nullopt;
  IterationRecord iteration;
  rows_.read(iteration.index, iteration.input);
  iteration.progress = read_progress(rows_);
  if (iteration.progress.state == engine::State::blocked) {  // It has no record, so it never started.
    iteration.progress.state = iteration.index >= next_fresh_ ? engine::State::waiting : engine::State::canceled;
  }
  iteration.attempt = read_attempt(rows_);
  return iteration;
}

Id Store::create_list(Id run_id, const std::vector<std::string>& items, bool is_cut) {
  const Id id = database_.insert("INSERT INTO lists VALUES (NULL, ?, ?, ?)", run_id, items.size(), is_cut);
  for (std::size_t position = 0; position < items.size(); ++position) {
    database_.run("INSERT INTO list_items VALUES (?, ?, ?)", id, position, items[position]);
  }
  return id;
}

ListRecord Store::list(Id list_id) {
  Rows rows = database_.query("SELECT size, is_cut FROM lists WHERE id = ?", list_id);
  ListRecord list;
  if (rows.next()) rows.read(list.size, list.is_cut);
  return list;
}

std::vector<std::string> Store::list_items(Id list_id, Index count) {
  Rows rows =
      database_.query("SELECT json FROM list_items WHERE list_id = ? ORDER BY position LIMIT ?", list_id, count);
  std::vector<std::string> items;
  while (rows.next()) items.push_back(rows.get<std::string>());
  return items;
}

std::string Store::input(const TaskRecord& loop, Index index) {
  return database_
      .find<std::string>("SELECT " CURRENT_INPUT " FROM (SELECT ?3 AS position) n", loop.id, loop.inputs.list_id, index)
      .value();
}

std::vector<Index> Store::indexes_where(const TaskRecord& loop, const std::function<bool(std::string_view)>& matches) {
  std::map<Index, std::string> changed;
  for (Rows rows = database_.query(
           "SELECT position, after FROM row_changes WHERE task_id = ? AND after IS NOT NULL ORDER BY pass", loop.id);
       rows.next();) {
    const auto index = rows.get<Index>();
    changed[index] = rows.get<std::string>();
  }
  std::vector<Index> found;
  Rows listed = database_.query("SELECT json FROM list_items WHERE list_id = ? ORDER BY position", loop.inputs.list_id);
  bool is_listed = true;  // The rows that a refresh added lie past the list's end.
  for (Index index = 0; index < loop.state.loop.total; ++index) {
    is_listed = is_listed && listed.next();
    const auto change = changed.find(index);
    INVARIANT(is_listed || change != changed.end());
    if (matches(change != changed.end() ? change->second : listed.get<std::string>())) found.push_back(index);
  }
  return found;
}

void Store::save_row_change(Id task_id, int pass, const RowChange& change) {
  database_.run("INSERT INTO row_changes VALUES (?, ?, ?, ?, ?)", task_id, change.index, pass, change.before,
                change.after);
}

std::vector<RowChange> Store::row_changes(Id task_id, int pass) {
  Rows rows = database_.query(
      "SELECT position, before, after FROM row_changes WHERE task_id = ? AND pass = ? ORDER BY position", task_id,
      pass);
  std::vector<RowChange> changes;
  while (rows.next()) {
    RowChange& change = changes.emplace_back();
    rows.read(change.index, change.before, change.after);
  }
  return changes;
}

void Store::save_iteration(Id task_id, const engine::Iteration& iteration) {
  const engine::Progress& progress = iteration.progress;
  database_.run("REPLACE INTO iterations VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", task_id, iteration.index,
                progress.state, progress.attempts, progress.retries, progress.recoveries, progress.keeps_child,
                progress.due, progress.start_time, progress.end_time);
}

std::vector<engine::Iteration> Store::active_iterations(Id task_id) {
  Rows rows = database_.query(
      "SELECT position, " PROGRESS_COLUMNS("") " FROM iterations WHERE task_id = ? AND state < 3", task_id);
  std::vector<engine::Iteration> active;
  while (rows.next()) active.push_back({rows.get<Index>(), read_progress(rows)});
  return active;
}

std::map<Index, engine::State> Store::failures_to_rerun(Id task_id) {
  Rows rows = database_.query("SELECT i.position, a.state FROM iterations i CROSS JOIN " LATEST_ATTEMPT
                              " WHERE i.task_id = ? AND i.state = 1 AND i.retries = 0 AND a.state IN (5, 6)",
                              task_id);
  std::map<Index, engine::State> states;
  while (rows.next()) {
    const auto index = rows.get<Index>();
    rows.read(states[index]);
  }
  return states;
}

Index Store::count_waiting_to_retry(Id task_id) {
  return database_
      .find<Index>(
          "SELECT count(*) FROM iterations INDEXED BY iterations_retrying "
          "WHERE task_id = ? AND state = 1 AND retries > 0",
          task_id)
      .value();
}

std::vector<engine::Iteration> Store::iterations_short(const TaskRecord& loop) {
  Rows rows = database_.query(
      "SELECT position, " PROGRESS_COLUMNS("") " FROM iterations WHERE task_id = ? ORDER BY position", loop.id);
  std::vector<engine::Iteration> found;
  Index next = 0;
  const auto add_unstarted_before = [&](Index end) {
    for (; next < end; ++next) found.push_back({next, {.state = engine::State::canceled}});
  };
  while (rows.next()) {
    const engine::Iteration iteration{rows.get<Index>(), read_progress(rows)};
    add_unstarted_before(iteration.index);
    if (engine::fell_short(iteration.progress.state)) found.push_back(iteration);
    ++next;
  }
  add_unstarted_before(loop.state.loop.total);
  return found;
}

IterationCursor Store::iterations(const TaskRecord& loop, Index first) {
  return {
      database_.query(
          "WITH RECURSIVE n (position) AS "
          "(SELECT ?3 WHERE ?3 < ?4 UNION ALL SELECT position + 1 FROM n WHERE position + 1 < ?4) "
          "SELECT n.position, " CURRENT_INPUT ", " PROGRESS_COLUMNS(
              "i.") ", " ATTEMPT_COLUMNS " FROM n "
                    "LEFT JOIN iterations i ON i.task_id = ?1 AND i.position = n.position LEFT JOIN " LATEST_ATTEMPT,
          loop.id, loop.inputs.list_id, first, loop.state.loop.total),
      loop.state};
}

std::vector<Index> Store::failed_indexes(Id task_id, int limit) {
  Rows rows = database_.query(
      "SELECT position FROM iterations INDEXED BY iterations_failed WHERE task_id = ? AND state IN (5, 6) ORDER BY "
      "position LIMIT ?",
      task_id, limit);
  std::vector<Index> indexes;
  while (rows.next()) indexes.push_back(rows.get<Index>());
  return indexes;
}

std::vector<ErrorGroup> Store::error_groups(Id task_id, int limit) {
  Rows rows = database_.query(
      "SELECT a.error_code, coalesce(a.error_pattern, a.error_message), a.error_place, count(*), min(i.position), "
      "min(a.error_message), max(a.error_message) FROM iterations i "
      "INDEXED BY iterations_failed CROSS JOIN " LATEST_ATTEMPT
      " WHERE i.task_id = ? AND i.state IN (5, 6) GROUP BY 1, 2, 3 ORDER BY 4 DESC, 5 LIMIT ?",
      task_id, limit);
  std::vector<ErrorGroup> groups;
  while (rows.next()) {
    ErrorGroup& group = groups.emplace_back();
    Failure& error = group.error;
    rows.read(error.code, error.pattern, error.place, group.count, group.first_index, error.message);
    if (rows.get<std::string>() != error.message) error.message = error.pattern;
  }
  return groups;
}

}  // namespace rowcall::store
