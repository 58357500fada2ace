#include "warehouse/duckdb/batch.h"

#include <algorithm>
#include <limits>

#include "sql/plan/literals.h"

namespace rowcall::warehouse {
namespace {

template <typename Number>
void check_finite(duckdb_vector vector, std::size_t rows, const sql::Type& type) {
  constexpr Number last = std::numeric_limits<Number>::max();
  const auto* numbers = static_cast<const Number*>(duckdb_vector_get_data(vector));
  for (std::size_t row = 0; row < rows; ++row) {
    if ((numbers[row] == last || numbers[row] <= -last) &&
        duckdb_validity_row_is_valid(duckdb_vector_get_validity(vector), row))
      sql::check_finite_time(sql::Value::of_integer(numbers[row]), type);
  }
}

}  // namespace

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
  if (type.is(sql::Kind::date))
    check_finite<std::int32_t>(other.column(other_index), other.size(), type);
  else if (type.is_datetime())
    check_finite<std::int64_t>(other.column(other_index), other.size(), type);
  duckdb_vector_reference_vector(column(index), other.column(other_index));
}

}  // namespace rowcall::warehouse
