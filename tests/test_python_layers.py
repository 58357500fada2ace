"""The Python that ships has layers: no module imports one that leads back to it."""

import ast
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

from conftest import PROJECT


def imported_names(file: Path, package: str) -> Iterator[tuple[str, str]]:
    """Each as a module and a name in it. Those inside functions and under TYPE_CHECKING count too."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.Import):
            yield from ((each.name, "") for each in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from ((module, each.name) for each in node.names)


def cycle_in(root: Path) -> list[str]:
    """The modules of one cycle, or none."""
    paths = [file.relative_to(root) for file in root.glob("*/**/*.py")]
    modules = {".".join(path.with_suffix("").parts).removesuffix(".__init__"): path for path in paths}
    assert modules
    graph = {
        importer: {
            f"{module}.{name}" if f"{module}.{name}" in modules else module
            for module, name in imported_names(root / path, ".".join(path.parent.parts))
        }
        for importer, path in modules.items()
    }
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return sorted(set(error.args[1]))
    return []


def test_no_import_leads_back() -> None:
    assert cycle_in(PROJECT / "python") == []


def test_a_cycle_is_found_inside_a_function_and_through_a_package(tmp_path: Path) -> None:
    (tmp_path / "p").mkdir()
    sources = {"__init__": "import p.a", "a": "def f():\n    from . import b", "b": "from p import value", "c": ""}
    for name, source in sources.items():
        (tmp_path / "p" / f"{name}.py").write_text(source)
    assert cycle_in(tmp_path) == ["p", "p.a", "p.b"]
