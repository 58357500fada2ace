"""Jobs on a real standalone Spark cluster that wants a token. `./dev test spark` runs it.

The tests share the cluster and a home, whose server keeps PySpark loaded. Those that kill a part of it come last.
"""

import json
import os
import shutil
import signal
import time
from pathlib import Path

import pytest
from conftest import ENDLESS_SQL, PROJECT, Rowcall, loop, notebook_task, sql_task, task_states, wait_until
from network import make_certificate
from serving import OWN, Server
from spark_cluster import WORKERS, Cluster
from tls_proxy import TlsProxy

TOKEN = "the-token-of-the-test-cluster"
SESSION_TIMEOUT_SECONDS = 20
ON_SPARK = ("--warehouse", "spark")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """ROWCALL_TEST_CLUSTER names the folder of one that stays up from one use to the next."""
    kept = os.environ.get("ROWCALL_TEST_CLUSTER")
    running = Cluster(Path(kept) if kept else tmp_path_factory.mktemp("cluster"), TOKEN, SESSION_TIMEOUT_SECONDS)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the cluster is stopped then too.
    try:
        if not running.is_up():
            running.up()
        yield running
    finally:
        if not kept:
            running.down()


def set_up_home(rowcall, cluster, **others):
    rowcall("secrets", "put", "spark", "token", input=TOKEN)
    catalogs = dict.fromkeys(("workspace", "main", "samples"), "spark_catalog")
    spark = {"address": cluster.address, "token": {"scope": "spark", "key": "token"}, "catalogs": catalogs}
    warehouses = {"spark": spark} | {name: spark | changes for name, changes in others.items()}
    rowcall.write("home/rowcall.yml", {"warehouses": warehouses})


@pytest.fixture(scope="module")
def server(cluster, tmp_path_factory):
    driver = Rowcall(tmp_path_factory.mktemp("shared"))
    set_up_home(driver, cluster)
    try:
        yield Server(driver)
    finally:
        driver.close()


@pytest.fixture
def shared(server):
    return server.rowcall


def spark_sql(rowcall, text, *flags):
    return rowcall.json("sql", text, *ON_SPARK, *flags)


def spark_jobs(cluster, tag, status):
    """Spark puts the session's name before each tag."""
    found = cluster.application(f"jobs?status={status}")
    return [job for job in found if any(each.endswith(f"_Tag_{tag}") for each in job["jobTags"])]


def await_running(cluster, tag):
    wait_until(lambda: time.sleep(0.3) or any(job["numActiveTasks"] for job in spark_jobs(cluster, tag, "running")))


def await_idle(cluster):
    wait_until(lambda: time.sleep(0.3) or not any(each["activeTasks"] for each in cluster.executors()))
    assert cluster.application("jobs?status=running") == []


def next_run(rowcall):
    return 1 + max((run["run_id"] for run in rowcall.json("runs", "list")), default=0)


def gated_write(rowcall, name):
    """A notebook that appends 0 to 3 to the table `name`, once `gates/NAME` is there. Its workers note their folder."""
    gate, started = rowcall.folder / "gates" / name, rowcall.folder / "started" / name
    started.mkdir(parents=True)
    source = f"""from pyspark.sql.functions import udf
@udf("long")
def gated(number):
    import os, pathlib, time
    pathlib.Path({str(started)!r}, str(number)).write_text(os.getcwd())
    while not os.path.exists({str(gate)!r}):
        time.sleep(0.05)
    return number
spark.range(0, 4, 1, 4).select(gated("id").alias("id")).write.insertInto("{name}")"""
    spark_sql(rowcall, f"DROP TABLE IF EXISTS {name}; CREATE TABLE {name} (id BIGINT)")
    return rowcall.job([notebook_task("write", rowcall.notebook(f"{name}.py", source))], name), started


def ids_in(rowcall, table):
    return [row["id"] for row in spark_sql(rowcall, f"SELECT id FROM {table} ORDER BY id")]


@pytest.mark.parametrize(("name", "each", "count"), [("markets", "each_market", 3), ("segments", "each_segment", 4)])
def test_a_tutorial_gives_the_embedded_warehouses_rows(shared, cluster, name, each, count):
    folder = shutil.copytree(PROJECT / "examples" / name, shared.folder / name)
    setup = (folder / "setup.sql").read_text()
    shared.sql(setup)
    # Without Delta, Spark cannot replace a table.
    spark_sql(shared, "DROP SCHEMA IF EXISTS config CASCADE; DROP SCHEMA IF EXISTS sales CASCADE")
    spark_sql(shared, setup.replace("OR REPLACE ", ""))
    if name == "segments":
        loaded = shared.json("samples", "load", *ON_SPARK, "--only", "properties", "--replace")
        assert loaded == [{"table": "samples.wanderbricks.properties", "rows": 18_163}]
    for body in ("query", "notebook"):
        compared = shared.json("compare", f"{name}_{body}", cwd=folder)
        assert compared["same"] and compared["warehouses"] == ["embedded", "spark"]
        embedded, on_spark = (
            [sorted(map(json.dumps, iteration["output"]["rows"])) for iteration in shared.iterations(run_id, each)]
            for run_id in compared["run_ids"]
        )
        assert on_spark == embedded and len(on_spark) == count and all(on_spark)
        for index in range(count):
            assert spark_jobs(
                cluster, f"rowcall-run-{compared['run_ids'][1]}-task-{each}-iteration-{index}", "succeeded"
            )
    executors = cluster.executors()
    assert len(executors) == len(WORKERS) and all(executor["completedTasks"] > 0 for executor in executors)


def test_values_have_the_embedded_warehouses_json_and_types(shared, server):
    query = """SELECT NULL AS nothing, id = 1 AS flag, 1Y AS tiny, -2S AS small, nullif(CAST(id AS INT), 1) AS plain,
      9007199254740993 + id AS big, CAST('-12345678901234567890.123456789012345670' AS DECIMAL(38, 18)) AS exact,
      0.1F AS single, array(1e0, 1.5e300, double('NaN'), double('-inf')) AS doubles, concat('東京"\\n', id) AS `a``b c`,
      '' AS empty, X'00FF' AS bytes, DATE '1969-12-31' AS day, TIMESTAMP '2026-01-02 03:04:05.000006+09:00' AS instant,
      TIMESTAMP_NTZ '2026-01-02 03:04:05' AS local, INTERVAL '1-2' YEAR TO MONTH AS months,
      INTERVAL '1 02:03' DAY TO MINUTE AS span, make_interval(1, 2, 0, 3, 4, 5, 6.5) AS calendar,
      parse_json('{"b": [1, 2.5, null], "a": "x"}') AS any, map(1.50, array(parse_json('1'), NULL)) AS by_number,
      if(id = 0, NULL, named_struct('x y', array(id, NULL), 'm', map('k', DATE '2026-01-01'), 'v', parse_json('2')))
      AS deep, struct(map('k', array(INTERVAL '3' MONTH)) AS m, parse_json('3') AS v) AS mixed, 1 AS twice, 2 AS twice
    FROM range(3) ORDER BY id"""
    expected = shared("sql", query, "--json").stdout
    for setting in ("", "SET spark.sql.execution.arrow.useLargeVarTypes = true;"):
        assert shared("sql", setting + query, "--json", *ON_SPARK).stdout == expected
    execute = server.sdk().statement_execution.execute_statement
    on_spark, embedded = (execute(query + " LIMIT 0", name, wait_timeout="50s") for name in ("spark", "default"))
    assert on_spark.manifest.schema == embedded.manifest.schema


def test_sql_keeps_its_session_parameters_and_places(shared):
    script = """USE CATALOG main; DROP SCHEMA IF EXISTS main.shop CASCADE;
      CREATE SCHEMA IDENTIFIER(:catalog || '.shop');
      CREATE TABLE main.shop.notes (note STRING); DECLARE place = :catalog || '.shop.notes';
      INSERT INTO IDENTIFIER(place) VALUES (:note);
      BEGIN INSERT INTO main.shop.notes VALUES ('b'); END;
      EXECUTE IMMEDIATE 'INSERT INTO shop.notes VALUES (?)' USING 'c';
      SELECT note FROM IDENTIFIER(:catalog).shop.notes WHERE note <> {{catalog}} ORDER BY note"""
    note = "a'); DROP TABLE shop.notes; -- ${env:HOME} \\"
    rows = spark_sql(shared, script, "--param", "catalog=main", "--param", f"note={note}")
    assert [row["note"] for row in rows] == [note, "b", "c"]
    shared.write("wrong.sql", "SELECT 1;\n\n  SELECT 1 AS a,\n    nope FROM range(1)")
    assert "wrong.sql:4:5: [UNRESOLVED_COLUMN" in shared("sql", "-f", "wrong.sql", *ON_SPARK, status=1).stderr
    assert "line 1:11: [PARSE_SYNTAX_ERROR] Syntax" in shared("sql", "SELECT 1; SELEC 2", *ON_SPARK, status=1).stderr
    assert "[UNRESOLVED_COLUMN" in shared("sql", "SELECT place", *ON_SPARK, status=1).stderr


def test_a_large_result_is_cut_or_whole_as_on_the_embedded_warehouse(shared):
    endless = sql_task("shown", "SELECT id FROM range(1000000000000)")
    wide = sql_task("wide", "SELECT repeat('x', 1000000) AS text FROM range(30)")
    run_id = shared.json("run", shared.job([endless, wide]), *ON_SPARK)["run_id"]
    assert len(shared.json("logs", run_id, "shown")["output"]["rows"]) == 10_000
    assert len(shared.json("logs", run_id, "wide")["output"]["rows"]) == 16
    assert spark_sql(shared, "SELECT id FROM range(120000)") == [{"id": number} for number in range(120_000)]


def test_python_shares_the_session_and_its_udfs_run_on_both_workers(shared, cluster):
    meeting = shared.folder / "meeting"
    meeting.mkdir()
    notebook = f"""# MAGIC %sql
# MAGIC CREATE TEMPORARY VIEW from_sql AS SELECT :word AS word;
# MAGIC SELECT * FROM from_sql

# COMMAND ----------

from pyspark.errors import AnalysisException
from pyspark.sql.functions import udf

@udf("string")
def worker(number):
    import os, pathlib, time
    pathlib.Path({str(meeting)!r}, str(number)).touch()
    while len(os.listdir({str(meeting)!r})) < 2:
        time.sleep(0.05)
    return pathlib.Path.cwd().relative_to({str(cluster.folder)!r}).parts[0]

for row in _sqldf.toLocalIterator():
    print(dbutils.notebook.run("called", 0, row.asDict()))
display(spark.range(0, 2, 1, 2).select(worker("id").alias("worker")))
spark.sql("DROP TABLE IF EXISTS main.default.words")
spark.table("from_sql").union(spark.createDataFrame([("there",)])).write.saveAsTable("main.default.words")
spark.table("main.default.words").createTempView("from_python")
try:
    spark.table("missing").collect()
except AnalysisException as error:
    print(error.getCondition(), spark.catalog.tableExists("main.default.words"))

# COMMAND ----------

# MAGIC %sql
# MAGIC SELECT word FROM from_python ORDER BY word
"""
    program = """from pyspark.sql import SparkSession
def main():
    session = SparkSession.builder.appName("program").master("local").getOrCreate()
    print(session.range(5).count(), session.sql("SELECT version()").first()[0][:2])
    session.stop()
"""
    shared.notebook("called.py", "dbutils.notebook.exit(spark.catalog.tableExists('from_sql'))")
    shared.write("library/program.py", program)
    tasks = [
        notebook_task("notebook", shared.notebook("both.py", notebook), {"word": "hello"}),
        {"task_key": "script", "spark_python_task": {"python_file": shared.write("script.py", program + "main()")}},
        {"task_key": "wheel", "python_wheel_task": {"package_name": "program", "entry_point": "main"}},
    ]
    tasks[0]["notebook_task"]["warehouse_id"] = "spark"
    tasks[1]["existing_cluster_id"] = tasks[2]["existing_cluster_id"] = "spark"
    run_id = shared.json("run", shared.job(tasks), env={"PYTHONPATH": "library"})["run_id"]
    output = shared.json("logs", run_id, "notebook")["output"]
    assert output["rows"] == [{"word": "hello"}, {"word": "there"}]
    assert output["stdout"] == "False\nTABLE_OR_VIEW_NOT_FOUND True\n"
    printed = shared("logs", run_id, "notebook").stdout
    assert all(worker in printed for worker in WORKERS)
    assert [shared.json("logs", run_id, key)["output"]["stdout"] for key in ("script", "wheel")] == ["5 4.\n"] * 2


def test_a_task_waits_for_its_streams_and_fails_with_them(shared, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in/1.json").write_text('{"id": 4}\n{"id": 0}\n')
    notebook = f"""name = dbutils.widgets.get("name")
rows = spark.readStream.schema("id INT").json("file:{tmp_path}/in").selectExpr(dbutils.widgets.get("value"))
writer = rows.writeStream.format("json").option("checkpointLocation", f"file:{tmp_path}/{{name}}-checkpoint")
writer.trigger(availableNow=True).start(f"file:{tmp_path}/{{name}}")
"""
    path = shared.notebook("stream.py", notebook)
    values = {"sound": "id + 1 AS id", "faulty": "1 / id AS id"}
    tasks = [notebook_task(name, path, {"name": name, "value": value}) for name, value in values.items()]
    run = shared.json("run", shared.job(tasks), *ON_SPARK, status=1)
    assert task_states(run) == {"sound": "SUCCESS", "faulty": "FAILED"}
    assert [file.read_text() for file in tmp_path.glob("sound/*.json")] == ['{"id":5}\n{"id":1}\n']
    assert "DIVIDE_BY_ZERO" in shared("logs", run["run_id"], "faulty").stdout


def test_the_statement_api_and_the_catalog(shared, server):
    from databricks.sdk.service.sql import StatementParameterListItem as Parameter

    spark_sql(shared, "DROP TABLE IF EXISTS listed; CREATE TABLE listed AS SELECT 1 AS id, 'a' AS name")
    parameters = [Parameter("n", "INT", "2"), Parameter("day", "DATE", "2026-01-31"), Parameter("none", "DOUBLE")]
    answer = server.sdk().statement_execution.execute_statement(
        "SELECT id + :n, typeof(:day), typeof(:none), :none FROM listed LIMIT :n",
        "spark",
        catalog="main",
        schema="default",
        parameters=parameters,
        wait_timeout="50s",
    )
    assert answer.result.data_array == [["3", "date", "double", None]], answer.status
    [catalog] = server.get(f"{OWN}/catalog", warehouse_id="spark")["catalogs"]
    [schema] = [each for each in catalog["schemas"] if each["name"] == "default"]
    assert "listed" in [table["name"] for table in schema["tables"]]
    table = f"{OWN}/tables/{catalog['name']}.default.listed"
    assert [column["type"] for column in server.get(table, warehouse_id="spark")["columns"]] == ["INT", "STRING"]
    assert server.get(f"{table}/rows", warehouse_id="spark")["rows"] == [["1", "a"]]


def test_compare_names_the_iterations_that_differ(shared):
    table = "DROP TABLE IF EXISTS rates; CREATE TABLE rates AS SELECT * FROM VALUES (1, 5), (2, {}), (3, 7) t(id, rate)"
    shared.sql(table.format(6))
    spark_sql(shared, table.format(60))
    body = sql_task("body", "SELECT rate FROM rates WHERE id = :id", {"id": "{{input}}"})
    done = shared("compare", shared.job([loop([1, 2, 3], body, 2)]), status=1)
    assert "Its writes happen on both" in done.stderr
    assert done.stdout.splitlines()[:4] == [
        "loop: differs in 1 of 3 iterations",
        "  iteration 1 2: rows",
        '    embedded  1 row, 1 only here: {"rate":6}',
        '    spark     1 row, 1 only here: {"rate":60}',
    ]


def test_cancel_interrupts_sql_and_python_on_the_cluster(shared, cluster):
    notebook = shared.notebook("endless.py", f"spark.sql({ENDLESS_SQL!r}).collect()")
    for task in (sql_task("endless", ENDLESS_SQL), notebook_task("endless", notebook)):
        run_id = next_run(shared)
        running = shared.start("run", shared.job([task]), *ON_SPARK)
        await_running(cluster, f"rowcall-run-{run_id}")
        assert task_states(shared.json("runs", "cancel", run_id)) == {"endless": "CANCELED"}
        shared.finish(running, status=1)
        await_idle(cluster)
        assert spark_jobs(cluster, f"rowcall-run-{run_id}-task-endless", "failed")


def test_a_timeout_interrupts_too(shared, cluster):
    run = shared.json("run", shared.job([sql_task("endless", ENDLESS_SQL, timeout_seconds=5)]), *ON_SPARK, status=1)
    assert task_states(run) == {"endless": "TIMEDOUT"}
    await_idle(cluster)


def test_tls_a_wrong_token_and_a_cut_connection(shared, cluster):
    proxy = TlsProxy(*make_certificate(shared.folder, "proxy"), cluster.port)
    secure = {"address": proxy.address, "ca_file": "../proxy.pem"}
    shared("secrets", "put", "spark", "wrong", input="not-the-right-token")
    wrong = secure | {"token": {"scope": "spark", "key": "wrong"}}
    try:
        set_up_home(shared, cluster, secure=secure, wrong=wrong, untrusted={"address": proxy.address, "tls": True})
        done = shared("warehouses", "check", "--json", status=1)
        errors = {each["name"]: each["error"] and each["error"]["code"] for each in json.loads(done.stdout)}
        assert errors == dict.fromkeys(["embedded", "secure", "spark"]) | {
            "untrusted": "CLUSTER_UNREACHABLE",
            "wrong": "CLUSTER_ACCESS_DENIED",
        }
        assert "right-token" not in done.stdout + done.stderr

        job, started = gated_write(shared, "reattached")
        running = shared.start("run", job, "--warehouse", "secure")
        wait_until(lambda: any(started.iterdir()))
        proxy.cut()
        shared.open_gate("reattached")
        assert "unknown" not in shared.finish(running).stderr
        assert ids_in(shared, "reattached") == [0, 1, 2, 3]
    finally:
        set_up_home(shared, cluster)
        proxy.close()


def test_resume_interrupts_what_the_crash_left_running(rowcall, cluster):
    set_up_home(rowcall, cluster)
    job, started = gated_write(rowcall, "resumed")
    crashing = rowcall.start("run", job, *ON_SPARK)
    wait_until(lambda: any(started.iterdir()))
    crashing.kill()
    crashing.wait()
    [lost] = spark_jobs(cluster, "rowcall-run-1-task-write", "running")
    resuming = rowcall.start("resume")
    wait_until(lambda: time.sleep(0.3) or cluster.application(f"jobs/{lost['jobId']}")["status"] == "FAILED")
    assert "not sent again" in rowcall.finish(resuming, status=1).stdout
    rowcall.open_gate("resumed")
    rowcall("repair", 1)
    assert ids_in(rowcall, "resumed") == [0, 1, 2, 3]


def test_a_session_outlasts_sparks_timeout_while_its_task_does_other_work(shared):
    pause = SESSION_TIMEOUT_SECONDS + 4
    source = (
        f"spark.range(3).createTempView('kept')\nimport time; time.sleep({pause})\nassert spark.table('kept').count()"
    )
    shared("run", shared.job([notebook_task("idle", shared.notebook("idle.py", source))]), *ON_SPARK)


def test_a_killed_worker_is_survived(shared, cluster):
    job, started = gated_write(shared, "survived")
    running = shared.start("run", job, *ON_SPARK)
    wait_until(lambda: any("worker-2" in note.read_text() for note in started.iterdir()))
    cluster.kill("worker-2")
    shared.open_gate("survived")
    assert "unknown" not in shared.finish(running).stderr
    assert ids_in(shared, "survived") == [0, 1, 2, 3]


def test_after_a_restart_of_the_connect_server_a_repair_finishes_the_run(shared, cluster):
    # The catalog is in the server's memory, so these write to folders.
    def write(count):
        text = (
            f"INSERT OVERWRITE DIRECTORY '{shared.folder}/out' USING json SELECT max(id % 7) AS n FROM range({count})"
        )
        return shared.job(
            [loop([0, 1], sql_task("body", f"BEGIN IF :row = '1' THEN {text}; END IF; END", {"row": "{{input}}"}))]
        )

    run_id = next_run(shared)
    running = shared.start("run", write(10**15), *ON_SPARK)
    await_running(cluster, f"rowcall-run-{run_id}-task-loop-iteration-1")
    cluster.kill("connect")
    cluster.start_connect()
    assert "the outcome of a write is unknown" in shared.finish(running, status=1).stderr
    first, second = shared.iterations(run_id)
    assert first["state"] == "SUCCESS" and "WRITE_OUTCOME_UNKNOWN" in json.dumps(second["error"])
    assert cluster.application("jobs") == []

    write(100)
    shared("repair", run_id)
    assert [(each["state"], each["attempts"]) for each in shared.iterations(run_id)] == [("SUCCESS", 1), ("SUCCESS", 2)]
    assert [file.read_text() for file in (shared.folder / "out").glob("*.json")] == ['{"n":6}\n']
