"""One run for each step of a range."""

import pytest
from conftest import after, loop, run_job_task, sql_task, wait_until

DAYS = ["--from", "2026-02-27", "--to", "2026-03-01", "--param", "day={{backfill.iso_date}}"]
PARAMETERS = [{"name": "day", "default": "none"}]


@pytest.fixture
def job(rowcall):
    rowcall.sql("CREATE TABLE loaded (day STRING); CREATE TABLE broken (day STRING)")
    text = "INSERT INTO loaded SELECT IF(count(*) > 0, raise_error('broken'), :day) FROM broken WHERE day = :day"
    return rowcall.job([sql_task("load", text)], parameters=PARAMETERS)


def actions(parts):
    return [(part["action"], part["state"]) for part in parts]


def test_the_same_command_takes_up_only_what_failed(rowcall, job):
    rowcall.sql("INSERT INTO broken VALUES ('2026-02-28')")
    assert actions(rowcall.json("backfill", job, *DAYS, "--dry-run")) == [("start", "NOT_STARTED")] * 3
    first = rowcall.json("backfill", job, *DAYS, status=1)
    assert [part["state"] for part in first] == ["SUCCESS", "FAILED", "SUCCESS"]
    rowcall.sql("DELETE FROM broken")
    assert [part["action"] for part in rowcall.json("backfill", job, *DAYS)] == ["none", "repair", "none"]
    assert rowcall.column("SELECT day FROM loaded ORDER BY day") == ["2026-02-27", "2026-02-28", "2026-03-01"]
    rowcall("backfill", job, *DAYS, "--name", "afresh")
    assert rowcall.column("SELECT count(*) FROM loaded") == [6]


def test_a_killed_backfill_goes_on_where_it_was(rowcall):
    job = rowcall.job([loop('["{{job.parameters.day}}"]', rowcall.gated_task())], parameters=PARAMETERS)
    rowcall.open_gate("2026-02-27")
    process = rowcall.start("backfill", job, *DAYS)
    wait_until(lambda: rowcall.workers_of("2026-02-28"))
    rowcall.kill(process)
    rowcall.open_gate()
    assert [part["action"] for part in rowcall.json("backfill", job, *DAYS)] == ["none", "resume", "start"]
    assert len(rowcall.json("runs", "list")) == 3


def test_months_keep_their_day(rowcall, job):
    parts = rowcall.json("backfill", job, "--from", "2026-01-31", "--to", "2026-03-31", "--every", "month", *DAYS[4:])
    assert [part["parameters"]["day"] for part in parts] == ["2026-01-31", "2026-02-28", "2026-03-31"]


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        (DAYS[:4], "NO_BACKFILL_REFERENCE"),
        (["--from", "2026-02-30", *DAYS[2:]], "--from takes a date"),
        (["--from", "2026-03-02", *DAYS[2:]], "before --from"),
        (["--from", "1990-01-01", *DAYS[2:]], "limit of 10,000"),
        ([*DAYS, "--every", "5m"], "--every takes"),
        ([*DAYS[:5], "day={{backfill.date}}"], "backfills lack"),
    ],
)
def test_a_mistake_starts_nothing(rowcall, job, flags, said):
    assert said in rowcall("backfill", job, *flags, status=2).stderr
    assert rowcall.json("runs", "list") == []


@pytest.mark.parametrize("job", ["daily", "parent", "top"])
def test_a_day_is_not_done_because_its_clean_up_succeeded(rowcall, job):
    clean = sql_task("clean", "SELECT 1", run_if="ALL_DONE", depends_on=after("load"))
    daily = {"parameters": PARAMETERS, "tasks": [sql_task("load", "INSERT INTO loaded SELECT :day"), clean]}
    noted = sql_task("note", "INSERT INTO notes VALUES (:day)", depends_on=after("loop"))
    rowcall.sql("CREATE TABLE notes (day STRING)")
    parent = {"parameters": PARAMETERS, "tasks": [run_job_task("call", "daily")]}
    top = {"parameters": PARAMETERS, "tasks": [loop([1], run_job_task("call", "parent")), noted]}
    rowcall.bundle({"daily": daily, "parent": parent, "top": top})
    assert actions(rowcall.json("backfill", job, *DAYS, status=1)) == [("start", "SUCCESS_WITH_FAILURES")] * 3
    rowcall.sql("CREATE TABLE loaded (day STRING)")
    assert actions(rowcall.json("backfill", job, *DAYS)) == [("repair", "SUCCESS")] * 3
    assert actions(rowcall.json("backfill", job, *DAYS)) == [("none", "SUCCESS")] * 3
    assert rowcall.column("SELECT count(*) FROM loaded") == [3]
    assert rowcall.column("SELECT count(*) FROM notes") == [6 if job == "top" else 0]  # What follows runs again.


def test_nor_because_its_failed_run_was_deleted(server, rowcall, job):
    rowcall.sql("INSERT INTO broken VALUES ('2026-02-28')")
    for part in rowcall.json("backfill", job, *DAYS, status=1):
        server.post("/api/2.2/jobs/runs/delete", run_id=part["run_id"])
    assert [part["action"] for part in rowcall.json("backfill", job, *DAYS, "--dry-run")] == ["none", "start", "none"]
