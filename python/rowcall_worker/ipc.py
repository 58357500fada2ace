"""Arrow IPC streams for the owner. src/warehouse/arrow_wire.h has the other end, which knows columns by position."""

import pyarrow as pa


def stream_of(batch: pa.RecordBatch) -> list[memoryview]:
    return [memoryview(batch.schema.serialize()), memoryview(batch.serialize())]


def children_of(array: pa.Array) -> list[pa.Array]:
    if pa.types.is_struct(array.type):
        return [array.field(index) for index in range(array.type.num_fields)]
    return [array.values]


def with_children(array: pa.Array, children: list[pa.Array], layout: pa.DataType | None = None) -> pa.Array:
    """A struct, list or map that is no slice, with other children. Unless a type is given, a map becomes a list."""
    assert array.offset == 0
    if layout is None and pa.types.is_struct(array.type):
        layout = pa.struct([(str(index), child.type) for index, child in enumerate(children)])
    elif layout is None:
        layout = pa.list_(children[0].type)
    return pa.Array.from_buffers(layout, len(array), array.buffers()[: layout.num_buffers], children=children)
