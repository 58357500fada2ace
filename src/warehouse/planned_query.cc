#include "warehouse/planned_query.h"

#include "base/json_text.h"
#include "base/optimisations.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/writing.h"

namespace rowcall::warehouse {

Runnable::Runnable(const Storage::Lease& lease, const Planned& planned, const sql::NodePtr& root, bool is_prepared,
                   std::int64_t stamp, OpenTransaction* transaction) {
  const auto name_provider = [&](const sql::logical::Scan& scan) {
    const auto table = std::static_pointer_cast<const TableProvider>(scan.table->provider);
    table->prepare();
    const auto& [filters, tests, limit] = scan.narrowing;
    const bool is_narrowed = (!filters.empty() || !tests.empty() || limit) && takes(Optimisation::filter_pushdown);
    return scans.emplace_back(lease->registry.add_scan(table, is_narrowed ? scan.narrowing : sql::Narrowing{}))
        ->scan_sql();
  };
  const auto name_kernel = [&](const sql::BoundExpression& call) {
    return transaction != nullptr ? transaction->name_kernel(call) : lease->kernels.name_of(call);
  };
  printed = print(root, {name_kernel, name_provider, planned.values, is_prepared && planned.is_reused, stamp});
}

Row PlannedQuery::folded_row() const {
  Row row;
  for (const sql::BoundPtr& constant : *plan_.folded_row) row.push_back(value_in(planned_.values, *constant));
  return row;
}

void PlannedQuery::read(const Connection::RowTaker& take) const {
  const Runnable query(lease_, planned_, plan_.query, true, 0,
                       transaction_);  // This also refuses what DuckDB could not hold.
  if (plan_.folded_row && is_enabled(Optimisation::constant_folding) && takes(Optimisation::constant_queries)) {
    take(folded_row());
  } else if (transaction_ != nullptr) {
    transaction_->connection.read(query.printed, plan_.columns, take, stop_);
  } else {
    lease_->database.snapshots().read(
        [&](Connection& connection) { return connection.read(query.printed, plan_.columns, take, stop_); });
  }
}

Table PlannedQuery::read_table(RowLimit limit) const {
  Table table{public_columns(columns())};
  std::vector<std::string> labels;
  labels.reserve(columns().size());
  for (const sql::Field& column : columns())
    labels.push_back((labels.empty() ? "{" : ",") + json_quote(column.name) + ":");
  std::size_t bytes = 0;
  std::string json;
  read([&](const Row& row) {
    json.clear();
    for (std::size_t i = 0; i < row.size(); ++i) append_json(json += labels[i], row[i], columns()[i].type);
    json += '}';
    bytes += json.size();
    table.cut = table.rows.size() == limit.rows || bytes > limit.bytes;
    if (!table.cut) table.rows.push_back(json);
    return !table.cut;
  });
  return table;
}

void PlannedQuery::read_arrow(const ArrowSink& sink, const bool& wants_more) const {
  const Runnable query(lease_, planned_, plan_.query, true, 0, transaction_);
  const auto read_in = [&](Connection& connection) {
    return connection.read_arrow(query.printed, plan_.columns, sink, wants_more, stop_);
  };
  transaction_ != nullptr ? void(read_in(transaction_->connection)) : lease_->database.snapshots().read(read_in);
}

void PlannedQuery::stream(const ResultSink& sink) const {
  bool wants_more = true;
  read_arrow({[&](const std::vector<Column>& columns, ArrowSchema&) { sink.begin(columns); },
              [&](ArrowArray& batch) { wants_more = sink.batch(batch); }},
             wants_more);
  sink.end();
}

std::unique_ptr<Draft> PlannedQuery::draft_files(const Locations& locations, const DraftNotes& notes) const {
  const Runnable query(lease_, planned_, plan_.query, false);
  Connection connection(lease_->database);  // Its own, since writing files may leave temporary tables.
  connection.begin();
  return warehouse::draft_files(connection, query.printed.sql, *plan_.files, locations, notes, stop_);
}

std::string PlannedQuery::stage(Connection& connection) const {
  const Runnable query(lease_, planned_, plan_.query, false);
  connection.begin();
  connection.run({"CREATE TEMPORARY TABLE staged AS " + query.printed.sql}, stop_);
  return "SELECT * FROM staged";
}

bool PlannedQuery::use(const std::function<void(const PlannedQuery&)>& work) const try {
  work(*this);
  return true;
} catch (const Error& error) {
  if (error.problem().code == table_vanished && lease_->catalog.has_changed_since(planned_.version)) return false;
  throw;
}

}  // namespace rowcall::warehouse
