// The statements that change rows.
#include <fmt/format.h>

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

Statement::Body StatementParser::write_after(std::vector<Query::Named> with) {
  if (accept("INSERT")) {
    Insert result = insert();
    if (with.empty()) return result;
    result.query = share(Query{result.query, result.query->offset, std::move(with)});
    return result;
  }
  if (accept("MERGE")) {
    Merge result = merge();
    result.with = std::move(with);
    return result;
  }
  Update result = update();
  result.with = std::move(with);
  return result;
}

Name StatementParser::written_table() {
  Name result = name();
  if (sees("WITH (")) throw unsupported(here(), "options on the table that is written (WITH)");
  return result;
}

Insert StatementParser::insert() {
  Insert result{.evolves = accept("WITH SCHEMA EVOLUTION")};
  result.overwrite = accept("OVERWRITE");
  if (!result.overwrite) expect("INTO");
  if (result.overwrite) refuse_phrases("LOCAL DIRECTORY|DIRECTORY", "INSERT OVERWRITE");
  accept("TABLE");
  result.table = written_table();
  if (accept("PARTITION (")) {
    result.partition = closed(list([&] { return Assignment{name(), accept("=") ? expression() : nullptr}; }));
    refuse_phrases("IF NOT EXISTS", "PARTITION ...");
  }
  const bool may_replace = !result.overwrite && result.partition.empty();
  const bool has_bare_alias =
      sees_alias() && ((peek(1).is("REPLACE") && peek(2).is("ON")) || (peek(1).is("BY") && peek(2).is("NAME")));
  if (may_replace && (has_bare_alias || accept("AS"))) result.alias.name = identifier();
  if (result.alias.name.empty() && sees("(") && !sees_query(1)) result.columns = names_in_brackets();
  result.by_name = result.columns.empty() && accept("BY NAME");
  if (!result.alias.name.empty() || (may_replace && result.columns.empty() && sees("REPLACE ON"))) {
    expect("REPLACE ON");
    result.replace_on = expression();
  } else if (may_replace && accept("REPLACE WHERE")) {
    result.replace_where = expression();
  } else if (may_replace && accept("REPLACE USING")) {
    result.replace_using = names_in_brackets();
  }
  const bool may_have_alias = result.replace_on && sees("(");
  result.query = query();
  if (may_have_alias && (accept("AS") || sees_alias())) result.source_alias.name = identifier();
  return result;
}

std::vector<Assignment> StatementParser::assignments() {
  return list([&] {
    Name column = name();
    expect("=");
    return Assignment{std::move(column), expression()};
  });
}

// Or DELETE.
Update StatementParser::update() {
  const bool deletes = take().is("DELETE");
  if (deletes) expect("FROM");
  Update result{written_table(), alias()};
  if (!deletes) {
    expect("SET");
    result.assignments = assignments();
  }
  if (accept("WHERE")) result.where = expression();
  return result;
}

Merge StatementParser::merge() {
  const bool evolves = accept("WITH SCHEMA EVOLUTION");
  expect("INTO");
  Merge result{written_table(), alias()};
  result.evolves = evolves;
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
  if (clause.assignments.empty() && accept("EXCEPT")) clause.excepted = names_in_brackets();
  return clause;
}

CopyInto StatementParser::copy_into() {
  CopyInto result{name()};
  result.by_position = accept("BY POSITION");
  if (!result.by_position && sees("(")) result.columns = names_in_brackets();
  expect("FROM");
  const bool selects = accept("( SELECT");
  if (selects) {
    result.items = list([&] { return select_item(); });
    expect("FROM");
  }
  result.path = string();
  refuse("WITH", "COPY INTO ... ");
  if (selects) expect(")");
  refuse("WITH", "COPY INTO ... ");
  expect("FILEFORMAT");
  accept("=");
  const std::string format = sees_name() ? identifier() : string();
  refuse("VALIDATE", "COPY INTO ... ");
  if (accept("FILES = (")) {
    result.files = closed(list([&] { return string(); }));
  } else if (accept("PATTERN =")) {
    result.pattern = string();
  }
  if (accept("FORMAT_OPTIONS")) result.format_options = properties();
  result.format_options["format"] = format;
  if (accept("COPY_OPTIONS")) result.copy_options = properties();
  return result;
}

// What the DataFrame writers need beyond Databricks' SQL.
Statement::Body StatementParser::save() {
  if (accept("WITH")) {
    Properties options = properties();
    const Offset offset = here();
    if (sees("SAVE WITH") || sees("SAVE FILES") || !peek().is_one_of("SAVE CREATE REPLACE")) fail("a write to a table");
    return WithOptions{std::move(options), share(Statement{statement(), offset, statement_end()})};
  }
  Create created{ObjectKind::table};
  if (accept("FILES")) {
    SaveFiles files{string()};
    if (accept("PARTITIONED BY")) files.partition_columns = identifiers_in_brackets();
    expect("OPTIONS");
    files.options = properties();
    expect("AS");
    files.query = query();
    return files;
  }
  Save result{.replaces = accept("REPLACE")};
  result.rows.overwrite = result.replaces || accept("OVERWRITE");
  if (!result.rows.overwrite) expect("INTO");
  result.creates = accept("OR CREATE");
  result.rows.table = created.name = name();
  result.rows.by_name = !accept("BY POSITION");
  create_clauses(created);
  if (accept("OPTIONS")) result.options = properties();
  if (result.rows.overwrite && accept("REPLACE WHERE")) result.rows.replace_where = expression();
  expect("AS");
  result.rows.query = created.query = query();
  result.table = std::move(created);
  return result;
}

}  // namespace rowcall::sql
