// LIKE and regular expressions.
#include <cctype>

#include <fmt/format.h>

#include "base/optimisations.h"
#include "base/text.h"
#include "sql/functions/characters.h"
#include "sql/functions/groups.h"
#include "sql/values/cast.h"
#include "sql/values/regex.h"

namespace rowcall::sql {
namespace {

Value text_value(std::string_view text) { return Value::of_text(std::string(text)); }
std::size_t start_in(std::string_view text, Groups groups) { return groups[0].data() - text.data(); }

std::string translate_like(std::string_view like, std::string_view escape) {
  if (character_count(escape) != 1) throw Error("INVALID_ESCAPE_CHAR", "The escape of LIKE must be one character.");
  std::string result = "(?s)\\A";
  for (std::string_view rest = like; !rest.empty();) {
    std::string_view character = take_character(rest);
    if (character == escape) {
      character = take_character(rest);
      if (character != escape && character != "_" && character != "%") {
        throw Error(character.empty() ? "INVALID_FORMAT.ESC_AT_THE_END" : "INVALID_FORMAT.ESC_IN_THE_MIDDLE",
                    fmt::format("In the pattern '{}', the escape must come before _, % or itself.", like));
      }
    } else if (character == "%" || character == "_") {
      result += character == "%" ? ".*" : ".";
      continue;
    }
    result.append(character[0] >= ' ' && character[0] <= '~' && std::isalnum(character[0]) == 0 ? "\\" : "")
        .append(character);
  }
  return result + "\\z";
}

Value like(const Inputs& in) {
  return Value::of_boolean(has_match(translate_like(in[1].text, in.size() > 2 ? in[2].text : "\\"), in[0].text));
}

BoundPtr bind_like(Call& call) {
  if (call.size() > 2 && call[2]->is_null())
    throw Fault(call.offset, "INVALID_ESCAPE_CHAR", "The escape of LIKE must be a constant character.");
  if (call.name == "ilike") {
    for (std::size_t i = 0; i < 2; ++i) call.arguments[i] = call.other("lower", {call[i]});
  }
  const bool has_no_escape = call.size() == 2 && passes(call[1], [](const Inputs& in) {
                               return Value::of_boolean(in[0].text.find('\\') == std::string::npos);
                             });
  return has_no_escape ? native(call.offset, Kind::boolean, "(? LIKE ?)", call.arguments, like)
                       : call.run(Kind::boolean, like);
}

// After an empty match Java moves on by half of a character such as an emoji, and may match there too.
void refuse_match_inside_character(std::string_view pattern, std::string_view text, Groups groups) {
  if (!groups[0].empty() || java_length(first_characters(text.substr(start_in(text, groups)), 1)) < 2) return;
  constexpr std::string_view halves = "\uE000\uE000";
  for_each_match(pattern, halves, [&](Groups inner) {
    if (inner[0].empty() && start_in(halves, inner) == halves.size() / 2)
      throw unsupported(0, "a pattern that matches the empty text inside an emoji",
                        "Make it match at least one character.");
    return true;
  });
}

template <bool All>
Value extract(const Inputs& in) {
  const std::int64_t group = in.size() > 2 ? in[2].int64() : 1;
  Value found = All ? Value::of_items({}) : Value::of_text("");
  for_each_match(in[1].text, in[0].text, [&](Groups groups) {
    if (group < 0 || group >= std::ssize(groups)) {
      throw Error("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", fmt::format("The pattern has no group {}.", group));
    }
    if (All) refuse_match_inside_character(in[1].text, in[0].text, groups);
    (All ? found.items.emplace_back() : found) = text_value(groups[group]);
    return All;
  });
  return found;
}

// The constant pattern as DuckDB can run it on a column, or null.
BoundPtr native_pattern(const Call& call, std::int64_t group) {
  if (call[0]->is_literal() || !call[1]->is_literal() || call[1]->is_null()) return nullptr;
  const auto plain = plain_regex(call[1]->value().text, group);
  return plain && takes(Optimisation::native_functions) ? string_literal(*plain) : nullptr;
}

BoundPtr bind_match(Call& call) {
  if (const BoundPtr pattern = native_pattern(call, 0))
    return native(call.offset, Kind::boolean, "regexp_matches(?, ?)", {call[0], pattern});
  return call.run(Kind::boolean, [](const Inputs& in) { return Value::of_boolean(has_match(in[1].text, in[0].text)); });
}

BoundPtr bind_extract(Call& call) {
  constexpr int native_groups_limit = 9;
  const BoundPtr group = call.size() > 2 ? call[2] : int_literal(1);
  const bool is_known = group->is_literal() && !group->is_null() && group->value().integer <= native_groups_limit;
  if (const BoundPtr pattern = is_known ? native_pattern(call, group->value().int64()) : nullptr)
    return native(call.offset, Kind::string, "regexp_extract(?, ?, ?)", {call[0], pattern, group});
  return call.run(Kind::string, extract<false>);
}

// Takes the number or the {name} that follows a $.
std::string_view take_group(std::string_view& rest, std::string_view pattern, Groups groups) {
  const auto digit = [&] {
    return !rest.empty() && rest[0] >= '0' && rest[0] <= '9' ? static_cast<std::size_t>(rest[0] - '0') : groups.size();
  };
  std::size_t group = digit();
  if (const std::size_t end = rest.starts_with('{') ? rest.find('}') : std::string_view::npos;
      end != std::string_view::npos) {
    group = group_named(pattern, rest.substr(1, end - 1)).value_or(groups.size());
    rest.remove_prefix(end + 1);
  } else if (group < groups.size()) {
    for (rest.remove_prefix(1); group * 10 + digit() < groups.size(); rest.remove_prefix(1))
      group = group * 10 + digit();
  }
  if (group < groups.size()) return groups[group];
  throw Error("INVALID_REGEXP_REPLACE", "In a replacement, $ must come before a group's number or its name in braces.");
}

void append_replacement(std::string& result, std::string_view rest, std::string_view pattern, Groups groups) {
  while (!rest.empty()) {
    const std::string_view character = take_character(rest);
    if (character == "\\" && rest.empty()) throw Error("INVALID_REGEXP_REPLACE", "A replacement cannot end with \\.");
    result += character == "$"    ? take_group(rest, pattern, groups)
              : character == "\\" ? take_character(rest)
                                  : character;
  }
}

Value replace_matches(const Inputs& in) {
  std::string_view text = in[0].text;
  std::string result;
  for (std::int64_t skipped = in.size() > 3 ? in[3].int64() - 1 : 0; skipped > 0;) {
    const std::string_view character = take_character(text);
    if (text.empty()) return in[0];
    result += character;
    skipped -= java_length(character);
  }
  std::size_t copied = 0;
  for_each_match(in[1].text, text, [&](Groups groups) {
    result += text.substr(copied, start_in(text, groups) - copied);
    const std::size_t kept = result.size();
    append_replacement(result, in[2].text, in[1].text, groups);
    if (result.size() > kept) refuse_match_inside_character(in[1].text, text, groups);
    check_made_size(result.size());
    copied = start_in(text, groups) + groups[0].size();
    return true;
  });
  return Value::of_text(std::move(result.append(text.substr(copied))));
}

BoundPtr bind_replace(Call& call) {
  if (call.size() > 3 && !call.constant(3).is_null && call.constant(3).integer < 1)
    throw type_mismatch(call.offset, "VALUE_OUT_OF_RANGE", "The position in regexp_replace is counted from 1.");
  return call.run(Kind::string, replace_matches);
}

std::vector<Value> split_by(std::string_view pattern, std::string_view text, std::int64_t limit) {
  std::vector<Value> parts;
  std::size_t taken = 0;
  for_each_match(pattern, text, [&](Groups groups) {
    const std::size_t start = start_in(text, groups);
    if (std::ssize(parts) + 1 == limit) return false;
    if (!pattern.empty()) refuse_match_inside_character(pattern, text, groups);
    if (groups[0].empty() && (start == 0 || (start == text.size() && pattern.empty()))) return true;
    parts.push_back(text_value(text.substr(taken, start - taken)));
    taken = start + groups[0].size();
    return true;
  });
  parts.push_back(text_value(text.substr(taken)));
  return parts;
}

Value split_text(const Inputs& in) {
  return Value::of_items(split_by(in[1].text, in[0].text, in.size() > 2 ? in[2].int64() : -1));
}

Value split_into_map(const Inputs& in) {
  std::vector<Value> entries = split_by(in.size() > 1 ? in[1].text : ",", in[0].text, -1);
  for (Value& entry : entries) {
    entry = Value::of_items(split_by(in.size() > 2 ? in[2].text : ":", entry.text, 2));
    entry.items.resize(2);
  }
  return make_map(std::move(entries), Kind::string);
}

Value count_matches(const Inputs& in) {
  std::int64_t count = 0;
  for_each_match(in[1].text, in[0].text, [&](Groups groups) {
    refuse_match_inside_character(in[1].text, in[0].text, groups);
    return ++count > 0;
  });
  return Value::of_integer(count);
}

// Spark ignores the third argument.
Value match_position(const Inputs& in) {
  const std::string_view text = in[0].text;
  std::int64_t position = 0;
  for_each_match(in[1].text, text, [&](Groups groups) {
    position = java_length(text.substr(0, start_in(text, groups))) + 1;
    return false;
  });
  return Value::of_integer(position);
}

BoundPtr first_match(Call& call) {
  return call.other("nullif", {call.other("regexp_extract", {call[0], call[1], int_literal(0)}), string_literal("")});
}

}  // namespace

Functions pattern_functions() {
  return {
      {"like ilike", "string string string?", bind_like},
      {"rlike regexp regexp_like", "string string", bind_match},
      {"regexp_extract", "string string int[1]", bind_extract},
      {"regexp_extract_all", "string string int[1] -> array<string>", extract<true>},
      {"regexp_substr", "string string", first_match},
      {"regexp_count", "string string -> int", count_matches},
      {"regexp_instr", "string string int[0] -> int", match_position},
      {"regexp_replace", "string string string int[1]", bind_replace},
      {"split", "string string int[-1] -> array<string>", split_text},
      {"str_to_map", "string string[,] string[:] -> map<string,string>", split_into_map},
  };
}

}  // namespace rowcall::sql
