#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace rowcall::warehouse {

class Connection;
class Database;

// The transactions that queries run in. DuckDB plans by the ranges of the stored values, so planning and running must
// see the same rows. Beginning a transaction costs a tenth of a small query, so each serves until the database changes.
class Snapshots {
 public:
  // Must span whatever changes the database or its functions.
  class Change {
   public:
    explicit Change(Snapshots& snapshots);
    Change(const Change&) = delete;
    Change& operator=(const Change&) = delete;
    ~Change();

   private:
    Snapshots& snapshots_;
  };

  explicit Snapshots(Database& database);
  ~Snapshots();

  // `query` sees all that was committed before this call. It gives whether it read its result to the end.
  void read(const std::function<bool(Connection&)>& query);
  // A transaction that begins after the first is called sees all that was committed while the second gives true.
  std::uint64_t mark();
  bool is_current(std::uint64_t mark);

 private:
  // Needs the mutex.
  void end_transaction(std::unique_ptr<Connection> connection);

  Database& database_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Connection>> idle_;
  std::vector<std::unique_ptr<Connection>> spare_;  // In no transaction, but with their prepared statements.
  std::uint64_t changes_begun_ = 0;
  std::uint64_t changes_ended_ = 0;
};

}  // namespace rowcall::warehouse
