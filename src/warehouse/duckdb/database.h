#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/files.h"
#include "sql/values/value.h"
#include "warehouse/duckdb/handles.h"
#include "warehouse/session.h"

// DuckDB's SQL in, values out. Every call throws as `throw_failure` does.
namespace rowcall::warehouse {

class Database {
 public:
  explicit Database(const fs::path& file);

 private:
  friend class Connection;
  Handle<duckdb_database, duckdb_close> handle_;
};

// A transaction that is open when the connection ends is rolled back.
class Connection {
 public:
  // Gives false once it wants no more rows.
  using RowTaker = std::function<bool(const std::vector<sql::Value>&)>;

  explicit Connection(const Database& database);

  void run(const std::string& sql, const std::stop_token& stop = {});
  // Both compute rows only a little ahead of their use.
  void read(const std::string& sql, const std::vector<sql::Field>& columns, const RowTaker& take,
            const std::stop_token& stop = {});
  void read_arrow(const std::string& sql, const std::vector<sql::Field>& columns, const ArrowSink& sink,
                  const std::stop_token& stop);

  duckdb_connection get() const { return handle_.get(); }

 private:
  Handle<duckdb_connection, duckdb_disconnect> handle_;
};

std::vector<Column> public_columns(const std::vector<sql::Field>& columns);

}  // namespace rowcall::warehouse
