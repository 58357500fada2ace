"""`rowcall undo`, and what a table's history says of the run that wrote it."""

import pytest
from conftest import lookup_and_loop, loop, run_job_task, sql_task

SHOPS = "SELECT * FROM VALUES ('Kobe'), ('Leeds'), ('Oslo') AS t(shop) ORDER BY shop"
SELL = "UPDATE stock SET buns = buns - 1 WHERE shop = :shop; INSERT INTO sold VALUES (:shop)"


@pytest.fixture
def stocked(rowcall):
    rowcall.sql(f"CREATE TABLE stock AS SELECT shop, 10 AS buns FROM ({SHOPS}); CREATE TABLE sold (shop STRING)")


@pytest.fixture
def sales(rowcall, stocked):
    rowcall("run", rowcall.job(lookup_and_loop(SHOPS, sql_task("sell", SELL, {"shop": "{{input.shop}}"}), 3)))


def state(rowcall):
    return rowcall.column("SELECT buns FROM stock ORDER BY shop"), rowcall.column("TABLE sold ORDER BY shop")


def test_the_history_names_the_row_of_the_control_table(rowcall, sales):
    jobs = rowcall.column("SELECT job FROM (DESCRIBE HISTORY sold) WHERE version > 0 ORDER BY job.iteration")
    assert [(job["jobRunId"], job["taskKey"], job["iteration"], job["input"]) for job in jobs] == [
        ("1", "loop", index, f'{{"shop":"{shop}"}}') for index, shop in enumerate(["Kobe", "Leeds", "Oslo"])
    ]


def test_an_iteration_and_then_the_rest(rowcall, sales):
    shown = rowcall("undo", 1, "--iteration", 1, "--dry-run").stdout
    assert [line.split() for line in shown.splitlines()[1:3]] == [
        ["workspace.default.sold", "1", "1", "0"],
        ["workspace.default.stock", "1", "1", "1"],
    ]
    assert state(rowcall) == ([9, 9, 9], ["Kobe", "Leeds", "Oslo"])
    rowcall("undo", 1, "--task", "sell", "--iteration", 1)
    assert state(rowcall) == ([9, 10, 9], ["Kobe", "Oslo"])
    assert [table["rows_to_remove"] for table in rowcall.json("undo", 1)["tables"]] == [2, 2]
    assert state(rowcall) == ([10, 10, 10], [])
    assert rowcall.column("SELECT operation FROM (DESCRIBE HISTORY sold) LIMIT 2") == ["UNDO", "UNDO"]
    assert rowcall.json("undo", 1)["tables"] == []


def test_a_later_change_to_the_same_rows_stops_all_of_it(rowcall, sales):
    rowcall.sql("UPDATE stock SET buns = 0 WHERE shop = 'Oslo'")
    refusal = rowcall("undo", 1, status=1).stderr
    assert "UNDO_CONFLICT" in refusal and "workspace.default.stock" in refusal and "Version 4 (UPDATE)" in refusal
    assert state(rowcall) == ([9, 9, 0], ["Kobe", "Leeds", "Oslo"])
    rowcall("undo", 1, "--iteration", 0)
    assert state(rowcall) == ([10, 9, 0], ["Leeds", "Oslo"])


def test_child_runs_go_with_the_iteration_that_started_them(rowcall, stocked):
    child = {"parameters": [{"name": "shop", "default": ""}], "tasks": [sql_task("sell", SELL)]}
    parent = {"tasks": [loop(["Kobe", "Oslo"], run_job_task("start", "child", {"shop": "{{input}}"}))]}
    rowcall.bundle({"parent": parent, "child": child})
    rowcall("run", "parent")
    rowcall("undo", 1, "--iteration", 1)
    assert state(rowcall) == ([9, 10, 10], ["Kobe"])
    rowcall("undo", 1)
    assert state(rowcall) == ([10, 10, 10], [])


def test_what_the_run_lacks_is_named(rowcall, sales):
    assert "RUN_NOT_FOUND" in rowcall("undo", 7, status=2).stderr
    assert "lookup" in rowcall("undo", 1, "--task", "lookpu", status=2).stderr
    assert "3" in rowcall("undo", 1, "--iteration", 3, status=2).stderr


def test_a_run_that_is_going_is_refused(rowcall):
    rowcall.start("run", rowcall.job([loop(["a"], rowcall.gated_task())]))
    rowcall.wait_for_states(1, ["RUNNING"])
    assert "RUN_ACTIVE" in rowcall("undo", 1, status=2).stderr


def run_sql(rowcall, text):
    return rowcall.json("run", rowcall.job([sql_task("work", text)]))["run_id"]


@pytest.mark.parametrize(
    ("work", "later", "obstacle"),
    [
        ("DROP TABLE stock; CREATE TABLE stock AS SELECT 'Rome' AS shop", "", "UNDROP TABLE WITH ID"),
        ("DELETE FROM stock WHERE shop = 'Kobe'", "INSERT OVERWRITE stock VALUES ('Kobe', 1)", "overwritten it"),
        (
            "DELETE FROM stock WHERE shop = 'Kobe'",
            "INSERT INTO stock REPLACE WHERE buns = 1 SELECT 'Kobe', 1",
            "overwritten it",
        ),
        (
            "CREATE OR REPLACE TABLE stock TBLPROPERTIES (a = 1) AS SELECT 'Rome' AS shop, 1 AS buns",
            "",
            "its definition",
        ),
    ],
)
def test_what_rows_alone_cannot_put_right_is_refused(rowcall, stocked, work, later, obstacle):
    run_id = run_sql(rowcall, work)
    before = rowcall.sql(f"{later}; TABLE stock")
    assert obstacle in rowcall("undo", run_id, status=1).stderr
    assert rowcall.sql("TABLE stock") == before


def test_a_table_of_the_runs_own_may_have_been_dropped(rowcall, stocked):
    rowcall("undo", run_sql(rowcall, "CREATE TABLE s AS SELECT 'Rome'; INSERT INTO sold TABLE s; DROP TABLE s"))
    assert state(rowcall) == ([10, 10, 10], [])


def test_no_identity_is_given_twice(rowcall):
    create = "CREATE OR REPLACE TABLE t (id BIGINT GENERATED ALWAYS AS IDENTITY, n INT)"
    rowcall.sql(f"{create}; INSERT INTO t (n) VALUES (1), (2)")
    rowcall("undo", run_sql(rowcall, f"{create}; INSERT INTO t (n) VALUES (3)"))
    assert rowcall.column("INSERT INTO t (n) VALUES (4); SELECT id FROM t ORDER BY n") == [1, 2, 3]
