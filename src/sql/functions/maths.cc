#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include <fmt/format.h>

#include "sql/functions/registry.h"
#include "sql/values/decimal.h"

namespace rowcall::sql {
namespace {

template <double (*Compute)(double)>
Value real(const Inputs& in) {
  return Value::of_real(Compute(in[0].real));
}

template <double (*Compute)(double)>
Value logarithm(const Inputs& in) {
  return in[0].real <= 0 ? Value{} : Value::of_real(Compute(in[0].real));
}

Value logarithm_to_base(const Inputs& in) {
  if (std::ranges::any_of(in.values, [](const Value& value) { return value.real <= 0; })) return {};
  return Value::of_real(in.size() == 1 ? std::log(in[0].real) : std::log(in[1].real) / std::log(in[0].real));
}

// Java's differs from C's only for a base of 1 or -1.
Value power(const Inputs& in) {
  const bool is_undefined = std::abs(in[0].real) == 1 && !std::isfinite(in[1].real);
  return Value::of_real(is_undefined ? std::nan("") : std::pow(in[0].real, in[1].real));
}

// Spark rounds a double by the digits that it prints, so 2.675 becomes 2.68.
template <bool ToEven>
Value round_number(const Inputs& in) {
  const Type& type = in.types[0];
  if (!std::isfinite(in[0].real)) return in[0];
  Digits number =
      type.is_floating() ? Digits::of(in[0].real) : *Digits::parse(decimal_text(in[0].integer, type.scale()));
  const std::int64_t scale = in.size() > 1 ? in[1].int64() : 0;
  const std::int64_t kept = number.whole_digits() + scale;
  if (ToEven && kept >= 0 && number.digits.find_last_not_of('0') == static_cast<std::size_t>(kept) &&
      number.digits[kept] == '5' && (kept == 0 || number.digits[kept - 1] % 2 == 0)) {
    number.digits[kept] = '4';
  }
  number.round(scale);
  if (type.is_floating()) return Value::of_real(number.to_real(type.kind()) + 0.0);
  const auto result = number.to_decimal(type.is_integral() ? Type::decimal(max_precision, 0) : in.result);
  if (result && (!type.is_integral() || in_range(*result, type.kind()))) return Value::of_integer(*result);
  throw Error(type.is_integral() ? "ARITHMETIC_OVERFLOW" : "NUMERIC_VALUE_OUT_OF_RANGE",
              fmt::format("The rounded value does not fit in {}.", to_string(in.result)));
}

template <bool ToEven>
TermPtr rounding(Call& call) {
  Type type = call.type(0);
  const std::int64_t scale = call.size() > 1 ? call.constant(1).int64() : 0;
  if (type.is(Kind::decimal)) {
    const int kept = static_cast<int>(std::clamp<std::int64_t>(scale, 0, type.scale()));
    const std::int64_t precision = std::max<std::int64_t>(type.precision() - type.scale() + 1 + kept, 1 - scale);
    type = Type::decimal(static_cast<int>(std::min<std::int64_t>(precision, max_precision)), kept);
  }
  return call.run(type, round_number<ToEven>);
}

template <bool Up>
Value round_to_whole(const Inputs& in) {
  if (in.types[0].is_floating()) {
    const double whole = Up ? std::ceil(in[0].real) : std::floor(in[0].real);
    if (std::isnan(whole)) return Value::of_integer(0);
    return Value::of_integer(std::min<Int128>(static_cast<Int128>(std::clamp(whole, -0x1p63, 0x1p63)),
                                              std::numeric_limits<std::int64_t>::max()));
  }
  const Int128 unit = power_of_ten(in.types[0].scale());
  const Int128 rest = in[0].integer % unit;
  return Value::of_integer(in[0].integer / unit + (Up && rest > 0 ? 1 : 0) - (!Up && rest < 0 ? 1 : 0));
}

template <bool Up>
TermPtr whole_rounding(Call& call) {
  if (call.size() > 1) throw unsupported(call.offset, call.name + " with a scale");
  const Type& type = call.type(0);
  if (!type.is(Kind::decimal)) return call.run(Kind::int64, round_to_whole<Up>);
  return type.scale() == 0 ? call[0]
                           : call.run(Type::decimal(type.precision() - type.scale() + 1, 0), round_to_whole<Up>);
}

TermPtr random_value(Call& call) {
  if (call.size() > 0) throw unsupported(call.offset, call.name + " with a seed");
  Term term = Sql(call.function->native)
                  .draft(Term::Form::scalar, call.name == "uuid" ? Kind::string : Kind::float64, call.offset);
  term.is_volatile = true;
  return finish(std::move(term));
}

}  // namespace

Functions maths_functions() {
  using std::numbers::pi;
  return {
      {.names = "round", .signature = "number int?", .bind = rounding<false>, .shown_defaults = "0"},
      {.names = "bround", .signature = "number int?", .bind = rounding<true>, .shown_defaults = "0"},
      {.names = "floor", .signature = "number int?", .bind = whole_rounding<false>},
      {.names = "ceil ceiling", .signature = "number int?", .bind = whole_rounding<true>},
      {"sign signum", "double -> double",
       [](const Inputs& in) {
         return in[0].real > 0 || in[0].real < 0 ? Value::of_real(std::copysign(1, in[0].real)) : in[0];
       }},
      {"sqrt", "double -> double", real<std::sqrt>},
      {"cbrt", "double -> double", real<std::cbrt>},
      {"exp", "double -> double", real<std::exp>},
      {"power pow", "double double -> double", power},
      {"ln", "double -> double", logarithm<std::log>},
      {"log10", "double -> double", logarithm<std::log10>},
      {"log2", "double -> double",
       [](const Inputs& in) {
         return in[0].real <= 0 ? Value{} : Value::of_real(std::log(in[0].real) / std::numbers::ln2);
       }},
      {"log", "double double? -> double", logarithm_to_base},
      {"sin", "double -> double", real<std::sin>},
      {"cos", "double -> double", real<std::cos>},
      {"tan", "double -> double", real<std::tan>},
      {"asin", "double -> double", real<std::asin>},
      {"acos", "double -> double", real<std::acos>},
      {"atan", "double -> double", real<std::atan>},
      {"atan2", "double double -> double",
       [](const Inputs& in) { return Value::of_real(std::atan2(in[0].real + 0.0, in[1].real + 0.0)); }},
      {"degrees", "double -> double", [](const Inputs& in) { return Value::of_real(in[0].real * (180 / pi)); }},
      {"radians", "double -> double", [](const Inputs& in) { return Value::of_real(in[0].real * (pi / 180)); }},
      {"pi", "-> double", [](const Inputs&) { return Value::of_real(pi); }},
      {"e", "-> double", [](const Inputs&) { return Value::of_real(std::numbers::e); }},
      {.names = "rand random", .signature = "any?", .native = "random()", .bind = random_value},
      {.names = "uuid", .signature = "any?", .native = "CAST(uuid() AS VARCHAR)", .bind = random_value},
  };
}

}  // namespace rowcall::sql
