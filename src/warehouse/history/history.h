#pragma once

#include <map>
#include <mutex>
#include <span>

#include "base/json.h"
#include "sql/history.h"
#include "warehouse/change_log.h"

namespace rowcall::warehouse {

// One run of a plan's steps.
struct Write {
  const sql::Plan& plan;
  const Origin& origin;
  std::optional<std::string> user_metadata;  // The session's.
  std::int64_t stamp = 0;
  std::vector<std::int64_t> figures;  // That its steps gave.
  Millis time_taken = 0;
  std::vector<Row> removed_rows;  // If the steps have left it to the commit to keep them. See `stored_columns`.
  // Of the last table that it wrote. The commit sets it.
  mutable std::optional<std::int64_t> version;
};

// As DuckDB names them: the table's own, `added`, and for its removed rows `gone`.
std::vector<sql::Field> stored_columns(const sql::Object& table, bool of_removed);
// As in Delta, a statement that could have changed rows and did not makes no version.
bool is_empty(const sql::Commit& commit, const Write& write);
Json parameters_of(const sql::Commit& commit);
// Null outside a job.
Json job_of(const Origin& origin);

// The ledger of every managed table's versions. sql/history.h says how their rows are kept.
class History final : public sql::HistoryReader {
 public:
  History(Database& database, ChangeLog& changes) : database_(database), changes_(changes) {}

  // Gives each table that an earlier format stored its hidden columns and a version 0.
  static void begin(Connection& connection);

  std::int64_t new_stamp();
  // Numbers the writes' versions inside their transaction, which `commit` then ends.
  void commit(Connection& connection, std::span<const Write* const> writes, const std::function<void()>& commit);
  // Gives true to one caller when something may have expired.
  bool take_turn_to_prune();
  // For what was busy.
  void prune_soon();

  std::vector<Change> changes_in(const std::string& id, std::int64_t first, std::int64_t last) override;
  Span span(const std::string& id) override;
  std::int64_t version_at(const std::string& id, std::int64_t time) override;
  std::vector<Epoch> epochs(const std::string& id, std::int64_t first, std::int64_t last) override;
  std::int64_t row_count(const sql::Object& table) override;
  std::optional<std::int64_t> transaction(const std::string& id, const std::string& application) override;
  bool was_made_by(const std::string& id, const std::vector<sql::RunPart>& parts) override;
  std::optional<std::int64_t> later_overwrite(const std::string& id, const Stamps& stamps) override;
  std::vector<Dropped> dropped() override;
  std::map<std::string, Stamps> writes_of(const std::vector<sql::RunPart>& parts) override;

 private:
  struct Latest {
    std::int64_t version = -1;
    std::int64_t time = 0;
  };

  Latest latest(Connection& connection, const std::string& id);
  void note_arrivals(Connection& connection, const sql::Plan& plan);
  void note_dropped(Connection& connection, const Write& write);

  Database& database_;
  ChangeLog& changes_;

  std::once_flag has_read_stamps_;
  std::atomic<std::int64_t> last_stamp_ = 0;
  std::atomic<std::int64_t> prune_at_ = 0;
  std::mutex committing_;
  std::map<std::string, Latest> latest_;  // Of the tables that have been written since the opening.
};

}  // namespace rowcall::warehouse
