// The bundle of `rowcall init --from-database`.
#include <fmt/format.h>

#include "base/json_text.h"
#include "base/text.h"
#include "bundle/new_bundles.h"
#include "sql/mapped.h"
#include "sql/quoting.h"

namespace rowcall::bundle {
namespace {

constexpr std::string_view bundle_file = R"(bundle:
  name: {}

include:
  - resources/*.yml

variables:
  url:
    description: The database's JDBC URL, with no login.
    default: {}
  user:
    description: Who logs in to it.
    default: {}
  secret_scope:
    description: The scope whose secret `password` is that user's. Empty for no password.
    default: {}
  catalog:
    description: The catalog for the copies and the control table.
    default: workspace
  schema:
    description: Their schema.
    default: {}
  warehouse_id:
    description: The SQL warehouse on Databricks. Rowcall uses its own, whatever this says.
    default: default

targets:
  dev:
    default: true
    mode: development
)";

constexpr std::string_view job_file = R"(resources:
  jobs:
    copy_tables:
      name: copy_tables
      parameters:
        - {name: catalog, default: "${var.catalog}"}
        - {name: schema, default: "${var.schema}"}
      tasks:
        - task_key: create_control_table
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: ../src/create_control_table.sql

        - task_key: read_tables
          depends_on:
            - task_key: create_control_table
          sql_task:
            warehouse_id: ${var.warehouse_id}
            file:
              path: ../src/read_tables.sql

        - task_key: each_table
          depends_on:
            - task_key: read_tables
          for_each_task:
            inputs: "{{tasks.read_tables.output.rows}}"
            concurrency: 4
            task:
              task_key: copy_table
              notebook_task:
                notebook_path: ../src/copy_table.py
                base_parameters:
                  target_table: "{{input.target_table}}"
                  url: ${var.url}
                  user: ${var.user}
                  secret_scope: ${var.secret_scope}
)";

constexpr std::string_view control_file =
    R"(-- Makes the control table on the first run. From then on, change the table and not this file.
CREATE SCHEMA IF NOT EXISTS IDENTIFIER(:catalog || '.' || :schema);

CREATE TABLE IF NOT EXISTS IDENTIFIER(:catalog || '.' || :schema || '.control') AS
SELECT source_table, target_table, CAST(key_columns AS ARRAY<STRING>) AS key_columns,
  CAST(watermark_column AS STRING) AS watermark_column, enabled
FROM VALUES
  {}
AS tables(source_table, target_table, key_columns, watermark_column, enabled)
)";

constexpr std::string_view lookup_file = R"(SELECT target_table
FROM IDENTIFIER(:catalog || '.' || :schema || '.control')
WHERE enabled
ORDER BY target_table
)";

constexpr std::string_view notebook_file = R"py(# Databricks notebook source
# Copies the table of one row of the control table: by increment if the row has a key and a watermark, else whole.
from pyspark.sql import functions as F


def quoted(name):
    return "`" + name.replace("`", "``") + "`"


schema = quoted(dbutils.widgets.get("catalog")) + "." + quoted(dbutils.widgets.get("schema"))
name = dbutils.widgets.get("target_table")
[row] = spark.table(f"{schema}.control").where(F.col("target_table") == name).collect()
target = f"{schema}.{quoted(name)}"

login = {"user": dbutils.widgets.get("user")}
if scope := dbutils.widgets.get("secret_scope"):
    login["password"] = dbutils.secrets.get(scope, "password")
reader = spark.read.format("jdbc").options(url=dbutils.widgets.get("url"), fetchsize=10000, **login)
source = reader.option("dbtable", row.source_table).load()

# COMMAND ----------

newest = None
if row.key_columns and row.watermark_column and spark.catalog.tableExists(target):
    copy, watermark = spark.table(target), F.col(quoted(row.watermark_column))
    # If the columns have changed, so may any row.
    if copy.dtypes == source.dtypes:
        # The copy's own newest row is the watermark, so a run that fails cannot move it. Nor can a time in the future.
        newest = copy.where(watermark <= F.current_timestamp()).agg(F.max(watermark)).first()[0]

if newest is None:
    # Column mapping allows names with spaces.
    source.writeTo(target).tableProperty("delta.columnMapping.mode", "name").createOrReplace()
else:
    # A row may commit after one with a later time, so the last minutes are read again.
    since = F.lit(newest) - F.expr("INTERVAL 10 MINUTES")
    source.where((watermark >= since) | watermark.isNull()).createOrReplaceTempView("changed")
    same_key = " AND ".join(f"t.{quoted(key)} <=> s.{quoted(key)}" for key in row.key_columns)
    spark.sql(f"""
        MERGE INTO {target} AS t USING changed AS s ON {same_key}
        WHEN MATCHED THEN UPDATE SET *
        WHEN NOT MATCHED THEN INSERT *
    """)
)py";

constexpr std::string_view settings_file =
    R"(# Settings that Databricks lacks. The other files deploy there as they are.
jobs:
  copy_tables:
    loops:
      each_table:
        key: target_table
)";

// Nothing in it can be taken for a marker or a variable.
std::string text_literal(std::string_view text) {
  return join(split(join(split(sql::quoted_string(text), '{'), "\\u007B"), '$'), "\\u0024");
}

std::string row_of(const CopiedTable& table) {
  return fmt::format("({}, {}, array({}), {}, {})", text_literal(table.source), text_literal(table.name),
                     join(sql::mapped(table.key, text_literal), ", "),
                     table.watermark.empty() ? "NULL" : text_literal(table.watermark), table.problem.empty());
}

}  // namespace

NewFiles database_bundle(const std::string& name, const CopiedDatabase& database) {
  return {
      {"databricks.yml",
       fmt::format(bundle_file, json_quote(name), json_quote(database.url), json_quote(database.user),
                   json_quote(database.has_password ? database.schema : ""), json_quote(database.schema))},
      {"rowcall.yml", std::string(settings_file)},
      {"resources/copy_tables.job.yml", std::string(job_file)},
      {"src/create_control_table.sql", fmt::format(control_file, join(sql::mapped(database.tables, row_of), ",\n  "))},
      {"src/read_tables.sql", std::string(lookup_file)},
      {"src/copy_table.py", std::string(notebook_file)}};
}

}  // namespace rowcall::bundle
