"""`display`, `displayHTML`, and the value of a cell's last expression."""

import contextlib
import os
import sys
from types import ModuleType
from typing import Any

from rowcall_worker import link, spark
from rowcall_worker.utility import text

_TABLE_ROWS = 10_000  # What the owner keeps.
_VALUE_CHARACTERS = 10_000
_BACKEND = "rowcall_worker.figures"


def is_a(value: object, module: str, name: str) -> bool:
    """Without loading the module."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))


def _show(kind: str, summary: str, content: str = "") -> None:
    if len(summary) > _VALUE_CHARACTERS:
        # The owner masks what is left of a secret next to three dots.
        summary = f"{summary[:_VALUE_CHARACTERS]}... [{len(summary) - _VALUE_CHARACTERS:,} characters were cut]"
    summary, content = (each.encode(errors="backslashreplace").decode() for each in (summary, content))
    link.request("notebook.show", type=kind, text=summary, content=content)


def display(*values: Any, **options: object) -> None:
    """Shows frames and lists of rows as tables, and figures as images. The options only steer Databricks' editor."""
    if not values:
        show_open_figures()
    for value in values:
        if is_a(value, "pyspark.sql.connect.dataframe", "DataFrame"):
            value.display()
        elif value is sys.modules.get("matplotlib.pyplot", ...):
            show_open_figures()
        elif not show_rows(value) and not _show_rich(value):
            print(repr(value))


def displayHTML(html: str) -> None:
    _show("html", _text_in(text(html, "html")), html)


def show_rows(value: Any) -> bool:
    if is_a(value, "pandas", "Series"):
        value = value.to_frame()
    is_rows = isinstance(value, list) and value and all(isinstance(row, tuple | dict) for row in value[:_TABLE_ROWS])
    if not is_rows and not is_a(value, "pandas", "DataFrame"):
        return False
    kept = value[: _TABLE_ROWS + 1] if is_rows else value.head(_TABLE_ROWS + 1).rename(columns=str)
    try:
        frame = spark.session().createDataFrame(kept)
    except Exception:  # There is no PySpark, or no type that fits a column. The value is shown another way.
        return False
    frame.display()
    return True


def _show_rich(value: Any) -> bool:
    if is_a(value, "matplotlib.artist", "Artist") and value.figure is not None:
        from rowcall_worker import figures

        figures.show_figure(value.figure)
        return True
    html = value._repr_html_() if callable(getattr(type(value), "_repr_html_", None)) else None
    if isinstance(html, str):
        _show("html", repr(value) if type(value).__module__.startswith("pandas.core.") else _text_in(html), html)
    return isinstance(html, str)


def show_value(value: object) -> None:
    """As in IPython, a value that cannot be shown does not fail its cell."""
    with contextlib.suppress(Exception):
        # A Spark frame's rows are not fetched, and axes are shown with their figure as the cell ends.
        is_plain = is_a(value, "pyspark.sql.connect.dataframe", "DataFrame") or (
            is_a(value, "matplotlib.artist", "Artist") and not is_a(value, "matplotlib.figure", "Figure")
        )
        if is_plain or not _show_rich(value):
            _show("value", repr(value))


def show_open_figures() -> None:
    if "matplotlib.pyplot" in sys.modules and link.is_connected():
        from rowcall_worker import figures

        figures.show()


def choose_backend(matplotlib: ModuleType) -> None:
    """Not through MPLBACKEND, which child processes would inherit and fail to load."""
    if "MPLBACKEND" not in os.environ:
        matplotlib.rcParams["backend"] = f"module://{_BACKEND}"


def _text_in(html: str) -> str:
    from html.parser import HTMLParser

    pieces: list[str] = []

    class Reader(HTMLParser):
        def handle_starttag(self, tag: str, attrs: object) -> None:
            is_block = tag in ("p", "div", "br", "tr", "li", "pre", "table") or (tag[0] == "h" and len(tag) == 2)
            pieces.append("\n" if is_block else " " if tag in ("td", "th") else "")

        def handle_data(self, data: str) -> None:
            if self.cdata_elem not in ("script", "style"):
                pieces.append(data.replace("\n", " "))

    reader = Reader()
    reader.feed(html)
    reader.close()
    lines = filter(None, (line.strip() for line in "".join(pieces).split("\n")))
    return "\n".join(["[HTML, which the web UI shows]", *lines])
