// format_string and format_number, which follow Java's Formatter and DecimalFormat.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "sql/functions/characters.h"
#include "sql/functions/groups.h"
#include "sql/values/decimal.h"

namespace rowcall::sql {
namespace {

struct Plain {
  std::string whole;  // Empty for zero.
  std::string fraction;
};

// The digits around the point, of a number that has no more than `scale` after it.
Plain plain_digits(const Digits& number, std::int64_t scale) {
  std::string digits = number.digits;
  if (!digits.empty()) digits.append(number.exponent + scale, '0');
  digits.insert(0, std::max<std::int64_t>(scale - std::ssize(digits), 0), '0');
  return {digits.substr(0, digits.size() - scale), digits.substr(digits.size() - scale)};
}

std::string grouped(std::string digits, std::int64_t size) {
  for (std::int64_t place = std::ssize(digits) - size; size > 0 && place > 0; place -= size) digits.insert(place, ",");
  return digits;
}

Error invalid_format(std::string message) { return {"INVALID_FORMAT", std::move(message)}; }

// One of format_string's places, such as %-8.2f.
struct Specifier {
  std::string index;
  std::string flags;
  std::int64_t width = 0;
  std::optional<std::int64_t> precision;
  char conversion = 0;  // In lower case.
  bool is_upper = false;

  bool has(char flag) const { return flags.find(flag) != std::string::npos; }
};

Specifier take_specifier(std::string_view& rest) {
  static const RE2 grammar(R"(%(?:([1-9]\d{0,8})\$)?([-#+ 0,(<]*)(\d{0,9})(?:\.(\d{1,9}))?([a-zA-Z%]))");
  Specifier place;
  std::string width;
  std::string precision;
  char letter = 0;
  absl::string_view text = rest;
  if (!RE2::Consume(&text, grammar, &place.index, &place.flags, &width, &precision, &letter))
    throw invalid_format(fmt::format("format_string cannot read '{}'.", first_characters(rest, 20)));
  rest = text;
  place.width = parse_integer(width).value_or(0);
  place.precision = parse_integer(precision);
  place.conversion = static_cast<char>(letter | 0x20);
  place.is_upper = letter != place.conversion;
  check_made_size(std::max(place.width, place.precision.value_or(0)));
  if ((place.has('-') && place.has('0')) || (place.has('+') && place.has(' ')) ||
      ((place.has('-') || place.has('0')) && place.width == 0))
    throw invalid_format(fmt::format("format_string cannot use the flags '{}' like this.", place.flags));
  return place;
}

std::string with_sign(const Specifier& place, bool negative, const std::string& digits, bool pads = true) {
  const std::string before = negative ? (place.has('(') ? "(" : "-") : place.has('+') ? "+" : place.has(' ') ? " " : "";
  const std::string after = before == "(" ? ")" : "";
  const std::int64_t missing = pads && place.has('0') ? place.width - std::ssize(before + digits + after) : 0;
  return before + std::string(std::max<std::int64_t>(missing, 0), '0') + digits + after;
}

std::string whole_text(const Specifier& place, const Value& value, const Type& type) {
  if (place.conversion == 'd') {
    const std::string digits = fmt::to_string(value.integer < 0 ? -value.integer : value.integer);
    return with_sign(place, value.integer < 0, grouped(digits, place.has(',') ? 3 : 0));
  }
  const int width = 8 << (static_cast<int>(type.kind()) - static_cast<int>(Kind::int8));
  const Int128 bits = value.integer & ((Int128{1} << width) - 1);
  return with_sign(place, false, place.conversion == 'x' ? fmt::format("{:x}", bits) : fmt::format("{:o}", bits));
}

// Java rounds the digits that it would print, so 1.005 becomes 1.01.
std::string real_text(const Specifier& place, double real) {
  if (std::isnan(real)) return "NaN";
  if (std::isinf(real)) return with_sign(place, real < 0, "Infinity", false);
  const std::int64_t scale = place.precision.value_or(6);
  Digits number = Digits::of(real);
  std::int64_t exponent = 0;
  if (place.conversion == 'e' && real != 0) {
    number.round(scale + 1 - number.whole_digits());
    exponent = number.whole_digits() - 1;
    number.exponent -= exponent;
  }
  number.round(scale);
  const auto [whole, fraction] = plain_digits(number, scale);
  std::string text = grouped(whole.empty() ? "0" : whole, place.has(',') ? 3 : 0) + (scale > 0 ? "." : "") + fraction;
  if (place.conversion == 'e') text += fmt::format("e{:+03}", exponent);
  return with_sign(place, number.negative, text);
}

std::string converted(const Specifier& place, const Value& value, const Type& type) {
  const auto allows = [&](std::string_view conversions, std::string_view flags) {
    return conversions.find(place.conversion) != std::string_view::npos &&
           place.flags.find_first_not_of(flags) == std::string::npos;
  };
  const auto cut = [&](const std::string& text) {
    return text.substr(0, prefix_size(text, place.precision.value_or(std::ssize(text))));
  };
  const bool is_whole = !place.precision && ((allows("d", "<-+ 0,(") && !place.is_upper) || allows("xo", "<-0"));
  const bool is_real = (allows("f", "<-+ 0,(") && !place.is_upper) || allows("e", "<-+ 0(");
  if (allows("b", "<-")) return cut(value.is_null || (type.is(Kind::boolean) && value.integer == 0) ? "false" : "true");
  if (value.is_null && (is_whole || is_real || allows("sc", "<-"))) return cut("null");
  if (allows("s", "<-") && type.is(Kind::decimal)) return cut(java_decimal_text(value.integer, type.scale()));
  // Spark hands Java a date or a timestamp as a number.
  if (allows("s", "<-") && type.kind() <= Kind::string) return cut(to_text(value, type));
  if (is_whole && type.is_integral()) return whole_text(place, value, type);
  if (is_real && type.is_floating()) return real_text(place, value.real);
  if (allows("c", "<-") && !place.precision && type.is(Kind::int32) && value.integer >= 0 && value.integer < 0x80)
    return {static_cast<char>(value.integer)};
  throw unsupported(
      0, fmt::format("%{}{} for a value of type {} in format_string", place.flags, place.conversion, to_string(type)),
      "%d takes a whole number, %f a DOUBLE and %s a STRING.");
}

Value format_string(const Inputs& in) {
  if (in[0].is_null) return {};
  std::string result;
  std::size_t counted = 0;
  std::size_t index = 0;
  for (std::string_view rest = in[0].text; !rest.empty();) {
    const bool is_escape = rest.starts_with("%%") || rest.starts_with("%n");
    if (rest[0] != '%' || is_escape) {
      result += rest.starts_with("%n") ? '\n' : rest[0];
      rest.remove_prefix(is_escape ? 2 : 1);
      continue;
    }
    const Specifier place = take_specifier(rest);
    if (!place.has('<')) index = place.index.empty() ? ++counted : *parse_integer(place.index);
    if (index == 0 || index >= in.size()) throw invalid_format("format_string has more places than values.");
    std::string shown = converted(place, in[index], in.types[index]);
    if (place.is_upper) shown = in_upper_case(shown);
    const std::string padding(std::max<std::int64_t>(place.width - java_length(shown), 0), ' ');
    result += place.has('-') ? shown + padding : padding + shown;
    check_made_size(result.size());
  }
  return Value::of_text(std::move(result));
}

// A pattern such as $#,##0.00.
struct Layout {
  std::string prefix;
  std::string suffix;
  std::string negative_prefix = "-";
  std::string negative_suffix;
  std::int64_t least_whole = 1;
  std::int64_t group = 3;
  std::int64_t least_fraction = 0;
  std::int64_t most_fraction = 0;
  bool is_percentage = false;
};

Layout read_layout(const std::string& pattern) {
  static const RE2 grammar(
      fmt::format(R"(({0})([#,]*[0,]*)(?:\.(0*)(#*))?({0})(?:;({0})[#0,.]+({0}))?)", "[^#0-9,.;'E¤‰]*"));
  Layout layout;
  if (pattern.empty()) return layout;
  std::string whole;
  std::string zeros;
  std::string hashes;
  if (!RE2::FullMatch(pattern, grammar, &layout.prefix, &whole, &zeros, &hashes, &layout.suffix,
                      &layout.negative_prefix, &layout.negative_suffix) ||
      whole.ends_with(',') || (zeros + hashes).empty() != (pattern.find('.') == std::string::npos) ||
      (whole + zeros + hashes).empty()) {
    throw unsupported(0, fmt::format("the pattern '{}' in format_number", first_characters(pattern, 100)));
  }
  if (pattern.find(';') == std::string::npos ||
      (layout.negative_prefix == layout.prefix && layout.negative_suffix == layout.suffix)) {
    layout.negative_prefix = "-" + layout.prefix;
    layout.negative_suffix = layout.suffix;
  }
  layout.least_whole = std::ranges::count(whole, '0');
  layout.group = whole.find(',') == std::string::npos ? 0 : std::ssize(whole.substr(whole.rfind(',') + 1));
  layout.least_fraction = std::ssize(zeros);
  layout.most_fraction = std::ssize(zeros + hashes);
  // Java reads #.## as #0.##, and .## as .0#.
  if (layout.least_whole == 0 && zeros.empty() && !hashes.empty())
    (whole.empty() ? layout.least_fraction : layout.least_whole) = 1;
  layout.is_percentage = (layout.prefix + layout.suffix).find('%') != std::string::npos;
  return layout;
}

// Half to even. A double is rounded by its exact value, but shows no more digits than it prints.
Digits rounded(const Value& value, const Type& type, const Layout& layout) {
  const std::int64_t scale = layout.most_fraction;
  if (type.is_floating()) {
    const double real = value.real * (layout.is_percentage ? 100 : 1);
    const Digits shortest = Digits::of(real);
    return -shortest.exponent <= scale ? shortest : *Digits::parse(fmt::format("{:.{}f}", real, scale));
  }
  Digits number = *Digits::parse(decimal_text(value.integer, type.scale()));
  number.exponent += layout.is_percentage ? 2 : 0;
  number.round_to_even(scale);
  return number;
}

Value format_number(const Inputs& in) {
  constexpr std::int64_t scale_limit = 340;
  if (in[1].integer < 0) return {};
  if (in[1].integer > scale_limit)
    throw unsupported(0, fmt::format("format_number with over {} decimal places", scale_limit));
  if (std::isnan(in[0].real)) return Value::of_text("NaN");
  const Layout layout = in.types[1].is(Kind::string)
                            ? read_layout(in[1].text)
                            : Layout{.least_fraction = in[1].int64(), .most_fraction = in[1].int64()};
  std::string text = "∞";
  if (std::isfinite(in[0].real * (layout.is_percentage ? 100 : 1))) {
    auto [whole, fraction] = plain_digits(rounded(in[0], in.types[0], layout), layout.most_fraction);
    while (std::ssize(fraction) > layout.least_fraction && fraction.ends_with('0')) fraction.pop_back();
    whole.insert(
        0, std::max<std::int64_t>(layout.least_whole - std::ssize(whole), whole.empty() && fraction.empty() ? 1 : 0),
        '0');
    text = grouped(whole, layout.group) + (fraction.empty() ? "" : ".") + fraction;
  }
  const bool negative = in[0].integer < 0 || std::signbit(in[0].real);
  return Value::of_text(negative ? layout.negative_prefix + text + layout.negative_suffix
                                 : layout.prefix + text + layout.suffix);
}

BoundPtr bind_format_number(Call& call) {
  if (!call.type(0).is_numeric() && !call.type(0).is(Kind::null)) throw call.wrong_type(0, "a number");
  if (!call.type(1).is(Kind::string)) call.convert(1, Kind::int32);
  return call.run(Kind::string, format_number);
}

}  // namespace

Functions format_functions() {
  return {
      {"format_string printf", "string any* -> string", format_string, {.nulls = Nulls::seen}},
      {"format_number", "any any", bind_format_number},
  };
}

}  // namespace rowcall::sql
