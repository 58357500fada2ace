#include "warehouse/duckdb/batch.h"

#include <algorithm>

#include "sql/plan/literals.h"

namespace rowcall::warehouse {

Batch::Batch(const std::vector<sql::Field>& columns) {
  const std::vector<sql::Field> blank{{"", sql::Kind::boolean}};  // A chunk needs a column.
  chunk_.reset(duckdb_create_data_chunk(NumberedTypes(columns.empty() ? blank : columns, 'c').types(),
                                        std::max<std::size_t>(columns.size(), 1)));
  if (!chunk_) throw std::bad_alloc();
}

std::optional<Batch> Batch::of_rows(const std::vector<sql::Field>& columns, std::span<const sql::Value* const> values,
                                    const std::function<bool()>& advance) {
  if (!advance()) return std::nullopt;
  Batch batch(columns);
  std::vector<VectorWriter> writers;
  writers.reserve(columns.size());
  for (const sql::Field& column : columns) writers.emplace_back(batch.column(writers.size()), column.type);
  const std::size_t most = capacity();
  std::size_t row = 0;
  do {
    for (std::size_t i = 0; i < writers.size(); ++i) writers[i].write(row, *values[i]);
  } while (++row < most && advance());
  batch.set_size(row);
  return batch;
}

void Batch::keep(std::span<const sel_t> rows) {
  const std::unique_ptr<_duckdb_selection_vector, decltype(&duckdb_destroy_selection_vector)> selection(
      duckdb_create_selection_vector(capacity()), duckdb_destroy_selection_vector);
  std::ranges::copy(rows, duckdb_selection_vector_get_data_ptr(selection.get()));
  for (idx_t i = 0; i < duckdb_data_chunk_get_column_count(get()); ++i)
    duckdb_slice_vector(column(i), selection.get(), rows.size());
  set_size(rows.size());
}

void Batch::share(std::size_t index, const Batch& other, std::size_t other_index, const sql::Type& type) {
  const VectorReader reader(other.column(other_index), type);
  sql::Value value;
  for (std::size_t row = 0, rows = type.is_datetime() ? other.size() : 0; row < rows; ++row) {
    reader.read(row, value);
    sql::check_finite_time(value, type);
  }
  duckdb_vector_reference_vector(column(index), other.column(other_index));
}

}  // namespace rowcall::warehouse
