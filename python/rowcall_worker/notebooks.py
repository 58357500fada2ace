"""`dbutils.notebook`: ending this notebook, running another, and the context."""

import json
import math
import time
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from rowcall_worker import failures, link, places
from rowcall_worker.utility import Utility, text


class NotebookExit(BaseException):
    """Not an Exception, so that `except Exception` does not keep a notebook from ending."""

    def __init__(self, value: str) -> None:
        super().__init__(value)
        self.value = value


class WorkflowException(Exception):
    """A notebook that this one ran did not succeed."""


class _Option:
    """Scala's Option, as it looks from Python on Databricks."""

    def __init__(self, name: str, value: Any) -> None:
        self._name, self._value = name, value

    def get(self) -> Any:
        if self._value is None:
            raise LookupError(f"java.util.NoSuchElementException: None.get: the context has no {self._name}")
        return self._value

    value = get

    def getOrElse(self, default: Any) -> Any:
        return default if self._value is None else self._value

    def isDefined(self) -> bool:
        return self._value is not None

    nonEmpty = isDefined

    def isEmpty(self) -> bool:
        return self._value is None

    def toString(self) -> str:
        return "None" if self._value is None else f"Some({self._value})"

    __repr__ = toString


class _RunId(int):
    def id(self) -> int:
        return int(self)

    def toString(self) -> str:
        return f"RunId({int(self)})"

    __repr__ = toString


class _Tags:
    def __init__(self, tags: dict[str, str]) -> None:
        self._tags = tags

    def get(self, name: str) -> _Option:
        return _Option(f"tag '{name}'", self._tags.get(name))

    def apply(self, name: str) -> str:
        return str(self.get(name).get())

    def contains(self, name: str) -> bool:
        return name in self._tags

    def toString(self) -> str:
        return f"Map({', '.join(f'{name} -> {value}' for name, value in self._tags.items())})"

    __repr__ = toString


class _Context:
    def __init__(self) -> None:
        facts = link.request("notebook.context")
        path = facts["path"]
        self._path = path.removeprefix("/Workspace") if path and path.startswith("/Workspace/") else path
        self._url = facts["url"] or None
        self._run_id = facts["run_id"]
        self._tags = {
            "user": facts["user"],
            "jobId": str(facts["job_id"]),
            "jobName": facts["job_name"],
            "jobRunId": str(facts["job_run_id"]),
            "multitaskParentRunId": str(facts["job_run_id"]),
            "runId": str(self._run_id),
            "idInJob": str(self._run_id),
            "taskKey": facts["task_key"],
            "clusterId": "rowcall",
            "orgId": "0",
        }

    def tags(self) -> _Tags:
        return _Tags(self._tags)

    # Outside the server these raise, since code that went on with None might fall back to a real workspace.
    def apiUrl(self) -> _Option:
        return _Option("apiUrl", link.request("notebook.api")["url"])

    def apiToken(self) -> _Option:
        return _Option("apiToken", link.request("notebook.api")["token"])

    def toJson(self) -> str:
        run = {"id": self._run_id}
        extra = {"notebook_path": self._path, "api_url": self._url}
        return json.dumps({"rootRunId": run, "currentRunId": run, "tags": self._tags, "extraContext": extra})

    def safeToJson(self) -> str:
        run = str(self._run_id)
        extra = {"rootRunId": run, "currentRunId": run, "notebook_path": self._path, "api_url": self._url}
        return json.dumps({"attributes": self._tags | extra})

    def __getattr__(self, name: str) -> Callable[[], _Option]:
        if name.startswith("_"):
            raise AttributeError(name)
        values = self._tags | {
            "notebookPath": self._path,
            "userName": self._tags["user"],
            "workspaceId": self._tags["orgId"],
            "currentRunId": _RunId(self._run_id),
            "rootRunId": _RunId(self._run_id),
            "browserHostName": None,  # As in a job on Databricks.
            "notebookId": None,
        }
        if name not in values:
            raise failures.unsupported(f"the notebook context's {name}")
        return lambda: _Option(name, values[name])


class _EntryPoint(Utility):
    """Leads to the context: getDbutils().notebook().getContext()."""

    _name = "dbutils.notebook.entry_point"

    def getDbutils(self) -> "_EntryPoint":
        return self

    notebook = getDbutils

    def getContext(self) -> _Context:
        return _Context()

    def getCurrentBindings(self) -> dict[str, str]:
        return dict(link.request("widget.all"))


class Notebook(Utility):
    """Ends this notebook, or runs another."""

    _name = "dbutils.notebook"
    entry_point = _EntryPoint()

    def exit(self, value: object) -> NoReturn:
        """Ends the notebook with success, and this as its result."""
        raise NotebookExit(str(value).encode(errors="backslashreplace").decode())

    def run(self, path: str, timeout_seconds: int = 0, arguments: Mapping[str, object] | None = None) -> str | None:
        """Runs a notebook in a process and a session of its own, and gives its exit value. 0 is no timeout."""
        if not isinstance(timeout_seconds, int | float) or not 0 <= timeout_seconds < 2**31:
            raise ValueError(f"timeout_seconds must be a number of seconds, or 0 for none, not {timeout_seconds!r}")
        passed = {text(name, "an argument's name"): _argument(name, value) for name, value in (arguments or {}).items()}
        timeout_ms = math.ceil(timeout_seconds * 1000)
        number = link.request("notebook.start", path=text(path, "path"), arguments=passed, timeout_ms=timeout_ms)
        # Asked again and again, since waiting for the answer would keep other threads from the link.
        started = time.monotonic()
        try:
            while (ending := link.request("notebook.poll", number=number)) is None:
                time.sleep(min(0.002 + (time.monotonic() - started) / 20, 0.2))
        except BaseException:
            link.request("notebook.stop", number=number)
            raise
        places.follow_mounts(places.current_mounts())  # Making them is a common job for such a notebook.
        places.follow_volumes()
        if "result" in ending:
            return None if ending["result"] is None else str(ending["result"])
        cause = f"it took more than {timeout_seconds} s" if ending["state"] == "TIMEDOUT" else ending["message"]
        raise WorkflowException(f"NotebookExecutionException: {ending['state']}: {path}: {cause}")


def _argument(name: str, value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return str(value) if isinstance(value, int | float) else text(value, f"the argument '{name}'")
