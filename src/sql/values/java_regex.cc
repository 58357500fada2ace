#include "sql/values/java_regex.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <optional>

#include <fmt/format.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>

#include "base/text.h"
#include "sql/limits.h"
#include "sql/values/regex.h"

namespace rowcall::sql {
namespace {

using icu::UnicodeSet;

constexpr std::string_view at_last_line_end = R"((?:(?=(?:\r\n|[\r\x{85}\x{2028}\x{2029}])?\z)|(?<!\r)(?=\n\z)))";
constexpr std::string_view at_line_end = R"((?:(?=[\r\x{85}\x{2028}\x{2029}]|\z)|(?<!\r)(?=\n)))";
constexpr std::string_view at_line_start = R"((?:(?:\A|(?<=[\n\x{85}\x{2028}\x{2029}])|(?<=\r)(?!\n))(?!\z)))";

// In ICU's notation for sets.
constexpr std::array<std::pair<std::string_view, std::string_view>, 19> named_sets{{
    {"d", "[0-9]"},
    {"w", "[a-zA-Z0-9_]"},
    {"s", R"([\x09-\x0D\x20])"},
    {"h", R"([\x09\x20\xA0\u1680\u180E\u2000-\u200A\u202F\u205F\u3000])"},
    {"v", R"([\x0A-\x0D\x85\u2028\u2029])"},
    {".", R"([^\x0A\x0D\x85\u2028\u2029])"},
    {"Lower", "[a-z]"},
    {"Upper", "[A-Z]"},
    {"ASCII", R"([\x00-\x7F])"},
    {"Alpha", "[a-zA-Z]"},
    {"Digit", "[0-9]"},
    {"Alnum", "[a-zA-Z0-9]"},
    {"Punct", R"([\x21-\x2F\x3A-\x40\x5B-\x60\x7B-\x7E])"},
    {"Graph", R"([\x21-\x7E])"},
    {"Print", R"([\x20-\x7E])"},
    {"Blank", R"([\x09\x20])"},
    {"Cntrl", R"([\x00-\x1F\x7F])"},
    {"XDigit", "[0-9a-fA-F]"},
    {"Space", R"([\x09-\x0D\x20])"},
}};

Fault unsupported_syntax(std::string_view what) {
  return unsupported(0, fmt::format("{} in a regular expression", what));
}

std::optional<UnicodeSet> read_set(std::string_view notation) {
  UErrorCode status = U_ZERO_ERROR;
  UnicodeSet set(icu::UnicodeString::fromUTF8(notation), status);
  return U_FAILURE(status) != 0 ? std::nullopt : std::optional(set);
}

std::optional<UnicodeSet> named_set(std::string_view name) {
  for (const auto& [known, notation] : named_sets) {
    if (name == known) return read_set(notation);
  }
  return std::nullopt;
}

// A category such as Lu, or after Is also a script or a property.
UnicodeSet unicode_set(std::string_view name) {
  const bool has_prefix = name.starts_with("Is");
  const std::string_view bare = name.substr(has_prefix ? 2 : 0);
  std::optional<UnicodeSet> set;
  if (bare.size() <= 2 || bare == "Letter" || bare == "Punctuation") set = read_set(fmt::format("[:gc={}:]", bare));
  if (!set && has_prefix) set = read_set(fmt::format("[:sc={}:]", bare));
  if (has_prefix && (bare == "Alphabetic" || bare == "White_Space" || bare == "Ideographic"))
    set = read_set(fmt::format("[:{}:]", bare));
  if (!set) throw unsupported_syntax(fmt::format("\\p{{{}}}", first_characters(name, 50)));
  return *set;
}

class Translator {
 public:
  explicit Translator(std::string_view java) : java_(java), rest_(java) {}

  TranslatedRegex translate() {
    alternatives();
    if (!rest_.empty()) fail();
    if (needs_backtracking_) result_.simple.clear();
    return std::move(result_);
  }

 private:
  [[noreturn]] void fail() const { throw invalid_regex(java_); }
  bool has(char flag) const { return flags_.find(flag) != std::string::npos; }

  bool take(std::string_view expected) {
    if (!rest_.starts_with(expected)) return false;
    rest_.remove_prefix(expected.size());
    return true;
  }

  std::string_view take_until(std::string_view closer) {
    const std::string_view content = rest_.substr(0, rest_.find(closer));
    rest_.remove_prefix(content.size());
    if (!take(closer)) fail();
    return content;
  }

  UChar32 take_code() {
    if (rest_.empty()) fail();
    const std::string_view character = first_characters(rest_, 1);
    rest_.remove_prefix(character.size());
    return icu::UnicodeString::fromUTF8(character).char32At(0);
  }

  // Whether there is more before the closer. Passes over the spaces and comments of the flag x.
  bool goes_on(std::optional<char> closer) {
    while (has('x') && !rest_.empty() && std::string_view(" \t\n\v\f\r#").find(rest_[0]) != std::string_view::npos)
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    return !rest_.empty() && rest_[0] != closer;
  }

  void emit(std::string_view text) {
    constexpr std::size_t size_limit = 10'000'000;
    if (result_.exact.size() > size_limit)
      throw too_complex(0, "bytes in a regular expression once expanded", size_limit);
    result_.exact += text;
    result_.simple += text;
  }

  void emit_backtracking(std::string_view text) {
    needs_backtracking_ = true;
    emit(text);
  }

  void emit(const UnicodeSet& set) {
    std::string text = set.isEmpty() != 0 ? R"([^\x{0}-\x{10FFFF})" : "[";
    for (int i = 0; i < set.getRangeCount(); ++i)
      text += fmt::format("\\x{{{:X}}}-\\x{{{:X}}}", set.getRangeStart(i), set.getRangeEnd(i));
    emit(set.size() == 1 ? fmt::format("\\x{{{:X}}}", set.charAt(0)) : text + "]");
  }

  void emit_end_anchor() {
    result_.has_end_anchor = true;
    result_.exact += at_last_line_end;
    result_.simple += "\\z";
  }

  // Java ignores the case of ASCII only, unless it has the flag u.
  UnicodeSet with_cases(UnicodeSet set) const {
    if (has('i') && has('u')) set.closeOver(USET_SIMPLE_CASE_INSENSITIVE);
    for (UChar32 letter = 'a'; has('i') && letter <= 'z'; ++letter) {
      if (set.contains(letter) != 0 || set.contains(letter - 32) != 0) set.add(letter).add(letter - 32);
    }
    return set;
  }

  void alternatives() {
    const Nesting nesting(depth_, 0);
    while (goes_on(')')) {
      if (take("(")) {
        group();
      } else if (take("[")) {
        emit(bracketed_set());
      } else if (take("{")) {
        const std::string_view bounds = take_until("}");
        if (!parse_integer(bounds.substr(0, bounds.find(','))) ||
            bounds.find_first_not_of("0123456789,") != std::string_view::npos)
          fail();
        emit(fmt::format("{{{}}}", bounds));
      } else if (std::string_view("|*+?").find(rest_[0]) != std::string_view::npos) {
        emit(std::string(1, static_cast<char>(take_code())));
      } else if (take(".")) {
        emit(has('s') ? UnicodeSet(0, 0x10FFFF) : *named_set("."));
      } else if (take("\\Q")) {
        while (!rest_.empty() && !take("\\E")) emit(with_cases(UnicodeSet().add(take_code())));
      } else if (!anchor() && !reference()) {
        emit(set_item(false));
      }
    }
  }

  bool anchor() {
    if (has('m') && (rest_[0] == '^' || rest_[0] == '$')) {
      emit_backtracking(take_code() == '^' ? at_line_start : at_line_end);
    } else if (take("^") || take("\\A")) {
      emit("(?:\\A)");
    } else if (take("$") || take("\\Z")) {
      emit_end_anchor();
    } else if (take("\\R")) {
      emit(R"((?:\r\n|[\n-\r\x{85}\x{2028}\x{2029}]))");
    } else if (rest_.starts_with("\\b") || rest_.starts_with("\\B") || rest_.starts_with("\\z")) {
      result_.has_word_boundary |= rest_[1] != 'z';
      emit(rest_.substr(0, 2));
      rest_.remove_prefix(2);
    } else {
      return false;
    }
    return true;
  }

  bool reference() {
    const auto next_digit = [&](std::size_t at) {
      return at < rest_.size() && rest_[at] >= '0' && rest_[at] <= '9' ? rest_[at] - '0' : -1;
    };
    int number = 0;
    if (take("\\k<")) {
      const auto found = result_.named_groups.find(take_until(">"));
      if (found == result_.named_groups.end()) fail();
      number = found->second;
    } else if (next_digit(1) > 0 && take("\\")) {
      do {
        number = number * 10 + take_code() - '0';
      } while (next_digit(0) >= 0 && number * 10 + next_digit(0) <= result_.groups);
    }
    if (number > 0) emit_backtracking(fmt::format("(?{}:\\{})", has('i') ? "i" : "", number));
    return number > 0;
  }

  void group() {
    const std::string outer_flags = flags_;
    const auto looks = std::to_array<std::string_view>({"?=", "?!", "?<=", "?<!", "?>"});
    if (const auto* look = std::ranges::find_if(looks, [&](std::string_view each) { return take(each); });
        look != looks.end()) {
      emit_backtracking(fmt::format("({}", *look));
    } else if (take("?<")) {
      if (!result_.named_groups.emplace(take_until(">"), ++result_.groups).second) fail();
      emit("(");
    } else if (take("?")) {
      read_flags();
      if (take(")")) return;
      if (!take(":")) fail();
      emit("(?:");
    } else {
      ++result_.groups;
      emit("(");
    }
    alternatives();
    if (!take(")")) fail();
    emit(")");
    flags_ = outer_flags;
  }

  void read_flags() {
    for (bool turns_on = true; !rest_.empty() && rest_[0] != ')' && rest_[0] != ':'; rest_.remove_prefix(1)) {
      const char flag = rest_[0];
      if (flag == 'd' || flag == 'U') throw unsupported_syntax(fmt::format("the flag {}", flag));
      if (std::string_view("imsux-").find(flag) == std::string_view::npos) fail();
      turns_on = turns_on && flag != '-';
      std::erase(flags_, flag);
      if (turns_on) flags_ += flag;
    }
  }

  // After its opening bracket.
  UnicodeSet bracketed_set() {
    const Nesting nesting(depth_, 0);
    const bool is_negated = take("^");
    UnicodeSet allowed(0, 0x10FFFF);
    UnicodeSet listed;
    do {
      if (take("&&")) {
        if (listed.isEmpty() != 0 || !goes_on(']')) throw unsupported_syntax("&& with nothing on one side");
        allowed.retainAll(listed);
        listed.clear();
      } else if (take("\\Q")) {
        while (!rest_.empty() && !take("\\E")) listed.addAll(with_cases(UnicodeSet().add(take_code())));
      } else if (goes_on(std::nullopt)) {
        listed.addAll(take("[") ? bracketed_set() : set_item(true));
      }
    } while (goes_on(']'));
    if (!take("]")) fail();
    allowed.retainAll(listed);
    return is_negated ? allowed.complement() : allowed;
  }

  // A character, a class such as \d, or inside brackets a range.
  UnicodeSet set_item(bool may_be_range) {
    if (rest_.size() > 1 && rest_[0] == '\\' &&
        std::string_view("dDwWsShHvVpP").find(rest_[1]) != std::string_view::npos) {
      const char letter = rest_[1];
      rest_.remove_prefix(2);
      UnicodeSet set =
          (letter | 0x20) == 'p' ? property() : *named_set(std::string(1, static_cast<char>(letter | 0x20)));
      return letter < 'a' ? set.complement() : set;
    }
    const UChar32 first = character();
    const bool is_range = may_be_range && !rest_.starts_with("-]") && !rest_.starts_with("-[") && take("-");
    const UChar32 last = is_range ? character() : first;
    if (last < first) fail();
    return with_cases(UnicodeSet(first, last));
  }

  UnicodeSet property() {
    const std::string name = take("{") ? std::string(take_until("}")) : std::string(1, static_cast<char>(take_code()));
    if (const auto set = name.size() > 1 ? named_set(name) : std::nullopt) return has('u') ? *set : with_cases(*set);
    const bool has_case = name.ends_with("Lu") || name.ends_with("Ll") || name.ends_with("Lt");
    return unicode_set(has('i') && has_case ? "LC" : name);
  }

  UChar32 number(std::string_view digits, int base) const {
    UChar32 code = -1;
    const bool is_whole = std::from_chars(digits.begin(), digits.end(), code, base).ptr == digits.end();
    if (!is_whole || code < 0 || code > 0x10FFFF) fail();
    return code;
  }

  UChar32 take_number(std::size_t size, int base) {
    if (rest_.size() < size) fail();
    const std::string_view digits = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return number(digits, base);
  }

  UChar32 character() {
    if (!take("\\")) return take_code();
    if (take("x{")) return number(take_until("}"), 16);
    if (take("x")) return take_number(2, 16);
    if (take("c")) return take_code() ^ 64;
    if (take("0"))
      return take_number(
          std::min({rest_.find_first_not_of("01234567"), rest_.size(), std::size_t{rest_ < "4" ? 3U : 2U}}), 8);
    if (take("u")) {
      const UChar32 unit = take_number(4, 16);
      if (!U16_IS_LEAD(unit) || !take("\\u")) return unit;
      const UChar32 trail = take_number(4, 16);
      if (!U16_IS_TRAIL(trail)) throw unsupported_syntax("half of a surrogate pair");
      return U16_GET_SUPPLEMENTARY(unit, trail);
    }
    const UChar32 code = take_code();
    if (code > 'z' || std::isalnum(code) == 0) return code;
    if (code == 'G' || code == 'X' || code == 'N')
      throw unsupported_syntax(fmt::format("\\{}", static_cast<char>(code)));
    const std::size_t control = std::string_view("tnrfae").find(static_cast<char>(code));
    if (control == std::string_view::npos) fail();
    return "\t\n\r\f\a\x1B"[control];
  }

  std::string_view java_;
  std::string_view rest_;
  std::string flags_;
  int depth_ = 0;
  bool needs_backtracking_ = false;
  TranslatedRegex result_;
};

}  // namespace

TranslatedRegex translate_regex(std::string_view java) { return Translator(java).translate(); }

}  // namespace rowcall::sql
