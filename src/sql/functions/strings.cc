#include <algorithm>
#include <limits>

#include <fmt/ranges.h>
#include <utf8proc.h>

#include "base/text.h"
#include "sql/functions/characters.h"
#include "sql/functions/groups.h"

namespace rowcall::sql {
namespace {

Value text(std::string_view bytes) { return Value::of_text(std::string(bytes)); }

Value slice(const Inputs& in, std::int64_t position, std::int64_t length) {
  const bool is_binary = in.types[0].is(Kind::binary);
  const std::string_view whole = in[0].text;
  const std::int64_t start = position > 0    ? position - 1
                             : position == 0 ? 0
                                             : (is_binary ? std::ssize(whole) : character_count(whole)) + position;
  const auto size_of = [&](std::int64_t count) {
    return is_binary ? static_cast<std::size_t>(std::clamp<std::int64_t>(count, 0, std::ssize(whole)))
                     : prefix_size(whole, count);
  };
  const std::size_t begin = size_of(start);
  return text(whole.substr(begin, std::max(size_of(start + length), begin) - begin));
}

Value substring(const Inputs& in) {
  return slice(in, in[1].int64(), in.size() > 2 ? in[2].int64() : std::numeric_limits<int>::max());
}

// DuckDB agrees where the position and the length are constants that count from the start.
BoundPtr bind_substring(Call& call) {
  const auto is_at_least = [&](std::size_t index, int least) {
    return index >= call.size() ||
           (call[index]->is_literal() && !call[index]->is_null() && call[index]->value().integer >= least);
  };
  if (call.type(0).is(Kind::binary) || !is_at_least(1, 1) || !is_at_least(2, 0))
    return call.run(call.type(0), substring);
  return native(call.offset, Kind::string, call.size() > 2 ? "substring(?, ?, ?)" : "substring(?, ?)", call.arguments,
                substring);
}

BoundPtr length(Call& call) {
  if (call.type(0).is(Kind::binary)) return call.other("octet_length", call.arguments);
  return native(call.offset, Kind::int32, "CAST(length(?) AS INT)", call.arguments,
                [](const Inputs& in) { return Value::of_integer(character_count(in[0].text)); });
}

// DuckDB maps one character to one, which is sure to be right only for ASCII.
template <std::string (*Convert)(std::string_view)>
BoundPtr change_case(Call& call) {
  BoundPtr exact = call.run(Kind::string, [](const Inputs& in) { return Value::of_text(Convert(in[0].text)); });
  if (call[0]->form != BoundForm::column) return exact;
  return native(call.offset, Kind::string,
                fmt::format("CASE WHEN strlen(?) = length(?) THEN {}(?) ELSE ? END", call.function->native),
                {call[0], call[0], call[0], exact});
}

template <bool Left, bool Right>
Value strip(std::string_view rest, std::string_view unwanted) {
  while (Left && !rest.empty() && unwanted.find(rest.substr(0, prefix_size(rest, 1))) != std::string_view::npos)
    take_character(rest);
  while (Right && !rest.empty()) {
    std::size_t last = rest.size() - 1;
    while (last > 0 && !begins_character(rest[last])) --last;
    if (unwanted.find(rest.substr(last)) == std::string_view::npos) break;
    rest = rest.substr(0, last);
  }
  return text(rest);
}

template <bool Left, bool Right>
Value trim_ends(const Inputs& in) {
  return strip<Left, Right>(in.values.back().text, in.size() > 1 ? std::string_view(in[0].text) : " ");
}

template <bool Left>
Value pad(const Inputs& in) {
  const std::string_view filler = in.size() > 2 ? std::string_view(in[2].text) : " ";
  const std::string kept = in[0].text.substr(0, prefix_size(in[0].text, in[1].int64()));
  const std::int64_t missing = in[1].int64() - character_count(kept);
  if (missing <= 0 || filler.empty()) return Value::of_text(kept);
  const std::int64_t times = missing / character_count(filler);
  check_made_size(times * filler.size());
  std::string padding;
  for (std::int64_t i = 0; i < times; ++i) padding += filler;
  padding += filler.substr(0, prefix_size(filler, missing % character_count(filler)));
  return Value::of_text(Left ? padding + kept : kept + padding);
}

Value repeat(const Inputs& in) {
  const std::int64_t times = in[0].text.empty() ? 0 : std::max<std::int64_t>(in[1].int64(), 0);
  check_made_size(times * in[0].text.size());
  std::string result;
  for (std::int64_t i = 0; i < times; ++i) result += in[0].text;
  return Value::of_text(std::move(result));
}

std::vector<std::string_view> split_on(std::string_view rest, std::string_view separator) {
  std::vector<std::string_view> parts;
  for (std::size_t found = 0; !separator.empty() && (found = rest.find(separator)) != std::string_view::npos;) {
    parts.push_back(rest.substr(0, found));
    rest.remove_prefix(found + separator.size());
  }
  parts.push_back(rest);
  return parts;
}

Value replace(const Inputs& in) {
  const auto parts = split_on(in[0].text, in[1].text);
  const std::string_view replacement = in.size() > 2 ? std::string_view(in[2].text) : "";
  check_made_size((parts.size() - 1) * replacement.size());
  return Value::of_text(fmt::to_string(fmt::join(parts, replacement)));
}

Value split_part(const Inputs& in) {
  const auto parts = split_on(in[0].text, in[1].text);
  const std::int64_t number = in[2].int64();
  if (number == 0) throw Error("INVALID_INDEX_OF_ZERO", "Parts are counted from 1, or from -1 at the end.");
  return text(std::abs(number) > std::ssize(parts) ? "" : parts[number > 0 ? number - 1 : parts.size() + number]);
}

Value substring_index(const Inputs& in) {
  const std::string_view whole = in[0].text;
  const std::string_view separator = in[1].text;
  const std::int64_t count = in[2].int64();
  if (separator.empty() || count == 0) return text("");
  std::size_t found = std::string_view::npos;
  for (std::int64_t i = 0; i < std::abs(count); ++i) {
    if (count < 0 && found == 0) return in[0];
    found = count > 0 ? whole.find(separator, found + 1) : whole.rfind(separator, found - 1);
    if (found == std::string_view::npos) return in[0];
  }
  return text(count > 0 ? whole.substr(0, found) : whole.substr(found + separator.size()));
}

Value position_of(std::string_view wanted, std::string_view whole, std::int64_t start) {
  if (start < 1 || wanted.empty()) return Value::of_integer(start < 1 ? 0 : 1);
  const std::size_t found = whole.find(wanted, prefix_size(whole, start - 1));
  return Value::of_integer(found == std::string_view::npos ? 0 : character_count(whole.substr(0, found)) + 1);
}

Value locate_text(const Inputs& in) {
  if (in.size() > 2 && in[2].is_null) return Value::of_integer(0);
  if (in[0].is_null || in[1].is_null) return {};
  return position_of(in[0].text, in[1].text, in.size() > 2 ? in[2].int64() : 1);
}

Value translate(const Inputs& in) {
  const std::string_view from = in[1].text;
  const std::string_view to = in[2].text;
  std::string result;
  for (std::string_view rest = in[0].text; !rest.empty();) {
    const std::string_view character = take_character(rest);
    const std::size_t found = from.find(character);
    if (found == std::string_view::npos) {
      result += character;
      continue;
    }
    std::string_view replacement = to.substr(prefix_size(to, character_count(from.substr(0, found))));
    result += take_character(replacement);
  }
  return Value::of_text(std::move(result));
}

Value concatenate(const Inputs& in) {
  Value result = Value::of_text("");
  for (const Value& part : in.values) {
    check_made_size(result.text.size() + part.text.size());
    result.text += part.text;
    result.items.insert(result.items.end(), part.items.begin(), part.items.end());
  }
  return result;
}

BoundPtr concat(Call& call) {
  const auto all_are = [&](Kind kind) {
    return call.size() > 0 &&
           std::ranges::all_of(call.arguments, [&](const BoundPtr& each) { return each->type.is(kind); });
  };
  if (all_are(Kind::binary)) return call.run(Kind::binary, concatenate);
  if (all_are(Kind::array)) return call.run(unify(call.arguments, call.offset, call.name), concatenate);
  for (BoundPtr& argument : call.arguments) {
    if (argument->type.is_nested())
      throw type_mismatch(call.offset, "DATA_DIFF_TYPES", "concat joins either strings or arrays.");
    argument = cast(argument, Kind::string);
  }
  // DuckDB nests a chain of its operator, and gives it no type if an operand is a constant NULL.
  constexpr std::size_t native_operands_limit = 8;
  if (call.size() < 2 || call.size() > native_operands_limit) return call.run(Kind::string, concatenate);
  return native(call.offset, Kind::string,
                "CAST(" + join(std::vector<std::string>(call.size(), "?"), " || ") + " AS VARCHAR)", call.arguments,
                concatenate);
}

BoundPtr concat_ws(Call& call) {
  for (std::size_t i = 1; i < call.size(); ++i) {
    const bool is_array = call.type(i).is(Kind::array);
    if ((is_array ? call.type(i).child(0) : call.type(i)).is_nested())
      throw call.wrong_type(i, "STRING or ARRAY<STRING>");
    call.arguments[i] = cast(call[i], is_array ? Type::array(Kind::string) : Kind::string);
  }
  const Kernel kernel = [](const Inputs& in) {
    std::vector<std::string> parts;
    for (std::size_t i = 1; i < in.size(); ++i) {
      for (const Value& part : in.types[i].is(Kind::array) ? std::span(in[i].items) : in.values.subspan(i, 1)) {
        if (!part.is_null) parts.push_back(part.text);
      }
    }
    check_made_size(parts.size() * in[0].text.size());
    return in[0].is_null ? Value{} : Value::of_text(join(parts, in[0].text));
  };
  return call.run(Kind::string, kernel, Nulls::seen);
}

BoundPtr reverse(Call& call) {
  if (call.type(0).is(Kind::array)) {
    return call.run(call.type(0),
                    [](const Inputs& in) { return Value::of_items({in[0].items.rbegin(), in[0].items.rend()}); });
  }
  if (call.type(0).is_nested()) throw call.wrong_type(0, "STRING or ARRAY");
  call.arguments[0] = cast(call[0], Kind::string);
  return call.run(Kind::string, [](const Inputs& in) {
    Value result = in[0];
    for (std::string_view rest = in[0].text; !rest.empty();) {
      const std::string_view character = take_character(rest);
      character.copy(result.text.data() + rest.size(), character.size());
    }
    return result;
  });
}

Value pad_bytes(const Inputs& in, bool left) {
  if (in[1].integer < 0) throw Error("INVALID_PARAMETER_VALUE.LENGTH", "Bytes cannot be padded to a negative length.");
  check_made_size(in[1].int64());
  const std::string filler = in.size() > 2 ? in[2].text : std::string(1, '\0');
  const std::string kept = in[0].text.substr(0, in[1].int64());
  std::string padding(filler.empty() ? 0 : in[1].int64() - kept.size(), '\0');
  for (std::size_t i = 0; i < padding.size(); ++i) padding[i] = filler[i % filler.size()];
  return Value::of_text(left ? padding + kept : kept + padding);
}

template <bool Left>
BoundPtr bind_pad(Call& call) {
  if (call.type(0).is(Kind::binary) && (call.size() < 3 || call.type(2).is(Kind::binary)))
    return call.run(Kind::binary, [](const Inputs& in) { return pad_bytes(in, Left); });
  for (std::size_t i = 0; i < call.size(); i += 2) call.convert(i, Kind::string);
  return call.run(Kind::string, pad<Left>);
}

Value overlay(const Inputs& in) {
  const std::int64_t own_length = in.result.is(Kind::binary) ? std::ssize(in[1].text) : character_count(in[1].text);
  const std::int64_t length = in.size() > 3 && in[3].integer >= 0 ? in[3].int64() : own_length;
  return Value::of_text(slice(in, 1, in[2].int64() - 1).text + in[1].text +
                        slice(in, in[2].int64() + length, std::numeric_limits<int>::max()).text);
}

BoundPtr bind_overlay(Call& call) {
  if (call.type(0) != call.type(1)) throw call.wrong_type(1, to_string(call.type(0)));
  return call.run(call.type(0), overlay);
}

Value character(const Inputs& in) {
  if (in[0].integer < 0) return text("");
  utf8proc_uint8_t bytes[4];
  const auto size = utf8proc_encode_char(static_cast<utf8proc_int32_t>(in[0].integer & 0xFF), bytes);
  return text({reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)});
}

}  // namespace

Functions string_functions() {
  return {
      {"concat", "any*", concat},
      {"concat_ws", "string any*", concat_ws},
      {"upper ucase", "string", change_case<in_upper_case>, {.native = "upper"}},
      {"lower lcase", "string", change_case<in_lower_case>, {.native = "lower"}},
      {"initcap", "string -> string", [](const Inputs& in) { return Value::of_text(in_title_case(in[0].text)); }},
      {"length len char_length character_length", "text", length},
      {"octet_length", "text -> int", [](const Inputs& in) { return Value::of_integer(in[0].text.size()); }},
      {"substring substr", "text int int[2147483647]", bind_substring},
      {"left", "text int -> first", [](const Inputs& in) { return slice(in, 1, in[1].int64()); }},
      {"right", "string int -> string", [](const Inputs& in) { return slice(in, -in[1].int64(), in[1].int64()); }},
      {"trim", "string string? -> string", trim_ends<true, true>},
      {"ltrim", "string string? -> string", trim_ends<true, false>},
      {"rtrim", "string string? -> string", trim_ends<false, true>},
      {"btrim", "string string? -> string",
       [](const Inputs& in) { return strip<true, true>(in[0].text, in.size() > 1 ? in[1].text : " "); }},
      {"lpad", "text int text[ ]", bind_pad<true>},
      {"rpad", "text int text[ ]", bind_pad<false>},
      {"repeat", "string int -> string", repeat},
      {"space", "int", [](Call& call) { return call.other("repeat", {string_literal(" "), call[0]}); }},
      {"reverse", "any", reverse},
      {"replace", "string string string[] -> string", replace},
      {"translate", "string string string -> string", translate},
      {"split_part", "string string int -> string", split_part},
      {"substring_index", "string string int -> string", substring_index},
      {"instr", "string string -> int", [](const Inputs& in) { return position_of(in[1].text, in[0].text, 1); }},
      {"locate position charindex", "string string int[1] -> int", locate_text, {.nulls = Nulls::seen}},
      {"contains", "text text -> boolean",
       [](const Inputs& in) { return Value::of_boolean(in[0].text.find(in[1].text) != std::string::npos); }},
      {"startswith", "text text -> boolean",
       [](const Inputs& in) { return Value::of_boolean(in[0].text.starts_with(in[1].text)); }},
      {"endswith", "text text -> boolean",
       [](const Inputs& in) { return Value::of_boolean(in[0].text.ends_with(in[1].text)); }},
      {"ascii", "string -> int", [](const Inputs& in) { return Value::of_integer(first_code(in[0].text)); }},
      {"chr char", "bigint -> string", character},
      {"bit_length", "text -> int", [](const Inputs& in) { return Value::of_integer(Int128{8} * in[0].text.size()); }},
      {"overlay", "text text int int[-1]", bind_overlay},
  };
}

}  // namespace rowcall::sql
