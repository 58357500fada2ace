#include "warehouse/duckdb/vectors.h"

#include <array>
#include <cstring>

#include "base/error.h"
#include "sql/terms/lowering.h"

namespace rowcall::warehouse {
namespace {

using sql::Kind;
using sql::Type;
using sql::Value;

duckdb_type type_id(const Type& type) {
  constexpr std::array by_kind{DUCKDB_TYPE_BOOLEAN,   DUCKDB_TYPE_BOOLEAN,   DUCKDB_TYPE_TINYINT, DUCKDB_TYPE_SMALLINT,
                               DUCKDB_TYPE_INTEGER,   DUCKDB_TYPE_BIGINT,    DUCKDB_TYPE_DECIMAL, DUCKDB_TYPE_FLOAT,
                               DUCKDB_TYPE_DOUBLE,    DUCKDB_TYPE_VARCHAR,   DUCKDB_TYPE_BLOB,    DUCKDB_TYPE_DATE,
                               DUCKDB_TYPE_TIMESTAMP, DUCKDB_TYPE_TIMESTAMP, DUCKDB_TYPE_INTEGER, DUCKDB_TYPE_BIGINT,
                               DUCKDB_TYPE_HUGEINT,   DUCKDB_TYPE_VARCHAR,   DUCKDB_TYPE_LIST,    DUCKDB_TYPE_MAP,
                               DUCKDB_TYPE_STRUCT};
  return by_kind.at(static_cast<std::size_t>(type.kind()));
}

// A map is a list of structs of a key and a value.
Type item_type(const Type& list) {
  return list.is(Kind::map) ? Type::nested(Kind::structure, list.fields()) : list.child(0);
}

// Calls `use` with a zero of the integer type that holds values of `type`.
template <typename Use>
void with_integer_type(const Type& type, Use use) {
  const int digits = type.is(Kind::decimal) ? type.precision() : 0;
  if (type.kind() <= Kind::int8) return use(std::int8_t{});
  if (type.is(Kind::int16) || (digits > 0 && digits <= 4)) return use(std::int16_t{});
  if (type.is(Kind::int32) || type.is(Kind::date) || type.is(Kind::year_month) || (digits > 0 && digits <= 9))
    return use(std::int32_t{});
  return digits <= 18 && !type.is(Kind::calendar_interval) ? use(std::int64_t{}) : use(sql::Int128{});
}

// DuckDB aligns its 128-bit numbers to only eight bytes.
template <typename Item>
Item load(const void* data, idx_t row) {
  Item item;
  std::memcpy(&item, static_cast<const char*>(data) + row * sizeof item, sizeof item);
  return item;
}

template <typename Item>
void store(duckdb_vector vector, idx_t row, Item item) {
  std::memcpy(static_cast<char*>(duckdb_vector_get_data(vector)) + row * sizeof item, &item, sizeof item);
}

void write_list(duckdb_vector vector, const Type& type, idx_t row, const std::vector<Value>& items) {
  const idx_t start = duckdb_list_vector_get_size(vector);
  if (duckdb_list_vector_reserve(vector, start + items.size()) != DuckDBSuccess) throw std::bad_alloc();
  duckdb_list_vector_set_size(vector, start + items.size());
  store(vector, row, duckdb_list_entry{start, items.size()});
  const Type each = item_type(type);
  for (std::size_t i = 0; i < items.size(); ++i)
    write_value(duckdb_list_vector_get_child(vector), each, start + i, items[i]);
}

}  // namespace

TypeHandle logical_type(const Type& type) {
  if (type.is(Kind::decimal)) return TypeHandle(duckdb_create_decimal_type(type.precision(), type.scale()));
  if (!type.is_nested()) return TypeHandle(duckdb_create_logical_type(type_id(type)));
  NumberedTypes parts(type.fields(), 'f');
  if (type.is(Kind::array)) return TypeHandle(duckdb_create_list_type(parts.types()[0]));
  if (type.is(Kind::map)) return TypeHandle(duckdb_create_map_type(parts.types()[0], parts.types()[1]));
  return TypeHandle(duckdb_create_struct_type(parts.types(), parts.names(), type.fields().size()));
}

NumberedTypes::NumberedTypes(const std::vector<sql::Field>& fields, char prefix) {
  owned_names_.reserve(fields.size());
  for (const sql::Field& field : fields) {
    names_.push_back(owned_names_.emplace_back(prefix + std::to_string(types_.size())).c_str());
    types_.push_back(owned_types_.emplace_back(logical_type(field.type)).get());
  }
}

void check_type(duckdb_vector vector, const Type& type) {
  const TypeHandle held(duckdb_vector_get_column_type(vector));
  if (duckdb_get_type_id(held.get()) != type_id(type) || duckdb_decimal_width(held.get()) != type.precision() ||
      duckdb_decimal_scale(held.get()) != type.scale()) {
    throw Error("INTERNAL_ERROR", "A value that should be " + to_string(type) + " was computed as another type.");
  }
}

VectorReader::VectorReader(duckdb_vector vector, const Type& type)
    : type_(type), data_(duckdb_vector_get_data(vector)), validity_(duckdb_vector_get_validity(vector)) {
  check_type(vector, type);
  if (type.is(Kind::structure)) {
    for (const sql::Field& field : type.fields())
      children_.emplace_back(duckdb_struct_vector_get_child(vector, children_.size()), field.type);
  } else if (type.is_nested()) {
    children_.emplace_back(duckdb_list_vector_get_child(vector), item_type(type));
  }
}

void VectorReader::read(idx_t row, Value& value) const {
  if (validity_ != nullptr && (validity_[row / 64] >> (row % 64) & 1) == 0) {
    value = {};
    return;
  }
  value.is_null = false;
  switch (type_.kind()) {
    case Kind::float32:
      value.real = load<float>(data_, row);
      break;
    case Kind::float64:
      value.real = load<double>(data_, row);
      break;
    case Kind::string:
    case Kind::variant:
    case Kind::binary: {
      auto* string = static_cast<duckdb_string_t*>(data_) + row;
      value.text.assign(duckdb_string_t_data(string), duckdb_string_t_length(*string));
      break;
    }
    case Kind::structure:
      value.items.resize(children_.size());
      for (std::size_t i = 0; i < children_.size(); ++i) children_[i].read(row, value.items[i]);
      break;
    case Kind::array:
    case Kind::map: {
      const auto list = load<duckdb_list_entry>(data_, row);
      value.items.resize(list.length);
      for (idx_t i = 0; i < list.length; ++i) children_[0].read(list.offset + i, value.items[i]);
      break;
    }
    default:
      with_integer_type(type_,
                        [&]<typename Integer>(Integer) { value.integer = sql::Int128{load<Integer>(data_, row)}; });
  }
}

void write_value(duckdb_vector vector, const Type& type, idx_t row, const Value& value) {
  if (value.is_null) {
    duckdb_vector_ensure_validity_writable(vector);
    duckdb_validity_set_row_invalid(duckdb_vector_get_validity(vector), row);
    if (!type.is_nested()) return;
  }
  switch (type.kind()) {
    case Kind::float32:
      store(vector, row, static_cast<float>(value.real));
      break;
    case Kind::float64:
      store(vector, row, value.real);
      break;
    case Kind::string:
    case Kind::variant:
    case Kind::binary:
      duckdb_vector_assign_string_element_len(vector, row, value.text.data(), value.text.size());
      break;
    case Kind::structure:
      // The fields of a NULL struct must be NULL too.
      for (std::size_t i = 0; i < type.fields().size(); ++i) {
        write_value(duckdb_struct_vector_get_child(vector, i), type.child(i), row,
                    value.is_null ? value : value.items[i]);
      }
      break;
    case Kind::array:
    case Kind::map:
      write_list(vector, type, row, value.items);
      break;
    default:
      if (type.is_datetime()) sql::check_finite_time(value, type);
      with_integer_type(type,
                        [&]<typename Integer>(Integer) { store(vector, row, static_cast<Integer>(value.integer)); });
  }
}

}  // namespace rowcall::warehouse
