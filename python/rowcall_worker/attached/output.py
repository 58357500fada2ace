"""What `display` and the owner show goes to the terminal, or to Jupyter's cell. Secrets are masked in both."""

import html
import json
import sys
from typing import Any

from rowcall_worker import display as displays
from rowcall_worker import refusals

_HTML_ROWS = 1000
_secrets: list[str] = []  # The longest first, since one may hold another.


def _shell() -> Any:
    """IPython's, if it runs."""
    return getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()


def show(frame: bytearray) -> None:
    """src/cli/attach_command.cc writes the items."""
    for item in json.loads(frame):
        kind, text, content = item["type"], item["text"], item["content"]
        form = {"table": "text/html", "html": "text/html", "image": "image/png"}.get(kind)
        if form and hasattr(_shell(), "kernel"):
            _shell().display_pub.publish({"text/plain": text, form: _as_html(content) if kind == "table" else content})
        else:
            stream = sys.stderr if kind == "stderr" else sys.stdout
            stream.write(text.replace(", which the web UI shows]", "]") if form else text)


def _as_html(table: list[list[str]]) -> str:
    def line(cells: list[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    names, *rows = table
    body = "".join(line(row, "td") for row in rows[:_HTML_ROWS])
    rest = f"<p>The first {_HTML_ROWS:,} rows.</p>" if len(rows) > _HTML_ROWS else ""
    return f"<table><thead>{line(names, 'th')}</thead><tbody>{body}</tbody></table>{rest}"


def display(*values: Any, **options: Any) -> None:
    """Shows Spark's DataFrames as tables. IPython shows all else, if it runs."""
    for value in values:
        if displays.is_a(value, "pyspark.sql.connect.dataframe", "DataFrame"):
            value.display()
        elif _shell() is not None:
            sys.modules["IPython.display"].display(value, **options)
        elif not displays.show_rows(value):
            print(repr(value))


def shorten(error: BaseException | None) -> None:
    """An answer of the owner's, or Ctrl-C, is shown with the user's frames alone."""
    problem = getattr(error, "rowcall_problem", None)
    if error is None or not (problem or isinstance(error, ConnectionError | KeyboardInterrupt)):
        return
    last = entry = error.__traceback__
    while entry is not None:
        last = last if refusals.is_ours(entry.tb_frame) else entry
        entry = entry.tb_next
    if last is not None:
        last.tb_next = None
    if problem and problem["hint"] not in str(error):
        vars(error)["__notes__"] = [f"  hint: {problem['hint']}"]


def mask_from_now_on(secret: str) -> None:
    if secret.strip() and secret not in _secrets:
        _secrets[:] = sorted([*_secrets, secret], key=len, reverse=True)
    for stream in (sys.stdout, sys.stderr):
        _wrap(stream, "write", lambda write: lambda text: max(write(_masked(text)) or 0, len(text)))
    # All that a kernel tells its front end passes here: values, displays and tracebacks.
    session = getattr(getattr(_shell(), "kernel", None), "session", None)
    _wrap(session, "serialize", lambda plain: lambda message, *rest: plain(_masked_output(message), *rest))


def _wrap(owner: object, method: str, wrapped: Any) -> None:
    if hasattr(owner, "__dict__") and "_rowcall_masks" not in vars(owner):
        vars(owner).update({"_rowcall_masks": True, method: wrapped(getattr(owner, method))})


def _masked_output(message: dict[str, Any]) -> dict[str, Any]:
    content = message.get("content")
    if not isinstance(content, dict):
        return message
    changed = {key: _masked(content[key]) for key in ("evalue", "traceback") if key in content}
    if isinstance(data := content.get("data"), dict):
        changed["data"] = {form: _masked(each) if form.startswith("text/") else each for form, each in data.items()}
    return message | {"content": content | changed}


def _masked(text: Any) -> Any:
    if isinstance(text, list):
        return [*map(_masked, text)]
    for secret in _secrets if isinstance(text, str) else ():
        text = text.replace(secret, "[REDACTED]")
    return text
