#include "warehouse/samples/samples.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "sql/plan/literals.h"
#include "sql/syntax/parse.h"
#include "warehouse/samples/listings.h"
#include "warehouse/samples/recipes.h"

namespace rowcall::warehouse {
namespace {

bool is_sample(const sql::Path& path) { return path.size() == 3 && path[0] == "samples" && path[1] == "wanderbricks"; }

std::vector<sql::Field> columns_of(const Recipe& recipe) { return sql::parse_schema(recipe.columns, 0).fields(); }

std::string storage_of(const Recipe& recipe, int revision) {
  return revision == 0 ? "sample_" + recipe.name : fmt::format("sample_{}_{}", recipe.name, revision);
}

// Fills the table, unless an earlier opening has, and gives it a view with the columns' own names.
void make_table(Connection& connection, Registry& registry, const std::string& name, const std::stop_token& stop) {
  const auto recipe = std::ranges::find(sample_recipes(), name, &Recipe::name);
  if (recipe == sample_recipes().end()) return;
  std::vector<std::string> names;
  std::vector<std::string> layout;
  for (const sql::Field& column : columns_of(*recipe)) {
    names.push_back(fmt::format("\"{}\"", column.name));
    layout.push_back(fmt::format("c{} {}", layout.size(), storage_type(column.type)));
  }
  const std::string storage = storage_of(*recipe, recipe->revision);
  if (connection.rows("SELECT true FROM duckdb_tables() WHERE table_name = '" + storage + "'", {sql::Kind::boolean})
          .empty()) {
    for (const std::string& need : split(recipe->needs, ' ')) make_table(connection, registry, need, stop);
    const Registry::EntryPtr listings = registry.add_scan(system_rows(sample_properties(), {}));
    for (int earlier = 0; earlier < recipe->revision; ++earlier)
      connection.run("DROP TABLE IF EXISTS " + storage_of(*recipe, earlier));
    connection.run(fmt::format("CREATE TABLE {} ({})", storage, join(layout, ", ")));
    connection.run(
        fmt::format("INSERT INTO {} {}", storage,
                    recipe->query.empty() ? "SELECT * EXCLUDE (blank) FROM " + listings->scan_sql() : recipe->query),
        stop);
  }
  connection.run(fmt::format("CREATE OR REPLACE TEMPORARY VIEW {} ({}) AS FROM {}", name, join(names, ", "), storage));
}

}  // namespace

std::vector<sql::Object> Samples::tables() {
  std::vector<sql::Object> tables;
  for (const Recipe& recipe : sample_recipes()) {
    sql::Object& table = tables.emplace_back(sql::ObjectKind::table, sql::Path{"samples", "wanderbricks", recipe.name});
    table.storage = storage_of(recipe, recipe.revision);
    table.columns = definitions_of(columns_of(recipe));
  }
  return tables;
}

bool Samples::are_missing(const sql::Uses& uses) {
  return std::ranges::any_of(uses, [&](const auto& use) {
    if (!is_sample(use.first)) return false;
    const std::scoped_lock lock(mutex_);
    return !made_.contains(use.first[2]);
  });
}

void Samples::make(Database& database, Registry& registry, const sql::Uses& uses, const std::stop_token& stop) {
  for (const auto& [path, access] : uses) {
    if (!are_missing({{path, access}})) continue;
    Connection connection(database);
    connection.begin();
    connection.run(sample_macros);
    make_table(connection, registry, path[2], stop);
    connection.commit();
    const std::scoped_lock lock(mutex_);
    made_.insert(path[2]);
  }
}

}  // namespace rowcall::warehouse
