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


class _Link:
    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self._lock = threading.Lock()
        self._received = bytearray()
        self._awaits_reply = False

    def exchange(self, message: dict[str, Any]) -> tuple[Any, list[bytearray]]:
        content = json.dumps(message, ensure_ascii=False).encode()
        with self._lock:
            if self._awaits_reply:  # A signal handler, such as a timeout's, raised during the last request.
                self._reply()
            self.send(content)
            self._awaits_reply = True
            *parts, last = self._reply()
        body = json.loads(last[1:])
        if last.startswith(b"F"):
            raise OwnerError(body)
        for part in parts:
            del part[0]
        return body, parts

    def send(self, content: bytes) -> None:
        unsent = memoryview(len(content).to_bytes(4, "little") + content)
        while unsent:
            unsent = unsent[os.write(self.descriptor, unsent) :]

    def _reply(self) -> list[bytearray]:
        frames = [self._frame()]
        while frames[-1].startswith(b"P"):
            frames.append(self._frame())
        self._awaits_reply = False
        return frames

    def _frame(self) -> bytearray:
        self._fill(4)
        end = 4 + int.from_bytes(self._received[:4], "little")
        self._fill(end)
        frame = self._received[4:end]
        del self._received[:end]
        return frame

    def _fill(self, size: int) -> None:
        while len(self._received) < size:
            block = os.read(self.descriptor, 65536)
            if not block:  # The attempt is over, and the group is being killed.
                os._exit(1)
            self._received += block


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


def exchange(kind: str, **fields: Any) -> tuple[Any, list[bytearray]]:
    """The answer and the parts that came before it. Any thread may call it."""
    if _link is None:
        raise RuntimeError("spark and dbutils work only in the task's own process; use threads, not multiprocessing")
    return _link.exchange({"kind": kind, **fields})


def request(kind: str, **fields: Any) -> Any:
    return exchange(kind, **fields)[0]
