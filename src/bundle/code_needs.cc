#include "bundle/code_needs.h"

#include <algorithm>
#include <optional>

#include "sql/lexer.h"
#include "sql/markers.h"

namespace rowcall::bundle {
namespace {

void add_markers(const model::Code& code, CodeNeeds& found) {
  for (sql::Marker& marker : sql::find_markers(code.text, code.origin)) {
    found.needs.push_back({std::move(marker.name), std::move(marker.place), true});
  }
}

void add_sql_widgets(const model::Code& code, CodeNeeds& found) {
  sql::Lexer lexer(code.text);
  for (sql::Token token = lexer.next(); token.kind != sql::TokenKind::end; token = lexer.next()) {
    if (!token.is("CREATE") || !lexer.next().is("WIDGET")) continue;
    lexer.next();
    const sql::Token name = lexer.next();
    if (name.kind == sql::TokenKind::word || name.kind == sql::TokenKind::quoted_name) {
      found.declared.insert(sql::name_value(name));
      if (sql::Lexer rest = lexer; rest.next().is("DEFAULT")) {
        if (const sql::Token value = rest.next(); value.kind == sql::TokenKind::string)
          found.defaults.emplace(sql::name_value(name), sql::string_value(value));
      }
    }
  }
}

// The next argument, if it is one plain string. `arguments` starts after the parenthesis, or a comma.
std::optional<std::string_view> literal_argument(std::string_view arguments, std::string_view keyword) {
  const auto skip = [&](std::size_t count) {
    arguments.remove_prefix(std::min(arguments.find_first_not_of(" \t\n", count), arguments.size()));
  };
  skip(0);
  if (arguments.starts_with(keyword)) skip(keyword.size());
  if (!arguments.starts_with('"') && !arguments.starts_with('\'')) return std::nullopt;
  const std::string_view literal = arguments.substr(0, python_string_end(arguments, 0));
  skip(literal.size());
  const bool is_whole = arguments.starts_with(',') || arguments.starts_with(')');
  if (!is_whole || literal.size() < 2 || literal.starts_with(std::string(3, literal[0])) ||
      literal.find('\\') != std::string_view::npos)
    return std::nullopt;
  return literal.substr(1, literal.size() - 2);
}

// `rest` follows the name's closing quote.
void add_declaration(std::string_view name, std::string_view rest, CodeNeeds& found) {
  found.declared.emplace(name);
  rest.remove_prefix(rest.find_first_of(",)"));
  if (const auto value = rest.starts_with(',') ? literal_argument(rest.substr(1), "defaultValue=") : std::nullopt)
    found.defaults.emplace(name, *value);
}

void add_python_widgets(const model::Code& code, CodeNeeds& found) {
  constexpr std::string_view widgets = "dbutils.widgets.";
  const std::string_view text = code.text;
  Place place = code.origin;
  std::size_t placed = 0;
  for (std::size_t at = 0; at < text.size();) {
    if (text[at] == '#') {
      at = text.find('\n', at);
    } else if (text[at] == '"' || text[at] == '\'') {
      at = python_string_end(text, at);
    } else if (text.substr(at).starts_with(widgets)) {
      at += widgets.size();
      const std::string_view method = text.substr(at, text.substr(at, 16).find('('));
      auto name = literal_argument(text.substr(std::min(at + method.size() + 1, text.size())), "name=");
      if (name == "") name.reset();
      if (method == "text" || method == "dropdown" || method == "combobox" || method == "multiselect") {
        if (name) add_declaration(*name, text.substr(name->data() + name->size() + 1 - text.data()), found);
        found.declares_others = found.declares_others || !name;
      } else if (method == "get" && name) {
        const std::size_t offset = name->data() - text.data();
        place = sql::advance(place, text.substr(placed, offset - placed));
        placed = offset;
        found.needs.push_back({std::string(*name), place});
        at = offset + name->size() + 1;
      }
    } else {
      ++at;
    }
  }
}

CodeNeeds first_uses(CodeNeeds found) {
  std::set<std::string> seen;
  std::erase_if(found.needs, [&](const Need& need) { return !seen.insert(need.name).second; });
  return found;
}

}  // namespace

std::size_t python_string_end(std::string_view text, std::size_t start) {
  const std::string triple(3, text[start]);
  const std::string_view quote = std::string_view(triple).substr(0, text.substr(start).starts_with(triple) ? 3 : 1);
  for (std::size_t i = start + quote.size(); i < text.size(); i += text[i] == '\\' ? 2 : 1) {
    if (text.substr(i).starts_with(quote)) return i + quote.size();
    if (text[i] == '\n' && quote.size() == 1) return i;
  }
  return text.size();
}

CodeNeeds needs_of_sql(const model::Code& code) {
  CodeNeeds found;
  add_markers(code, found);
  return first_uses(std::move(found));
}

CodeNeeds needs_of_notebook(const std::vector<model::Cell>& cells) {
  CodeNeeds found;
  for (const model::Cell& cell : cells) {
    if (cell.language == "run") found.declares_others = true;
    if (cell.language == "python") add_python_widgets(cell.code, found);
    if (cell.language == "sql") {
      add_sql_widgets(cell.code, found);
      add_markers(cell.code, found);
    }
  }
  return first_uses(std::move(found));
}

}  // namespace rowcall::bundle
