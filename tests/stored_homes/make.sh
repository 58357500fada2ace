#!/usr/bin/env bash
# Usage: make.sh ROWCALL ARCHIVE. Stores a little of everything in a new home, for later versions to open.
set -euo pipefail
binary=$(realpath "$1") archive=$(realpath -m "$2")
folder=$(mktemp -d -t rowcall-XXXX)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
rowcall() { "$binary" "$@" --home home; }

rowcall sql "
  CREATE TABLE markets (id BIGINT GENERATED ALWAYS AS IDENTITY, market STRING NOT NULL, rate DECIMAL(6,2) DEFAULT 1,
    facts STRUCT<since: DATE, tags: ARRAY<STRING>>, CONSTRAINT known CHECK (rate >= 0));
  INSERT INTO markets (market, rate, facts)
    VALUES ('NL', 1.5, struct(DATE '2026-01-31', array('eu'))), ('日本', 0, NULL), ('UK', 2, NULL);
  CREATE TABLE sales (market STRING, amount DOUBLE);
  CREATE FUNCTION twice(n DOUBLE) RETURN 2 * n;
  CREATE VIEW endless AS SELECT max(id % 7) AS n FROM range(1000000000000000)"
printf '# Databricks notebook source\nprint("hello")\n' >hello.py
rowcall workspace import hello.py /Workspace/Shared/hello
echo swordfish | rowcall secrets put shop key
cat >databricks.yml <<'YAML'
bundle: {name: stored}
resources:
  jobs:
    sales:
      schedule: {quartz_cron_expression: "0 0 0 1 1 ? 2100", timezone_id: UTC}
      tasks:
        - {task_key: hello, notebook_task: {notebook_path: hello.py}}
        - task_key: lookup
          sql_task: {warehouse_id: w, query: {query_text: SELECT market FROM markets ORDER BY id}}
        - task_key: loop
          depends_on: [{task_key: lookup}]
          for_each_task:
            inputs: "{{tasks.lookup.output.rows}}"
            task:
              task_key: sell
              sql_task:
                warehouse_id: w
                parameters: {m: "{{input.market}}"}
                query: {query_text: "INSERT INTO sales SELECT market, twice(3 / rate) FROM markets WHERE market = :m"}
YAML
cat >slow.yml <<'YAML'
tasks:
  - task_key: slow
    sql_task: {warehouse_id: w, query: {query_text: "INSERT INTO sales VALUES ('once', 0); SELECT n FROM endless"}}
YAML
rowcall deploy
rowcall run sales || true
"$binary" run slow.yml --home home &
until sleep 1 && rowcall sql "SELECT market FROM sales" | grep -q once; do :; done
kill -KILL $!
wait || true
cat >home/stream.py <<'PYTHON'
# Databricks notebook source
rows = spark.readStream.format("cloudFiles").option("cloudFiles.format", "json")
rows = rows.option("cloudFiles.schemaLocation", "dbfs:/mark").load("dbfs:/in").dropDuplicates(["id"])
rows.writeStream.option("checkpointLocation", "dbfs:/mark").trigger(availableNow=True).toTable("streamed")
PYTHON
echo 'tasks: [{task_key: stream, notebook_task: {notebook_path: stream.py}}]' >home/stream.yml
mkdir -p home/dbfs/in
echo '{"id": 1}' >home/dbfs/in/a.json
rowcall run home/stream.yml
rowcall sql "CREATE STREAMING TABLE followed AS SELECT id FROM STREAM streamed"
rowcall users create ana
rowcall sql "GRANT SELECT ON TABLE markets TO ana"
tar --create --xz --file "$archive" --owner 0 --group 0 --numeric-owner --exclude home/cache --exclude home/owner home
