"""What `validate` says of SQL and of a loop's settings."""

import notebooks
from conftest import loop, notebook_task, sql_task


def test_a_syntax_error_is_placed_in_its_file_and_fails_only_its_task_in_a_run(rowcall):
    path = notebooks.write(rowcall, "n.py", "1", "%sql\nSELECT ${x} FROM;\nSELECT (:n")
    rowcall.write("q.sql", "SELECT 1;\nSELEC 2")
    tasks = [
        notebook_task("a", path, {"n": "1"}),
        {"task_key": "b", "sql_task": {"warehouse_id": "default", "file": {"path": "q.sql"}}},
    ]
    job = rowcall.job([*tasks, notebook_task("c", rowcall.notebook("fine.py", "1"))])
    found = [
        (each["file"].rpartition("/")[2], each["line"], each["code"])
        for each in rowcall.json("validate", job, status=2)
    ]
    assert found == [("n.py", 8, "PARSE_SYNTAX_ERROR"), ("q.sql", 2, "PARSE_SYNTAX_ERROR")]
    assert "warning: " in rowcall("run", job, "--only", "c").stderr


def test_sql_that_only_a_run_can_complete_is_not_called_wrong(rowcall):
    statements = [
        "CREATE WIDGET DROPDOWN w DEFAULT 'a' CHOICES SELECT 'a'; SELECT :w; REMOVE WIDGET w",
        "SELECT * FROM ${w}.t WHERE n IN ($w)",
        "SELECT DATE :w, INTERVAL :w DAY, CAST(1 AS DECIMAL(:w)) FROM IDENTIFIER(:w || '.t') LIMIT :w",
        "SELECT {{w}} FROM `{{w}}`",
        "BEGIN\nIF ${w} THEN SELECT 1; END IF;\nEND",
        "CREATE TABLE t (c STRING COLLATE UTF8_LCASE); SELECT 1",
    ]
    path = notebooks.write(rowcall, "n.py", *(f"%sql\n{each}" for each in statements))
    assert rowcall.json("validate", rowcall.job([notebook_task("a", path, {"w": "1"})])) == []


def test_a_loops_settings_are_explained(rowcall):
    task = loop(
        [], notebook_task("t", rowcall.notebook("n.py", "print(dbutils.widgets.get('m'))"), {"m": "{{input.m}}"})
    )
    task["for_each_task"]["inputs"] = [{"m": "NL"}]
    said = rowcall("run", rowcall.job([task | {"libraries": [{"pypi": {"package": "x"}}]}])).stderr
    assert "loop[0] | NL" in said and "only as text" in said and "move them to the nested task" in said
    rowcall("validate", rowcall.job([task]), "--strict", status=2)
    long = loop([f"{n:098}" for n in range(60)], sql_task("t", "SELECT 1"))
    assert 'and row 49 ("0000' in rowcall("validate", rowcall.job([long])).stderr
