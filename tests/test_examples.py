"""The examples, run where they lie."""

import shutil
import subprocess

import pytest
from conftest import BINARY, PROJECT, task_states


def set_up(rowcall, name):
    folder = PROJECT / "examples" / name
    rowcall("sql", "-f", "setup.sql", cwd=folder)
    assert [problem["code"] for problem in rowcall.json("validate", cwd=folder)] == ["IGNORED_SETTINGS"]
    return folder


@pytest.mark.parametrize("job", ["markets_query", "markets_notebook"])
def test_markets_follow_their_control_table(rowcall, job):
    folder = set_up(rowcall, "markets")

    def sales_by_market():
        iterations = rowcall.iterations(rowcall.json("run", job, cwd=folder), "each_market")
        return {it["input"]["market"]: [row["transaction_id"] for row in it["output"]["rows"]] for it in iterations}

    assert sales_by_market() == {"BR": [7], "JP": [4, 5, 6], "NL": [1, 2]}
    rowcall.sql(
        "UPDATE config.markets SET active = market = 'NO'; INSERT INTO config.markets VALUES ('DE', 'EUR', true)"
    )
    assert sales_by_market() == {"DE": [], "NO": [8]}


@pytest.mark.parametrize("job", ["segments_query", "segments_notebook"])
def test_segments_agree_with_the_sample_rows(rowcall, job):
    iterations = rowcall.iterations(rowcall.json("run", job, cwd=set_up(rowcall, "segments")), "each_segment")
    homes = rowcall.sql("SELECT property_type, base_price, max_guests FROM samples.wanderbricks.properties")
    assert len(iterations) == 4
    for iteration in iterations:
        kind, floor = iteration["input"].values()
        chosen = [home for home in homes if home["property_type"] == kind and home["base_price"] >= floor]
        mean = pytest.approx(sum(home["base_price"] for home in chosen) / len(chosen), abs=0.006)
        guests = max(home["max_guests"] for home in chosen)
        assert iteration["output"]["rows"] == [
            {"property_type": kind, "homes": len(chosen), "mean_price": mean, "most_guests": guests}
        ]


def test_ingestion_copies_only_what_is_past_the_watermark(rowcall):
    folder = set_up(rowcall, "ingestion")
    rowcall("run", "ingest_all", cwd=folder)
    assert rowcall.column("SELECT name FROM bronze.products ORDER BY id") == ["kettle", "teapot"]
    rowcall.sql("""
        UPDATE landing.orders SET status = 'edited with no new time' WHERE id = 1;
        UPDATE landing.orders SET status = 'shipped', changed_at = TIMESTAMP '2026-03-03 07:00:00' WHERE id = 2;
        INSERT INTO landing.orders VALUES (4, 'placed', TIMESTAMP '2026-03-04 12:00:00')
    """)
    rowcall("run", "ingest_all", cwd=folder)
    assert rowcall.column("SELECT status FROM bronze.orders ORDER BY id") == ["shipped", "shipped", "placed", "placed"]
    assert rowcall.column("SELECT CAST(watermark AS STRING) FROM config.sources ORDER BY table_name") == [
        "2026-03-04 12:00:00",
        "2026-02-27 16:45:00",
    ]


def test_ingestion_with_data_frames_merges_each_change_once(rowcall):
    folder = shutil.copytree(set_up(rowcall, "ingestion_frames"), rowcall.folder / "bundle")

    def rows_changed():
        iterations = rowcall.iterations(rowcall.json("run", cwd=folder), "each_source")
        return [it["output"]["rows"][0]["num_affected_rows"] for it in iterations]

    def orders():
        return rowcall.column("SELECT concat_ws(' ', id, status, source_file) FROM bronze.orders ORDER BY id")

    first = ["1 shipped 2026-03-02.csv", "2 placed 2026-03-02.csv", "3 placed 2026-03-02.csv"]
    assert (rows_changed(), orders()) == ([3, 2], first)
    assert rowcall.column("SELECT CAST(price AS STRING) FROM bronze.products ORDER BY id") == ["34.90", "21.00"]
    assert (rows_changed(), orders()) == ([0, 0], first)
    lines = ["id,status,changed_at", "9,too old,2026-03-01 00:00:00", "3,packed,2026-03-03 07:00:00"]
    (folder / "landing/orders/late.csv").write_text("\n".join(lines))
    assert (rows_changed(), orders()) == ([1, 0], [*first[:2], "3 packed late.csv"])
    assert rowcall.column("SELECT CAST(watermark AS STRING) FROM config.file_sources ORDER BY table_name") == [
        "2026-03-03 07:00:00",
        "2026-02-27 16:45:00",
    ]


def test_the_lake_takes_each_row_once(rowcall):
    folder = shutil.copytree(
        set_up(rowcall, "lake"), rowcall.folder / "bundle", ignore=shutil.ignore_patterns("bronze")
    )
    rowcall("run", cwd=folder)
    (folder / "landing/orders/late.csv").write_text("order_id,shop,buns\n4,Leeds,5\n")
    rowcall("run", cwd=folder)
    orders = "delta.`abfss://bronze@bakery.dfs.core.windows.net/orders`"
    rows = rowcall.json("sql", f"SELECT order_id, source_file FROM {orders} ORDER BY 1", cwd=folder)
    assert [row["order_id"] for row in rows] == [1, 2, 3, 4]
    assert rows[-1]["source_file"] == "abfss://raw@bakery.dfs.core.windows.net/orders/late.csv"
    loads = "SELECT concat_ws(' ', version, operation, rows_written) FROM config.lake_loads WHERE target LIKE '%orders'"
    assert sorted(rowcall.column(loads)) == ["0 WRITE 3", "1 MERGE 1"]


def test_backfill_totals_each_day_once(rowcall):
    folder = set_up(rowcall, "backfill")
    run = rowcall.json("run", cwd=folder)
    days = ["2026-02-26", "2026-02-27", "2026-02-28", "2026-03-01", "2026-03-02", "2026-03-03"]
    assert [it["input"] for it in rowcall.iterations(run, "each_day")] == days
    rowcall("run", "--param", "first_day=2026-03-03", "--param", "last_day=2026-03-04", cwd=folder)
    assert rowcall.sql("SELECT * FROM weather.daily_rain ORDER BY day") == [
        {"day": day, "rain_mm": sum(reading * 7 % 11 for reading in range(3 * offset, 3 * offset + 3))}
        for offset, day in enumerate([*days, "2026-03-04"], start=4)
    ]


def test_billing_takes_one_branch_and_always_cleans_up(rowcall):
    folder = set_up(rowcall, "customers")

    def ends(*flags):
        states = task_states(rowcall.json("run", *flags, cwd=folder))
        assert rowcall.sql("SELECT * FROM billing.busy") == []
        return [states[key] for key in ("publish", "preview", "clean_up")]

    assert ends() == ["EXCLUDED", "SUCCESS", "SUCCESS"]
    assert rowcall.sql("SELECT * FROM billing.bills") == []
    assert ends("--param", "mode=final") == ["SUCCESS", "EXCLUDED", "SUCCESS"]
    assert rowcall.column("SELECT amount FROM billing.bills ORDER BY customer_id") == [130, 600, 6]
    rowcall.sql("DROP TABLE billing.usage")
    assert ends("--param", "mode=final") == ["UPSTREAM_FAILED", "UPSTREAM_FAILED", "SUCCESS"]


def test_demo_shows_every_segment(rowcall):
    demo = [PROJECT / "examples" / "demo.sh", BINARY]
    shown = subprocess.run(["bash", *demo], env=rowcall.env, capture_output=True, text=True, check=True).stdout
    assert shown.count("4 of 4 iterations succeeded") == 2
    assert "mean_price" in shown
