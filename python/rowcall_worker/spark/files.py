"""What the readers and writers of files share: formats, paths and options."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

from rowcall_worker import places
from rowcall_worker.spark import errors, sql

_FORMATS = ("csv", "json", "parquet", "text")


class Options:
    """By name in any case, as in Spark."""

    def __init__(self, given: Mapping[str, str]) -> None:
        self._left = {key.lower(): (key, value) for key, value in sorted(given.items())}

    def get(self, name: str) -> str | None:
        return self._left.get(name.lower(), (name, None))[1]

    def is_set(self, name: str) -> bool:
        return (self.get(name) or "").lower() == "true"

    def take(self, name: str) -> str | None:
        return self._left.pop(name.lower(), (name, None))[1]

    def put(self, name: str, value: str) -> None:
        self._left[name.lower()] = name, value

    def ignore(self, *names: str, **defaults: str) -> None:
        """Those that change no row, and those that are given the value which they have anyway."""
        for name in (*names, *(name for name, value in defaults.items() if (self.get(name) or "").lower() == value)):
            self.take(name)

    def items(self) -> list[tuple[str, str]]:
        return list(self._left.values())


def is_delta(name: str) -> bool:
    return name.lower() in ("", "delta")  # It is Databricks' default.


def delta_name(path: str | None) -> str:
    return sql.path("delta", absolute(path))


def checked_format(name: str) -> str:
    if name.lower() in _FORMATS:
        return name.lower()
    if name.lower() == "cloudfiles":
        raise errors.exception(
            "CF_BATCH_READ_NOT_SUPPORTED", "Auto Loader is a source of streams. Use spark.readStream."
        )
    raise errors.unsupported(
        f"the format {name}",
        f"Rowcall writes delta, {', '.join(_FORMATS)}, and also reads xml, excel, orc, binaryFile.",
    )


def absolute(path: str | None) -> str:
    """The owner has another working folder."""
    if not path:
        raise errors.exception("INVALID_PATH", "The path is missing or empty.")
    if re.match(r"(file:/*)?/+(Volumes|dbfs)/|/+(mnt|FileStore|databricks-datasets)/|(?!file:)[\w+.-]+:/", path):
        return path
    whole = os.path.normpath(Path.cwd() / re.sub(r"^file:(//(?=/))?", "", path))
    real = _outside_workspace(whole)
    # Only a path that was written with no scheme, and from the top, may be one in DBFS.
    return real if path.startswith("/") and real == whole else f"file:{real}"


def _outside_workspace(path: str) -> str:
    """The owner has no /Workspace."""
    for shown, folder in places.mapped_paths():
        if shown.startswith("/Workspace") and Path(path).is_relative_to(shown):
            return folder + path.removeprefix(shown)
    return path
