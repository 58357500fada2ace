#include "warehouse/databases/listing.h"

#include <algorithm>

#include <fmt/format.h>

#include "warehouse/databases/dialect.h"

namespace rowcall::warehouse {
namespace {

// Names in ASCII are also tested by the database, whose idea of other letters' case may not be ours.
std::vector<sql::Path> names_in(Link& link, const char* listing, std::size_t width, const sql::Path& under) {
  std::string query = fmt::format("SELECT {} FROM ({}) AS listed WHERE 1 = 1", width == 1 ? "s" : "s, t", listing);
  link.use([&](Client& client) {
    for (std::size_t i = 0; i < under.size(); ++i) {
      if (std::ranges::all_of(under[i], [](unsigned char c) { return c > 0 && c < 0x80; }))
        query += fmt::format(" AND lower({}) = {}", i == 0 ? "s" : "t", client.quote(under[i]));
    }
  });
  std::vector<sql::Path> paths = link.texts(query, width);
  std::erase_if(paths, [&](const sql::Path& path) {
    return !std::ranges::equal(under, std::span(path).first(under.size()), equals_ignoring_case);
  });
  return paths;
}

// With the cause in its place, if the login may not read the table or it has gone.
std::vector<RemoteColumn> columns_of(Link& link, const std::string& table, std::string& problem) {
  std::vector<RemoteColumn> columns;
  try {
    link.use([&](Client& client) { columns = client.describe("SELECT * FROM " + table); });
  } catch (const Error& error) {
    if (error.problem().code != "FAILED_JDBC.UNCLASSIFIED") throw;
    problem = error.problem().message;
  }
  return columns;
}

}  // namespace

std::vector<sql::Object> list_objects(Link& link, const Source& source, const sql::Path& under, bool with_columns) {
  const Dialect& dialect = dialect_of(source.engine);
  std::vector<sql::Object> objects;
  for (sql::Path& path : under.size() < 2 ? names_in(link, dialect.schemas, 1, under) : std::vector<sql::Path>{})
    objects.push_back({.path = std::move(path)});
  for (sql::Path& path : names_in(link, dialect.tables, 2, under)) {
    sql::Object& table = objects.emplace_back(sql::Object{.path = std::move(path)});
    std::string problem;
    for (const RemoteColumn& column :
         with_columns ? columns_of(link, quoted_path(source.engine, table.path), problem) : std::vector<RemoteColumn>{})
      table.columns.push_back({column.name, column.type});
  }
  return objects;
}

std::vector<SurveyedTable> survey_tables(const Source& source, const std::stop_token& stop) {
  const Dialect& dialect = dialect_of(source.engine);
  Pools pools;
  Link link(pools, pools.wait_for_seat(source, stop), source, stop);
  std::map<sql::Path, std::vector<std::string>> keys;
  for (const sql::Path& row : link.texts(dialect.keys, 3)) keys[{row[0], row[1]}].push_back(row[2]);
  std::vector<sql::Path> listed = link.texts(dialect.tables, 3);
  std::ranges::sort(listed);
  std::vector<SurveyedTable> tables;
  for (const sql::Path& row : listed) {
    const bool is_wanted = source.engine == Engine::mysql && !source.database.empty()
                               ? row[0] == source.database
                               : std::ranges::count(split("pg_catalog mysql performance_schema sys", ' '), row[0]) == 0;
    if (!is_wanted || row[2] == "Y") continue;
    const sql::Path path{row[0], row[1]};
    SurveyedTable& table = tables.emplace_back(path, quoted_path(source.engine, path));
    table.key = keys[path];
    for (const RemoteColumn& column : columns_of(link, table.name, table.problem)) {
      table.columns.push_back({column.name, column.type});
      if (!column.unreadable.empty())
        table.problem = fmt::format("the column `{}` has the type {}", column.name, column.unreadable);
    }
  }
  return tables;
}

}  // namespace rowcall::warehouse
