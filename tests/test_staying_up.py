"""A home goes on working when its socket, its threads, its memory or its owner go."""

import fcntl
import http.client
import os
import pty
import resource
import select
import shutil
import socket
import subprocess
import sys

import pytest
from conftest import PATIENCE_SECONDS, lookup_and_loop, loop, sql_task, wait_until
from serving import OWN, TOKEN, Server


class Prompt:
    def __init__(self, rowcall):
        self._ours, theirs = pty.openpty()
        self.process = rowcall.start("sql", stdin=theirs, stdout=theirs, stderr=theirs, env={"TERM": "dumb"})
        os.close(theirs)
        self._read_up_to("sql> ")

    def type(self, line, prompt="sql> "):
        os.write(self._ours, line.encode() + b"\n")
        return self._read_up_to(prompt)

    def _read_up_to(self, prompt):
        seen = ""
        while not seen.endswith(prompt):
            assert select.select([self._ours], [], [], PATIENCE_SECONDS)[0], seen
            seen += os.read(self._ours, 4096).decode()
        return seen


def test_a_server_takes_over_from_idle_prompts_which_keep_their_sessions(rowcall):
    first, second = Prompt(rowcall), Prompt(rowcall)
    first.type("USE CATALOG main; DECLARE n = 20; CREATE TEMP VIEW v AS SELECT n * 2 AS m;")
    second.type("SELECT 6 *", "...> ")
    server = Server(rowcall)
    assert "main40" in first.type("SELECT current_catalog() || m FROM v;")
    assert "42" in second.type("7;")
    server.stop()
    assert "41" in first.type("SELECT m + 1 FROM v;")


def test_a_removed_socket_is_made_again(rowcall, tmp_path_factory):
    runtime = tmp_path_factory.mktemp("run")
    rowcall.env["XDG_RUNTIME_DIR"] = str(runtime)
    server = Server(rowcall)
    for _ in range(2):
        os.remove((rowcall.home / "owner").read_text().rstrip("\0"))  # noqa: PTH107
        shutil.rmtree(runtime, ignore_errors=True)
        assert rowcall.column("SELECT 1") == [1]
    server.stop()


def test_clients_that_come_at_once_and_stay_are_all_answered(server):
    host, port = server.url.removeprefix("http://").split(":")
    clients = [socket.create_connection((host, int(port)), timeout=PATIENCE_SECONDS) for _ in range(40)]
    # Each holds its thread until its request is whole, so the last is answered only if all have one.
    for client in clients:
        client.sendall(f"GET {OWN}/health HTTP/1.1\r\n".encode())
    for client in reversed(clients):
        client.sendall(b"Host: localhost\r\n\r\n")
        assert client.recv(4096).startswith(b"HTTP/1.1 200")
    for client in clients:
        client.close()


def test_a_request_with_no_length_does_not_swallow_the_next(server):
    client = http.client.HTTPConnection(server.url.removeprefix("http://"), timeout=PATIENCE_SECONDS)
    for method, path, status in (("DELETE", "/api/2.0/sql/queries/none", 404), ("GET", f"{OWN}/health", 200)):
        client.request(method, path, headers={"Authorization": f"Bearer {TOKEN}"})
        with client.getresponse() as response:
            assert (response.status, bool(response.read())) == (status, True)
    client.close()


def limiting_data(mebibytes):
    def limit():
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_DATA, (mebibytes << 20,) * 2)

    return {"preexec_fn": limit}


def test_attempts_wait_where_there_is_no_room_for_their_threads(rowcall):
    rowcall.sql("CREATE TABLE t AS SELECT 0 AS n")
    tasks = lookup_and_loop("SELECT id FROM range(300)", sql_task("add", "UPDATE t SET n = n + 1"), 300)
    assert "waited for a thread" in rowcall("run", rowcall.job(tasks), **limiting_data(1500)).stderr
    assert rowcall.column("TABLE t") == [300]


def test_one_that_waits_can_be_cancelled(rowcall):
    rowcall.sql("CREATE TABLE t (n INT)")
    held = sql_task("held", "UPDATE t SET n = 0; INSERT INTO t SELECT max(id % 7) FROM range(1000000000000000)")
    busy = rowcall.start("run", rowcall.job([loop(list(range(40)), held, concurrency=40)]), **limiting_data(1500))
    wait_until(lambda: "Started" in busy.stderr.readline())
    wait_until(lambda: rowcall("iterations", 1, "loop", status=None).stdout.count("RUNNING") == 40)
    waiting = rowcall.start("run", rowcall.write("other.json", {"tasks": [sql_task("quick", "SELECT 1")]}))
    wait_until(lambda: "Started" in waiting.stderr.readline())
    assert "CANCELED" in rowcall("runs", "cancel", 2, status=None).stdout
    rowcall("runs", "cancel", 1, status=None)


GROUPS = "SELECT count(*) FROM (SELECT id, repeat(string(id), 20), count(*) FROM range(5000000) GROUP BY 1, 2)"


def test_a_query_spills_within_the_limit_of_the_process(rowcall):
    assert "5000000" in rowcall("sql", GROUPS, **limiting_data(700)).stdout


@pytest.mark.parametrize(("mebibytes", "said"), [(128, "OUT_OF_MEMORY"), ("lots", "warehouse_memory_mib")])
def test_the_warehouses_memory_has_a_setting(rowcall, mebibytes, said):
    rowcall.write("home/rowcall.yml", {"warehouse_memory_mib": mebibytes})
    query = "SELECT size(collect_list(repeat(string(id), 20))) FROM range(3000000)"
    assert said in rowcall("sql", query, status=1).stderr


def test_a_backup_leaves_the_warehouses_file_locked(server, rowcall):
    rowcall.sql("CREATE TABLE t AS SELECT 1 AS n")
    rowcall("backup", "copy")
    program = "import fcntl, sys; fcntl.lockf(open(sys.argv[1], 'r+'), int(sys.argv[2]))"
    file, how = rowcall.home / "warehouse/tables.duckdb", fcntl.LOCK_EX | fcntl.LOCK_NB
    tried = subprocess.run([sys.executable, "-c", program, file, str(how)], capture_output=True, text=True, check=False)
    assert "BlockingIOError" in tried.stderr
