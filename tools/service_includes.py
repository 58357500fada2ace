"""Fails if a folder of the service includes one that it may not use, or if `api` or `cli` can reach the run store.

Usage: service_includes.py SRC FOLDER:USED,USED...
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

INCLUDE = re.compile(r'^#include ["<](.+)[">]', re.MULTILINE)
USE_OF_STORE = re.compile(r"\bstore[:/]\S|\w(\.|->)store\b")
PLAIN_RECORDS = "store/records.h"


def allowed_folders(rules: list[str]) -> dict[str, set[str]]:
    """A folder can name only earlier ones, so there is no cycle."""
    allowed: dict[str, set[str]] = {}
    for rule in rules:
        folder, _, names = rule.partition(":")
        used = names.split(",") if names else []
        if folder in allowed or not allowed.keys() >= set(used):
            sys.exit(f"{rule}: a folder is listed once, after those that it uses")
        allowed[folder] = {folder}.union(*(allowed[name] for name in used))
    return allowed


def wrong_dependencies(texts: dict[str, str], allowed: dict[str, set[str]]) -> Iterator[str]:
    for name, text in texts.items():
        top, *folders, _ = name.split("/")
        if top != "service" or folders in ([], ["testing"]) or name.endswith("_test.cc"):
            continue
        if folders[0] not in allowed:
            yield f"{name}: its folder is not listed in service/CMakeLists.txt"
            continue
        for header in INCLUDE.findall(text):
            if header.startswith("service/") and header.split("/")[1] not in allowed[folders[0]]:
                yield f"{name}: {folders[0]} may not use {header}"


def ways_to_store(texts: dict[str, str]) -> Iterator[str]:
    """Without the store's header no method of it compiles, so no header on the way may include that either."""
    pending = [name for name in texts if name.startswith(("api/", "cli/"))]
    yield from (f"{name}: it names the store; ask the service" for name in pending if USE_OF_STORE.search(texts[name]))
    routes = {name: name for name in pending}
    while pending:
        name = pending.pop()
        for header in INCLUDE.findall(texts.get(name, "")):
            if header.startswith("store/") and header != PLAIN_RECORDS:
                yield f"{routes[name]} -> {header}: only the service may use the store"
            elif header not in routes:
                routes[header] = f"{routes[name]} -> {header}"
                pending.append(header)


def main(source: Path, rules: list[str]) -> int:
    files = sorted(file for top in ("service", "api", "cli") for file in (source / top).rglob("*"))
    texts = {str(file.relative_to(source)): file.read_text("utf-8") for file in files if file.suffix in (".h", ".cc")}
    faults = [*wrong_dependencies(texts, allowed_folders(rules)), *ways_to_store(texts)]
    for fault in faults:
        print(fault, file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
