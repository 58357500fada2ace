#pragma once

#include <stop_token>

#include "warehouse/storage.h"

namespace rowcall::warehouse {

// A transaction of several statements.
struct OpenTransaction {
  explicit OpenTransaction(const Storage::Lease& lease)
      : connection(lease->database), name_kernel(lease->kernels.namer_for(connection)) {
    connection.begin();
  }
  OpenTransaction(const OpenTransaction&) = delete;
  OpenTransaction& operator=(const OpenTransaction&) = delete;

  Connection connection;
  std::function<std::string(const sql::BoundExpression&)> name_kernel;
};

// One of a plan's statements for DuckDB, with the scans that it names. Making it registers functions, so that comes
// before the transaction.
struct Runnable {
  Runnable(const Storage::Lease& lease, const Planned& planned, const sql::NodePtr& root, bool is_prepared,
           std::int64_t stamp = 0, OpenTransaction* transaction = nullptr);

  std::vector<Registry::EntryPtr> scans;
  sql::Printed printed;
};

// The query of a plan, ready to be run in one of these ways. It must not outlive its arguments.
class PlannedQuery {
 public:
  PlannedQuery(const Storage::Lease& lease, const Planned& planned, const std::stop_token& stop,
               OpenTransaction* transaction = nullptr)
      : lease_(lease), planned_(planned), plan_(*planned.plan), stop_(stop), transaction_(transaction) {}

  const std::vector<sql::Field>& columns() const { return plan_.columns; }
  Row folded_row() const;

  void read(const Connection::RowTaker& take) const;
  Table read_table(RowLimit limit) const;
  // It stops once a batch has cleared `wants_more`.
  void read_arrow(const ArrowSink& sink, const bool& wants_more = true) const;
  void stream(const ResultSink& sink) const;
  std::unique_ptr<Draft> draft_files(const Locations& locations, const DraftNotes& notes) const;
  // Keeps the rows in a transaction that it begins, and gives DuckDB's query for them.
  std::string stage(Connection& connection) const;

  // Reading takes no locks. So this gives false if `work` fails because a table was replaced or dropped after the plan
  // was made.
  bool use(const std::function<void(const PlannedQuery&)>& work) const;

 private:
  const Storage::Lease& lease_;
  const Planned& planned_;
  const sql::Plan& plan_;
  const std::stop_token& stop_;
  OpenTransaction* transaction_;  // Only reading runs in it.
};

}  // namespace rowcall::warehouse
