"""The routes behind the web UI, each held against docs/openapi.yaml. web/tests drives the UI itself."""

import csv
import gzip
import io
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import requests
import yaml
from conftest import PATIENCE_SECONDS, lookup_and_loop, loop, sql_task
from openapi import checked
from serving import JOBS, OWN

ROWS = "/tables/{name}/rows"
TABLE = "workspace.default.markets"
CHECK = sql_task("check", "SELECT 1 DIV CAST(:n AS INT) AS v", {"n": "{{input.n}}"})


def rows_of(server, name=TABLE, **query):
    return checked(server, "GET", ROWS, name=name, **query)["rows"]


def change(server, status=200, name=TABLE, **body):
    return checked(server, "POST", ROWS, status, body, name=name)


def read_csv(response):
    assert response.headers["Content-Type"] == "text/csv; charset=utf-8" and response.content.startswith(
        b"\xef\xbb\xbf"
    )
    return list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"), newline="")))


def test_a_control_table_is_edited_row_by_row(server, rowcall):
    rowcall.sql("CREATE TABLE markets (market STRING NOT NULL, `min price` DECIMAL(6, 2), active BOOLEAN)")
    awkward = "O'Neil `東京` :x {{input}}\\\n--"
    for row in (["NL", "1.5", "true"], [awkward, None, None], ["", "0", "false"]):
        change(server, after=row)
    change(server, before=["NL", "1.50", "true"], after=["NL", "2", "false"])
    change(server, before=["", "0.00", "false"])
    assert sorted(rows_of(server)) == [["NL", "2.00", "false"], [awkward, None, None]]
    assert rows_of(server, search="o'neil `東") == [[awkward, None, None]]
    assert checked(server, "GET", ROWS, name=TABLE, limit=1)["truncated"]

    assert "cheap" in change(server, 400, after=["JP", "cheap", "true"])["message"]
    assert "market" in change(server, 400, after=[None, "1", "true"])["message"]
    assert "already has" in change(server, 400, after=["NL", "2.0", "false"])["message"]
    change(server, 400)
    change(server, 404, name="workspace.default.missing", after=["x"])
    assert len(rows_of(server)) == 2


def test_a_row_that_changed_meanwhile_is_reported_and_kept(server, rowcall):
    rowcall.sql("CREATE TABLE markets AS SELECT 'NL' AS market, 1 AS n")
    [seen] = rows_of(server)
    rowcall.sql("UPDATE markets SET n = 2")
    assert change(server, 409, before=seen, after=["BE", "1"])["error_code"] == "RESOURCE_CONFLICT"
    change(server, 409, before=seen)
    rowcall.sql("ALTER TABLE markets ADD COLUMN active BOOLEAN")
    change(server, 409, before=["NL", "2"], after=["NL", "3"])
    rowcall.sql("INSERT INTO markets SELECT * FROM markets")
    change(server, before=["NL", "2", None])
    assert rows_of(server) == [["NL", "2", None]]


def test_of_simultaneous_edits_of_one_row_exactly_one_wins(server, rowcall):
    rowcall.sql("CREATE TABLE markets AS SELECT 'NL' AS market, 0 AS n")

    def status(before, n):
        with requests.Session() as http:
            http.trust_env = False
            url, headers = server.url + OWN + ROWS.format(name=TABLE), {"Authorization": f"Bearer {server.token}"}
            body = {"before": before, "after": ["NL", str(n)]}
            return http.post(url, json=body, headers=headers, timeout=PATIENCE_SECONDS).status_code

    for first in range(10, 60, 10):
        numbers = range(first, first + 8)
        with ThreadPoolExecutor(len(numbers)) as pool:
            statuses = list(pool.map(status, rows_of(server) * len(numbers), numbers))
        assert sorted(statuses) == [200] + [409] * 7
        assert rows_of(server) == [["NL", str(numbers[statuses.index(200)])]]


def test_editing_one_value_keeps_every_other_exactly(server, rowcall):
    rowcall.sql(
        "CREATE TABLE markets AS SELECT 9223372036854775807 AS id, 0.1D + 0.2D AS rate, array(1, 2) AS tags,"
        " CAST('12345678901234567890.123456789' AS DECIMAL(38, 9)) AS sum, TIMESTAMP '2026-01-02 03:04:05.678901' AS t"
    )
    [before], [stored] = rows_of(server), rowcall.sql("SELECT * FROM markets")
    assert before[:4] == ["9223372036854775807", "0.30000000000000004", "[1, 2]", "12345678901234567890.123456789"]
    change(server, before=before, after=["9223372036854775806", *before[1:]])
    assert rowcall.sql("SELECT * FROM markets") == [stored | {"id": 9223372036854775806}]
    [now] = rows_of(server)
    assert "only with SQL" in change(server, 400, before=now, after=[*now[:2], "[3]", *now[3:]])["message"]


def test_a_new_row_takes_what_the_table_fills_in(server, rowcall):
    rowcall.sql(
        "CREATE TABLE markets (id BIGINT GENERATED ALWAYS AS IDENTITY, market STRING, active BOOLEAN DEFAULT true,"
        " code STRING GENERATED ALWAYS AS (lower(market)), CONSTRAINT short CHECK (length(market) = 2))"
    )
    change(server, after=[None, "NL", None, None])
    change(server, before=["1", "NL", "true", "nl"], after=["1", "BE", None, "nl"])
    assert "short" in change(server, 400, after=[None, "Belgium", None, None])["message"]
    assert rows_of(server) == [["1", "BE", None, "be"]]


def test_the_catalog_marks_what_cannot_be_edited(server, rowcall):
    rowcall.sql("CREATE TABLE t (id INT NOT NULL, tags ARRAY<INT>); CREATE VIEW v AS SELECT id FROM t")
    rowcall.sql("CREATE FUNCTION f() RETURNS TABLE (id INT) RETURN SELECT 1")
    tables = {
        f"{catalog['name']}.{schema['name']}.{table['name']}": table
        for catalog in checked(server, "GET", "/catalog")["catalogs"]
        for schema in catalog["schemas"]
        for table in schema["tables"]
    }
    assert [name for name, table in tables.items() if not table["read_only"]] == ["workspace.default.t"]
    columns = tables["workspace.default.t"]["columns"]
    assert [(column["nullable"], column["editable"]) for column in columns] == [(False, True), (True, False)]
    [sample] = rows_of(server, "samples.wanderbricks.properties", limit=1)
    change(server, 403, name="samples.wanderbricks.properties", before=sample)
    change(server, 400, name="workspace.default.v", after=["1"])


def test_no_csv_cell_is_a_formula(server):
    formulas = ["=1+1", "+1", "-1+2", "-A1", "@SUM(A1)", "\t=1", "\r=1", "  =1", "＝1", '=A1&"x"']
    plain = ["-5", "-1.5E-7", "-9223372036854775808", "a=b", 'say "hi", then\nleave', "東京", "x;=1"]
    body = {"columns": ["=name"], "rows": [[text] for text in formulas + plain]}
    lines = read_csv(server.request("POST", f"{OWN}/export/csv", json=body))
    assert lines == [["'" + text] for text in ["=name", *formulas]] + [[text] for text in plain]
    answer = server.request("POST", f"{OWN}/export/csv", json={"columns": ["a", "b", "c"], "rows": [[None, "", ";"]]})
    assert answer.content.endswith(b'\r\n,"",";"\r\n')


def test_a_loop_is_exported_stepped_through_and_drawn_with_every_digit(server):
    rows = "SELECT 9223372036854775807 - id AS big, id % 3 AS n, if(id = 0, '=cmd', NULL) AS note FROM range(7)"
    work = sql_task("work", "SELECT CAST(:big AS BIGINT) AS a, 1 DIV CAST(:n AS INT) AS a")
    work["sql_task"]["parameters"] = {"big": "{{input.big}}", "n": "{{input.n}}"}
    run_id = server.run(server.create_job(lookup_and_loop(rows + " ORDER BY id", work, 2))).run_id

    def of_loop(route, status=200, **query):
        pattern = "/runs/{run_id}/tasks/{task_key}/" + route
        return checked(server, "GET", pattern, status, run_id=run_id, task_key="loop", **query)

    [cell] = of_loop("attempts", iteration=1, rows_as_texts=True)["attempt"]["cells"]
    assert cell["outputs"][0]["rows"] == [["9223372036854775806", "1"]]
    names, *lines = read_csv(server.request("GET", f"{OWN}/runs/{run_id}/tasks/loop/iterations.csv?state=FAILED"))
    assert names == ["index", "state", "start_time", "duration_ms", "attempts", "error", "big", "n", "note"]
    assert [[line[0], *line[6:]] for line in lines] == [
        ["0", "9223372036854775807", "0", "'=cmd"],
        ["3", "9223372036854775804", "0", ""],
        ["6", "9223372036854775801", "0", ""],
    ]
    assert re.fullmatch(r"20\d\d-\d\d-\d\dT[\d:]{8}\.\d{3}Z", lines[0][2]) and "DIVIDE_BY_ZERO" in lines[0][5]

    def neighbours(index, **query):
        return list(of_loop("neighbours", iteration=index, **query).values())

    assert [neighbours(index) for index in (0, 3, 6)] == [[None, 1], [2, 4], [5, None]]
    assert [neighbours(index, state="FAILED") for index in (0, 3, 4)] == [[None, 3], [0, 6], [3, 6]]
    assert neighbours(2, sort="input.big") == [3, 1]
    of_loop("neighbours", 400, iteration=7)

    server.post(f"{OWN}/runs/{run_id}/repair", iterations=[3])
    server.wait(run_id)
    timeline = of_loop("timeline")
    durations = [span["end_time"] - span["start_time"] for span in timeline["slowest"]]
    assert (timeline["repairs"], len(durations), durations) == ([0, 1], 7, sorted(durations, reverse=True))
    assert sum(each["busy_ms"] for each in timeline["slices"]) == sum(durations)
    assert sum(each["failed"] for each in timeline["slices"]) == 3
    assert [span["input"]["big"] for span in of_loop("timeline", repair=1)["slowest"]] == [9223372036854775804]
    assert of_loop("timeline", repair=2)["attempts"] == 0


def test_every_exported_line_has_every_column(server):
    run_id = server.run(server.create_job([loop([{"n": 1}, {"n": 2, "note": "late"}], CHECK)])).run_id
    lines = read_csv(server.request("GET", f"{OWN}/runs/{run_id}/tasks/loop/iterations.csv"))
    assert [line[6:] for line in lines] == [["n", "note"], ["1", ""], ["2", "late"]]


def test_rows_are_followed_across_runs(server, rowcall):
    job_id = server.create_job(lookup_and_loop("SELECT * FROM markets ORDER BY market, n DESC", CHECK))

    def grid(**query):
        rows = checked(server, "GET", "/jobs/{job_id}/grid", job_id=job_id, **query)["rows"]
        return [(*row["input"].values(), *(cell and cell["state"][0] for cell in row["cells"])) for row in rows]

    assert grid() == []
    for values in ("('JP', 1), ('NL', 1), ('UK', 1)", "('DE', 1), ('JP', 1), ('NL', 1), ('NL', 0)"):
        rowcall.sql(f"CREATE OR REPLACE TABLE markets AS SELECT * FROM VALUES {values} AS t(market, n)")
        server.run(job_id)
    every_row = [("DE", 1, "S", None), ("JP", 1, "S", "S"), ("NL", 1, "S", "S"), ("NL", 0, "F", None)]
    assert grid() == [*every_row, ("UK", 1, None, "S")]
    assert grid(offset=1, limit=2) == every_row[1:3]
    assert grid(key="market", search="nl") == [("NL", 1, "F", "S")]
    assert grid(failed=True, runs=1) == [("NL", 0, "F")]
    checked(server, "GET", "/jobs/{job_id}/grid", 404, job_id=1)

    def run_ids(route, **query):
        return [run["run_id"] for run in checked(server, "GET", route, **query)["runs"]]

    assert [run_ids("/runs", state=state) for state in ("ANY", "SUCCESS", "FAILED", "RUNNING")] == [
        [2, 1],
        [1],
        [2],
        [],
    ]
    assert run_ids("/recent-runs", job_id=[job_id, 1]) == [2, 1]


def test_a_notebook_is_saved_in_the_source_format(server):
    path = "/Workspace/Users/me/売上"
    cells = [
        {"title": "Read", "text": "dbutils.widgets.text('market', 'NL')\n\nprint(dbutils.widgets.get('day'))"},
        {"title": "", "text": "%sql\nSELECT :market\n\n-- COMMAND ----------"},
    ]
    notebook = {"path": path, "language": "PYTHON", "cells": cells}
    assert checked(server, "POST", "/notebooks", body=notebook)["cells"] == cells
    exported = server.request("GET", "/api/2.0/workspace/export", params={"path": path, "direct_download": True})
    assert exported.content.decode() == (
        f"# Databricks notebook source\n# DBTITLE 1,Read\n{cells[0]['text']}\n\n# COMMAND ----------\n\n"
        "# MAGIC %sql\n# MAGIC SELECT :market\n# MAGIC\n# MAGIC -- COMMAND ----------\n"
    )
    assert checked(server, "POST", "/notebooks/widgets", body={"cells": cells})["widgets"] == [
        {"name": "day", "has_default": False},
        {"name": "market", "has_default": True, "default": "NL"},
    ]
    checked(server, "POST", "/notebooks", 409, notebook)
    torn = notebook | {"overwrite": True, "cells": [{"text": "1\n# COMMAND ----------\n2"}]}
    assert "cell 1" in checked(server, "POST", "/notebooks", 400, torn)["message"]
    read = checked(server, "GET", "/notebooks", path=path)
    assert (read["language"], read["format"], read["cells"]) == ("PYTHON", "SOURCE", cells)
    checked(server, "GET", "/notebooks", 400, path="/Workspace/Users")


@pytest.mark.parametrize(
    ("text", "names"),
    [("SELECT :b, ':no', x::INT, :a, :b -- :never", ["b", "a"]), ("SELECT 'unfinished", []), ("", [])],
)
def test_markers_are_found_by_the_lexer(server, text, names):
    assert checked(server, "POST", "/sql/markers", body={"text": text})["names"] == names


def test_exported_yaml_reads_back_as_the_same_job(server, rowcall):
    texts = ["007", "1e3", "no", "~", "", "2026-01-02", "a: b", "x #y", "{{job.id}}", "two\nlines\n", "東京", "a "]
    task = sql_task("true", "SELECT 1", {f"p{at}": text for at, text in enumerate(texts)}, depends_on=[])
    settings = {"name": "Sales: 2026!", "tasks": [task], "queue": {"enabled": True}, "budget_policy_id": 2**63 - 1}
    exported = checked(server, "POST", "/export/yaml", body={"settings": settings})
    assert yaml.safe_load(exported["yaml"]) == {"resources": {"jobs": {"sales_2026": settings}}}
    rowcall.write("databricks.yml", "bundle:\n  name: exported\n" + exported["yaml"])
    assert rowcall.json("run", exported["key"])["state"]["result_state"] == "SUCCESS"


def test_the_examples_run_and_replace_nothing(server, rowcall):
    rowcall.sql("CREATE SCHEMA config; CREATE TABLE config.markets AS SELECT 'mine' AS v")
    assert "config.markets" in checked(server, "POST", "/examples", 409)["message"]
    assert (rowcall.column("SELECT v FROM config.markets"), server.get(f"{JOBS}/list").get("jobs", [])) == (
        ["mine"],
        [],
    )
    rowcall.sql("DROP TABLE config.markets")
    job_ids = checked(server, "POST", "/examples")["job_ids"]
    assert [server.run(job_id).state.result_state.value for job_id in job_ids] == ["SUCCESS"] * 4


def test_pages_are_open_and_under_a_strict_policy(server):
    pages = [server.request("GET", path, False) for path in ("/", "/runs/1/loop/2", "/notebook?path=x")]
    nonces = {re.search(r'name="style-nonce" content="(\w{32})"', page.text)[1] for page in pages}
    assert len(nonces) == len(pages)
    for page in pages:
        policy = dict(rule.split(" ", 1) for rule in page.headers["Content-Security-Policy"].split("; "))
        assert re.fullmatch(r"'self' 'nonce-(\w+)'", policy.pop("style-src"))[1] in page.text
        assert policy.pop("require-trusted-types-for") == "'script'"
        assert policy.pop("img-src") == "'self' data:"  # For a notebook's figures.
        assert set(policy.values()) == {"'none'", "'self'"}
        assert {policy[name] for name in ("default-src", "base-uri", "form-action", "frame-ancestors")} == {"'none'"}

    script = re.search(r'src="(/assets/[^"]+\.js)"', pages[0].text)[1]
    plain = server.request("GET", script, False, {"Accept-Encoding": "identity"})
    packed = server.request("GET", script, False, {"Accept-Encoding": "gzip"}, stream=True)
    assert (plain.headers["Content-Type"], gzip.decompress(packed.raw.read())) == ("text/javascript", plain.content)
    for path in ("/assets/missing.js", "/assets/..%2Findex.html", "/assets/" + "x" * 300 + ".js"):
        assert server.request("GET", path).status_code == 404
