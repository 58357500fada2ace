"""The reader's options that choose a version of a table, or its changes."""

import re
from collections.abc import Sequence

from rowcall_worker.spark import errors, files, sql
from rowcall_worker.spark.sql import Sql, Value

_SUFFIX = re.compile(r"@([vV]\d+|\d{17})$")


def named_by_path(paths: Sequence[str], options: files.Options) -> str:
    """A path may end in a version, as a name may."""
    named = options.take("path")
    if len(paths) > 1:
        raise errors.exception("DELTA_MULTIPLE_LOAD_PATH", "A Delta table is read from one path.")
    path = paths[0] if paths else named or ""
    suffix = _SUFFIX.search(path)
    return files.delta_name(path[: suffix.start()]) + suffix[0] if suffix else files.delta_name(path)


def source(name: str, options: files.Options) -> tuple[str, Sql]:
    """Gives the name without a version, and what follows FROM."""
    options.ignore("header", "inferSchema", "mergeSchema")  # They mean nothing to a Delta table.
    options.ignore("fetchSize")
    suffix = _SUFFIX.search(name)
    name = name[: suffix.start()] if suffix else name
    points: list[Sql] = [suffix[0]] if suffix else []
    if (version := _version(options, "versionAsOf")) is not None:
        points.append((" VERSION AS OF ", version))
    if (time := options.take("timestampAsOf")) is not None:
        points.append((" TIMESTAMP AS OF ", Value(time)))
    reads_changes = "true" in [(options.take(key) or "").lower() for key in ("readChangeFeed", "readChangeData")]
    start, end = _bound(options, "starting"), _bound(options, "ending")
    if options.items():
        raise errors.unsupported(f"reading a table with the option {options.items()[0][0]}")
    if len(points) > 1:
        raise errors.exception("INVALID_TIME_TRAVEL_SPEC", "Give one version or one timestamp.")
    if not reads_changes:
        return name, (sql.identifier(name), *points)
    if points:
        raise errors.unsupported("time travel together with readChangeFeed")
    if start is None:
        raise errors.exception("DELTA_NO_START_FOR_CDC_READ", "Give startingVersion or startingTimestamp.")
    return name, ("table_changes(", sql.joined([Value(name), start, *([] if end is None else [end])]), ")")


def _version(options: files.Options, key: str) -> str | None:
    text = options.take(key)
    if text is None or re.fullmatch(r"-?[0-9]{1,18}", text.strip()):
        return text
    raise errors.exception("DELTA_ILLEGAL_OPTION", f"The option {key} takes a whole number, not {text!r}.")


def _bound(options: files.Options, which: str) -> Sql | None:
    version, time = _version(options, f"{which}Version"), options.take(f"{which}Timestamp")
    if version is not None and time is not None:
        raise errors.exception("DELTA_MULTIPLE_CDC_BOUNDARY", f"Give {which}Version or {which}Timestamp, not both.")
    return version if time is None else Value(time)
