"""A disk that keeps only what was synced. src/preload/synced_copies.cc watches the syncs."""

import os
import shutil
import subprocess
import sys

from conftest import BINARY

SYNC_ALL = """import os, sys
for folder, _, files in os.walk(sys.argv[1]):
    for path in (folder, *(os.path.join(folder, name) for name in files)):
        descriptor = os.open(path, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)"""


class Disk:
    def __init__(self, rowcall):
        """Moves the home onto it, before its first use."""
        self._folder = rowcall.folder / "disk"
        self._live, self._synced = self._folder / "live", self._folder / "synced"
        self._live.mkdir(parents=True)
        self._variables = {
            "LD_PRELOAD": str(BINARY.with_name("libsynced_copies.so")),
            "ROWCALL_TEST_DISK": str(self._folder),
        }
        rowcall.home = self._live / "home"
        rowcall.env |= self._variables | {"ROWCALL_HOME": str(rowcall.home)}
        self._sync_all()

    def cut_power(self):
        """Once no process uses it. Gives whether that lost anything."""
        before = self._content()
        self._live.rename(self._folder / "lost")
        self._restore("folder-root", self._live)
        shutil.rmtree(self._folder / "lost")
        self._sync_all()
        return self._content() != before

    def _content(self):
        return {path: hash(path.read_bytes()) for path in self._live.rglob("*") if path.is_file()}

    def _restore(self, identity, path):
        copy = self._synced / identity
        kept = copy.read_bytes() if copy.exists() else b""
        if identity.startswith("file"):
            path.write_bytes(kept)
        elif identity.startswith("folder"):
            path.mkdir()
            for line in os.fsdecode(kept).splitlines():
                inner, _, name = line.partition(" ")
                self._restore(inner, path / name)

    def _sync_all(self):
        shutil.rmtree(self._synced, ignore_errors=True)
        self._synced.mkdir()
        subprocess.run([sys.executable, "-c", SYNC_ALL, self._live], env=self._variables, check=True)
