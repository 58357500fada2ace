#include "sql/values/json_tokens.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include <unicode/unistr.h>

#include "sql/values/scanning.h"

namespace rowcall::sql {
namespace {

using Token = JsonTokens::Token;

constexpr std::size_t levels_max = 1000;

bool is_in_word(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return std::isalnum(byte) != 0 || c == '_' || c == '$' || byte >= 0x80;
}

}  // namespace

Token JsonTokens::next() {
  if (current_ == Token::name) return enter(std::exchange(after_name_, Token::none));
  if (is_in_string_ && !end_string(nullptr)) return Token::fault;
  std::optional<char> first = take_visible();
  if (!first) return levels_.size() == 1 ? current_ = Token::none : fault();
  Level& level = levels_.back();
  if (first == '}' || first == ']') {
    if (level.opener != (first == '}' ? Token::object : Token::array)) return fault();
    levels_.pop_back();
    return current_ = first == '}' ? Token::object_end : Token::array_end;
  }
  if (std::exchange(level.has_item, true) && levels_.size() > 1) {
    if (first != ',') return fault();
    first = take_visible();
  }
  if (level.opener != Token::object) {
    const Token token = first ? value(*first) : fault();
    return token == Token::fault ? token : enter(token);
  }
  const auto key = is_quote(first) ? take_name(*first) : std::nullopt;
  if (!key) return fault();
  level.name = key;
  current_ = Token::name;
  first = take_visible() == ':' ? take_visible() : std::nullopt;
  const Token token = first ? value(*first) : fault();
  if (token == Token::fault) return token;
  after_name_ = token;
  return current_;
}

std::optional<std::string> JsonTokens::text() {
  if (!is_in_string_) return std::string(scalar());
  std::string content;
  return end_string(&content) ? std::optional(std::move(content)) : std::nullopt;
}

bool JsonTokens::end_string(std::string* content) {
  is_in_string_ = false;
  const bool is_whole = string(text_[value_start_], content);
  has_met_fault_ |= !is_whole;
  return is_whole;
}

bool JsonTokens::skip_children() {
  if (current_ != Token::object && current_ != Token::array) return true;
  for (const std::size_t depth = levels_.size(); levels_.size() >= depth;) {
    if (const Token token = next(); token == Token::fault || token == Token::none) return false;
  }
  return true;
}

Token JsonTokens::fault() {
  has_met_fault_ = true;
  return Token::fault;
}

inline Token JsonTokens::enter(Token token) {
  if (token == Token::object || token == Token::array) levels_.push_back({token});
  current_ = token;
  return levels_.size() > levels_max + 1 ? fault() : token;
}

inline std::optional<char> JsonTokens::take_visible() {
  while (at_ < text_.size()) {
    const char c = text_[at_++];
    if (c > ' ' || (c != ' ' && c != '\t' && c != '\r' && c != '\n')) return c;
  }
  return std::nullopt;
}

inline bool JsonTokens::take_one_of(std::string_view characters) {
  if (at_ == text_.size() || std::ranges::count(characters, text_[at_]) == 0) return false;
  ++at_;
  return true;
}

inline bool JsonTokens::take_digits() {
  std::string_view rest = text_.substr(at_);
  const std::size_t count = sql::take_digits(rest).size();
  at_ += count;
  return count > 0;
}

inline Token JsonTokens::value(char first) {
  value_start_ = at_ - 1;
  if (first == '{' || first == '[') return first == '{' ? Token::object : Token::array;
  if (is_quote(first)) {
    is_in_string_ = true;
    if (first == '\'' && !text()) return Token::fault;  // Jackson reads this kind at once.
    at_ = value_start_ + 1;
    is_in_string_ = true;
    return Token::string;
  }
  if ((first == '-' || first == '+') && take_one_of("I")) return word();
  if (first == '-' || (first >= '0' && first <= '9')) return number();
  return is_in_word(first) ? word() : fault();
}

Token JsonTokens::word() {
  while (at_ < text_.size() && is_in_word(text_[at_])) ++at_;
  const std::string_view written = scalar();
  if (written == "null") return Token::null;
  if (written == "true" || written == "false") return Token::boolean;
  constexpr std::array special{"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"};
  return leniency_ == Leniency::special_numbers && std::ranges::count(special, written) > 0 ? Token::number : fault();
}

Token JsonTokens::number() {
  at_ = value_start_;
  take_one_of("-");
  const std::size_t start = at_;
  bool is_whole = take_digits();
  if (at_ > start + 1 && text_[start] == '0') {
    at_ = start + 1;
    return fault();
  }
  if (is_whole && take_one_of(".")) is_whole = take_digits();
  if (is_whole && take_one_of("eE")) {
    take_one_of("+-");
    is_whole = take_digits();
  }
  if (is_whole) return Token::number;
  at_ = std::min(at_ + 1, text_.size());
  return fault();
}

inline std::string_view JsonTokens::take_plain(char quote) {
  const std::string_view rest = text_.substr(at_);
  const unsigned char lowest = leniency_ == Leniency::control_characters ? 0 : ' ';
  const auto ends = [=](char c) { return c == quote || c == '\\' || static_cast<unsigned char>(c) < lowest; };
  const std::string_view run(rest.begin(), std::ranges::find_if(rest, ends));
  at_ += run.size();
  return run;
}

inline std::optional<std::string_view> JsonTokens::take_name(char quote) {
  const std::string_view plain = take_plain(quote);
  if (take_one_of({&quote, 1})) return plain;
  std::string& name = unescaped_names_.emplace_front(plain);
  return string(quote, &name) ? std::optional<std::string_view>(name) : std::nullopt;
}

bool JsonTokens::string(char quote, std::string* content) {
  while (true) {
    const std::string_view run = take_plain(quote);
    if (content != nullptr) *content += run;
    if (at_ == text_.size()) return false;
    if (text_[at_++] != '\\') return text_[at_ - 1] == quote;
    if (std::string unused; !append_escaped(content != nullptr ? *content : unused)) return false;
  }
}

bool JsonTokens::append_escaped(std::string& content) {
  if (at_ == text_.size()) return false;
  constexpr std::string_view letters = "\"'\\/bfnrt";
  constexpr std::string_view meanings = "\"'\\/\b\f\n\r\t";
  const char letter = text_[at_++];
  if (const std::size_t known = letters.find(letter); known != std::string_view::npos) {
    content += meanings[known];
    return true;
  }
  std::optional<char32_t> code = letter == 'u' ? code_unit() : std::nullopt;
  if (!code) return false;
  if (const std::size_t before = at_; U16_IS_LEAD(*code)) {
    const auto trail = take_one_of("\\") && take_one_of("u") ? code_unit() : std::nullopt;
    if (trail && U16_IS_TRAIL(*trail)) {
      code = U16_GET_SUPPLEMENTARY(*code, *trail);
    } else {
      at_ = before;
    }
  }
  icu::UnicodeString(static_cast<UChar32>(U_IS_SURROGATE(*code) ? U'?' : *code)).toUTF8String(content);
  return true;
}

std::optional<char32_t> JsonTokens::code_unit() {
  const std::size_t start = at_;
  while (at_ < start + 4) {
    if (at_ == text_.size()) return std::nullopt;
    if (std::isxdigit(static_cast<unsigned char>(text_[at_++])) == 0) return std::nullopt;
  }
  return std::stoi(std::string(text_.substr(start, 4)), nullptr, 16);
}

}  // namespace rowcall::sql
