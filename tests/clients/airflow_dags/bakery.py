"""The DAG of with_airflow.py. Its tasks run in the order in which they are written, whatever became of the last."""

from pathlib import Path

from airflow.providers.databricks.operators.databricks import (
    DatabricksCreateJobsOperator,
    DatabricksNotebookOperator,
    DatabricksRunNowOperator,
    DatabricksSQLStatementsOperator,
    DatabricksSubmitRunOperator,
)
from airflow.providers.databricks.operators.databricks_sql import DatabricksSqlOperator
from airflow.providers.databricks.sensors.databricks_sql import DatabricksSqlSensor
from airflow.sdk import DAG, chain

HTTP_PATH = "/sql/1.0/warehouses/default"
POLLING = {"polling_period_seconds": 1}


def reference(name):
    """Airflow would take the braces for its own."""
    return "{% raw %}{{" + name + "}}{% endraw %}"


def sql_file(key, **parameters):
    action = {"warehouse_id": "default", "file": {"path": f"/Workspace/Users/ann/{key}.sql"}, "parameters": parameters}
    return {"task_key": key, "sql_task": action}


def statement(task_id, text, **options):
    return DatabricksSQLStatementsOperator(
        task_id=task_id, statement=text, warehouse_id="default", **POLLING, **options
    )


def run_now(task_id, **options):
    return DatabricksRunNowOperator(
        task_id=task_id, job_name="packing", job_parameters={"day": task_id}, **POLLING, **options
    )


def note(day):
    return {"notebook_path": "/Workspace/Users/ann/note", "base_parameters": {"day": day}}


pack = sql_file(
    "pack", shop=reference("input.shop"), size=reference("input.size"), repairs=reference("job.repair_count")
)
each_shop = {
    "task_key": "each_shop",
    "depends_on": [{"task_key": "read_shops"}],
    "timeout_seconds": 600,
    "for_each_task": {"inputs": reference("tasks.read_shops.output.rows"), "concurrency": 2, "task": pack},
}
job = {"name": "packing", "tasks": [sql_file("read_shops"), each_shop], "parameters": [{"name": "day", "default": ""}]}
cluster = {"spark_version": "16.4.x-scala2.12", "node_type_id": "i3.xlarge", "num_workers": 2}

with DAG("bakery", default_args={"trigger_rule": "all_done"}):
    chain(
        DatabricksCreateJobsOperator(task_id="create", json=job),
        DatabricksCreateJobsOperator(task_id="create_again", json=job),
        run_now("run_now"),
        run_now("deferred", deferrable=True),
        DatabricksSubmitRunOperator(
            task_id="submit_one", notebook_task=note("submit_one"), new_cluster=cluster, **POLLING
        ),
        DatabricksSubmitRunOperator(
            task_id="submit", tasks=[{"task_key": "note", "notebook_task": note("submit")}], **POLLING
        ),
        DatabricksNotebookOperator(
            task_id="notebook",
            notebook_path="/Workspace/Users/ann/note",
            source="WORKSPACE",
            notebook_params={"day": "notebook"},
            existing_cluster_id="any",
            **POLLING,
        ),
        statement("add_shop", "INSERT INTO shops VALUES (:shop, 0)", parameters=[{"name": "shop", "value": "Lima"}]),
        statement("bad_statement", "SELECT * FROM nowhere"),
        DatabricksSqlOperator(
            task_id="query",
            sql_endpoint_name="Embedded warehouse",
            sql="SELECT * FROM shops WHERE size > :least ORDER BY shop",
            parameters={"least": 0},
            output_path=str(Path.home() / "shops.csv"),
        ),
        DatabricksSqlOperator(task_id="bad_query", http_path=HTTP_PATH, sql="SELECT nothing FROM shops"),
        DatabricksSqlSensor(
            task_id="sensor", http_path=HTTP_PATH, catalog="workspace", sql="SELECT * FROM shops", timeout=0
        ),
        run_now("failing"),
        run_now("repaired", repair_run=True),
        run_now("repaired_deferred", repair_run=True, deferrable=True),
    )
