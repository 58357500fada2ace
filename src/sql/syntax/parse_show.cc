// SHOW and DESCRIBE.
#include "base/text.h"
#include "sql/syntax/statement_parser.h"

namespace rowcall::sql {

Statement::Body StatementParser::show() {
  using Shown = Describe::Form;
  if (accept("COLUMNS IN") || accept("COLUMNS FROM")) {
    Describe result{Shown::column_names, ObjectKind::table, name()};
    if (accept("IN") || accept("FROM")) {
      const Name schema = name();
      result.name.pieces.insert(result.name.pieces.begin(), schema.pieces.begin(), schema.pieces.end());
    }
    return result;
  }
  if (accept("CREATE TABLE")) return Describe{Shown::definition, ObjectKind::table, name()};
  if (accept("PARTITIONS")) return Describe{Shown::partitions, ObjectKind::table, name()};
  if (accept("TBLPROPERTIES")) {
    Describe result{Shown::properties, ObjectKind::table, name()};
    if (accept("(")) {
      result.part = property_key();
      expect(")");
    }
    return result;
  }
  Show result{ObjectKind::function};
  if (peek(1).is("FUNCTIONS") && peek().is_one_of("USER SYSTEM ALL")) {
    result.with_built_in = !sees("USER");
    result.with_stored = !take().is("SYSTEM");
  } else {
    result.with_built_in = true;
  }
  if (!peek().is_one_of("CATALOGS SCHEMAS DATABASES TABLES VIEWS FUNCTIONS VOLUMES"))
    throw unsupported(here(), "SHOW " + to_upper(peek().text));
  const Token& what = take();
  result.kind = what.is("CATALOGS")    ? ObjectKind::catalog
                : what.is("TABLES")    ? ObjectKind::table
                : what.is("VIEWS")     ? ObjectKind::view
                : what.is("FUNCTIONS") ? ObjectKind::function
                : what.is("VOLUMES")   ? ObjectKind::volume
                                       : ObjectKind::schema;
  if (result.kind != ObjectKind::catalog && (accept("IN") || accept("FROM"))) result.parent = name();
  if (accept("LIKE") || peek().kind == TokenKind::string) result.pattern = string();
  return result;
}

Describe StatementParser::describe() {
  using Shown = Describe::Form;
  // A table may have one of these words for its name.
  const auto sees_keyword = [&](std::string_view keywords) {
    return peek().is_one_of(keywords) && peek(1).kind != TokenKind::end && !peek(1).is(".");
  };
  if (sees_keyword("HISTORY")) throw unsupported(here(), "time travel, such as DESCRIBE HISTORY");
  if (sees_keyword("QUERY SELECT WITH VALUES")) {
    accept("QUERY");
    return {.form = Shown::query, .query = query()};
  }
  Describe result{Shown::plain};
  if (sees_keyword("CATALOG SCHEMA DATABASE FUNCTION VOLUME TABLE")) result.kind = object_kind("DESCRIBE");
  if (sees_keyword("EXTENDED FORMATTED DETAIL")) result.form = take().is("DETAIL") ? Shown::detail : Shown::extended;
  result.name = name();
  if (sees("AS JSON")) throw unsupported(here(), "DESCRIBE ... AS JSON");
  if (result.kind == ObjectKind::table && sees_name() && !sees("PARTITION (")) result.part = identifier();
  return result;
}

}  // namespace rowcall::sql
