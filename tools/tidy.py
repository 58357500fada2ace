"""Runs clang-tidy on each source file, unless it has passed before with the same text, headers and settings."""

import hashlib
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

PROJECT_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)
SETTINGS = [Path(".clang-tidy"), Path("environment.yml"), Path("CMakeLists.txt")]


def with_headers(source: Path) -> set[Path]:
    found, pending = {source}, [source]
    while pending:
        for name in PROJECT_INCLUDE.findall(pending.pop().read_text(encoding="utf-8")):
            header = Path("src", name)
            if header.exists() and header not in found:
                found.add(header)
                pending.append(header)
    return found


def passes(source: Path, cache: Path) -> bool:
    inputs = [source, *SETTINGS, *sorted(with_headers(source))]
    stamp = cache / hashlib.sha256(b"\0".join(path.read_bytes() for path in inputs)).hexdigest()
    if stamp.exists():
        return True
    command = ["clang-tidy", "--quiet", "-p", "build", str(source)]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        print(result.stdout or result.stderr, flush=True)
        return False
    stamp.touch()
    return True


def main(cache: Path, paths: list[Path]) -> int:
    cache.mkdir(parents=True, exist_ok=True)
    sources = sorted(each for path in paths for each in (path.rglob("*.cc") if path.is_dir() else [path]))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = list(pool.map(lambda source: passes(source, cache), sources)).count(False)
    print(f"clang-tidy: {len(sources)} files, {failures} with findings")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), [Path(each) for each in sys.argv[2:] or ["src"]]))
