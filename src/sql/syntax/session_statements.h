#pragma once

#include "sql/catalog.h"
#include "sql/syntax/syntax.h"

// Statements that change only the session, as they were written.
namespace rowcall::sql {

struct Use {
  ObjectKind kind;
  Name name;
  bool is_bare = false;
};

struct SetTimeZone {
  std::string name;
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

}  // namespace rowcall::sql
