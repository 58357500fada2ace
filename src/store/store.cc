#include "store/store.h"

#include "store/columns.h"
#include "store/schema.h"

namespace rowcall::store {
namespace {

#define SELECT_QUERIES "SELECT id, name, text, create_time, update_time FROM queries "

std::vector<QueryRecord> read_queries(Rows rows) {
  std::vector<QueryRecord> queries;
  while (rows.next()) {
    QueryRecord& query = queries.emplace_back();
    rows.read(query.id, query.name, query.text, query.create_time, query.update_time);
  }
  return queries;
}

// A new store appears whole, since a reader that met a half-made one would compete to finish it.
fs::path made_if_missing(const fs::path& file) {
  if (file == ":memory:" || fs::exists(file)) return file;
  const fs::path draft = file.string() + ".new";
  {
    Database database(draft);
    migrate(database);
    database.run_script("PRAGMA journal_mode = WAL");
  }
  fs::rename(draft, file);
  sync_path(file.parent_path());
  return file;
}

}  // namespace

Store::Store(const fs::path& file) : database_(made_if_missing(file)) {
  migrate(database_);
  database_.run_script("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 67108864");
  identity_ = setting("identity").value();
}

void Store::transact(const std::function<void()>& work) {
  database_.run("BEGIN IMMEDIATE");
  try {
    work();
    commit();
  } catch (...) {
    if (database_.in_transaction()) database_.run("ROLLBACK");
    throw;
  }
}

void Store::commit() { database_.run("COMMIT"); }

// Commits lie in the log until a checkpoint, which syncs by itself. SQLite holds no lock on the log file, so
// opening and closing it here takes none away.
void Store::sync() {
  const fs::path log = database_.file().string() + "-wal";
  if (fs::exists(log)) sync_path(log);
}

void Store::read_consistently(const std::function<void()>& work) {
  database_.run("BEGIN");
  try {
    setting("identity");  // The first read fixes the snapshot.
    sync();
    work();
  } catch (...) {
    if (database_.in_transaction()) database_.run("ROLLBACK");
    throw;
  }
  database_.run("COMMIT");
}

void Store::copy_to(const fs::path& file) {
  database_.run("VACUUM INTO ?", file.string());
  sync_path(file);
}

std::optional<std::string> Store::setting(std::string_view name) {
  return database_.find<std::string>("SELECT value FROM settings WHERE name = ?", name);
}

void Store::set_setting(std::string_view name, const std::optional<std::string>& value) {
  if (value) {
    database_.run("REPLACE INTO settings VALUES (?, ?)", name, *value);
  } else {
    database_.run("DELETE FROM settings WHERE name = ?", name);
  }
}

QueryRecord Store::save_query(std::string_view name, std::string_view text, Millis now) {
  database_.run(
      "INSERT INTO queries VALUES (lower(printf('%s-%s-%s-%s-%s', hex(randomblob(4)), hex(randomblob(2)), "
      "hex(randomblob(2)), hex(randomblob(2)), hex(randomblob(6)))), ?1, ?2, ?3, ?3) "
      "ON CONFLICT (name) DO UPDATE SET text = ?2, update_time = ?3",
      name, text, now);
  return read_queries(database_.query(SELECT_QUERIES "WHERE name = ?", name)).at(0);
}

std::optional<QueryRecord> Store::find_query(std::string_view id_or_name) {
  auto found = read_queries(database_.query(SELECT_QUERIES "WHERE id = ?1 OR name = ?1 ORDER BY id != ?1", id_or_name));
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<QueryRecord> Store::queries() { return read_queries(database_.query(SELECT_QUERIES "ORDER BY name")); }

Id Store::save_definition(std::string_view jobs) {
  const std::uint64_t hash = stable_hash(jobs);
  if (const auto id = database_.find<Id>("SELECT id FROM definitions WHERE hash = ? AND jobs = ?", hash, jobs))
    return *id;
  return database_.insert("INSERT INTO definitions (hash, jobs) VALUES (?, ?)", hash, jobs);
}

std::string Store::definition(Id id) {
  return database_.find<std::string>("SELECT jobs FROM definitions WHERE id = ?", id).value();
}

void Store::save_job(const JobRecord& job, Millis now) {
  database_.run(
      "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6) ON CONFLICT (id) DO UPDATE "
      "SET key = ?2, name = ?3, definition_id = ?4, origin = ?5, update_time = ?6",
      job.id, job.key, job.name, job.definition_id, encode(job.origin), now);
}

std::vector<JobRecord> Store::find_jobs(std::string_view name) {
  Rows rows = database_.query(
      "SELECT id, key, name, definition_id, origin FROM jobs WHERE id = ?1 OR key = ?2 OR name = ?2 "
      "ORDER BY update_time DESC",
      parse_integer(name), name);
  std::vector<JobRecord> jobs;
  while (rows.next()) {
    JobRecord& job = jobs.emplace_back();
    rows.read(job.id, job.key, job.name, job.definition_id);
    decode(rows.get<std::string>(), job.origin);
  }
  return jobs;
}

}  // namespace rowcall::store
