#pragma once

#include <deque>

#include "warehouse/planned_query.h"

namespace rowcall::warehouse {

// The statements of BEGIN ATOMIC, in one of DuckDB's transactions. It holds the locks of all that they use.
//
// To wait for a lock while holding others could deadlock. So where one is not free at once, the block is undone, and
// runs again with all its locks taken first.
class Transaction {
 public:
  // No handler of errors takes it.
  struct MustRestart {
    sql::Uses uses;
  };

  Transaction(Storage& storage, const Storage::Lease& lease, const sql::Uses& uses, const std::stop_token& stop);

  const Storage::Lease& lease() const { return lease_; }
  const sql::Uses& uses() const { return uses_; }
  OpenTransaction& open() { return open_; }
  // The tables whose definitions it has changed.
  const std::map<sql::Path, sql::ObjectPtr>& saved() const { return saved_; }

  // Plans it, and takes its locks. Throws Error if it cannot be part of a transaction, and MustRestart.
  Planned admit(const sql::Statement& statement, const std::function<Planned()>& plan);
  // For all use of the connection. DuckDB has no savepoints, so after a failure the transaction cannot go on.
  void use(const std::function<void()>& work);
  // Gives the figures.
  const std::vector<std::int64_t>& write(const Planned& planned, const Origin& origin,
                                         std::optional<std::string> user_metadata);
  // Gives the most rows that a step changed, or nothing if there was no write.
  std::optional<std::int64_t> commit(const std::function<std::optional<Row>(const Effect&)>& issue_receipt);

 private:
  void take_locks(const sql::Statement& statement, const sql::Plan& plan);

  Storage& storage_;
  const Storage::Lease& lease_;
  const std::stop_token& stop_;
  sql::Uses uses_;
  Locks::Held held_;
  const std::uint64_t earlier_writes_;
  OpenTransaction open_;
  std::optional<Problem> failure_;
  std::map<sql::Path, sql::ObjectPtr> saved_;
  std::set<std::string> loaded_;  // The tables that COPY INTO has written.
  std::deque<Planned> plans_;
  std::deque<Write> writes_;
};

// Why Databricks would refuse the write in a transaction, if it would.
std::optional<std::string> unportable_in_transaction(const sql::Plan& plan);

}  // namespace rowcall::warehouse
