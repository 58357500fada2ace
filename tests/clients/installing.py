"""Installs clients into the cache of `./dev`, once for each pinned version."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

from conftest import PROJECT

HERE = Path(__file__).parent
CACHE = Path(os.environ["ROWCALL_DEV_CACHE"])


def installed(name, pins, install):
    """The folder that `install(folder)` has filled. Other `pins` get another."""
    folder = CACHE / f"client-{name}-{hashlib.sha256(pins.encode()).hexdigest()[:10]}"
    if not (folder / ".complete").exists():
        folder.mkdir(exist_ok=True)
        install(folder)
        (folder / ".complete").touch()
    return folder


def virtual_environment(name):
    """The folder of one that holds what `requirements/NAME.txt` lists."""
    requirements = HERE / "requirements" / f"{name}.txt"

    def install(folder):
        subprocess.run([sys.executable, "-m", "venv", "--clear", "--without-pip", folder], check=True)
        pip = [sys.executable, "-m", "pip", "--python", folder / "bin" / "python"]
        subprocess.run([*pip, "install", "--quiet", "--no-compile", "-r", requirements], check=True)

    return installed(name, requirements.read_text() + sys.prefix, install)


def conda_environment(file):
    """`file` is named from the project's root."""
    printed = subprocess.run([PROJECT / "dev", "environment", file], check=True, stdout=subprocess.PIPE, text=True)
    return Path(printed.stdout.strip())
