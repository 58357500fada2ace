"""Compiles and runs a notebook's cells and a script."""

import ast
import io
import linecache
import sys
import types
from typing import Any

from rowcall_worker import display, magics


def parse(source: str, file: str, first_line: int, has_magics: bool) -> ast.Module:
    """Tracebacks get the file's line numbers and the text that ran, even if the file has changed since."""
    lines = [line + "\n" for line in source.split("\n")]
    known = linecache.cache.get(file, ())
    remembered = known[2] if len(known) == 4 and known[1] is None else []
    remembered += ["\n"] * (first_line - 1 - len(remembered))
    remembered[first_line - 1 : first_line - 1 + len(lines)] = lines
    linecache.cache[file] = (0, None, remembered, file)
    # Only Python's parser knows whether a line that looks like a magic is inside a string or an expression.
    while True:
        try:
            return ast.parse("\n" * (first_line - 1) + "".join(lines), file)
        except SyntaxError as error:
            index = (error.lineno or 0) - first_line
            if not 0 <= index < len(lines):
                raise
            end = next((at for at in range(index, len(lines)) if not lines[at].endswith("\\\n")), len(lines) - 1) + 1
            call = magics.as_python("".join(lines[index:end]).replace("\\\n", " ")) if has_magics else None
            if call is None:
                error.text = lines[index]
                raise
            lines[index:end] = [call] + ["\n"] * (end - index - 1)


def compiled(tree: ast.Module | ast.Expression, file: str) -> types.CodeType:
    code: types.CodeType = compile(tree, file, "exec" if isinstance(tree, ast.Module) else "eval", dont_inherit=True)
    return code


def _ends_in_semicolon(source: str) -> bool:
    """Which keeps a cell's value from showing, as in IPython. A comment may follow it, or hold one."""
    if ";" not in source:
        return False
    import tokenize

    unseen = tokenize.COMMENT, tokenize.NL, tokenize.NEWLINE, tokenize.DEDENT, tokenize.ENDMARKER
    try:
        tokens = tokenize.generate_tokens(io.StringIO(source).readline)
        return [token.string for token in tokens if token.type not in unseen][-1:] == [";"]
    except (tokenize.TokenError, SyntaxError):  # A magic's text need not be Python.
        return source.rstrip().endswith(";")


def run(language: str, source: str, file: str, line: int, names: dict[str, Any]) -> None:
    if language in ("python", "pip"):  # Only the first line of the latter is pip's.
        tree = parse(source if language == "python" else f"%pip {source}", file, line, has_magics=True)
    else:
        tree = ast.increment_lineno(ast.parse(f"__magic__({language!r}, {source!r}, globals())"), line - 1)
    last = tree.body[-1] if tree.body else None
    if isinstance(last, ast.Expr):
        tree.body.pop()
    statements = compiled(tree, file)
    expression = compiled(ast.Expression(last.value), file) if isinstance(last, ast.Expr) else None
    try:
        exec(statements, names)
        if expression is not None:
            value = eval(expression, names)
            if value is not None and not _ends_in_semicolon(source):
                display.show_value(value)
    finally:
        try:
            display.show_open_figures()
        except Exception as error:  # The code did not ask for them, and may have a failure of its own to report.
            print(f"An open figure could not be drawn: {type(error).__name__}: {error}", file=sys.stderr)
