"""What tasks print is seen while they run, without their secrets."""

import signal

import notebooks
from conftest import loop, notebook_task, run_job_task, wait_until
from serving import JOBS, OWN

WAIT = "import os, time\nwhile not os.path.exists({!r}):\n    time.sleep(0.01)"


def gate(rowcall, name="all"):
    return WAIT.format(str(rowcall.folder / "gates" / name))


def read_until(stream, text):
    lines = []
    while not lines or text not in lines[-1]:
        lines.append(stream.readline())
        assert lines[-1], lines
    return lines


def test_run_and_follow_show_each_iterations_lines_before_it_ends(rowcall):
    first = 'print("begun", dbutils.widgets.get("n"), "\\x1b[2J"); print("half", end="")'
    path = notebooks.write(rowcall, "n.py", first, gate(rowcall), 'print(" done")')
    job = rowcall.job([loop(["a", "b"], notebook_task("t", path, {"n": "{{input}}"}))])
    run = rowcall.start("run", job)
    assert read_until(run.stderr, "begun")[-1] == "loop[0] | begun a \\x1b[2J\n"
    one, every = (rowcall.start("logs", 1, "loop", "--follow", *flags) for flags in (["--iteration", 0], []))
    assert one.stdout.readline() == "begun a \\x1b[2J\n"
    assert every.stdout.readline().startswith("loop[0] | begun a")
    rowcall.open_gate()
    assert one.stdout.read() == "half done\n"
    assert every.stdout.read().splitlines()[::2] == ["loop[0] | half done", "loop[1] | half done"]
    assert "loop[1] | half done" in run.stderr.read()
    assert [rowcall.finish(each).returncode for each in (one, every, run)] == [0, 0, 0]
    assert "begun b" in rowcall("logs", 1, "loop", "--iteration", 1, "--follow").stdout
    assert "begun" not in rowcall("run", job, "--quiet").stderr + rowcall("run", job, "--json").stderr


def test_a_childs_lines_have_the_iteration_that_started_it(rowcall):
    child = {"tasks": [loop([7], notebook_task("t", "n.py"), key="inner")]}
    rowcall.bundle({"top": {"tasks": [loop([1, 2], run_job_task("call", "child"))]}, "child": child})
    rowcall.notebook("n.py", f"print('hi')\n{gate(rowcall)}")
    run = rowcall.start("run", "top")
    read_until(run.stderr, "inner[0][0] | hi")
    follow = rowcall.start("logs", 1, "loop", "--follow")
    assert follow.stdout.readline() == "inner[0][0] | hi\n"
    rowcall.open_gate()
    assert "inner[1][0] | hi\n" in run.stderr.read()


def test_a_secret_is_masked_however_it_is_cut(rowcall, server):
    rowcall("secrets", "put", "s", "k", "--file", rowcall.write("key", "{\nswordfish\n}x"))
    cell = 'key = dbutils.secrets.get("s", "k"); print("ready"); print(key[:12], end="")'
    path = notebooks.write(rowcall, "n.py", cell, gate(rowcall), "print(key[12:])")
    run = rowcall.start("run", rowcall.job([notebook_task("t", path)]))
    read_until(run.stderr, "ready")
    route = f"{OWN}/runs/1/tasks/t/attempts"
    live = wait_until(lambda: len((attempt := server.get(route)["attempt"])["cells"]) == 2 and attempt)
    assert (live["state"], live["output"]["stdout"]) == ("RUNNING", "ready\n[REDACTED]")
    rowcall.open_gate()
    assert run.stderr.read() == "t | [REDACTED]\n"


def test_the_lines_of_another_run_are_not_shown(rowcall, server):
    other = notebooks.write(rowcall, "other.py", "print('other')", gate(rowcall))
    job_id = server.create_job([notebook_task("t", rowcall.folder / other)])
    server.post(f"{JOBS}/run-now", job_id=job_id)
    wait_until(lambda: "other" in str((server.get(f"{OWN}/runs/1/tasks/t/attempts")["attempt"] or {}).get("output")))
    said = rowcall("run", rowcall.notebook("own.py", "print('own')")).stderr
    assert "main | own" in said and "other" not in said
    rowcall.open_gate()


def test_one_file_runs_with_parameters(rowcall):
    cell = {"cell_type": "code", "source": "print(dbutils.widgets.get('m'))"}
    rowcall.write("a.ipynb", {"nbformat": 4, "cells": [cell]})
    rowcall.write("sub/b.py", cell["source"])
    rowcall.write("c.py", "import sys; print(sys.argv[1].removeprefix('--m='), __file__.endswith('c.py') or 1 / 0)")
    for file in ("a.ipynb", "sub/b.py", "c.py"):
        assert "main | NL" in rowcall("run", file, "--param", "m=NL").stderr
    assert "main | UK" in rowcall("repair", 3, "--task", "main", "--param", "m=UK").stderr
    rowcall("run", rowcall.write("d.sql", "SELECT :m AS m"), "--param", "m='x'")
    assert rowcall.json("logs", 4, "main")["output"]["rows"] == [{"m": "'x'"}]
    assert "d.sql:1" in rowcall("run", "d.sql", status=1).stdout


def test_watch_runs_again_at_each_save_and_holds_no_home_between(rowcall):
    rowcall.write("lib.py", "WORD = 'one'")
    path = rowcall.notebook("n.py", "import lib; print(lib.WORD); open('made.sql', 'w').write('1')")
    job = rowcall.job([loop([1, 2], notebook_task("t", path))])
    watch = rowcall.start("run", job, "--watch", "--limit", 1)
    assert "loop[0] | one\n" in read_until(watch.stderr, "Watching")
    settings = (rowcall.folder / job).read_text()
    rowcall.write(job, "{")
    assert "error" in "".join(read_until(watch.stderr, "Watching"))
    rowcall.write(job, settings)
    read_until(watch.stderr, "Watching")
    rowcall.write("lib.py", "WORD = 'two'")
    assert "loop[0] | two\n" in read_until(watch.stderr, "Watching")
    assert "stays to finish" not in rowcall("sql", "SELECT 1").stderr
    watch.send_signal(signal.SIGINT)
    rowcall.finish(watch)
    assert len(rowcall.json("runs", "list")) == 3
