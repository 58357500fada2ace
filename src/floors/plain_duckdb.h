#pragma once

#include "warehouse/duckdb/result.h"

namespace rowcall::floors {

// With none of Rowcall's settings.
class PlainDuckDb {
 public:
  using Connection = warehouse::Handle<duckdb_connection, duckdb_disconnect>;

  explicit PlainDuckDb(const char* file) {
    duckdb_database opened = nullptr;
    INVARIANT(duckdb_open(file, &opened) == DuckDBSuccess);
    handle_.reset(opened);
  }

  Connection connect() const {
    duckdb_connection opened = nullptr;
    INVARIANT(duckdb_connect(handle_.get(), &opened) == DuckDBSuccess);
    return Connection(opened);
  }

 private:
  warehouse::Handle<duckdb_database, duckdb_close> handle_;
};

}  // namespace rowcall::floors
