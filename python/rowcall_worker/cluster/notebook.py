"""A task's `spark` on a cluster. It joins the Spark session that the owner holds for the attempt's SQL cells."""

import base64
import contextlib
import itertools
import time
from collections.abc import Iterator
from typing import Any

from google._upb import _message
from pyspark.errors import StreamingQueryException
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.session import SparkSession
from pyspark.sql.connect.streaming.query import StreamingQuery
from pyspark.sql.types import StructType

from rowcall_worker import link
from rowcall_worker.cluster import errors, plans, rows
from rowcall_worker.cluster.channel import Builder, Target
from rowcall_worker.cluster.client import Client, forget_at_exit
from rowcall_worker.spark import context

_unwatched: dict[str, StreamingQuery] = {}  # The streams of whose failure the code would not know.


def _ask(verb: str, **fields: Any) -> Any:
    try:
        return link.request(f"cluster.{verb}", **fields)
    except link.OwnerError as error:
        problem = error.rowcall_problem
    raise errors.ClusterError(problem["code"], problem["message"], problem["hint"])


class _TaskClient(Client):
    """Takes its turn for each statement from the owner, which keeps the warehouse's limit and the record of writes."""

    def __init__(self, target: Target) -> None:
        super().__init__(Builder(target, self._prepare))

    def _prepare(self, request: Any) -> None:
        if self._server_session_id is None:
            self._server_session_id = _ask("open")
        if hasattr(request, "DESCRIPTOR"):  # Not an upload's stream.
            plans.adapt(request, _ask)

    @contextlib.contextmanager
    def _turn(self, plan: Any) -> Iterator[None]:
        while (ticket := _ask("begin", **plans.purpose(plan))) is None:
            time.sleep(0.02)  # The owner cannot wait, since another thread must get through to end its turn.
        try:
            yield
        except BaseException as error:
            cause = vars(error).get("rowcall_problem", {}).get("message", type(error).__name__)
            _ask("end", ticket=ticket, doubt=cause if errors.is_in_doubt(error) else None)
            raise
        _ask("end", ticket=ticket, doubt=None)

    def _execute(self, req: Any) -> None:
        with self._turn(req.plan):
            super()._execute(req)

    def _execute_and_fetch(self, req: Any, *others: Any, **options: Any) -> Any:
        with self._turn(req.plan):
            return super()._execute_and_fetch(req, *others, **options)

    def execute_command(self, command: Any, observations: Any = None) -> Any:
        asked = command.streaming_query_command
        if asked.WhichOneof("command") == "exception":
            _unwatched.pop(asked.query_id.run_id, None)
        try:
            result = super().execute_command(command, observations)
        except StreamingQueryException:
            _unwatched.pop(asked.query_id.run_id, None)
            raise
        if started := result[1].get("write_stream_operation_start_result"):
            _unwatched[started.query_id.run_id] = StreamingQuery(
                session(), started.query_id.id, started.query_id.run_id
            )
        return result

    def to_table_as_iterator(self, plan: Any, observations: Any) -> Iterator[Any]:
        """Its turn ends with its first rows. The code that reads them may itself wait for a turn, or never read on."""
        items = super().to_table_as_iterator(plan, observations)
        with self._turn(plan):
            first = list(itertools.islice(items, 2))  # The schema, and a batch.
        yield from first
        yield from items


def session() -> SparkSession:
    with SparkSession._lock:
        current = SparkSession._get_default_session()
        if current is None:
            target = Target(**_ask("target"))
            current = SparkSession(Builder(target))  # type: ignore[arg-type]
            forget_at_exit(current.client)
            current._client = _TaskClient(target)
            current.release_session_on_close = False  # SQL cells may follow `spark.stop()`.
            SparkSession._set_default_and_active_session(current)
        return current


def end_streams(stops: bool) -> None:
    """At the task's end. If it has failed, the end of its session stops them."""
    for query in [] if stops else list(_unwatched.values()):
        query.awaitTermination()


def display(frame: DataFrame) -> None:
    room = _ask("room")
    client = frame.sparkSession.client
    plan: Any = frame.limit(room["rows"] + 1)._plan
    schema, batches, size, is_cut = StructType(), [], 0, False
    with contextlib.closing(client.to_table_as_iterator(plan.to_proto(client), plan.observations)) as items:  # type: ignore[type-var]
        for item in items:
            if isinstance(item, StructType):
                schema = item
            elif is_cut := size > 2 * room["bytes"]:  # The owner finds the exact row; this only bounds the memory.
                break
            else:
                batches += [base64.b64encode(rows.encode(batch, schema)).decode() for batch in item.to_batches()]
                size += item.nbytes
    _ask("show", columns=rows.columns(schema), batches=batches, is_cut=is_cut)


_message.SetAllowOversizeProtos(True)  # Otherwise a plan of about fifty steps is too deep.
DataFrame.display = display  # type: ignore[attr-defined]
context.install()
