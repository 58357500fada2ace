"""dbt-databricks, from a terminal against a server and as a job's task."""

import json
import shutil
import subprocess
import sys

import pytest
from conftest import ENDLESS_SQL, PATIENCE_SECONDS, lookup_and_loop, loop, wait_until
from installing import HERE, installed, virtual_environment
from serving import JOBS

CHANGED_CUSTOMERS = """id,name,city,is_member,changed_at
1,O'Neil,Galway,true,2026-01-05 08:00:00
2,佐藤,Kobe,false,2026-01-01 09:00:00
4,Bo,Oslo,false,2026-01-05 10:00:00
"""
CHANGED_ORDERS = "id,customer_id,day,amount\n3,1,2026-01-02,7.75\n4,4,2026-01-03,1.00\n"
QUIET = {"DO_NOT_TRACK": "1", "DBT_USE_COLORS": "false"}


@pytest.fixture(scope="session")
def programs():
    return virtual_environment("dbt") / "bin"


def rows(rowcall, query):
    printed = rowcall("sql", query + " ORDER BY ALL", "--json").stdout
    return [" ".join(map(str, row.values())) for row in json.loads(printed, parse_float=str)]


@pytest.fixture
def dbt(rowcall, programs, server):
    """Runs a command in a copy of `dbt_shop`."""
    project = shutil.copytree(HERE / "dbt_shop", rowcall.folder / "shop")
    path, certificate = server.announced["http_path"], server.announced["certificate"]
    output = {"type": "databricks", "host": server.url.removeprefix("http://"), "http_path": path, "threads": 4}
    output |= {"token": server.token, "catalog": "workspace", "schema": "shop"}
    output["connection_parameters"] = {"_connection_uri": server.url + path, "enable_telemetry": False}
    rowcall.write("shop/profiles.yml", {"shop": {"target": "dev", "outputs": {"dev": output}}})
    env = rowcall.env | QUIET | {"REQUESTS_CA_BUNDLE": certificate}

    def run(*arguments, status=0, **variables):
        command = [programs / "dbt", *arguments, "--vars", json.dumps(variables)]
        ended = subprocess.run(
            command, cwd=project, env=env, capture_output=True, text=True, timeout=PATIENCE_SECONDS, check=False
        )
        assert ended.returncode == status, ended.stdout + ended.stderr
        return ended.stdout

    return run


def build_twice(rowcall, dbt):
    for name in ("ana", "ben"):
        rowcall("users", "create", name)
    assert "ERROR=0 SKIP=0" in dbt("build", readers=["ana"])
    assert rows(rowcall, "FROM shop.totals") == ["O'Neil 15.75", "佐藤 20.00"]
    rowcall.write("shop/seeds/customers.csv", CHANGED_CUSTOMERS)
    rowcall.write("shop/seeds/orders.csv", CHANGED_ORDERS)
    assert "ERROR=0 SKIP=0" in dbt("build", readers=["ben"], wide=True)

    updated = ["1 10.50", "2 20.00", "3 7.75", "4 1.00"]
    for model in ("merged", "overwritten", "replaced", "reinserted"):
        assert rows(rowcall, f"SELECT id, amount FROM shop.{model}") == updated, model
    for model in ("appended", "streamed"):
        assert rows(rowcall, f"FROM shop.{model}") == ["1 10.50", "2 20.00", "3 5.25", "4 1.00"], model
    assert rows(rowcall, "SELECT id, amount FROM shop.batched") == updated[2:]
    days = ["1 None", "2 None", "3 2026-01-02", "4 2026-01-03"]
    assert rows(rowcall, "SELECT id, day FROM shop.merged") == rows(rowcall, "FROM shop.synced") == days
    assert rows(rowcall, "FROM shop.named_orders") == ["3 O'Neil 7.75", "4 Bo 1.00"]
    assert rows(rowcall, "FROM shop.order_count") == ["2"]
    assert rows(rowcall, "FROM shop.contracted") == ["1 O'Neil", "2 佐藤", "3 Ada", "4 Bo"]
    assert "CHECK" in rowcall("sql", "INSERT INTO shop.contracted VALUES (0, 'x')", status=1).stderr

    history = "SELECT id, city, dbt_valid_to IS NULL FROM shop."
    versions = ["1 Cork False", "1 Galway True", "2 Kobe True", "3 None False", "4 Oslo True"]
    assert rows(rowcall, history + "by_time") == versions
    assert rows(rowcall, history + "by_check WHERE dbt_is_deleted = 'False'") == versions
    assert rows(rowcall, history + "by_check WHERE dbt_is_deleted = 'True'") == ["3 None True"]
    for model in ("totals", "named_orders"):
        grants = rowcall.sql(f"SHOW GRANTS ON shop.{model}")
        assert [(each["Principal"], each["ActionType"]) for each in grants] == [("ben", "SELECT")]


def test_a_project_is_built_tested_and_documented(rowcall, dbt):
    build_twice(rowcall, dbt)
    assert "FAIL 1 large_orders" in dbt("test", "--select", "large_orders", most=5, status=1)
    assert rows(rowcall, "FROM shop_dbt_test__audit.large_orders") == ["3"]
    assert "PASS freshness of raw.orders" in dbt("source", "freshness")

    dbt("docs", "generate")
    catalog = json.loads((rowcall.folder / "shop/target/catalog.json").read_text())
    view = catalog["nodes"]["model.shop.named_orders"]
    assert catalog["errors"] is None
    assert (view["metadata"]["type"], view["metadata"]["comment"]) == ("view", "Orders with their customer's name")
    assert [each["type"] for each in view["columns"].values()] == ["bigint", "string", "decimal(10,2)"]
    comments = "SELECT table_name, column_name, comment FROM information_schema.columns WHERE comment IS NOT NULL"
    assert rows(rowcall, comments) == [
        "customers id The key",
        "merged id The order",
        "named_orders name The customer's name",
        "totals total In euros",
    ]


def test_the_newer_materializations_give_the_same_rows(rowcall, dbt):
    with (rowcall.folder / "shop/dbt_project.yml").open("a") as settings:
        settings.write("flags: {use_materialization_v2: true, use_describe_as_json_for_relation_metadata: true}\n")
    build_twice(rowcall, dbt)


def dbt_task(rowcall, models, *commands, **action):
    """Writes a project in `project`, where the job must lie too."""
    rowcall.write("project/marts/dbt_project.yml", {"name": "marts", "profile": "marts"})
    for name, text in models.items():
        rowcall.write(f"project/marts/models/{name}.sql", text)
    action = action or {"warehouse_id": "default"}
    return {"task_key": "dbt", "dbt_task": {"project_directory": "marts", "commands": commands, **action}}


def start(rowcall, programs, task, **settings):
    job = rowcall.job([task | settings], "project/job")
    return rowcall.start("run", job, "--python", programs / "python", "--json")


def test_a_loop_gives_each_row_to_dbt_as_it_is(rowcall, programs):
    model = """{{ config(materialized='table', alias='market_' ~ var('id')) }}
    SELECT string(unhex('{{ var("name").encode().hex() }}')) AS name, '{{ target.name }}' AS target,
      {{ units.dozen() }} AS n"""
    task = dbt_task(
        rowcall, {"market": model}, "dbt deps", "dbt run --vars {{input}}", warehouse_id="w", catalog="main", schema="s"
    )
    rowcall.write("project/marts/packages.yml", {"packages": [{"local": "../units"}]})
    rowcall.write("project/units/dbt_project.yml", {"name": "units"})
    rowcall.write("project/units/macros/dozen.sql", "{% macro dozen() %}12{% endmacro %}")
    names = ['it\'s "$(touch x)"; `y` --full-refresh', "神戸\nline"]
    values = ", ".join(f"({at}, string(unhex('{name.encode().hex()}')))" for at, name in enumerate(names))
    job = rowcall.job(lookup_and_loop(f"FROM VALUES {values} AS t(id, name)", task, 2), "project/job")
    files = sorted((rowcall.folder / "project").rglob("*"))
    ended = rowcall("run", job, "--python", programs / "python", "--json")
    assert '"event"' not in ended.stderr
    for at, name in enumerate(names):
        assert rowcall.sql(f"FROM main.s.market_{at}") == [{"name": name, "target": "databricks_cluster", "n": 12}]
        assert rowcall.sql(f"DESCRIBE HISTORY main.s.market_{at}")[0]["job"]["jobRunId"] == "1"
    assert sorted((rowcall.folder / "project").rglob("*")) == files
    assert not list(rowcall.home.rglob("manifest.json"))


def test_a_rows_text_is_never_run_as_a_template(rowcall, programs):
    rowcall.sql("CREATE TABLE victim AS SELECT 1 AS n")
    task = dbt_task(rowcall, {"m": "SELECT '{{ var('name') }}' AS name"}, "dbt run --vars {{input}}")
    job = rowcall.job([loop([{"name": "x{% do run_query('DELETE FROM victim') %}"}], task)], "project/job")
    assert "dbt would run it" in rowcall("run", job, "--python", programs / "python", status=1).stdout
    assert rowcall.column("FROM victim") == [1]

    task["dbt_task"]["commands"] = ["dbt run --vars 'name: \"{% if true %}own{% endif %}\"'"]
    rowcall.finish(start(rowcall, programs, task))
    assert rowcall.column("FROM m") == ["own"]


def test_a_python_model_is_refused_since_its_run_would_outlast_the_attempt(rowcall, programs):
    task = dbt_task(rowcall, {}, "dbt run")
    model = (
        "def model(dbt, session):\n    dbt.config(submission_method='serverless_cluster')\n    return session.range(1)"
    )
    rowcall.write("project/marts/models/m.py", model)
    assert "nor Python models" in rowcall.finish(start(rowcall, programs, task), status=1).stdout
    assert len(rowcall.json("runs", "list")) == 1


def test_a_profile_of_its_own_reaches_rowcall_only_with_the_token_of_the_attempt(rowcall, programs, server):
    note = "{{ log('token ' ~ env_var('DBT_ACCESS_TOKEN'), info=true) }}"
    models = {"good": note + "SELECT '{{ env_var('DBT_ACCESS_TOKEN') }}' AS token", "bad": "SELECT * FROM absent"}
    task = dbt_task(rowcall, models, "dbt run", "dbt seed", profiles_directory="profiles")
    own = {"type": "databricks", "host": "{{ env_var('DBT_HOST') }}", "http_path": "/sql/1.0/warehouses/1a2b"}
    own |= {"catalog": "main", "schema": "own", "token": "{{ env_var('DBT_ACCESS_TOKEN') }}"}
    outputs = {"dev": own, "other": own | {"token": "another"}}
    rowcall.write("project/marts/profiles/profiles.yml", {"marts": {"target": "dev", "outputs": outputs}})
    run_id = json.loads(rowcall.finish(start(rowcall, programs, task), status=1).stdout)["run_id"]
    attempt = rowcall.json("logs", run_id, "dbt")
    assert "dbt run failed: Failure in model bad" in attempt["error"]
    assert "TABLE_OR_VIEW_NOT_FOUND" in attempt["error"]
    [token] = rowcall.column("FROM main.own.good")
    log = attempt["output"]["stdout"]
    assert "token [REDACTED]" in log
    assert "+ dbt seed" not in log
    assert token not in json.dumps(attempt) + server.log_file.read_text()
    server.call("GET", f"{JOBS}/list", 401, token=token)

    task["dbt_task"]["commands"] = ["dbt run --target other"]
    assert "would reach another workspace" in rowcall.finish(start(rowcall, programs, task), status=1).stdout


def endless_task(rowcall):
    """It adds a row to `starts`, and then never ends."""
    rowcall.sql("CREATE TABLE starts (n INT)")
    model = "{{ config(materialized='table', pre_hook='INSERT INTO starts VALUES (1)') }}" + ENDLESS_SQL.replace(
        " FROM", " AS n FROM"
    )
    return dbt_task(rowcall, {"endless": model}, "dbt run")


def test_a_cancel_stops_dbt_and_its_statement(rowcall, programs, server):
    running = start(rowcall, programs, endless_task(rowcall))
    wait_until(lambda: rowcall.sql("FROM starts"))
    [run] = server.get(f"{JOBS}/runs/list")["runs"]
    server.post(f"{JOBS}/runs/cancel", run_id=run["run_id"])
    assert json.loads(rowcall.finish(running, status=None).stdout)["state"]["result_state"] == "CANCELED"
    rowcall.sql("CREATE TABLE endless (n INT)")  # It would wait for the statement's lock.


def test_an_attempt_that_a_crash_interrupted_is_not_run_again(rowcall, programs):
    running = start(rowcall, programs, endless_task(rowcall))
    wait_until(lambda: (rowcall.home / "owner").exists() and rowcall("runs", "list", "--json").stdout.count("RUNNING"))
    wait_until(lambda: rowcall.sql("FROM starts"))
    rowcall.kill(running)
    printed = rowcall("resume", status=1).stdout
    assert "CANNOT_RESUME" in printed
    assert "the tables of dbt run (outcome unknown)" in printed
    assert rowcall.column("SELECT count(*) FROM starts") == [1]


def wheels():
    requirements = HERE / "requirements/dbt.txt"
    pip = [sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-r", requirements, "--wheel-dir"]
    return installed(
        "dbt-wheels", requirements.read_text() + sys.prefix, lambda folder: subprocess.run([*pip, folder], check=True)
    )


def test_a_deployed_job_installs_dbt_and_runs_it_confined_as_its_principal(rowcall, server):
    if subprocess.run(["unshare", "--user", "true"], capture_output=True, check=False).returncode != 0:
        pytest.skip("this machine denies user namespaces")
    rowcall("users", "create", "ana")
    rowcall.sql("CREATE SCHEMA main.s")
    rowcall.sql("CREATE TABLE main.s.pay (n INT); GRANT USE SCHEMA, CREATE TABLE ON SCHEMA main.s TO ana")
    shutil.copytree(wheels(), rowcall.folder / "project/wheels")
    who = (
        "{{ config(materialized='table') }} SELECT current_user() AS name, '{{ env_var('ROWCALL_HOME', '') }}' AS home"
    )
    models = {"who": who, "peek": "{{ config(materialized='table') }} FROM main.s.pay"}
    task = dbt_task(rowcall, models, "dbt run -s who", warehouse_id="w", catalog="main", schema="s")
    dependencies = ["--no-index", "--find-links ./wheels", "dbt-databricks"]
    job = {
        "tasks": [task | {"environment_key": "dbt"}],
        "environments": [{"environment_key": "dbt", "spec": {"dependencies": dependencies}}],
        "run_as": {"user_name": "ana"},
    }
    rowcall.write("project/databricks.yml", {"bundle": {"name": "marts"}, "resources": {"jobs": {"marts": job}}})
    rowcall("deploy", "project")
    shutil.rmtree(rowcall.folder / "project")
    [saved] = server.get(f"{JOBS}/list")["jobs"]
    run = server.run(saved["job_id"])
    assert run.state.result_state.value == "SUCCESS", rowcall("logs", run.run_id, "dbt").stdout
    assert rowcall.sql("FROM main.s.who") == [{"name": "ana", "home": ""}]

    run = server.run(saved["job_id"], dbt_commands=["dbt run -s peek"])
    assert run.overriding_parameters.dbt_commands == ["dbt run -s peek"]
    assert "does not have SELECT on Table 'main.s.pay'" in rowcall("logs", run.run_id, "dbt").stdout
