#include <limits>

#include "store/columns.h"
#include "store/store.h"

namespace rowcall::store {
namespace {

#define SELECT_RUNS                                                                                         \
  "SELECT id, job_id, name, definition_id, origin, request, parameters, parent_run_id, parent_attempt_id, " \
  "interrupted, state, stop, message, repair_count, start_time, end_time, "                                 \
  "(SELECT by_run_id FROM overtaken_runs WHERE run_id = runs.id) FROM runs "

std::vector<RunRecord> read_runs(Rows rows) {
  std::vector<RunRecord> runs;
  while (rows.next()) {
    RunRecord& run = runs.emplace_back();
    rows.read(run.id, run.job_id, run.name, run.definition_id);
    decode(rows.get<std::string>(), run.origin);
    decode(rows.get<std::string>(), run.request);
    decode(rows.get<std::string>(), run.parameters);
    rows.read(run.parent_run_id, run.parent_attempt_id, run.interrupted, run.state.state, run.state.stop,
              run.state.message, run.state.repair_count, run.state.start_time, run.state.end_time, run.overtaken_by);
  }
  return runs;
}

template <typename Value>
std::vector<Value> read_column(Rows rows) {
  std::vector<Value> values;
  while (rows.next()) values.push_back(rows.get<Value>());
  return values;
}

}  // namespace

Id Store::create_run(const RunRecord& run) {
  return database_.insert("INSERT INTO runs VALUES (NULL, ?, '', 0, '', '', '', ?, NULL, 0, 0, NULL, '', 0, 0, 0)",
                          run.job_id, run.parent_run_id);
}

void Store::save_run(const RunRecord& run, Millis now) {
  const engine::RunState& state = run.state;
  database_.run(
      "UPDATE runs SET name = ?, definition_id = ?, origin = ?, request = ?, parameters = ?, parent_attempt_id = ?, "
      "interrupted = ?, state = ?, stop = ?, message = ?, repair_count = ?, start_time = ?, end_time = ? WHERE id = ?",
      run.name, run.definition_id, encode(run.origin), encode(run.request), encode(run.parameters),
      run.parent_attempt_id, run.interrupted, state.state, state.stop, state.message, state.repair_count,
      state.start_time, state.end_time, run.id);
  database_.run(
      "INSERT INTO passes VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET state = ?4, end_time = ?6", run.id,
      state.repair_count, run.definition_id, state.state, now, state.end_time);
}

std::optional<RunRecord> Store::find_run(Id id) {
  auto found = read_runs(database_.query(SELECT_RUNS "WHERE id = ?", id));
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

bool Store::has_run(Id id) { return database_.find<Id>("SELECT id FROM runs WHERE id = ?", id).has_value(); }

std::vector<RunRecord> Store::runs(const RunFilter& filter) {
#define FILTERED                                                                                                \
  "id < ?2 AND coalesce((state >= 3) = ?5, 1) AND coalesce(state = ?6, 1) "                                     \
  "AND (?7 IS NULL OR (origin ->> 'settings' != '') = ?7) "                                                     \
  "AND (NOT ?8 OR parent_run_id IS NULL) AND coalesce(start_time >= ?9, 1) AND coalesce(start_time <= ?10, 1) " \
  "AND (?11 IS NULL OR job_id IN (SELECT value FROM json_each(?11))) "                                          \
  "ORDER BY id DESC LIMIT ?3 OFFSET ?4"
  // Three statements, so that each has its index.
  const char* sql = filter.job_id ? SELECT_RUNS "WHERE job_id = ?1 AND " FILTERED : SELECT_RUNS "WHERE " FILTERED;
  if (filter.has_ended == false) {
    sql = SELECT_RUNS "INDEXED BY runs_unfinished WHERE state < 3 AND coalesce(job_id = ?1, 1) AND " FILTERED;
  }
  return read_runs(database_.query(sql, filter.job_id, filter.before_id.value_or(std::numeric_limits<Id>::max()),
                                   filter.limit, filter.offset, filter.has_ended, filter.state, filter.is_submitted,
                                   filter.only_roots, filter.started_from, filter.started_to, encode(filter.among)));
}

std::vector<Id> Store::unfinished_roots() {
  return read_column<Id>(
      database_.query("SELECT id FROM runs WHERE state < 3 AND parent_attempt_id IS NULL ORDER BY id"));
}

void Store::mark_unfinished_interrupted() {
  database_.run("UPDATE runs SET interrupted = 1 WHERE state < 3 AND NOT interrupted");
}

void Store::mark_interrupted(Id id) { database_.run("UPDATE runs SET interrupted = 1 WHERE id = ? AND state < 3", id); }

std::vector<Id> Store::interrupted_runs(model::JobId job_id) {
  return read_column<Id>(database_.query(
      "SELECT id FROM runs INDEXED BY runs_interrupted WHERE job_id = ? AND interrupted AND state < 3", job_id));
}

std::optional<Id> Store::overtaker(Id id) {
  return database_.find<Id>("SELECT by_run_id FROM overtaken_runs WHERE run_id = ?", id);
}

void Store::set_overtaker(Id id, std::optional<Id> later) {
  later ? database_.run("REPLACE INTO overtaken_runs VALUES (?, ?)", id, later)
        : database_.run("DELETE FROM overtaken_runs WHERE run_id = ?", id);
}

std::optional<std::string> Store::caller(Id id) {
  return database_.find<std::string>("SELECT sealed FROM callers WHERE run_id = ?", id);
}

void Store::set_caller(Id id, const std::optional<std::string>& sealed) {
  sealed ? database_.run("REPLACE INTO callers VALUES (?, ?)", id, sealed)
         : database_.run("DELETE FROM callers WHERE run_id = ?", id);
}

std::vector<Id> Store::runs_with_undone_work(Id id) {
  return read_column<Id>(database_.query(
      "WITH RECURSIVE family (id) AS (SELECT ? UNION ALL"
      "  SELECT a.child_run_id FROM family JOIN tasks t ON t.run_id = family.id JOIN attempts a ON a.task_id = t.id"
      "  WHERE a.child_run_id IS NOT NULL AND a.state = 3 AND NOT EXISTS ("
      "    SELECT 1 FROM attempts b WHERE b.task_id = a.task_id AND b.position = a.position AND b.number > a.number))"
      "SELECT id FROM family JOIN runs USING (id) WHERE state != 3",
      id));
}

std::vector<PassRecord> Store::passes(Id run_id) {
  Rows rows = database_.query("SELECT number, state, start_time, end_time FROM passes WHERE run_id = ? ORDER BY number",
                              run_id);
  std::vector<PassRecord> passes;
  while (rows.next()) {
    PassRecord& pass = passes.emplace_back();
    rows.read(pass.number, pass.state, pass.start_time, pass.end_time);
  }
  return passes;
}

void Store::add_warning(Id run_id, std::string_view text) {
  constexpr int warnings_max = 100;  // A warning that quotes a row could otherwise come a million times.
  database_.run(
      "INSERT OR IGNORE INTO warnings SELECT ?1, ?2 WHERE (SELECT count(*) FROM warnings WHERE run_id = ?1) < ?3",
      run_id, text, warnings_max);
}

std::vector<std::string> Store::warnings(Id run_id) {
  return read_column<std::string>(database_.query("SELECT text FROM warnings WHERE run_id = ? ORDER BY rowid", run_id));
}

void Store::place_tasks(Id run_id, const model::Job& job) {
  database_.run("UPDATE tasks SET position = NULL WHERE run_id = ?", run_id);
  for (std::size_t position = 0; position < job.tasks.size(); ++position) {
    const model::Task& task = job.tasks[position];
    database_.run(
        "INSERT INTO tasks (run_id, key, position, nested_key) VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE "
        "SET position = ?3, nested_key = ?4, is_current = is_current AND (nested_key IS NULL) = (?4 IS NULL)",
        run_id, task.key, position, task.loop() != nullptr ? std::optional(task.body().key) : std::nullopt);
  }
}

std::vector<TaskRecord> Store::tasks(Id run_id) {
  Rows rows = database_.query(
      "SELECT id, key, position, nested_key, list_id, has_sql_rows, rows_left_out, " PROGRESS_COLUMNS("") ", message, "
      "outcome, is_current, refreshing, stop, total, next_fresh, running, succeeded, failed, removed, ended_in_pass, "
      "failed_in_pass FROM tasks WHERE run_id = ? ORDER BY position NULLS LAST, id",
      run_id);
  std::vector<TaskRecord> tasks;
  while (rows.next()) {
    TaskRecord& task = tasks.emplace_back();
    rows.read(task.id, task.key, task.position, task.nested_key, task.inputs.list_id, task.inputs.has_sql_rows,
              task.inputs.rows_left_out);
    engine::TaskState& state = task.state;
    engine::LoopCounts& loop = state.loop;
    state.progress = read_progress(rows);
    rows.read(state.message, state.outcome, state.current, state.refreshing, state.stop, loop.total, loop.next_fresh,
              loop.running, loop.succeeded, loop.failed, loop.removed, loop.ended_in_pass, loop.failed_in_pass);
  }
  return tasks;
}

void Store::save_task(Id task_id, const engine::TaskState& state) {
  const engine::Progress& progress = state.progress;
  const engine::LoopCounts& loop = state.loop;
  database_.run(
      "UPDATE tasks SET (" PROGRESS_COLUMNS("") ", message, outcome, is_current, refreshing, stop, total, next_fresh, "
      "running, succeeded, failed, removed, ended_in_pass, failed_in_pass) "
      "= (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) WHERE id = ?",
      progress.state, progress.attempts, progress.retries, progress.recoveries, progress.keeps_child, progress.due,
      progress.start_time, progress.end_time, state.message, state.outcome, state.current, state.refreshing, state.stop,
      loop.total, loop.next_fresh, loop.running, loop.succeeded, loop.failed, loop.removed, loop.ended_in_pass,
      loop.failed_in_pass, task_id);
}

void Store::save_loop_inputs(Id task_id, const LoopInputs& inputs) {
  database_.run("UPDATE tasks SET list_id = ?, has_sql_rows = ?, rows_left_out = ? WHERE id = ?", inputs.list_id,
                inputs.has_sql_rows, inputs.rows_left_out, task_id);
}

std::int64_t Store::delete_runs_before(Millis time) {
  // A child may have been repaired by itself since, and then keeps its whole family.
  const auto doomed = read_column<Id>(
      database_.query("WITH RECURSIVE family (root, id, is_old) AS ("
                      "  SELECT id, id, 1 FROM runs WHERE parent_run_id IS NULL AND state >= 3 AND end_time < ?1"
                      "  UNION ALL SELECT root, runs.id, state >= 3 AND end_time < ?1 FROM runs JOIN family ON "
                      "parent_run_id = family.id)"
                      "SELECT id FROM family WHERE root NOT IN (SELECT root FROM family WHERE NOT is_old)",
                      time));
  for (const Id run_id : doomed) delete_run(run_id);
  if (!doomed.empty()) {
    database_.run(
        "DELETE FROM definitions WHERE id NOT IN (SELECT definition_id FROM passes UNION SELECT definition_id FROM "
        "jobs)");
  }
  return std::ssize(doomed);
}

void Store::delete_run(Id id) {
  // A backfill takes a deleted run for done.
  if (!runs_with_undone_work(id).empty()) {
    database_.run(
        "DELETE FROM idempotency_tokens WHERE job_id = (SELECT job_id FROM runs WHERE id = ?1) AND run_id = ?1 "
        "AND token GLOB 'backfill/*'",
        id);
  }
  // A submitted run is the only one of its job.
  database_.run(
      "DELETE FROM permissions WHERE kind = ? AND key = (SELECT CAST(job_id AS TEXT) FROM runs WHERE id = ? AND origin "
      "->> 'settings' != '')",
      Guarded::Kind::job, id);
#define OF_RUN "task_id IN (SELECT id FROM tasks WHERE run_id = ?)"
  for (const char* sql : {
           "DELETE FROM task_values WHERE attempt_id IN (SELECT id FROM attempts WHERE " OF_RUN ")",
           "DELETE FROM attempts WHERE " OF_RUN,
           "DELETE FROM cell_sources WHERE " OF_RUN,
           "DELETE FROM iterations WHERE " OF_RUN,
           "DELETE FROM row_changes WHERE " OF_RUN,
           "DELETE FROM list_items WHERE list_id IN (SELECT id FROM lists WHERE run_id = ?)",
           "DELETE FROM lists WHERE run_id = ?",
           "DELETE FROM tasks WHERE run_id = ?",
           "DELETE FROM warnings WHERE run_id = ?",
           "DELETE FROM passes WHERE run_id = ?",
           "DELETE FROM needs WHERE run_id = ?",
           "UPDATE runs SET parent_run_id = NULL WHERE parent_run_id = ?",
           "DELETE FROM runs WHERE id = ?",
       }) {
    database_.run(sql, id);
  }
}

std::optional<Id> Store::run_of_token(model::JobId job_id, std::string_view idempotency_token) {
  return database_.find<Id>("SELECT run_id FROM idempotency_tokens WHERE job_id = ? AND token = ?", job_id,
                            idempotency_token);
}

void Store::save_run_token(model::JobId job_id, std::string_view idempotency_token, Id run_id) {
  database_.run("INSERT INTO idempotency_tokens VALUES (?, ?, ?)", job_id, idempotency_token, run_id);
}

void Store::delete_run_token(model::JobId job_id, std::string_view idempotency_token) {
  database_.run("DELETE FROM idempotency_tokens WHERE job_id = ? AND token = ?", job_id, idempotency_token);
}

std::optional<Placement> Store::locate(Id id) {
  Rows rows = id >= task_run_id(0)
                  ? database_.query("SELECT run_id, id, -1, NULL FROM tasks WHERE id = ?", id - task_run_id(0))
                  : database_.query(
                        "SELECT run_id, task_id, a.position, number FROM attempts a "
                        "JOIN tasks t ON t.id = task_id WHERE a.id = ?",
                        id - attempt_run_id(0));
  if (!rows.next()) return std::nullopt;
  Placement placement;
  rows.read(placement.run_id, placement.task_id, placement.index, placement.number);
  return placement;
}

}  // namespace rowcall::store
