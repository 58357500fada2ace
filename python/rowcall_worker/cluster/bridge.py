"""The one process through which the owner's SQL reaches every cluster. src/tasks/cluster_bridge.cc has the other end.

The owner hands over a socket for each call, and sends one request on it. The reply is framed as in `link`. The owner
ends its side of the socket to stop the call.
"""

import contextlib
import json
import os
import re
import socket
import threading
from typing import Any, NoReturn

import pyarrow as pa
import pyspark
from pyspark.sql.connect import proto
from pyspark.sql.connect.plan import CreateView, LocalRelation
from pyspark.sql.types import StructType

from rowcall_worker import link
from rowcall_worker.cluster import errors, heartbeats, rows
from rowcall_worker.cluster.channel import Builder, Target
from rowcall_worker.cluster.client import RETRIES_IN_FLIGHT, RETRIES_TO_CONNECT, Client

# For a server that has accepted the connection. A new one's first session loads much of Spark.
_ANSWER_SECONDS = 120


def serve() -> NoReturn:
    control = socket.socket(fileno=link.descriptor())
    control.sendall(bytes(4))  # An empty frame says that it listens.
    nowhere = os.open(os.devnull, os.O_WRONLY)  # From here on, nobody empties the pipes.
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    while True:
        byte, descriptors, *_ = socket.recv_fds(control, 1, 1)
        if not byte:
            os._exit(0)
        for descriptor in descriptors:
            threading.Thread(target=_attend, args=(socket.socket(fileno=descriptor),), daemon=True).start()


def _attend(owner: socket.socket) -> None:
    with owner, owner.makefile("rb") as reader, contextlib.suppress(OSError, ValueError):
        call = _Call(owner, json.loads(reader.read(int.from_bytes(reader.read(4), "little"))))
        work = threading.Thread(target=call.answer, daemon=True)
        work.start()
        with contextlib.suppress(OSError):
            reader.read(1)
        # An interrupt can overtake its statement, so it is repeated.
        while work.is_alive() and not call.is_answered:
            call.interrupt()
            work.join(0.25)
        work.join()


class _Call:
    def __init__(self, owner: socket.socket, request: dict[str, Any]) -> None:
        self._owner = owner
        self._request = request
        self.is_answered = False
        is_brief = request["verb"] in ("open", "release")
        self._client = Client(
            Builder(Target(**request["target"])), RETRIES_TO_CONNECT if is_brief else RETRIES_IN_FLIGHT
        )
        self._client._channel.deadline_seconds = _ANSWER_SECONDS if is_brief else None
        # With it, a server that has restarted refuses to go on in a new session of the same id.
        self._client._server_session_id = request.get("server_session_id") or None

    def answer(self) -> None:
        try:
            reply = b"A" + json.dumps(getattr(self, f"_{self._request['verb']}")()).encode()
        except Exception as error:
            problem = vars(error).get("rowcall_problem") or {"code": "INTERNAL_ERROR", "message": repr(error)}
            failure = {"hint": "", **problem, **_position_of(error), "is_in_doubt": errors.is_in_doubt(error)}
            reply = b"F" + json.dumps(failure).encode()
        self.is_answered = True
        with contextlib.suppress(OSError):
            self._send(reply)

    def interrupt(self) -> None:
        if self._client.last_operation:
            with contextlib.suppress(Exception):  # The statement then fails in the same way.
                self._client.interrupt_operation(self._client.last_operation)

    def _send(self, frame: bytes) -> None:
        self._owner.sendall(len(frame).to_bytes(4, "little") + frame)

    def _open(self) -> dict[str, Any]:
        version = str(self._client._analyze("spark_version").spark_version)
        ours = pyspark.__version__.partition(".")[0]
        if version.partition(".")[0] != ours:
            message = f"{self._client.target.warehouse} runs Spark {version}, and Rowcall needs Spark {ours}"
            raise errors.ClusterError("CLUSTER_VERSION_MISMATCH", message)
        for name, is_optional in (("optional_settings", True), ("settings", False)):
            if pairs := [proto.KeyValue(key=key, value=value) for key, value in self._request[name].items()]:
                change = proto.ConfigRequest.Set(pairs=pairs, silent=is_optional)
                self._client.config(proto.ConfigRequest.Operation(set=change))
        heartbeats.begin(self._client)
        return {"version": version, "server_session_id": self._client._server_session_id or ""}

    def _release(self) -> None:
        """Spark interrupts whatever the session still runs."""
        heartbeats.end(self._client.target.session_id)
        self._client.release_session()

    def _offer(self) -> None:
        """Makes lines of text the temporary view `rowcall_lines`."""
        plan = LocalRelation(pa.table({"line": pa.array(self._request["lines"], pa.string())}))
        view = CreateView(plan, "rowcall_lines", is_global=False, replace=True)
        self._client.execute_command(view.command(self._client))

    def _describe(self) -> list[list[str]]:
        return rows.columns(self._client.schema(proto.Plan(root=self._statement())))

    def _run(self) -> None:
        """The parts are the result's columns and then its batches, if it has one."""
        relation = self._statement()
        if not self._request["is_query"]:
            command = proto.Command(sql_command=proto.SqlCommand(input=relation))
            relation = self._client.execute_command(command)[1]["sql_command_result"]
            if relation.HasField("local_relation") and not pa.ipc.open_stream(relation.local_relation.data).schema:
                return
        if (limit := self._request["rows_max"]) is not None:
            relation = proto.Relation(limit=proto.Limit(input=relation, limit=limit))
        schema = StructType()
        for item in self._client.to_table_as_iterator(proto.Plan(root=relation), {}):
            if isinstance(item, StructType):
                schema = item
                self._send(b"P" + json.dumps(rows.columns(schema)).encode())
            else:
                for batch in item.to_batches():
                    self._send(b"P" + rows.encode(batch, schema))

    def _statement(self) -> proto.Relation:
        named = {name: _argument(each) for name, each in self._request["named"].items()}
        positional = [_argument(each) for each in self._request["positional"]]
        return proto.Relation(
            sql=proto.SQL(query=self._request["text"], named_arguments=named, pos_arguments=positional)
        )


def _argument(text: str | None) -> proto.Expression:
    value = proto.Expression()
    if text is None:
        value.literal.null.string.SetInParent()
    else:
        value.literal.string = text
    return value


def _position_of(error: Exception) -> dict[str, int]:
    """In the statement, from 1. Spark's analysis counts a line's characters from 0, and the rest of it from 1."""
    found = re.search(r"(?:; |== SQL \()line (\d+),? pos(ition)? (\d+)", str(error))
    return {"line": int(found[1]), "column": int(found[3]) + (found[2] is None)} if found else {}
