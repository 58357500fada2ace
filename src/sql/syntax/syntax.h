#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "sql/source.h"
#include "sql/values/value.h"

// Expressions and queries as they were written. Nothing here has been looked up in a catalog.
namespace rowcall::sql {

struct Expression;
struct Query;
struct From;
using ExpressionPtr = std::shared_ptr<const Expression>;
using QueryPtr = std::shared_ptr<const Query>;
using FromPtr = std::shared_ptr<const From>;

template <typename Part>
std::shared_ptr<const Part> share(Part part) {
  return std::make_shared<const Part>(std::move(part));
}

// A parameter's value: `text` cast to `type`.
struct Argument {
  std::optional<std::string> text;
  std::string type;
  std::optional<Value> value;  // Takes the place of `text`, where the value has been computed.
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
    literal,
    parameter,  // The marker of that `name`.
    column,
    star,       // `name` qualifies it, and the operands are the columns after EXCEPT.
    function,   // A call of `name`.
    operation,  // Syntax that stands for a call of the registry's `operation`.
    cast,
    try_cast,
    field,   // The field `name` of the operand.
    alias,   // The operand AS `name`, in a struct.
    lambda,  // The pieces of `name` are its parameters, and the operand is its body.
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
  std::vector<Order> within_group;
  int height = 1;
};

// Of `AS FRAME 'name' (a.x, y, HIDDEN b.x)`, which gives a DataFrame's columns the qualifiers that they keep from
// step to step. The nth column, from 0, also answers to the qualifier `name` followed by n.
struct FrameColumn {
  std::vector<std::string> name;
  bool is_hidden = false;
};

struct Alias {
  std::string name;
  std::vector<std::string> columns;
  std::vector<FrameColumn> frame;
};

enum class JoinKind { inner, left, right, full, semi, anti };

// An expression or a row of them, in a list where each may have an alias.
struct Labelled {
  ExpressionPtr expression;
  std::optional<std::string> alias;
};

// A version of a table, or a time. With no value it is the latest.
struct AsOf {
  ExpressionPtr value;
  bool is_time = false;
};

struct From {
  struct Table {
    Name name;
    AsOf as_of;
    bool is_history = false;  // DESCRIBE HISTORY
    std::int64_t versions_wanted = INT64_MAX;
    std::map<std::string, std::string> options;  // After WITH.
  };
  struct Function {
    Name name;
    std::vector<ExpressionPtr> arguments;
    bool is_view = false;  // LATERAL VIEW
    bool outer = false;
  };
  struct Join {
    JoinKind kind = JoinKind::inner;
    FromPtr right;
    ExpressionPtr condition;
    std::vector<std::string> shared_columns;
    bool natural = false;
    bool lateral = false;
  };
  struct Pivot {
    Offset offset;
    std::vector<Labelled> aggregates;
    ExpressionPtr column;
    std::vector<Labelled> values;
    Alias alias;
  };
  struct Unpivot {
    struct Group {
      std::vector<Name> columns;
      std::optional<std::string> alias;
    };
    Offset offset;
    bool includes_nulls = false;
    std::vector<std::string> value_columns;
    std::string name_column;
    std::vector<Group> groups;
    Alias alias;
  };
  // An operator after |>.
  struct Pipe {
    enum class Verb { keep, extend, set, drop, select, aggregate };

    Verb verb;
    QueryPtr clauses;  // A select with no FROM. Unless it selects or aggregates, its items are only the new ones.
  };
  struct Joins {
    FromPtr first;
    std::vector<std::variant<Join, Pivot, Unpivot, Pipe>> rest;  // Each applies to all that comes before it.
  };

  std::variant<Table, Function, QueryPtr, Joins> source;
  Offset offset;
  Alias alias;
  bool is_stream = false;
};

struct Query {
  struct Item {
    ExpressionPtr expression;
    std::optional<std::string> alias;
    std::vector<std::string> aliases;  // Of a generator's columns.
  };
  struct Select {
    bool distinct = false;
    std::vector<Item> items;
    FromPtr from;
    ExpressionPtr where;
    std::vector<ExpressionPtr> group_by;
    std::vector<std::vector<std::size_t>> grouping_sets;  // Indexes into `group_by`. None for a plain GROUP BY.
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
    bool may_recur = false;
    std::optional<std::int64_t> level_limit;
  };

  std::variant<Select, Values, SetOperation, QueryPtr> body;
  Offset offset;
  std::vector<Named> with;
  std::vector<Order> order_by;  // ALL has no expression.
  ExpressionPtr limit;
  ExpressionPtr skip;
  int height = 1;  // Of the set operations alone.
  bool holds_limit_all = false;
};

}  // namespace rowcall::sql
