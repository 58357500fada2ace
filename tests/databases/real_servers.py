"""Fixtures: each server is started once, and each test has a database of its own in it."""

import contextlib
import shutil
import uuid

import database_servers
import notebooks
import pytest
from database_servers import PASSWORD, USER


@pytest.fixture(scope="session")
def started():
    running = {}
    with contextlib.ExitStack() as stack:

        def new_database(name):
            if name == "mariadb" and not shutil.which("apt-get"):
                pytest.skip("only Debian's build of MariaDB is at hand")
            if name not in running:
                running[name] = stack.enter_context(getattr(database_servers, name)())
            return running[name].create(f"d{uuid.uuid4().hex[:12]}")

        yield new_database


@pytest.fixture(params=["postgresql", "mysql", "mariadb"])
def database(request, started):
    return started(request.param)


@pytest.fixture
def postgres(started):
    return started("postgresql")


@pytest.fixture(params=["mysql", "mariadb"])
def mysql(request, started):
    return started(request.param)


def schema_of(database):
    return "public" if database.kind == "postgresql" else database.name


def connect(rowcall, database):
    """Makes the connection `shop_db` and the foreign catalog `shop`. Gives the full name of the database's schema."""
    rowcall("secrets", "put", "shop", "password", input=PASSWORD)
    kind = database.kind.replace("mariadb", "mysql")
    rowcall.sql(
        f"CREATE CONNECTION shop_db TYPE {kind} OPTIONS (host '127.0.0.1', port '{database.port}', user '{USER}', "
        "password secret('shop', 'password')); "
        f"CREATE FOREIGN CATALOG shop USING CONNECTION shop_db OPTIONS (database '{database.name}')"
    )
    return f"shop.{schema_of(database)}"


def prelude(database):
    return f"""from pyspark.sql import functions as F
LOGIN = {database.login!r}
def read(**options):
    return spark.read.format("jdbc").options(**LOGIN | options).load()
def write(frame, table, mode="append", **options):
    frame.write.format("jdbc").options(**LOGIN | options, dbtable=table).mode(mode).save()
def rows(frame):
    return sorted(map(tuple, frame.collect()), key=repr)
{notebooks.RAISES}"""


def run(rowcall, database, *cells):
    """What the cells print."""
    return notebooks.printed(rowcall, prelude(database), *cells)


def running_queries(database):
    if database.kind == "postgresql":
        query = f"SELECT query FROM pg_stat_activity WHERE usename = '{USER}' AND state = 'active'"
    else:
        query = f"SELECT info FROM information_schema.processlist WHERE user = '{USER}' AND info IS NOT NULL"
    return database.run(query)


def sleeping(database, seconds):
    return (
        f"SELECT 1 AS n FROM pg_sleep({seconds})" if database.kind == "postgresql" else f"SELECT sleep({seconds}) AS n"
    )
