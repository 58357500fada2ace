"""Connect relations as SQL. To support another kind, add a function to `_HANDLERS`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from pyspark.sql.connect import proto

from rowcall_worker.spark import errors, sql, warehouse
from rowcall_worker.spark.expressions import Expressions, value_of
from rowcall_worker.spark.sql import Sql, Value

# The methods behind the kinds of relation whose own names would not tell the user.
_METHODS = {
    "to_df": "toDF",
    "with_columns": "withColumn",
    "with_columns_renamed": "withColumnRenamed",
    "set_op": "union, intersect or subtract",
    "subquery_alias": "alias",
    "deduplicate": "distinct or dropDuplicates",
    "with_relations": "sql with a DataFrame as an argument",
    "catalog": "spark.catalog",
}


@dataclass(frozen=True)
class Relation:
    query: Sql | None  # None for the result of a statement that is no query.
    table: Sql | None = None  # What FROM can name directly, which keeps the table's name in scope.
    frames: frozenset[int] = frozenset()  # The DataFrames whose column names mean the same here.

    def source(self) -> Sql:
        if self.table is not None:
            return " FROM ", self.table
        query = "SELECT 1 WHERE false" if self.query is None else self.query
        if isinstance(query, sql.Written):
            query = replace(query, text=warehouse.enclosable(query.text))
        return " FROM (", query, ")"

    def expressions(self) -> Expressions:
        return Expressions(self.frames)

    def with_clause(self, *clause: Sql) -> "Relation":
        return self if self.query is None else Relation(("SELECT *", self.source(), clause), frames=self.frames)

    def limited(self, rows: int) -> "Relation":
        return self.with_clause(f" LIMIT {rows}")


def translate(relation: proto.Relation) -> Relation:
    kind = str(relation.WhichOneof("rel_type"))
    if relation.HasField("local_relation") and relation.local_relation.ByteSize() == 0:
        return Relation(None)
    if kind == "unknown":
        raise errors.unsupported("reading the result of a script or EXECUTE IMMEDIATE", "write it to a table or view")
    if kind not in _HANDLERS:
        raise errors.unsupported(f"the DataFrame operation {_METHODS.get(kind, kind)}", "write it in spark.sql")
    result = _HANDLERS[kind](getattr(relation, kind))
    return replace(result, frames=result.frames | {relation.common.plan_id})


def _sql(statement: Any) -> Relation:
    named = {name: value_of(value) for name, value in statement.named_arguments.items()}
    return Relation(sql.Written(statement.query, named, tuple(map(value_of, statement.pos_arguments))))


def _of_table(*table: Sql) -> Relation:
    return Relation(("SELECT * FROM ", table), table)


def _read(read: Any) -> Relation:
    if read.is_streaming:
        raise errors.unsupported("spark.readStream")
    if not read.HasField("named_table") or read.named_table.options:
        raise errors.unsupported("spark.read with files, formats or options")
    return _of_table("IDENTIFIER(", Value(read.named_table.unparsed_identifier), ")")


def _range(numbers: Any) -> Relation:
    return _of_table(f"range({numbers.start}, {numbers.end}, {numbers.step})")


def _filter(node: Any) -> Relation:
    below = translate(node.input)
    return below.with_clause(" WHERE ", below.expressions().translate(node.condition))


def _limit(node: Any) -> Relation:
    return translate(node.input).limited(node.limit)


def _sort(node: Any) -> Relation:
    below = translate(node.input)
    return below.with_clause(" ORDER BY ", sql.joined(map(below.expressions().sort_key, node.order)))


def _project(node: Any) -> Relation:
    below = translate(node.input)
    if not node.expressions:
        raise errors.unsupported("a DataFrame without columns")
    # A nested field takes the name of its last part, which another column may have had.
    keeps_names = all(
        each.HasField("unresolved_attribute") and "." not in each.unresolved_attribute.unparsed_identifier
        for each in node.expressions
    )
    query = "SELECT ", below.expressions().select_list(node.expressions), below.source()
    return Relation(query, frames=below.frames if keeps_names else frozenset())


def _aggregate(node: Any) -> Relation:
    if node.group_type != node.GROUP_TYPE_GROUPBY:
        raise errors.unsupported("the DataFrame operation rollup, cube or pivot", "write it in spark.sql")
    below = translate(node.input)
    keys = node.grouping_expressions
    selected = below.expressions().select_list([*keys, *node.aggregate_expressions])
    grouping = " GROUP BY " + ", ".join(str(index + 1) for index in range(len(keys))) if keys else " HAVING true"
    return Relation(("SELECT ", selected, below.source(), grouping))


_HANDLERS: dict[str, Callable[[Any], Relation]] = {
    "sql": _sql,
    "read": _read,
    "range": _range,
    "filter": _filter,
    "limit": _limit,
    "sort": _sort,
    "project": _project,
    "aggregate": _aggregate,
}
