#include "sql/markers.h"

#include "sql/lexer.h"

namespace rowcall::sql {
namespace {

bool is_name(const Token& token) { return token.kind == TokenKind::word || token.kind == TokenKind::quoted_name; }

// A colon that touches the value before it begins a JSON path or a field's type: raw:owner, STRUCT<id:INT>.
bool continues_value(const Token& before, const Token& colon) {
  if (before.end() != colon.offset) return false;
  return before.is_one_of(") ]") || before.kind == TokenKind::string ||
         (is_name(before) && !before.is_one_of("SELECT WHERE AND OR NOT WHEN THEN ELSE LIKE BETWEEN LIMIT ON BY"));
}

}  // namespace

std::vector<Marker> find_markers(std::string_view text, const Place& origin) {
  std::vector<Marker> markers;
  Place place = origin;
  Offset placed = 0;
  const auto add = [&](std::string name, Offset offset) {
    place = advance(place, text.substr(placed, offset - placed));
    placed = offset;
    markers.push_back({std::move(name), place});
  };
  Lexer lexer(text);
  Token second_last;
  Token last;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) {
    if (auto name = legacy_marker_name(token)) {
      add(std::move(*name), token.offset);
    } else if (is_name(token) && last.is(":") && last.end() == token.offset && !continues_value(second_last, last)) {
      add(name_value(token), last.offset);
    }
    second_last = last;
    last = token;
  }
  return markers;
}

bool ends_statement(std::string_view text) {
  Lexer lexer(text);
  Token last;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next()) last = token;
  return last.is(";");
}

}  // namespace rowcall::sql
