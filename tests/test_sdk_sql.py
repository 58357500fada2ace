"""Queries, statements and catalogs, as the SDK sees them."""

import json
from pathlib import Path

import pyarrow as pa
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


@pytest.mark.parametrize("form", [sql.Format.ARROW_STREAM, sql.Format.JSON_ARRAY])
def test_a_large_result_is_fetched_by_signed_links(w, server, form):
    text = "SELECT id, repeat('x', 300) AS text FROM range(100000) ORDER BY id"
    answer = execute(w, text, format=form, disposition=sql.Disposition.EXTERNAL_LINKS)
    assert answer.manifest.total_byte_count > 25 * 2**20
    ids = []
    for index in range(answer.manifest.total_chunk_count):
        (link,) = w.statement_execution.get_statement_result_chunk_n(answer.statement_id, index).external_links
        body = server.http.get(link.external_link).content
        assert (link.row_offset, link.byte_count) == (len(ids), len(body))
        if form == sql.Format.ARROW_STREAM:
            ids += pa.ipc.open_stream(body).read_all()["id"].to_pylist()
        else:
            ids += [int(row[0]) for row in json.loads(body)]
    assert ids == list(range(100_000))
    for right, wrong in [(f"/{index}/data", "/0/data"), ("expiry=", "expiry=1"), ("key=", "key=0")]:
        assert server.http.get(link.external_link.replace(right, wrong)).status_code == 403
    server.call("DELETE", f"/api/2.0/sql/statements/{answer.statement_id}")
    assert w.statement_execution.get_statement(answer.statement_id).status.state == STATE.CLOSED
    assert server.http.get(link.external_link).status_code == 400


def test_a_query_that_fails_halfway_is_no_result_even_if_its_script_goes_on(w):
    script = """BEGIN DECLARE EXIT HANDLER FOR SQLEXCEPTION BEGIN END;
        SELECT 'first'; SELECT 1 DIV (id - 300000) FROM range(400000); END"""
    assert execute(w, script).result.data_array == [["first"]]


def test_wide_rows_come_in_small_chunks(w):
    chunks = execute(w, "SELECT repeat('x', 10000) FROM range(1000)").manifest.chunks
    assert sum(it.row_count for it in chunks) == 1000 and max(it.byte_count for it in chunks) < 1.1 * 2**20


def test_a_link_has_the_scheme_of_the_proxy(server):
    body = {"statement": "SELECT 1", "warehouse_id": "any", "disposition": "EXTERNAL_LINKS", "wait_timeout": "50s"}
    answer = server.call("POST", "/api/2.0/sql/statements", json=body, headers={"X-Forwarded-Proto": "https"})
    assert answer["result"]["external_links"][0]["external_link"].startswith(server.url.replace("http", "https"))


def test_a_session_is_its_openers_and_ends_with_its_statements(server, rowcall):
    rowcall("users", "create", "other")
    other = rowcall.json("tokens", "create", "other", "--user", "other")["token"]
    opened = server.post("/api/2.0/sql/sessions", warehouse_id="any", session_confs={"timezone": "Asia/Tokyo"})
    path = f"/api/2.0/sql/sessions/{opened['session_id']}"

    def run(statement, wait="50s", **options):
        body = {"statement": statement, "wait_timeout": wait, **opened}
        return server.call("POST", "/api/2.0/sql/statements", json=body, **options)

    assert run("SELECT current_timezone()")["result"]["data_array"] == [["Asia/Tokyo"]]
    assert run("FROM absent")["status"]["sql_state"] == "42P01"
    server.post("/api/2.0/sql/statements", 501, statement="SELECT 1", schema="default", **opened)
    run("CREATE TABLE turns (turn BIGINT GENERATED ALWAYS AS IDENTITY, sent INT)")
    first = run(ENDLESS_SQL, "0s")["statement_id"]
    for sent in range(8):
        run(f"INSERT INTO turns (sent) VALUES ({sent})", "0s")
    server.post(f"/api/2.0/sql/statements/{first}/cancel")
    assert run("SELECT sent FROM turns ORDER BY turn")["result"]["data_array"] == [[str(n)] for n in range(8)]
    run("SELECT 1", token=other, status=403)
    server.call("DELETE", path, 403, token=other)
    endless = run(ENDLESS_SQL, "0s")["statement_id"]
    server.call("DELETE", path)
    assert server.get(f"/api/2.0/sql/statements/{endless}", wait_ms=50_000)["status"]["state"] == "CANCELED"
    run("SELECT 1", status=404)


def test_a_server_on_loopback_answers_tls_too_with_a_certificate_that_lasts(server):
    certificate = Path(server.announced["certificate"])
    first = certificate.read_text()
    assert certificate.with_suffix(".key").stat().st_mode & 0o077 == 0
    server.stop()
    server.start()
    assert certificate.read_text() == first
    secure = server.url.replace("http://127.0.0.1", "https://localhost")
    headers = {"Authorization": f"Bearer {server.token}"}
    details = server.http.get(f"{secure}/api/2.0/sql/warehouses/default", headers=headers, verify=str(certificate))
    address = "{protocol}://{hostname}:{port}{path}".format(**details.json()["odbc_params"])
    assert address == secure + server.announced["http_path"]


def test_a_body_that_is_no_thrift_is_refused(server):
    def call_of(name):
        return b"\x80\x01\x00\x01" + len(name).to_bytes(4) + name + bytes(4)

    def post(body):
        return server.request("POST", server.announced["http_path"], data=body)

    start = call_of(b"ExecuteStatement") + b"\x0c\x00\x01"
    parameters, nested = b"\x0f\x05\x08\x0c", b"\x0f\x00\x03\x0c\x00\x00\x00\x01"
    for body in (
        b"",
        b"{}",
        start,
        start + b"\x0b\x00\x02\x7f\xff\xff\xff",
        start + parameters + b"\x7f\xff\xff\xff",
        start + parameters + b"\x00\x00\x00\x01\x0f\x00\x05\x0c\x00\x00\x00\x01" + nested * 100_000,
        start + b"\x0c\x7f\x00" * 100_000,
    ):
        assert post(body).json()["error_code"] == "MALFORMED_REQUEST"
    assert b"no valid handle" in post(start + b"\x00\x00").content
    assert b"Invalid method name: 'GetDelegationToken'" in post(call_of(b"GetDelegationToken") + b"\x00").content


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
