"""Runs a notebook that is killed with its owner at each `crash()`, and resumes it."""

import itertools

import notebooks
from conftest import notebook_task, wait_until

# Each place crashes once. `again` tells a resumed process from the first.
PRELUDE = """import os, sys, time
again = os.path.isdir({marks!r})
def crash():
    os.makedirs({marks!r}, exist_ok=True)
    caller = sys._getframe(1)
    mark = os.path.join({marks!r}, f"{{hash(caller.f_code.co_filename)}}-{{caller.f_lineno}}")
    if not os.path.exists(mark):
        open(mark, "w").close()
        time.sleep(3600)"""


def write(rowcall, name, *cells):
    return notebooks.write(rowcall, name, PRELUDE.format(marks=str(rowcall.folder / "crashes")), *cells)


def crashes(rowcall):
    return len(list((rowcall.folder / "crashes").glob("*")))


def start(rowcall, *cells, env=None, **settings):
    """Returns once the first crash has come."""
    job = rowcall.job([notebook_task("work", write(rowcall, "work.py", *cells), **settings)])
    process = rowcall.start("run", job, env=env)
    wait_until(lambda: crashes(rowcall) or process.poll() is not None)
    assert process.poll() is None, rowcall.finish(process, status=None).stdout
    rowcall.kill(process)


def finish(rowcall, state="SUCCESS"):
    """Resumes run 1 through all of its further crashes, and gives its last attempt."""
    for count in itertools.count(crashes(rowcall)):
        process = rowcall.start("resume")
        wait_until(lambda count=count, process=process: crashes(rowcall) > count or process.poll() is not None)
        if process.poll() is not None:
            break
        rowcall.kill(process)
    rowcall.finish(process, status=None)
    attempt = rowcall.json("logs", 1, "work")
    assert attempt["state"] == state, rowcall("logs", 1, "work").stdout
    return attempt


def run(rowcall, *cells, meanwhile=None, state="SUCCESS", **settings):
    start(rowcall, *cells, **settings)
    if meanwhile:
        rowcall.sql(meanwhile)
    return finish(rowcall, state)
