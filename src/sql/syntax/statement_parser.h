#pragma once

#include "sql/syntax/parser.h"
#include "sql/syntax/statements.h"

namespace rowcall::sql {

class StatementParser : public Parser {
 public:
  using Parser::Parser;

  Statement::Body statement();

 protected:
  // parse_statement.cc
  Insert insert();
  Update update();
  Update delete_rows();
  Merge merge();
  Merge::Clause merge_clause();
  std::vector<Assignment> assignments();
  ObjectKind object_kind(std::string_view verb);
  Create create();
  void create_clauses(Create& created);
  ColumnDefinition column_definition(bool has_type);
  Drop drop();
  AddColumns alter();
  Statement::Body show();
  void table_properties();
  Describe describe();
};

}  // namespace rowcall::sql
