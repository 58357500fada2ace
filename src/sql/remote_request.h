#pragma once

#include "sql/catalog.h"

// What binding asks of other databases. warehouse/databases answers.
namespace rowcall::sql {

struct RemoteRequest {
  enum class Want {
    address,      // Only whether it can be used. The database is not contacted.
    table,        // Its columns, and a provider of its rows.
    names,        // Of the schemas and tables, or of those that `Remote::table` begins to name, in any case.
    definitions,  // The same, with the tables' columns.
  };

  Want want;
  Remote remote;

  auto operator<=>(const RemoteRequest&) const = default;
};

struct FoundRemote {
  std::string format;  // postgresql, mysql and so on.
  // The local catalog that stands in for the database, if one does, and the schema of a name that has none.
  Path stand_in;
  ObjectPtr table;
  std::vector<Object> listed;  // Their paths have no catalog.
};

// Where the rows of a plan's query go.
struct RemoteWrite {
  enum class Mode { error, ignore, append, overwrite };

  Remote target;
  Mode mode;
  std::vector<ColumnDefinition> columns;
};

}  // namespace rowcall::sql
