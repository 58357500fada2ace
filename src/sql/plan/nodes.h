#pragma once

#include <functional>
#include <optional>
#include <variant>

#include "sql/catalog.h"
#include "sql/plan/bound_expression.h"

// The logical plan. A query's columns are numbered, and so are relations: the things after FROM.
namespace rowcall::sql {

struct StreamMark;

struct Ordering {
  BoundPtr key;
  bool descending;
  bool nulls_first;
};

// `column test constant`, which no NULL passes. Only IN has several constants.
struct ColumnFilter {
  std::size_t column;
  Operator test;
  Type type;  // Of the constants: the column's, or a wider whole number.
  std::vector<Value> constants;

  bool passes(const Value& value) const;
};

// Any test of one table's row that is made of comparisons with constants.
struct RowTest {
  Operator op;                 // A conjunction, a disjunction, is_null, is_not_null, or else that of `comparison`.
  ColumnFilter comparison;     // A test for NULL has only its column.
  std::vector<RowTest> parts;  // Of a conjunction or a disjunction.
};

// All that a query lets a table leave out. It still tests and counts the rows that it gets.
struct Narrowing {
  std::vector<ColumnFilter> filters;
  std::vector<RowTest> tests;         // Those that are no filters.
  std::optional<std::int64_t> limit;  // Of the rows that pass all of both, any so many will do.
};

namespace logical {

using NamedColumns = std::vector<std::pair<std::string, BoundPtr>>;

// What can follow FROM.
struct Scan {
  ObjectPtr table;
  int relation;
  Narrowing narrowing;
};
struct NamedRows {  // An entry of WITH, or a table that is no user's.
  std::string name;
  int relation;
};
struct Subquery {
  NodePtr query;
  int relation;
  std::shared_ptr<const StreamMark> mark;
};
struct Join {
  JoinKind kind;
  NodePtr left;
  NodePtr right;
  BoundPtr condition;
};

// Queries.
struct Select {
  BoundList outputs;
  NodePtr from;
  BoundPtr where;
  std::optional<BoundList> keys;
  BoundPtr having;
  BoundPtr qualify;
  std::vector<Ordering> order;
  BoundPtr limit;
  BoundPtr skip;
  NamedColumns internal_outputs;
  bool keeps_inputs = false;  // It gives every column of `from`, in the place of `outputs`.
  bool is_distinct = false;
};
struct Values {
  std::vector<BoundList> rows;
};
struct Range {
  BoundList bounds;
};
struct SetOperation {
  std::string keyword;
  std::vector<NodePtr> inputs;
};
struct With {
  std::vector<std::pair<std::string, NodePtr>> entries;
  NodePtr body;
};
// Beside its columns, each row has its `level` and the `total` of rows so far.
struct Recursion {
  std::string name;
  std::size_t width;
  NodePtr anchor;
  NodePtr step;
  BoundPtr anchor_total;
  BoundPtr step_total;
};

// Writes. `storage` names one of DuckDB's tables.
struct Insert {
  std::string storage;
  NodePtr rows;
  bool by_name = false;
};
struct Update {
  NodePtr table;
  NamedColumns assignments;
  BoundPtr where;
  NodePtr from;
};
struct Delete {
  NodePtr table;
  BoundPtr where;
};
struct Tally {  // A query of one row, whose values are figures of the plan.
  NodePtr query;
  std::size_t width;
};

struct Stage {  // Keeps rows for later steps, in a temporary table.
  std::string storage;
  NodePtr rows;
};
struct AddColumns {  // From the first on, this creates the table, and that of its removed rows.
  std::string storage;
  std::vector<ColumnDefinition> columns;
  std::size_t first = 0;
  bool is_temporary = false;
};
struct DropStorage {
  std::string storage;
};

using Operation = std::variant<Scan, NamedRows, Subquery, Join, Select, Values, Range, SetOperation, With, Recursion,
                               Insert, Update, Delete, Tally, Stage, AddColumns, DropStorage>;

}  // namespace logical

struct Node {
  logical::Operation op;
  Offset offset;
  // All that `op` holds of each kind.
  BoundList exprs;
  std::vector<NodePtr> inputs;
  bool is_volatile = false;
  Extent extent;
};

// Throws Fault past a limit.
NodePtr node(logical::Operation op, Offset offset);

// The node with each of its own expressions and inputs replaced.
NodePtr rewritten(const NodePtr& given, const std::function<BoundPtr(const BoundPtr&)>& change_expr,
                  const std::function<NodePtr(const NodePtr&)>& change_input);

// Visits all that is under a node or an expression, in its subqueries too.
struct Walk {
  std::function<void(const BoundPtr&)> on_expr;
  std::function<void(const Node&)> on_node;

  void operator()(const NodePtr& root) const;
  void operator()(const BoundPtr& root) const;
};

// Null unless the node is a select list and nothing else.
const logical::Select* bare_select(const Node& query);

// "c3", which is what DuckDB calls that column of any relation.
std::string column_at(std::size_t index);

}  // namespace rowcall::sql
