#pragma once

#include "sql/catalog.h"
#include "warehouse/databases/pools.h"

// The schemas and tables of another database. Everything here throws Error.
namespace rowcall::warehouse {

// Those that `under` names or holds, in any case. Their paths are as the database spells them.
std::vector<sql::Object> list_objects(Link& link, const Source& source, const sql::Path& under, bool with_columns);

struct SurveyedTable {
  sql::Path path;
  std::string name;  // As the option dbtable takes it.
  std::vector<sql::Field> columns;
  std::vector<std::string> key;
  std::string problem;  // Why it cannot be read, if so.
};
// The tables that hold the users' data, in order.
std::vector<SurveyedTable> survey_tables(const Source& source, const std::stop_token& stop);

}  // namespace rowcall::warehouse
