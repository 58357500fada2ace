#pragma once

#include <functional>

#include "service/warehouses/warehouses.h"

// A cluster's tables, outside any run. Everything here throws Error.
namespace rowcall::service {

struct SampleLoad {
  std::vector<std::string> tables;  // Empty for all.
  bool replaces = false;
  std::function<void(const std::string& table, std::optional<std::int64_t> rows)> report;  // No rows if it was left.
};
// Copies the embedded warehouse's samples.wanderbricks, each table in one statement.
void load_samples(Warehouses& warehouses, const Cluster& cluster, const SampleLoad& load, const std::stop_token& stop);

class ClusterCatalog {
 public:
  ClusterCatalog(Warehouses& warehouses, Cluster cluster, std::stop_token stop);

  // The catalogs, a catalog's schemas or a schema's tables, in order.
  std::vector<std::string> names_under(const sql::Path& parent);
  std::vector<Column> columns(const sql::Path& table);
  Table first_rows(const sql::Path& table, std::size_t count);

 private:
  Cluster cluster_;
  std::unique_ptr<warehouse::Session> session_;
  std::stop_token stop_;
};

}  // namespace rowcall::service
