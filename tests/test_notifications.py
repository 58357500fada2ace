"""Webhooks, against a receiver on loopback."""

import json
import signal
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from conftest import lookup_and_loop, sql_task, wait_until

CREDENTIAL = "hook-credential"
QUERY = "sp=%2fa%20b&sig=a%26b+c=&flag&t=1:2"  # A signature holds only for these very bytes.
OPS = [{"id": "ops"}]
EVERY_EVENT = {"on_start": OPS, "on_success": OPS, "on_failure": OPS}


class Receiver(HTTPServer):
    status = 200

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Recording)
        self.tries = []

    def delivered(self):
        return [body for status, body in self.tries if status == 200]


class Recording(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        status = self.server.status if self.path == f"/{CREDENTIAL}?{QUERY}" else 404
        self.server.tries.append((status, body))
        self.send_response(status)
        self.end_headers()


@pytest.fixture
def receiver(rowcall):
    with Receiver() as running:
        running.url = f"http://127.0.0.1:{running.server_port}/{CREDENTIAL}?{QUERY}"
        rowcall.write("home/rowcall.yml", {"destinations": {"ops": {"url": running.url}}})
        threading.Thread(target=running.serve_forever, args=[0.01]).start()
        yield running
        running.shutdown()


def test_a_failure_lists_its_rows_and_their_errors(rowcall, receiver):
    nested = sql_task("t", "SELECT 1 DIV CAST(:n AS INT)", {"n": "{{input.n}}"})
    tasks = lookup_and_loop("SELECT * FROM VALUES (1, 'a'), (0, '\"日本\"'), (2, 'c') AS t(n, market)", nested)
    rowcall("run", rowcall.job(tasks, name="<!channel>", webhook_notifications=EVERY_EVENT), status=1)
    started, failed = receiver.delivered()
    assert [started["event_type"], failed["event_type"]] == ["jobs.on_start", "jobs.on_failure"]
    assert (failed["run"], failed["job"]["name"], failed["failed_row_count"]) == ({"run_id": 1}, "<!channel>", 1)
    [row] = failed["failed_rows"]
    assert (row["index"], row["input"], row["error_code"]) == (1, {"n": 0, "market": '"日本"'}, "DIVIDE_BY_ZERO")
    assert "<" not in failed["text"]


def test_a_task_notifies_once_whatever_its_retries(rowcall, receiver):
    task = sql_task("t", "SELECT 1 DIV 0", max_retries=2, webhook_notifications=EVERY_EVENT)
    rowcall("run", rowcall.job([task]), status=1)
    events = [(body["event_type"], body["task"]["task_key"]) for body in receiver.delivered()]
    assert events == [("jobs.on_start", "t"), ("jobs.on_failure", "t")]


def test_notifications_outlast_an_outage_and_a_crash_in_order(server, rowcall, receiver):
    receiver.status = 503
    server.run(server.create_job([sql_task("t", "SELECT 1")], webhook_notifications=EVERY_EVENT))
    wait_until(lambda: "notification_failed" in server.log_file.read_text())
    server.stop(signal.SIGKILL)
    receiver.status = 200
    server.start()
    wait_until(lambda: len(receiver.delivered()) == 2)
    assert [body["event_type"] for body in receiver.delivered()] == ["jobs.on_start", "jobs.on_success"]
    assert receiver.tries[0][1] == receiver.delivered()[0]
    for file in [server.log_file, *rowcall.home.glob("runs.sqlite*")]:
        assert CREDENTIAL.encode() not in file.read_bytes()


def test_a_command_says_what_it_could_not_deliver(rowcall, receiver):
    receiver.status = 400
    said = rowcall("run", rowcall.job([sql_task("t", "SELECT 1")], webhook_notifications={"on_success": OPS})).stderr
    assert "never delivered to 'ops'" in said and CREDENTIAL not in said


@pytest.mark.parametrize("kind", ["slack", "teams"])
def test_chat_services_get_their_own_form_in_plain_text(rowcall, receiver, kind):
    settings = {"destinations": {"ops": {"url": receiver.url, "type": kind}}, "server_url": "https://r.example.com"}
    rowcall.write("home/rowcall.yml", settings)
    tasks = lookup_and_loop("SELECT repeat('[<!here>](東)', 300) FROM range(60)", sql_task("t", "SELECT 1 DIV 0"))
    rowcall("run", rowcall.job(tasks, name="<!channel>", webhook_notifications={"on_failure": OPS}), status=1)
    [body] = receiver.delivered()
    if kind == "slack":
        *plain, link = (block["text"] for block in body["blocks"])
        assert {each["type"] for each in plain} == {"plain_text"} and "<" not in body["text"]
    else:
        card = body["attachments"][0]["content"]
        plain, [link] = [run for block in card["body"] for run in block["inlines"]], card["actions"]
        assert {each["type"] for each in plain} == {"TextRun"}
    assert [plain[0]["text"], plain[-1]["text"]] == ["Run 1 of '<!channel>' ended FAILED.", "52 more rows failed."]
    assert "https://r.example.com/runs/1" in str(link) and len(json.dumps(body, ensure_ascii=False).encode()) < 28_000


def test_a_slow_run_warns_once_even_if_it_is_resumed(rowcall, receiver):
    script = rowcall.write("slow.py", "import os, time\nwhile not os.path.exists('go'): time.sleep(0.01)")
    rules = [{"metric": "RUN_DURATION_SECONDS", "op": "GREATER_THAN", "value": 1}]
    told = {"on_duration_warning_threshold_exceeded": OPS, "on_success": OPS}
    task = {"task_key": "slow", "spark_python_task": {"python_file": script}}
    process = rowcall.start("run", rowcall.job([task], health={"rules": rules}, webhook_notifications=told))
    wait_until(receiver.delivered)
    process.kill()
    rowcall.finish(process, status=None)
    process = rowcall.start("resume", 1)
    time.sleep(2)
    rowcall.write("go", "")
    rowcall.finish(process)
    events = {body["event_time"]: (body["event_type"], body.get("expected_seconds")) for body in receiver.delivered()}
    assert [*events.values()] == [("jobs.on_duration_warning_threshold_exceeded", 1), ("jobs.on_success", None)]


def test_validate_names_unknown_destinations_and_ignored_rules(rowcall, receiver):
    rule = {"metric": "STREAMING_BACKLOG_FILES", "op": "GREATER_THAN", "value": 5}
    settings = {"webhook_notifications": {"on_failure": [{"id": "opps"}]}, "health": {"rules": [rule]}}
    checked = rowcall("validate", rowcall.job([sql_task("t", "SELECT 1")], **settings))
    said = checked.stdout + checked.stderr
    assert "did you mean 'ops'" in said and "STREAMING_BACKLOG_FILES" in said
    assert receiver.tries == []
