#include "sql/values/json_document.h"

#include <algorithm>
#include <array>
#include <cmath>

#include <fmt/format.h>

#include "base/json_text.h"
#include "sql/limits.h"
#include "sql/values/cast.h"
#include "sql/values/decimal.h"
#include "sql/values/scanning.h"

namespace rowcall::sql {
namespace {

using Form = JsonNode::Form;

class JsonReader {
 public:
  JsonReader(std::string_view text, Leniency leniency) : rest_(text), leniency_(leniency) {}

  bool value(JsonNode& node) {
    const Nesting nesting(depth_, 0);
    if (take('{')) return children(node, Form::object, '}');
    if (take('[')) return children(node, Form::array, ']');
    if (sees_string()) {
      node.form = Form::string;
      return string(node.text);
    }
    node.text = take_until(rest_, ",]} \t\r\n");
    node.form = node.text == "null"                           ? Form::null
                : node.text == "true" || node.text == "false" ? Form::boolean
                                                              : Form::number;
    if (node.form != Form::number || is_number(node.text)) return true;
    constexpr std::array special{"NaN", "Infinity", "+Infinity", "-Infinity", "+INF", "-INF"};
    return leniency_ == Leniency::special_numbers && std::ranges::count(special, node.text) > 0;
  }

 private:
  static bool is_number(std::string_view text) {
    const auto is_digit = [&](std::size_t index) {
      return index < text.size() && text[index] >= '0' && text[index] <= '9';
    };
    sql::take(text, '-');
    return is_digit(0) && (text[0] != '0' || !is_digit(1)) && is_digit(text.find('.') + 1) && Digits::parse(text);
  }

  bool sees_string() const {
    return rest_.starts_with('"') || (rest_.starts_with('\'') && leniency_ != Leniency::trailing_text);
  }

  bool take(char expected) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    return sql::take(rest_, expected);
  }

  bool children(JsonNode& node, Form form, char closer) {
    node.form = form;
    if (take(closer)) return true;
    do {
      JsonNode& child = node.children.emplace_back();
      if (form == Form::object && (take(closer) || !string(child.key) || !take(':'))) return false;
      if (!value(child)) return false;
    } while (take(','));
    return take(closer);
  }

  bool string(std::string& content) {
    if (!sees_string()) return false;
    std::string strict = "\"";
    std::size_t end = 1;
    for (; end < rest_.size() && rest_[end] != rest_[0]; ++end) {
      const char c = rest_[end];
      if (c == '\\' && ++end < rest_.size()) {
        strict += rest_[end] == '\'' ? std::string("'") : std::string{c, rest_[end]};
      } else if (c == '"' || static_cast<unsigned char>(c) < ' ') {
        if (c != '"' && leniency_ != Leniency::control_characters) return false;
        strict += fmt::format("\\u{:04x}", c);
      } else {
        strict += c;
      }
    }
    if (end >= rest_.size()) return false;
    rest_.remove_prefix(end + 1);
    strict += '"';
    try {
      content = json_unquote(strict.find('\\') == std::string::npos ? strict : json_compact(strict));
      return true;
    } catch (const Error&) {
      return false;
    }
  }

  std::string_view rest_;
  Leniency leniency_;
  int depth_ = 0;
};

void append_node(std::string& json, const JsonNode& node, Fractions fractions) {
  if (node.form == Form::array || node.form == Form::object) {
    json += node.form == Form::array ? '[' : '{';
    for (const JsonNode& child : node.children) {
      if (&child != node.children.data()) json += ',';
      if (node.form == Form::object) json += spark_json_string(child.key) + ':';
      append_node(json, child, fractions);
    }
    json += node.form == Form::array ? ']' : '}';
  } else if (node.form == Form::number && fractions == Fractions::as_doubles &&
             node.text.find_first_not_of("-0123456789") != std::string::npos) {
    const double number = cast_value(Value::of_text(node.text), Kind::string, Kind::float64).real;
    const std::string text = to_text(Value::of_real(number), Kind::float64);
    json += std::isfinite(number) ? text : '"' + text + '"';
  } else {
    json += node.form == Form::string ? spark_json_string(node.text) : node.text;
  }
}

}  // namespace

std::optional<JsonNode> read_json(std::string_view text, Leniency leniency) {
  JsonNode root;
  return JsonReader(text, leniency).value(root) ? std::optional(std::move(root)) : std::nullopt;
}

std::string write_json(const JsonNode& node, Fractions fractions) {
  std::string json;
  append_node(json, node, fractions);
  return json;
}

// Spark writes the digits of \u001F in capitals.
std::string spark_json_string(std::string_view text) {
  std::string json = json_quote(text);
  for (std::size_t i = json.find('\\'); i != std::string::npos; i = json.find('\\', i + 2)) {
    if (json[i + 1] == 'u' && json[i + 5] >= 'a') json[i + 5] = static_cast<char>(json[i + 5] - 'a' + 'A');
  }
  return json;
}

}  // namespace rowcall::sql
