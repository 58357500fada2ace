"""Auto Loader, as Databricks documents it. No engine here can be its oracle."""

import pyarrow as pa
import pytest
from pyarrow import orc, parquet
from streams.helping import put
from streams.running import VOLUME, run, volume_of


@pytest.fixture(autouse=True)
def volume(rowcall):
    return volume_of(rowcall)


def test_inferred_columns_are_text_unless_asked_or_hinted(rowcall, volume):
    put(volume / "in/day=1/a.json", {"id": 1, "user": {"born": "2001-02-03", "tags": [{"n": 1}]}})
    run(
        rowcall,
        """same(columns(loader()), "id:string,user:string,day:string,_rescued_data:string")
same(batches(loader(), f"{V}/a"), [[0, [["1", '{"born": "2001-02-03", "tags": [{"n": 1}]}', "1", None]]]])
hinted = loader(schemaHints="id INT, day INT, later DATE")
same(columns(hinted), "id:int,user:string,later:date,day:int,_rescued_data:string")
same(os.listdir(f"{V}/mark/_schemas"), ["0"])
shutil.rmtree(f"{V}/mark")
hints = "user.born DATE, user.tags.element.n TINYINT"
typed = loader(inferColumnTypes=True, schemaHints=hints, rescuedDataColumn="rest")
same(columns(typed), "id:bigint,user:struct<born:date,tags:array<struct<n:tinyint>>>,day:int,rest:string")
same(batches(typed.selectExpr("year(user.born)", "_metadata.file_name"), f"{V}/b"), [[0, [[2001, "a.json"]]]])
same(columns(loader(schema="id INT, day INT")), "id:int,day:int")
same(batches(loader(schema="day INT, id INT"), f"{V}/c"), [[0, [[1, 1]]]])""",
    )


def test_a_new_column_fails_one_start_and_is_there_at_the_next(rowcall, volume):
    put(volume / "in/a.csv", "id,name", "1,one")
    code = 'load(loader("csv"))'
    run(rowcall, code)
    put(volume / "in/b.csv", "channel,NAME,id", "web,two,2")
    error = run(rowcall, code, state="FAILED")["error"]
    assert "[UNKNOWN_FIELD_EXCEPTION.NEW_FIELDS_IN_FILE] Encountered unknown fields during parsing: [channel]" in error
    assert rowcall.column("SELECT id FROM t") == ["1"]
    run(rowcall, code)
    assert rowcall.sql("SELECT * FROM t ORDER BY id") == [
        {"id": "1", "name": "one", "_rescued_data": None, "channel": None},
        {"id": "2", "name": "two", "_rescued_data": None, "channel": "web"},
    ]


def test_each_mode_of_evolution(rowcall):
    run(
        rowcall,
        """import json
def second_batch(mode, **options):
    shutil.rmtree(f"{V}/in", ignore_errors=True)
    shutil.rmtree(f"{V}/mark", ignore_errors=True)
    put(f"{V}/in/a.json", {"id": 1, "at": {"x": 1}})
    read = lambda: batches(loader(schemaEvolutionMode=mode, inferColumnTypes=True, **options).drop("at"), f"{V}/mark")
    read()
    put(f"{V}/in/b.json", {"id": "two", "ID": 2, "more": 3, "at": {"y": 2}})
    return read
same(second_batch("none")(), [[1, [[None]]]])
for mode, options in ("rescue", {}), ("none", {"rescuedDataColumn": "rest"}), ("rescue", {"schema": "id INT"}):
    [[_, [[number, rescued]]]] = second_batch(mode, **options)()
    rescued = json.loads(rescued)
    same((number, rescued.pop("_file_path").endswith("/in/b.json")), (None, True))
    same(rescued, {"id": "two", "ID": 2, "more": 3, "at": {"y": 2}})
read = second_batch("failOnNewColumns")
assert all("[at.y, more], which can be fixed by an automatic retry: false" in message(read) for _ in range(2))
os.remove(f"{V}/in/b.json")
same(read(), [])
read = second_batch("addNewColumns")
assert "NEW_FIELDS_IN_RECORD_WITH_FILE_PATH" in message(read)
same(read()[0][1][0][:2], [None, 3])
assert "at:struct<x:bigint,y:bigint>" in columns(loader())
given = loader(schema="id INT", schemaEvolutionMode="addNewColumns")
assert "CF_ADD_NEW_NOT_SUPPORTED" in message(lambda: given.columns)""",
    )


@pytest.mark.parametrize("kind", ["parquet", "orc"])
def test_stored_types_are_kept_rescued_or_widened(rowcall, volume, kind):
    write = {"parquet": parquet.write_table, "orc": orc.write_table}[kind]
    (volume / "in").mkdir()
    write(pa.table({"id": pa.array([1], pa.int32()), "v": [1.5]}), volume / "in/a")
    run(rowcall, f'same(batches(loader("{kind}"), f"{{V}}/mark"), [[0, [[1, 1.5, None]]]])')
    write(pa.table({"id": [2**40], "v": ["text"], "more": [[1]]}), volume / "in/b")
    run(
        rowcall,
        f"""[[_, [first, second]]] = batches(loader("{kind}", schemaEvolutionMode="rescue"), f"{{V}}/other")
same([first, second[:2]], [[1, 1.5, None], [None, None]])
assert second[2].startswith('{{"id":1099511627776,"v":"text","more":[1],"_file_path":'), second
read = lambda: batches(loader("{kind}", schemaEvolutionMode="addNewColumnsWithTypeWidening"), f"{{V}}/mark")
assert "[id, more]" in message(read)
same(read()[0][1][0][:3], [2**40, None, [1]])""",
    )


def test_xml_text_and_binary_files(rowcall, volume):
    put(volume / "in/a.xml", "<all><row><id>1</id></row></all>")
    run(
        rowcall,
        """same(batches(loader("xml", rowTag="row"), f"{V}/a"), [[0, [["1", None]]]])
plain = lambda kind: spark.readStream.format("cloudFiles").option("cloudFiles.format", kind).load(f"{V}/in")
same(batches(plain("text").selectExpr("length(value)"), f"{V}/b"), [[0, [[32]]]])
same(batches(plain("binaryFile").select("length"), f"{V}/c"), [[0, [[33]]]])""",
    )


def test_which_files_are_read_and_in_which_batch(rowcall):
    run(
        rowcall,
        """def ids(mark, path="in", **options):
    source = loader(path=path, schema="id INT", **options)
    return [[row[0] for row in found] for _, found in batches(source, f"{V}/{mark}")]
for number, name in enumerate(["b/c/1.json", "b/x/c/2.json", "b/c_3.json", "4.txt", "_5.json"], 1):
    put(f"{V}/in/{name}", {"id": number})
same(ids("all", useNotifications=True, queueUrl="none"), [[1, 2, 3, 4]])
same(ids("files", maxFilesPerTrigger=3), [[1, 2, 3], [4]])
same(ids("bytes", maxBytesPerTrigger="15b"), [[1, 2], [3, 4]])
same(ids("loose", "in/*/c"), [[1, 2, 3]])
same(ids("strict", "in/*/c", useStrictGlobber=True), [[1]])
same(ids("named", pathGlobFilter="*.txt"), [[4]])
same(ids("new", includeExistingFiles=False), [])
same(ids("again", allowOverwrites=True), [[1, 2, 3, 4]])
put(f"{V}/in/4.txt", {"id": 6})
put(f"{V}/in/7.json", {"id": 7})
same(ids("new"), [[7]])
same(ids("again", allowOverwrites=True), [[6, 7]])
same(ids("again", allowOverwrites=True), [])
same(ids("all"), [[7]])""",
    )
    assert f"{VOLUME}/in/4.txt has changed since the stream read it" in rowcall("runs", "show", 1).stdout


def test_partition_columns_can_be_named(rowcall, volume):
    put(volume / "in/day=1/a.json", {"id": 1})
    run(
        rowcall,
        """load(loader())
put(f"{V}/in/day=2/hour=3/b.json", {"id": 2})
same(batches(loader(), f"{V}/a"), [[0, [["1", "1", None], ["2", "2", None]]]])
same(batches(loader(partitionColumns="day, hour"), f"{V}/b"), [[0, [["1", "1", None, None], ["2", "2", "3", None]]]])
same(columns(loader(partitionColumns="")), "id:string,_rescued_data:string")""",
    )


def test_files_that_have_been_read_are_moved_and_listed(rowcall, volume):
    put(volume / "in/day=1/a.json", {"id": 1})
    run(
        rowcall,
        """moving = {"cleanSource": "MOVE", "cleanSource_moveDestination": f"{V}/done"}
load(loader(**moving))
assert os.path.exists(f"{V}/in/day=1/a.json")
put(f"{V}/in/day=1/b.json", {"id": 2})
load(loader(**moving, cleanSource_retentionDuration="0 seconds"))
assert "over 7 days" in message(lambda: loader(cleanSource="DELETE", cleanSource_retentionDuration="1 day").columns)
inside = loader(cleanSource="MOVE", cleanSource_moveDestination=f"{V}/in/done")
assert "inside the stream's source" in message(lambda: load(inside))
put(f"{V}/plain/c.json", {"id": 3})
load(spark.readStream.schema("id INT").option("cleanSource", "delete").json(f"{V}/plain"), "u", "other")""",
    )
    assert sorted(str(each.relative_to(volume)) for each in volume.rglob("*.json")) == [
        "done/day=1/a.json",
        "done/day=1/b.json",
    ]
    state = "SELECT path, size, commit_time <= archive_time AS ordered, archive_mode FROM cloud_files_state('{}')"
    assert rowcall.sql(state.format(f"{VOLUME}/mark")) == [
        {"path": f"{VOLUME}/in/day=1/{name}.json", "size": 10, "ordered": True, "archive_mode": "MOVE"} for name in "ab"
    ]


def test_a_file_that_is_being_written_waits(rowcall, volume):
    put(volume / "in/a.json", {"id": 1})
    with (volume / "in/b.json").open("w") as file:
        print('{"id": 2}', file=file, flush=True)
        run(rowcall, "load(loader())")
        assert rowcall.column("SELECT id FROM t") == ["1"]
        print('{"id": 3}', file=file)
    run(rowcall, "load(loader())")
    assert rowcall.column("SELECT id FROM t ORDER BY id") == ["1", "2", "3"]


def test_mistakes_are_named(rowcall, volume):
    (volume / "in").mkdir()
    put(volume / "other/_schemas/0", "v1", {"dataSchemaJson": "{}"})
    run(
        rowcall,
        """def code(frame):
    return failure(lambda: frame.columns)[1]
same(code(loader()), "CF_EMPTY_DIR_FOR_SCHEMA_INFERENCE")
same(columns(loader(schemaHints="id INT")), "id:int,_rescued_data:string")
same(code(loader(fromat="csv")), "CF_UNKNOWN_OPTION_KEYS_ERROR")
same(code(loader(maxFilesPerTrigger=0)), "INVALID_OPTION_VALUE")
same(code(loader(schemaLocation="")), "CF_MISSING_SCHEMA_LOCATION")
assert "not Rowcall's" in message(lambda: loader(schemaLocation=f"{V}/other").columns)
same(code(loader("avro")), "UNSUPPORTED_FEATURE")
put(f"{V}/in/bad.json", "{broken")
assert "bad.json" in message(lambda: load(loader(schema="id INT")))
os.remove(f"{V}/in/bad.json")
same(load(loader(schema="id INT")), [[0, 0]])""",
    )


def test_no_column_of_a_file_is_hidden_by_another(rowcall, volume):
    put(volume / "in/day=1/a.json", {"id": 1})
    put(volume / "in/b.json", {"id": 2, "day": 8})
    put(volume / "export/a.json", {"id": 1, "_rescued_data": "old"})
    run(
        rowcall,
        """assert "in/b.json has not" in message(lambda: load(loader(schema="id INT, day INT")))
load(loader(schema="id INT, day INT", partitionColumns=""))
same(rows(spark.table("t")), [[1, None], [2, 8]])
assert "rescuedDataColumn" in message(lambda: loader(path="export").schema)
whole = loader(path="export", schema="id INT, _rescued_data STRING", rescuedDataColumn="_rescued_data")
same(columns(whole), "id:int,_rescued_data:string")
[[_, [[number, rescued]]]] = batches(whole, f"{V}/whole")
assert number == 1 and "old" in rescued, rescued""",
    )
