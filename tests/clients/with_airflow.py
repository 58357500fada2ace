"""Airflow and its Databricks provider, unedited, run one DAG as a user who is no administrator."""

import json
import sqlite3
import subprocess
from contextlib import closing
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest
from conftest import PATIENCE_SECONDS, Rowcall
from installing import HERE, virtual_environment
from serving import Server


def prepare(rowcall):
    """Gives the user's token."""
    rowcall("users", "create", "ann")
    rowcall.sql("""
        CREATE TABLE shops (shop STRING, size INT); INSERT INTO shops VALUES ('Kobe', 12), ('Oslo', 6);
        CREATE TABLE boxes (day STRING, shop STRING, n INT);
        GRANT SELECT, MODIFY ON SCHEMA default TO ann""")
    for name, text in {
        "read_shops.sql": "SELECT * FROM shops ORDER BY shop",
        # Lima's size is 0, so its row fails until the run is repaired.
        "pack.sql": "INSERT INTO boxes SELECT :day, :shop, 24 / (int(:size) + int(:repairs))",
        "note.sql": "-- Databricks notebook source\nINSERT INTO boxes VALUES (:day, 'none', 0)",
    }.items():
        rowcall.write(f"home/workspace/Users/ann/{name}", text)
    return rowcall.json("tokens", "create", "airflow", "--user", "ann")["token"]


def run_dag(server, token):
    """Gives what Airflow printed."""
    address = urlsplit(server.url)
    connection = {
        "conn_type": "databricks",
        "schema": "http",
        "host": address.hostname,
        "port": address.port,
        "password": token,
        # For the SQL driver, which takes neither the scheme nor the port from above.
        "extra": {
            "_connection_uri": server.url + server.announced["http_path"],
            "enable_telemetry": False,
        },
    }
    env = {
        "PATH": "/usr/bin:/bin",
        "HOME": str(server.rowcall.folder),
        "AIRFLOW__CORE__DAGS_FOLDER": str(HERE / "airflow_dags"),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
        "AIRFLOW_CONN_DATABRICKS_DEFAULT": json.dumps(connection),
    }
    airflow = virtual_environment("airflow") / "bin" / "airflow"
    options = {"env": env, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "timeout": 2 * PATIENCE_SECONDS}
    made = subprocess.run([airflow, "db", "migrate"], text=True, **options)
    assert made.returncode == 0, made.stdout
    return subprocess.run([airflow, "dags", "test", "bakery"], text=True, **options).stdout


@pytest.fixture(scope="module")
def dag(tmp_path_factory):
    rowcall = Rowcall(tmp_path_factory.mktemp("airflow"))
    try:
        server = Server(rowcall)
        log = run_dag(server, prepare(rowcall))
        (rowcall.folder / "airflow.log").write_text(log)
        with closing(sqlite3.connect(rowcall.folder / "airflow/airflow.db")) as database:
            states = dict(database.execute("SELECT task_id, state FROM task_instance"))
        assert states, log
        yield SimpleNamespace(server=server, log=log, states=states)
        server.stop()
    finally:
        rowcall.close()


def boxes(dag, day):
    return dag.server.rowcall.column(f"SELECT shop || ' ' || n FROM boxes WHERE day = '{day}' ORDER BY shop")


def test_a_job_is_made_once(dag):
    assert dag.states["create"] == dag.states["create_again"] == "success"
    [job] = dag.server.sdk().jobs.list(name="packing", expand_tasks=True)
    assert job.settings.tasks[1].for_each_task.concurrency == 2


@pytest.mark.parametrize("task", ["run_now", "deferred"])
def test_run_now(dag, task):
    assert (dag.states[task], boxes(dag, task)) == ("success", ["Kobe 2", "Oslo 4"])


@pytest.mark.parametrize("task", ["submit", "submit_one", "notebook"])
def test_submit_run(dag, task):
    assert (dag.states[task], boxes(dag, task)) == ("success", ["none 0"])


def test_statements(dag):
    assert (dag.states["add_shop"], dag.states["bad_statement"]) == ("success", "failed")
    assert "Lima" in dag.server.rowcall.column("SELECT shop FROM shops")
    assert "TABLE_OR_VIEW_NOT_FOUND" in dag.log


def test_sql_through_the_driver(dag):
    assert (dag.states["query"], dag.states["sensor"], dag.states["bad_query"]) == ("success", "success", "failed")
    assert (dag.server.rowcall.folder / "shops.csv").read_text().split() == ["shop,size", "Kobe,12", "Oslo,6"]
    assert "UNRESOLVED_COLUMN" in dag.log


def test_a_failed_row_fails_the_task_with_its_cause(dag):
    assert (dag.states["failing"], boxes(dag, "failing")) == ("failed", ["Kobe 2", "Oslo 4"])
    assert "DIVIDE_BY_ZERO" in dag.log


def test_a_repair_reruns_only_the_failed_row(dag):
    assert boxes(dag, "repaired") == boxes(dag, "repaired_deferred") == ["Kobe 2", "Lima 24", "Oslo 4"]
    assert dag.states["repaired_deferred"] == "success"
    # Unless it is deferred, the provider goes on to raise the first failure, even after this.
    assert "repaired completed successfully" in dag.log
