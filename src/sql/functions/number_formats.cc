// to_char and to_number, with formats such as S$9,999.00.
#include <algorithm>

#include <fmt/format.h>
#include <re2/re2.h>

#include "base/text.h"
#include "sql/functions/groups.h"
#include "sql/values/cast.h"
#include "sql/values/decimal.h"
#include "sql/values/scanning.h"

namespace rowcall::sql {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
std::int64_t digit_count(std::string_view text) { return std::ranges::count_if(text, is_digit); }

struct NumberFormat {
  std::string leading_sign;  // S, MI or nothing.
  std::string dollar;
  std::string whole;  // Digits and commas.
  std::string point;
  std::string fraction;
  std::string trailing_sign;  // S, MI, PR or nothing.

  Type type() const {
    return Type::decimal(static_cast<int>(digit_count(whole) + std::ssize(fraction)),
                         static_cast<int>(fraction.size()));
  }
};

NumberFormat read_format(std::string_view written) {
  static const RE2 grammar(R"((S|MI|)(\$?)((?:[09]+(?:,[09]+)*)?)(\.?)([09]*)(S|MI|PR|))");
  std::string text = to_upper(written);
  std::ranges::replace(text, 'G', ',');
  std::ranges::replace(text, 'D', '.');
  NumberFormat format;
  if (RE2::FullMatch(text, grammar, &format.leading_sign, &format.dollar, &format.whole, &format.point,
                     &format.fraction, &format.trailing_sign) &&
      digit_count(text) > 0 && digit_count(text) <= max_precision &&
      (format.leading_sign.empty() || format.trailing_sign.empty())) {
    return format;
  }
  throw Error("INVALID_FORMAT", fmt::format("'{}' is not a number format.", first_characters(written, 100)), {},
              "Write up to 38 digits with at most one sign, as in S$9,999.00.");
}

const NumberFormat& format_of(const Value& written) {
  thread_local std::optional<std::pair<std::string, NumberFormat>> last;  // The format is a constant.
  if (!last || last->first != written.text) last.emplace(written.text, read_format(written.text));
  return last->second;
}

// Signs stay next to the digits, so a space goes before them.
void append_space(std::string& text) {
  text.insert(text.size() - (text.ends_with('+') || text.ends_with('-') || text.ends_with('<') ? 1 : 0), " ");
}

void append_whole(std::string& text, std::string_view places, std::string digits) {
  digits.insert(0, digit_count(places) - digits.size(), ' ');
  std::size_t next = 0;
  bool pads = places.starts_with('0');
  for (std::size_t i = 0; i < places.size(); ++i) {
    if (places[i] == ',') pads = places[i + 1] == '0';
    const char shown = places[i] != ',' ? digits[next++] : is_digit(text.back()) ? ',' : ' ';
    if (shown != ' ' || (pads && places[i] != ',')) {
      text += shown == ' ' ? '0' : shown;
    } else {
      append_space(text);
    }
  }
}

Value write_number(const Inputs& in) {
  const NumberFormat& format = format_of(in[1]);
  const bool negative = in[0].integer < 0;
  const std::string all = decimal_text(negative ? -in[0].integer : in[0].integer, in.types[0].scale());
  std::string whole = all.substr(0, all.find('.'));
  std::string fraction = all.substr(std::min(whole.size() + 1, all.size()));
  whole.erase(0, whole.find_first_not_of('0'));
  fraction.resize(fraction.find_last_not_of('0') + 1);
  if (std::ssize(whole) > digit_count(format.whole) || fraction.size() > format.fraction.size()) {
    whole.assign(digit_count(format.whole), '#');
    fraction.assign(format.fraction.size(), '#');
  }
  fraction.resize(format.fraction.size(), '0');

  const auto sign = [&](std::string_view kind) { return kind.empty() ? "" : negative ? "-" : kind == "S" ? "+" : " "; };
  const bool has_brackets = format.trailing_sign == "PR";
  std::string text = (has_brackets && negative ? "<" : sign(format.leading_sign)) + format.dollar;
  append_whole(text, format.whole, whole);
  if (!format.point.empty()) {
    if (text.ends_with(' ')) text.back() = '0';
    text += fraction.empty() ? " " : "." + fraction;
  }
  const std::string ending = has_brackets ? (negative ? ">" : "  ") : sign(format.trailing_sign);
  text.insert(text.find_last_not_of(' ') + 1, ending);
  return Value::of_text(text.empty() || text == "+" || text == "-" ? "0" : text);
}

class NumberReader {
 public:
  explicit NumberReader(std::string_view text) : rest_(text) {}

  std::optional<std::string> read(const NumberFormat& format) {
    const bool has_bracket = format.trailing_sign == "PR" && take('<');
    bool negative = has_bracket || sign(format.leading_sign);
    if (!format.dollar.empty() && !take('$')) return std::nullopt;
    if (!format.whole.empty() && !digits(format.whole, true)) return std::nullopt;
    number_ += '.';
    const bool has_point = !format.point.empty() && take('.');
    if (has_point && !format.fraction.empty() && !digits(format.fraction, false)) return std::nullopt;
    negative = sign(format.trailing_sign) || negative;
    if ((has_bracket && !take('>')) || !rest_.empty() || number_ == ".") return std::nullopt;
    return (negative ? "-" : "") + number_;
  }

 private:
  bool take(char expected) { return sql::take(rest_, expected); }

  // True for a minus.
  bool sign(std::string_view kind) { return !(kind == "S" && take('+')) && (kind == "S" || kind == "MI") && take('-'); }

  // Groups are matched from the right. A group of the format that begins with 0 must be full.
  bool digits(std::string_view places, bool is_whole) {
    std::string found(rest_.substr(0, rest_.find_first_not_of("0123456789, \t\r\n")));
    rest_.remove_prefix(found.size());
    std::erase_if(found, [](char c) { return c <= ' '; });
    std::vector<std::string> groups = split(found, ',');
    const std::vector<std::string> wanted = split(places, ',');
    if (groups.size() > wanted.size()) return false;
    groups.insert(groups.begin(), wanted.size() - groups.size(), "");
    number_ += join(groups, "");
    return std::ranges::equal(groups, wanted, [&](const std::string& group, const std::string& room) {
      return is_whole && room[0] == '0' ? group.size() == room.size() : group.size() <= room.size();
    });
  }

  std::string_view rest_;
  std::string number_;
};

template <bool Tries>
Value read_number(const Inputs& in) {
  if (const auto number = NumberReader(in[0].text).read(format_of(in[1])))
    return cast_value(Value::of_text(*number), Kind::string, in.result);
  if (Tries) return {};
  throw Error(
      "INVALID_FORMAT.MISMATCH_INPUT",
      fmt::format("The text {} does not fit the format {}.", to_sql(in[0], Kind::string), to_sql(in[1], Kind::string)),
      {}, "Use try_to_number to get NULL instead.");
}

template <bool Tries>
BoundPtr to_number(Call& call) {
  if (call.constant(1).is_null) return literal(Type::decimal(10, 0), {});
  return call.run(read_format(call.constant(1).text).type(), read_number<Tries>);
}

BoundPtr to_char(Call& call) {
  if (call.type(0).is_datetime()) return call.other("date_format", call.arguments);
  const std::string format = to_lower(call.constant(1).text);
  if (call.type(0).is(Kind::binary)) {
    if (format == "hex" || format == "base64") return call.other(format, {call[0]});
    if (format == "utf-8") return call.other("decode", call.arguments);
    throw Fault(call.offset, "INVALID_PARAMETER_VALUE.BINARY_FORMAT",
                "The format of bytes is 'hex', 'base64' or 'utf-8'.");
  }
  if (!call.constant(1).is_null) read_format(format);
  call.convert(0, implicit_decimal(call.type(0)));
  return call.run(Kind::string, write_number);
}

}  // namespace

Functions number_format_functions() {
  return {
      {"to_char to_varchar", "any string", to_char},
      {"to_number", "string string", to_number<false>},
      {"try_to_number", "string string", to_number<true>},
  };
}

}  // namespace rowcall::sql
