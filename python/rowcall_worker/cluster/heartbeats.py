"""Keeps sessions open while their tasks do other work. Spark closes one that it has not heard of for an hour."""

import contextlib
import re
import threading

from rowcall_worker.cluster.client import Client

_TIMEOUT = "spark.connect.session.manager.defaultSessionTimeout"
_UNIT_SECONDS = {"": 0.001, "ms": 0.001, "s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
_LONGEST_PAUSE_SECONDS = 120.0

_ends: dict[str, threading.Event] = {}  # By session id.


def begin(client: Client) -> None:
    end = _ends[client.target.session_id] = threading.Event()
    threading.Thread(target=_beat, args=(client, end), daemon=True).start()


def end(session_id: str) -> None:
    _ends.pop(session_id, threading.Event()).set()


def _beat(client: Client, end: threading.Event) -> None:
    pause = 1.0  # Most sessions are over by then, and never ask.
    while not end.wait(pause):
        with contextlib.suppress(Exception):  # The session's next statement reports it.
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            [timeout] = client.get_config_with_defaults((_TIMEOUT, None))
            if found := re.fullmatch(r"(\d+) *([a-z]*)", str(timeout).lower()):
                pause = min(max(int(found[1]) * _UNIT_SECONDS[found[2]] / 4, 0.5), _LONGEST_PAUSE_SECONDS)
