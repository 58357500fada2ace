#include "warehouse/duckdb/arrow_import.h"

#include <cstring>

#include <arrow/c/abi.h>

#include "base/error.h"
#include "sql/plan/literals.h"
#include "sql/values/variant.h"
#include "warehouse/duckdb/vectors.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Type;

bool bit(const void* bits, idx_t index) {
  return (static_cast<const unsigned char*>(bits)[index / 8] >> index % 8 & 1) != 0;
}

bool is_null(const ArrowArray& array, idx_t index) {
  return array.n_buffers == 0 || (array.buffers[0] != nullptr && !bit(array.buffers[0], index));
}

template <typename Item>
const Item* second_buffer(const ArrowArray& array) {
  return static_cast<const Item*>(array.buffers[1]);
}

// The fields of a NULL struct must be NULL too.
void set_null(duckdb_vector vector, const Type& type, idx_t row) {
  duckdb_vector_ensure_validity_writable(vector);
  duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
  for (std::size_t i = 0; type.is(Kind::structure) && i < type.fields().size(); ++i)
    set_null(duckdb_struct_vector_get_child(vector, i), type.child(i), row);
}

// Arrow's decimals are always 128 bits wide, and their low bytes come first.
void copy_numbers(const ArrowArray& array, duckdb_vector vector, const Type& type, Stretch items, std::size_t width) {
  const std::size_t stride = type.is(Kind::decimal) ? sizeof(sql::Int128) : width;
  const char* source = second_buffer<char>(array) + items.from * stride;
  char* target = static_cast<char*>(duckdb_vector_get_data(vector)) + items.to * width;
  if (stride == width) std::memcpy(target, source, items.count * width);
  for (idx_t i = 0; stride != width && i < items.count; ++i)
    std::memcpy(target + i * width, source + i * stride, width);
  for (idx_t i = items.from; type.is_datetime() && i < items.from + items.count; ++i) {
    if (is_null(array, i)) continue;
    const auto time = width == 4 ? second_buffer<std::int32_t>(array)[i] : second_buffer<std::int64_t>(array)[i];
    sql::check_finite_time(sql::Value::of_integer(time), type);
  }
}

void copy_bytes(const ArrowArray& array, duckdb_vector vector, const Type& type, Stretch items) {
  const auto* offsets = second_buffer<std::int32_t>(array) + items.from;
  for (idx_t i = 0; i < items.count; ++i) {
    if (is_null(array, items.from + i)) continue;
    std::string_view bytes(static_cast<const char*>(array.buffers[2]) + offsets[i], offsets[i + 1] - offsets[i]);
    std::optional<sql::Value> variant;
    if (type.is(Kind::variant)) {
      variant = sql::parse_variant(bytes);
      if (!variant) throw Error("MALFORMED_VARIANT", "A VARIANT can hold only what JSON can.");
      bytes = variant->text;
    }
    duckdb_vector_assign_string_element_len(vector, items.to + i, bytes.data(), bytes.size());
  }
}

void copy_lists(const ArrowArray& array, duckdb_vector vector, const Type& type, Stretch items) {
  const auto* offsets = second_buffer<std::int32_t>(array) + items.from;
  const Stretch elements{static_cast<idx_t>(offsets[0]), static_cast<idx_t>(offsets[items.count] - offsets[0]),
                         duckdb_list_vector_get_size(vector)};
  if (duckdb_list_vector_reserve(vector, elements.to + elements.count) != DuckDBSuccess) throw std::bad_alloc();
  duckdb_list_vector_set_size(vector, elements.to + elements.count);
  auto* lists = static_cast<duckdb_list_entry*>(duckdb_vector_get_data(vector)) + items.to;
  for (idx_t i = 0; i < items.count; ++i)
    lists[i] = {elements.to + (offsets[i] - offsets[0]), static_cast<idx_t>(offsets[i + 1] - offsets[i])};
  copy_from_arrow(*array.children[0], duckdb_list_vector_get_child(vector), item_type(type), elements);
}

void copy_values(const ArrowArray& array, duckdb_vector vector, const Type& type, Stretch items) {
  if (type.is(Kind::boolean)) {
    bool* truths = static_cast<bool*>(duckdb_vector_get_data(vector)) + items.to;
    for (idx_t i = 0; i < items.count; ++i) truths[i] = bit(array.buffers[1], items.from + i);
    return;
  }
  switch (layout_of(type)) {
    case Layout::int8:
      return copy_numbers(array, vector, type, items, 1);
    case Layout::int16:
      return copy_numbers(array, vector, type, items, 2);
    case Layout::int32:
    case Layout::float32:
      return copy_numbers(array, vector, type, items, 4);
    case Layout::int64:
    case Layout::float64:
      return copy_numbers(array, vector, type, items, 8);
    case Layout::int128:
      return copy_numbers(array, vector, type, items, 16);
    case Layout::bytes:
      return copy_bytes(array, vector, type, items);
    case Layout::list:
      return copy_lists(array, vector, type, items);
    case Layout::structure:
      for (std::size_t i = 0; i < type.fields().size(); ++i)
        copy_from_arrow(*array.children[i], duckdb_struct_vector_get_child(vector, i), type.child(i), items);
  }
}

}  // namespace

void copy_from_arrow(const ArrowArray& array, duckdb_vector vector, const Type& type, Stretch items) {
  if (items.count == 0) return;
  if (!type.is(Kind::null)) copy_values(array, vector, type, items);
  for (idx_t i = 0; array.null_count != 0 && i < items.count; ++i) {
    if (is_null(array, items.from + i)) set_null(vector, type, items.to + i);
  }
}

}  // namespace rowcall::warehouse
