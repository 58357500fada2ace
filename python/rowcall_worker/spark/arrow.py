"""Puts together the Arrow batches that src/tasks/arrow_wire.cc took apart, in the types that Spark would send."""

import struct
from typing import Any

import pyarrow as pa
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

from rowcall_worker.spark import errors

_FORMATS = {
    "n": pa.null(),
    "b": pa.bool_(),
    "c": pa.int8(),
    "s": pa.int16(),
    "i": pa.int32(),
    "l": pa.int64(),
    "f": pa.float32(),
    "g": pa.float64(),
    "u": pa.string(),
    "z": pa.binary(),
    "tdD": pa.date32(),
}


def decode(layout: list[Any], batches: list[bytes], columns: StructType) -> pa.Table:
    schema = to_arrow_schema(columns)
    row = pa.struct(list(schema))
    return pa.Table.from_batches(
        [pa.RecordBatch.from_struct_array(_Reader(batch).array(layout, row)) for batch in batches], schema
    )


def _leaf_type(code: str) -> pa.DataType:
    if code.startswith("d:"):
        return pa.decimal128(*map(int, code[2:].split(",")[:2]))
    if code.startswith("tsu:"):
        return pa.timestamp("us", code[4:] or None)
    if code not in _FORMATS:
        raise errors.unsupported(f"a DataFrame column of the Arrow format '{code}'")
    return _FORMATS[code]


class _Reader:
    def __init__(self, batch: bytes) -> None:
        self._bytes = pa.py_buffer(batch)
        self._position = 0

    def array(self, layout: list[Any], wanted: pa.DataType) -> pa.Array:
        code, children = layout
        length, offset, count = self._number(), self._number(), self._number()
        buffers = [self._buffer() for _ in range(count)]
        arrays = [self.array(child, wanted.field(index).type) for index, child in enumerate(children)]
        if length == 0 or pa.types.is_null(wanted):
            return pa.nulls(length, wanted)
        if code.startswith("+"):
            return pa.Array.from_buffers(wanted, length, buffers, offset=offset, children=arrays)
        # Strings that are all empty have no bytes, but need their buffer.
        buffers[1:] = [pa.py_buffer(b"") if each is None else each for each in buffers[1:]]
        array = pa.Array.from_buffers(_leaf_type(code), length, buffers or [None], offset=offset)
        return array if array.type == wanted else array.cast(wanted)

    def _number(self) -> int:
        (number,) = struct.unpack_from("<q", self._bytes, self._position)
        self._position += 8
        return int(number)

    def _buffer(self) -> pa.Buffer | None:
        size = self._number()
        start = self._position + -self._position % 16
        self._position = start + size
        return self._bytes.slice(start, size) if size else None
