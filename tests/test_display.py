"""What `display` and a cell's last expression put in an attempt's output."""

import base64

import pytest
from notebooks import run

PLOT = "import matplotlib.pyplot as plt"


@pytest.fixture(autouse=True)
def one_font_cache(rowcall, tmp_path_factory):
    rowcall.env["MPLCONFIGDIR"] = str(tmp_path_factory.getbasetemp() / "matplotlib")


def shown_by(rowcall, *cells):
    outputs = (cell["outputs"] for cell in run(rowcall, *cells)["cells"])
    return [[each for each in cell if each["type"] != "stderr"] for cell in outputs]


def test_frames_and_lists_of_rows_are_tables(rowcall):
    cell = """import pandas
from pyspark.sql import Row
display(pandas.DataFrame({"n": [1, 2], 5: ["a", None]}), [Row(n=1)], [{"n": 2}], pandas.DataFrame({"n": range(20000)}))
display([1, 2], pandas.DataFrame({"mixed": [1, "a", object]}))"""
    [[frame, rows, dictionaries, large, plain, mixed]] = shown_by(rowcall, cell)
    assert frame["rows"] == [{"n": 1, "5": "a"}, {"n": 2, "5": None}]
    assert (rows["rows"], dictionaries["rows"]) == ([{"n": 1}], [{"n": 2}])
    assert (len(large["rows"]), large["truncated"]) == (10_000, True)
    assert (plain["text"], mixed["type"]) == ("[1, 2]\n", "html")


def test_a_last_expression_is_shown_but_is_not_standard_output(rowcall):
    cells = [
        "1\n6 * 7",
        "6 * 7;",
        "None",
        "spark.range(1)",
        "import pandas\npandas.DataFrame({'n': [8]})",
        "'x' * 10**6",
    ]
    attempt = run(rowcall, *cells)
    value, silenced, none, lazy, frame, long = (cell["outputs"] for cell in attempt["cells"])
    assert (value[0]["text"], silenced, none, lazy[0]["text"]) == ("42", [], [], "DataFrame[id: bigint]")
    assert "<td>8</td>" in frame[0]["content"] and "characters were cut" in long[0]["text"]
    assert (attempt["output"]["stdout"], attempt["output"]["rows"]) == ("", [])
    assert "\n   n\n0  8\n" in rowcall("logs", 1, "work").stdout


def test_only_a_semicolon_in_the_code_hides_the_last_value(rowcall):
    cells = run(rowcall, "1; # hidden", "2 # shown;", "!true # it's\n3;")["cells"]
    assert [[output["text"] for output in cell["outputs"]] for cell in cells] == [[], ["2"], []]


def test_each_figure_is_shown_once(rowcall):
    cells = [
        f"{PLOT}\nplt.plot([1, 2])\nplt.show()\nprint('after')",
        "plt.figure(); plt.plot([1]); plt.figure(); plt.plot([2]); plt.figure();",
        "figure, axes = plt.subplots()\ndisplay(figure)",
        "figure, axes = plt.subplots()\nfigure",
        "plt.plot([3])\nplt.close()",
        r"plt.title(r'$\undrawable$');",
    ]
    shown = shown_by(rowcall, *cells)
    kinds = [[each["type"] for each in cell] for cell in shown]
    assert kinds == [["image", "stdout"], ["image", "image"], ["image"], ["image"], [], []]
    assert base64.b64decode(shown[0][0]["content"]).startswith(b"\x89PNG")
    assert rowcall("logs", 1, "work").stdout.count("[a figure of ") == 5


def test_html_is_text_in_the_terminal_and_is_dropped_past_the_limit(rowcall):
    html = "<style>b {}</style><h1>Sales</h1><table><tr><td>NL</td><td>4 &amp; 5</td></table>"
    attempt = run(rowcall, f"displayHTML({html!r})", "displayHTML('<!--' + 'x' * 17 * 2**20 + '-->')")
    assert [[each["content"] for each in cell["outputs"]] for cell in attempt["cells"]] == [[html], []]
    assert attempt["output"]["truncated"]
    assert "shows]\nSales\nNL 4 & 5\n" in rowcall("logs", 1, "work").stdout


def test_secrets_are_masked_in_values_html_and_figures(rowcall):
    rowcall("secrets", "put", "shop", "key", input="open<sesame>&go")
    cells = [
        "key = dbutils.secrets.get('shop', 'key')\nkey",
        "import html, pandas\ndisplayHTML(html.escape(key))\npandas.DataFrame([key])",
        f"{PLOT}\nfor text in (key, '[REDACTED]', 'another'): plt.text(0.1, 0.5, text), plt.show()",
    ]
    *texts, (masked, marked, other) = shown_by(rowcall, *cells)
    assert "sesame" not in str(texts) and str(texts).count("[REDACTED]") == 5
    assert masked == marked != other
