#include "warehouse/delta/commit.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/secrecy.h"
#include "base/text.h"
#include "warehouse/delta/commit_note.h"
#include "warehouse/delta/data_files.h"
#include "warehouse/delta/protocol.h"
#include "warehouse/delta/snapshot.h"
#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {
namespace {

// Such a commit read nothing, so it may be taken to have come after any other.
bool only_appends(const Json& actions) {
  const Json info = find_action(actions, "commitInfo");
  const auto is_harmless = [](const Json& action) { return action.contains("add") || action.contains("commitInfo"); };
  return info.contains("isBlindAppend") && info["isBlindAppend"] == true && std::ranges::all_of(actions, is_harmless);
}

class FolderCommit {
 public:
  FolderCommit(Writing& writing, Connection& connection, const std::stop_token& stop)
      : writing_(writing), connection_(connection), stop_(stop) {}

  bool run() {
    write_files();
    if (stop_.stop_requested()) throw canceled();
    Storage& storage = writing_.storage;
    Database& database = writing_.lease->database;
    const std::shared_lock removing(storage.removals);
    if (base_ && log_.fingerprint(base_->number) != base_->fingerprint) return false;  // The folder was emptied.

    const CommitNote note(storage.draft_notes(), log_, connection_, write_, id_, snapshot_.version() + 1);
    if (const auto receipt = writing_.issue_receipt(write_.figures, id_)) Receipts::commit(database, *receipt);
    const std::optional<std::int64_t> version = land();
    if (!version) {
      Receipts::withdraw_draft(database, id_);
      note.remove();
      if (failure_) std::rethrow_exception(failure_);
      return false;
    }
    files_.keep();
    write_.version = version;
    storage.commit(writing_.lease, connection_, write_);
    note.remove();
    tidy(*version);
    return true;
  }

 private:
  void write_files() {
    added_ = snapshot_.chosen_files().added;
    removed_ = snapshot_.chosen_files().removed;
    if (commit_.replaces_rows && commit_.operation != "RESTORE") removed_ = log_.files(*base_);
    if (!commit_.has_changes) return;
    const std::string changes = sql::folder_changes, gone = sql::removed_storage(changes);
    const std::size_t width = schema_.columns.size();
    std::vector<std::size_t> rewritten = snapshot_.chosen_files().rewritten;
    for (const std::size_t place : rewritten) removed_.push_back(log_.files(*base_)[place]);
    const std::vector<Row> touched = connection_.rows(
        fmt::format("SELECT added >> {}, count(*) FROM {} GROUP BY 1 ORDER BY 1", ParquetEngine::row_bits, gone),
        {sql::Kind::int64, sql::Kind::int64}, stop_);
    for (const Row& row : touched) {
      const Json statistics =
          Json::parse(removed_.emplace_back(log_.files(*base_).at(row[0].int64())).statistics, nullptr, false);
      if (!statistics.contains("numRecords") || statistics["numRecords"] != row[1].int64())
        rewritten.push_back(row[0].int64());
    }
    if (!touched.empty() && is_set(after_.metadata, "delta.enableChangeDataFeed")) {
      connection_.run(
          fmt::format("CREATE TEMPORARY TABLE feed AS SELECT * EXCLUDE (added, gone), if(gone & 1 = 1, "
                      "'update_preimage', 'delete') AS c{} FROM {} "
                      "UNION ALL SELECT * EXCLUDE (added), if(added & 1 = 1, 'update_postimage', 'insert') FROM {}",
                      width, gone, changes),
          stop_);
      feed_ = files_.write("feed", true);
    }
    if (!rewritten.empty()) {
      const Registry::EntryPtr scan = writing_.lease->registry.add_scan(snapshot_.rows(base_, schema_, rewritten), {});
      copied_rows_ = connection_.run(fmt::format("INSERT INTO {0} BY NAME SELECT * EXCLUDE (blank, c{1}) FROM {2} AS "
                                                 "old ANTI JOIN {3} ON old.c{1} = {3}.added",
                                                 changes, width, scan->scan_sql(), gone),
                                     stop_);
    }
    added_ = files_.write(changes, false);
  }

  std::int64_t metric(const sql::Count& count) const {
    if (commit_.operation == "RESTORE") return count.known;
    const auto has = [&](std::string_view part) { return count.name.find(part) != std::string::npos; };
    const std::vector<LogFile>& files = has("Change") ? feed_ : has("emoved") ? removed_ : added_;
    if (has("Bytes") || has("Size")) return size_of(files).bytes;
    if (has("Files")) return std::ssize(files);
    if (count.name == "executionTimeMs") return write_.time_taken + now_ms() - start_;
    return count.value(write_.figures) +
           (has("Copied") || (has("OutputRows") && commit_.operation == "MERGE") ? copied_rows_ : 0);
  }

  Json info(const sql::Commit& commit, std::int64_t version) const {
    Json metrics = Json::object();
    for (const sql::Count& count : commit.metrics) metrics[count.name] = std::to_string(metric(count));
    Json made{{"timestamp", now_ms()},
              {"userName", write_.origin.user},
              {"operation", commit.operation},
              {"operationParameters", parameters_of(commit)},
              {"isolationLevel", "WriteSerializable"},
              {"isBlindAppend", is_blind_ || !base_},
              {"operationMetrics", metrics},
              {"engineInfo", "Rowcall"},
              {"txnId", id_}};
    if (commit.operation == "COPY INTO") made[stamp_key] = write_.stamp;
    if (base_) made["readVersion"] = base_->number;
    if (const Json job = job_of(write_.origin); !job.is_null()) made["job"] = job;
    if (const auto text = commit.user_metadata ? commit.user_metadata : write_.user_metadata)
      made["userMetadata"] = *text;
    if (is_set(after_.metadata, "delta.enableInCommitTimestamps")) {
      const Millis last =
          version == 0 ? 0 : find_action(log_.actions(version - 1), "commitInfo").at("inCommitTimestamp").get<Millis>();
      made["inCommitTimestamp"] = std::max(now_ms(), last + 1);
    }
    return {{"commitInfo", std::move(made)}};
  }

  // The first is left for `info`.
  Json actions() const {
    Json all = Json::array({nullptr});
    const auto add = [&](const char* kind, Json action, const Json& more) {
      action["dataChange"] = commit_.operation != "OPTIMIZE";
      action.update(more);
      all.push_back({{kind, std::move(action)}});
    };
    if (!base_ || after_.protocol != base_->protocol) all.push_back({{"protocol", after_.protocol}});
    if (commit_.before != commit_.after) all.push_back({{"metaData", after_.metadata}});
    if (const auto& given = commit_.transaction)
      all.push_back({{"txn", {{"appId", given->first}, {"version", given->second}, {"lastUpdated", now_ms()}}}});
    for (const LogFile& file : removed_)
      add("remove", file.action(),
          {{"deletionTimestamp", now_ms()}, {"extendedFileMetadata", true}, {"deletionVector", file.deletion_vector}});
    for (const LogFile& file : added_)
      add("add", file.action(),
          {{"modificationTime", file.modified_time},
           {"deletionVector", file.deletion_vector},
           {"stats", file.statistics.empty() ? Json() : Json(file.statistics)}});
    for (const LogFile& file : feed_) add("cdc", file.action(), {{"dataChange", false}});
    return all;
  }

  // Delta's rules for its isolation level WriteSerializable, except that a change never passes another.
  bool may_follow(const Json& theirs) const {
    if (theirs.is_null() || commit_.before != commit_.after) return false;
    return is_blind_ ? find_action(theirs, "metaData").is_null() && find_action(theirs, "protocol").is_null()
                     : only_appends(theirs);
  }

  std::optional<std::int64_t> try_versions() const {
    Json all = actions();
    for (std::int64_t version = snapshot_.version() + 1;; ++version) {
      Json theirs = log_.actions(version);
      if (theirs.is_null()) {
        all[0] = info(commit_, version);
        if (log_.commit(version, all)) return version;
        theirs = log_.actions(version);
      }
      if (has_commit_id(theirs, id_)) return version;  // A store's client sends a request again if its answer is lost.
      if (!may_follow(theirs)) return std::nullopt;
    }
  }

  std::optional<std::int64_t> land() {
    try {
      return try_versions();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
    }
    try {
      return find_commit(log_, id_, snapshot_.version() + 1);
    } catch (const Error& error) {
      files_.keep();
      throw Error(
          "DELTA_COMMIT_UNKNOWN",
          fmt::format("The write to {} may or may not have taken effect. {}", snapshot_.url(), error.problem().message),
          {}, "Look at DESCRIBE HISTORY before you run it again.");
    }
  }

  void tidy(std::int64_t version) const {
    if (commit_.operation == "VACUUM START") {
      for (const std::string& path : commit_.unused_files)
        log_.folder().folder.remove(log_.folder().path / path, false);
      ++version;
      if (!log_.commit(version, Json::array({info(write_.plan.commits.back(), version)}))) return;
    }
    try {
      log_.remember(version, after_.metadata, after_.protocol);
      constexpr std::int64_t usual_interval = 10;
      const std::int64_t interval = std::max<std::int64_t>(
          parse_integer(setting(after_.metadata, "delta.checkpointInterval")).value_or(usual_interval), 1);
      if (version == 0 || version % interval != 0) return;
      const bool keeps_log = equals_ignoring_case(setting(after_.metadata, "delta.enableExpiredLogCleanup"), "false") ||
                             features_of(after_.protocol).contains("checkpointProtection");
      log_.checkpoint(version,
                      keeps_log ? std::nullopt : std::optional(now_ms() - log_retention(*commit_.after) / 1000));
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the write has landed, and a later one makes a checkpoint.
    }
  }

  Writing& writing_;
  Connection& connection_;
  const std::stop_token& stop_;
  Write& write_ = writing_.write;
  const sql::Commit& commit_ = write_.plan.commits[0];
  const FolderSnapshot& snapshot_ = dynamic_cast<const FolderSnapshot&>(*commit_.after->snapshot);
  const DeltaLog& log_ = snapshot_.log();
  const DeltaVersionPtr& base_ = snapshot_.base();
  const bool is_blind_ = write_.plan.uses.at(snapshot_.lock()) == sql::Access::append;
  const std::string id_ = random_uuid();
  const Millis start_ = now_ms();
  const FolderSnapshot::Definition after_ = snapshot_.definition_after(commit_);
  const DeltaSchema schema_ = DeltaSchema(after_.metadata);
  DataFiles files_{connection_, log_.folder(), schema_, stop_};
  std::vector<LogFile> added_, removed_, feed_;
  std::int64_t copied_rows_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

bool commit_to_folder(Writing& writing, Connection& connection, const std::stop_token& stop) {
  return FolderCommit(writing, connection, stop).run();
}

}  // namespace rowcall::warehouse
