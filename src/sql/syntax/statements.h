#pragma once

#include "sql/catalog.h"
#include "sql/syntax/session_statements.h"
#include "sql/syntax/syntax.h"

// Statements as they were written. Nothing here has been looked up in a catalog.
namespace rowcall::sql {

struct Assignment {
  Name column;
  ExpressionPtr value;
};

struct Insert {
  Name table;
  std::vector<Name> columns;
  QueryPtr query;
  bool overwrite = false;
  bool by_name = false;
};

// UPDATE, or with no assignments DELETE and TRUNCATE.
struct Update {
  Name table;
  Alias alias;
  std::vector<Assignment> assignments;
  ExpressionPtr where;
};

struct Merge {
  enum class When { matched, not_matched, not_matched_by_source };
  struct Clause {
    When when;
    Offset offset;
    ExpressionPtr condition;
    bool deletes = false;
    std::vector<Assignment> assignments;  // None for a star.
  };

  Name table;
  Alias alias;
  FromPtr source;
  ExpressionPtr condition;
  std::vector<Clause> clauses;
};

struct Create {
  ObjectKind kind;
  Name name;
  bool or_replace = false;
  bool if_not_exists = false;
  bool temporary = false;
  std::vector<ColumnDefinition> columns;    // A view's have no type.
  std::vector<std::string> layout_columns;  // Of PARTITIONED BY and CLUSTER BY, which change no answer.
  std::optional<std::string> comment;
  QueryPtr query;
  // A view's query as written, and the parameters that it uses.
  std::string query_text;
  Arguments arguments;
};

struct Drop {
  ObjectKind kind;
  Name name;
  bool if_exists = false;
  bool cascade = false;
};

struct AddColumns {
  Name table;
  std::vector<ColumnDefinition> columns;
};

struct Show {
  ObjectKind kind;
  Name parent;
  std::optional<std::string> pattern;
};

struct ShowColumns {
  Name table;
};

struct Describe {
  Name table;
};

struct Statement {
  // A Fault is a statement that could not be read. It is an error only once those before it have run.
  using Body = std::variant<QueryPtr, Insert, Update, Merge, Create, Drop, AddColumns, Use, Declare, SetVariables, Show,
                            ShowColumns, Describe, Fault>;

  Body body;
  Offset offset;
  Offset end;
};

// Parameters become literals of the tree. The statements end with the first that is a Fault.
std::vector<Statement> parse_script(std::string_view text, const Arguments& arguments);

}  // namespace rowcall::sql
