// A bare DuckDB loop, two at a time: the floor that the fan-out benchmark compares with. It prepares the statement
// once, and binds the two tab-separated values of each line of ROWS. With RECEIPT, which takes the same values, both
// statements are one transaction. It prints the number of rows that were read or written.

#include <atomic>
#include <future>
#include <iostream>

#include "base/files.h"
#include "base/text.h"
#include "floors/plain_duckdb.h"

namespace {

using namespace rowcall;
using namespace rowcall::warehouse;

std::size_t execute(const Prepared& statement, const std::vector<std::string>& values = {}) {
  for (std::size_t i = 0; i < values.size(); ++i)
    INVARIANT(duckdb_bind_varchar_length(statement.get(), i + 1, values[i].data(), values[i].size()) == DuckDBSuccess);
  Result result;
  result.check(duckdb_execute_prepared(statement.get(), result.get()));
  std::size_t rows = 0;
  while (const Chunk chunk = result.next()) rows += duckdb_data_chunk_get_size(chunk.get());
  return rows;
}

}  // namespace

int main(int count, char** arguments) {
  if (count != 4 && count != 5) {
    std::cerr << "Usage: loop_floor FILE ROWS STATEMENT [RECEIPT]\n";
    return 2;
  }
  try {
    const floors::PlainDuckDb database(arguments[1]);
    const std::vector<std::string> lines = split(trim(read_text_file(arguments[2])), '\n');
    std::atomic<std::size_t> next = 0;
    const auto loop = [&] {
      const auto connection = database.connect();
      const Prepared statement = prepare(connection.get(), arguments[3]);
      const Prepared receipt = count == 5 ? prepare(connection.get(), arguments[4]) : nullptr;
      const Prepared begin = prepare(connection.get(), "BEGIN");
      const Prepared commit = prepare(connection.get(), "COMMIT");
      std::size_t rows = 0;
      for (std::size_t at = next++; at < lines.size(); at = next++) {
        const std::vector<std::string> values = split(lines[at], '\t');
        if (receipt) execute(begin);
        rows += execute(statement, values);
        if (!receipt) continue;
        execute(receipt, values);
        execute(commit);
      }
      return rows;
    };
    std::future<std::size_t> other = std::async(std::launch::async, loop);
    const std::size_t own = loop();
    std::cout << own + other.get() << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return 0;
}
