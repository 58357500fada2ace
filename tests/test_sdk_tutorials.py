"""Both tutorials from nothing, through the unmodified SDK."""

import pytest
from conftest import ENDLESS_SQL, PROJECT, wait_until
from databricks.sdk.errors import OperationFailed
from databricks.sdk.service import jobs, sql, workspace

TUTORIALS = {
    "markets": ("read_markets", "market_sales", ["market", "currency"], "('DE', 'EUR', true)"),
    "segments": ("read_segments", "segment_prices", ["property_type", "min_price"], "('Ski Resort', 400)"),
}


@pytest.mark.parametrize("body", ["notebook", "query"])
@pytest.mark.parametrize("name", TUTORIALS)
def test_a_tutorial(server, name, body):
    lookup, work, columns, new_row = TUTORIALS[name]
    folder = PROJECT / "examples" / name
    w = server.sdk()
    [warehouse] = w.warehouses.list()

    def execute(text):
        answer = w.statement_execution.execute_statement(text, warehouse.id, wait_timeout="50s")
        assert answer.status.state == sql.StatementState.SUCCEEDED, answer.status
        return answer.result.data_array

    def saved(file):
        query = sql.CreateQueryRequestQuery(display_name=file, query_text=(folder / f"{file}.sql").read_text())
        return sql_task_of(w.queries.create(query=query).id)

    def sql_task_of(query_id):
        return jobs.SqlTask(warehouse_id=warehouse.id, query=jobs.SqlTaskQuery(query_id=query_id))

    def iterations_of(run):
        [loop] = [task for task in run.tasks if task.task_key == "each_row"]
        return w.jobs.get_run(loop.run_id).iterations

    def rewrite_body(text):
        if body == "query":
            query = sql.UpdateQueryRequestQuery(query_text=text)
            w.queries.update(nested.sql_task.query.query_id, "query_text", query=query)
        else:
            w.workspace.upload(path, text.encode(), language=workspace.Language.PYTHON, overwrite=True)

    execute((folder / "setup.sql").read_text())
    row = {column: f"{{{{input.{column}}}}}" for column in columns}
    source = (folder / f"{work}.{'sql' if body == 'query' else 'py'}").read_text()
    if body == "query":
        nested = jobs.Task(task_key=work, sql_task=saved(work))
        nested.sql_task.parameters = row
    else:
        path = f"/Workspace/Users/{w.current_user.me().user_name}/{work}"
        w.workspace.mkdirs(path.rpartition("/")[0])
        rewrite_body(source)
        nested = jobs.Task(task_key=work, notebook_task=jobs.NotebookTask(path, base_parameters=row))
    loop = jobs.ForEachTask(inputs=f"{{{{tasks.{lookup}.output.rows}}}}", task=nested, concurrency=2)
    tasks = [
        jobs.Task(task_key=lookup, sql_task=saved(lookup)),
        jobs.Task(task_key="each_row", depends_on=[jobs.TaskDependency(lookup)], for_each_task=loop),
    ]
    job_id = w.jobs.create(name=name, tasks=tasks).job_id

    run = w.jobs.run_now(job_id).result()
    assert run.state.result_state == jobs.RunResultState.SUCCESS
    control = execute((folder / f"{lookup}.sql").read_text())
    for iteration, values in zip(iterations_of(run), control, strict=True):
        resolved = w.jobs.get_run(iteration.run_id, include_resolved_values=True).tasks[0].resolved_values
        given = resolved.sql_task.parameters if body == "query" else resolved.notebook_task.base_parameters
        assert given == dict(zip(columns, values, strict=True))
    output = w.jobs.get_run_output(iterations_of(run)[0].run_id)
    assert output.error is None
    assert output.sql_output.query_output.query_text == source if body == "query" else output.notebook_output

    execute(f"INSERT INTO config.{name} VALUES {new_row}")
    rewrite_body("SELECT raise_error('broken')" if body == "query" else "raise ValueError('broken')")
    waiter = w.jobs.run_now(job_id)
    with pytest.raises(OperationFailed, match=f"{len(control) + 1} failed"):
        waiter.result()
    assert "broken" in w.jobs.get_run_output(iterations_of(w.jobs.get_run(waiter.run_id))[0].run_id).error
    rewrite_body(source)
    repaired = w.jobs.repair_run(waiter.run_id, rerun_all_failed_tasks=True).result()
    assert repaired.state.result_state == jobs.RunResultState.SUCCESS
    assert [iteration.attempt_number for iteration in iterations_of(repaired)] == [0, 1] * (len(control) + 1)

    rewrite_body(ENDLESS_SQL if body == "query" else f"spark.sql({ENDLESS_SQL!r}).collect()")
    run_id = w.jobs.run_now(job_id).run_id
    wait_until(lambda: iterations_of(w.jobs.get_run(run_id)))
    assert w.jobs.cancel_run(run_id).result().state.result_state == jobs.RunResultState.CANCELED
