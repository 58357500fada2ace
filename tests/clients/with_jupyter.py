"""Real kernels of Jupyter, in an environment of the user's own."""

import json
import subprocess
import sys

import pytest
from conftest import ENDLESS_SQL, PATIENCE_SECONDS, wait_until
from installing import virtual_environment
from serving import Server

# Runs each line of its input as a cell of one kernel, and prints the cell's outputs. A line `interrupt` is the button.
FRONT_END = """import json, sys, threading
from jupyter_client.manager import start_new_kernel

manager, client = start_new_kernel(startup_timeout=300)

def run(source):
    outputs = []
    client.execute_interactive(source, output_hook=outputs.append, stop_on_error=False)
    kinds = ("stream", "display_data", "execute_result", "error")
    print(json.dumps([each["content"] for each in outputs if each["msg_type"] in kinds]), flush=True)

for line in sys.stdin:
    if line == "interrupt\\n":
        manager.interrupt_kernel()
    else:
        threading.Thread(target=run, args=[json.loads(line)]).start()
manager.shutdown_kernel()
"""


@pytest.fixture
def python(rowcall):
    """The interpreter of a new environment that sees the clients' packages, so that a test may change it."""
    [packages] = virtual_environment("jupyter").glob("lib/*/site-packages")
    folder = rowcall.folder / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    rowcall.write(next(folder.glob("lib/*/site-packages")) / "clients.pth", f"{packages}\n")
    rowcall.sql("CREATE TABLE sales AS VALUES ('<NL>', 2), ('UK', 3) AS given(market, amount); CREATE VOLUME v")
    return folder / "bin/python"


def test_a_notebook_runs_under_the_command(rowcall, python):
    rowcall("secrets", "put", "s", "k", input="hunter-two\n")
    sources = [
        "display(spark.table('sales').orderBy('amount'))",
        "from pyspark.sql.functions import pandas_udf\n"
        "twice = pandas_udf(lambda n: n * 2, 'int')\n"
        "spark.table('sales').select(twice('amount').alias('n')).toPandas().n.sum().item()",
        "!echo from the shell > /Volumes/workspace/default/v/note.txt\n"
        "print(spark.read.text('/Volumes/workspace/default/v').first().value)",
        "secret = dbutils.secrets.get('s', 'k')\nprint(secret)\nsecret",
        "raise ValueError(secret)",
    ]
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    cells = [blank | {"id": f"c{number}", "source": source} for number, source in enumerate(sources)]
    rowcall.write("in.ipynb", {"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": cells})
    execute = "from nbclient.cli import main; main()"
    rowcall("python", "--python", python, "-c", execute, "in.ipynb", "--allow-errors", "--output", "out")

    saved = (rowcall.folder / "out.ipynb").read_text()
    table, total, text, secret, failure = (cell["outputs"] for cell in json.loads(saved)["cells"])
    assert "<tr><td>&lt;NL&gt;</td><td>2</td></tr>" in "".join(table[0]["data"]["text/html"])
    assert total[-1]["data"]["text/plain"] == ["10"]
    assert text[-1]["text"] == ["from the shell\n"]
    assert secret[-1]["data"]["text/plain"] == ["'[REDACTED]'"] and failure[0]["evalue"] == "[REDACTED]"
    assert "hunter-two" not in saved


def test_a_kernel_that_an_editor_starts_is_interrupted_and_makes_way_for_a_server(rowcall, python):
    rowcall("python", "--install", "--python", python)
    # -E leaves the front end out of Rowcall, as an editor is.
    options = {"cwd": rowcall.folder, "env": rowcall.env, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    editor = subprocess.Popen([python, "-E", "-c", FRONT_END], text=True, **options)

    def send(line):
        print(line, file=editor.stdin, flush=True)

    def cell(source):
        send(json.dumps(source))
        return json.loads(editor.stdout.readline())

    try:
        setup = """from databricks.connect import DatabricksSession
session = DatabricksSession.builder.serverless().getOrCreate()
session.createDataFrame([("UK", 10)], "market string, rate int").createOrReplaceTempView("rates")
session.udf.register("mark", lambda n: open("/Volumes/workspace/default/v/begun", "w").close() or n, "long");"""
        assert [each for each in cell(setup) if "ename" in each] == []
        send(json.dumps(f"session.sql('{ENDLESS_SQL} WHERE id >= (SELECT mark(max(id)) FROM range(1))').show()"))
        wait_until((rowcall.home / "volumes/workspace/default/v/begun").exists)
        send("interrupt")
        assert json.loads(editor.stdout.readline())[-1]["ename"] == "KeyboardInterrupt"

        server = Server(rowcall)
        [answer] = cell("session.sql('SELECT amount * rate FROM sales JOIN rates USING (market)').first()[0]")
        assert answer["data"]["text/plain"] == "30"
        server.stop()
    finally:
        editor.communicate(timeout=PATIENCE_SECONDS)
    assert editor.returncode == 0
