"""Rerunning one corrected row, cancelling a rerun, and errors by kind."""

import pytest
from conftest import lookup_and_loop, loop, notebook_task, sql_task, task_states, wait_until
from serving import OWN


def rows_of(rowcall):
    return [(row["input"]["v"], row["state"], row["attempts"]) for row in rowcall.iterations(1)]


@pytest.fixture
def run(rowcall):
    rowcall.sql("CREATE TABLE c AS SELECT * FROM VALUES (1, 'x'), (2, 'y'), (3, '3') t(id, v)")
    rowcall(
        "run",
        rowcall.job(lookup_and_loop("TABLE c ORDER BY id", sql_task("t", "SELECT int(:v)", {"v": "{{input.v}}"}))),
        status=1,
    )


@pytest.mark.parametrize("has_key", [True, False])
def test_one_corrected_row_is_rerun_alone_and_the_others_wait(rowcall, run, has_key):
    if has_key:
        rowcall.write("rowcall.yml", {"jobs": {"job": {"loops": {"loop": {"key": "id"}}}}})
    rowcall.sql("UPDATE c SET v = string(id * 10); INSERT INTO c VALUES (4, '40')")
    choice = ("repair", 1, "--iteration", 1, "--refresh")
    [change] = rowcall.json(*choice, "--dry-run")["tasks"][1]["row_changes"]
    assert (change["index"], change["after"]) == (1, {"id": 2, "v": "20"})
    rowcall(*choice, status=1)
    assert rows_of(rowcall) == [("x", "FAILED", 1), ("20", "SUCCESS", 2), ("3", "SUCCESS", 1)]
    rowcall("repair", 1, "--refresh")
    live = sorted(row for row in rows_of(rowcall) if row[1] == "SUCCESS")
    assert [row[0] for row in live] == ["10", "20", "30", "40"] and live[1][2] == 2


def test_a_row_that_cannot_be_told_is_not_guessed_and_one_that_is_gone_is_dropped(rowcall, run):
    rowcall.sql("UPDATE c SET id = id + 10, v = string(id) WHERE id < 3")
    assert "ROW_NOT_IDENTIFIED" in rowcall("repair", 1, "--where", "id=1", "--refresh", status=1).stdout
    assert rows_of(rowcall) == [("x", "FAILED", 1), ("y", "FAILED", 1), ("3", "SUCCESS", 1)]
    rowcall("repair", 1, status=1)
    assert rows_of(rowcall)[:2] == [("x", "FAILED", 2), ("y", "FAILED", 2)]
    rowcall.sql("DELETE FROM c WHERE id > 3")
    rowcall("repair", 1, "--where", "id=1", "--refresh", status=1)
    assert [row[1] for row in rows_of(rowcall)] == ["EXCLUDED", "FAILED", "SUCCESS"]


@pytest.mark.parametrize("choice", [("--iteration", "0,1,2"), ("--task", "loop")])
def test_a_cancelled_rerun_leaves_the_rows_that_it_never_started(rowcall, choice):
    task = rowcall.gated_task()
    with (rowcall.folder / "gated.py").open("a") as file:
        file.write("assert name != 'b'" if "--iteration" in choice else "")
    rowcall.open_gate()
    rowcall("run", rowcall.job([loop(["a", "b", "c"], task)]), status=None)
    before = rowcall.iterations(1)
    (rowcall.folder / "gates/all").unlink()
    repair = rowcall.start("repair", 1, *choice)
    wait_until(lambda: len(rowcall.workers_of("a")) == 2)
    rowcall("runs", "cancel", 1)
    rowcall.finish(repair, status=1)
    first, *others = rowcall.iterations(1)
    assert (first["state"], others) == ("CANCELED", before[1:])


def test_a_row_whose_key_was_corrected_is_still_that_row(rowcall, run):
    rowcall.write("rowcall.yml", {"jobs": {"job": {"loops": {"loop": {"key": "v"}}}}})
    rowcall.sql("UPDATE c SET v = '1' WHERE id = 1")
    rowcall("repair", 1, "--iteration", 0, "--refresh", status=1)
    assert rows_of(rowcall)[0] == ("1", "SUCCESS", 2)


def test_a_rerun_that_times_out_between_rows_is_no_success(rowcall):
    task = loop([1, 2], sql_task("t", "SELECT 1"))
    rowcall("run", rowcall.job([task]))
    rowcall.job([task | {"timeout_seconds": 1}])
    rowcall.write("rowcall.yml", {"jobs": {"job": {"loops": {"loop": {"starts_per_second": 0.001}}}}})
    assert task_states(rowcall.json("repair", 1, "--task", "loop", status=1)) == {"loop": "TIMEDOUT"}
    assert rowcall.iterations(1)[1]["state"] == "SUCCESS"


def test_a_runs_duration_leaves_out_the_time_between_repairs(rowcall, run):
    repaired = rowcall.json("repair", 1, status=1)
    worked = sum(each["end_time"] - each["start_time"] for each in repaired["repair_history"])
    assert repaired["run_duration"] == worked < repaired["end_time"] - repaired["start_time"]
    assert rowcall.column("SELECT duration_ms FROM system.rowcall.runs") == [worked]


def test_errors_of_one_cause_are_one_group_that_selects_its_rows(server):
    body = sql_task(
        "t",
        "SELECT if(:n % 4 = 0, raise_error('no rate for ' || :m), int(:m))",
        {"m": "{{input.m}}", "n": "{{input.n}}"},
    )
    run_id = server.run(
        server.create_job(lookup_and_loop("SELECT id n, char(97 + id % 26) || 'q' m FROM range(40)", body))
    ).run_id
    loop_route = f"{OWN}/runs/{run_id}/tasks/loop"
    casts, rates = server.get(f"{loop_route}/errors")["errors"]
    assert (casts["count"], rates["count"]) == (30, 10) and "no rate for …" in rates["error"]
    chosen = server.get(f"{loop_route}/iterations", error_kind=rates["kind"])["iterations"]
    assert [row["index"] for row in chosen] == list(range(0, 40, 4))
    assert server.get(f"{loop_route}/iterations", search=" for aq ")["total"] == 1


def test_a_row_that_waits_to_retry_is_counted_as_such(rowcall, server):
    body = sql_task("t", "SELECT 1 / 0", max_retries=1, min_retry_interval_millis=10**8)
    rowcall.start("run", rowcall.job([loop([1, 2], body)]))
    rowcall.wait_for_states(1, ["WAITING_FOR_RETRY", "PENDING"])
    assert server.get(f"{OWN}/runs/1/progress")["tasks"][0]["loop"]["waiting_to_retry"] == 1
    rowcall("runs", "cancel", 1)


def test_a_rows_last_success_is_found_before_the_runs_that_are_shown(rowcall, server):
    path = rowcall.notebook("n.py", "assert dbutils.widgets.get('n') == 'a'")
    job_id = server.create_job([loop(["a", "b"], notebook_task("t", rowcall.folder / path, {"n": "{{input}}"}))])
    first = server.run(job_id).run_id
    rowcall.notebook("n.py", "1 / 0")
    server.run(job_id)
    rows = server.get(f"{OWN}/jobs/{job_id}/grid", runs=1)["rows"]
    assert [row["last_success"] and row["last_success"]["run_id"] for row in rows] == [first, None]
