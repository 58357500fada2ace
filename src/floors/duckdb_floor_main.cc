// Runs DuckDB's own SQL on a database file: the floor that the SQL benchmark compares with. A query must give BIGINTs.

#include <exception>
#include <iostream>

#include "warehouse/duckdb/database.h"

int main(int count, char** arguments) {
  using namespace rowcall;
  if (count != 3) {
    std::cerr << "Usage: duckdb_floor FILE SQL\n";
    return 2;
  }
  try {
    warehouse::Database database(arguments[1]);
    warehouse::Connection connection(database);
    const std::string text = arguments[2];
    if (text.starts_with("SELECT")) {
      connection.read(text, {{"", sql::Kind::int64}}, [](const auto& row) {
        return static_cast<bool>(std::cout << static_cast<std::int64_t>(row[0].integer) << '\n');
      });
    } else {
      connection.run(text);
      database.checkpoint();
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
