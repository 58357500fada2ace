"""Delta tables at a path. differential/folders_against_spark.py holds them against real Delta Lake."""

import json
import shutil

import notebooks
import pytest
from conftest import lookup_and_loop, sql_task

T = "delta.`s3://lake/t`"


@pytest.fixture(autouse=True)
def lake(rowcall):
    rowcall.write("rowcall.yml", {"locations": {"s3://lake": "lake"}})
    return rowcall.folder / "lake"


def refusal(rowcall, statement):
    return rowcall("sql", statement, status=1).stderr


def commits(folder):
    files = sorted((folder / "_delta_log").glob("*.json"))
    return [[json.loads(line) for line in file.read_text().splitlines()] for file in files]


def commit_as_another_engine(folder, *actions):
    name = f"{len(commits(folder)):020}.json"
    with (folder / "_delta_log" / name).open("x") as file:
        file.write("".join(json.dumps(action) + "\n" for action in actions))


def test_changes_versions_and_the_feed(rowcall):
    rowcall.sql(f"""
        CREATE TABLE {T} (id INT, v STRING) PARTITIONED BY (v) TBLPROPERTIES (delta.enableChangeDataFeed = true);
        INSERT INTO {T} VALUES (1, 'a'), (2, 'a'), (3, NULL);
        UPDATE {T} SET v = 'b/%:' WHERE id = 1;
        DELETE FROM {T} WHERE id = 9;
        MERGE INTO {T} t USING (SELECT * FROM VALUES (2), (4) s(id)) s ON t.id = s.id
          WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (id, v) VALUES (s.id, 'c')""")
    rows = "SELECT concat_ws(' ', id, v) FROM {} ORDER BY id"
    assert rowcall.column(rows.format(T)) == ["1 b/%:", "3", "4 c"]
    assert rowcall.column(rows.format(f"{T} VERSION AS OF 1")) == ["1 a", "2 a", "3"]
    assert rowcall.column("SELECT operation FROM (DESCRIBE HISTORY 's3://lake/t')") == [
        "MERGE",
        "UPDATE",
        "WRITE",
        "CREATE TABLE",
    ]
    feed = "SELECT concat_ws(' ', _commit_version, _change_type, id, v) FROM table_changes_by_path('s3://lake/t', 2)"
    assert sorted(rowcall.column(feed)) == [
        "2 update_postimage 1 b/%:",
        "2 update_preimage 1 a",
        "3 delete 2 a",
        "3 insert 4 c",
    ]
    rowcall.sql(f"RESTORE TABLE {T} TO VERSION AS OF 1")
    assert rowcall.column(rows.format(T)) == ["1 a", "2 a", "3"]


def test_an_external_table_outlives_its_name(rowcall, lake):
    rowcall.sql("CREATE TABLE t LOCATION 's3://lake/t' AS SELECT 1 AS id; ALTER TABLE t ADD COLUMN v STRING")
    described = {row["col_name"]: row["data_type"] for row in rowcall.sql("DESCRIBE EXTENDED t")}
    assert (described["Type"], described["Location"]) == ("EXTERNAL", "s3://lake/t")
    rowcall.sql(f"DROP TABLE t; INSERT INTO {T} VALUES (2, 'b'); CREATE EXTERNAL TABLE again LOCATION 's3://lake/t'")
    assert rowcall.sql("TABLE again ORDER BY id") == [{"id": 1, "v": None}, {"id": 2, "v": "b"}]
    assert "SCHEME_MISMATCH" in refusal(rowcall, "CREATE TABLE other (id STRING) LOCATION 's3://lake/t'")
    assert "NON_EMPTY_LOCATION" in refusal(rowcall, "CREATE TABLE other LOCATION 's3://lake/t' AS SELECT 1 AS id")
    assert "LOCATION_MISMATCH" in refusal(rowcall, "CREATE OR REPLACE TABLE again (n INT) LOCATION 's3://lake/u'")
    shutil.rmtree(lake / "t")
    assert "DELTA_PATH_DOES_NOT_EXIST" in refusal(rowcall, "TABLE again")
    rowcall.sql("DROP TABLE again")


def test_a_folder_that_is_made_again_is_another_table(rowcall):
    printed = notebooks.printed(
        rowcall,
        """for name in "ab":
    dbutils.fs.rm("s3://lake/t", True) if name == "b" else None
    spark.sql(f"SELECT 1 AS {name}").write.save("s3://lake/t")
    print(spark.read.load("s3://lake/t").collect())""",
    )
    assert printed == "[Row(a=1)]\n[Row(b=1)]\n"


def test_a_clone_takes_a_table_out_and_back(rowcall):
    rowcall.sql(f"""
        CREATE TABLE kept (id INT NOT NULL, s STRUCT<a: ARRAY<TIMESTAMP>>) COMMENT 'kept';
        ALTER TABLE kept ADD CONSTRAINT positive CHECK (id > 0);
        INSERT INTO kept VALUES (1, struct(array(TIMESTAMP '2026-01-31 09:30:00.123456')));
        CREATE TABLE taken_out DEEP CLONE kept LOCATION 's3://lake/t';
        CREATE TABLE back DEEP CLONE {T}""")
    assert rowcall.sql("TABLE back") == rowcall.sql("TABLE kept")
    for table in ("back", T):
        assert "positive" in refusal(rowcall, f"INSERT INTO {table} VALUES (0, NULL)")


def test_data_frames(rowcall):
    printed = notebooks.printed(
        rowcall,
        notebooks.RAISES,
        """from delta.tables import DeltaTable
path = "s3://lake/t"
rows = lambda *values: spark.createDataFrame(values, "id int, day string").write.format("delta")
show = lambda frame: print(sorted(map(tuple, frame.collect())))
print(DeltaTable.isDeltaTable(spark, path))
rows((1, "a"), (2, "b")).partitionBy("day").save(path)
print(raises(rows((9, "z")).save, path).split()[1], DeltaTable.isDeltaTable(spark, path))
rows((9, "z")).mode("ignore").save(path)
rows((3, "b")).mode("overwrite").option("replaceWhere", "day = 'b'").save(path)
for _ in range(2):
    rows((4, "c")).mode("append").options(txnAppId="loader", txnVersion=1).save(path)
DeltaTable.forPath(spark, path).update("id = 1", {"id": "id + 10"})
show(spark.read.format("delta").load(path))
show(spark.read.option("versionAsOf", 1).load(path))
show(spark.read.load(path + "@v0"))
wider = spark.sql("SELECT 5 AS id, 'c' AS day, true AS late").write.mode("append").option("path", path)
wider.option("mergeSchema", "true").saveAsTable("named")
show(spark.table("named").where("late").select("id"))
print([row.operation for row in DeltaTable.forName(spark, "named").history().collect()])""",
    )
    assert printed.splitlines() == [
        "False",
        "[DELTA_PATH_EXISTS] True",
        "[(3, 'b'), (4, 'c'), (11, 'a')]",
        "[(1, 'a'), (3, 'b')]",
        "[(1, 'a'), (2, 'b')]",
        "[(5,)]",
        "['WRITE', 'UPDATE', 'WRITE', 'WRITE', 'WRITE']",
    ]


def test_parquet_is_converted_in_place(rowcall):
    write = 'spark.sql("SELECT id, string(id % 2) || \' x\' AS odd FROM range(4)").write.partitionBy("odd").parquet("s3://lake/t")'
    notebooks.run(rowcall, write)
    assert "DELTA_MISSING_TRANSACTION_LOG" in refusal(rowcall, f"TABLE {T}")
    assert "PARTITIONED BY" in refusal(rowcall, "CONVERT TO DELTA parquet.`s3://lake/t`")
    rowcall.sql(f"CONVERT TO DELTA parquet.`s3://lake/t` PARTITIONED BY (odd STRING); DELETE FROM {T} WHERE id = 1")
    assert rowcall.column(f"SELECT id FROM {T} WHERE odd = '1 x'") == [3]
    assert "DELTA_INVALID_FORMAT" in refusal(rowcall, "TABLE parquet.`s3://lake/t`")


def test_copy_into_loads_each_file_once(rowcall):
    rowcall.write("lake/in/a.csv", "n\n1\n")
    load = f"COPY INTO {T} FROM 's3://lake/in' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')"
    rowcall.sql(f"CREATE TABLE {T} (n STRING); {load}")
    rowcall.write("lake/in/b.csv", "n\n2\n")
    rowcall.sql(f"{load}; {load}")
    assert rowcall.column(f"TABLE {T} ORDER BY n") == ["1", "2"]


def test_filters_skip_partitions_and_files(rowcall, lake):
    rowcall.sql(f"CREATE TABLE {T} PARTITIONED BY (p) AS SELECT 1 AS p, 1 AS n, 'a' AS s, DATE '2026-01-01' AS d")
    [skipped] = (lake / "t").rglob("*.parquet")
    rowcall.sql(f"INSERT INTO {T} VALUES (2, 2, 'b', '2026-01-02')")
    skipped.unlink()
    for test in ("p = 2", "n > 1", "s IN ('b', 'c')", "d >= DATE '2026-01-02'"):
        assert rowcall.column(f"SELECT n FROM {T} WHERE {test}") == [2]
    assert "FILE_NOT_EXIST" in refusal(rowcall, f"SELECT n FROM {T} WHERE n >= 1")


def test_vacuum_deletes_only_what_no_version_needs(rowcall, lake):
    rowcall.sql(f"CREATE TABLE {T} AS SELECT 1 AS n; INSERT OVERWRITE {T} VALUES (2)")
    rowcall.sql("CREATE TABLE delta.`s3://lake/t/u` AS SELECT 3 AS n")
    rowcall.write("lake/t/notes.txt", "mine")
    rowcall.sql(f"VACUUM {T}")
    assert rowcall.column(f"SELECT n FROM {T} VERSION AS OF 0") == [1]
    at_once = f"SET spark.databricks.delta.retentionDurationCheck.enabled = false; VACUUM {T} RETAIN 0 HOURS"
    assert len(rowcall.sql(f"{at_once} DRY RUN")) == 1
    rowcall.sql(at_once)
    assert len(list((lake / "t").glob("*.parquet"))) == 1 and (lake / "t/notes.txt").exists()
    assert rowcall.column(f"TABLE {T} UNION ALL TABLE delta.`s3://lake/t/u` ORDER BY n") == [2, 3]


def test_parallel_iterations_all_land(rowcall, lake):
    rowcall.sql(f"CREATE TABLE {T} AS SELECT -1 AS n, 0 AS times")
    body = f"INSERT INTO {T} VALUES (:n, 0); UPDATE {T} SET times = times + 1 WHERE n = -1"
    rowcall(
        "run", rowcall.job(lookup_and_loop("SELECT id FROM range(16)", sql_task("add", body, {"n": "{{input.id}}"}), 8))
    )
    assert rowcall.column(f"SELECT n + times FROM {T} ORDER BY n") == [15, *range(16)]
    assert len(commits(lake / "t")) == 33 and len(list((lake / "t/_delta_log").glob("*.checkpoint.parquet"))) == 3


@pytest.mark.parametrize(
    ("theirs", "write", "rows"),
    [
        ("INSERT INTO {t} VALUES (2)", "INSERT INTO {t} SELECT meddle(5)", [1, 2, 5]),
        ("INSERT INTO {t} VALUES (2)", "UPDATE {t} SET n = meddle(n) * 10", [2, 10]),
        ("UPDATE {t} SET n = 2", "UPDATE {t} SET n = meddle(n) * 10", [20]),
    ],
)
def test_a_commit_of_another_engine_in_mid_write_is_kept(rowcall, lake, theirs, write, rows):
    rowcall.sql(f"CREATE TABLE {T} AS SELECT 1 AS n; {theirs.format(t=T)}")
    late = lake / f"t/_delta_log/{1:020}.json"
    late.rename(rowcall.folder / "late")
    meddle = f"""import os
def meddle(n):
    if not os.path.exists({str(late)!r}):
        os.rename({str(rowcall.folder / "late")!r}, {str(late)!r})
    return n
spark.udf.register("meddle", meddle, "int")"""
    notebooks.run(rowcall, meddle, f"spark.sql({write.format(t=T)!r})")
    assert rowcall.column(f"TABLE {T} ORDER BY n") == rows


@pytest.mark.parametrize(
    ("readers", "writers", "named"),
    [([], ["rowTracking", "domainMetadata"], "rowTracking"), (["futureThing"], ["futureThing"], "futureThing")],
)
def test_a_feature_that_rowcall_lacks_is_refused_by_name(rowcall, lake, readers, writers, named):
    rowcall.sql(f"CREATE TABLE {T} AS SELECT 1 AS n")
    versions = {"minReaderVersion": 3, "minWriterVersion": 7}
    commit_as_another_engine(
        lake / "t", {"protocol": versions | {"readerFeatures": readers, "writerFeatures": writers}}
    )
    before = sorted(lake.rglob("*"))
    assert named in refusal(rowcall, f"INSERT INTO {T} VALUES (2)")
    assert named in refusal(rowcall, f"TABLE {T}") if readers else rowcall.column(f"TABLE {T}") == [1]
    assert sorted(lake.rglob("*")) == before


@pytest.mark.parametrize("path", ["../other/a.parquet", "%2E%2E/other/a.parquet", "file:/other/a.parquet"])
def test_a_log_cannot_lead_out_of_its_folder(rowcall, lake, path):
    rowcall.sql(f"CREATE TABLE {T} AS SELECT 1 AS n")
    [file] = (lake / "t").glob("*.parquet")
    rowcall.write("lake/other/a.parquet", file.read_bytes())
    added = {
        "path": path,
        "partitionValues": {},
        "size": file.stat().st_size,
        "modificationTime": 0,
        "dataChange": True,
    }
    commit_as_another_engine(lake / "t", {"add": added})
    assert "outside its folder" in refusal(rowcall, f"TABLE {T}")


@pytest.mark.parametrize("damage", ["{", '{"metaData": {"id": 7}}\n'])
def test_a_damaged_log_is_named(rowcall, lake, damage):
    rowcall.sql(f"CREATE TABLE {T} AS SELECT 1 AS n")
    rowcall.write(f"lake/t/_delta_log/{1:020}.json", damage)
    assert "The Delta log of s3://lake/t" in refusal(rowcall, f"TABLE {T}")


def test_an_external_volume_is_its_address(rowcall, lake):
    rowcall.sql("CREATE EXTERNAL VOLUME main.default.v LOCATION 's3://lake/files'")
    notebooks.run(rowcall, 'with open("/Volumes/main/default/v/a.csv", "w") as file: file.write("n\\n1\\n")')
    assert rowcall.column("SELECT n FROM read_files('/Volumes/main/default/v')") == [1]
    assert rowcall.sql("DESCRIBE VOLUME main.default.v")[0]["storage_location"] == "s3://lake/files"
    rowcall.sql("DROP VOLUME main.default.v")
    assert (lake / "files/a.csv").exists()
    assert "rowcall.yml" in refusal(rowcall, "CREATE EXTERNAL VOLUME w LOCATION 's3://other/files'")


def test_python_follows_the_volumes_that_its_own_task_changes(rowcall, lake):
    notebooks.run(
        rowcall,
        """spark.sql("CREATE EXTERNAL VOLUME main.default.v LOCATION 's3://lake/files'")
dbutils.fs.put("/Volumes/main/default/v/a", "outside")""",
        "%sql\nDROP VOLUME main.default.v; CREATE VOLUME main.default.v",
        'dbutils.fs.put("/Volumes/main/default/v/a", "inside", True)',
    )
    assert (lake / "files/a").read_text() == "outside"
    assert (rowcall.home / "volumes/main/default/v/a").read_text() == "inside"


def test_another_home_does_not_load_the_same_files_again(rowcall):
    rowcall.write("lake/in/a.csv", "n\n1\n")
    load = f"COPY INTO {T} FROM 's3://lake/in' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')"
    rowcall.sql(f"CREATE TABLE {T} (n STRING); {load}")
    assert "another home" in rowcall("sql", load, "--home", "other", status=1).stderr
    assert rowcall.column(f"{load}; TABLE {T}") == ["1"]


def test_a_partition_column_can_be_widened(rowcall):
    rowcall.sql(f"""
        CREATE TABLE {T} PARTITIONED BY (p) TBLPROPERTIES (delta.enableTypeWidening = true) AS SELECT 1 AS n, 1.5 AS p;
        ALTER TABLE {T} ALTER COLUMN p TYPE DECIMAL(9, 3)""")
    assert rowcall.column(f"SELECT string(p) FROM {T} WHERE p = 1.5") == ["1.500"]


def test_optimize_joins_small_files_and_changes_no_row(rowcall):
    rowcall.sql(f"CREATE TABLE {T} (n INT, p INT) PARTITIONED BY (p) TBLPROPERTIES (delta.enableChangeDataFeed = true)")
    rowcall.sql(f"INSERT INTO {T} VALUES (1, 0), (2, 1); INSERT INTO {T} VALUES (3, 0)")
    optimize = 'print(*delta.DeltaTable.forPath(spark, "s3://lake/t").optimize().executeCompaction().first().metrics)'
    assert notebooks.printed(rowcall, "import delta", optimize, optimize) == "1 2\n0 0\n"
    assert rowcall.sql(f"DESCRIBE DETAIL {T}")[0]["numFiles"] == 2
    assert rowcall.column(f"SELECT n FROM {T} ORDER BY n") == [1, 2, 3]
    assert rowcall.sql("SELECT * FROM table_changes_by_path('s3://lake/t', 3)") == []


@pytest.mark.parametrize(
    ("kind", "notes", "named"),
    [
        ({"type": "array", "elementType": "integer", "containsNull": False}, {}, "NOT NULL"),
        ("string", {"__CHAR_VARCHAR_TYPE_STRING": "array<char(5)>"}, "CHAR"),
    ],
)
def test_a_column_whose_rules_rowcall_cannot_keep_is_refused(rowcall, lake, kind, notes, named):
    rowcall.sql(f"CREATE TABLE {T} (n INT)")
    [metadata] = [action["metaData"] for action in commits(lake / "t")[0] if "metaData" in action]
    schema = {"type": "struct", "fields": [{"name": "n", "type": kind, "nullable": True, "metadata": notes}]}
    commit_as_another_engine(lake / "t", {"metaData": metadata | {"schemaString": json.dumps(schema)}})
    assert named in refusal(rowcall, f"INSERT INTO {T} VALUES (NULL)")
