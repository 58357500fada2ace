"""Queries, statements and catalogs, as the SDK sees them."""

import pytest
from conftest import ENDLESS_SQL, wait_until
from databricks.sdk import errors
from databricks.sdk.service import sql

STATE = sql.StatementState


@pytest.fixture
def w(server):
    return server.sdk()


def execute(w, text, **options):
    return w.statement_execution.execute_statement(text, "any", **{"wait_timeout": "50s"} | options)


def test_parameters_and_types(w):
    parameters = [
        ("n", "9223372036854775807", "BIGINT"),
        ("d", "1.5", "DECIMAL(5,2)"),
        ("s", "it's :n", None),
        ("x", None, "INT"),
    ]
    answer = execute(
        w,
        "SELECT :n AS n, :d AS d, :s AS s, :x AS x, true AS b, DATE '2026-01-31' AS day, array(1, 2) AS a",
        parameters=[sql.StatementParameterListItem(name, type=kind, value=value) for name, value, kind in parameters],
    )
    assert answer.result.data_array == [["9223372036854775807", "1.50", "it's :n", None, "true", "2026-01-31", "[1,2]"]]
    columns = answer.manifest.schema.columns
    assert [column.type_name.value for column in columns] == [
        "LONG",
        "DECIMAL",
        "STRING",
        "INT",
        "BOOLEAN",
        "DATE",
        "ARRAY",
    ]
    assert (columns[1].type_precision, columns[1].type_scale) == (5, 2)


def test_a_sql_error_is_a_failed_statement(w):
    status = execute(w, "SELECT 1,\n  nope", catalog="main").status
    assert (status.state, status.error.error_code) == (STATE.FAILED, sql.ServiceErrorCode.BAD_REQUEST)
    assert "[UNRESOLVED_COLUMN" in status.error.message and "2:3" in status.error.message


def test_a_large_result_comes_in_chunks_and_within_limits(w):
    text = "SELECT id, repeat('x', 100) FROM range({}) ORDER BY id"
    answer = execute(w, text.format(30_000))
    chunks = [answer.result]
    while chunks[-1].next_chunk_index:
        chunks.append(
            w.statement_execution.get_statement_result_chunk_n(answer.statement_id, chunks[-1].next_chunk_index)
        )
    assert len(chunks) == answer.manifest.total_chunk_count > 1
    assert [int(row[0]) for chunk in chunks for row in chunk.data_array] == list(range(30_000))
    for limit, rows in [({"row_limit": 7}, 7), ({"byte_limit": 250}, 2), ({"row_limit": 0}, 0)]:
        manifest = execute(w, text.format(100), **limit).manifest
        assert (manifest.total_row_count, manifest.truncated) == (rows, True)
    assert "25 MiB" in execute(w, text.format(300_000)).status.error.message


def test_a_statement_is_cancelled(w):
    answer = execute(w, ENDLESS_SQL, wait_timeout="0s")
    assert answer.status.state == STATE.PENDING
    w.statement_execution.cancel_execution(answer.statement_id)
    wait_until(lambda: w.statement_execution.get_statement(answer.statement_id).status.state == STATE.CANCELED)
    on_timeout = sql.ExecuteStatementRequestOnWaitTimeout.CANCEL
    assert execute(w, ENDLESS_SQL, wait_timeout="5s", on_wait_timeout=on_timeout).status.state == STATE.CANCELED
    with pytest.raises(errors.NotFound):
        w.statement_execution.get_statement("unknown")


def test_a_saved_querys_life(w):
    first = w.queries.create(query=sql.CreateQueryRequestQuery(display_name="q", query_text="SELECT 1", tags=["t"]))
    copy = sql.CreateQueryRequestQuery(display_name="q")
    assert w.queries.create(query=copy).display_name == "q (1)"
    with pytest.raises(errors.ResourceAlreadyExists):
        w.queries.create(query=copy, auto_resolve_display_name=False)
    w.queries.update(first.id, "display_name", query=sql.UpdateQueryRequestQuery(display_name="r", query_text="no"))
    assert [(it.display_name, it.query_text, it.tags) for it in w.queries.list(page_size=1)] == [
        ("q (1)", "", None),
        ("r", "SELECT 1", ["t"]),
    ]
    w.queries.delete(first.id)
    assert (w.queries.get(first.id).lifecycle_state, len(list(w.queries.list()))) == (sql.LifecycleState.TRASHED, 1)


def test_a_job_runs_a_saved_query_in_its_catalog_and_schema(w, server):
    w.schemas.create("odd-name", "main")
    execute(w, "CREATE TABLE t AS SELECT 1 AS n", catalog="main", schema="odd-name")
    query = sql.CreateQueryRequestQuery(
        display_name="q", query_text="SELECT m FROM t", catalog="main", schema="odd-name"
    )
    action = {"warehouse_id": "w", "query": {"query_id": w.queries.create(query=query).id}}
    message = server.run(server.create_job([{"task_key": "t", "sql_task": action}])).state.state_message
    assert "query 'q':1:8: [UNRESOLVED_COLUMN" in message


def test_catalogs_schemas_and_tables(w):
    comment = "it's \\ ours"
    assert w.catalogs.create("Shop", comment=comment).comment == comment
    with pytest.raises(errors.ResourceAlreadyExists):
        w.catalogs.create("shop")
    w.schemas.create("sales", "shop")
    execute(
        w, "CREATE TABLE shop.sales.t (id BIGINT NOT NULL, tags ARRAY<STRING>); CREATE VIEW shop.sales.v AS SELECT 1"
    )
    assert {"main", "samples", "shop", "workspace"} <= {catalog.name for catalog in w.catalogs.list(max_results=1)}
    assert [schema.full_name for schema in w.schemas.list("shop")] == ["shop.default", "shop.sales"]
    assert [(it.name, it.table_type.value) for it in w.tables.list("shop", "sales")] == [
        ("t", "MANAGED"),
        ("v", "VIEW"),
    ]
    assert [(it.position, it.name, it.type_text, it.nullable) for it in w.tables.get("shop.sales.t").columns] == [
        (0, "id", "bigint", False),
        (1, "tags", "array<string>", True),
    ]
    w.tables.delete("shop.sales.v")
    assert [w.tables.exists(f"shop.sales.{name}").table_exists for name in "tv"] == [True, False]
    with pytest.raises(errors.BadRequest):
        w.schemas.delete("shop.sales")
    w.catalogs.delete("shop", force=True)
    with pytest.raises(errors.NotFound):
        w.tables.get("shop.sales.t")


def test_the_workspace_and_its_warehouse(w):
    assert w.get_workspace_id() == 0
    assert w.warehouses.start("an-id-from-a-script").result().state == sql.State.RUNNING
    mine = w.warehouses.create(name="mine", cluster_size="Small").result()
    assert (mine.name, w.warehouses.stop(mine.id).result().state) == ("mine", sql.State.STOPPED)
    w.warehouses.delete(mine.id)
    assert [warehouse.id for warehouse in w.warehouses.list()] == ["default", "an-id-from-a-script"]
