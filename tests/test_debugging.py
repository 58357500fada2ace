"""pdb at the command's terminal, and an editor through debugpy."""

import itertools
import json
import re
import socket

import notebooks
import pytest
from conftest import PATIENCE_SECONDS, after, loop, notebook_task, sql_task, task_states

CODE = (
    "def share(n):\n    doubled = n * 2\n    return 12 // doubled",
    'print("got", share(int(dbutils.widgets.get("n"))))',
)


def failed_run(rowcall):
    body = notebook_task("t", notebooks.write(rowcall, "n.py", *CODE), {"n": "{{input}}"}, max_retries=1)
    tasks = [loop([1, 0], body), sql_task("later", "SELECT 1", depends_on=after("loop"))]
    rowcall("run", rowcall.job(tasks), status=1)
    return tasks


@pytest.fixture(params=["owner", "guest"])
def either_side(request):
    if request.param == "guest":
        request.getfixturevalue("server")


def test_debug_stops_at_the_exception_with_the_stored_parameters(rowcall, either_side):
    tasks = failed_run(rowcall)
    tasks[0]["for_each_task"]["task"]["notebook_task"]["base_parameters"] = {"n": "5"}
    rowcall.job(tasks)
    typed = "p doubled\nwhere\nup\np spark.range(3).count() + 100\nquit\n"
    said = rowcall("debug", 1, "loop", "--iteration", 1, input=typed, status=1)
    assert "Stopped in loop[1]" in said.stderr and "-> return 12 // doubled\n0\n" in said.stderr
    assert "\n103\n" in said.stderr and "rowcall_worker" not in said.stderr
    assert "ZeroDivisionError" in said.stdout
    assert [row["attempts"] for row in rowcall.iterations(1)] == [1, 3]


def test_a_row_that_succeeds_in_the_debugger_is_not_run_again(rowcall):
    failed_run(rowcall)
    notebooks.write(rowcall, "n.py", "print('mended')")
    assert "loop[1] | mended" in rowcall("debug", 1, "loop", "--where", "input=0").stderr
    assert task_states(rowcall.json("runs", "show", 1)) == {"loop": "SUCCESS", "later": "UPSTREAM_FAILED"}
    assert task_states(rowcall.json("repair", 1))["later"] == "SUCCESS"
    assert [row["attempts"] for row in rowcall.iterations(1)] == [1, 3]
    assert "NO_PYTHON" in rowcall("debug", 1, "later", status=2).stderr
    assert "AMBIGUOUS_ITERATION" in rowcall("debug", 1, "loop", status=2).stderr


def test_what_had_run_after_a_debugged_row_waits_for_a_repair(rowcall):
    body = notebook_task("t", notebooks.write(rowcall, "n.py", *CODE), {"n": "{{input}}"})
    tasks = [loop([1], body), sql_task("later", "SELECT 1", depends_on=after("loop"))]
    rowcall("run", rowcall.job(tasks))
    rowcall.job([*tasks, sql_task("new", "SELECT 1")])
    rowcall("debug", 1, "loop", "--iteration", 0)
    assert task_states(rowcall.json("runs", "show", 1)) == {"loop": "SUCCESS"} | dict.fromkeys(
        ["later", "new"], "UPSTREAM_CANCELED"
    )
    rowcall("repair", 1)
    assert rowcall.column("SELECT attempts FROM system.rowcall.tasks WHERE task_key <> 'loop' ORDER BY task_key") == [
        2,
        1,
    ]


def test_a_called_notebook_gets_the_terminal_from_a_caller_that_steps_over_it(rowcall):
    rowcall.notebook("child.py", "n = 41\nbreakpoint()\npass")
    path = rowcall.notebook("n.py", "breakpoint()\ndbutils.notebook.run('child')\nprint('end')")
    said = rowcall("run", path, input="next\np n + 1\ncontinue\ncontinue\n").stderr
    assert "\n42\n" in said and "main | end" in said


def test_iterations_take_turns_at_a_breakpoint(rowcall, either_side):
    cell = 'n = int(dbutils.widgets.get("n"))\nbreakpoint()\nn += 10\nprint("saw", n)'
    task = notebook_task("t", notebooks.write(rowcall, "n.py", cell, "print('next cell')"), {"n": "{{input}}"})
    said = rowcall("run", rowcall.job([loop([1, 2], task, 2)]), input="next\n!n *= 2\ncontinue\n" * 2).stderr
    assert "loop[0] | saw 22" in said and "loop[1] | saw 24" in said and "warning" not in said


def test_a_breakpoint_that_nobody_attends_is_passed_with_a_warning(rowcall, server):
    path = notebooks.write(rowcall, "n.py", "import pdb\nfor _ in range(3):\n    pdb.set_trace()\nprint('end')")
    assert "went on past a breakpoint" in rowcall("run", path).stderr
    run = server.run(server.create_job([notebook_task("t", rowcall.folder / path)]))
    assert "went on past a breakpoint" in rowcall("runs", "show", run.run_id).stdout
    assert "BdbQuit" in rowcall("run", path, input="quit\n", status=1).stdout


class Editor:
    """The little of the Debug Adapter Protocol that attaching takes."""

    def __init__(self, port):
        self._stream = socket.create_connection(("127.0.0.1", port), PATIENCE_SECONDS).makefile("rwb")
        self._numbers = itertools.count(1)

    def send(self, command, **arguments):
        body = json.dumps({"seq": next(self._numbers), "type": "request", "command": command, "arguments": arguments})
        self._stream.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
        self._stream.flush()

    def receive(self, name):
        while True:
            length = int(self._stream.readline().split(b":")[1])
            message = json.loads(self._stream.read(length + 2))
            if name in (message.get("event"), message.get("command")):
                return message.get("body")

    def ask(self, command, **arguments):
        self.send(command, **arguments)
        return self.receive(command)


def test_an_editor_stops_at_its_breakpoint_and_at_the_exception(rowcall):
    failed_run(rowcall)
    process = rowcall.start("debug", 1, "loop", "--iteration", 1, "--listen", 0)
    port = next(found[1] for line in process.stderr if (found := re.search(r"attach at 127.0.0.1:(\d+)", line)))
    editor = Editor(int(port))
    editor.ask("initialize", adapterID="test", linesStartAt1=True)
    editor.send("attach", justMyCode=True)
    editor.receive("initialized")
    editor.ask("setBreakpoints", source={"path": str(rowcall.folder / "n.py")}, breakpoints=[{"line": 3}])
    editor.send("configurationDone")
    for reason, line in (("breakpoint", 3), ("exception", 4)):
        stop = editor.receive("stopped")
        frame = editor.ask("stackTrace", threadId=stop["threadId"])["stackFrames"][0]
        assert (stop["reason"], frame["line"]) == (reason, line)
        assert editor.ask("evaluate", expression="n", frameId=frame["id"])["result"] == "0"
        editor.send("continue", threadId=stop["threadId"])
    assert "ZeroDivisionError" in rowcall.finish(process, status=1).stdout
