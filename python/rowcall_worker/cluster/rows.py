"""Spark's Arrow batches, as src/tasks/cluster/rows.cc reads them."""

import struct

import pyarrow as pa
from pyspark.sql import types

from rowcall_worker import ipc
from rowcall_worker.failures import TaskError


def columns(schema: types.StructType) -> list[list[str]]:
    return [[field.name, _type_text(field.dataType)] for field in schema]


def encode(batch: pa.RecordBatch, schema: types.StructType) -> bytes:
    layout = pa.struct(batch.schema)
    if "month_interval" in str(layout):  # pyarrow has no class for such an array, so it could not be taken out.
        batch = pa.ipc.read_record_batch(batch.serialize(), pa.schema(list(_months_as_numbers(layout))))
    return b"".join(ipc.stream_of(pa.RecordBatch.from_struct_array(_plain(batch.to_struct_array(), schema))))


def _type_text(kind: types.DataType) -> str:
    if isinstance(kind, types.UserDefinedType):
        return _type_text(kind.sqlType())
    if isinstance(kind, types.ArrayType):
        return f"ARRAY<{_type_text(kind.elementType)}>"
    if isinstance(kind, types.MapType):
        return f"MAP<{_type_text(kind.keyType)}, {_type_text(kind.valueType)}>"
    if isinstance(kind, types.StructType):
        fields = (f"`{name.replace('`', '``')}`: {text}" for name, text in columns(kind))
        return f"STRUCT<{', '.join(fields)}>"
    if isinstance(kind, (types.StringType, types.CharType, types.VarcharType)):
        return "STRING"
    if kind.typeName() in ("time", "geometry", "geography"):
        message = f"a result column of type {kind.simpleString()} is not supported"
        raise TaskError("UNSUPPORTED_FEATURE", message, "cast it to STRING")
    return kind.simpleString()


def _months_as_numbers(layout: pa.DataType) -> pa.DataType:
    fields = [layout.field(at) for at in range(layout.num_fields)]
    fields = [field.with_type(_months_as_numbers(field.type)) for field in fields]
    if pa.types.is_struct(layout):
        return pa.struct(fields)
    if pa.types.is_map(layout):
        return pa.map_(*fields[0].type)
    if pa.types.is_list(layout):
        return pa.list_(fields[0])
    return pa.int32() if str(layout) == "month_interval" else layout


def _plain(array: pa.Array, kind: types.DataType) -> pa.Array:
    """With variants as JSON text, intervals as the warehouse packs them, and 32 bits for each offset."""
    if isinstance(kind, types.UserDefinedType):
        kind = kind.sqlType()
    if isinstance(kind, types.VariantType):
        texts = [each and types.VariantVal(each["value"], each["metadata"]).toJson() for each in array.to_pylist()]
        return pa.array(texts, pa.string())
    if pa.types.is_interval(array.type):
        spans = array.to_pylist()
        packed = [it and struct.pack("<qii", it.nanoseconds // 1000, it.days, it.months) for it in spans]
        return pa.array(packed, pa.binary(16))
    if "variant" not in _type_text(kind) and not any(part in str(array.type) for part in ("large_", "month_day")):
        return array
    if isinstance(kind, types.StructType):
        kinds = [field.dataType for field in kind]
    elif isinstance(kind, types.ArrayType):
        kinds = [kind.elementType]
    elif isinstance(kind, types.MapType):
        kinds = [types.StructType().add("key", kind.keyType).add("value", kind.valueType)]
    else:
        return array.cast(pa.string() if pa.types.is_large_string(array.type) else pa.binary())
    return ipc.with_children(array, list(map(_plain, ipc.children_of(array), kinds)))
