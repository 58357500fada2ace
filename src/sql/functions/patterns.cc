// LIKE and regular expressions.
#include <map>
#include <memory>

#include <re2/re2.h>

#include "base/text.h"
#include "sql/functions/characters.h"
#include "sql/functions/registry.h"

namespace rowcall::sql {
namespace {

Fault unsupported_pattern(std::string_view what) {
  return unsupported(0, fmt::format("{} in a regular expression", what));
}

struct Pattern {
  std::unique_ptr<RE2> regex;
  // Java's $ also matches before a final line end, and its \b knows letters beyond ASCII.
  bool has_end_anchor = false;
  bool is_ascii_only = false;
  bool is_multiline = false;
};

// Java's syntax in RE2's, where the two differ.
std::string translate_java(std::string_view java, Pattern& pattern) {
  std::string result;
  bool in_class = false;
  bool dot_matches_all = false;
  for (std::size_t i = 0; i < java.size(); ++i) {
    const std::string_view rest = java.substr(i);
    if (rest[0] == '\\' && rest.size() > 1) {
      ++i;
      if (rest[1] == 'Q') {
        const std::size_t end = std::min(rest.find("\\E"), rest.size());
        result += RE2::QuoteMeta(rest.substr(2, end - 2));
        i += end;
      } else if (rest[1] == 's' || rest[1] == 'S') {
        result += fmt::format(fmt::runtime(in_class ? "[:{}space:]" : "[[:{}space:]]"), rest[1] == 'S' ? "^" : "");
      } else if (rest[1] == 'u' && rest.size() >= 6) {
        result += fmt::format("\\x{{{}}}", rest.substr(2, 4));
        i += 4;
      } else if (std::string_view("vC0123456789").find(rest[1]) != std::string_view::npos) {
        throw unsupported_pattern(rest.substr(0, 2));
      } else {
        pattern.is_ascii_only |= rest[1] == 'b' || rest[1] == 'B';
        result += rest.substr(0, 2);
      }
    } else if (in_class) {
      if (rest[0] == '[' || rest.starts_with("&&")) throw unsupported_pattern("a class inside a class");
      in_class = rest[0] != ']' || java[i - 1] == '[' || java.substr(0, i).ends_with("[^");
      result += rest[0];
    } else if (rest[0] == '.' && !dot_matches_all) {
      result += R"([^\n\r\x{85}\x{2028}\x{2029}])";
    } else {
      if (rest.starts_with("(?") && rest.size() > 2 && rest[2] >= 'A') {
        const std::string_view flags = rest.substr(2, rest.find(')') - 2);
        if (i > 0 || flags.find_first_not_of("ism") != std::string_view::npos) throw unsupported_pattern("these flags");
        dot_matches_all = flags.find('s') != std::string_view::npos;
        pattern.is_multiline = flags.find('m') != std::string_view::npos;
      }
      in_class = rest[0] == '[';
      pattern.has_end_anchor |= rest[0] == '$';
      result += rest[0];
    }
  }
  return result;
}

std::string translate_like(std::string_view like, std::string_view escape) {
  if (character_count(escape) != 1) throw Error("INVALID_ESCAPE_CHAR", "The escape of LIKE must be one character.");
  std::string result = "(?s)";
  for (std::string_view rest = like; !rest.empty();) {
    std::string_view character = take_character(rest);
    if (character == escape) {
      character = take_character(rest);
      if (character != escape && character != "_" && character != "%") {
        throw Error(character.empty() ? "INVALID_FORMAT.ESC_AT_THE_END" : "INVALID_FORMAT.ESC_IN_THE_MIDDLE",
                    fmt::format("In the pattern '{}', the escape must come before _, % or itself.", like));
      }
      result += RE2::QuoteMeta(character);
    } else {
      result += character == "%" ? ".*" : character == "_" ? "." : RE2::QuoteMeta(character);
    }
  }
  return result;
}

// A column of rows nearly always has one pattern, so each thread keeps those that it last compiled.
template <typename Translate>
const Pattern* compiled(std::string key, const std::string& written, Translate translate) {
  constexpr std::size_t kept = 64;
  thread_local std::map<std::string, Pattern> patterns;
  key += written;
  if (const auto found = patterns.find(key); found != patterns.end()) return &found->second;
  Pattern pattern;
  pattern.regex = std::make_unique<RE2>(translate(pattern), RE2::Quiet);
  if (!pattern.regex->ok()) {
    throw Error(
        "INVALID_PARAMETER_VALUE.PATTERN", fmt::format("Cannot use the pattern '{}'.", first_characters(written, 200)),
        {}, "If it is valid Java, note that Rowcall has no look-arounds, back-references or possessive quantifiers.");
  }
  if (patterns.size() >= kept) patterns.clear();
  return &patterns.emplace(std::move(key), std::move(pattern)).first->second;
}

// The regular expression in the second argument, for the text in the first.
const RE2& regex_of(const Inputs& in) {
  const Pattern& pattern = *compiled("r", in[1].text, [&](Pattern& made) { return translate_java(in[1].text, made); });
  const std::string& text = in[0].text;
  const bool ends_line = text.ends_with('\n') || text.ends_with('\r');
  if (((pattern.has_end_anchor || pattern.is_multiline) && ends_line) ||
      (pattern.is_multiline && text.find('\r') != std::string::npos)) {
    throw unsupported(0, "$ or (?m) on text with a final line end or a carriage return", "Write \\z for the very end.");
  }
  if (pattern.is_ascii_only && character_count(text) < std::ssize(text))
    throw unsupported(0, "\\b on text beyond ASCII");
  return *pattern.regex;
}

// Calls `visit` with the groups of each match, until it gives false.
template <typename Visit>
void for_each_match(const RE2& regex, std::string_view text, Visit visit) {
  std::vector<absl::string_view> groups(regex.NumberOfCapturingGroups() + 1);
  for (std::size_t from = 0;
       regex.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), static_cast<int>(groups.size()));) {
    const auto start = static_cast<std::size_t>(groups[0].data() - text.data());
    if (!visit(start, groups) || start == text.size()) return;
    from = start + (groups[0].empty() ? prefix_size(text.substr(start), 1) : groups[0].size());
  }
}

Value like(const Inputs& in) {
  const std::string escape = in.size() > 2 ? in[2].text : "\\";
  const Pattern& pattern =
      *compiled("l" + escape + '\xFF', in[1].text, [&](Pattern&) { return translate_like(in[1].text, escape); });
  return Value::of_boolean(RE2::FullMatch(in[0].text, *pattern.regex));
}

TermPtr bind_like(Call& call) {
  if (call.size() > 2 && call[2]->value.is_null)
    throw Fault(call.offset, "INVALID_ESCAPE_CHAR", "The escape of LIKE must be a constant character.");
  if (call.name == "ilike") {
    for (std::size_t i = 0; i < 2; ++i) call.arguments[i] = call.other("lower", {call[i]});
  }
  const bool has_no_escape =
      call.size() == 2 && call[1]->is_literal() && call[1]->value.text.find('\\') == std::string::npos;
  return has_no_escape ? native(call.offset, Kind::boolean, "(? LIKE ?)", call.arguments, like)
                       : call.run(Kind::boolean, like);
}

template <bool All>
Value extract(const Inputs& in) {
  const std::int64_t group = in.size() > 2 ? in[2].int64() : 1;
  Value found = Value::of_items({});
  for_each_match(regex_of(in), in[0].text, [&](std::size_t, const auto& groups) {
    if (group < 0 || group >= std::ssize(groups)) {
      throw Error("INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX", fmt::format("The pattern has no group {}.", group));
    }
    found.items.push_back(Value::of_text(std::string(groups[group])));
    return All;
  });
  if (All) return found;
  return found.items.empty() ? Value::of_text("") : found.items[0];
}

void append_replacement(std::string& result, std::string_view replacement,
                        const std::vector<absl::string_view>& groups) {
  for (std::size_t i = 0; i < replacement.size(); ++i) {
    if (replacement[i] != '\\' && replacement[i] != '$') {
      result += replacement[i];
      continue;
    }
    if (replacement[i] == '\\' && i + 1 < replacement.size()) {
      result += replacement[++i];
      continue;
    }
    const auto digit_follows = [&] {
      return i + 1 < replacement.size() && replacement[i + 1] >= '0' && replacement[i + 1] <= '9';
    };
    std::size_t group = digit_follows() ? replacement[++i] - '0' : groups.size();
    if (group >= groups.size()) {
      throw Error("INVALID_REGEXP_REPLACE",
                  "In a replacement, $ must come before a group's number, and \\ before a character.");
    }
    while (digit_follows() && group * 10 + (replacement[i + 1] - '0') < groups.size())
      group = group * 10 + (replacement[++i] - '0');
    result += groups[group];
  }
}

Value replace_matches(const Inputs& in) {
  const std::string_view text = in[0].text;
  std::string result;
  std::size_t copied = 0;
  for_each_match(regex_of(in), text, [&](std::size_t start, const auto& groups) {
    result += text.substr(copied, start - copied);
    append_replacement(result, in[2].text, groups);
    check_made_size(result.size());
    copied = start + groups[0].size();
    return true;
  });
  return Value::of_text(result.append(text.substr(copied)));
}

Value split_matches(const Inputs& in) {
  const std::string_view text = in[0].text;
  const std::int64_t limit = in.size() > 2 ? in[2].int64() : -1;
  Value parts = Value::of_items({});
  std::size_t taken = 0;
  for_each_match(regex_of(in), text, [&](std::size_t start, const auto& groups) {
    if (std::ssize(parts.items) + 1 == limit) return false;
    if (groups[0].empty() && (start == 0 || (start == text.size() && in[1].text.empty()))) return true;
    parts.items.push_back(Value::of_text(std::string(text.substr(taken, start - taken))));
    taken = start + groups[0].size();
    return true;
  });
  parts.items.push_back(Value::of_text(std::string(text.substr(taken))));
  return parts;
}

Value count_matches(const Inputs& in) {
  std::int64_t count = 0;
  for_each_match(regex_of(in), in[0].text, [&](std::size_t, const auto&) { return ++count > 0; });
  return Value::of_integer(count);
}

}  // namespace

Functions pattern_functions() {
  return {
      {.names = "like ilike", .signature = "string string string?", .bind = bind_like},
      {"rlike regexp regexp_like", "string string -> boolean",
       [](const Inputs& in) { return Value::of_boolean(RE2::PartialMatch(in[0].text, regex_of(in))); }},
      {.names = "regexp_extract",
       .signature = "string string int? -> string",
       .kernel = extract<false>,
       .shown_defaults = "1"},
      {.names = "regexp_extract_all",
       .signature = "string string int? -> array<string>",
       .kernel = extract<true>,
       .shown_defaults = "1"},
      {"regexp_count", "string string -> int", count_matches},
      {.names = "regexp_replace",
       .signature = "string string string int?",
       .bind =
           [](Call& call) {
             if (call.size() > 3 && call.constant(3).integer != 1)
               throw unsupported(call.offset, "regexp_replace from a position");
             return call.run(Kind::string, replace_matches);
           },
       .shown_defaults = "1"},
      {.names = "split",
       .signature = "string string int? -> array<string>",
       .kernel = split_matches,
       .shown_defaults = "-1"},
  };
}

}  // namespace rowcall::sql
