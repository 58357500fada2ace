// A local catalog in the place of a database. What was written for the database is read as Databricks SQL.
#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/binder/remotes.h"
#include "sql/limits.h"
#include "sql/syntax/parse.h"

namespace rowcall::sql {
namespace {

// Spark would take a name in double quotes for a string, and a backslash in a string for an escape.
std::string with_sparks_quotes(std::string_view text, const std::string& format) {
  if (format == "mysql") return std::string(text);
  std::string result;
  for (std::size_t at = 0; at < text.size();) {
    const char opening = text[at];
    const char closing = opening == '[' ? ']' : opening;
    if (opening != '\'' && opening != '"' && (opening != '[' || format != "sqlserver")) {
      const std::string_view rest = text.substr(at);
      const std::size_t size = rest.starts_with("--") ? rest.find('\n') : rest.starts_with("/*") ? rest.find("*/") : 1;
      result += rest.substr(0, size);
      at += std::min(size, rest.size());
      continue;
    }
    std::string content;
    for (++at; at < text.size(); ++at) {
      const bool is_quote = text[at] == closing;
      at += is_quote ? 1 : 0;
      if (is_quote && !text.substr(at).starts_with(closing)) break;  // Two stand for one.
      content += text[at];
    }
    result += opening == '\'' ? quoted_string(content) : backquote(content);
  }
  return result;
}

std::string option_of(const Remote& remote, const char* name, const FoundRemote& found) {
  const auto given = remote.options.find(name);
  return given == remote.options.end() ? "" : with_sparks_quotes(trim(given->second), found.format);
}

Path home_schema(Binder& binder, const FoundRemote& found) {
  return binder.catalog.find(found.stand_in) ? found.stand_in : Path{found.stand_in[0], "default"};
}

}  // namespace

std::optional<Name> stand_in_name(Binder& binder, const Remote& remote, const FoundRemote& found, Offset offset) {
  const std::string written = option_of(remote, "dbtable", found);
  // A subquery, a join or an alias is no name.
  Lexer lexer(written);
  bool wants_part = true, is_name = true;
  for (Token token = lexer.next(); token.kind != TokenKind::end; token = lexer.next(), wants_part = !wants_part)
    is_name = is_name && (wants_part ? token.kind <= TokenKind::quoted_name : token.is("."));
  if (remote.table.empty() && (!is_name || wants_part)) return std::nullopt;
  const Path given = remote.table.empty() ? parse_name(written, offset) : remote.table;
  const std::string schema = given.size() > 1 ? given[given.size() - 2] : home_schema(binder, found)[1];
  return Name{{{found.stand_in[0]}, {schema}, {given.back()}}, offset};
}

BoundQuery stand_in_rows(Binder& binder, const Remote& remote, const FoundRemote& found, Offset offset) {
  for (const char* name : {"customschema", "sessioninitstatement", "preparequery"}) {
    if (remote.options.contains(name))
      throw unsupported(offset, fmt::format("the option {} where a catalog stands in for the database", name));
  }
  if (const ObjectPtr catalog = binder.require({found.stand_in[0]}, Access::read, offset); catalog->remote)
    throw Fault(offset, "INVALID_VALUE",
                fmt::format("The stand-in `{}` is itself a foreign catalog.", catalog->path[0]));
  std::string query = option_of(remote, "query", found);
  while (query.ends_with(';')) query.pop_back();
  std::string source = query.empty() ? option_of(remote, "dbtable", found) : "(" + query + "\n)";
  if (const auto name = stand_in_name(binder, remote, found, offset)) source = quoted_name(binder.parts(*name));
  if (source.empty() || (!query.empty() && remote.options.contains("dbtable")))
    throw Fault(offset, "INVALID_OPTION_VALUE", "Give one of the options dbtable and query, and not both.");
  const std::vector<std::string> parts = mapped(remote.predicates, [&](const std::string& predicate) {
    return fmt::format("SELECT * FROM {}\nWHERE {}\n", source, with_sparks_quotes(predicate, found.format));
  });
  const Temporarily names(binder.names,
                          {home_schema(binder, found), binder.names.temporary_views, false, binder.names.open_views});
  const Nesting nesting(binder.depth, offset, levels_per_query);
  return bind_query(binder,
                    *parse_query(parts.empty() ? "SELECT * FROM " + source : join(parts, "UNION ALL "), {}, offset));
}

}  // namespace rowcall::sql
