"""Where the paths of `dbutils.fs` lead. The preloaded library knows /Volumes, and the owner knows the rest."""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from rowcall_worker import link, refusals
from rowcall_worker.replay.calls import once
from rowcall_worker.utility import text

_EXCEPTIONS = {
    "UNSUPPORTED_FEATURE": NotImplementedError,
    "INVALID_PATH": ValueError,
    "PERMISSION_DENIED": PermissionError,
}
_VOLUME_PARTS = 5  # /, Volumes, and the catalog, schema and volume.


class Place(NamedTuple):
    path: Path
    address: str  # With its scheme.
    is_local: bool = False
    is_root: bool = False  # Of a volume, a location or a mount. It is emptied but stays, as on Databricks.
    is_confined: bool = False  # Links in it are not followed.
    branches: Sequence[str] = ()  # The names in it that lead to other locations.
    is_in_store: bool = False  # Then only the owner can reach it.


class _Problem(ValueError):
    """The owner's, in a form that the journal keeps."""


def not_found(cause: str) -> FileNotFoundError:
    """Notebooks look for the Java class in the text."""
    return FileNotFoundError(f"java.io.FileNotFoundException: {cause}")


def ask_once(call: str, values: Sequence[object], ask: Callable[[], Any], target: str | None = None) -> Any:
    """As `once`, for requests to the owner. Mounts and files may have changed by the time of a replay."""

    def work() -> Any:
        try:
            return ask()
        except link.OwnerError as error:
            raise _Problem(error.rowcall_problem) from None

    try:
        return once(call, values, work, target)
    except _Problem as failure:
        raise _exception(failure.args[0]) from None


def _exception(problem: dict[str, str]) -> Exception:
    if problem["code"] == "PATH_NOT_FOUND":
        return not_found(problem["message"])
    kind = _EXCEPTIONS.get(problem["code"], OSError)
    error: Exception = kind(problem["message"])
    vars(error)["rowcall_problem"] = problem
    return refusals.noted(error)


def _located_by_owner(address: str, to_change: bool) -> Place:
    found = ask_once(
        "dbutils.fs", [address, to_change], lambda: link.request("files.locate", path=address, to_change=to_change)
    )
    return Place(**{**found, "path": Path(found["path"])})


def _is_within_reach(path: Path, to_change: bool) -> bool:
    """The owner checks the volume's grants."""
    try:
        return bool(link.request("files.check_volume", path=str(path), to_change=to_change))
    except link.OwnerError as error:
        raise _exception(error.rowcall_problem) from None


def locate(written: str, to_change: bool = False) -> Place:
    is_file_url = text(written, "a path").startswith("file:/")
    scheme = "file:" if is_file_url else "dbfs:"
    path = Path("/" + written.removeprefix(scheme).lstrip("/"))
    if path.parts[1:2] == ("Volumes",):
        if ".." in path.parts or (to_change and len(path.parts) < _VOLUME_PARTS):
            raise ValueError(f"'{written}' is not of the form /Volumes/catalog/schema/volume, with no '..'")
        if any(path.is_relative_to(shown) and folder.startswith("/dev/null") for shown, folder in mapped_paths()):
            return _located_by_owner(f"dbfs:{path}", to_change)  # An external volume with no folder.
        if len(path.parts) >= _VOLUME_PARTS and not _is_within_reach(path, to_change):
            return _located_by_owner(f"dbfs:{path}", to_change)
        return Place(path, f"{scheme}{path}", is_root=len(path.parts) <= _VOLUME_PARTS)
    if is_file_url and path.parts[1:2] == ("dbfs",):
        return _located_by_owner(f"file:{path}", to_change)._replace(address=f"file:{path}")
    if is_file_url:
        return Place(path, f"file:{path}", is_local=True)
    if written.startswith("dbfs:"):
        return _located_by_owner(f"dbfs:{path}", to_change)
    return _located_by_owner(written if re.match(r"[\w+.-]+:/", written) else str(path), to_change)


def _pairs(paths: str) -> list[tuple[str, str]]:
    lines = paths.split("\n")
    return list(zip(lines[::2], lines[1::2], strict=False))


def mapped_paths() -> list[tuple[str, str]]:
    """Each with its folder. src/preload/paths.cc explains the variable."""
    return _pairs(os.environ.get("ROWCALL_PATHS", ""))


def current_mounts() -> list[tuple[str, str]]:
    """The paths in /dbfs that lead elsewhere, as the owner has them now."""
    return [pair for pair in _pairs(link.request("files.paths")) if pair[0].startswith("/dbfs/")]


def follow_volumes() -> None:
    """For after SQL that may have made or dropped an external one."""
    follow_mounts(
        [pair for pair in _pairs(link.request("files.paths")) if pair[0].startswith("/Volumes/")], "/Volumes/"
    )


def follow_mounts(mounts: list[tuple[str, str]], below: str = "/dbfs/") -> None:
    """Makes them those of `open`, and of the programs that start from now on."""
    others = [pair for pair in mapped_paths() if not pair[0].startswith(below)]
    os.environ["ROWCALL_PATHS"] = "".join(f"{path}\n{folder}\n" for path, folder in [*mounts, *others])
