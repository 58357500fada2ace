#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/routes.h"

// The calls with which BI tools browse the catalog. Each is a query of information_schema, so grants hold.
namespace rowcall::api {

enum class Listing { catalogs, schemas, tables, columns, functions, primary_keys, foreign_keys, table_types, types };

// A regular expression for each part of a name. An empty one matches all.
struct NamePatterns {
  std::string catalog;
  std::string schema;
  std::string object;
};

struct Browsing {
  Listing listing;
  std::string catalog;  // As it was given, since a foreign catalog is only listed when it is named.
  NamePatterns names;
  std::string column;
  NamePatterns parent;  // Of foreign keys.
  std::vector<std::string> table_types;
};

// The expression for a name, and for one of JDBC's patterns, which have % and _.
std::string matching_name(std::string_view name);
std::string matching_jdbc_pattern(std::string_view pattern);

// With the columns of JDBC's DatabaseMetaData.
warehouse::Script browsing_query(const Call& call, const Browsing& browsing);
// For the forms of SHOW that only drivers send, such as SHOW TABLES IN CATALOG c SCHEMA LIKE 's*'.
std::optional<warehouse::Script> query_for_drivers_show(const Call& call, std::string_view statement);

}  // namespace rowcall::api
