#include "store/schema.h"

#include <array>

#include <fmt/format.h>

#include "base/error.h"

namespace rowcall::store {
namespace {

// States are engine::State's numbers, and times are milliseconds since 1970, with 0 for none.
constexpr std::string_view version_1 = R"(
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
INSERT INTO settings VALUES ('identity', lower(hex(randomblob(8))));

CREATE TABLE queries (
  id TEXT PRIMARY KEY, name TEXT NOT NULL, text TEXT NOT NULL, details TEXT NOT NULL, is_trashed INTEGER NOT NULL,
  create_time INTEGER NOT NULL, update_time INTEGER NOT NULL);
CREATE UNIQUE INDEX queries_by_name ON queries (name) WHERE NOT is_trashed;

CREATE TABLE tokens (
  name TEXT PRIMARY KEY, hash TEXT NOT NULL, is_read_only INTEGER NOT NULL, create_time INTEGER NOT NULL);
CREATE TABLE browser_sessions (hash TEXT PRIMARY KEY, token_hash TEXT NOT NULL, end_time INTEGER NOT NULL);

-- A job with its children and their code, shared by every run that used that version.
CREATE TABLE definitions (id INTEGER PRIMARY KEY AUTOINCREMENT, hash INTEGER NOT NULL, jobs TEXT NOT NULL);
CREATE INDEX definitions_by_hash ON definitions (hash);

CREATE TABLE jobs (
  id INTEGER PRIMARY KEY, key TEXT NOT NULL, name TEXT NOT NULL, definition_id INTEGER NOT NULL,
  origin TEXT NOT NULL, kind INTEGER NOT NULL, settings TEXT NOT NULL,
  create_time INTEGER NOT NULL, update_time INTEGER NOT NULL);

CREATE TABLE triggers (
  id INTEGER PRIMARY KEY AUTOINCREMENT, job_id INTEGER NOT NULL, settings TEXT NOT NULL, due INTEGER,
  fire_time INTEGER NOT NULL DEFAULT 0, change_time INTEGER NOT NULL DEFAULT 0, change_hash INTEGER NOT NULL DEFAULT 0,
  problem TEXT NOT NULL DEFAULT '', firing_type TEXT NOT NULL DEFAULT '', firing_time INTEGER NOT NULL DEFAULT 0,
  firing_details TEXT NOT NULL DEFAULT '');
CREATE INDEX triggers_by_job ON triggers (job_id);
CREATE TABLE trigger_marks (
  trigger_id INTEGER NOT NULL, name TEXT NOT NULL, mark TEXT NOT NULL, PRIMARY KEY (trigger_id, name)) WITHOUT ROWID;

CREATE TABLE notifications (
  id INTEGER PRIMARY KEY AUTOINCREMENT, run_id INTEGER NOT NULL, job_id INTEGER NOT NULL, folder TEXT NOT NULL,
  destination TEXT NOT NULL, body TEXT NOT NULL, create_time INTEGER NOT NULL, failures INTEGER NOT NULL,
  due INTEGER NOT NULL);
CREATE INDEX notifications_by_queue ON notifications (job_id, destination);

CREATE TABLE runs (
  id INTEGER PRIMARY KEY AUTOINCREMENT, job_id INTEGER NOT NULL, name TEXT NOT NULL, definition_id INTEGER NOT NULL,
  origin TEXT NOT NULL, request TEXT NOT NULL, parameters TEXT NOT NULL,
  parent_run_id INTEGER, parent_attempt_id INTEGER, interrupted INTEGER NOT NULL,
  state INTEGER NOT NULL, stop INTEGER, message TEXT NOT NULL, repair_count INTEGER NOT NULL,
  start_time INTEGER NOT NULL, end_time INTEGER NOT NULL);
CREATE INDEX runs_by_job ON runs (job_id, id);
CREATE INDEX runs_by_parent ON runs (parent_run_id) WHERE parent_run_id IS NOT NULL;
CREATE INDEX runs_unfinished ON runs (id) WHERE state < 3;

-- These outlive their runs, so that a late repeat cannot start another.
CREATE TABLE idempotency_tokens (
  job_id INTEGER NOT NULL, token TEXT NOT NULL, run_id INTEGER NOT NULL, PRIMARY KEY (job_id, token)) WITHOUT ROWID;

-- The original run is pass 0, and each repair is another.
CREATE TABLE passes (
  run_id INTEGER NOT NULL, number INTEGER NOT NULL, definition_id INTEGER NOT NULL, state INTEGER NOT NULL,
  start_time INTEGER NOT NULL, end_time INTEGER NOT NULL, PRIMARY KEY (run_id, number)) WITHOUT ROWID;

CREATE TABLE warnings (run_id INTEGER NOT NULL, text TEXT NOT NULL, UNIQUE (run_id, text));

CREATE TABLE tasks (
  id INTEGER PRIMARY KEY AUTOINCREMENT, run_id INTEGER NOT NULL, key TEXT NOT NULL,
  position INTEGER,  -- NULL once a repair's settings no longer have the task.
  nested_key TEXT, list_id INTEGER, has_sql_rows INTEGER NOT NULL DEFAULT 0, rows_left_out INTEGER NOT NULL DEFAULT 0,
  state INTEGER NOT NULL DEFAULT 0, attempts INTEGER NOT NULL DEFAULT 0, retries INTEGER NOT NULL DEFAULT 0,
  recoveries INTEGER NOT NULL DEFAULT 0, keeps_child INTEGER NOT NULL DEFAULT 0, due INTEGER NOT NULL DEFAULT 0,
  start_time INTEGER NOT NULL DEFAULT 0, end_time INTEGER NOT NULL DEFAULT 0,
  message TEXT NOT NULL DEFAULT '', outcome INTEGER, is_current INTEGER NOT NULL DEFAULT 0,
  refreshing INTEGER NOT NULL DEFAULT 0, stop INTEGER,
  total INTEGER NOT NULL DEFAULT 0, next_fresh INTEGER NOT NULL DEFAULT 0, running INTEGER NOT NULL DEFAULT 0,
  succeeded INTEGER NOT NULL DEFAULT 0, failed INTEGER NOT NULL DEFAULT 0, removed INTEGER NOT NULL DEFAULT 0,
  ended_in_pass INTEGER NOT NULL DEFAULT 0, failed_in_pass INTEGER NOT NULL DEFAULT 0,
  UNIQUE (run_id, key));

-- A SQL task's result or a loop's literal inputs. A loop over a SQL task's rows shares that task's list.
CREATE TABLE lists (id INTEGER PRIMARY KEY, run_id INTEGER NOT NULL, size INTEGER NOT NULL, is_cut INTEGER NOT NULL);
CREATE INDEX lists_by_run ON lists (run_id);
CREATE TABLE list_items (
  list_id INTEGER NOT NULL, position INTEGER NOT NULL, json TEXT NOT NULL,
  PRIMARY KEY (list_id, position)) WITHOUT ROWID;

-- What reading a loop's inputs again changed. The list stays as it was, so that indexes keep their meaning.
CREATE TABLE row_changes (
  task_id INTEGER NOT NULL, position INTEGER NOT NULL, pass INTEGER NOT NULL, before TEXT, after TEXT,
  PRIMARY KEY (task_id, position, pass)) WITHOUT ROWID;

CREATE TABLE iterations (
  task_id INTEGER NOT NULL, position INTEGER NOT NULL,
  state INTEGER NOT NULL, attempts INTEGER NOT NULL, retries INTEGER NOT NULL, recoveries INTEGER NOT NULL,
  keeps_child INTEGER NOT NULL, due INTEGER NOT NULL, start_time INTEGER NOT NULL, end_time INTEGER NOT NULL,
  PRIMARY KEY (task_id, position)) WITHOUT ROWID;
CREATE INDEX iterations_failed ON iterations (task_id, position) WHERE state IN (5, 6);

CREATE TABLE attempts (
  id INTEGER PRIMARY KEY AUTOINCREMENT, task_id INTEGER NOT NULL,
  position INTEGER NOT NULL,  -- -1 outside a loop.
  number INTEGER NOT NULL, pass INTEGER NOT NULL, state INTEGER NOT NULL,
  start_time INTEGER NOT NULL, end_time INTEGER NOT NULL DEFAULT 0, child_run_id INTEGER, list_id INTEGER,
  error_code TEXT, error_message TEXT, error_place TEXT, result TEXT, arguments TEXT NOT NULL, output TEXT,
  UNIQUE (task_id, position, number));

-- A notebook's cells are the same in every iteration, so outputs name them by hash.
CREATE TABLE cell_sources (task_id INTEGER NOT NULL, hash INTEGER NOT NULL, text TEXT NOT NULL, UNIQUE (task_id, hash));

CREATE TABLE task_values (attempt_id INTEGER NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL, UNIQUE (attempt_id, name));
)";

// The runs table keeps its columns, since an earlier Rowcall may still own the home when a reader migrates it.
constexpr std::string_view version_2 = R"(
-- Of an unfinished run: the folder and variables of the command that started it, sealed.
CREATE TABLE callers (run_id INTEGER PRIMARY KEY, sealed TEXT NOT NULL);
CREATE TABLE overtaken_runs (run_id INTEGER PRIMARY KEY, by_run_id INTEGER NOT NULL);
CREATE INDEX runs_interrupted ON runs (job_id) WHERE interrupted AND state < 3;
WITH RECURSIVE family (root, id, job_id) AS (
  SELECT id, id, job_id FROM runs WHERE interrupted AND state < 3 AND parent_attempt_id IS NULL
  UNION ALL SELECT root, child.id, child.job_id FROM family JOIN runs child ON child.parent_run_id = family.id
    WHERE child.state < 3)
INSERT INTO overtaken_runs SELECT root, min(later.id) FROM family JOIN runs later USING (job_id)
  WHERE later.id > family.id AND later.state BETWEEN 3 AND 7
    AND (later.parent_run_id IS NULL OR later.parent_run_id NOT IN (SELECT id FROM family))
  GROUP BY root;

ALTER TABLE attempts ADD COLUMN written TEXT;
ALTER TABLE attempts ADD COLUMN is_canceled INTEGER NOT NULL DEFAULT 0;
ALTER TABLE attempts ADD COLUMN is_unrecorded INTEGER NOT NULL DEFAULT 0;
UPDATE attempts SET is_unrecorded = 1
  WHERE state = 2 AND task_id IN (SELECT tasks.id FROM runs JOIN tasks ON run_id = runs.id WHERE runs.state < 3);
)";

constexpr std::string_view version_3 = R"(
CREATE TABLE principals (
  id INTEGER PRIMARY KEY, kind INTEGER NOT NULL, name TEXT NOT NULL, display_name TEXT NOT NULL,
  is_active INTEGER NOT NULL, is_deleted INTEGER NOT NULL);
CREATE TABLE memberships (
  group_id INTEGER NOT NULL, member_id INTEGER NOT NULL, PRIMARY KEY (group_id, member_id)) WITHOUT ROWID;
CREATE TABLE permissions (
  kind INTEGER NOT NULL, key TEXT NOT NULL, principal_id INTEGER NOT NULL, level INTEGER NOT NULL,
  PRIMARY KEY (kind, key, principal_id)) WITHOUT ROWID;
CREATE INDEX permissions_of_principal ON permissions (principal_id, kind);
CREATE TABLE needs (
  run_id INTEGER NOT NULL, privilege TEXT NOT NULL, securable TEXT NOT NULL,
  PRIMARY KEY (run_id, privilege, securable)) WITHOUT ROWID;
CREATE TABLE audit (
  id INTEGER PRIMARY KEY AUTOINCREMENT, time INTEGER NOT NULL, principal_id INTEGER NOT NULL, action TEXT NOT NULL,
  object TEXT NOT NULL, details TEXT NOT NULL, is_denied INTEGER NOT NULL);

ALTER TABLE tokens ADD COLUMN principal_id INTEGER NOT NULL DEFAULT 1;  -- The home's owner.
ALTER TABLE tokens ADD COLUMN end_time INTEGER;
ALTER TABLE tokens ADD COLUMN comment TEXT NOT NULL DEFAULT '';
)";

constexpr std::string_view version_4 = R"(
ALTER TABLE attempts ADD COLUMN error_pattern TEXT;  -- An iteration's message without its values, if it has any.
CREATE INDEX iterations_retrying ON iterations (task_id) WHERE state = 1 AND retries > 0;
)";

std::size_t checked_version(Database& database, std::size_t newest) {
  const auto version = *database.find<std::size_t>("PRAGMA user_version");
  if (version <= newest) return version;
  database.leave_untouched();
  throw StoreError("STORE_TOO_NEW",
                   fmt::format("the run store has format version {}, and this Rowcall reads up to {}", version, newest),
                   {database.file().string()}, "use the newer Rowcall that wrote it, or another --home");
}

}  // namespace

std::span<const std::string_view> migrations() {
  static constexpr std::array scripts{version_1, version_2, version_3, version_4};
  return scripts;
}

void migrate(Database& database, std::span<const std::string_view> scripts) {
  if (checked_version(database, scripts.size()) == scripts.size()) return;
  database.run("BEGIN IMMEDIATE");
  try {
    // Another process may have migrated while this one waited for the lock.
    for (const std::string_view script : scripts.subspan(checked_version(database, scripts.size()))) {
      database.run_script(std::string(script));
    }
    database.run_script(fmt::format("PRAGMA user_version = {}; COMMIT", scripts.size()));
  } catch (...) {
    if (database.in_transaction()) database.run("ROLLBACK");
    throw;
  }
}

}  // namespace rowcall::store
