"""Arrow arrays to and from the bytes that src/warehouse/arrow_wire.h describes, in the types that Spark would send."""

import struct
from typing import Any

import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.pandas.types import _deduplicate_field_names, is_variant, to_arrow_type

from rowcall_worker import link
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
_ALIGNMENT = 16


def type_of(kind: types.DataType) -> pa.DataType:
    """As Spark sends it, with a number after each name that a struct repeats."""
    return to_arrow_type(_deduplicate_field_names(kind))


def schema_of(columns: types.StructType) -> pa.Schema:
    return pa.schema([(column.name, type_of(column.dataType)) for column in columns])


def decode(layout: list[Any], batch: bytes | bytearray, wanted: pa.DataType) -> pa.Array:
    """The array keeps using the batch's memory."""
    return _Reader(batch).array(layout, wanted)


def encode(array: pa.Array, kind: types.DataType) -> link.Frame:
    """Converts the values to the type, and matches a struct's fields by position."""
    writer = _Writer()
    writer.array(pa.concat_arrays([array]), kind)  # The copy has no offsets, and nothing that a slice left out.
    return writer.pieces


def _leaf_type(code: str) -> pa.DataType:
    if code.startswith("d:"):
        return pa.decimal128(*map(int, code[2:].split(",")[:2]))
    if code.startswith("tsu:"):
        return pa.timestamp("us", code[4:] or None)
    if code not in _FORMATS:
        raise errors.unsupported(f"a DataFrame column of the Arrow format '{code}'")
    return _FORMATS[code]


def _variants(texts: pa.Array, wanted: pa.DataType) -> pa.Array:
    """The warehouse holds a variant as JSON."""
    values = [None if text is None else vars(types.VariantVal.parseJson(text)) for text in texts.to_pylist()]
    return pa.array(values, wanted)


def _variant_texts(variants: pa.Array) -> pa.Array:
    return pa.array([each and types.VariantVal(**each).toJson() for each in variants.to_pylist()], pa.string())


class _Reader:
    def __init__(self, batch: bytes | bytearray) -> None:
        self._bytes = pa.py_buffer(batch)
        self._position = 0

    def array(self, layout: list[Any], wanted: pa.DataType) -> pa.Array:
        code, children = layout
        length, count = self._number(), self._number()
        buffers = [self._buffer() for _ in range(count)]
        arrays = [self.array(child, wanted.field(index).type) for index, child in enumerate(children)]
        if length == 0 or pa.types.is_null(wanted):
            return pa.nulls(length, wanted)
        if code.startswith("+"):
            return pa.Array.from_buffers(wanted, length, buffers, children=arrays)
        # Strings that are all empty have no bytes, but need their buffer.
        buffers[1:] = [pa.py_buffer(b"") if each is None else each for each in buffers[1:]]
        array = pa.Array.from_buffers(_leaf_type(code), length, buffers or [None])
        if array.type == wanted:
            return array
        return _variants(array, wanted) if pa.types.is_struct(wanted) and is_variant(wanted) else array.cast(wanted)

    def _number(self) -> int:
        (number,) = struct.unpack_from("<q", self._bytes, self._position)
        self._position += 8
        return int(number)

    def _buffer(self) -> pa.Buffer | None:
        size = self._number()
        start = self._position + -self._position % _ALIGNMENT
        self._position = start + size
        return self._bytes.slice(start, size) if size else None


class _Writer:
    def __init__(self) -> None:
        self.pieces: list[bytes | memoryview] = []
        self._size = 0

    def array(self, array: pa.Array, kind: types.DataType) -> None:
        if pa.types.is_null(array.type):
            array = pa.nulls(len(array), to_arrow_type(kind))
        if isinstance(kind, types.StructType):
            self._node(array, 1)
            for index, field in enumerate(kind):
                self.array(array.field(index) if array.type.num_fields else pa.nulls(len(array)), field.dataType)
        elif isinstance(kind, types.MapType):
            self._node(array, 2)
            self.array(array.values, types.StructType().add("key", kind.keyType).add("value", kind.valueType))
        elif isinstance(kind, types.ArrayType):
            if not pa.types.is_list(array.type):  # A large list, or one of a fixed size.
                array = array.cast(pa.list_(array.type.value_field))
            self._node(array, 2)
            self.array(array.values, kind.elementType)
        elif isinstance(kind, types.NullType):
            self._node(array, 0)
        else:
            array = _variant_texts(array) if isinstance(kind, types.VariantType) else array.cast(to_arrow_type(kind))
            array.validate(full=True)  # Strings are UTF-8, and decimals have no more digits than their type.
            self._node(array, array.type.num_buffers)

    def _node(self, array: pa.Array, count: int) -> None:
        assert array.offset == 0
        self._add(struct.pack("<qq", len(array), count))
        for buffer in array.buffers()[:count]:
            content = memoryview(b"" if buffer is None else buffer)
            self._add(struct.pack("<q", len(content)))
            self._add(bytes(-self._size % _ALIGNMENT))
            self._add(content)

    def _add(self, piece: bytes | memoryview) -> None:
        self.pieces.append(piece)
        self._size += len(piece)
