"""The Databricks CLI, unedited. These tests do not install it, and are skipped unless it is on PATH."""

import json
import os
import re
import shutil
import subprocess

import pytest
from conftest import PATIENCE_SECONDS, PROJECT, task_states

VERSION = "1.13.0"
# The jobs of each example, and a query that shows their work. The first two are Databricks' tutorials.
EXAMPLES = {
    "markets": (["markets_query", "markets_notebook"], None),
    "segments": (["segments_query", "segments_notebook"], None),
    "ingestion": (["ingest_all"], "SELECT count(*) = 2 FROM bronze.products"),
    "ingestion_frames": (["ingest_files"], "SELECT count(*) = 3 FROM bronze.orders"),
    "lake": (["load_lake"], "SELECT count(*) = 2 FROM config.lake_loads"),
    "streams": (["load_new_files"], "SELECT count(*) > 0 FROM silver.orders"),
    "backfill": (["backfill"], "SELECT count(*) = 6 FROM weather.daily_rain"),
    "customers": (["billing"], "SELECT count(*) = 3 FROM billing.drafts"),
}


@pytest.fixture(scope="module")
def program():
    found = shutil.which("databricks")
    if not found:
        pytest.skip(f"the Databricks CLI {VERSION} is not on PATH")
    printed = subprocess.run([found, "--version"], env={}, capture_output=True, text=True, check=True).stdout
    if printed.split()[-1] != f"v{VERSION}":
        pytest.skip(f"these tests are for the Databricks CLI {VERSION}, and {found} is {printed.strip()}")
    return found


class Cli:
    def __init__(self, program, server, token):
        self.program, self.folder = program, server.rowcall.folder
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.folder),
            "DATABRICKS_HOST": server.url,
            "DATABRICKS_TOKEN": token,
            "DATABRICKS_AUTH_TYPE": "pat",  # So that it asks no cloud for credentials.
            "DATABRICKS_BUNDLE_ENGINE": "direct",
            "DATABRICKS_CLI_DISABLE_TELEMETRY": "1",
            "DATABRICKS_CLI_DISABLE_UPDATE_CHECK": "1",
        }

    def __call__(self, *args, status=0):
        """Gives what it printed, on both streams."""
        done = self._run(args, status)
        return done.stdout + done.stderr

    def json(self, *args):
        return json.loads(self._run([*args, "--output", "json"], 0).stdout)

    def planned(self, *flags):
        """What a deployment would do to each resource that it would not leave alone."""
        plan = self.json("bundle", "plan", *flags)["plan"]
        return {key.removeprefix("resources."): it["action"] for key, it in plan.items() if it["action"] != "skip"}

    def _run(self, args, status):
        done = subprocess.run(
            [self.program, *map(str, args)],
            cwd=self.folder,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done


@pytest.fixture
def cli(program, server):
    return Cli(program, server, server.token)


@pytest.fixture
def ann(program, server, rowcall):
    """The CLI of a user who is no administrator."""
    rowcall("users", "create", "ann")
    return Cli(program, server, rowcall.json("tokens", "create", "cli", "--user", "ann")["token"])


def copy_example(name, cli):
    cli.folder = shutil.copytree(PROJECT / "examples" / name, cli.folder / name)


def changes(rowcall):
    """All that was done to jobs and their files. The CLI rewrites its own state each time."""
    query = "SELECT action, object FROM system.rowcall.audit WHERE action LIKE 'job.%' OR object LIKE '%/files/%'"
    return rowcall.sql(query)


def test_no_example_is_left_out():
    assert {file.parent.name for file in PROJECT.glob("examples/*/databricks.yml")} == set(EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_from_validate_to_destroy(cli, rowcall, name):
    keys, proof = EXAMPLES[name]
    copy_example(name, cli)
    if name == "lake":
        # A job that came through the API has only the home's settings.
        settings = (cli.folder / "rowcall.yml").read_text()
        rowcall.write("home/rowcall.yml", settings.replace('": ', f'": {cli.folder}/'))
    elif (cli.folder / "landing").exists():
        volume = re.search(r"(\S+): landing", (cli.folder / "rowcall.yml").read_text())[1]
        cli("fs", "cp", "--recursive", "landing", "dbfs:/Volumes/" + volume.replace(".", "/"))
    rowcall("sql", "-f", cli.folder / "setup.sql")

    assert "Validation OK!" in cli("bundle", "validate", "--strict")
    cli("bundle", "deploy")
    before = changes(rowcall)
    assert before and cli.planned() == {}
    cli("bundle", "deploy")
    assert changes(rowcall) == before

    summary = cli.json("bundle", "summary")
    deployed = summary["resources"]["jobs"]
    assert {int(job["id"]) for job in deployed.values()} == {job["job_id"] for job in cli.json("jobs", "list")}
    for key in keys:
        assert "TERMINATED SUCCESS" in cli("bundle", "run", key)
        [listed] = cli.json("jobs", "list-runs", "--job-id", deployed[key]["id"])
        [loop] = [task for task in cli.json("jobs", "get-run", listed["run_id"])["tasks"] if "for_each_task" in task]
        iterations = cli.json("jobs", "get-run", loop["run_id"])["iterations"]
        assert len(iterations) > 1 and {it["state"]["result_state"] for it in iterations} == {"SUCCESS"}
    assert not proof or rowcall.column(proof) == [True]

    cli("bundle", "destroy", "--auto-approve")
    assert cli.json("jobs", "list") == []
    cli("workspace", "get-status", summary["workspace"]["root_path"], status=1)


def test_the_tutorial_fails_and_is_repaired(cli, rowcall):
    tutorial = (PROJECT / "docs/tutorial.md").read_text()
    cli.folder /= "bakery"
    for name, text in reversed(re.findall(r"cat > (\S+) <<'EOF'\n(.*?)EOF", tutorial, re.DOTALL)):
        rowcall.write(f"bakery/{name}", text)
    rowcall.sql(re.search(r'rowcall sql "(.*?)"', tutorial, re.DOTALL)[1])
    cli("bundle", "deploy")
    assert "Division by zero" in cli("bundle", "run", "packing", status=1)

    rowcall.write("bakery/pack.sql", "INSERT INTO deliveries VALUES (:shop, -1)")
    cli("bundle", "deploy")
    [failed] = cli.json("jobs", "list-runs")
    repaired = cli.json("jobs", "repair-run", failed["run_id"], "--rerun-all-failed-tasks")
    assert task_states(repaired) == {"read_shops": "SUCCESS", "each_shop": "SUCCESS"}
    assert rowcall.column("SELECT boxes FROM deliveries ORDER BY shop") == [4, -1, 3]


def shop_bundle(rowcall, comment="Sales", privilege="SELECT", size=2):
    schema = {"catalog_name": "workspace", "schema_name": "${resources.schemas.sales.name}"}
    nested = {"task_key": "add", "notebook_task": {"notebook_path": "add.py", "base_parameters": {"n": "{{input}}"}}}
    job = {
        "name": "add",
        "parameters": [{"name": "schema", "default": schema["schema_name"]}, {"name": "times", "default": "1"}],
        "schedule": {"quartz_cron_expression": "0 0 3 * * ?", "timezone_id": "UTC"},
        "tags": {"team": "shop"},
        "tasks": [{"task_key": "loop", "for_each_task": {"inputs": "[1, 2]", "concurrency": size, "task": nested}}],
    }
    grants = [{"principal": "bob", "privileges": ["USE_SCHEMA", privilege]}]
    sales = {"catalog_name": "workspace", "name": "sales", "comment": comment, "properties": {"a": comment}}
    resources = {
        "jobs": {"add": job},
        "schemas": {"sales": sales | {"grants": grants}},
        "volumes": {"files": schema | {"name": "files", "comment": comment}},
        "secret_scopes": {"keys": {"name": "keys"}},
    }
    bundle = {
        "bundle": {"name": "shop"},
        "permissions": [{"user_name": "bob", "level": "CAN_VIEW"}],
        "resources": resources,
        "targets": {"dev": {"mode": "development", "default": True}},
    }
    rowcall.write("shop/databricks.yml", bundle)


def test_a_user_deploys_changes_and_destroys_every_kind_of_resource(ann, rowcall):
    rowcall("users", "create", "bob")
    rowcall.sql("GRANT CREATE SCHEMA ON CATALOG workspace TO ann")
    shop_bundle(rowcall)
    rowcall.write("shop/helpers/__init__.py", "")
    rowcall.write("shop/helpers/old name é+%.txt", "x")
    rowcall.write("shop/helpers/sums.py", "def product(a, b):\n    return int(a) * int(b)\n")
    source = """from helpers.sums import product
get = dbutils.widgets.get
spark.sql(f"CREATE TABLE {get('schema')}.t{get('n')} AS SELECT {product(get('n'), get('times'))} AS n")"""
    rowcall.notebook("shop/add.py", source)
    ann.folder /= "shop"
    ann("bundle", "deploy")
    assert ann.planned() == {}
    ann("bundle", "run", "add", "--params", "times=21")
    assert rowcall.column("SELECT n FROM dev_ann_sales.t2") == [42]

    shop_bundle(rowcall, "It's `new`", "MODIFY", 1)
    (ann.folder / "helpers/old name é+%.txt").unlink()
    changed = ["jobs.add", "schemas.sales", "schemas.sales.grants", "volumes.files"]
    assert ann.planned() == dict.fromkeys(changed, "update")
    ann("bundle", "deploy")
    assert ann.planned() == {}
    assert ann.json("volumes", "read", "workspace.dev_ann_sales.files")["comment"] == "It's `new`"
    helpers = ann.json("workspace", "list", "/Users/ann/.bundle/shop/dev/files/helpers")
    assert [it["path"].rpartition("/")[2] for it in helpers] == ["__init__.py", "sums.py"]

    # A second machine knows the deployment from the state in the workspace.
    shutil.rmtree(ann.folder / ".databricks")
    assert ann.planned() == {}
    ann("bundle", "destroy", "--auto-approve")
    assert "dev_ann_sales" not in rowcall.column("SHOW SCHEMAS")
    assert ann.json("jobs", "list") == ann.json("secrets", "list-scopes") == []


def test_a_resource_that_rowcall_lacks_is_named(cli, rowcall):
    resources = {"pipelines": {"p": {"name": "p"}}}
    rowcall.write("p/databricks.yml", {"bundle": {"name": "p"}, "resources": resources})
    cli.folder /= "p"
    assert "Rowcall does not support POST /api/2.0/pipelines" in cli("bundle", "deploy", status=1)


def test_jobs(cli, ann, rowcall):
    task = {"task_key": "t", "sql_task": {"warehouse_id": "default", "query": {"query_id": None}}}
    query = {"query": {"display_name": "q", "query_text": "SELECT 6 * 7"}}
    task["sql_task"]["query"]["query_id"] = cli.json("queries", "create", "--json", json.dumps(query))["id"]
    job_id = cli.json("jobs", "create", "--json", json.dumps({"name": "a", "tasks": [task]}))["job_id"]
    cli("jobs", "update", "--json", json.dumps({"job_id": job_id, "new_settings": {"name": "b"}}))
    assert cli.json("jobs", "get", job_id)["settings"]["name"] == "b"
    assert re.fullmatch(rf"{job_id} +b\s*", cli("jobs", "list"))
    assert "CAN_MANAGE_RUN" in ann("jobs", "run-now", job_id, status=1)
    shared = {"access_control_list": [{"user_name": "ann", "permission_level": "CAN_MANAGE_RUN"}]}
    cli("jobs", "update-permissions", job_id, "--json", json.dumps(shared))
    run = ann.json("jobs", "run-now", job_id)
    output = ann.json("jobs", "get-run-output", run["tasks"][0]["run_id"])
    assert output["sql_output"]["query_output"]["query_text"] == "SELECT 6 * 7"
    assert task_states(cli.json("jobs", "submit", "--json", json.dumps({"tasks": [task]}))) == {"t": "SUCCESS"}

    rowcall.write("made/databricks.yml", {"bundle": {"name": "made"}, "include": ["resources/*.yml"]})
    cli.folder /= "made"
    cli("bundle", "generate", "job", "--existing-job-id", job_id, "--key", "b")
    cli("bundle", "deployment", "bind", "b", job_id, "--auto-approve")
    cli("bundle", "deploy")
    assert [job["job_id"] for job in cli.json("jobs", "list")] == [job_id]
    cli("jobs", "delete", job_id)
    assert cli.planned() == {"jobs.b": "create"}


def files_in(folder):
    return {str(file.relative_to(folder)): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_workspace(ann, rowcall):
    rowcall.notebook("code/report.py", "print(1)\n")
    rowcall.write("code/data/a b.bin", bytes(range(256)))
    ann("workspace", "import-dir", "code", "/Users/ann/code")
    listed = ann.json("workspace", "list", "/Users/ann/code")
    assert [(it["path"], it["object_type"]) for it in listed] == [
        ("/Users/ann/code/data", "DIRECTORY"),
        ("/Users/ann/code/report", "NOTEBOOK"),
    ]
    assert "already exists" in ann("workspace", "import-dir", "code", "/Users/ann/code")
    ann("workspace", "export-dir", "/Users/ann/code", "back")
    assert files_in(ann.folder / "back") == files_in(ann.folder / "code")
    ann("workspace", "import", "/Users/ann/one", "--file", "code/report.py", "--language", "PYTHON")
    assert "print(1)" in ann("workspace", "export", "/Users/ann/one")
    ann("sync", "code", "/Users/ann/synced")
    assert ann.json("workspace", "get-status", "/Users/ann/synced/report")["language"] == "PYTHON"
    assert "not empty" in ann("workspace", "delete", "/Users/ann/code", status=1)
    ann("workspace", "delete", "/Users/ann/code", "--recursive")
    assert "CAN_EDIT" in ann("workspace", "import-dir", "code", "/Users/bob/code", status=1)


@pytest.mark.parametrize(
    ("root", "grant"),
    [
        ("dbfs:/Volumes/workspace/default/v", "READ VOLUME, WRITE VOLUME ON VOLUME v"),
        ("dbfs:/FileStore", "SELECT, MODIFY ON ANY FILE"),
    ],
)
def test_fs(ann, rowcall, root, grant):
    rowcall.sql("CREATE VOLUME v")
    rowcall.write("data/a b.csv", "n\n1\n2\n")
    rowcall.write("data/deep/large.bin", os.urandom(3_000_000))
    rowcall.write("data/empty", "")
    assert "does not have" in ann("fs", "mkdir", f"{root}/in", status=1)
    rowcall.sql(f"GRANT {grant} TO ann")
    ann("fs", "cp", "--recursive", "data", f"{root}/in")
    listed = ann.json("fs", "ls", f"{root}/in")
    assert [(it["name"], it["is_directory"]) for it in listed] == [("a b.csv", False), ("deep", True), ("empty", False)]
    assert rowcall.column(f"SELECT sum(n) FROM read_files('{root}/in/a b.csv', format => 'csv', header => true)") == [3]
    ann("fs", "cp", "--recursive", f"{root}/in", "back")
    assert files_in(ann.folder / "back") == files_in(ann.folder / "data")
    assert "already exists" in ann("fs", "cp", "data/empty", f"{root}/in/a b.csv")
    assert ann("fs", "cat", f"{root}/in/a b.csv") == "n\n1\n2\n"
    ann("fs", "cp", "--overwrite", "data/empty", f"{root}/in/a b.csv")
    assert ann("fs", "cat", f"{root}/in/a b.csv") == ""
    assert "not empty" in ann("fs", "rm", f"{root}/in", status=1)
    ann("fs", "rm", "--recursive", f"{root}/in")
    assert ann.json("fs", "ls", root) == []


def test_secrets(cli, ann):
    cli("secrets", "create-scope", "shop")
    cli("secrets", "put-secret", "shop", "key", "--string-value", "abc")
    assert "READ" in ann("secrets", "get-secret", "shop", "key", status=1)
    cli("secrets", "put-acl", "shop", "ann", "READ")
    assert {"principal": "ann", "permission": "READ"} in cli.json("secrets", "list-acls", "shop")
    assert ann.json("secrets", "get-secret", "shop", "key")["value"] == "YWJj"
    assert [it["key"] for it in ann.json("secrets", "list-secrets", "shop")] == ["key"]
    cli("secrets", "delete-secret", "shop", "key")
    cli("secrets", "delete-scope", "shop")
    assert cli.json("secrets", "list-scopes") == []


def test_the_catalog(cli, ann, rowcall):
    cli("catalogs", "create", "shop")
    cli("schemas", "create", "sales", "shop")
    cli("volumes", "create", "shop", "sales", "files", "MANAGED")
    rowcall.sql("CREATE TABLE shop.sales.orders (id BIGINT)")
    assert "shop" not in ann("catalogs", "list")
    change = {"changes": [{"principal": "ann", "add": ["USE_CATALOG", "USE_SCHEMA", "SELECT", "READ_VOLUME"]}]}
    cli("grants", "update", "catalog", "shop", "--json", json.dumps(change))
    assert "USE_SCHEMA" in cli("grants", "get", "catalog", "shop")
    assert "SELECT" in ann("grants", "get-effective", "table", "shop.sales.orders")
    assert "shop" in ann("catalogs", "list") and "shop.sales" in ann("schemas", "list", "shop")
    assert "shop.sales.orders" in ann("tables", "list", "shop", "sales")
    assert [it["name"] for it in ann.json("volumes", "list", "shop", "sales")] == ["files"]
    assert ann.json("tables", "get", "shop.sales.orders")["columns"][0]["type_name"] == "LONG"
    assert "MANAGE" in ann("catalogs", "update", "shop", "--comment", "mine", status=1)
    assert cli.json("schemas", "update", "shop.sales", "--owner", "ann")["owner"] == "ann"
    ann("tables", "delete", "shop.sales.orders")
    assert not ann.json("tables", "exists", "shop.sales.orders").get("table_exists")
    cli("catalogs", "delete", "shop", "--force")
    cli("schemas", "get", "shop.sales", status=1)
