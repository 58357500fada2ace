"""The Spark Connect service, for one session. Public methods have the names of its calls."""

import re
from collections.abc import Iterator

import pyarrow as pa
import pyspark
from pyspark.sql.connect import proto
from pyspark.sql.connect.types import pyspark_types_to_proto_types
from pyspark.sql.types import StringType, StructField, StructType

from rowcall_worker.spark import errors, relations, show, sql, warehouse
from rowcall_worker.spark.settings import Settings

_COMMANDS = {
    "write_operation": "DataFrame.write",
    "write_operation_v2": "DataFrame.writeTo",
    "write_stream_operation_start": "DataFrame.writeStream",
    "create_dataframe_view": "a temporary view of a DataFrame",
    "register_function": "a Python UDF",
}
_BATCH_ROWS = 65_536


class Server:
    def __init__(self) -> None:
        self._settings = Settings()

    def ExecutePlan(self, request: proto.ExecutePlanRequest) -> Iterator[proto.ExecutePlanResponse]:
        session = request.session_id
        if request.plan.HasField("command"):
            self._settings.refuse_use_in(request.plan.command.sql_command.input.sql.query)
            response = proto.ExecutePlanResponse(session_id=session)
            response.sql_command_result.relation.CopyFrom(_run_command(request.plan.command))
            yield response
            return
        schema, table = _fetch(request.plan.root)
        yield proto.ExecutePlanResponse(session_id=session, schema=pyspark_types_to_proto_types(schema))
        # The client needs a batch even when there are no rows.
        for batch in table.to_batches(_BATCH_ROWS) or [pa.RecordBatch.from_pylist([], table.schema)]:
            stream = pa.BufferOutputStream()
            with pa.ipc.new_stream(stream, batch.schema) as writer:
                writer.write_batch(batch)
            response = proto.ExecutePlanResponse(session_id=session)
            response.arrow_batch.row_count = batch.num_rows
            response.arrow_batch.data = stream.getvalue().to_pybytes()
            yield response

    def AnalyzePlan(self, request: proto.AnalyzePlanRequest) -> proto.AnalyzePlanResponse:
        response = proto.AnalyzePlanResponse(session_id=request.session_id)
        kind = request.WhichOneof("analyze")
        if kind == "schema":
            schema = warehouse.schema(relations.translate(request.schema.plan.root).query)
            response.schema.schema.CopyFrom(pyspark_types_to_proto_types(schema))
        elif kind == "spark_version":
            response.spark_version.version = pyspark.__version__
        elif kind == "ddl_parse":
            raise errors.unsupported("a reader or a UDF with a schema given as text")
        else:
            raise errors.unsupported(f"the DataFrame operation {kind}")
        return response

    def Config(self, request: proto.ConfigRequest) -> proto.ConfigResponse:
        operation = request.operation
        kind = operation.WhichOneof("op_type")
        known = self._settings
        found: dict[str, str | None] = {}
        if kind == "set":
            for pair in operation.set.pairs:
                self._settings.set(pair.key, pair.value)
        elif kind == "unset":
            for key in operation.unset.keys:
                self._settings.unset(key)
        elif kind in ("get", "get_option"):
            found = {key: known.get(key) for key in getattr(operation, kind).keys}
            # The client asks for several at once only for its own use, and can do without.
            if kind == "get" and list(found.values()) == [None]:
                raise errors.exception(
                    "SQL_CONF_NOT_FOUND", f'The SQL config "{operation.get.keys[0]}" cannot be found.'
                )
        elif kind == "get_with_default":
            for pair in operation.get_with_default.pairs:
                found[pair.key] = known.get(pair.key, pair.value if pair.HasField("value") else None)
        elif kind == "get_all":
            found = {key: known.get(key) for key in known.names()}
        else:
            raise errors.unsupported(f"the spark.conf operation {kind}")
        pairs = [proto.KeyValue(key=key, value=value) for key, value in found.items()]
        return proto.ConfigResponse(session_id=request.session_id, pairs=pairs)

    def ReleaseSession(self, request: proto.ReleaseSessionRequest) -> proto.ReleaseSessionResponse:
        return proto.ReleaseSessionResponse(session_id=request.session_id)


def _run_command(command: proto.Command) -> proto.Relation:
    """As in Spark, a query is only checked, and any other statement runs at once and never again."""
    kind = str(command.WhichOneof("command_type"))
    if kind != "sql_command":
        raise errors.unsupported(_COMMANDS.get(kind, f"the Spark command {kind}"), "write it in spark.sql")
    statement = relations.translate(command.sql_command.input).query
    assert statement is not None
    if warehouse.describe(statement) is not None:
        return command.sql_command.input
    counts = warehouse.execute(statement)
    if counts is None:
        return proto.Relation(unknown=proto.Unknown())
    if counts:
        return proto.Relation(
            sql=proto.SQL(query="SELECT " + ", ".join(f"{n}L AS {name}" for name, n in counts.items()))
        )
    return proto.Relation(local_relation=proto.LocalRelation())


def _with_texts(relation: relations.Relation) -> sql.Sql | None:
    """Leaves to the warehouse the text of intervals, of variants and of timestamps in the session's zone."""
    columns = [] if relation.query is None else warehouse.describe(relation.query) or []
    has_timestamp = any(re.search(r"\bTIMESTAMP\b", kind) for _, kind in columns)
    kinds = (
        r"\b(INTERVAL|VARIANT|TIMESTAMP)\b"
        if has_timestamp and warehouse.time_zone() != "UTC"
        else r"\b(INTERVAL|VARIANT)\b"
    )
    if not any(re.search(kinds, kind) for _, kind in columns):
        return relation.query
    forms = {"VARIANT": "to_json({})"}
    items = [
        (forms.get(kind, "string({})") if re.search(kinds, kind) else "{}").format(f"c{index}")
        + f" AS {sql.name(name)}"
        for index, (name, kind) in enumerate(columns)
    ]
    names = ", ".join(f"c{index}" for index in range(len(columns)))
    return "SELECT ", sql.joined(items), relation.source(), f" AS shown({names})"


def _fetch(relation: proto.Relation) -> tuple[StructType, pa.Table]:
    if not relation.HasField("show_string"):
        return warehouse.fetch(relations.translate(relation).query)
    options = relation.show_string
    rows = max(options.num_rows, 0)
    _, table = warehouse.fetch(_with_texts(relations.translate(options.input).limited(min(rows + 1, 2**31 - 1))))
    text = show.render(table, rows, options.truncate, options.vertical)
    return StructType([StructField("show_string", StringType())]), pa.table({"show_string": [text]})
