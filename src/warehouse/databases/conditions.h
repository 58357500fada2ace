#pragma once

#include "sql/plan/nodes.h"
#include "warehouse/databases/client.h"
#include "warehouse/databases/dialect.h"

// What goes after WHERE in a query of another database.
namespace rowcall::warehouse {

struct Conditions {
  std::vector<std::string> all;
  bool are_exact = true;  // They keep only the rows that the tests do.
};

// They keep every row that passes the tests by Spark's rules, and perhaps more.
Conditions pushed_conditions(Engine engine, const std::vector<RemoteColumn>& columns, const sql::Narrowing& narrowing,
                             const Quote& quote);

// Spark's, for the options partitionColumn, lowerBound, upperBound and numPartitions. None if there is one partition.
// Throws Error.
std::vector<std::string> partition_conditions(const Source& source, const std::vector<RemoteColumn>& columns);

}  // namespace rowcall::warehouse
