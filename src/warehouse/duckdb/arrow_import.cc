#include "warehouse/duckdb/arrow_import.h"

#include <arrow/c/abi.h>

#include "base/error.h"
#include "sql/values/variant.h"
#include "warehouse/duckdb/vectors.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;

bool bit(const void* bits, idx_t index) {
  return (static_cast<const unsigned char*>(bits)[index / 8] >> index % 8 & 1) != 0;
}

// Reuses the memory of `value`, as VectorReader does.
void read(const ArrowArray& array, idx_t index, const sql::Type& type, Layout layout, sql::Value& value) {
  if (type.is(Kind::null) || (array.buffers[0] != nullptr && !bit(array.buffers[0], index))) return void(value = {});
  value.is_null = false;
  if (layout == Layout::structure) {
    value.items.resize(type.fields().size());
    for (std::size_t i = 0; i < value.items.size(); ++i)
      read(*array.children[i], index, type.child(i), layout_of(type.child(i)), value.items[i]);
    return;
  }
  if (type.is(Kind::boolean)) return void(value.integer = bit(array.buffers[1], index) ? 1 : 0);
  if (layout < Layout::bytes)  // Arrow's decimals are always 128 bits wide.
    return read_number(array.buffers[1], index, type.is(Kind::decimal) ? Layout::int128 : layout, value);
  const auto* offsets = static_cast<const std::int32_t*>(array.buffers[1]) + index;
  if (layout == Layout::list) {
    const sql::Type item = item_type(type);
    value.items.resize(offsets[1] - offsets[0]);
    for (std::size_t i = 0; i < value.items.size(); ++i)
      read(*array.children[0], offsets[0] + i, item, layout_of(item), value.items[i]);
    return;
  }
  value.text.assign(static_cast<const char*>(array.buffers[2]) + offsets[0], offsets[1] - offsets[0]);
  if (type.is(Kind::variant)) value = sql::parse_variant(value.text).value_or(sql::Value{});
  if (value.is_null) throw Error("MALFORMED_VARIANT", "A VARIANT can hold only what JSON can.");
}

}  // namespace

void copy_from_arrow(const ArrowArray& array, idx_t first, idx_t count, duckdb_vector vector, const sql::Type& type) {
  const VectorWriter writer(vector, type);
  const Layout layout = layout_of(type);
  sql::Value value;
  for (idx_t row = 0; row < count; ++row) {
    read(array, first + row, type, layout, value);
    writer.write(row, value);
  }
}

}  // namespace rowcall::warehouse
