#pragma once

#include <cstdint>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_set>
#include <vector>

#include "base/written.h"
#include "sql/catalog.h"
#include "warehouse/duckdb/database.h"
#include "warehouse/tables/table_provider.h"

namespace rowcall::warehouse {

// How far a SQL task had come when one of its writing statements committed: all that is needed to go on from there.
struct Receipt {
  std::uint64_t script_hash;
  std::size_t number;           // From 1.
  std::size_t statements_done;  // BEGIN ... END is one, and the session says how far it has come.
  sql::SessionState session;
  std::optional<Table> result;  // In the first receipt after a query that may be the last.
};

// What any other task's receipt has in its place. See journal/journal.h.
struct JournalPage {
  std::size_t number = 0;  // From 1.
  std::string sealed;
};

// What the write did.
struct Effect {
  std::string target;  // Empty for none that the user need know of.
  std::optional<std::int64_t> rows;
  std::string draft;  // The id of the files that it publishes.
};

// The keys are held in memory, so that an attempt that has no receipt costs no query.
class Receipts {
 public:
  void load(Database& database);

  std::size_t key_count() const;
  std::vector<std::string> keys() const;
  bool has(const std::string& key) const;

  // With the result and the rows of its loops, whichever receipts hold them.
  static std::optional<Receipt> latest(Database& database, const std::string& key);
  static std::vector<JournalPage> pages(Database& database, const std::string& key);
  // In the order of their first writes.
  static std::vector<Written> written(Database& database, const std::string& key);
  static bool has_draft(Database& database, const std::string& draft);

  // A row for the table, to be added inside the statement's transaction. From now on the key is known.
  Row issue(const std::string& key, const Receipt& receipt, const Effect& effect);
  Row issue(const std::string& key, JournalPage page, const Effect& effect);
  static void add(Connection& connection, std::vector<Row> issued);
  // In a transaction of its own.
  static void commit(Database& database, const Row& issued);
  // Nobody can tell whether its write took effect, so reading its key's receipts throws Error from now on.
  static void doubt_draft(Database& database, const std::string& draft);
  // The id of a draft that is in doubt from the start, until it is settled or withdrawn.
  static std::string doubtful_draft();
  static void settle_draft(Database& database, const std::string& draft);
  // For files that could not be published after all.
  static void withdraw_draft(Database& database, const std::string& draft);
  static const std::vector<sql::Field>& columns();
  void forget(Database& database, const std::vector<std::string>& keys);

 private:
  Row completed(Row start, sql::Value page, const Effect& effect);

  mutable std::mutex mutex_;
  std::unordered_set<std::string> keys_;  // Also those whose transaction then failed, which does no harm.
};

}  // namespace rowcall::warehouse
