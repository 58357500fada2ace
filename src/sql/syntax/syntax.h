#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/source.h"
#include "sql/values/value.h"

// Statements as they were written. Nothing here has been looked up in a catalog.
namespace rowcall::sql {

struct Expression;
struct Query;
struct From;
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;
using FromPtr = std::shared_ptr<const From>;

// A parameter's value: `text` cast to `type`.
struct Argument {
  std::optional<std::string> text;
  std::string type;
};
// By name. The nth question mark, from 1, is named "?n".
using Arguments = std::map<std::string, Argument, std::less<>>;

// A dotted name. A piece is one part, or IDENTIFIER(computed), which may stand for several.
struct Name {
  struct Piece {
    std::string text;
    ExpressionPtr computed;
  };
  std::vector<Piece> pieces;
  Offset offset = 0;
};

struct Order {
  ExpressionPtr expression;
  bool descending;
  bool nulls_first;
};

struct Window {
  // One end of a frame, in the order in which ends may follow each other.
  enum class Edge { first, preceding, current, following, last };
  struct Bound {
    Edge edge;
    ExpressionPtr distance;
  };
  struct Frame {
    bool counts_rows;
    Bound start;
    Bound end;
  };

  std::vector<ExpressionPtr> partition_by;
  std::vector<Order> order_by;
  std::optional<Frame> frame;
};

struct Expression {
  enum class Form {
    literal,   // Also a parameter.
    interval,  // `value` counts the unit in `operation`.
    column,
    star,       // `name` qualifies it, and the operands are the columns after EXCEPT.
    function,   // A call of `name`.
    operation,  // Syntax that stands for a call of the registry's `operation`.
    cast,
    try_cast,
    field,  // The field `name` of the operand.
    alias,  // The operand AS `name`, in a struct.
    subquery,
    exists,
    in_subquery,
  };

  Form form;
  Offset offset;
  std::vector<ExpressionPtr> operands;
  Name name;
  std::string_view operation;
  Type type;
  Value value;
  QueryPtr query;
  bool distinct = false;
  bool ignores_nulls = false;
  ExpressionPtr filter;
  std::shared_ptr<const Window> window;
  int height = 1;
};

struct Alias {
  std::string name;
  std::vector<std::string> columns;
};

enum class JoinKind { inner, left, right, full, semi, anti };

struct From {
  struct Table {
    Name name;
  };
  struct Function {
    Name name;
    std::vector<ExpressionPtr> arguments;
    bool outer = false;  // LATERAL VIEW OUTER
  };
  struct Join {
    JoinKind kind = JoinKind::inner;
    FromPtr right;
    ExpressionPtr condition;
    std::vector<std::string> shared_columns;
    bool natural = false;
    bool lateral = false;
  };
  struct Joins {
    FromPtr first;
    std::vector<Join> rest;
  };

  std::variant<Table, Function, QueryPtr, Joins> source;
  Offset offset;
  Alias alias;
};

struct Query {
  struct Item {
    ExpressionPtr expression;
    std::optional<std::string> alias;
  };
  struct Select {
    bool distinct = false;
    std::vector<Item> items;
    FromPtr from;
    ExpressionPtr where;
    std::vector<ExpressionPtr> group_by;
    bool groups_by_all = false;
    ExpressionPtr having;
    ExpressionPtr qualify;
  };
  struct Values {
    std::vector<std::vector<ExpressionPtr>> rows;
  };
  // A run of one operator.
  struct SetOperation {
    std::string_view keyword;
    bool all;
    std::vector<QueryPtr> inputs;
  };
  struct Named {
    Alias alias;
    QueryPtr query;
  };

  std::variant<Select, Values, SetOperation, QueryPtr> body;
  Offset offset;
  std::vector<Named> with;
  std::vector<Order> order_by;  // ALL has no expression.
  ExpressionPtr limit;
  ExpressionPtr skip;
  int height = 1;  // Of the set operations alone.
};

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

struct ColumnDefinition {
  std::string name;
  Type type;
  bool not_null = false;
  int max_length = 0;  // Of a VARCHAR.
  std::optional<std::string> comment;
};

enum class ObjectKind { catalog, schema, table, view, variable };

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

struct Use {
  ObjectKind kind;
  Name name;
  bool is_bare = false;
};

struct Declare {
  std::vector<Name> names;
  bool or_replace = false;
  std::optional<Type> type;
  ExpressionPtr value;
};

struct SetVariables {
  std::vector<Name> names;
  std::vector<ExpressionPtr> values;  // Null for DEFAULT.
  QueryPtr query;                     // Gives all the values instead.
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

}  // namespace rowcall::sql
