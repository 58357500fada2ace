"""`DeltaTable` and its builders. Parameters have Delta's names, since callers give them by name."""

import re
from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NoReturn

from pyspark.errors import AnalysisException
from pyspark.sql import Column, DataFrame, SparkSession, functions
from pyspark.sql.connect import proto
from pyspark.sql.types import DataType, StructField, StructType

from rowcall_worker import spark
from rowcall_worker.spark import changing, errors, files, relations, sql, types, warehouse, writing
from rowcall_worker.spark.sql import Sql, Value

# Delta's own module has no such list, so notebooks come to rely on the names that it imports.
__all__ = [
    "Column",
    "DataFrame",
    "DataType",
    "DeltaMergeBuilder",
    "DeltaOptimizeBuilder",
    "DeltaTable",
    "DeltaTableBuilder",
    "IdentityGenerator",
    "SparkSession",
    "StructField",
    "StructType",
    "functions",
]

_Action = proto.MergeAction
_Expression = str | Column
_Assignments = Mapping[str, _Expression]


def _expression(given: _Expression) -> proto.Expression:
    column: Any = functions.expr(given) if isinstance(given, str) else given
    if not isinstance(column, Column):
        raise TypeError(f"a condition or a value must be SQL text or a Column, not {type(given).__name__}")
    plan: proto.Expression = column.to_plan(spark.session().client)  # type: ignore[operator]
    return plan


def _plan(frame: Any) -> proto.Relation:
    plan: proto.Relation = frame._plan.plan(spark.session().client)
    return plan


def _action(kind: Any, condition: _Expression | None, assignments: _Assignments | None = None) -> proto.MergeAction:
    if not assignments and kind in (_Action.ACTION_TYPE_UPDATE, _Action.ACTION_TYPE_INSERT):
        raise ValueError("give a dict of at least one column and its new value")
    pairs = [
        _Action.Assignment(key=_expression(name), value=_expression(value))
        for name, value in (assignments or {}).items()
    ]
    return _Action(action_type=kind, condition=None if condition is None else _expression(condition), assignments=pairs)


def _is_table(name: str) -> bool:
    try:
        warehouse.describe(("DESCRIBE TABLE ", sql.identifier(name)))
    except AnalysisException as error:
        if error.getCondition() not in ("TABLE_OR_VIEW_NOT_FOUND", "PATH_NOT_FOUND", "DELTA_MISSING_TRANSACTION_LOG"):
            raise
        return False
    return True


def _names(given: Sequence[str | Sequence[str]]) -> str:
    return ", ".join(sql.name(name) for each in given for name in ([each] if isinstance(each, str) else each))


class DeltaTable:
    def __init__(self, name: str, rows: DataFrame, alias: str | None = None) -> None:
        self._name, self._rows, self._alias = name, rows, alias

    @classmethod
    def forName(cls, sparkSession: SparkSession, tableOrViewName: str) -> "DeltaTable":
        if not _is_table(tableOrViewName):
            raise errors.exception("DELTA_MISSING_DELTA_TABLE", f"{tableOrViewName} is not a Delta table.")
        return cls(tableOrViewName, sparkSession.table(tableOrViewName))

    @classmethod
    def create(cls, sparkSession: SparkSession | None = None) -> "DeltaTableBuilder":
        return DeltaTableBuilder("CREATE TABLE")

    @classmethod
    def createIfNotExists(cls, sparkSession: SparkSession | None = None) -> "DeltaTableBuilder":
        return DeltaTableBuilder("CREATE TABLE IF NOT EXISTS")

    @classmethod
    def replace(cls, sparkSession: SparkSession | None = None) -> "DeltaTableBuilder":
        return DeltaTableBuilder("REPLACE TABLE")

    @classmethod
    def createOrReplace(cls, sparkSession: SparkSession | None = None) -> "DeltaTableBuilder":
        return DeltaTableBuilder("CREATE OR REPLACE TABLE")

    @classmethod
    def forPath(
        cls, sparkSession: SparkSession, path: str, hadoopConf: Mapping[str, str] | None = None
    ) -> "DeltaTable":
        return cls.forName(sparkSession, files.delta_name(path))

    @classmethod
    def isDeltaTable(cls, sparkSession: SparkSession, identifier: str) -> bool:
        # Open-source Delta takes a table's name for a path too, and Databricks may not.
        if re.fullmatch(r"\w+(\.\w+){0,2}", identifier) and _is_table(identifier):
            raise errors.unsupported("DeltaTable.isDeltaTable of a table's name", "Call spark.catalog.tableExists.")
        return _is_table(files.delta_name(identifier))

    @classmethod
    def convertToDelta(
        cls, sparkSession: SparkSession, identifier: str, partitionSchema: str | StructType | None = None
    ) -> "DeltaTable":
        if isinstance(partitionSchema, StructType):
            partitionSchema = ", ".join(
                f"{sql.name(each.name)} {types.to_sql(each.dataType)}" for each in partitionSchema
            )
        partitions = (" PARTITIONED BY (", warehouse.enclosable(partitionSchema), ")") if partitionSchema else ()
        warehouse.execute(("CONVERT TO DELTA ", sql.identifier(identifier), partitions))
        *_, last = sql.name_parts(identifier)
        return cls.forPath(sparkSession, last) if "/" in last else cls.forName(sparkSession, identifier)

    def clone(
        self, target: str, isShallow: bool = False, replace: bool = False, properties: Mapping[str, str] | None = None
    ) -> "DeltaTable":
        return self._clone("", target, isShallow, replace, properties)

    def cloneAtVersion(
        self,
        version: int,
        target: str,
        isShallow: bool = False,
        replace: bool = False,
        properties: Mapping[str, str] | None = None,
    ) -> "DeltaTable":
        return self._clone(f" VERSION AS OF {version:d}", target, isShallow, replace, properties)

    def cloneAtTimestamp(
        self,
        timestamp: str,
        target: str,
        isShallow: bool = False,
        replace: bool = False,
        properties: Mapping[str, str] | None = None,
    ) -> "DeltaTable":
        return self._clone((" TIMESTAMP AS OF ", Value(timestamp)), target, isShallow, replace, properties)

    def _clone(
        self, as_of: Sql, target: str, is_shallow: bool, replaces: bool, properties: Mapping[str, str] | None
    ) -> "DeltaTable":
        name = files.delta_name(target) if "/" in target and "`" not in target else target
        verb, depth = "CREATE OR REPLACE TABLE " if replaces else "CREATE TABLE ", " SHALLOW" if is_shallow else " DEEP"
        clause = writing.pairs("TBLPROPERTIES", (properties or {}).items())
        warehouse.execute((verb, sql.identifier(name), depth, " CLONE ", sql.identifier(self._name), as_of, clause))
        return DeltaTable.forName(self._rows.sparkSession, name)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith(("generate", "upgrade")) or name.endswith("FeatureSupport"):
            raise errors.unsupported(f"DeltaTable.{name}")
        raise AttributeError(f"'DeltaTable' object has no attribute '{name}'")

    def toDF(self) -> DataFrame:
        return self._rows

    def alias(self, aliasName: str) -> "DeltaTable":
        return DeltaTable(self._name, self._rows.alias(aliasName), aliasName)

    def detail(self) -> DataFrame:
        return self._run("DESCRIBE DETAIL IDENTIFIER(?)")

    def history(self, limit: int | None = None) -> DataFrame:
        return self._run("DESCRIBE HISTORY IDENTIFIER(?)" + ("" if limit is None else f" LIMIT {limit:d}"))

    def restoreToVersion(self, version: int) -> DataFrame:
        return self._run(f"RESTORE TABLE IDENTIFIER(?) TO VERSION AS OF {version:d}")

    def restoreToTimestamp(self, timestamp: str) -> DataFrame:
        return self._run("RESTORE TABLE IDENTIFIER(?) TO TIMESTAMP AS OF ?", timestamp)

    def delete(self, condition: _Expression | None = None) -> None:
        changing.update(self._target(), _action(_Action.ACTION_TYPE_DELETE, condition))

    def update(self, condition: _Expression | None = None, set: _Assignments | None = None) -> None:
        changing.update(self._target(), _action(_Action.ACTION_TYPE_UPDATE, condition, set))

    def merge(self, source: DataFrame, condition: _Expression) -> "DeltaMergeBuilder":
        if not isinstance(source, DataFrame):
            raise TypeError(f"the source of a merge must be a DataFrame, not {type(source).__name__}")
        command = proto.MergeIntoTableCommand(merge_condition=_expression(condition))
        return DeltaMergeBuilder(self, source, command)

    def optimize(self) -> "DeltaOptimizeBuilder":
        return DeltaOptimizeBuilder(self._name)

    def vacuum(self, retentionHours: float | None = None) -> DataFrame:
        return self._run(
            "VACUUM IDENTIFIER(?)" + ("" if retentionHours is None else f" RETAIN {retentionHours:f} HOURS")
        )

    def _run(self, statement: str, *more: str) -> DataFrame:
        return self._rows.sparkSession.sql(statement, [self._name, *more])

    def _target(self) -> changing.Target:
        return changing.target(self._name, relations.translate(_plan(self._rows)), self._alias)


class DeltaMergeBuilder:
    """Each call gives a new builder."""

    def __init__(self, table: DeltaTable, source: DataFrame, command: proto.MergeIntoTableCommand) -> None:
        self._table, self._source, self._command = table, source, command

    def whenMatchedUpdate(
        self, condition: _Expression | None = None, set: _Assignments | None = None
    ) -> "DeltaMergeBuilder":
        return self._with("match_actions", _action(_Action.ACTION_TYPE_UPDATE, condition, set))

    def whenMatchedUpdateAll(self, condition: _Expression | None = None) -> "DeltaMergeBuilder":
        return self._with("match_actions", _action(_Action.ACTION_TYPE_UPDATE_STAR, condition))

    def whenMatchedDelete(self, condition: _Expression | None = None) -> "DeltaMergeBuilder":
        return self._with("match_actions", _action(_Action.ACTION_TYPE_DELETE, condition))

    def whenNotMatchedInsert(
        self, condition: _Expression | None = None, values: _Assignments | None = None
    ) -> "DeltaMergeBuilder":
        return self._with("not_matched_actions", _action(_Action.ACTION_TYPE_INSERT, condition, values))

    def whenNotMatchedInsertAll(self, condition: _Expression | None = None) -> "DeltaMergeBuilder":
        return self._with("not_matched_actions", _action(_Action.ACTION_TYPE_INSERT_STAR, condition))

    def whenNotMatchedBySourceUpdate(
        self, condition: _Expression | None = None, set: _Assignments | None = None
    ) -> "DeltaMergeBuilder":
        return self._with("not_matched_by_source_actions", _action(_Action.ACTION_TYPE_UPDATE, condition, set))

    def whenNotMatchedBySourceDelete(self, condition: _Expression | None = None) -> "DeltaMergeBuilder":
        return self._with("not_matched_by_source_actions", _action(_Action.ACTION_TYPE_DELETE, condition))

    def withSchemaEvolution(self) -> "DeltaMergeBuilder":
        command = deepcopy(self._command)
        command.with_schema_evolution = True
        return DeltaMergeBuilder(self._table, self._source, command)

    def execute(self) -> DataFrame:
        """Gives one row of counts."""
        command = deepcopy(self._command)
        command.source_table_plan.CopyFrom(_plan(self._source))
        counts = changing.merge(command, self._table._target())
        return self._source.sparkSession.sql(counts["query"], args=counts["arguments"])

    def _with(self, clauses: str, action: proto.MergeAction) -> "DeltaMergeBuilder":
        command = deepcopy(self._command)
        getattr(command, clauses).append(proto.Expression(merge_action=action))
        return DeltaMergeBuilder(self._table, self._source, command)


class DeltaOptimizeBuilder:
    def __init__(self, name: str) -> None:
        self._name = name

    def where(self, partitionFilter: str) -> "DeltaOptimizeBuilder":
        return self

    def executeCompaction(self) -> DataFrame:
        return self.executeZOrderBy()

    def executeZOrderBy(self, *cols: str | Sequence[str]) -> DataFrame:
        table = sql.identifier(self._name)
        last = "SELECT version, operation, operationMetrics FROM (DESCRIBE HISTORY ", table, " LIMIT 1)"
        [before] = warehouse.fetch(last)[1].to_pylist()
        warehouse.execute(("OPTIMIZE ", table, f" ZORDER BY ({_names(cols)})" * bool(cols)))
        [after] = warehouse.fetch(last)[1].to_pylist()
        _, operation, metrics = after.values()
        counts = dict(metrics) if after != before and operation == "OPTIMIZE" else {}
        row = "SELECT string(NULL) AS path, struct(bigint(?) AS numFilesAdded, bigint(?) AS numFilesRemoved) AS metrics"
        files = [counts.get(f"num{verb}Files", "0") for verb in ("Added", "Removed")]
        result: DataFrame = spark.session().sql(row, files)
        return result


@dataclass
class IdentityGenerator:
    start: int = 1
    step: int = 1

    def _clause(self, when: str) -> str:
        return f" GENERATED {when} AS IDENTITY (START WITH {self.start:d} INCREMENT BY {self.step:d})"


class DeltaTableBuilder:
    def __init__(self, verb: str) -> None:
        self._verb = verb
        self._name = ""
        self._columns: list[Sql] = []
        self._layout = ""
        self._location: str | None = None
        self._properties: dict[str, str] = {}

    def location(self, location: str) -> "DeltaTableBuilder":
        self._location = location
        return self

    def tableName(self, identifier: str) -> "DeltaTableBuilder":
        self._name = identifier
        return self

    def comment(self, comment: str) -> "DeltaTableBuilder":
        return self.property("comment", comment)

    def property(self, key: str, value: str) -> "DeltaTableBuilder":
        self._properties[key] = value
        return self

    def addColumn(
        self,
        colName: str,
        dataType: str | DataType,
        nullable: bool = True,
        generatedAlwaysAs: str | IdentityGenerator | None = None,
        generatedByDefaultAs: IdentityGenerator | None = None,
        comment: str | None = None,
    ) -> "DeltaTableBuilder":
        kind = warehouse.enclosable(dataType) if isinstance(dataType, str) else types.to_sql(dataType)
        parts: list[Sql] = [sql.name(colName), " ", kind, "" if nullable else " NOT NULL"]
        if generatedByDefaultAs is not None:
            if generatedAlwaysAs is not None:
                raise ValueError("give generatedAlwaysAs or generatedByDefaultAs, not both")
            parts.append(generatedByDefaultAs._clause("BY DEFAULT"))
        elif isinstance(generatedAlwaysAs, IdentityGenerator):
            parts.append(generatedAlwaysAs._clause("ALWAYS"))
        elif generatedAlwaysAs is not None:
            parts += [" GENERATED ALWAYS AS (", warehouse.enclosable(generatedAlwaysAs), ")"]
        if comment is not None:
            parts += [" COMMENT ", Value(comment)]
        self._columns.append(tuple(parts))
        return self

    def addColumns(self, cols: StructType | Sequence[StructField]) -> "DeltaTableBuilder":
        for each in cols:
            generation, comment = each.metadata.get("delta.generationExpression"), each.metadata.get("comment")
            self.addColumn(each.name, each.dataType, each.nullable, generation, comment=comment)
        return self

    def partitionedBy(self, *cols: str | Sequence[str]) -> "DeltaTableBuilder":
        self._layout += f" PARTITIONED BY ({_names(cols)})"
        return self

    def clusterBy(self, *cols: str | Sequence[str]) -> "DeltaTableBuilder":
        self._layout += f" CLUSTER BY ({_names(cols)})"
        return self

    def execute(self) -> DeltaTable:
        if not self._name and self._location is None:
            raise errors.exception("DELTA_CREATE_TABLE_MISSING_TABLE_NAME_OR_LOCATION", "Call tableName or location.")
        name = self._name or files.delta_name(self._location)
        columns = (" (", sql.joined(self._columns), ")") if self._columns else ()
        properties = writing.pairs("TBLPROPERTIES", self._properties.items())
        warehouse.execute(
            (self._verb, " ", sql.identifier(name), columns, self._layout, writing.location(self._location), properties)
        )
        return DeltaTable.forName(spark.session(), name)


def configure_spark_with_delta_pip(spark_session_builder: Any, extra_packages: Sequence[str] | None = None) -> Any:
    """The warehouse needs no package for Delta."""
    return spark_session_builder
