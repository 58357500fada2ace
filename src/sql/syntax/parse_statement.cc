#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/syntax/statement_parser.h"

namespace rowcall::sql {
namespace {

void check_clause_order(const std::vector<Merge::Clause>& clauses) {
  for (std::size_t i = 1; i < clauses.size(); ++i) {
    const Merge::Clause& earlier = clauses[i - 1];
    if (clauses[i].when < earlier.when) {
      throw Fault(clauses[i].offset, "PARSE_SYNTAX_ERROR",
                  "The clauses of MERGE go in the order MATCHED, NOT MATCHED, NOT MATCHED BY SOURCE.");
    }
    if (clauses[i].when != earlier.when || earlier.condition) continue;
    const char* kind = earlier.when == Merge::When::matched       ? "MATCHED"
                       : earlier.when == Merge::When::not_matched ? "NOT_MATCHED_BY_TARGET"
                                                                  : "NOT_MATCHED_BY_SOURCE";
    throw Fault(earlier.offset, fmt::format("NON_LAST_{}_CLAUSE_OMIT_CONDITION", kind),
                "Of several clauses of one kind, only the last may have no condition.");
  }
}

}  // namespace

Statement::Body StatementParser::statement() {
  if (std::vector<Query::Named> with = with_clause(); !with.empty()) {
    if (!accept("INSERT")) return query_after(std::move(with));
    Insert result = insert();
    result.query = std::make_shared<const Query>(Query{result.query, result.query->offset, std::move(with)});
    return result;
  }
  if (sees_query() || sees("(") || sees("FROM")) return query();
  if (accept("INSERT")) return insert();
  if (accept("UPDATE")) return update();
  if (accept("DELETE")) return delete_rows();
  if (accept("MERGE")) return merge();
  if (accept("TRUNCATE")) {
    expect("TABLE");
    return Update{name()};
  }
  if (accept("CREATE") || sees("REPLACE")) return create();
  if (accept("DROP")) return drop();
  if (accept("ALTER")) return alter();
  if (accept("USE") || (sees("SET CATALOG") && accept("SET"))) return use();
  if (accept("DECLARE")) return declare();
  if (accept("SET")) return set_variables();
  if (accept("SHOW")) return show();
  if (accept("DESCRIBE") || accept("DESC")) return describe();
  refuse(
      "ADD ANALYZE BEGIN CACHE CALL CLEAR COMMENT COMMIT CONVERT COPY DENY EXECUTE EXPLAIN FSCK GENERATE GET GRANT "
      "LIST LOAD MSCK OPTIMIZE PUT REFRESH REMOVE REORG REPAIR RESET RESTORE REVOKE ROLLBACK START SYNC UNCACHE "
      "UNDROP UNSET VACUUM",
      "the statement ");
  fail("a statement");
}

Insert StatementParser::insert() {
  Insert result{.overwrite = accept("OVERWRITE")};
  if (!result.overwrite) expect("INTO");
  if (result.overwrite) refuse("LOCAL DIRECTORY", "INSERT OVERWRITE ");
  accept("TABLE");
  result.table = name();
  if (sees("(") && !sees_query(1) && accept("(")) {
    result.columns = list([&] { return name(); });
    expect(")");
  }
  result.by_name = result.columns.empty() && accept("BY NAME");
  refuse("REPLACE", "INSERT ... ");
  result.query = query();
  return result;
}

std::vector<Assignment> StatementParser::assignments() {
  return list([&] {
    Name column = name();
    expect("=");
    return Assignment{std::move(column), expression()};
  });
}

Update StatementParser::update() {
  Update result{name(), alias()};
  expect("SET");
  result.assignments = assignments();
  if (accept("WHERE")) result.where = expression();
  return result;
}

Update StatementParser::delete_rows() {
  expect("FROM");
  Update result{name(), alias()};
  if (accept("WHERE")) result.where = expression();
  return result;
}

Merge StatementParser::merge() {
  if (sees("WITH SCHEMA")) throw unsupported(here(), "MERGE WITH SCHEMA EVOLUTION");
  expect("INTO");
  Merge result{name(), alias()};
  expect("USING");
  result.source = table();
  expect("ON");
  result.condition = expression();
  do {
    result.clauses.push_back(merge_clause());
  } while (sees("WHEN"));
  check_clause_order(result.clauses);
  return result;
}

Merge::Clause StatementParser::merge_clause() {
  Merge::Clause clause{Merge::When::matched, here()};
  expect("WHEN");
  if (accept("NOT MATCHED BY SOURCE")) {
    clause.when = Merge::When::not_matched_by_source;
  } else if (accept("NOT MATCHED BY TARGET") || accept("NOT MATCHED")) {
    clause.when = Merge::When::not_matched;
  } else {
    expect("MATCHED");
  }
  if (accept("AND")) clause.condition = expression();
  expect("THEN");
  if (clause.when != Merge::When::not_matched) {
    clause.deletes = accept("DELETE");
    if (clause.deletes) return clause;
    expect("UPDATE SET");
    if (clause.when != Merge::When::matched || !accept("*")) clause.assignments = assignments();
  } else if (!accept("INSERT *")) {
    expect("INSERT (");
    clause.assignments = list([&] { return Assignment{name()}; });
    expect(") VALUES (");
    const std::vector<ExpressionPtr> values = expressions();
    if (values.size() != clause.assignments.size()) {
      throw Fault(clause.offset, "PARSE_SYNTAX_ERROR",
                  fmt::format("The columns and the values of INSERT differ in number: {} and {}.",
                              clause.assignments.size(), values.size()));
    }
    for (std::size_t i = 0; i < values.size(); ++i) clause.assignments[i].value = values[i];
    expect(")");
  }
  refuse("EXCEPT", "* ");
  return clause;
}

ObjectKind StatementParser::object_kind(std::string_view verb) {
  if (accept("CATALOG")) return ObjectKind::catalog;
  if (accept("SCHEMA") || accept("DATABASE")) return ObjectKind::schema;
  if (accept("TABLE")) return ObjectKind::table;
  if (accept("VIEW")) return ObjectKind::view;
  refuse(
      "FUNCTION PROCEDURE VOLUME MATERIALIZED STREAMING LIVE EXTERNAL GLOBAL FOREIGN CONNECTION SHARE RECIPIENT "
      "BLOOMFILTER INDEX WIDGET POLICY OR",
      fmt::format("{} ", verb));
  fail("CATALOG, SCHEMA, TABLE or VIEW");
}

Create StatementParser::create() {
  refuse("REPLACE", "the statement ");
  Create result{.or_replace = accept("OR REPLACE"), .temporary = accept("TEMPORARY") || accept("TEMP")};
  if (result.temporary) refuse("TABLE", "CREATE TEMPORARY ");
  if (result.or_replace || result.temporary) {
    if (peek().is_one_of("CATALOG SCHEMA DATABASE")) fail("TABLE or VIEW");
  }
  result.kind = object_kind("CREATE");
  if (sees("IF NOT EXISTS") && (result.or_replace || result.temporary)) {
    throw Fault(here(), "PARSE_SYNTAX_ERROR", "IF NOT EXISTS cannot go with OR REPLACE or TEMPORARY.");
  }
  result.if_not_exists = accept("IF NOT EXISTS");
  result.name = name();
  if (result.kind < ObjectKind::table) {
    if (accept("COMMENT")) result.comment = string();
    refuse("WITH USING", "a catalog or schema created ");
    return result;
  }
  const bool is_table = result.kind == ObjectKind::table;
  if (sees("(") && !sees_query(1) && accept("(")) {
    result.columns = list([&] { return column_definition(is_table); });
    expect(")");
  }
  create_clauses(result);
  if (!is_table) expect("AS");
  if (is_table && !accept("AS") && !sees_query() && !sees("(")) {
    expect_end();
    if (result.columns.empty()) throw unsupported(result.name.offset, "a table with no columns");
    return result;
  }
  if (is_table && !result.columns.empty()) {
    throw Fault(here(), "PARSE_SYNTAX_ERROR", "A table takes its columns from a list or from a query, not from both.");
  }
  const Offset start = peek().offset;
  const int earlier_question_marks = question_marks_;
  used_arguments_.clear();
  result.query = query();
  if (is_table) return result;
  result.query_text = text_.substr(start, tokens_[next_ - 1].end() - start);
  for (const auto& [name, value] : used_arguments_) {
    const auto position = name.starts_with('?') ? parse_integer(name.substr(1)) : std::nullopt;
    result.arguments[position ? fmt::format("?{}", *position - earlier_question_marks) : name] = value;
  }
  return result;
}

void StatementParser::create_clauses(Create& created) {
  while (true) {
    if (accept("COMMENT")) {
      created.comment = string();
    } else if (accept("USING")) {
      if (created.kind == ObjectKind::view || !accept("DELTA")) {
        throw unsupported(here(), fmt::format("USING {}", peek().text));
      }
    } else if (accept("TBLPROPERTIES")) {
      table_properties();
    } else if (created.kind == ObjectKind::table && (accept("PARTITIONED BY") || accept("CLUSTER BY"))) {
      if (accept("AUTO") || accept("NONE")) continue;
      if (sees_name(2)) throw unsupported(here(), "defining a column in PARTITIONED BY", "Define it with the others.");
      created.layout_columns = identifiers_in_brackets();
    } else {
      refuse("LIKE", "CREATE TABLE ... ");
      if (created.kind == ObjectKind::view) refuse("WITH", "CREATE VIEW ... ");
      return;
    }
  }
}

// They tune Delta's files. Those that change what a table accepts are refused.
void StatementParser::table_properties() {
  expect("(");
  do {
    const Offset offset = here();
    const std::string key = sees_name() ? join(plain_name(), ".") : string();
    if (to_lower(key).starts_with("delta.constraints") || equals_ignoring_case(key, "delta.appendOnly")) {
      throw unsupported(offset, "the table property " + key);
    }
    accept("=");
    if (!literal()) fail("a value");
  } while (accept(","));
  expect(")");
}

ColumnDefinition StatementParser::column_definition(bool has_type) {
  if (sees("CONSTRAINT") || sees("PRIMARY KEY") || sees("FOREIGN KEY") || sees("CHECK (") || sees("UNIQUE (")) {
    throw unsupported(here(), "table constraints");
  }
  ColumnDefinition column{identifier()};
  if (has_type) {
    if (sees(".")) throw unsupported(here(), "adding a field to a struct");
    const Offset offset = here();
    if (sees("VARCHAR (")) column.max_length = static_cast<int>(parse_integer(peek(2).text).value_or(0));
    sized_strings_ = 0;
    column.type = type();
    if (sized_strings_ > 0 && column.max_length == 0) {
      throw unsupported(offset, "CHAR columns, or VARCHAR inside another type", "Use STRING.");
    }
  }
  while (true) {
    if (has_type && accept("NOT NULL")) {
      column.not_null = true;
    } else if (accept("COMMENT")) {
      column.comment = string();
    } else {
      refuse("FIRST AFTER", "placing a column with ");
      return column;
    }
  }
}

Drop StatementParser::drop() {
  Drop result{accept("TEMPORARY VARIABLE") || accept("TEMPORARY VAR") ? ObjectKind::variable : object_kind("DROP")};
  result.if_exists = accept("IF EXISTS");
  result.name = name();
  if (result.kind < ObjectKind::table && !accept("RESTRICT")) result.cascade = accept("CASCADE");
  if (result.kind == ObjectKind::table) accept("PURGE");
  return result;
}

AddColumns StatementParser::alter() {
  if (sees_name() && !sees("TABLE")) throw unsupported(here(), "ALTER " + to_upper(peek().text));
  expect("TABLE");
  AddColumns result{name()};
  if (!accept("ADD COLUMN") && !accept("ADD COLUMNS")) {
    if (!sees_name()) fail("ADD COLUMN");
    throw unsupported(here(), to_upper(fmt::format("ALTER TABLE ... {} {}", peek().text, peek(1).text)));
  }
  const bool bracketed = accept("(");
  result.columns = list([&] { return column_definition(true); });
  if (bracketed) expect(")");
  return result;
}

Statement::Body StatementParser::show() {
  if (accept("COLUMNS IN") || accept("COLUMNS FROM")) return ShowColumns{name()};
  if (!peek().is_one_of("CATALOGS SCHEMAS DATABASES TABLES VIEWS"))
    throw unsupported(here(), "SHOW " + to_upper(peek().text));
  const Token& what = take();
  Show result{what.is("CATALOGS") ? ObjectKind::catalog
              : what.is("TABLES") ? ObjectKind::table
              : what.is("VIEWS")  ? ObjectKind::view
                                  : ObjectKind::schema};
  if (result.kind != ObjectKind::catalog && (accept("IN") || accept("FROM"))) result.parent = name();
  if (accept("LIKE") || peek().kind == TokenKind::string) result.pattern = string();
  return result;
}

Describe StatementParser::describe() {
  const auto refuse_if_more_follows = [&](std::string_view keywords) {
    if (peek(1).kind != TokenKind::end && !peek(1).is(".")) refuse(keywords, "DESCRIBE ");
  };
  refuse_if_more_follows("CATALOG SCHEMA DATABASE FUNCTION HISTORY DETAIL QUERY VOLUME SELECT WITH VALUES");
  accept("TABLE");
  refuse_if_more_follows("EXTENDED FORMATTED");
  Describe result{name()};
  if (sees_name()) throw unsupported(here(), "DESCRIBE of a column or partition");
  return result;
}

std::vector<Statement> parse_script(std::string_view text, const Arguments& arguments) {
  std::vector<Statement> statements;
  if (const Offset valid = valid_utf8_length(text); valid < text.size()) {
    statements.push_back({Fault(valid, "INVALID_UTF8_STRING", "The SQL text is not UTF-8."), valid, valid});
    return statements;
  }
  for (StatementParser parser(text, arguments); parser.load_statement();) {
    const Offset offset = parser.here();
    try {
      Statement::Body body = parser.statement();
      parser.expect_end();
      statements.push_back({std::move(body), offset, parser.statement_end()});
    } catch (const Fault& fault) {
      statements.push_back({fault, offset, parser.statement_end()});
      break;
    }
  }
  return statements;
}

}  // namespace rowcall::sql
