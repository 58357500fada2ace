#pragma once

#include <map>
#include <mutex>
#include <string>

#include "warehouse/duckdb/registry.h"

namespace rowcall::warehouse {

// Gives DuckDB a function for each kernel and list of types, when a statement first needs it.
class Kernels {
 public:
  Kernels(Database& database, Registry& registry);

  // Only a transaction that begins afterwards is sure to see the function.
  std::string name_of(const sql::BoundExpression& call);
  // For a transaction that is about to begin on the connection. What is added later, it gets under another name too.
  std::function<std::string(const sql::BoundExpression&)> namer_for(Connection& connection);
  // Runs a call of a registered function. The chunk's columns are the call's offset and then its operands.
  void call_back(duckdb_data_chunk input, const sql::Type& item, duckdb_vector output, const sql::Type& result) const;

 private:
  Database& database_;
  Registry& registry_;
  Connection connection_;  // The options refer to it.
  Handle<duckdb_arrow_options, duckdb_destroy_arrow_options> options_;
  std::mutex mutex_;
  std::map<std::string, std::string> names_;  // By signature.
  std::atomic<std::size_t> copies_ = 0;
};

}  // namespace rowcall::warehouse
