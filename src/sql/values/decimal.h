#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sql/values/value.h"

// Exact decimal arithmetic. Results are rounded half away from zero, and are absent if their type cannot hold them.
namespace rowcall::sql {

struct Decimal {
  Int128 unscaled;
  int scale;
};

Int128 power_of_ten(int exponent);
std::string decimal_text(Int128 unscaled, int scale);
// Java writes a number below a millionth with an exponent, as in 1.0E-8 and 0E-18.
std::string java_decimal_text(Int128 unscaled, int scale);

std::optional<Int128> rescale(Decimal number, const Type& result);
std::optional<Int128> add(Decimal left, Decimal right, const Type& result);
std::optional<Int128> multiply(Decimal left, Decimal right, const Type& result);
std::optional<Int128> divide(Decimal left, Decimal right, const Type& result);

// A number of any size: `digits` times ten to the `exponent`.
struct Digits {
  bool negative = false;
  std::string digits;  // With no leading zero, so empty for zero.
  std::int64_t exponent = 0;

  // Reads the whole text, as in -1.5e3.
  static std::optional<Digits> parse(std::string_view text);
  // The fewest digits that read back as this finite number.
  static Digits of(double number);

  std::int64_t whole_digits() const { return static_cast<std::int64_t>(digits.size()) + exponent; }
  void round(std::int64_t scale);
  void round_to_even(std::int64_t scale);
  std::optional<Int128> to_decimal(const Type& type) const;
  double to_real(Kind kind) const;
};

}  // namespace rowcall::sql
