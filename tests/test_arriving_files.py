"""A file counts only once it is complete, and a write deletes only what a write made."""

import time

import notebooks
import pytest
from conftest import sql_task, wait_until
from serving import JOBS
from test_triggers import let_triggers_look

VOLUME = "/Volumes/main/default/v"
LOAD = f"COPY INTO t FROM '{VOLUME}' FILEFORMAT = CSV FORMAT_OPTIONS ('header' = 'true')"


@pytest.fixture
def folder(rowcall):
    rowcall.sql("CREATE TABLE t (n INT); CREATE VOLUME main.default.v")
    return rowcall.home / "volumes/main/default/v"


def test_a_file_that_is_still_open_is_left_for_the_next_load(rowcall, folder):
    (folder / "a.csv").write_text("n\n1\n")
    with (folder / "b.csv").open("w", buffering=1) as slow:
        slow.write("n\n2\n")
        assert f"left out: {VOLUME}/b.csv" in rowcall("sql", LOAD).stderr
        assert rowcall.column(f"SELECT n FROM read_files('{VOLUME}')") == [1]
        assert rowcall.column(f"SELECT n FROM read_files('{VOLUME}/b.csv')") == [2]
        slow.write("3\n")
    rowcall.sql(LOAD)
    assert rowcall.column("SELECT n FROM t ORDER BY n") == [1, 2, 3]


def test_so_is_one_that_is_opened_anew_for_each_piece(rowcall, folder):
    (folder / "a.csv").write_text("n\n")
    load, pieces = rowcall.start("sql", LOAD), 0
    while load.poll() is None:
        with (folder / "a.csv").open("a") as file:
            pieces += file.write("1\n") // 2
        time.sleep(0.1)
    rowcall.sql(LOAD)
    assert rowcall.column("SELECT count(*) FROM t") == [pieces]


def test_a_load_says_when_a_loaded_file_has_changed(rowcall, folder):
    (folder / "a.csv").write_text("n\n1\n")
    rowcall.sql(LOAD)
    assert "num_files_changed_since_loaded" not in rowcall.sql(LOAD)[0]
    (folder / "a.csv").write_text("n\n1\n2\n")
    assert rowcall.sql(LOAD)[0]["num_files_changed_since_loaded"] == 1
    assert f"{VOLUME}/a.csv" in str(rowcall.json("run", rowcall.job([sql_task("load", LOAD)]))["warnings"])
    rowcall.sql(LOAD + " COPY_OPTIONS ('force' = 'true')")
    assert "num_files_changed_since_loaded" not in rowcall.sql(LOAD)[0]


def test_a_trigger_waits_for_each_file_to_be_closed(server, rowcall, folder):
    job_id = server.create_job([sql_task("load", LOAD)], trigger={"file_arrival": {"url": VOLUME}})

    def runs():
        return len(server.get(f"{JOBS}/runs/list", job_id=job_id, completed_only="true").get("runs", []))

    with (folder / "slow.csv").open("w", buffering=1) as slow:
        slow.write("n\n1\n")
        (folder / "quick.csv").write_text("n\n9\n")
        wait_until(runs)
        let_triggers_look(server)
        assert (runs(), rowcall.column("TABLE t")) == (1, [9])
        slow.write("2\n")
    wait_until(lambda: runs() == 2)
    assert rowcall.column("SELECT n FROM t ORDER BY n") == [1, 2, 9]


@pytest.mark.parametrize("how", ["mode('overwrite')", "mode('overwrite').option('partitionOverwriteMode', 'dynamic')"])
def test_an_overwrite_in_a_mapped_volume_spares_the_users_own_files(rowcall, how):
    rowcall.write("rowcall.yml", {"volumes": {"main.default.own": "data"}})
    (rowcall.folder / "data").mkdir()
    write = f"spark.range(1).selectExpr('id', '1 AS p').write.partitionBy('p').{how}.csv('/Volumes/main/default/own/x')"
    notebooks.run(rowcall, write, write)
    rowcall.write("data/x/p=1/part-00001-contract.docx", "precious")
    assert "such as /Volumes/main/default/own/x/p=1/part-00001-contract.docx" in notebooks.error_of(rowcall, write)
    assert len(list(rowcall.folder.glob("data/x/p=1/*"))) == 2
