#pragma once

#include "base/error.h"
#include "base/loaded_library.h"
#include "warehouse/databases/client.h"

// What the clients share.
namespace rowcall::warehouse {

Error database_error(std::string_view message);
// The connection could not be made, or is gone.
Error connection_error(std::string_view message);
// For a value that its column's Spark type cannot hold.
Error unfit_value(const RemoteColumn& column, std::string_view shown);

// A precision above Spark's costs scale.
RemoteColumn decimal_column(std::string name, int precision, int scale);
// From a database's text for a value, as JDBC's getter of the column's type would. Throws Error.
sql::Value parse_value(std::string_view text, const RemoteColumn& column);

}  // namespace rowcall::warehouse
