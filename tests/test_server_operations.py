"""Starting, stopping and watching the server."""

import signal

import pytest
from conftest import ENDLESS_SQL, is_alive, loop, notebook_task, sql_task, wait_until
from serving import JOBS, OWN, TOKEN


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_a_run_goes_on_after_a_restart(server, rowcall, how):
    job = rowcall.job([loop(["a", "b", "c"], rowcall.gated_task())])
    rowcall.open_gate("a")
    guest = rowcall.start("run", job)
    [worker] = wait_until(lambda: rowcall.workers_of("b"))
    server.post("/api/2.0/sql/statements", statement=ENDLESS_SQL, warehouse_id="w", wait_timeout="0s")
    server.stop(how)
    assert "resume" in rowcall.finish(guest, status=1).stderr
    wait_until(lambda: not is_alive(worker))
    rowcall.open_gate()
    server.start()
    assert server.wait(1).state.result_state.value == "SUCCESS"
    assert [len(rowcall.workers_of(name)) for name in "abc"] == [1, 2, 1]


def test_a_stop_lets_a_running_attempt_end_and_starts_no_other(server, rowcall):
    guest = rowcall.start("run", rowcall.job([loop(["a", "b"], rowcall.gated_task())]))
    wait_until(lambda: rowcall.workers_of("a"))
    server.process.terminate()
    wait_until(lambda: server.request("POST", f"{JOBS}/runs/cancel", json={"run_id": 99}).status_code == 503)
    rowcall.open_gate()
    rowcall.finish(server.process)
    rowcall.finish(guest, status=1)
    assert (rowcall.iterations(1)[0]["state"], rowcall.workers_of("b")) == ("SUCCESS", [])


def test_metrics_and_logs_tell_what_happened(server):
    server.run(server.create_job([loop([1, 0], sql_task("t", "SELECT 1 DIV CAST(:n AS INT)", {"n": "{{input}}"}))]))
    lines = server.request("GET", f"{OWN}/metrics").text.splitlines()
    metrics = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    assert [metrics[f'rowcall_attempts_total{{result="{result}"}}'] for result in ("SUCCESS", "FAILED")] == ["1", "1"]
    assert (metrics['rowcall_runs_total{result="FAILED"}'], metrics["rowcall_runs_active"]) == ("1", "0")
    assert metrics[f'rowcall_http_request_seconds_count{{method="POST",route="{JOBS}/create",status="200"}}'] == "1"
    server.stop()
    events = server.events()
    assert [(event["run_id"], event["result"]) for event in events if event["event"] == "run_ended"] == [(1, "FAILED")]
    assert TOKEN not in server.log_file.read_text()


def test_a_job_does_not_inherit_the_servers_token(server, rowcall):
    source = rowcall.notebook("n.py", "import os\ndbutils.notebook.exit(str(dict(os.environ)))")
    run = server.run(server.create_job([notebook_task("n", rowcall.folder / source)]))
    environment = server.sdk().jobs.get_run_output(run.run_id).notebook_output.result
    assert "ROWCALL_HOME" in environment and TOKEN not in environment


def test_a_second_server_on_the_home_or_the_port_is_refused(server, rowcall):
    assert "HOME_IN_USE" in rowcall("serve", "--port", 0, status=1).stderr
    port = server.url.rpartition(":")[2]
    assert "already in use" in rowcall("serve", "--port", port, "--home", "other", status=1).stderr
