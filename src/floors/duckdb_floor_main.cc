// Runs SQL on DuckDB with its own defaults: the floor that the SQL benchmarks compare with. A query must give a BIGINT.

#include <exception>
#include <iostream>

#include "floors/plain_duckdb.h"

int main(int count, char** arguments) {
  using namespace rowcall;
  if (count != 3) {
    std::cerr << "Usage: duckdb_floor FILE SQL\n";
    return 2;
  }
  try {
    const floors::PlainDuckDb database(arguments[1]);
    const auto connection = database.connect();
    warehouse::Result result;
    result.check(duckdb_query(connection.get(), arguments[2], result.get()));
    if (!std::string_view(arguments[2]).starts_with("SELECT")) return 0;
    result.read({{"", sql::Kind::int64}},
                [](const auto& row) { return static_cast<bool>(std::cout << row[0].int64() << '\n'); });
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
