"""Databricks' JDBC driver, over Thrift with and without Arrow, and over the Statement Execution routes."""

import subprocess
from pathlib import Path

import pyspark
import pytest
from conftest import ENDLESS_SQL, PATIENCE_SECONDS
from installing import HERE, conda_environment, installed
from shop import EVERY_TYPE, MANY_ROWS

pytest_plugins = ["shop"]

DRIVER = ["com.databricks", "databricks-jdbc", "3.4.5"]
WAYS = {"thrift": "", "columns": "EnableArrow=0;UseQueryForMetadata=0", "statements": "UseThriftClient=0"}
# conda-forge's Java has a list of its own, without those that the machine's owner has added.
MACHINES_AUTHORITIES = Path("/etc/ssl/certs/java/cacerts")


@pytest.fixture(scope="module")
def java():
    return conda_environment("tests/differential/java.yml") / "lib/jvm/bin/java"


@pytest.fixture(scope="module")
def driver(java):
    def install(folder):
        (ivy,) = Path(pyspark.__file__).parent.glob("jars/ivy-*.jar")
        trust = [f"-Djavax.net.ssl.trustStore={MACHINES_AUTHORITIES}"] * MACHINES_AUTHORITIES.exists()
        wanted = ["-dependency", *DRIVER, "-confs", "master", "-retrieve", folder / "[artifact].[ext]"]
        subprocess.run([java, *trust, "-jar", ivy, "-error", "-cache", folder / "ivy", *wanted], check=True)

    return installed("jdbc", str(DRIVER), install) / "databricks-jdbc.jar"


@pytest.fixture(scope="module", params=WAYS)
def seen(request, shop, java, driver):
    url = (
        f"jdbc:databricks://127.0.0.1:{shop.port};ssl=0;httpPath={shop.http_path};AuthMech=3;PWD={shop.token};"
        f"ConnCatalog=shop;ConnSchema=sales;EnableTelemetry=0;IgnoreTransactions=0;{WAYS[request.param]}"
    )
    options = ["--add-opens=java.base/java.nio=ALL-UNNAMED", "-Duser.timezone=UTC", "-XX:TieredStopAtLevel=1"]
    command = [java, *options, "-cp", driver, HERE / "Drive.java", url, EVERY_TYPE, MANY_ROWS, ENDLESS_SQL]
    env = {"PATH": "/usr/bin:/bin", "LC_ALL": "C.UTF-8", "HOME": shop.rowcall.folder}
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", timeout=PATIENCE_SECONDS)
    assert done.returncode == 0, done.stdout + done.stderr
    return dict(line.split("\t", 1) for line in done.stdout.splitlines() if "\t" in line)


def test_every_type_arrives(seen):
    values = {name.removeprefix("type "): value for name, value in seen.items() if name.startswith("type ")}
    assert values.pop("months") in ("-1-2", "INTERVAL '-1-2' YEAR TO MONTH")
    assert "1 02:03:04.5" in values.pop("span")
    assert values.pop("moment").startswith("2024-02-29 23:59:58.123")
    assert values == {
        **{"bool": "true", "tiny": "-1", "small": "2", "int": "3", "big": "9007199254740993", "float": "1.5"},
        **{"double": "0.1", "dec": "12345678901234567890.12", "text": "naïve 表", "bin": "00ff", "day": "2024-02-29"},
        **{"clock": "2024-02-29 01:02:03.0", "list": "[1,null]", "pairs": '{"k":1.5}'},
        **{"record": '{"n":1,"inner":["x"]}', "variant": '{"a":[1,null]}'},
    }


def test_statements_run_and_fail(seen):
    assert seen["schema"] == "shop.sales"
    assert seen["parameters"] == "[[it's ?, 1099511627776, 12.50, 2024-02-29, null, 7]]"
    assert (seen["batch"], seen["updated"], seen["many"]) == ("[1, 1, 1]", "2", "400000")
    assert (seen["state"], seen["timeout"], seen["transaction"]) == ("42P01", "true", "refused")
    assert seen["afterwards"] == "[[1]]"


def test_the_catalog_is_browsed(seen):
    assert "[shop]" in seen["catalogs"] and seen["schemas"] == "[[shop, sales]]"
    assert (seen["tables"], seen["views"]) == ("[[sales, order_lines, TABLE]]", "[[names]]")
    assert seen["columns"] == "[[id, 4, INT, 1, NO], [name, 12, VARCHAR, 2, YES]]"
    assert (seen["keys"], seen["references"]) == ("[[id, 1]]", "[[market, markets, id]]")
    assert seen["functions"] == "[[doubled]]"
