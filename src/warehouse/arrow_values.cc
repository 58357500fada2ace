#include "warehouse/arrow_values.h"

#include <cstring>

#include "base/error.h"
#include "sql/mapped.h"
#include "sql/syntax/parse.h"
#include "sql/values/variant.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Type;
using sql::Value;

// The array has been validated, so every index that it leads to is inside its buffer.
template <typename Item>
Item item(const ArrowArray& array, std::size_t index) {
  Item value{};
  std::memcpy(&value, static_cast<const char*>(array.buffers[1]) + index * sizeof value, sizeof value);
  return value;
}

bool bit(const void* bits, std::size_t index) {
  return (static_cast<const std::uint8_t*>(bits)[index / 8] >> index % 8 & 1) != 0;
}

std::size_t offset(const ArrowArray& array, std::size_t row) { return item<std::uint32_t>(array, row); }

std::string_view text(const ArrowArray& array, std::size_t row) {
  return {static_cast<const char*>(array.buffers[2]) + offset(array, row), offset(array, row + 1) - offset(array, row)};
}

Value variant(std::string_view json) {
  if (auto value = sql::parse_variant(json)) return *std::move(value);
  throw Error("UNSUPPORTED_FEATURE", "a VARIANT in the result has no JSON form", {}, "cast it to STRING");
}

// Of a struct, or of a map's entry.
Value fields(const ArrowArray& array, const Type& type, std::size_t row) {
  Value value = Value::of_items({});
  for (std::size_t i = 0; i < type.fields().size(); ++i)
    value.items.push_back(arrow_value(*array.children[i], type.child(i), row));
  return value;
}

Value elements(const ArrowArray& array, const Type& type, std::size_t row) {
  const ArrowArray& all = *array.children[0];
  Value value = Value::of_items({});
  for (std::size_t at = offset(array, row); at < offset(array, row + 1); ++at)
    value.items.push_back(type.is(Kind::map) ? fields(all, type, at) : arrow_value(all, type.child(0), at));
  return value;
}

}  // namespace

std::vector<sql::Field> fields_of(const std::vector<Column>& columns) {
  return sql::mapped(columns,
                     [](const Column& column) { return sql::Field{column.name, sql::parse_type(column.type, 0)}; });
}

Value arrow_value(const ArrowArray& array, const Type& type, std::size_t row) {
  if (type.is(Kind::null) || (array.buffers[0] != nullptr && !bit(array.buffers[0], row))) return {};
  switch (type.kind()) {
    case Kind::boolean:
      return Value::of_boolean(bit(array.buffers[1], row));
    case Kind::int8:
      return Value::of_integer(item<std::int8_t>(array, row));
    case Kind::int16:
      return Value::of_integer(item<std::int16_t>(array, row));
    case Kind::int32:
    case Kind::date:
    case Kind::year_month:
      return Value::of_integer(item<std::int32_t>(array, row));
    case Kind::decimal:
    case Kind::calendar_interval:
      return Value::of_integer(item<sql::Int128>(array, row));
    case Kind::float32:
      return Value::of_real(item<float>(array, row));
    case Kind::float64:
      return Value::of_real(item<double>(array, row));
    case Kind::string:
    case Kind::binary:
      return Value::of_text(std::string(text(array, row)));
    case Kind::variant:
      return variant(text(array, row));
    case Kind::array:
    case Kind::map:
      return elements(array, type, row);
    case Kind::structure:
      return fields(array, type, row);
    default:
      return Value::of_integer(item<std::int64_t>(array, row));
  }
}

}  // namespace rowcall::warehouse
