"""The Jobs API, as the SDK sees it."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import ENDLESS_SQL, after, lookup_and_loop, loop, sql_task, wait_until
from databricks.sdk import errors
from databricks.sdk.service import jobs
from serving import JOBS

ONE = [sql_task("one", "SELECT 1")]


def typed(tasks):
    return [jobs.Task.from_dict(task) for task in tasks]


def file_task(rowcall, key, text, **settings):
    """The SDK drops inline SQL, which Databricks lacks."""
    path = str(rowcall.folder / rowcall.write(f"{key}.sql", text))
    return {"task_key": key, "sql_task": {"warehouse_id": "w", "file": {"path": path}}, **settings}


def result(run):
    return run.state.result_state.value


def test_a_jobs_life(server, rowcall):
    w = server.sdk()
    job_id = w.jobs.create(name="Nightly", tags={"team": "data"}).job_id
    with pytest.raises(errors.InvalidParameterValue, match="no tasks"):
        w.jobs.run_now(job_id)
    a, b, c = (file_task(rowcall, key, "SELECT 1") for key in "abc")
    w.jobs.update(job_id, new_settings=jobs.JobSettings(tasks=typed([a, b])))
    changes = jobs.JobSettings(tasks=typed([b | {"max_retries": 2}, c]), max_concurrent_runs=3)
    w.jobs.update(job_id, new_settings=changes, fields_to_remove=["tags", "tasks/a"])
    settings = w.jobs.get(job_id).settings
    assert (settings.name, settings.tags, settings.max_concurrent_runs) == ("Nightly", None, 3)
    assert [(task.task_key, task.max_retries) for task in settings.tasks] == [("b", 2), ("c", None)]

    settings.name = "Renamed"
    w.jobs.reset(job_id, settings)
    assert w.jobs.get(job_id).settings == settings
    assert [job.job_id for job in w.jobs.list(name="renamed")] == [job_id]
    assert rowcall.json("run", "Renamed")["job_id"] == job_id
    w.jobs.delete(job_id)
    for call in (w.jobs.get, w.jobs.run_now, w.jobs.get_run):
        with pytest.raises(errors.ResourceDoesNotExist):
            call(job_id)


def test_an_invalid_change_is_refused_whole(server):
    job_id = server.create_job(ONE)
    changes = {"name": "other", "tasks": [sql_task("two", "SELECT 1", depends_on=after("onne"))]}
    message = server.post(f"{JOBS}/update", 400, job_id=job_id, new_settings=changes)["message"]
    assert "tasks[1].depends_on[0].task_key" in message and "did you mean 'one'" in message
    assert server.call("GET", "/api/2.1/jobs/get", params={"job_id": job_id})["settings"]["name"] == "job"


def test_an_update_finds_its_cluster_behind_a_repeated_key(server):
    clusters = [{"job_cluster_key": key} for key in "aab"]
    job_id = server.create_job(ONE, job_clusters=clusters)
    changed = {"job_cluster_key": "b", "new_cluster": {"num_workers": 2}}
    server.post(f"{JOBS}/update", job_id=job_id, new_settings={"job_clusters": [changed]})
    assert server.get(f"{JOBS}/get", job_id=job_id)["settings"]["job_clusters"] == [*clusters[:2], changed]


def test_lists_page_and_filter(server):
    w = server.sdk()
    job_ids = [server.create_job(ONE, name=f"job {n}") for n in range(5)]
    assert sorted(job.job_id for job in w.jobs.list(limit=2)) == sorted(job_ids)
    assert [len(next(w.jobs.list(expand_tasks=flag)).settings.tasks) for flag in (False, True)] == [0, 1]
    runs = [server.run(job_id) for job_id in job_ids + job_ids[:1]]
    submitted = server.wait(server.post(f"{JOBS}/runs/submit", run_name="once", tasks=ONE)["run_id"])
    assert (submitted.run_name, submitted.run_type) == ("once", jobs.RunType.SUBMIT_RUN)

    def listed(**filters):
        return [run.run_id for run in w.jobs.list_runs(limit=2, **filters)]

    assert listed() == listed(completed_only=True) == [7, 6, 5, 4, 3, 2, 1]
    assert (listed(job_id=job_ids[0]), listed(active_only=True), listed(run_type=jobs.RunType.SUBMIT_RUN)) == (
        [6, 1],
        [],
        [7],
    )
    assert listed(start_time_from=runs[1].start_time, start_time_to=runs[2].start_time) == [3, 2]
    assert len(list(w.jobs.list())) == 5


def test_an_idempotency_token_starts_one_run_across_restarts(server):
    job_id = server.create_job(ONE)
    w = server.sdk()
    with ThreadPoolExecutor(8) as pool:
        [run_id] = set(pool.map(lambda _: w.jobs.run_now(job_id, idempotency_token="t").run_id, range(8)))
    server.wait(run_id)
    server.stop()
    server.start()
    w = server.sdk()
    assert w.jobs.run_now(job_id, idempotency_token="t").run_id == run_id
    assert len({server.post(f"{JOBS}/runs/submit", tasks=ONE, idempotency_token="t")["run_id"] for _ in "ab"}) == 1
    w.jobs.delete_run(run_id)
    with pytest.raises(errors.InvalidParameterValue, match="deleted"):
        w.jobs.run_now(job_id, idempotency_token="t")


def test_iterations_page_from_the_loops_own_id(server):
    text = "SELECT CASE WHEN :id = '99' AND :try = '1' OR :id = '200' THEN raise_error('odd') END"
    nested = sql_task("work", text, {"id": "{{input.id}}", "try": "{{task.execution_count}}"}, max_retries=1)
    run = server.run(server.create_job(lookup_and_loop("SELECT id FROM range(250) ORDER BY id", nested, 2)))
    stats = run.tasks[1].for_each_task.stats
    assert (stats.task_run_stats.succeeded_iterations, stats.error_message_stats[0].count) == (249, 1)
    assert len(server.get(f"{JOBS}/runs/get", run_id=run.tasks[1].run_id)["iterations"]) == 100
    w = server.sdk()
    iterations = w.jobs.get_run(run.tasks[1].run_id, include_resolved_values=True).iterations
    expected = sorted([(n, 0) for n in range(250)] + [(99, 1), (200, 1)])
    assert [(int(it.resolved_values.sql_task.parameters["id"]), it.attempt_number) for it in iterations] == expected
    retry = w.jobs.get_run(iterations[100].run_id)
    assert (retry.trigger, retry.original_attempt_run_id) == (jobs.TriggerType.RETRY, iterations[99].run_id)
    with pytest.raises(errors.InvalidParameterValue, match="multiple tasks"):
        w.jobs.get_run_output(run.run_id)


def test_a_repair_reruns_successful_dependants_only_when_asked(server):
    w = server.sdk()
    tasks = [sql_task("a", "SELECT :p AS p"), sql_task("b", "SELECT 1", depends_on=after("a"))]
    run_id = server.run(server.create_job(tasks, parameters=[{"name": "p", "default": "x"}])).run_id

    def attempts_after(**request):
        w.jobs.repair_run(run_id, rerun_tasks=["a"], **request)
        return "".join(task.task_key for task in server.wait(run_id).tasks)

    assert attempts_after(job_parameters={"p": "y"}) == "aab"
    output = server.get(f"{JOBS}/runs/get-output", run_id=server.wait(run_id).tasks[1].run_id)
    assert output["sql_output"]["query_output"]["query_result"]["rows"] == [{"values": ["y"]}]
    with pytest.raises(errors.InvalidParameterValue, match="latest_repair_id"):
        attempts_after()
    assert attempts_after(latest_repair_id=1, rerun_dependent_tasks=True) == "aaabb"
    history = w.jobs.get_run(run_id, include_history=True).repair_history
    assert [(item.id, len(item.task_run_ids)) for item in history] == [(None, 2), (1, 1), (2, 2)]


def test_cancel_all_takes_the_queue_or_everything(server):
    w = server.sdk()
    job_id = server.create_job([sql_task("slow", ENDLESS_SQL)])
    going, queued = (w.jobs.run_now(job_id).run_id for _ in range(2))
    skipped = w.jobs.run_now(job_id, queue=jobs.QueueSettings(enabled=False)).result()
    assert result(skipped) == "MAXIMUM_CONCURRENT_RUNS_REACHED"
    with pytest.raises(errors.InvalidState):
        w.jobs.delete_run(going)
    w.jobs.cancel_all_runs(all_queued_runs=True)
    assert result(server.wait(queued)) == "CANCELED"
    assert [run.run_id for run in w.jobs.list_runs(active_only=True)] == [going]
    w.jobs.cancel_all_runs(job_id=job_id)
    assert result(server.wait(going)) == "CANCELED"


def test_cancelling_one_iteration_leaves_the_others(server, rowcall):
    w = server.sdk()
    nested = rowcall.gated_task()
    nested["notebook_task"]["notebook_path"] = str(rowcall.folder / "gated.py")
    run_id = w.jobs.run_now(server.create_job([loop(["a", "b"], nested)])).run_id
    wait_until(lambda: rowcall.workers_of("a"))
    rowcall.open_gate("b")
    w.jobs.cancel_run(w.jobs.get_run(w.jobs.get_run(run_id).tasks[0].run_id).iterations[0].run_id)
    assert result(server.wait(run_id)) == "FAILED"
    assert [iteration["state"] for iteration in rowcall.iterations(run_id)] == ["CANCELED", "SUCCESS"]


def test_saved_jobs_start_each_other_but_never_in_a_cycle(server):
    def calling(job_id):
        return [{"task_key": "call", "run_job_task": {"job_id": job_id}}]

    child = server.create_job(ONE)
    parent = server.create_job(calling(child))
    w = server.sdk()
    child_run = w.jobs.get_run(w.jobs.get_run_output(server.run(parent).run_id).run_job_output.run_id)
    assert (child_run.job_id, child_run.trigger) == (child, jobs.TriggerType.RUN_JOB_TASK)
    server.post(f"{JOBS}/reset", job_id=child, new_settings={"tasks": calling(parent)})
    assert "would run itself" in server.run(parent).state.state_message


def test_what_rowcall_lacks_is_named(server):
    with pytest.raises(errors.NotImplemented, match="/api/2.1/clusters/list"):
        list(server.sdk().clusters.list())


def test_a_list_skips_nothing_while_its_items_are_deleted(server):
    client = server.sdk()
    made = [server.create_job([sql_task("t", "SELECT 1")]) for _ in range(7)]
    second = server.get(f"{JOBS}/list", limit=3, offset=3)
    assert server.get(f"{JOBS}/list", limit=3, page_token=second["prev_page_token"]) == server.get(
        f"{JOBS}/list", limit=3
    )
    for job in client.jobs.list(limit=2):
        client.jobs.delete(job.job_id)
        made.remove(job.job_id)
    assert made == []
    for number in range(5):
        client.schemas.create(f"s{number}", "main")
    for schema in client.schemas.list("main", max_results=2):
        if schema.name != "default":
            client.schemas.delete(schema.full_name)
    assert [schema.name for schema in client.schemas.list("main")] == ["default"]


def test_a_jobs_run_gives_the_resolved_values_of_its_tasks(server):
    run = server.run(server.create_job([sql_task("t", "SELECT :id", {"id": "{{job.run_id}}"})]))
    [task] = server.sdk().jobs.get_run(run.run_id, include_resolved_values=True).tasks
    assert (task.resolved_values.sql_task.parameters, run.tasks[0].resolved_values) == ({"id": str(run.run_id)}, None)
