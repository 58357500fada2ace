#include "service/warehouses/cluster_tables.h"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "base/json_text.h"
#include "base/limits.h"
#include "sql/lexer.h"
#include "sql/quoting.h"
#include "tasks/cluster/session.h"

namespace rowcall::service {
namespace {

constexpr warehouse::RowLimit all_rows{limits::loop_rows, limits::loop_bytes};

// Before the cluster is asked for anything.
std::vector<std::string> chosen_samples(Warehouses& warehouses, const sql::Path& schema,
                                        const std::vector<std::string>& only) {
  std::vector<std::string> names;
  for (const sql::ObjectPtr& object : warehouses.embedded().objects(schema)) {
    if (object->path != schema) names.push_back(object->path.back());
  }
  for (const std::string& name : only) {
    if (std::ranges::count(names, name) > 0) continue;
    throw UsageError("TABLE_NOT_FOUND", fmt::format("there is no sample table '{}'", name), {},
                     "choose from " + join(names, ", "));
  }
  return only.empty() ? names : only;
}

std::vector<std::string> column_of(const Table& table, std::size_t position) {
  std::vector<std::string> values;
  values.reserve(table.rows.size());
  for (const std::string& row : table.rows) values.push_back(json_unquote(json_members(row).at(position).second));
  return values;
}

}  // namespace

void load_samples(Warehouses& warehouses, const Cluster& cluster, const SampleLoad& load, const std::stop_token& stop) {
  const sql::Path schema{"samples", "wanderbricks"};
  const std::vector<std::string> names = chosen_samples(warehouses, schema, load.tables);
  const auto embedded = warehouses.embedded().connect();
  tasks::ClusterSession session(warehouses.clusters(), cluster, {.tags = {"rowcall-samples"}});
  try {
    session.execute({"CREATE SCHEMA IF NOT EXISTS " + sql::quoted_name(schema), {}}, all_rows, stop);
  } catch (const Error& error) {
    Problem problem{error.problem().code, error.problem().message, {}, error.problem().hint};
    if (problem.hint.empty() && !cluster->catalogs.contains("samples"))
      problem.hint = "if the cluster has no catalog 'samples', map it to one under the warehouse's 'catalogs'";
    throw Error(std::move(problem));
  }
  const auto present =
      column_of(session.execute({"SHOW TABLES IN " + sql::quoted_name(schema)}, all_rows, stop).value(), 1);
  for (const std::string& name : names) {
    const std::string table = fmt::format("{}.{}", join(schema, "."), name);
    if (std::ranges::count(present, name) > 0 && !load.replaces) {
      load.report(table, std::nullopt);
      continue;
    }
    const Table source = embedded->execute({"SELECT * FROM " + table}, all_rows, stop).value();
    // Spark without Delta has no CREATE OR REPLACE TABLE.
    session.execute({"DROP TABLE IF EXISTS " + table}, all_rows, stop);
    session.create_table(table, source, stop);
    load.report(table, std::ssize(source.rows));
  }
}

ClusterCatalog::ClusterCatalog(Warehouses& warehouses, Cluster cluster, std::stop_token stop)
    : cluster_(std::move(cluster)), session_(warehouses.connect(cluster_, "rowcall-catalog")), stop_(std::move(stop)) {}

std::vector<std::string> ClusterCatalog::names_under(const sql::Path& parent) {
  constexpr std::array listings{"SHOW CATALOGS", "SHOW SCHEMAS IN ", "SHOW TABLES IN "};
  const Table listed =
      session_->execute({listings.at(parent.size()) + sql::quoted_name(parent)}, all_rows, stop_).value();
  std::set<std::string> names;
  for (std::string& name : column_of(listed, parent.size() == 2 ? 1 : 0)) {
    // A schema's name comes quoted if it needs that.
    const bool is_quoted = parent.size() == 1 && name.starts_with('`');
    names.insert(is_quoted ? sql::name_value(sql::Lexer(name).next()) : std::move(name));
  }
  // Spark lists only the catalogs that the session has used.
  for (const auto& [ours, theirs] : cluster_->catalogs) {
    if (parent.empty()) names.insert(theirs);
  }
  return {names.begin(), names.end()};
}

std::vector<Column> ClusterCatalog::columns(const sql::Path& table) {
  return session_->describe({"SELECT * FROM " + sql::quoted_name(table)}).value();
}

Table ClusterCatalog::first_rows(const sql::Path& table, std::size_t count) {
  return session_->execute({"SELECT * FROM " + sql::quoted_name(table)}, {count, limits::output_bytes}, stop_).value();
}

}  // namespace rowcall::service
