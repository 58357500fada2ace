#pragma once

#include <forward_list>
#include <optional>
#include <string>
#include <string_view>

#include <absl/container/inlined_vector.h>

namespace rowcall::sql {

// What Spark lets pass, which depends on the function. All but the first also take single quotes.
enum class Leniency { none, special_numbers, control_characters };

// JSON a token at a time, with the leniency of Jackson, Spark's parser. Spark reads on after a fault, and what it keeps
// of a broken record depends on where Jackson then stands. So this goes on from the same place, as no library does.
class JsonTokens {
 public:
  enum class Token { none, fault, name, object, object_end, array, array_end, string, number, boolean, null };

  explicit JsonTokens(std::string_view text, Leniency leniency = Leniency::special_numbers)
      : text_(text), leniency_(leniency) {}

  // A fault is never the current token.
  Token next();
  Token current() const { return current_; }
  // Of the member that the current token belongs to.
  std::optional<std::string_view> name() const {
    return levels_[levels_.size() - (current_ == Token::object || current_ == Token::array ? 2 : 1)].name;
  }
  // A string's content, or another scalar as it was written. Nothing after a fault.
  std::optional<std::string> text();
  std::string_view scalar() const { return text_.substr(value_start_, at_ - value_start_); }
  // Goes to the end of the object or array that the current token opens, if it opens one. False after a fault.
  bool skip_children();

  // From the start of the latest value, which may be the one after the current name, to the end of the whole text.
  std::string_view from_value() const { return text_.substr(value_start_); }
  std::size_t position() const { return at_; }
  bool has_met_fault() const { return has_met_fault_; }

 private:
  struct Level {
    Token opener;
    bool has_item = false;
    std::optional<std::string_view> name;
  };

  bool is_quote(std::optional<char> c) const { return c == '"' || (c == '\'' && leniency_ != Leniency::none); }
  Token fault();
  Token enter(Token token);
  std::optional<char> take_visible();
  bool take_one_of(std::string_view characters);
  bool take_digits();
  Token value(char first);
  Token word();
  Token number();
  // Reads past the closing quote, or gives false. `content` may be null.
  bool string(char quote, std::string* content);
  std::string_view take_plain(char quote);
  std::optional<std::string_view> take_name(char quote);
  bool end_string(std::string* content);
  bool append_escaped(std::string& content);
  std::optional<char32_t> code_unit();

  std::string_view text_;
  Leniency leniency_;
  std::size_t at_ = 0;
  std::size_t value_start_ = 0;
  absl::InlinedVector<Level, 4> levels_{{Token::none}};
  std::forward_list<std::string> unescaped_names_;
  Token current_ = Token::none;
  Token after_name_ = Token::none;
  bool is_in_string_ = false;  // Only its opening quote has been read.
  bool has_met_fault_ = false;
};

}  // namespace rowcall::sql
