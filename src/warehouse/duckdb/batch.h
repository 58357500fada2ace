#pragma once

#include <functional>
#include <optional>
#include <span>

#include "warehouse/duckdb/vectors.h"

namespace rowcall::warehouse {

using Row = std::vector<sql::Value>;

// Some rows, column by column, as DuckDB holds them.
class Batch {
 public:
  static std::size_t capacity() { return duckdb_vector_size(); }

  explicit Batch(const std::vector<sql::Field>& columns);
  explicit Batch(Chunk chunk) : chunk_(std::move(chunk)) {}
  // Of as many rows as fit. After each call of `advance` that gives true, the next row's values are at `values`.
  static std::optional<Batch> of_rows(const std::vector<sql::Field>& columns, std::span<const sql::Value* const> values,
                                      const std::function<bool()>& advance);

  duckdb_data_chunk get() const { return chunk_.get(); }
  duckdb_vector column(std::size_t index) const { return duckdb_data_chunk_get_vector(get(), index); }
  std::size_t size() const { return duckdb_data_chunk_get_size(get()); }
  void set_size(std::size_t rows) { duckdb_data_chunk_set_size(get(), rows); }
  // Makes a column that of another batch, without a copy. The type is not nested.
  void share(std::size_t index, const Batch& other, std::size_t other_index, const sql::Type& type);

  // Leaves only these rows. Its columns can then be handed to DuckDB, and no longer read.
  void keep(std::span<const sel_t> rows);

 private:
  Chunk chunk_;
};

// Gives no empty batch, and nothing at the end. It is called from any thread, but from one at a time.
using BatchReader = std::function<std::optional<Batch>()>;

}  // namespace rowcall::warehouse
