"""CREATE FUNCTION ... LANGUAGE PYTHON."""

import notebooks
import pytest
from conftest import sql_task

VALUES = {
    "BOOLEAN": ("true", "bool"),
    "BIGINT": ("9223372036854775807", "int"),
    "FLOAT": ("0.1", "float"),
    "DOUBLE": ("double('-inf')", "float"),
    "DECIMAL(38,20)": ("-0.00000000000000000001", "Decimal"),
    "STRING": ("'東京\\0🍞'", "str"),
    "BINARY": ("X'0061'", "bytearray"),
    "DATE": ("DATE '1500-03-01'", "date"),
    "TIMESTAMP": ("TIMESTAMP '1969-12-31 23:59:59.999999'", "datetime"),
    "INTERVAL DAY TO SECOND": ("INTERVAL '1.5' SECOND", "timedelta"),
    "ARRAY<INT>": ("array(1, NULL)", "list"),
    "MAP<STRING, DATE>": ("map('a', DATE '2024-02-29')", "dict"),
    "STRUCT<a: INT, b: ARRAY<STRING>>": ("named_struct('a', 1, 'b', array('x'))", "Row"),
}


def function(signature, body):
    return f"CREATE OR REPLACE FUNCTION {signature} LANGUAGE PYTHON AS $${body}$$;"


def test_every_type_goes_there_and_back(rowcall):
    for kind, (value, name) in VALUES.items():
        defined = function(f"same(x {kind}) RETURNS {kind}", "return x")
        defined += function(f"kind(x {kind}) RETURNS STRING", "return type(x).__name__")
        query = (
            f"SELECT string(same({value})) = string(CAST({value} AS {kind})) AS a, kind({value}) AS b, same(NULL) AS c"
        )
        assert rowcall.sql(defined + query) == [{"a": True, "b": name, "c": None}], kind


def test_a_stored_one_runs_in_tasks_and_notebooks_over_many_rows(rowcall):
    body = """
    import math  # ; :marker ${widget} 'quote
    text = '''a
    b'''
    return math.prod([n, by]) + len(text) - 3
    """
    rowcall.sql(function("times(n BIGINT, by INT DEFAULT 2) RETURNS BIGINT DETERMINISTIC", body))
    rowcall("run", rowcall.job([sql_task("t", "CREATE TABLE t AS SELECT sum(times(id)) AS n FROM range(10000)")]))
    assert rowcall.column("FROM t") == [9999 * 10000]
    assert notebooks.printed(rowcall, 'print(spark.sql("SELECT times(by => 3, n => 2)").first()[0])') == "6\n"
    assert rowcall.column(function("one() RETURNS INT", " print('unseen'); return 1 ") + "SELECT one()") == [1]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("\nx = 1\nreturn 1 // n", "ZeroDivisionError: integer division or modulo by zero (line 3 of its body)"),
        ("return (", "SyntaxError"),
        ("return 'one'", "a value of the type str in the place of INT"),
        ("return 2 ** 40", "CAST_INVALID_INPUT"),
        ("import os; os._exit(1)", "ended without a word"),
    ],
)
def test_a_failure_names_its_cause(rowcall, body, message):
    assert message in rowcall("sql", function("f(n INT) RETURNS INT", body) + "SELECT f(0)", status=1).stderr


def test_a_timeout_ends_it(rowcall):
    rowcall.sql(function("f() RETURNS INT", "while True: pass"))
    rowcall("run", rowcall.job([sql_task("t", "SELECT f()", timeout_seconds=1)]), status=1)
    assert rowcall.json("logs", 1, "t")["state"] == "TIMEDOUT"
