"""Makes a resumed attempt's code repeat its calls exactly. src/tasks/replay.h has the owner's side.

The owner answers those calls from its journal. Here the code is given the same ids, random values and times as before.
"""

import os
from typing import Any

from rowcall_worker import link
from rowcall_worker.replay import chance, clocks, lanes


class _Escort:
    def __init__(self, life: int, live_log: str) -> None:
        self._life, self._live_log, self.is_replaying = life, live_log, True

    def fields(self) -> dict[str, Any]:
        return lanes.fields() | clocks.take_readings()

    def follow(self, is_replaying: bool, seed: str) -> None:
        chance.use_seed(f"{seed}/{self._life}")
        if not is_replaying:
            self.is_replaying = False
            os.environ["ROWCALL_FILE_LOG"] = f"w{self._live_log}"
            clocks.end_replay()


def install() -> None:
    """For the parent, before it loads anything that would keep the plain functions."""
    clocks.install()
    chance.install()
    lanes.install()


def rehearse() -> None:
    """For the parent, once it has loaded all."""
    for _ in range(10):
        begin("", "", ["", ""], 0, None)
        link.rehearse()
    link.escort = None
    del os.environ["ROWCALL_FILE_LOG"]
    lanes.reset()


def begin(folder: str, seed: str, logs: list[str], life: int, readings: list[dict[str, list[int]]] | None) -> None:
    """`life` counts the attempt's processes. There are readings only in a replay."""
    link.escort = _Escort(life, f"{folder}/{logs[0]}")
    if readings is not None:
        os.environ["ROWCALL_FILE_LOG"] = f"r{folder}/{logs[1]}"
    if life or readings:
        clocks.begin(life, readings or [])
    link.escort.follow(readings is not None, seed)
