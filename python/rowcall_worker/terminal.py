"""pdb, at the terminal of the command that started the run. src/tasks/debugger.cc has the other end."""

import functools
import io
import pdb
import sys
import traceback
from types import FrameType, TracebackType
from typing import Any

from rowcall_worker import failures, link


class _Terminal(io.StringIO):
    """Holds what pdb writes until it asks for a line."""

    is_at_breakpoint = False
    has_nobody = False

    def readline(self, size: int = -1, /) -> str:  # type: ignore[override]
        text, end, prompt = self.getvalue().encode(errors="backslashreplace").decode().rpartition("\n")
        self.truncate(self.seek(0))
        try:
            line = link.request("debug.ask", text=text + end, prompt=prompt, is_breakpoint=self.is_at_breakpoint)
        except RuntimeError:
            print("A debugger cannot stop inside a UDF, or in another process than the task's.", file=sys.stderr)
            return "continue\n"
        self.has_nobody = line is None
        return "continue\n" if line is None else f"{line}\n"

    def leave(self) -> None:
        try:
            link.request("debug.leave")
        except RuntimeError:  # It never had the terminal.
            return


class Debugger(pdb.Pdb):
    """It shows and steps through the user's code alone."""

    def __init__(self) -> None:
        self._terminal = _Terminal()
        self._files: set[str] = set()  # With a breakpoint. A wheel's may be among the libraries.
        super().__init__(stdin=self._terminal, stdout=self._terminal, nosigint=True, readrc=False)

    def stop_at(self, frame: FrameType, header: str | None) -> None:
        if self._terminal.has_nobody and self._terminal.is_at_breakpoint:
            return
        self._terminal.is_at_breakpoint = True
        self._files.add(frame.f_code.co_filename)
        if header is not None:
            self.message(header)
        self.set_trace(frame)

    def look_at(self, trace: TracebackType | None, heading: str) -> None:
        if all(failures.is_ours(frame.f_code.co_filename) for frame, _ in traceback.walk_tb(trace)):
            return
        sys.settrace(None)
        self._terminal.is_at_breakpoint = False
        self._terminal.write(heading)
        self.reset()
        self.interaction(None, trace)
        self._terminal.leave()

    def _is_shown(self, frame: FrameType) -> bool:
        return frame.f_code.co_filename in self._files or failures.is_users(frame.f_code.co_filename)

    def stop_here(self, frame: FrameType) -> bool:
        return bool(super().stop_here(frame)) and self._is_shown(frame)

    def get_stack(self, f: FrameType | None, t: Any) -> tuple[list[tuple[FrameType, int]], int]:
        stack = [entry for entry in super().get_stack(f, t)[0] if not failures.is_ours(entry[0].f_code.co_filename)]
        shown = [entry for entry in stack if self._is_shown(entry[0])] or stack
        return shown, len(shown) - 1

    def set_continue(self) -> None:
        self._terminal.leave()
        super().set_continue()

    def set_quit(self) -> None:
        self._terminal.leave()
        super().set_quit()


@functools.cache
def debugger() -> Debugger:
    return Debugger()
