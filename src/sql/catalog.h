#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/syntax/syntax.h"

// What names in a statement can stand for.
namespace rowcall::sql {

// A catalog, a schema in it and a table or view in that, as far as it goes, in lower case.
using Path = std::vector<std::string>;

struct ColumnDefinition {
  std::string name;
  Type type;
  bool not_null = false;
  int max_length = 0;  // Of a VARCHAR.
  std::optional<std::string> comment;
};

enum class ObjectKind { catalog, schema, table, view, variable };

struct ViewQuery {
  std::string text;
  Arguments arguments;
  Path schema;                     // The current one when the view was made.
  std::vector<std::string> names;  // Of the query's columns then, so that a star does not grow.
};

struct Object {
  ObjectKind kind;
  Path path;
  std::optional<std::string> comment;
  std::vector<ColumnDefinition> columns;
  // The DuckDB table with a table's rows, in columns c0, c1 and so on. Users' names never reach DuckDB.
  std::string storage;
  ViewQuery view;
  bool is_read_only = false;
  // `storage` is then the first argument of the table function `provided`.
  bool is_provided = false;
};
using ObjectPtr = std::shared_ptr<const Object>;

class Catalog {
 public:
  virtual ~Catalog() = default;

  // Null if there is none.
  virtual ObjectPtr find(const Path& path) const = 0;
  // Everything under the path, at any depth, in order of path.
  virtual std::vector<ObjectPtr> descendants(const Path& path) const = 0;
  virtual std::string new_storage() = 0;
};

struct Variable {
  Type type;
  Value value;
  Value default_value;
};

// What belongs to one session. Names are in lower case.
struct SessionState {
  Path schema{"workspace", "default"};
  std::map<std::string, Variable> variables;
  std::map<std::string, ObjectPtr> views;
};

}  // namespace rowcall::sql
