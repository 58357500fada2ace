"""Dependencies, retries, timeouts, queues, child jobs and a loop's own limits."""

import pytest
from conftest import ENDLESS_SQL, after, loop, run_job_task, sql_task, task_states, wait_until

FAIL = "SELECT raise_error('boom')"


def failing_until(attempt, **settings):
    text = f"SELECT CASE WHEN CAST(:count AS INT) < {attempt} THEN raise_error('not yet') END"
    return sql_task("flaky", text, {"count": "{{task.execution_count}}"}, **settings)


def result(run):
    return run["state"]["result_state"]


def test_each_run_if_after_one_success_and_one_failure(rowcall):
    expected = {
        "ALL_SUCCESS": "UPSTREAM_FAILED",
        "AT_LEAST_ONE_SUCCESS": "SUCCESS",
        "NONE_FAILED": "UPSTREAM_FAILED",
        "ALL_DONE": "SUCCESS",
        "AT_LEAST_ONE_FAILED": "SUCCESS",
        "ALL_FAILED": "EXCLUDED",
    }
    tasks = [sql_task(rule, "SELECT 1", run_if=rule, depends_on=after("good", "bad")) for rule in expected]
    run = rowcall.json("run", rowcall.job([sql_task("good", "SELECT 1"), sql_task("bad", FAIL), *tasks]), status=1)
    assert task_states(run) == {"good": "SUCCESS", "bad": "FAILED", **expected}


def test_the_leaves_decide_the_result(rowcall):
    tasks = [sql_task("bad", FAIL), sql_task("tidy", "SELECT 1", run_if="ALL_DONE", depends_on=after("bad"))]
    assert result(rowcall.json("run", rowcall.job(tasks))) == "SUCCESS_WITH_FAILURES"


def test_disabled_and_only(rowcall):
    chain = [sql_task("a", "SELECT 1"), sql_task("b", "SELECT 1", depends_on=after("a"))]
    job = rowcall.job([*chain, sql_task("c", "SELECT 1", depends_on=after("b")), sql_task("off", FAIL, disabled=True)])

    def ran(*flags):
        states = task_states(rowcall.json("run", job, *flags))
        return "".join(key for key, state in states.items() if state == "SUCCESS")

    assert [ran(), ran("--only", "b"), ran("--only", "+b"), ran("--only", "b+")] == ["abc", "b", "ab", "bc"]
    assert "did you mean 'off'?" in rowcall("run", job, "--only", "offf", status=2).stderr


def test_each_iteration_has_its_own_retries(rowcall):
    run = rowcall.json("run", rowcall.job([loop([1, 2], failing_until(3, max_retries=2), concurrency=2)]))
    assert [iteration["attempts"] for iteration in rowcall.iterations(run)] == [3, 3]
    assert "not yet" in rowcall.json("logs", 1, "loop", "--iteration", 1, "--attempt", 1)["error"]


def test_a_waiting_retry_frees_its_slot_unless_there_is_only_one(rowcall):
    job = rowcall.job([loop([1, 2, 3], failing_until(2, max_retries=1, min_retry_interval_millis=3_600_000))])
    waiting = "WAITING_FOR_RETRY"
    for run_id, concurrency, states in [(1, 2, [waiting] * 3), (2, 1, [waiting, "PENDING", "PENDING"])]:
        process = rowcall.start("run", job, "--concurrency", concurrency)
        rowcall.wait_for_states(run_id, states)
        rowcall("runs", "cancel", run_id)
        rowcall.finish(process, status=1)


def test_a_task_timeout_ends_the_query(rowcall):
    run = rowcall.json("run", rowcall.job([loop([1], sql_task("slow", ENDLESS_SQL, timeout_seconds=1))]), status=1)
    assert [iteration["state"] for iteration in rowcall.iterations(run)] == ["TIMEDOUT"]


def test_a_job_timeout_ends_every_task(rowcall):
    tasks = [sql_task("slow", ENDLESS_SQL), sql_task("next", "SELECT 1", depends_on=after("slow"))]
    run = rowcall.json("run", rowcall.job(tasks, timeout_seconds=1), status=1)
    assert result(run) == "TIMEDOUT"
    assert task_states(run) == {"slow": "CANCELED", "next": "UPSTREAM_CANCELED"}


@pytest.mark.parametrize("queues", [True, False])
def test_a_second_run_waits_its_turn_or_is_skipped(rowcall, queues):
    job = rowcall.job([loop([1], rowcall.gated_task())], queue={"enabled": queues})
    first = rowcall.start("run", job)
    rowcall.wait_for_states(1, ["RUNNING"])
    second = rowcall.start("run", job)
    wait_until(lambda: len(rowcall.json("runs", "list")) == 2)
    assert rowcall.json("runs", "show", 2)["state"]["life_cycle_state"] == ("QUEUED" if queues else "SKIPPED")
    rowcall.open_gate()
    rowcall.finish(second, status=0 if queues else 1)
    rowcall.finish(first)


def test_three_levels_of_child_jobs_pass_parameters_within_their_run_limits(rowcall):
    rowcall.sql("CREATE TABLE seen (path STRING)")
    declared = {"parameters": [{"name": "path", "default": ""}]}
    rowcall.bundle(
        {
            "top": {"tasks": [loop(["a", "b"], run_job_task("call", "one", {"x": "{{input}}"}), 2)]},
            "one": {
                "parameters": [{"name": "x", "default": ""}],
                "tasks": [loop(["c", "d"], run_job_task("call", "two", {"y": "{{job.parameters.x}}{{input}}"}), 2)],
            },
            "two": {
                "parameters": [{"name": "y", "default": ""}],
                "tasks": [run_job_task("call", "three", {"path": "{{job.parameters.y}}!"})],
            },
            "three": {**declared, "tasks": [sql_task("note", "INSERT INTO seen VALUES (:path)")]},
        }
    )
    rowcall("run", "top")
    assert rowcall.column("SELECT path FROM seen ORDER BY path") == ["ac!", "ad!", "bc!", "bd!"]


def test_a_cancel_reaches_running_and_queued_children(rowcall):
    child = {"tasks": [loop([1], sql_task("slow", ENDLESS_SQL))]}
    rowcall.bundle({"parent": {"tasks": [loop([1, 2], run_job_task("call", "child"), 2)]}, "child": child})
    process = rowcall.start("run", "parent")
    rowcall.wait_for_states(2, ["RUNNING"])
    rowcall("runs", "cancel", 1)
    rowcall.finish(process, status=1)
    assert [result(run) for run in rowcall.json("runs", "list")] == ["CANCELED"] * 3


@pytest.mark.parametrize(
    ("policy", "ends", "started"),
    [
        ({}, "FAILED", 10),
        ({"stop_after_failures": 2}, "FAILED", 4),
        ({"stop_at_failure_rate": 0.5, "failure_rate_min_iterations": 5}, "FAILED", 6),
        ({"tolerate_failures": 5}, "SUCCESS_WITH_FAILURES", 10),
        ({"tolerate_failures": 4}, "FAILED", 10),
        ({"tolerate_failure_rate": 0.5}, "SUCCESS_WITH_FAILURES", 10),
        ({"tolerate_failures": 9, "stop_after_failures": 1}, "FAILED", 2),
    ],
)
def test_a_loop_stops_at_or_tolerates_failures(rowcall, policy, ends, started):
    odd_fails = sql_task(
        "t", "SELECT CASE WHEN CAST(:n AS INT) % 2 = 1 THEN raise_error('odd') END", {"n": "{{input}}"}
    )
    rowcall.bundle({"job": {"tasks": [loop(list(range(10)), odd_fails)]}}, {"loop": policy})
    run = rowcall.json("run", status=1 if ends == "FAILED" else 0)
    assert result(run) == ends
    assert [iteration["attempts"] for iteration in rowcall.iterations(run)] == [1] * started + [0] * (10 - started)


def test_starts_per_second_spaces_the_starts(rowcall):
    tasks = [loop(list(range(4)), sql_task("t", "SELECT 1"), concurrency=4)]
    rowcall.bundle({"job": {"tasks": tasks}}, {"loop": {"starts_per_second": 10}})
    starts = [iteration["start_time"] for iteration in rowcall.iterations(rowcall.json("run"))]
    assert all(later - earlier >= 100 for earlier, later in zip(starts, starts[1:], strict=False))
