"""What the owner must know of a DataFrame's request, and the names in it that the owner maps."""

from collections.abc import Callable
from typing import Any

from google.protobuf.message import Message

_WRITES = ("write_operation", "write_operation_v2", "merge_into_table_command", "write_stream_operation_start")
# Fields that hold a name, with the number of parts in one that includes its catalog.
_NAME_PARTS = {"table_name": 3, "target_table_name": 3, "db_name": 2, "catalog_name": 1}


def purpose(plan: Any) -> dict[str, Any]:
    """What it writes, or else the SQL from which the owner can tell."""
    command = plan.command.WhichOneof("command_type")
    statement = plan.command.sql_command.input
    if statement.HasField("with_relations"):
        statement = statement.with_relations.root
    creates = plan.root.catalog.WhichOneof("cat_type") in ("create_table", "create_external_table")
    # Delta's own commands are extensions.
    writes = creates or command in (*_WRITES, "extension")
    return {"target": _target_of(plan.command) if writes else None, "text": statement.sql.query}


def _target_of(command: Any) -> str:
    first, second = command.write_operation, command.write_operation_v2
    named = first.table.table_name or first.path or second.table_name
    return str(named or command.merge_into_table_command.target_table_name or "the target of a DataFrame")


def adapt(request: Message, ask: Callable[..., Any]) -> None:
    pending = [request]
    while pending:
        message = pending.pop()
        kind = message.DESCRIPTOR.name
        if kind == "SQL":
            values = {
                name: each.literal.string
                for name, each in message.named_arguments.items()
                if each.literal.HasField("string")
            }
            message.query = ask("adapt", text=message.query, values=values)
            continue
        for field, value in message.ListFields():
            if field.message_type is None:
                parts = (
                    3 if (kind, field.name) == ("NamedTable", "unparsed_identifier") else _NAME_PARTS.get(field.name)
                )
                if parts is not None:
                    setattr(message, field.name, ask("name", name=value, parts=parts))
            elif isinstance(value, Message):
                pending.append(value)
            elif not field.message_type.GetOptions().map_entry:
                pending.extend(value)
