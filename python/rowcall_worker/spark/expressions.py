"""Connect expressions as SQL. Functions go by name, so the SQL front end is their only implementation."""

import datetime
import decimal
import re
from collections.abc import Iterable
from typing import Any

from pyspark.sql.connect import proto
from pyspark.sql.connect.types import proto_schema_to_pyspark_data_type

from rowcall_worker.spark import errors, sql, types, warehouse
from rowcall_worker.spark.sql import Sql, Value

_INFIX = {"+", "-", "*", "/", "%", "==", "<", "<=", ">", ">=", "<=>", "&", "|", "^", "and", "or"}
_PATTERNS = ("like", "ilike", "rlike")
_SUFFIXES = {"isnull": " IS NULL", "isnotnull": " IS NOT NULL"}
_PLAIN_LITERALS = {
    "boolean": "BOOLEAN",
    "byte": "TINYINT",
    "short": "SMALLINT",
    "integer": "INT",
    "long": "BIGINT",
    "float": "FLOAT",
    "double": "DOUBLE",
    "string": "STRING",
}
_NAME_PART = r"`(?:[^`]|``)*`|[^`.]+"
_EPOCH = datetime.datetime(1970, 1, 1)


def value_of(expression: proto.Expression, is_argument: bool = True) -> Value:
    """A literal, for binding."""
    if not expression.HasField("literal"):
        raise errors.unsupported("a list or a Column as a value in spark.sql's args")
    literal = expression.literal
    kind = str(literal.WhichOneof("literal_type"))
    content = getattr(literal, kind)
    if kind in _PLAIN_LITERALS:
        return Value(str(content), _PLAIN_LITERALS[kind])
    if kind == "null":
        return Value(None, types.to_sql(proto_schema_to_pyspark_data_type(content)))
    if kind == "decimal":
        # Spark types one of spark.sql's args by its digits alone, and gives `lit` at least the stated precision.
        text = format(decimal.Decimal(content.value), "f")
        whole, _, fraction = text.lstrip("-0").partition(".")
        precision = max(len(whole + fraction), 1 if is_argument else content.precision)
        return Value(text, f"DECIMAL({precision},{len(fraction)})")
    if kind == "date":
        return Value(str((_EPOCH + datetime.timedelta(days=content)).date()), "DATE")
    if kind in ("timestamp", "timestamp_ntz"):
        zone = "Z" if kind == "timestamp" else ""
        return Value(f"{_EPOCH + datetime.timedelta(microseconds=content)}{zone}", kind.upper())
    if kind == "day_time_interval":
        span = datetime.timedelta(microseconds=abs(content))
        return Value(f"{'-' if content < 0 else ''}{span.days} {(_EPOCH + span).time()}", "INTERVAL DAY TO SECOND")
    raise errors.unsupported(f"a Python value of Spark's type {kind}")


def _column(identifier: str) -> str:
    if not re.fullmatch(rf"(?:{_NAME_PART})(?:\.(?:{_NAME_PART}))*", identifier):
        raise errors.exception("INVALID_ATTRIBUTE_NAME_SYNTAX", f"Syntax error in the attribute name: {identifier}")
    return ".".join(part if part.startswith("`") else sql.name(part) for part in re.findall(_NAME_PART, identifier))


class Expressions:
    """Translates the expressions over one input. A method named after a kind of expression handles that kind."""

    def __init__(self, frames: frozenset[int]) -> None:
        self._frames = frames  # The DataFrames whose column names mean the same in the input.

    def translate(self, expression: proto.Expression) -> Sql:
        kind = str(expression.WhichOneof("expr_type"))
        if kind == "literal":
            return value_of(expression, is_argument=False)
        handler = getattr(self, f"_{kind}", None)
        if handler is None:
            what = "a Python UDF" if "user_defined" in kind else f"the DataFrame expression '{kind}'"
            raise errors.unsupported(what, "write it in spark.sql")
        result: Sql = handler(getattr(expression, kind))
        return result

    def select_list(self, expressions: Iterable[proto.Expression]) -> Sql:
        return sql.joined(map(self._selected, expressions))

    def _selected(self, expression: proto.Expression) -> Sql:
        if expression.HasField("expression_string"):  # It may have an alias, so it gets no parentheses.
            return sql.Written(warehouse.enclosable(expression.expression_string.expression))
        if not expression.HasField("alias"):
            return self.translate(expression)
        if len(expression.alias.name) > 1 or expression.alias.metadata:
            raise errors.unsupported("an alias with several names or with metadata")
        return self.translate(expression.alias.expr), " AS ", sql.name(expression.alias.name[0])

    def _alias(self, alias: Any) -> Sql:
        # Inside a call such as struct, it would name a field.
        raise errors.unsupported("an alias inside an expression", "put the alias last")

    def _check_frame(self, reference: Any) -> None:
        if reference.HasField("plan_id") and reference.plan_id not in self._frames:
            raise errors.unsupported("a column taken from an earlier or another DataFrame", "name it with col()")

    def _unresolved_attribute(self, attribute: Any) -> Sql:
        self._check_frame(attribute)
        return _column(attribute.unparsed_identifier)

    def _unresolved_star(self, star: Any) -> Sql:
        self._check_frame(star)
        return _column(star.unparsed_target.removesuffix(".*")) + ".*" if star.unparsed_target else "*"

    def _expression_string(self, written: Any) -> Sql:
        return "(", sql.Written(warehouse.enclosable(written.expression)), ")"

    def _cast(self, cast: Any) -> Sql:
        target: Sql
        if cast.HasField("type"):
            target = types.to_sql(proto_schema_to_pyspark_data_type(cast.type))
        else:
            target = sql.Written(warehouse.enclosable(cast.type_str))
        function = "TRY_CAST(" if cast.eval_mode == cast.EVAL_MODE_TRY else "CAST("
        return function, self.translate(cast.expr), " AS ", target, ")"

    def _unresolved_function(self, call: Any) -> Sql:
        name = call.function_name.lower()
        arguments = [self.translate(argument) for argument in call.arguments]
        if name in _INFIX or (name in _PATTERNS and len(arguments) == 2):
            return "(", sql.joined(arguments, f" {name} "), ")"
        if name in _SUFFIXES:
            return "(", arguments[0], _SUFFIXES[name], ")"
        if name == "not":
            return "(NOT ", arguments[0], ")"
        if name == "in":
            return ("(", arguments[0], " IN (", sql.joined(arguments[1:]), "))") if arguments[1:] else "false"
        if name == "when":
            branches = [
                (" WHEN ", test, " THEN ", then) for test, then in zip(arguments[::2], arguments[1::2], strict=False)
            ]
            return "CASE", *branches, (" ELSE ", arguments[-1]) if len(arguments) % 2 else "", " END"
        return sql.name(name), "(DISTINCT " if call.is_distinct else "(", sql.joined(arguments), ")"

    def sort_key(self, order: Any) -> Sql:
        direction = " DESC" if order.direction == order.SORT_DIRECTION_DESCENDING else " ASC"
        nulls = " NULLS LAST" if order.null_ordering == order.SORT_NULLS_LAST else " NULLS FIRST"
        is_position = order.child.literal.HasField("integer")  # As in Spark's SQL.
        return str(order.child.literal.integer) if is_position else self.translate(order.child), direction, nulls
