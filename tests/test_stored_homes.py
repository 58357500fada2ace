"""A home of each stored format opens whole. `stored_homes/make.sh` made them, and they are never made again."""

import tarfile
from pathlib import Path

import pytest

ARCHIVES = sorted((Path(__file__).parent / "stored_homes").glob("*.tar.xz"))
assert ARCHIVES


@pytest.fixture(autouse=True, params=ARCHIVES, ids=lambda archive: archive.name)
def stored_home(request, rowcall):
    with tarfile.open(request.param) as archive:
        archive.extractall(rowcall.folder, filter="tar")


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
