#include "warehouse/planned_query.h"

#include "base/json_text.h"
#include "base/optimisations.h"
#include "warehouse/duckdb/failure.h"
#include "warehouse/files/writing.h"

namespace rowcall::warehouse {

void PlannedQuery::read(const Connection::RowTaker& take) const {
  // Lowering also refuses what DuckDB could not hold, and it registers functions, which comes before a transaction.
  const std::string query = lease_->kernels.lower(plan_.query);
  if (plan_.known_row && is_enabled(Optimisation::constant_folding) && takes(Optimisation::constant_queries)) {
    take(*plan_.known_row);
  } else {
    lease_->database.snapshots().lend(
        [&](Connection& connection) { return connection.read(query, plan_.columns, take, stop_); });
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

void PlannedQuery::read_arrow(const ArrowSink& sink) const {
  const std::string query = lease_->kernels.lower(plan_.query);
  lease_->database.snapshots().lend([&](Connection& connection) {
    connection.read_arrow(query, plan_.columns, sink, stop_);
    return true;
  });
}

std::unique_ptr<Draft> PlannedQuery::draft_files(const Volumes& volumes, const DraftNotes& notes) const {
  const std::string query = lease_->kernels.lower(plan_.query);
  Connection connection(lease_->database);  // Its own, since writing files may leave temporary tables.
  connection.run("BEGIN");
  return warehouse::draft_files(connection, query, *plan_.files, volumes, notes, stop_);
}

bool PlannedQuery::use(std::uint64_t version, const std::function<void(const PlannedQuery&)>& work) const try {
  work(*this);
  return true;
} catch (const Error& error) {
  if (error.problem().code == table_vanished && lease_->directory.has_changed_since(version)) return false;
  throw;
}

}  // namespace rowcall::warehouse
