"""Reading real databases. differential/databases_against_spark.py has their types."""

import itertools
import random

import notebooks
import pytest
from conftest import lookup_and_loop, sql_task, wait_until
from database_servers import PASSWORD, USER
from network import make_certificate, refusing_socket
from real_servers import connect, prelude, run, running_queries, schema_of, sleeping

ORDERS = """CREATE TABLE orders (id int PRIMARY KEY, shop varchar(20), total decimal(8,2));
INSERT INTO orders VALUES (1, 'Kobe', 1.50), (2, 'kobe', 20), (3, '東京 ', NULL), (4, NULL, 4);"""


def remote_queries(rowcall, query):
    lines = rowcall.column(f"EXPLAIN {query}")[0].splitlines()
    found = [line.partition("Remote query: ")[2].rpartition(" on ")[0] for line in lines if "Remote query" in line]
    return [each.replace("`", "").replace('"', "") for each in found]


def test_every_way_to_read_gives_the_same_rows(rowcall, database):
    database.run(ORDERS)
    schema = connect(rowcall, database)
    run(
        rowcall,
        database,
        f"""from decimal import Decimal
wanted = [(1, "Kobe", Decimal("1.50")), (2, "kobe", Decimal("20.00")), (3, "東京 ", None), (4, None, Decimal("4.00"))]
url, properties = LOGIN["url"], {{"user": LOGIN["user"], "password": LOGIN["password"]}}
options = ", ".join(f"{{key}} '{{value}}'" for key, value in LOGIN.items())
spark.sql(f"CREATE TABLE linked USING JDBC OPTIONS ({{options}}, dbtable 'orders')")
spark.sql(f"CREATE TEMPORARY VIEW seen USING jdbc OPTIONS ({{options}}, query 'SELECT * FROM orders -- all')")
for frame in [
    read(dbtable="orders", fetchsize=2),
    read(query="SELECT * FROM orders;"),
    read(prepareQuery="WITH o AS (SELECT * FROM orders)", dbtable="o"),
    read(dbtable="orders", partitionColumn="TOTAL", lowerBound=2, upperBound=10, numPartitions=3),
    spark.read.jdbc(url, "orders", predicates=["id < 2 OR id = 4", "id IN (2, 3)"], properties=properties),
    spark.read.jdbc(url + "?user={USER}&password={PASSWORD.replace("&", "%26")}", "(SELECT * FROM orders) o"),
    spark.read.format("{database.kind}").options(host="127.0.0.1", port={database.port}, database="{database.name}",
        dbtable="orders", **properties).load(),
    spark.table("linked"),
    spark.table("seen"),
    spark.table("{schema}.orders"),
    spark.sql("SELECT * FROM {schema}.ORDERS WITH ('fetchSize' 10)"),
    spark.sql("SELECT * FROM {schema}.orders "
        "WITH (partitionColumn = 'id', lowerBound = 0, upperBound = 9, numPartitions = 4)"),
    spark.sql("SELECT * FROM remote_query('shop_db', database => '{database.name}', query => :q)",
        {{"q": "SELECT * FROM orders"}}),
]:
    assert frame.dtypes == [("id", "int"), ("shop", "string"), ("total", "decimal(8,2)")], frame.dtypes
    assert rows(frame) == wanted, rows(frame)
    assert frame.count() == 4 and rows(frame.where("id > 3").select("id")) == [(4,)]
other = spark.read.schema("id STRING").format("jdbc").options(dbtable="orders", **LOGIN)
assert "own schema" in raises(lambda: other.load().dtypes)""",
    )


def test_a_foreign_catalog_shows_what_the_database_has_now(rowcall, database):
    database.run(ORDERS)
    schema = connect(rowcall, database)
    assert schema_of(database) in rowcall.column("SHOW SCHEMAS IN shop")
    database.run("CREATE VIEW Large AS SELECT id FROM orders WHERE total > 5")
    assert [row["tableName"] for row in rowcall.sql(f"USE {schema}; SHOW TABLES")] == ["large", "orders"]
    assert [row["data_type"] for row in rowcall.sql(f"DESCRIBE {schema}.orders")] == ["int", "string", "decimal(8,2)"]
    listed = f"FROM shop.information_schema.%s WHERE table_schema = '{schema_of(database)}'"
    assert rowcall.column("SELECT DISTINCT table_type " + listed % "tables") == ["FOREIGN"]
    assert rowcall.column("SELECT column_name " + listed % "columns") == ["id", "id", "shop", "total"]
    listing = f"print([each.name for each in spark.catalog.listTables('{schema}')])"
    assert notebooks.printed(rowcall, listing) == "['large', 'orders']\n"
    assert "Did you mean `orders`?" in rowcall("sql", f"SELECT * FROM {schema}.order", status=1).stderr
    for change in ("INSERT INTO %s.orders VALUES (5, 'a', 1)", "DELETE FROM %s.orders", "DROP TABLE %s.orders",
                   "CREATE TABLE %s.more (n INT)", "CREATE SCHEMA %s_2"):  # fmt: skip
        assert "read-only" in rowcall("sql", change % schema, status=1).stderr
    assert "CONNECTION_IN_USE" in rowcall("sql", "DROP CONNECTION shop_db", status=1).stderr
    assert rowcall.sql("DROP CATALOG shop; DROP CONNECTION shop_db; SHOW CONNECTIONS") == []
    assert database.run("SELECT count(*) FROM orders") == [["4"]]


def test_the_api_lists_a_foreign_catalog(rowcall, postgres, request):
    postgres.run(ORDERS)
    connect(rowcall, postgres)
    client = request.getfixturevalue("server").sdk()
    assert [each.name for each in client.tables.list("shop", "public")] == ["orders"]
    table = client.tables.get("shop.public.orders")
    assert (table.table_type.value, [each.name for each in table.columns]) == ("FOREIGN", ["id", "shop", "total"])
    assert not client.tables.exists("shop.public.none").table_exists


def test_a_loop_takes_its_rows_from_a_foreign_table_and_their_text_stays_text(rowcall, database):
    names = ["it's", 'a"b', "c\\", "'; DROP TABLE words; --", "%"]
    rowcall.sql("CREATE TABLE found (word STRING, n BIGINT)")
    run(rowcall, database, f"write(spark.createDataFrame([(each,) for each in {names!r}], 'word string'), 'words')")
    words = f"{connect(rowcall, database)}.words"
    count = sql_task(
        "count", f"INSERT INTO found SELECT :w, count(*) FROM {words} WHERE word = :w", {"w": "{{input.word}}"}
    )
    rowcall("run", rowcall.job(lookup_and_loop(f"SELECT word FROM {words}", count, 3)))
    assert {row["word"]: row["n"] for row in rowcall.sql("SELECT * FROM found")} == dict.fromkeys(names, 1)


def test_explain_shows_the_columns_filters_and_limit_that_are_sent(rowcall, postgres):
    postgres.run(ORDERS + "ALTER TABLE orders ADD seen timestamp, ADD serial numeric(12)")
    connect(rowcall, postgres)
    for query, sent in {
        "SELECT id FROM t WHERE seen > '2026-01-01'": "id, seen FROM t WHERE seen > '2026-01-01 00:00:00+00'",
        "SELECT count(*) FROM t": "1 FROM t",
        "SELECT id FROM (FROM t) WHERE id < 3 OR id IS NULL LIMIT 2": "id FROM t WHERE (id < 3 OR id IS NULL) LIMIT 2",
        "WITH o AS (SELECT * FROM t) SELECT id FROM o WHERE id <> 3": "id FROM t WHERE id <> 3",
        "SELECT serial FROM t WHERE serial > 5000000000": "serial FROM t WHERE serial > 5000000000",
        "SELECT shop FROM t WHERE shop > 'k'": "shop FROM t WHERE shop COLLATE C > 'k'",
        "SELECT id FROM t WHERE id NOT IN (1, 2)": "id FROM t WHERE (id <> 1 AND id <> 2)",
        "SELECT id FROM t WHERE id % 2 = 0 LIMIT 1": "id FROM t",
        "SELECT id FROM t ORDER BY id LIMIT 1": "id FROM t",
    }.items():
        found = remote_queries(rowcall, query.replace(" t", " shop.public.orders"))
        assert found == ["SELECT " + sent.replace(" t", " public.orders")], query
    # A MERGE must not read its source twice, which may have changed meanwhile.
    rowcall.sql("CREATE TABLE copy AS FROM shop.public.orders")
    merge = "MERGE INTO copy USING shop.public.orders o ON copy.id = o.id "
    merge += "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
    assert remote_queries(rowcall, merge) == ["SELECT id, shop, total, seen, serial FROM public.orders"]
    for write in (
        merge,
        "INSERT OVERWRITE copy FROM shop.public.orders SELECT *",
        "DELETE FROM copy WHERE id IN (SELECT id FROM shop.public.orders)",
        "UPDATE copy SET total = (SELECT max(total) FROM shop.public.orders)",
    ):
        assert len(remote_queries(rowcall, write)) == 1, write


def test_a_watermark_fetches_only_the_new_rows(rowcall, postgres):
    postgres.run(
        "CREATE TABLE t AS SELECT n AS id FROM generate_series(0, 9) n; "
        "CREATE VIEW v AS SELECT id, 1 / id AS fails FROM t"
    )
    connect(rowcall, postgres)
    assert "division by zero" in rowcall("sql", "SELECT * FROM shop.public.v", status=1).stderr
    assert rowcall.json("sql", "SELECT * FROM shop.public.v WHERE id > :mark", "--param", "mark=8") == [
        {"id": 9, "fails": 0}
    ]


TRICKY = {
    "postgresql": (
        'n int, word text COLLATE "en-x-icu", code char(3), x float8, amount numeric, seen timestamp, day date',
        [["0.0000000000000000004", "1", "0.9999999999999999996"], ["'infinity'", "'-infinity'"], ["'NaN'"]],
    ),
    "mysql": (
        "n int, word varchar(9), code char(3), x double, amount decimal(60,30), seen datetime(6), day date",
        [["0.00000000004", "1", "0.9999999999999999996"], ["'0000-00-00'"], []],
    ),
}
CONSTANTS = {
    "n": ["0", "2", "5000000000"],
    "word": ["'a'", "'A'", "'a '", "'é'", "'B'", "''"],
    "code": ["'a'", "'a  '", "'A'", "'abcd'"],
    "x": ["0.1D", "0D", "double('NaN')"],
    "amount": ["0", "1", "CAST(1 AS DECIMAL(38,18))", "CAST(1 AS DECIMAL(38,8))"],
    "seen": ["'2026-01-01 00:00:00.000001'", "'2026-01-01'", "'9999-12-31 23:59:59.999'"],
    "day": ["'2026-01-01'", "'9999-12-31'", "'0001-01-01'"],
}


def test_pushdown_never_changes_an_answer(rowcall, database):
    dice = random.Random(1)
    columns, (amounts, times, reals) = TRICKY[database.kind.replace("mariadb", "mysql")]
    values = [["0", "1", "2"], CONSTANTS["word"], ["'a'", "'A'", "'b'"], ["0.1", "-0.0", *reals], amounts]
    values += [["'2026-01-01 00:00:00.000001'", "'2026-01-01'", *times], ["'2026-01-01'", "'2025-12-31'", *times]]
    rows = ", ".join(f"({', '.join(dice.choice([*each, 'NULL']) for each in values)})" for _ in range(60))
    lenient = "" if database.kind == "postgresql" else "SET sql_mode = '';"
    database.run(f"{lenient} CREATE TABLE t ({columns}); INSERT INTO t VALUES {rows}")
    remote = f"{connect(rowcall, database)}.t"
    tests = [
        f"{name} {sign} {each}"
        for name, all in CONSTANTS.items()
        for each in all
        for sign in ("=", "<>", "<", "<=", ">", ">=")
    ]
    tests += [
        f"{name} {rest}"
        for name, all in CONSTANTS.items()
        for rest in ("IS NULL", "IS NOT NULL", f"IN ({', '.join(all)})")
    ]
    tests += [f"({dice.choice(tests)} {word} {dice.choice(tests)})" for word in ("AND", "OR") * 25]
    tests += [f"NOT {each}" for each in dice.sample(tests, 30)]
    shapes = [
        "{t} WHERE {test}",
        "(SELECT 1 FROM {t} WHERE {test} LIMIT 7)",
        "range(3) LEFT JOIN {t} ON n = id WHERE {test}",
    ]
    cases = [shape.replace("{test}", test) for test, shape in itertools.product(tests, shapes)]
    script = [f"CREATE TABLE copy AS FROM {remote}", "CREATE TABLE wrong (query STRING)"]
    for index, case in enumerate(cases):
        counts = [f"(SELECT count(*) FROM {case.format(t=table)})" for table in (remote, "copy")]
        script.append(f"INSERT INTO wrong SELECT {index} WHERE {' <> '.join(counts)}")
    wrong = rowcall.json("sql", "-f", "-", input=";\n".join([*script, "FROM wrong"]))
    assert [cases[int(row["query"])] for row in wrong] == []
    assert rowcall.column("SELECT count(*) > 0 FROM copy WHERE code = 'a'") == [True]


def test_a_session_statement_runs_before_each_read_and_reaches_no_other(rowcall, postgres):
    run(
        rowcall,
        postgres,
        """query = "SELECT current_setting('work_mem') AS m"
assert rows(read(query=query, sessionInitStatement="SET work_mem = '77MB'; SELECT 1")) == [("77MB",)]
assert rows(read(query=query)) == [("4MB",)]
url = LOGIN["url"] + "?currentSchema=pg_catalog"
assert rows(read(query="SELECT current_schema()::text AS s", url=url)) == [("pg_catalog",)]""",
    )


def test_tls_is_used_and_checked_as_the_url_says(rowcall, database):
    other, _ = make_certificate(rowcall.folder, "other")
    if database.kind == "postgresql":
        query = "SELECT ssl::int::text AS s FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
        plain, required, checked = "sslmode=disable", "sslmode=require", "ssl=true&sslrootcert="
    else:
        schema = "information_schema" if database.kind == "mariadb" else "performance_schema"
        query = f"SELECT if(variable_value = '', '0', '1') AS s FROM {schema}.session_status "
        query += "WHERE variable_name = 'Ssl_cipher'"
        plain, required, checked = "useSSL=false", "sslMode=REQUIRED", "sslMode=VERIFY_IDENTITY&serverSslCert="
    run(
        rowcall,
        database,
        f"""def is_secure(parameters):
    return read(query={query!r}, url=LOGIN["url"] + "?" + parameters).first()[0] == "1"
assert is_secure("{required}") and is_secure("{checked}{database.certificate}") and not is_secure("{plain}")
assert "certificate" in raises(is_secure, "{checked}{other}")""",
    )


def test_faults_name_the_source_and_the_cause_and_never_the_password(rowcall, database, request):
    database.run(ORDERS)
    rowcall.sql("CREATE TABLE copy (id INT)")
    with refusing_socket() as closed:
        urls = {
            "good": f"{database.url}?user={USER}&password={PASSWORD.replace('&', '%26')}",
            "login": f"{database.url}?user={USER}&password=s3same_wrong",
            "host": f"jdbc:{database.kind}://{USER}:s3same@127.0.0.1:{closed.getsockname()[1]}/shop",
            "kind": "jdbc:oracle://127.0.0.1/shop?password=s3same",
        }
        rows = [{"url": url, "table": "orders"} for url in urls.values()] + [{"url": urls["good"], "table": "none"}]
        rowcall.sql(
            "CREATE TABLE control AS FROM VALUES "
            + ", ".join(f"('{row['url']}', '{row['table']}')" for row in rows)
            + " AS t(url, name)"
        )
        path = notebooks.write(
            rowcall,
            "copy.py",
            """url, name = dbutils.widgets.get("url"), dbutils.widgets.get("name")
unused = spark.read.option("password", "s3same")
print(url)
frame = spark.read.jdbc(url, name).select("id")
frame.explain()
frame.write.insertInto("copy")""",
        )
        nested = {
            "task_key": "copy",
            "notebook_task": {
                "notebook_path": path,
                "base_parameters": {"url": "{{input.url}}", "name": "{{input.name}}"},
            },
        }
        done = rowcall("run", rowcall.job(lookup_and_loop("FROM control", nested)), status=1)
    iterations = rowcall.iterations(1)
    assert [each["state"] for each in iterations] == ["SUCCESS", *["FAILED"] * 4]
    assert rowcall.column("SELECT count(*) FROM copy") == [4]
    errors = [each["error"] for each in iterations[1:]]
    assert f"127.0.0.1:{database.port}/{database.name}" in errors[0]
    assert "password authentication failed" in errors[0] or "Access denied" in errors[0]
    assert "/shop: " in errors[1] and "connect" in errors[1] and "'oracle'" in errors[2]
    assert "none" in errors[3] and "exist" in errors[3]

    rowcall.sql(
        f"CREATE TABLE linked USING JDBC OPTIONS (url '{urls['good']}', dbtable 'orders'); "
        f"CREATE CONNECTION c TYPE mysql OPTIONS (host '127.0.0.1', user 'u', password 's3same')"
    )
    shown = [done.stdout, done.stderr]
    for command in [
        ("runs", "show", 1),
        ("iterations", 1, "loop"),
        ("logs", 1, "lookup"),
        *(("logs", 1, "loop", "--iteration", i) for i in range(5)),
    ]:
        shown += [rowcall(*command).stdout, rowcall(*command, "--json").stdout]
    for statement in (
        "DESCRIBE EXTENDED linked",
        "SHOW CREATE TABLE linked",
        "EXPLAIN FROM linked",
        "DESCRIBE EXTENDED linked AS JSON",
        "DESCRIBE CONNECTION c",
        "DESCRIBE HISTORY copy",
        "FROM system.rowcall.iterations",
    ):
        shown.append(rowcall("sql", "--json", statement).stdout)
    shown.append(rowcall("sql", "CREATE CONNECTION c TYPE mysql OPTIONS (password 's3same') nonsense", status=1).stderr)
    server = request.getfixturevalue("server")
    shown += [
        str(server.get(path))
        for path in (
            "/api/rowcall/1/runs/1/tasks/loop/iterations",
            "/api/2.2/jobs/runs/get?run_id=1",
            "/api/rowcall/1/runs/1/tasks/loop/attempts?iteration=1",
        )
    ]
    assert [text for text in shown if "s3same" in text] == []


def test_a_connection_lost_in_mid_read_changes_nothing(rowcall, database):
    database.run("CREATE TABLE digits (d int); INSERT INTO digits VALUES " + ", ".join(f"({n})" for n in range(1000)))
    connect(rowcall, database)
    rowcall.sql("CREATE TABLE copy AS SELECT 7 AS d")
    endless = "SELECT a.d FROM digits a, digits b, digits c, digits e"
    if database.kind == "postgresql":
        endless = "SELECT a.d FROM digits a, digits b UNION ALL SELECT 1 FROM pg_sleep(9999)"
    process = rowcall.start(
        "sql",
        f"INSERT OVERWRITE copy FROM remote_query('shop_db', database => '{database.name}', query => '{endless}')",
    )
    if database.kind == "postgresql":
        ending = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        wait_until(lambda: database.run(ending))
    else:
        finding = f"SELECT id FROM information_schema.processlist WHERE user = '{USER}' AND info LIKE 'SELECT `d`%'"
        database.run(f"KILL {wait_until(lambda: database.run(finding))[0][0]}")
    assert f"127.0.0.1:{database.port}" in rowcall.finish(process, status=1).stderr
    assert rowcall.column("FROM copy") == [7]


@pytest.mark.parametrize("way", ["cancel", "timeout_seconds", "queryTimeout"])
def test_a_stop_ends_the_query_in_the_database(rowcall, database, way):
    connect(rowcall, database)
    limit = ", queryTimeout => 1" if way == "queryTimeout" else ""
    slow = f"FROM remote_query('shop_db', database => '{database.name}', query => '{sleeping(database, 9999)}'{limit})"
    process = rowcall.start(
        "run", rowcall.job([sql_task("slow", slow, **({way: 2} if way == "timeout_seconds" else {}))])
    )
    if way == "cancel":
        wait_until(lambda: running_queries(database))
        rowcall("runs", "cancel", 1)
    rowcall.finish(process, status=1)
    assert rowcall.json("logs", 1, "slow")["state"] == {"cancel": "CANCELED", "timeout_seconds": "TIMEDOUT"}.get(
        way, "FAILED"
    )
    wait_until(lambda: not running_queries(database))


def test_connections_are_shared_and_capped_over_all_iterations(rowcall, postgres):
    postgres.run("""CREATE VIEW seen AS SELECT pg_backend_pid() AS pid FROM pg_sleep(0.02);
        CREATE TABLE numbers AS SELECT generate_series(1, 300000) AS n""")
    connect(rowcall, postgres)
    rowcall.sql("CREATE TABLE pids (pid INT)")
    rowcall.write("rowcall.yml", {"databases": {"127.0.0.1": {"max_connections": 2}}})
    note = sql_task("note", "INSERT INTO pids FROM shop.public.seen SELECT pid")
    rowcall("run", rowcall.job(lookup_and_loop("FROM range(40)", note, 10)))
    assert rowcall.sql("SELECT count(*) AS n, count(DISTINCT pid) AS pids FROM pids") == [{"n": 40, "pids": 2}]

    rowcall.write("rowcall.yml", {"databases": {"shop_db": {"max_connections": 1}}})
    parts = "shop.public.numbers WITH (partitionColumn = 'n', lowerBound = 0, upperBound = 300000, numPartitions = 5)"
    several = (
        f"SELECT sum(n) FROM (SELECT n FROM {parts} JOIN shop.public.numbers USING (n) UNION ALL SELECT n FROM {parts})"
    )
    assert rowcall.column(several) == [300000 * 300001]


def test_a_connection_that_the_server_has_closed_is_not_used_again(rowcall, postgres):
    ending = f"SELECT pg_terminate_backend(pid, 9999) FROM pg_stat_activity WHERE usename = '{USER}'"
    run(
        rowcall,
        postgres,
        f"""import subprocess
frame = read(query="SELECT 1 AS n")
subprocess.run({[*map(str, postgres.client)]!r}, input={ending!r}, text=True, check=True)
assert rows(frame) == [(1,)]""",
    )


def test_a_value_that_spark_cannot_hold_is_an_error_with_its_column(rowcall, postgres):
    run(
        rowcall,
        postgres,
        """for value in ("'NaN'::numeric", "1e20::numeric", "ARRAY[[1]]"):
    assert "`odd`" in raises(read(query=f"SELECT {value} AS odd").collect)
assert read(query="SELECT 1e20::numeric AS odd", customSchema="odd DECIMAL(30,0)").first()[0] == 10**20""",
    )


def test_a_host_can_be_sent_to_another_address_for_one_target(rowcall, postgres):
    postgres.run(ORDERS)
    rowcall("secrets", "put", "local", "password", input=PASSWORD)
    source = (
        prelude(postgres)
        + """LOGIN = {"url": "jdbc:postgresql://127.0.0.1:1/real?ssl=true", "user": "real", "password": "real"}
dbutils.notebook.exit(str(read(dbtable="orders").count()))"""
    )
    task = {"task_key": "work", "notebook_task": {"notebook_path": rowcall.notebook("work.py", source)}}
    rowcall.write(
        "databricks.yml",
        {
            "bundle": {"name": "b"},
            "targets": {"dev": {}, "prod": {}},
            "resources": {"jobs": {"job": {"tasks": [task]}}},
        },
    )
    entry = {
        "address": f"127.0.0.1:{postgres.port}",
        "database": postgres.name,
        "user": USER,
        "password": {"scope": "local", "key": "password"},
        "options": {"sslmode": "disable"},
    }
    rowcall.write("rowcall.yml", {"targets": {"dev": {"databases": {"127.0.0.1:1": entry}}}})
    rowcall("run", "job", "--target", "dev")
    assert rowcall.json("logs", 1, "work")["output"]["result"] == "4"
    rowcall("run", "job", "--target", "prod", status=1)
    assert "127.0.0.1:1/real" in rowcall.json("logs", 2, "work")["error"]


def test_a_user_reaches_a_database_by_grants_and_not_by_the_servers_logins(rowcall, postgres):
    postgres.run(ORDERS)
    connect(rowcall, postgres)
    rowcall("users", "create", "ana")
    options = f"host '127.0.0.1', port '{postgres.port}', user '{USER}'"
    own = f"CREATE CONNECTION own TYPE postgresql OPTIONS ({options}, password {{}})"
    by_url = f"CREATE TEMPORARY VIEW v USING postgresql OPTIONS ({options}, password '{PASSWORD}', dbtable 'orders', "
    by_url += f"database '{postgres.name}'); TABLE v"

    def refusal(statement):
        return rowcall("sql", statement, "--as", "ana", status=1).stderr

    for statement, privileges, securable in (
        ("TABLE shop.public.orders", "USE CATALOG, USE SCHEMA, SELECT", "CATALOG shop"),
        (
            f"SELECT * FROM remote_query('shop_db', database => '{postgres.name}', dbtable => 'orders')",
            "USE CONNECTION",
            "CONNECTION shop_db",
        ),
        (by_url, "SELECT", "ANY FILE"),
    ):
        assert "does not have " + privileges.split(",")[0] in refusal(statement)
        rowcall.sql(f"GRANT {privileges} ON {securable} TO ana")
        assert len(rowcall.json("sql", statement, "--as", "ana")) == 4
    rowcall.sql("GRANT CREATE CONNECTION ON METASTORE TO ana")
    assert "READ on secret scope shop" in refusal(own.format("secret('shop', 'password')"))
    rowcall.write("home/rowcall.yml", {"databases": {"own": {"password": {"scope": "shop", "key": "password"}}}})
    assert "rowcall.yml has settings" in refusal(own.format("'guess'"))
