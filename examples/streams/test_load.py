"""Tests of this bundle's job, with Rowcall's pytest plugin."""


def test_the_sample_files_reach_silver_once(rowcall):
    rowcall.sql_file("setup.sql")

    for _ in range(2):
        rowcall.run("load_new_files")

    assert len(rowcall.rows("bronze.orders")) == 4
    assert [(row["order_id"], row["buns"]) for row in rowcall.rows("silver.orders")] == [(1, 18), (2, 6)]
    assert sorted(row["town"] for row in rowcall.rows("silver.customers")) == ["Leeds", "York"]


def test_a_later_file_changes_rows_and_adds_a_column(rowcall):
    rowcall.sql_file("setup.sql")
    rowcall.sql("DELETE FROM config.feeds WHERE name <> 'orders'")
    orders = rowcall.volume("workspace.raw.inbox") / "orders"
    orders.mkdir()
    parameters = {"landing": "/Volumes/workspace/raw/inbox"}
    (orders / "a.csv").write_text("order_id,buns,changed_at\n1,12,2026-03-02\n2,6,2026-03-02\n")
    rowcall.run("load_new_files", parameters)
    (orders / "b.csv").write_text("order_id,buns,changed_at,channel\n1,24,2026-03-03,web\n2,9,2026-03-01,web\n")

    run = rowcall.run("load_new_files", parameters)

    assert [each.attempts for each in rowcall.iterations(run, "each_feed")] == [2]
    assert [(row["buns"], row["channel"]) for row in rowcall.rows("silver.orders")] == [(24, "web"), (6, None)]
