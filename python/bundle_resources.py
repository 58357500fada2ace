"""Runs one phase of a bundle's Python, in its own environment. src/bundle/python_resources.cc has the other end.

Standard input is a socket, which carries one frame each way: four bytes of length, and then JSON.
"""

import json
import os
import socket
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any


def _failure(summary: str, detail: str) -> dict[str, Any]:
    return {"resources": {}, "diagnostics": [{"severity": "error", "summary": summary, "detail": detail}]}


def _run(phase: str, folder: str, bundle: dict[str, Any]) -> dict[str, Any]:
    os.chdir(folder)
    sys.path[0] = folder
    try:
        from databricks.bundles import build
    except ImportError as error:
        hint = "install databricks-bundles there, or name another environment in python.venv_path"
        return _failure(f"{sys.executable} cannot run the bundle's Python: {error}", hint)
    with tempfile.TemporaryDirectory() as scratch:
        files = {name: Path(scratch, name) for name in ("input", "output", "diagnostics")}
        files["input"].write_text(json.dumps(bundle))
        build.main(["", f"--phase={phase}", *(f"--{name}={file}" for name, file in files.items())])
        return {
            "resources": json.loads(files["output"].read_bytes()).get("resources", {}),
            "diagnostics": [json.loads(line) for line in files["diagnostics"].read_bytes().splitlines()],
        }


def main() -> None:
    with socket.socket(fileno=os.dup(0)) as link, link.makefile("rb") as incoming:
        question = json.loads(incoming.read(int.from_bytes(incoming.read(4), "little")))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        try:
            answer = _run(**question)
        except BaseException as error:
            answer = _failure(f"the bundle's Python failed: {error!r}", traceback.format_exc())
        frame = json.dumps(answer).encode()
        link.sendall(len(frame).to_bytes(4, "little") + frame)


if __name__ == "__main__":
    main()
