#pragma once

#include "warehouse/databases/client.h"

// PostgreSQL's types as Spark reads them, and its binary form of their values.
namespace rowcall::warehouse {

struct PostgresqlType {
  unsigned oid;  // Of an array's element.
  int modifier;
  int dimensions = 0;
};

// Whether it is no array, and needs no look into the database's catalog to tell.
bool is_known_type(unsigned oid);
RemoteColumn postgresql_column(std::string name, const PostgresqlType& type, const Source& source, bool holds_utf8);
// Whether values of that type can be decoded for the column.
bool is_read_as(unsigned oid, const RemoteColumn& column);
// Reuses the value's memory. Throws Error.
void decode_postgresql(std::string_view bytes, const RemoteColumn& column, sql::Value& value);

}  // namespace rowcall::warehouse
