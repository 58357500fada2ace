"""One server for the tests of a SQL driver, with tables of every type and a user who may only read one."""

import pytest
from conftest import Rowcall
from serving import Server

EVERY_TYPE = """SELECT true bool, -1Y tiny, 2S small, 3 int, 9007199254740993L big, 1.5F float, 0.1D double,
    12345678901234567890.12BD dec, 'naïve 表' text, X'00FF' bin, DATE '2024-02-29' day,
    TIMESTAMP '2024-02-29 23:59:58.123456' moment, TIMESTAMP_NTZ '2024-02-29 01:02:03' clock,
    INTERVAL '-1-2' YEAR TO MONTH months, INTERVAL '1 02:03:04.5' DAY TO SECOND span,
    array(1, NULL) list, map('k', 1.5) pairs, named_struct('n', 1, 'inner', array('x')) record,
    parse_json('{"a":[1,null]}') variant"""
TABLES = """CREATE CATALOG shop; CREATE SCHEMA shop.sales; USE shop.sales;
    CREATE TABLE markets (id INT NOT NULL PRIMARY KEY, name VARCHAR(20) COMMENT 'As on the sign')
        COMMENT 'Where we sell';
    CREATE TABLE order_lines (market INT REFERENCES markets, amount DECIMAL(10, 2), tags ARRAY<STRING>);
    CREATE TABLE orderXlines (n INT);
    CREATE VIEW names AS SELECT name FROM markets;
    CREATE FUNCTION doubled(n INT) RETURNS INT RETURN 2 * n;
    INSERT INTO markets VALUES (1, 'north'), (2, 'south');
    GRANT USE CATALOG, USE SCHEMA ON CATALOG shop TO analyst; GRANT SELECT ON TABLE markets TO analyst"""
MANY_ROWS = "SELECT id, concat('row ', id, repeat('.', 40)) AS text FROM range(400000) ORDER BY id"


class Shop(Server):
    def __init__(self, rowcall):
        super().__init__(rowcall)
        self.port = int(self.url.rpartition(":")[2])
        self.certificate, self.http_path = self.announced["certificate"], self.announced["http_path"]
        rowcall("users", "create", "analyst")
        self.analyst = rowcall.json("tokens", "create", "analyst", "--user", "analyst")["token"]
        rowcall.sql(TABLES)


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    rowcall = Rowcall(tmp_path_factory.mktemp("shop"))
    try:
        server = Shop(rowcall)
        yield server
        server.stop()
    finally:
        rowcall.close()
