#include "tasks/pasting.h"

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include "base/limits.h"
#include "sql/lexer.h"
#include "sql/settings.h"

namespace rowcall::tasks {
namespace {

using sql::Fault;
using sql::Lexer;
using sql::Offset;
using sql::Token;
using sql::TokenKind;
using sql::unsupported;

constexpr auto nowhere = std::string_view::npos;

bool is_in_word(unsigned char each) { return std::isalnum(each) != 0 || each == '_'; }

struct Reference {
  std::string name;
  std::size_t size;
};

// The one that `text` begins with.
std::optional<Reference> reference_at(std::string_view text, BareNames bare_names = BareNames::stay) {
  if (text.starts_with("${")) {
    constexpr std::size_t size_max = 1024;  // Keeps a text of many openings from taking quadratic time.
    // A name has at least one character, which for Spark may be a closing brace.
    const std::size_t end = text.substr(0, size_max).find_first_of("} \t\n\v\f\r", text.starts_with("${}") ? 3 : 2);
    if (end == nowhere || text[end] != '}') return std::nullopt;
    return Reference{std::string(text.substr(2, end - 2)), end + 1};
  }
  if (bare_names == BareNames::stay) return std::nullopt;
  const std::string name(text.begin() + 1, std::ranges::find_if_not(text.substr(1), is_in_word));
  return name.empty() ? std::nullopt : std::optional(Reference{name, name.size() + 1});
}

// A name, a number or a string, or a list of those.
bool is_only_names_and_constants(std::string_view value) {
  if (trim(value) == "*") return true;
  Lexer lexer(value);
  Token last{TokenKind::symbol, ","};
  Offset done = 0;
  for (Token token = lexer.next();; last = std::exchange(token, lexer.next())) {
    if (!trim(value.substr(done, token.offset - done)).empty()) return false;  // A comment.
    done = token.end();
    if (token.kind == TokenKind::end) return !last.is_one_of("+ -");
    if (token.kind == TokenKind::unclosed || token.kind == TokenKind::legacy_marker) return false;
    const bool fits = last.is_one_of("+ -")             ? token.kind == TokenKind::number
                      : token.is_one_of("+ -")          ? last.is(",")
                      : token.kind == TokenKind::symbol ? token.is_one_of(". ,")
                                                        : last.kind == TokenKind::symbol;
    if (!fits) return false;
  }
}

// The quote that a token begins with, and any prefix. Empty if it has none.
std::string_view opening_of(const Token& token) {
  const bool is_quoted = token.kind == TokenKind::string || token.kind == TokenKind::quoted_name ||
                         token.kind == TokenKind::binary ||
                         (token.kind == TokenKind::unclosed && !token.text.starts_with("/*"));
  return is_quoted ? token.text.substr(0, token.text.find_first_of("'\"`") + 1) : "";
}

bool stays_inside(std::string_view opening, std::string_view value) {
  const std::string quoted = fmt::format("{}{}{}", opening, value, opening.back());
  const Token token = Lexer(quoted).next();
  return token.kind != TokenKind::unclosed && token.text.size() == quoted.size();
}

class WidgetPaster {
 public:
  WidgetPaster(std::string_view text, const Place& origin, const FindValue& widget, BareNames bare_names)
      : text_(text), origin_(origin), widget_(widget), bare_names_(bare_names) {}

  std::string pasted() {
    Lexer lexer(text_);
    for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
      if (token.is("$")) {
        if (paste(token.offset, text_.size(), "")) lexer = Lexer(text_, done_);
      } else if (const std::string_view opening = opening_of(token); !opening.empty()) {
        for (Offset at = token.offset; at < token.end(); ++at) {
          if (text_[at] == '\\' && has_escapes(opening))
            check_escaped(++at);
          else if (text_[at] == '$' && at >= done_)
            paste(at, token.end() - 1, opening);
        }
      }
    }
    return result_.append(text_.substr(done_));
  }

 private:
  static bool has_escapes(std::string_view opening) { return opening == "'" || opening == "\""; }

  // The backslash hides it from the widgets but not from the settings, which would make it empty.
  void check_escaped(Offset at) const {
    const auto reference = reference_at(text_.substr(at));
    if (!reference || !widget_(reference->name)) return;
    const Fault fault = unsupported(
        at, fmt::format("a backslash before the widget ${{{}}}", reference->name),
        fmt::format("Write $\\{{{}}} to keep the text, or double the backslash to paste the value.", reference->name));
    throw sql::locate(fault.problem(), at, text_, origin_);
  }

  // `opening` is the quote before it, with any prefix.
  bool paste(Offset at, Offset end, std::string_view opening) {
    const auto reference = reference_at(text_.substr(at, end - at), bare_names_);
    const auto value = reference ? widget_(reference->name) : std::nullopt;
    if (!value) return false;
    result_.append(text_.substr(done_, at - done_));
    done_ = at + reference->size;
    // With the characters on both sides, since the value may form something together with one.
    const std::string before = result_.empty() ? " " : result_.substr(result_.size() - 1);
    std::string joined = before + *value + (done_ < text_.size() ? text_[done_] : ' ');
    if (!keeps_structure(*value, joined, opening)) throw refusal(reference->name, at, opening);
    for (std::size_t i = 1; i < joined.size(); ++i) {
      if (joined[i - 1] == '$' && joined[i] == '{') result_ += '\\';
      if (i + 1 < joined.size()) result_ += joined[i];
    }
    return true;
  }

  static bool keeps_structure(const std::string& value, const std::string& joined, std::string_view opening) {
    const auto has = [&](const char* part) { return joined.find(part) != nowhere; };
    if (!has_escapes(opening) && (has("${") || has("{{"))) return false;
    if (opening.empty()) {
      const auto opens_comment = [&](std::size_t at) {
        return joined.substr(at, 2) == "--" || joined.substr(at, 2) == "/*";
      };
      return is_only_names_and_constants(value) && !opens_comment(0) && !opens_comment(joined.size() - 2);
    }
    return stays_inside(opening, value);
  }

  // It leaves the value out, so that the failures of many rows group together.
  Error refusal(const std::string& name, Offset at, std::string_view opening) const {
    return sql::locate(
        {"UNSUPPORTED_FEATURE",
         fmt::format(
             "The value of widget '{}' would change the statement's structure if it were pasted here: {}.", name,
             opening.empty() ? "it is more than names, numbers and strings" : "it does not stay inside the quotes"),
         {},
         fmt::format("Write :{0} outside quotes, IDENTIFIER(:{0}) for a name, or EXECUTE IMMEDIATE for SQL.", name)},
        at, text_, origin_);
  }

  std::string_view text_;
  const Place& origin_;
  const FindValue& widget_;
  BareNames bare_names_;
  std::string result_;
  Offset done_ = 0;
};

class SettingPaster {
 public:
  explicit SettingPaster(const SettingSources& sources) : sources_(sources) {}

  std::string pasted(std::string_view text) {
    Lexer lexer(text);
    Offset done = 0;
    for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
      const auto reference = token.is("$") ? reference_at(text.substr(token.offset)) : std::nullopt;
      const std::size_t size = reference ? reference->size : token.text.size();
      result_.append(text.substr(done, token.offset - done));
      paste(text.substr(token.offset, size));
      done = token.offset + size;
      if (reference) lexer = Lexer(text, done);
    }
    result_.append(text.substr(done));
    check_structure();
    return std::move(result_);
  }

 private:
  // Where a value lies in the result.
  struct Span {
    std::string name;
    Offset begin;
    Offset end = 0;
  };

  void paste(std::string_view text) {
    for (std::size_t at = text.find("${"); at != nowhere; at = text.find("${")) {
      result_.append(text.substr(0, at));
      text.remove_prefix(at);
      const auto reference = reference_at(text);
      const auto value = reference ? value_of(reference->name) : std::nullopt;
      const std::size_t size = reference ? reference->size : 1;
      value ? paste_value(reference->name, *value) : void(result_.append(text.substr(0, size)));
      text.remove_prefix(size);
    }
    result_.append(text);
  }

  std::optional<std::string> value_of(const std::string& written) const {
    const auto colon = std::ranges::find_if_not(written, is_in_word);
    const bool has_prefix = colon != written.begin() && colon + 1 < written.end() && *colon == ':';
    const std::string prefix(written.begin(), has_prefix ? colon : written.begin());
    const std::string name(has_prefix ? colon + 1 : written.begin(), written.end());
    if (prefix == "env") {
      if (!open_.empty()) throw nested_refusal("an environment variable");
      return sources_.variable(name);
    }
    if (prefix == "system")
      throw Error(unsupported(0, fmt::format("Java's properties, as in ${{{}}}", written)).problem());
    const bool is_setting =
        prefix.empty() || prefix == "spark" || prefix == "sparkconf" || prefix == "hivevar" || prefix == "hiveconf";
    return is_setting ? std::optional(sources_.setting(name).value_or("")) : std::nullopt;
  }

  void paste_value(const std::string& name, const std::string& value) {
    constexpr std::size_t depth_max = 100;
    if (std::ranges::count(open_, name) > 0)
      throw Error("INVALID_CONF_VALUE", fmt::format("The value of ${{{}}} refers to itself.", name));
    spent_ += value.size() + 1;
    if (open_.size() >= depth_max || spent_ > limits::file_bytes) {
      throw Error("LIMIT_EXCEEDED", fmt::format("The values of ${{...}} nest over {} deep, or add over {} MiB.",
                                                depth_max, limits::file_bytes / limits::mebibyte));
    }
    check_secrets(name, value);
    const std::size_t span = spans_.size();
    spans_.push_back({name, result_.size()});
    open_.push_back(name);
    paste(value);
    open_.pop_back();
    spans_[span].end = result_.size();
    if (spans_[span].begin == result_.size()) spans_.resize(span);
  }

  void check_secrets(const std::string& name, const std::string& value) const {
    const std::string rest = sources_.without_secrets(value);
    if (rest == value) return;
    if (!open_.empty()) throw nested_refusal("a secret");
    // SQL would change such a secret, and what it became would not be masked.
    const auto count_special = [](std::string_view text) {
      std::size_t count = 0;
      for (std::size_t at = 0; at < text.size(); ++at)
        count += std::string_view("'\"`\\").find(text[at]) != nowhere || text.substr(at, 2) == "${" ? 1 : 0;
      return count;
    };
    if (count_special(rest) == count_special(value)) return;
    throw Error(unsupported(0, fmt::format("pasting ${{{}}}, a secret with a quote, a backslash or ${{ in it", name),
                            "Pass it as a parameter.")
                    .problem());
  }

  // The outer value may be a row of a control table, whose author must not get to read these.
  Error nested_refusal(std::string_view what) const {
    return Error(unsupported(0, fmt::format("pasting ${{{}}}, whose value refers to {}", open_.back(), what),
                             "Write the reference in the statement itself.")
                     .problem());
  }

  void check_structure() const {
    Lexer lexer(result_);
    auto span = spans_.begin();
    const Span* widest = nullptr;  // Of those that have begun, the one that ends last.
    for (Token token = lexer.next(); token.kind != TokenKind::end && !spans_.empty(); token = lexer.next()) {
      const std::string_view opening = opening_of(token);
      Offset checked = token.offset + opening.size();
      for (; span != spans_.end() && span->begin < token.end(); ++span) {
        if (widest == nullptr || span->end > widest->end) widest = &*span;
        if (opening.empty() || span->begin < checked) continue;
        if (!stays_inside(opening, std::string_view(result_).substr(checked, span->end - checked)))
          throw structure_refusal(*span, "it does not stay inside the quotes");
        checked = span->end;
      }
      if (token.is(";") && widest != nullptr && token.offset < widest->end &&
          Lexer(lexer).next().kind != TokenKind::end) {
        throw structure_refusal(*widest, "it adds a second statement");
      }
    }
  }

  static Error structure_refusal(const Span& span, std::string_view reason) {
    return {"UNSUPPORTED_FEATURE",
            fmt::format("The value of ${{{}}} would change the statement's structure if it were pasted here: {}.",
                        span.name, reason),
            {},
            "Pass it as a parameter, or write EXECUTE IMMEDIATE for SQL."};
  }

  const SettingSources& sources_;
  std::string result_;
  std::vector<Span> spans_;  // By their beginnings, and none is empty.
  std::vector<std::string> open_;
  std::size_t spent_ = 0;
};

}  // namespace

std::string paste_widgets(std::string_view text, const Place& origin, const FindValue& widget, BareNames bare_names) {
  return WidgetPaster(text, origin, widget, bare_names).pasted();
}

std::string paste_settings(std::string_view text, const SettingSources& sources) {
  return SettingPaster(sources).pasted(text);
}

void refuse_pasting(std::string_view text, const Place& origin, const TextMap& parameters) {
  if (text.find("${") == nowhere) return;
  const std::vector<std::string> keys = sql::settings_assigned_in(text);
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    for (std::size_t at = token.text.find('$'); at != nowhere; at = token.text.find('$', at + 1)) {
      const auto reference = reference_at(text.substr(token.offset + at));
      if (!reference || (!parameters.contains(reference->name) && std::ranges::count(keys, reference->name) == 0))
        continue;
      const Fault fault =
          unsupported(token.offset + at, fmt::format("pasting ${{{}}} outside a notebook", reference->name),
                      "Write :name for a parameter, and DECLARE a variable for a value of your own.");
      throw sql::locate(fault.problem(), fault.offset(), text, origin);
    }
  }
}

}  // namespace rowcall::tasks
