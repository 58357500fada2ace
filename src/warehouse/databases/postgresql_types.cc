#include "warehouse/databases/postgresql_types.h"

#include <algorithm>
#include <array>
#include <bit>

#include <boost/endian/conversion.hpp>

#include "sql/values/datetime.h"
#include "sql/values/decimal.h"
#include "warehouse/databases/drivers.h"

namespace rowcall::warehouse {
namespace {

using sql::Int128;
using sql::Kind;
using sql::Type;
using sql::Value;
using Tests = RemoteColumn::Tests;

enum TypeId : unsigned {
  as_text = 0,
  boolean = 16,
  bytea = 17,
  name_type = 19,
  int8 = 20,
  int2 = 21,
  int4 = 23,
  text = 25,
  object_id = 26,
  float4 = 700,
  float8 = 701,
  bpchar = 1042,
  varchar = 1043,
  date = 1082,
  time = 1083,
  timestamp = 1114,
  timestamptz = 1184,
  timetz = 1266,
  bit = 1560,
  numeric = 1700,
};

constexpr auto plain_types = std::to_array<std::pair<TypeId, Kind>>({{boolean, Kind::boolean},
                                                                     {int2, Kind::int16},
                                                                     {int4, Kind::int32},
                                                                     {int8, Kind::int64},
                                                                     {float4, Kind::float32},
                                                                     {float8, Kind::float64},
                                                                     {date, Kind::date},
                                                                     {timestamptz, Kind::timestamp}});

constexpr std::int64_t days_to_2000 = 10'957;
// What Spark makes of infinity: days at the ends of the years 1 and 9999.
constexpr std::int64_t first_day = -719'160, last_day = 2'932'896;

RemoteColumn element_column(std::string name, const PostgresqlType& type, const Source& source, bool holds_utf8) {
  const unsigned oid = type.oid;
  const int size = type.modifier - 4;
  const auto plain = [&](Type spark_type, Tests tests) {
    return RemoteColumn{.name = std::move(name), .type = std::move(spark_type), .tests = tests, .wire = oid};
  };
  if (const auto* found = std::ranges::find(plain_types, oid, &std::pair<TypeId, Kind>::first);
      found != plain_types.end())
    return plain(found->second, Tests::all);
  const Kind local_time = source.flag("preferTimestampNTZ", false) ? Kind::timestamp_ntz : Kind::timestamp;
  RemoteColumn column{name};
  switch (oid) {
    case timestamp:
      return plain(local_time, Tests::all);
    case time:
      return plain(local_time, Tests::none);
    case timetz:
      return plain(Kind::timestamp, Tests::none);
    case bytea:
      return plain(Kind::binary, Tests::none);
    case object_id:
      return plain(Type::decimal(20, 0), Tests::none);
    case numeric:
      // The scale has eleven bits, with a sign.
      column =
          size < 0 ? decimal_column(name, 38, 18) : decimal_column(name, size >> 16, ((size & 0x7FF) ^ 1024) - 1024);
      if (size < 0) column.slack = 1;
      column.wire = numeric;
      return column;
    case bpchar:
      if (size > 0) return {name, Type::padded(size), holds_utf8 ? Tests::equality : Tests::ascii_equality};
      return column;
    case text:
    case varchar:
      column.tests = holds_utf8 ? Tests::bytes : Tests::ascii_equality;
      return column;
    case bit:
      if (type.modifier == 1)
        return {.name = name, .type = Kind::boolean, .selected = "{0}::text::boolean", .wire = boolean};
      column.type = Kind::binary;
      [[fallthrough]];
    default:
      // A cast to text is not always the type's own form, and IS NULL looks inside a composite.
      column.selected = "CASE WHEN num_nulls({0}) = 0 THEN format('%s', {0}) END";
      return column;
  }
}

class Decoder {
 public:
  Decoder(std::string_view bytes, const RemoteColumn& column) : rest_(bytes), column_(column) {}

  void read(const Type& type, Value& value) {
    value.is_null = false;
    if (type.is(Kind::array)) return read_array(type, value);
    switch (column_.wire) {
      case as_text:
      case bytea:
        return void(value.text.assign(rest_));
      case boolean:
        return void(value.integer = take<std::uint8_t>());
      case int2:
        return void(value.integer = take<std::int16_t>());
      case int4:
        return void(value.integer = take<std::int32_t>());
      case int8:
        return void(value.integer = take<std::int64_t>());
      case object_id:
        return void(value.integer = take<std::uint32_t>());
      case float4:
        return void(value.real = std::bit_cast<float>(take<std::uint32_t>()));
      case float8:
        return void(value.real = std::bit_cast<double>(take<std::uint64_t>()));
      case numeric:
        return void(value.integer = read_numeric(type));
      default:
        value.integer = read_time();
    }
  }

 private:
  std::string_view take(std::size_t size) {
    if (size > rest_.size()) throw database_error("it sent a value that is cut short");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }

  template <typename Number>
  Number take() {
    return boost::endian::endian_load<Number, sizeof(Number), boost::endian::order::big>(
        reinterpret_cast<const unsigned char*>(take(sizeof(Number)).data()));
  }

  Int128 read_time() {
    if (column_.wire == date) {
      const auto days = take<std::int32_t>();
      return days == INT32_MAX ? last_day : days == INT32_MIN ? first_day : days + days_to_2000;
    }
    const auto micros = take<std::int64_t>();
    if (column_.wire == time) return micros - micros % 1000;
    if (column_.wire == timetz) return micros / 1000 * 1000 + take<std::int32_t>() * sql::micros_per_second;
    const bool is_infinite = micros == INT64_MAX || micros == INT64_MIN;
    if (is_infinite && column_.type.contains(Kind::timestamp_ntz)) throw unfit_value(column_, "infinity");
    if (micros == INT64_MAX) return (last_day + 1) * sql::micros_per_day - 1000;
    if (micros == INT64_MIN) return sql::Int128{first_day} * sql::micros_per_day;
    const Int128 result = Int128{micros} + Int128{days_to_2000} * sql::micros_per_day;
    if (result >= INT64_MAX) throw unfit_value(column_, "a time too far ahead");
    return result;
  }

  // Its digits are in base 10,000.
  Int128 read_numeric(const Type& type) {
    const int count = take<std::uint16_t>();
    int place = 4 * take<std::int16_t>() + type.scale();
    const int sign = take<std::uint16_t>();
    take(2);
    if (sign > 0x4000) throw unfit_value(column_, sign == 0xC000 ? "NaN" : "infinity");
    const auto too_large = [&] { return unfit_value(column_, "a number with too many whole digits"); };
    Int128 total = 0;
    for (int i = 0; i < count && place >= -4; ++i, place -= 4) {
      const int digit = take<std::uint16_t>();
      if (place < 0) {
        const int unit = static_cast<int>(sql::power_of_ten(-place));
        total += (digit + unit / 2) / unit;
      } else if (digit > 0) {
        if (place >= sql::max_precision || digit >= sql::power_of_ten(sql::max_precision - place)) throw too_large();
        total += digit * sql::power_of_ten(place);
      }
    }
    if (total >= sql::power_of_ten(type.precision())) throw too_large();
    return sign == 0 ? total : -total;
  }

  void read_array(const Type& type, Value& value) {
    const int dimensions = take<std::int32_t>();
    take(4);
    if (!is_read_as(take<std::uint32_t>(), {.wire = column_.wire})) throw database_error("a column's type has changed");
    value.items.clear();
    if (dimensions == 0) return;
    if (dimensions != type.depth() - 1) throw unfit_value(column_, "an array of " + counted(dimensions, "dimension"));
    std::vector<std::uint32_t> sizes(dimensions);
    for (std::uint32_t& size : sizes) size = take<std::uint64_t>() >> 32;
    read_items(type, sizes, value);
  }

  void read_items(const Type& type, std::span<const std::uint32_t> sizes, Value& value) {
    value = Value::of_items({});
    for (std::uint32_t i = 0; i < sizes[0]; ++i) {
      Value& item = value.items.emplace_back();
      if (sizes.size() > 1) {
        read_items(type.child(0), sizes.subspan(1), item);
      } else if (const auto size = take<std::int32_t>(); size >= 0) {
        Decoder(take(size), column_).read(type.child(0), item);
      }
    }
  }

  std::string_view rest_;
  const RemoteColumn& column_;
};

}  // namespace

bool is_known_type(unsigned oid) {
  constexpr unsigned json = 114, uuid = 2950, jsonb = 3802;
  return oid <= json || std::ranges::count(plain_types, oid, &std::pair<TypeId, Kind>::first) > 0 ||
         std::ranges::count(std::array<unsigned, 8>{bpchar, varchar, time, timestamp, bit, numeric, uuid, jsonb}, oid) >
             0;
}

RemoteColumn postgresql_column(std::string name, const PostgresqlType& type, const Source& source, bool holds_utf8) {
  RemoteColumn column = element_column(std::move(name), type, source, holds_utf8);
  if (type.dimensions == 0) return column;
  column.tests = Tests::none;
  if (column.selected != "{0}") column.selected = column.wire == boolean ? "{0}::text::boolean[]" : "{0}::text::text[]";
  for (int i = 0; i < type.dimensions; ++i) column.type = Type::array(column.type);
  return column;
}

bool is_read_as(unsigned oid, const RemoteColumn& column) {
  if (column.type.is(Kind::array)) return !is_known_type(oid);  // Each value names the type of its elements.
  return column.wire == as_text ? oid == text || oid == varchar || oid == bpchar || oid == name_type
                                : oid == column.wire;
}

void decode_postgresql(std::string_view bytes, const RemoteColumn& column, Value& value) {
  Decoder(bytes, column).read(column.type, value);
}

}  // namespace rowcall::warehouse
