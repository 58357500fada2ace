"""@databricks/sql, the driver for Node."""

import json
import os
import shutil
import subprocess

import pytest
from conftest import ENDLESS_SQL, PATIENCE_SECONDS
from installing import HERE, installed
from shop import EVERY_TYPE, MANY_ROWS

pytest_plugins = ["shop"]

PACKAGE = HERE / "node" / "package.json"


def install(folder):
    shutil.copy(PACKAGE, folder)
    subprocess.run(
        ["npm", "install", "--ignore-scripts", "--omit=optional", "--loglevel=error"], cwd=folder, check=True
    )


@pytest.fixture(scope="module")
def seen(shop):
    modules = installed("node", PACKAGE.read_text(), install) / "node_modules"
    given = {
        "connection": {"port": shop.port, "path": shop.http_path, "token": shop.token},
        "everyType": EVERY_TYPE,
        "manyRows": MANY_ROWS,
        "endless": ENDLESS_SQL,
    }
    env = {"PATH": os.environ["PATH"], "NODE_PATH": modules, "NODE_EXTRA_CA_CERTS": shop.certificate}
    command = ["node", HERE / "node" / "drive.cjs", json.dumps(given)]
    done = subprocess.run(command, env=env, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    assert done.returncode == 0, done.stderr + done.stdout
    return json.loads(done.stdout.splitlines()[-1])


def test_every_type_arrives(seen):
    # The driver makes JavaScript's numbers and dates of them, which hold fewer digits.
    assert seen["types"] == {
        **{"bool": True, "tiny": -1, "small": 2, "int": 3, "big": 2**53, "float": 1.5, "double": 0.1},
        **{
            "dec": pytest.approx(12345678901234567890.12),
            "text": "naïve 表",
            "bin": {"type": "Buffer", "data": [0, 255]},
        },
        **{
            "day": "2024-02-29T00:00:00.000Z",
            "moment": "2024-02-29T23:59:58.123Z",
            "clock": "2024-02-29T01:02:03.000Z",
        },
        **{"months": "-1-2", "span": "1 02:03:04.500000000", "list": [1, None], "pairs": {"k": 1.5}},
        **{"record": {"n": 1, "inner": ["x"]}, "variant": '{"a":[1,null]}'},
    }


def test_statements_run_fail_and_are_cancelled(seen):
    assert seen["named"] == [{"name": "south", "flag": True}]
    assert seen["ordinal"] == [{"a": "it's ?", "b": 1.5, "c": None}]
    assert seen["together"] == [1, 2, 3]
    assert seen["error"] == ["ERROR", "42P01"]
    assert seen["many"] == {"rows": 400_000, "pages": 8, "inOrder": True}
    assert seen["afterCancel"] == [{"one": 1}]


def test_the_catalog_is_browsed(seen):
    assert "shop" in seen["catalogs"] and seen["product"] == "Spark SQL"
    assert seen["tables"] == [
        ["markets", "TABLE"],
        ["order_lines", "TABLE"],
        ["orderxlines", "TABLE"],
        ["names", "VIEW"],
    ]
    assert seen["tableTypes"] == ["TABLE", "VIEW"]
    assert (seen["typeInfo"]["DATA_TYPE"], seen["typeInfo"]["MAXIMUM_SCALE"]) == (3, 38)
    assert [(it["FUNCTION_SCHEM"], it["FUNCTION_NAME"]) for it in seen["functions"]] == [
        (None, "double"),
        ("sales", "doubled"),
    ]
    assert [(it["COLUMN_NAME"], it["KEY_SEQ"]) for it in seen["keys"]] == [("id", 1)]
    assert [(it["PKCOLUMN_NAME"], it["FKCOLUMN_NAME"]) for it in seen["references"]] == [("id", "market")]
