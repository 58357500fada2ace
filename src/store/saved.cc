// The part of Store that keeps what users save: queries and jobs.
#include "base/secrecy.h"
#include "store/columns.h"
#include "store/store.h"

namespace rowcall::store {
namespace {

#define SELECT_QUERIES "SELECT id, name, text, details, is_trashed, create_time, update_time FROM queries "
#define SELECT_JOBS "SELECT id, key, name, definition_id, kind, settings, create_time, update_time, origin FROM jobs "

std::vector<QueryRecord> read_queries(Rows rows) {
  std::vector<QueryRecord> queries;
  while (rows.next()) {
    QueryRecord& query = queries.emplace_back();
    rows.read(query.id, query.name, query.text, query.details, query.is_trashed, query.create_time, query.update_time);
  }
  return queries;
}

std::vector<JobRecord> read_jobs(Rows rows) {
  std::vector<JobRecord> jobs;
  while (rows.next()) {
    JobRecord& job = jobs.emplace_back();
    rows.read(job.id, job.key, job.name, job.definition_id, job.kind, job.settings, job.create_time, job.update_time);
    decode(rows.get<std::string>(), job.origin);
  }
  return jobs;
}

template <typename Record>
std::optional<Record> first_of(std::vector<Record> records) {
  return records.empty() ? std::nullopt : std::optional(std::move(records.front()));
}

}  // namespace

QueryRecord Store::save_query(QueryRecord query, Millis now) {
  if (query.id.empty()) {
    query.id = random_uuid();
    query.create_time = now;
  }
  query.update_time = now;
  database_.run(
      "INSERT INTO queries VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6) ON CONFLICT (id) DO UPDATE "
      "SET name = ?2, text = ?3, details = ?4, is_trashed = ?5, update_time = ?6",
      query.id, query.name, query.text, query.details, query.is_trashed, now);
  return query;
}

std::optional<QueryRecord> Store::find_query(std::string_view id) {
  return first_of(read_queries(database_.query(SELECT_QUERIES "WHERE id = ?", id)));
}

std::optional<QueryRecord> Store::find_query_named(std::string_view name) {
  return first_of(read_queries(database_.query(SELECT_QUERIES "WHERE name = ? AND NOT is_trashed", name)));
}

std::vector<QueryRecord> Store::queries(std::string_view after_name, std::int64_t limit) {
  return read_queries(
      database_.query(SELECT_QUERIES "WHERE NOT is_trashed AND name > ? ORDER BY name LIMIT ?", after_name, limit));
}

Id Store::save_definition(std::string_view jobs) {
  const std::uint64_t hash = stable_hash(jobs);
  if (const auto id = database_.find<Id>("SELECT id FROM definitions WHERE hash = ? AND jobs = ?", hash, jobs))
    return *id;
  return database_.insert("INSERT INTO definitions (hash, jobs) VALUES (?, ?)", hash, jobs);
}

std::string Store::definition(Id id) {
  return database_.find<std::string>("SELECT jobs FROM definitions WHERE id = ?", id).value();
}

bool Store::unfinished_runs_mention(std::string_view text) {
  return database_
      .find<Id>(
          "SELECT id FROM definitions WHERE id IN (SELECT definition_id FROM runs WHERE state < 3) AND instr(jobs, ?)",
          text)
      .has_value();
}

// A hash that no longer fits only keeps an equal definition from being shared.
void Store::replace_in_definitions(std::string_view text, std::string_view replacement) {
  database_.run("UPDATE definitions SET jobs = replace(jobs, ?1, ?2) WHERE instr(jobs, ?1)", text, replacement);
}

void Store::save_job(const JobRecord& job, Millis now) {
  database_.run(
      "INSERT INTO jobs VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?8) ON CONFLICT (id) DO UPDATE "
      "SET key = ?2, name = ?3, definition_id = ?4, origin = ?5, kind = ?6, settings = ?7, update_time = ?8 "
      "WHERE ?6 != 0 OR kind = 0",
      job.id, job.key, job.name, job.definition_id, encode(job.origin), job.kind, job.settings, now);
}

void Store::delete_job(model::JobId id) { database_.run("DELETE FROM jobs WHERE id = ?", id); }

std::optional<JobRecord> Store::find_job(model::JobId id) {
  return first_of(read_jobs(database_.query(SELECT_JOBS "WHERE id = ?", id)));
}

std::vector<JobRecord> Store::find_jobs(std::string_view name) {
  return read_jobs(database_.query(SELECT_JOBS "WHERE id = ?1 OR key = ?2 OR name = ?2 ORDER BY update_time DESC",
                                   parse_integer(name), name));
}

std::vector<JobRecord> Store::jobs(const JobFilter& filter) {
  const auto [time, id] = filter.after.value_or(std::pair(INT64_MAX, 0));
  return read_jobs(database_.query(
      SELECT_JOBS
      "WHERE (?1 IS NULL OR name = ?1 COLLATE NOCASE) AND (create_time < ?4 OR create_time = ?4 AND id > ?5) "
      "AND (?6 IS NULL OR id IN (SELECT value FROM json_each(?6))) ORDER BY create_time DESC, id LIMIT ?2 OFFSET ?3",
      filter.name, filter.limit, filter.offset, time, id, encode(filter.among)));
}

std::optional<std::pair<Millis, model::JobId>> Store::start_of_jobs_before(const JobRecord& job,
                                                                           const JobFilter& filter, std::int64_t size) {
  Rows rows = database_.query(
      "SELECT create_time, id FROM jobs WHERE (?1 IS NULL OR name = ?1 COLLATE NOCASE) "
      "AND (?5 IS NULL OR id IN (SELECT value FROM json_each(?5))) "
      "AND (create_time > ?2 OR create_time = ?2 AND id < ?3) ORDER BY create_time, id DESC LIMIT ?4",
      filter.name, job.create_time, job.id, size + 1, encode(filter.among));
  std::optional<std::pair<Millis, model::JobId>> start;
  for (std::int64_t count = 0; rows.next(); ++count) {
    start = {INT64_MAX, 0};
    if (count == size) rows.read(start->first, start->second);
  }
  return start;
}

}  // namespace rowcall::store
