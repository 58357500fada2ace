#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "warehouse/duckdb/batch.h"
#include "warehouse/duckdb/failure.h"

namespace rowcall::warehouse {

// Throws for one of DuckDB's messages.
using Failure = void (*)(std::string_view);

inline Prepared prepare(duckdb_connection connection, const std::string& sql, Failure fail = throw_failure) {
  duckdb_prepared_statement statement = nullptr;
  const duckdb_state state = duckdb_prepare(connection, sql.c_str(), &statement);
  Prepared owner(statement);
  if (state != DuckDBSuccess) fail(duckdb_prepare_error(statement));
  return owner;
}

class Result {
 public:
  explicit Result(Failure fail = throw_failure) : fail_(fail) {}
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;
  ~Result() { duckdb_destroy_result(&result_); }

  duckdb_result* get() { return &result_; }

  void check(duckdb_state state = DuckDBSuccess) {
    if (const char* message = duckdb_result_error(&result_)) fail_(message);
    if (state != DuckDBSuccess) fail_("no message");
  }

  void stream(const Prepared& statement) { check(duckdb_execute_prepared_streaming(statement.get(), &result_)); }

  // Null at the end.
  Chunk next() {
    Chunk chunk(duckdb_fetch_chunk(result_));
    if (!chunk) check();
    return chunk;
  }

  // Gives whether `take` wanted all the rows.
  bool read(const std::vector<sql::Field>& columns, const std::function<bool(const Row&)>& take) {
    Row values(columns.size());
    while (const Chunk chunk = next()) {
      std::vector<VectorReader> readers;
      readers.reserve(columns.size());
      for (const sql::Field& column : columns)
        readers.emplace_back(duckdb_data_chunk_get_vector(chunk.get(), readers.size()), column.type);
      for (idx_t row = 0, rows = duckdb_data_chunk_get_size(chunk.get()); row < rows; ++row) {
        for (std::size_t i = 0; i < readers.size(); ++i) readers[i].read(row, values[i]);
        if (!take(values)) return false;
      }
    }
    return true;
  }

 private:
  Failure fail_;
  duckdb_result result_{};
};

}  // namespace rowcall::warehouse
