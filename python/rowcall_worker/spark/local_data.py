"""Rows from Python, such as those of `createDataFrame`, as unlisted temporary tables of the SQL session."""

import hashlib
import json
import threading
import weakref
from typing import Any

import pyarrow as pa
from pyspark.sql.connect.plan import LocalRelation
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from rowcall_worker.spark import arrow, errors, sql, types, warehouse

_BATCH_ROWS = 65_536
_NAME_KEY = b"rowcall.table"


class _Table:
    """The session keeps the rows while this lives, and for as long as a DataFrame's view reads them."""

    def __init__(self, name: str) -> None:
        self.name = name


_lock = threading.Lock()
_sent: set[str] = set()
_in_use: "weakref.WeakValueDictionary[str, _Table]" = weakref.WeakValueDictionary()
_kept: set[_Table] = set()


def query(table: pa.Table, schema: StructType) -> sql.Sql:
    """The table's columns by position, and its rows in order."""
    name = (table.schema.metadata or {}).get(_NAME_KEY, b"").decode()
    if not name:
        _kept.add(sent := _send(table, schema))
        name = sent.name
    return f"SELECT * FROM {sql.name(name)}"


def hand_over(relation: LocalRelation, *chunk_limits: int) -> LocalRelation:
    """Takes the place of the client's upload of large local data. Each later plan carries only a name."""
    table: Any = relation._table
    if table.num_columns == 0:
        return relation
    if relation._schema is None:
        schema = from_arrow_schema(table.schema, prefer_timestamp_ntz=True)
    else:
        schema = StructType.fromJson(json.loads(relation._schema))
    sent = _send(table, schema)
    named = LocalRelation(
        pa.Table.from_batches([], table.schema.with_metadata({_NAME_KEY: sent.name})), relation._schema
    )
    vars(named)["rowcall_table"] = sent
    return named


def registered(table: pa.Table, schema: StructType) -> tuple[sql.Sql, object]:
    """A query of the rows, and what keeps them for as long as it lives."""
    sent = _send(table, schema)
    return f"SELECT * FROM {sql.name(sent.name)}", sent


def keep_all() -> None:
    """For when something other than a DataFrame's own plan may come to hold their names."""
    _kept.update(_in_use.values())


def forget_session() -> None:
    _sent.clear()
    _kept.clear()


def _send(table: pa.Table, schema: StructType) -> _Table:
    if any(part == StructType() for part in types.parts(schema)):
        raise errors.unsupported("a struct without fields")
    kinds = [types.to_sql(field.dataType) for field in schema]
    frames = [arrow.encode(batch.to_struct_array(), schema) for batch in table.to_batches(_BATCH_ROWS)]
    digest = hashlib.sha256(json.dumps(kinds).encode())
    for frame in frames:
        for piece in frame:
            digest.update(piece)
    name = f"__rowcall_rows_{digest.hexdigest()[:32]}"
    with _lock:
        sent = _in_use.setdefault(name, _Table(name))
        for unused in _sent - set(_in_use):
            _sent.remove(unused)
            warehouse.register("no_longer", name=unused)
        if name not in _sent:
            warehouse.register("rows", frames, name=name, types=kinds, batches=len(frames))
            _sent.add(name)
    return sent
