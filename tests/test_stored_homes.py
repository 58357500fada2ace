"""A home of each stored format opens whole. `stored_homes/make.sh` made them, and they are never made again."""

import contextlib
import ctypes
import hashlib
import json
import re
import sqlite3
import subprocess
import tarfile
from pathlib import Path

import pytest
from conftest import BINARY
from serving import JOBS, OWN, Server

ARCHIVES = sorted((Path(__file__).parent / "stored_homes").glob("*.tar.xz"))
assert ARCHIVES


@pytest.fixture(autouse=True, params=ARCHIVES, ids=lambda archive: archive.name)
def stored_home(request, rowcall):
    with tarfile.open(request.param) as archive:
        archive.extractall(rowcall.folder, filter="tar")


def succeeds_in_duckdb(rowcall, statement):
    """On the warehouse's own file, whose tables Rowcall's SQL cannot name."""
    libraries = subprocess.run(["ldd", BINARY], capture_output=True, text=True, check=True).stdout
    duckdb = ctypes.CDLL(re.search(r"libduckdb\S* => (.+) \(", libraries)[1])
    database, connection = ctypes.c_void_p(), ctypes.c_void_p()
    assert duckdb.duckdb_open(bytes(rowcall.home / "warehouse/tables.duckdb"), ctypes.byref(database)) == 0
    assert duckdb.duckdb_connect(database, ctypes.byref(connection)) == 0
    state = duckdb.duckdb_query(connection, statement.encode(), None)
    duckdb.duckdb_disconnect(ctypes.byref(connection))
    duckdb.duckdb_close(ctypes.byref(database))
    return state == 0


def test_history_reads_and_a_failed_run_is_repaired(rowcall):
    states = [(each["input"]["market"], each["state"]) for each in rowcall.iterations(1)]
    assert states == [("NL", "SUCCESS"), ("日本", "FAILED"), ("UK", "SUCCESS")]
    assert rowcall.json("logs", 1, "hello")["output"]["stdout"] == "hello\n"
    rowcall.sql("UPDATE markets SET rate = 6 WHERE rate = 0")
    rowcall("repair", 1)
    assert rowcall.column("SELECT amount FROM sales WHERE market != 'once' ORDER BY market") == [4, 3, 1]


def test_an_interrupted_run_resumes_after_its_last_write(rowcall):
    rowcall.sql("CREATE OR REPLACE VIEW endless AS SELECT 1 AS n")
    assert [run["state"]["result_state"] for run in rowcall.json("resume")] == ["SUCCESS"]
    assert rowcall.column("SELECT count(*) FROM sales WHERE market = 'once'") == [1]


@pytest.mark.parametrize("stored_home", ARCHIVES[:1], ids=["first"], indirect=True)
def test_a_run_resumes_without_what_it_began_without(rowcall):
    # No archive's job has a cluster, so this makes the interrupted task a notebook on one.
    cluster = {"init_scripts": [{"file": {"destination": "a.sh"}}], "spark_conf": {"spark.sql.ansi.enabled": "false"}}
    with contextlib.closing(sqlite3.connect(rowcall.home / "runs.sqlite")) as store, store:
        sales, slow = (json.loads(text) for [text] in store.execute("SELECT jobs FROM definitions ORDER BY id"))
        notebook = sales["jobs"][0]["tasks"][0]
        notebook["action"]["code"]["origin"]["file"] = str(rowcall.folder / "hello.py")
        settings = json.dumps(json.loads(notebook["settings"]) | {"new_cluster": cluster})
        slow["jobs"][0]["tasks"][0] |= {"action": notebook["action"], "settings": settings}
        store.execute("UPDATE definitions SET jobs = ? WHERE id = 2", [json.dumps(slow | {"texts": sales["texts"]})])
    [run] = rowcall.json("resume")
    assert run["state"]["result_state"] == "SUCCESS"
    assert "kept no receipts" in str(run["warnings"])
    assert "without init_scripts" in str(run["warnings"]) and "without spark.sql.ansi" in str(run["warnings"])


def test_a_file_that_an_earlier_release_loaded_stays_loaded(rowcall):
    rowcall.sql("CREATE VOLUME main.default.v; CREATE TABLE t (n INT)")
    rowcall.write("home/volumes/main/default/v/a.csv", "n\n1\n")
    load = "COPY INTO t FROM '/Volumes/main/default/v' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')"
    rowcall.sql(load)
    # No archive has loaded a file, so this takes the ledger back to the first format.
    assert succeeds_in_duckdb(rowcall, "ALTER TABLE loaded_files DROP size; ALTER TABLE loaded_files DROP modified")
    rowcall.write("home/warehouse/format", "1\n")
    assert list(rowcall.sql(load)[0].values()) == [0, 0, 0]


def test_tables_keep_their_rows_and_rules(rowcall):
    assert "known" in rowcall("sql", "INSERT INTO markets (market, rate) VALUES ('BR', -1)", status=1).stderr
    rowcall.sql("INSERT INTO markets (market) VALUES ('BR')")
    assert rowcall.sql("SELECT id, string(rate) AS rate, facts FROM markets WHERE id IN (1, 4) ORDER BY id") == [
        {"id": 1, "rate": "1.50", "facts": {"since": "2026-01-31", "tags": ["eu"]}},
        {"id": 4, "rate": "1.00", "facts": None},
    ]


def test_deployed_jobs_files_and_secrets_are_there(rowcall):
    [deployed] = [job for job in rowcall.json("jobs", "list") if job["source"] == "DEPLOYMENT"]
    assert deployed["next_fire_time"] == 4102444800000
    rowcall("run", "sales", "--only", "hello")
    assert rowcall.json("workspace", "list", "/Workspace/Shared")[0]["path"] == "/Workspace/Shared/hello"
    assert [secret["key"] for secret in rowcall.json("secrets", "list")] == ["key"]


def test_sample_tables_of_an_earlier_revision_are_made_again(rowcall):
    # No archive has read a sample, so this adds tables under the names that the first revision gave them.
    counts = {"booking_updates": 83_654, "clickstream": 100_000, "page_views": 100_000, "reviews": 16_795}
    for name in counts:
        assert succeeds_in_duckdb(rowcall, f"CREATE TABLE sample_{name} AS SELECT 1::BIGINT AS c0")
    for name, count in counts.items():
        assert rowcall.column(f"SELECT count(user_id) FROM samples.wanderbricks.{name}") == [count]
    assert [name for name in counts if succeeds_in_duckdb(rowcall, f"FROM sample_{name}")] == []
    assert rowcall.column("SELECT market FROM markets ORDER BY id") == ["NL", "日本", "UK"]


@pytest.mark.parametrize("stored_home", ARCHIVES[3:], ids=lambda archive: archive.name, indirect=True)
def test_streams_go_on_from_their_checkpoints(rowcall):
    rowcall.write("home/dbfs/in/b.json", '{"id": 1}\n{"id": 2}\n')
    rowcall("run", "home/stream.yml")
    assert rowcall.column("REFRESH TABLE followed; SELECT id FROM followed ORDER BY id") == ["1", "2"]
    assert rowcall.column("SELECT count(*) FROM cloud_files_state('dbfs:/mark')") == [2]


@pytest.mark.parametrize("stored_home", ARCHIVES[:1], ids=["first"], indirect=True)
def test_a_token_from_before_there_were_users_is_the_administrators(rowcall):
    with contextlib.closing(sqlite3.connect(rowcall.home / "runs.sqlite")) as store, store:
        store.execute("INSERT INTO tokens VALUES ('old', ?, 0, 0)", [hashlib.sha256(b"old-token").hexdigest()])
    rowcall("users", "create", "ana")
    server = Server(rowcall)
    assert server.call("GET", f"{OWN}/session", token="old-token")["is_admin"]
    assert server.call("GET", f"{JOBS}/list", token="old-token")["jobs"]
    server.stop()


@pytest.mark.parametrize("stored_home", ARCHIVES[4:], ids=lambda archive: archive.name, indirect=True)
def test_users_keep_their_grants(rowcall):
    assert len(rowcall.json("sql", "TABLE markets", "--as", "ana")) == 3
    assert "SELECT on Table" in rowcall("sql", "TABLE sales", "--as", "ana", status=1).stderr
