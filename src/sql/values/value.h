#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <vector>

#include "sql/values/type.h"

namespace rowcall::sql {

using Int128 = __int128;

// One value of a type that is known from elsewhere. Members that the type does not use keep their defaults.
struct Value {
  // Booleans, whole numbers, a decimal's digits, intervals, a date's days and a timestamp's microseconds since 1970
  // UTC.
  Int128 integer = 0;
  double real = 0;
  bool is_null = true;
  std::string text;
  // An array's elements, a struct's fields, or a map's entries, each with two items.
  std::vector<Value> items;

  static Value of_integer(Int128 number) { return {.integer = number, .is_null = false}; }
  static Value of_boolean(bool truth) { return of_integer(truth ? 1 : 0); }
  static Value of_real(double number) { return {.real = number, .is_null = false}; }
  static Value of_text(std::string bytes) { return {.is_null = false, .text = std::move(bytes)}; }
  static Value of_items(std::vector<Value> items) { return {.is_null = false, .items = std::move(items)}; }

  std::int64_t int64() const { return static_cast<std::int64_t>(integer); }
};

// Spark's order for two values of one type: NULL first, NaN last and equal to itself.
std::weak_ordering compare(const Value& left, const Value& right);
struct ValueOrder {
  bool operator()(const Value& left, const Value& right) const { return compare(left, right) < 0; }
};
// Unlike `compare`, it tells -0.0 from 0.0.
bool are_identical(const Value& left, const Value& right);

// Whether an integral type can hold the number.
bool in_range(Int128 number, Kind kind);

// What a cast to STRING gives, in the session's time zone.
std::string to_text(const Value& value, const Type& type);
// As a literal, for messages.
std::string to_sql(const Value& value, const Type& type);
// The form that base/table.h describes.
void append_json(std::string& json, const Value& value, const Type& type);

std::string to_hex(std::string_view bytes);
// With %3A and so on for control characters and for those given.
std::string percent_encoded(std::string_view text, std::string_view special);
// Leaves a % that begins no code.
std::string percent_decoded(std::string_view text);
// Takes an even number of valid digits.
std::string from_hex(std::string_view digits);

}  // namespace rowcall::sql
