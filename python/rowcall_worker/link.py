"""The worker's socket to its owner. src/tasks/python_process.cc has the other end.

A frame is four bytes of length and then its content. A request is a JSON object. Its reply is any number of parts
(P) and then an answer (A) or a failure (F), told apart by their first byte.
"""

import json
import os
import threading
from typing import Any


class OwnerError(Exception):
    """The owner could not do what was asked. The text is its message."""

    def __init__(self, problem: dict[str, str]) -> None:
        super().__init__(problem["message"])
        self.rowcall_problem = problem  # code, message, hint, excerpt and caret.

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.rowcall_problem,)


class _Exchange:
    """A request and its reply. A signal handler may raise at any point of `complete`, which can then be called again.

    Python runs handlers only between its own instructions, so `map` makes one step of moving bytes and noting it.
    """

    def __init__(self, descriptor: int, content: bytes) -> None:
        self._descriptor = descriptor
        self._request = memoryview(len(content).to_bytes(4, "little") + content)
        self._written: list[int] = []
        self._received = bytearray()

    def complete(self) -> list[tuple[bytes, bytes]]:
        """Each frame's first byte, and the rest of it."""
        while unsent := self._request[sum(self._written) :]:
            self._written.extend(map(os.write, [self._descriptor], [unsent]))
        frames: list[tuple[bytes, bytes]] = []
        end = 0
        while not frames or frames[-1][0] == b"P":
            start = end + 4
            end = start + int.from_bytes(self._read(end, start), "little")
            frames.append((self._read(start, start + 1), self._read(start + 1, end)))
        return frames

    def _read(self, start: int, end: int) -> bytes:
        while (size := len(self._received)) < end:
            any(map(self._received.extend, map(os.read, [self._descriptor], [65536])))
            if len(self._received) == size:  # The attempt is over, and the group is being killed.
                os._exit(1)
        return bytes(self._received[start:end])


class _Link:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._lock = threading.Lock()
        self._unfinished: _Exchange | None = None

    def exchange(self, message: dict[str, Any]) -> tuple[Any, list[bytes]]:
        content = json.dumps(message, ensure_ascii=False).encode()
        with self._lock:
            if self._unfinished is not None:  # A signal handler, such as a timeout's, raised during it.
                self._unfinished.complete()
            self._unfinished = _Exchange(self.descriptor, content)
            *parts, (kind, body) = self._unfinished.complete()
            self._unfinished = None
        if kind == b"F":
            raise OwnerError(json.loads(body))
        return json.loads(body), [part for _, part in parts]


_link: _Link | None = None


def connect(descriptor: int) -> None:
    global _link
    _link = _Link(descriptor)
    os.register_at_fork(after_in_child=_disconnect)


def _disconnect() -> None:
    global _link
    if _link is not None:
        os.close(_link.descriptor)
    _link = None


def is_connected() -> bool:
    return _link is not None


def exchange(kind: str, **fields: Any) -> tuple[Any, list[bytes]]:
    """The answer and the parts that came before it. Any thread may call it."""
    if _link is None:
        raise RuntimeError("spark and dbutils work only in the task's own process; use threads, not multiprocessing")
    return _link.exchange({"kind": kind, **fields})


def request(kind: str, **fields: Any) -> Any:
    return exchange(kind, **fields)[0]
