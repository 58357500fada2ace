"""History, the change feed and Delta folders, beside real Delta Lake: `./dev test differential -k folders`."""

import json
import os
import random

import pytest
from delta_oracle import Delta, running

FEED = "delta.enableChangeDataFeed = true"
EVERY_TYPE = """SELECT int(id) AS id, id % 2 = 0 AS yes, tinyint(id) AS tiny, smallint(id) AS small, id * 1e10 AS big,
  float(id / 4) AS single, CAST(id / 8 AS DECIMAL(20, 3)) AS exact, nullif(repeat('é %/', int(id) * 9), '') AS text,
  binary(string(id)) AS bytes, DATE '1969-12-30' + int(id) AS day, timestamp_micros(id * 999999 - 1500) AS at,
  TIMESTAMP_NTZ '2026-01-31 09:30:00.5' AS local, array(named_struct('n', id, 'at', timestamp_seconds(id))) AS list,
  map(string(id), array(id)) AS pairs, if(id = 1, NULL, named_struct('inner', named_struct('n', id))) AS nest
FROM range(4)"""


@pytest.fixture(scope="module")
def address():
    with running() as found:
        yield found


class Both:
    def __init__(self, rowcall, delta):
        self.rowcall, self.delta = rowcall, delta
        self.lake = rowcall.folder / "lake"
        self.lake.mkdir()
        rowcall.write("rowcall.yml", {"locations": {str(self.lake): "lake"}})
        self.theirs("SET spark.sql.codegen.wholeStage = false")

    def path(self, name):
        return f"delta.`{self.lake / name}`"

    def ours(self, text):
        return sorted((list(row.values()) for row in self.rowcall.sql(text) or []), key=repr)

    def theirs(self, text):
        answer = self.delta.sql(text)
        assert answer.error is None, f"{text}\n{answer.message}"
        return sorted(map(json.loads, answer.rows), key=repr)

    def agree(self, query):
        rows = self.ours(query)
        assert rows == self.theirs(query), query
        return rows


@pytest.fixture
def both(rowcall, address):
    with Delta(address) as delta:
        yield Both(rowcall, delta)


def changes(dice, count):
    """Each changes some row. Spark's feed of a write that replaces rows does not depend on how they lie in files."""
    yield "INSERT INTO {t} SELECT id, string(id % 3), 0 FROM range(9)"
    for step in range(1, count):
        part, fresh = dice.randrange(3), 100 * step
        yield f"INSERT INTO {{t}} VALUES ({fresh}, '{part}', {step})"
        yield dice.choice(
            [
                f"UPDATE {{t}} SET n = n + 1, p = '{dice.randrange(3)}' WHERE id % 2 = 0",
                f"DELETE FROM {{t}} WHERE id IN ({fresh}, {dice.randrange(9)})",
                f"DELETE FROM {{t}} WHERE p = '{part}'",
                f"INSERT INTO {{t}} REPLACE WHERE p = '{part}' SELECT {fresh + 1}, '{part}', 7",
                f"""MERGE INTO {{t}} t USING (SELECT * FROM VALUES ({fresh}), ({fresh + 2}), (1), (2) s(id)) s
                  ON t.id = s.id WHEN MATCHED AND s.id = 1 THEN DELETE WHEN MATCHED THEN UPDATE SET n = -1
                  WHEN NOT MATCHED THEN INSERT (id, p, n) VALUES (s.id, '1', 0)""",
                f"MERGE INTO {{t}} t USING (FROM range(2)) s ON t.id = {fresh} WHEN MATCHED THEN DELETE",
            ]
        )
    yield "INSERT INTO {t} VALUES (-2, '0', 0)"
    yield f"RESTORE TABLE {{t}} TO VERSION AS OF {2 * count - 1}"
    yield "INSERT OVERWRITE {t} PARTITION (p = '1') VALUES (-3, 0)"
    yield "INSERT OVERWRITE {t} VALUES (-1, '0', 0)"


def test_folders_and_managed_tables_have_the_history_and_feed_that_delta_has(both):
    dice = random.Random(int(os.environ.get("ROWCALL_TEST_SEED", 0)))
    create = f"CREATE TABLE {{t}} (id BIGINT, p STRING, n INT) USING delta PARTITIONED BY (p) TBLPROPERTIES ({FEED})"
    script = [create, *changes(dice, 6)]
    for statement in script:
        both.theirs(statement.format(t="t"))
    counts = ("Output", "Updated", "Deleted", "Source"), ("Inserted", "Updated", "Deleted")
    metrics = [f"num{name}Rows" for name in counts[0]] + [f"numTargetRows{name}" for name in counts[1]]
    history = both.delta.python(
        "[(row.version, row.operation, row.operationMetrics) for row in spark.sql('DESCRIBE HISTORY t').collect()]"
    ).value

    def essence(entries):
        # A MERGE's output has the rows that it copied, which depend on the files.
        return [
            (version, name, {key: found.get(key) for key in metrics[name == "MERGE" :]})
            for version, name, found in entries
        ]

    last = len(script) - 1
    queries = ["SELECT * EXCEPT (_commit_timestamp) FROM table_changes('{t}', 0)"]
    queries += [f"SELECT * FROM {{t}} VERSION AS OF {version}" for version in (*dice.sample(range(last), 2), last)]
    expected = [both.theirs(query.format(t="t")) for query in queries]
    for table in ("t", both.path("ours")):
        both.ours("; ".join(script).format(t=table))
        ours = both.rowcall.sql(f"SELECT version, operation, operationMetrics FROM (DESCRIBE HISTORY {table})")
        assert essence(tuple(row.values()) for row in ours) == essence(history)
        assert [both.ours(query.format(t=table)) for query in queries] == expected
    assert [both.theirs(query.format(t=both.path("ours"))) for query in queries] == expected


@pytest.mark.parametrize(
    "layout",
    [
        "PARTITIONED BY (yes, tiny, single, exact, text, day, at, local)",
        "PARTITIONED BY (day) TBLPROPERTIES (delta.columnMapping.mode = 'id')",
    ],
)
def test_folders_of_every_type_are_read_both_ways(both, layout):
    for name, write in (("ours", both.ours), ("theirs", both.theirs)):
        write(f"CREATE TABLE {both.path(name)} USING delta {layout} AS {EVERY_TYPE}")
        assert both.agree(f"SELECT * FROM {both.path(name)}") == both.ours(EVERY_TYPE)
    assert both.agree(
        f"SELECT id FROM {both.path('ours')} WHERE at > timestamp_micros(998498) AND text >= 'é' AND small < 3"
    ) == [[1], [2]]


@pytest.mark.parametrize(
    "properties",
    [
        "delta.enableDeletionVectors = true",
        "delta.checkpointPolicy = 'v2', delta.enableInCommitTimestamps = true",
    ],
)
def test_folders_take_the_two_engines_in_turn(both, properties):
    table = both.path("t")
    both.theirs(f"""CREATE TABLE {table} (id INT, v STRING, s STRUCT<x: BIGINT>) USING delta
        TBLPROPERTIES ({properties}, {FEED},
        delta.checkpointInterval = 2, delta.enableTypeWidening = true, delta.columnMapping.mode = 'name')""")
    turns = [
        (both.theirs, "INSERT INTO {t} SELECT id, 'a', named_struct('x', id) FROM range(5000)"),
        (both.theirs, "DELETE FROM {t} WHERE id % 7 = 0"),
        (both.theirs, "DELETE FROM {t} WHERE id BETWEEN 2000 AND 4200"),
        (both.ours, "ALTER TABLE {t} RENAME COLUMN v TO `new name`"),
        (both.ours, "UPDATE {t} SET `new name` = 'b' WHERE id = 8"),
        (both.theirs, "UPDATE {t} SET s.x = -1 WHERE id = 9"),
        (both.ours, "ALTER TABLE {t} ADD COLUMN v DOUBLE"),
        (both.ours, "INSERT INTO {t} VALUES (-1, 'c', NULL, 0.5)"),
    ]
    summary = f"SELECT `new name`, count(*), sum(id), sum(s.x), sum(v) FROM {table} GROUP BY ALL"
    for write, statement in turns:
        write(statement.format(t=table))
    assert len(both.agree(summary)) == 3
    assert both.agree(f"SELECT count(*), sum(id) FROM {table} VERSION AS OF 3")[0][0] == 2399
    both.agree(
        f"SELECT _commit_version, _change_type, count(*), sum(id) FROM table_changes('{table}', 1, 3) GROUP BY ALL"
    )
    both.agree(f"SELECT * EXCEPT (_commit_timestamp) FROM table_changes('{table}', 5)")
    both.ours(f"OPTIMIZE {table}; RESTORE {table} VERSION AS OF 6")
    both.agree(f"SELECT count(*), sum(id) FROM {table}")
    both.ours(f"RESTORE {table} VERSION AS OF 9; ALTER TABLE {table} ALTER COLUMN id TYPE BIGINT")
    both.ours(f"SET spark.databricks.delta.retentionDurationCheck.enabled = false; VACUUM {table} RETAIN 0 HOURS")
    for file in (both.lake / "t/_delta_log").glob("0000000000000000000[0-7].*"):
        file.unlink()
    both.theirs("CLEAR CACHE")
    both.delta.python("spark._jvm.org.apache.spark.sql.delta.DeltaLog.clearCache()")
    assert len(both.agree(summary)) == 3
