#include "service/warehouses/parquet_export.h"

#include <fstream>
#include <iterator>

#include <fmt/format.h>

#include "sql/quoting.h"
#include "sql/syntax/parse.h"
#include "tasks/sql_code.h"
#include "warehouse/arrow_wire.h"

namespace rowcall::service {
namespace {

// A session of its own writes the file, since the one that read the rows need not reach any.
std::unique_ptr<warehouse::Session> writer_of(warehouse::Warehouse& warehouse) {
  return warehouse.connect({.reaches_local_files = true});
}

std::string saved(warehouse::Session& writer, warehouse::Script query, const std::stop_token& stop) {
  const ScratchFolder scratch;
  const fs::path folder = scratch.path() / "rows";
  query.text = fmt::format("SAVE FILES {} OPTIONS ('format' = 'parquet') AS {}",
                           sql::quoted_string("file:" + folder.string()), query.text);
  try {
    writer.execute(query, {}, stop);
  } catch (const Error& error) {
    throw Error(error.problem().code, error.problem().message);  // Its place is in SQL that nobody typed.
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() != ".parquet") continue;
    std::ifstream file(entry.path(), std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
  }
  throw Error("INTERNAL_ERROR", "no Parquet file was written");
}

}  // namespace

std::string parquet_of_query(warehouse::Warehouse& warehouse, warehouse::Session& session,
                             const warehouse::Script& query, const std::stop_token& stop) {
  std::vector<Column> columns;
  sql::Type row;
  std::optional<warehouse::ArrowEncoder> encoder;
  std::vector<warehouse::ArrowBatch> batches;
  const auto begin = [&](const std::vector<Column>& given, const ArrowSchema& schema) {
    columns = given;
    row = sql::Type::nested(sql::Kind::structure, sql::mapped(given, [](const Column& each) {
                              return sql::Field{each.name, sql::parse_type(each.type, 0)};
                            }));
    encoder.emplace(schema);
  };
  const auto add = [&](const ArrowArray& batch) {
    encoder->add(batch);
    batches.push_back(warehouse::decode_arrow(encoder->take(' ').substr(1), row));
  };
  session.fetch_arrow(query, {begin, add}, stop);
  const auto writer = writer_of(warehouse);
  writer->register_rows("exported", columns, batches);
  return saved(*writer, {"SELECT * FROM exported"}, stop);
}

std::string parquet_of_table(warehouse::Warehouse& warehouse, const Table& table, const std::stop_token& stop) {
  return saved(*writer_of(warehouse), tasks::query_of_rows(table), stop);
}

}  // namespace rowcall::service
