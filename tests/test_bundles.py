"""Bundles and job files: how they are found, merged and resolved."""

import os
import pwd
import textwrap

import pytest
from conftest import after, loop, notebook_task, sql_task, task_states

USER = pwd.getpwuid(os.getuid()).pw_name
SHORT_NAME = "".join(c if c.isalnum() else "_" for c in USER.lower().split("@")[0])


def write(rowcall, files):
    for name, text in files.items():
        rowcall.write(name, textwrap.dedent(text).lstrip("\n") if isinstance(text, str) else text)


def show(**parameters):
    """A task whose result is the parameters that it was given."""
    columns = ", ".join(f":{name} AS {name}" for name in parameters)
    return loop([1], sql_task("show", f"SELECT {columns}", parameters))


def shown(rowcall, *args, **options):
    [iteration] = rowcall.iterations(rowcall.json("run", *args, **options))
    return iteration["output"]["rows"][0]


def bundle(rowcall, task, **sections):
    jobs = {"main": {"tasks": [task]}}
    rowcall.write("databricks.yml", {"bundle": {"name": "shop"}, "resources": {"jobs": jobs}} | sections)


def test_init_writes_a_bundle_that_runs_and_never_overwrites(rowcall):
    rowcall("init", "new: shop")
    folder = rowcall.folder / "new: shop"
    assert rowcall.json("validate", "--strict", cwd=folder) == []
    results = rowcall.iterations(rowcall.json("run", cwd=folder), "each_region")
    assert [each["output"]["rows"][0]["revenue"] for each in results] == [120, 135, 30]

    rowcall.write("other/src/read_regions.sql", "mine")
    assert "already exists" in rowcall("init", "other", status=2).stderr
    assert [path.name for path in (rowcall.folder / "other").rglob("*.*")] == ["read_regions.sql"]


def test_a_variable_comes_from_its_strongest_source(rowcall):
    names = "abcde"
    bundle(
        rowcall,
        show(**{name: f"${{var.{name}}}" for name in names}),
        variables={name: {"default": "default"} for name in names},
        targets={"dev": {"variables": {"b": "target", "c": {"default": "target"}, "d": "target", "e": "target"}}},
    )
    rowcall.write(".databricks/bundle/dev/variable-overrides.json", dict.fromkeys("cde", "file"))
    environment = {"BUNDLE_VAR_d": "environment", "BUNDLE_VAR_e": "environment"}
    assert shown(rowcall, "--var", "e=x,y=z", env=environment) == dict(
        zip(names, ["default", "target", "file", "environment", "x,y=z"], strict=True)
    )


def test_substitutions_chain_nest_and_reach_into_complex_variables(rowcall):
    task = show(
        part="${var.shape.sizes[1]}-${var.shape.name}",
        nested="${var.size_${bundle.target}}",
        user="${workspace.current_user.short_name}",
        root="/Workspace/${workspace.root_path}",
        files="${workspace.file_path}|${workspace.root_path}/files/a",
        literal="${1} $HOME ${a b} ${",
    )
    task["for_each_task"]["concurrency"] = "${var.shape.sizes[0]}"
    variables = {
        "shape": {"type": "complex", "default": {"dropped": 1}},
        "size_dev": {"default": "${var.other}"},
        "other": {"default": True},
    }
    override = {"shape": {"sizes": [2, 3], "name": "${bundle.name}"}}
    bundle(rowcall, task, variables=variables, targets={"dev": {"variables": override}})
    assert shown(rowcall) == {
        "part": "3-shop",
        "nested": "true",
        "user": SHORT_NAME,
        "root": f"/Workspace/Users/{USER}/.bundle/shop/dev",
        "files": f"{rowcall.folder}|{rowcall.folder}/a",
        "literal": "${1} $HOME ${a b} ${",
    }


def test_git_facts_come_from_the_checkout(rowcall):
    write(
        rowcall,
        {
            ".git/HEAD": "ref: refs/heads/fix/dates\n",
            ".git/packed-refs": "# pack-refs\nabc123 refs/heads/fix/dates\n",
            ".git/config": '[core]\n\tbare = false\n[remote "origin"]\n\turl = https://me:token@example.com/a.git\n',
        },
    )
    bundle(rowcall, show(git="${bundle.git.branch} ${bundle.git.commit} ${bundle.git.origin_url}"))
    assert shown(rowcall) == {"git": "fix/dates abc123 https://example.com/a.git"}


def test_a_lookup_finds_what_the_home_has_and_fails_only_the_task_that_needs_more(rowcall):
    rowcall("queries", "save", "answer", "-f", rowcall.write("q.sql", "SELECT 42 AS n"))
    lookups = {"query": "answer", "warehouse": "Shared", "cluster": "Big"}
    tasks = [
        {
            "task_key": "saved",
            "existing_cluster_id": "${var.cluster}",
            "sql_task": {"warehouse_id": "${var.warehouse}", "query": {"query_id": "${var.query}"}},
        },
        sql_task("needs_cluster", "SELECT :id", {"id": "${var.cluster}"}),
        {"task_key": "refresh", "pipeline_task": {"pipeline_id": "${resources.pipelines.etl.id}"}},
    ]
    bundle(
        rowcall,
        None,
        variables={kind: {"lookup": {kind: name}} for kind, name in lookups.items()},
        resources={"jobs": {"main": {"tasks": tasks}}, "pipelines": {"etl": {"name": "etl"}}},
    )
    states = task_states(rowcall.json("run", status=1))
    assert states == {"saved": "SUCCESS", "needs_cluster": "FAILED", "refresh": "FAILED"}
    assert task_states(rowcall.json("run", "--var", "cluster=1", status=1))["needs_cluster"] == "SUCCESS"


SPLIT_BUNDLE = {
    "databricks.yml": """
        bundle:
          name: shop
        include:
          - resources/*.yml
          - targets.json
        variables:
          query:
            default: ../src/größe 1.sql
        targets:
          dev:
            default: true
            mode: development
          prod:
            presets:
              name_prefix: "live "
            resources:
              jobs:
                main:
                  parameters:
                    - {name: b, default: prod}
        """,
    "targets.json": """
        {"targets": {"prod": {"resources": {"jobs": {"main": {"tasks": [
          {"task_key": "loop", "for_each_task": {"task": {"sql_task": {"parameters": {"c": "merged"}}}}}
        ]}}}}}}
        """,
    "resources/main.yml": """
        shared: &sql
          warehouse_id: 1234e567
          file:
            path: ${var.query}
        resources:
          jobs:
            main:
              name: Sales
              parameters:
                - {name: a, default: 2026-01-31}
                - name: b
              tasks:
                - task_key: loop
                  for_each_task:
                    inputs: >-
                      [1]
                    task:
                      task_key: show
                      sql_task:
                        <<: *sql
                        parameters: {c: no, d: 007}
        """,
    "resources/empty.yml": "# Nothing yet.\n",
    "resources/deeper/unread.yml": "{",
    "src/größe 1.sql": "SELECT :a AS a, :b AS b, :c AS c, :d AS d\n",
}


@pytest.mark.parametrize("saved_on_windows", [False, True])
def test_includes_anchors_and_a_target_merge(rowcall, saved_on_windows):
    for name, text in SPLIT_BUNDLE.items():
        text = textwrap.dedent(text).lstrip("\n")
        rowcall.write(f"[my] 店/{name}", "\ufeff" + text.replace("\n", "\r\n") if saved_on_windows else text)
    inside = rowcall.folder / "[my] 店/src"
    assert shown(rowcall, "main", cwd=inside) == {"a": "2026-01-31", "b": "", "c": "no", "d": "7"}
    assert shown(rowcall, "[my] 店", "-t", "prod") == {"a": "2026-01-31", "b": "prod", "c": "merged", "d": "7"}
    assert shown(rowcall, "[my] 店/resources/main.yml", env={"DATABRICKS_BUNDLE_TARGET": "prod"})["b"] == "prod"
    assert shown(rowcall, "main", env={"DATABRICKS_BUNDLE_ROOT": "[my] 店"})["b"] == ""
    runs = rowcall.json("runs", "list")
    development = f"[dev {SHORT_NAME}] Sales"
    assert [run["run_name"] for run in runs] == [development, "live Sales", "live Sales", development]
    assert runs[0]["job_id"] == runs[3]["job_id"] != runs[1]["job_id"] == runs[2]["job_id"]


def test_a_run_needs_only_its_own_job_and_children_to_be_valid(rowcall):
    call = {"task_key": "call", "run_job_task": {"job_id": "${resources.jobs.child.id}", "job_parameters": {"p": "1"}}}
    rowcall.bundle(
        {
            "parent": {"tasks": [call]},
            "child": {"tasks": [sql_task("a", "SELECT :p")]},
            "broken": {"tasks": [sql_task("a", "SELECT ${var.absent}", depends_on=after("absent"))]},
        }
    )
    rowcall.write("parent/databricks.yml", "{")
    assert "UNBOUND_PARAMETER" not in rowcall("run", "parent").stderr
    rowcall("validate", status=2)
    assert "name one: parent, child, broken" in rowcall("run", status=2).stderr
    assert "did you mean 'child'?" in rowcall("run", "chlid", status=2).stderr


def test_a_job_file_may_be_json_yaml_an_export_or_lone_resources(rowcall):
    def job(value):
        return {"tasks": [show(v=value)]}

    rowcall.write("databricks.yml", "{")
    export = {"job_id": 1, "creator_user_name": "me", "settings": job("export") | {"format": "MULTI_TASK"}}
    assert shown(rowcall, rowcall.write("a.json", job("json"))) == {"v": "json"}
    assert shown(rowcall, rowcall.write("a.yaml", job("yaml"))) == {"v": "yaml"}
    assert shown(rowcall, rowcall.write("b.json", export)) == {"v": "export"}
    assert shown(rowcall, rowcall.write("lone/a.yml", {"resources": {"jobs": {"a": job("lone")}}})) == {"v": "lone"}
    rowcall.write("lone/b.yml", {"resources": {"jobs": {"one": job("1"), "two": job("2")}}})
    assert "FILE:KEY" in rowcall("run", "lone/b.yml", status=2).stderr
    assert shown(rowcall, "lone/b.yml:two") == {"v": "2"}


def test_a_notebook_is_found_by_every_form_of_path(rowcall):
    source = "dbutils.notebook.exit(dbutils.widgets.get('path'))\n"
    rowcall.notebook("repo/app/src/v1.2.py", source)
    rowcall("workspace", "import", rowcall.write("plain.py", source), "/Users/me/report")
    rowcall.write("repo/.git/HEAD", "")
    deployed = "/Workspace/Shared/shop/files/src/v1.2"
    paths = {
        "./src/v1.2.py": deployed,
        "src\\v1.2": deployed,
        "${workspace.file_path}/src/v1.2": deployed,
        deployed: deployed,
        "/Users/me/report": "/Workspace/Users/me/report",
        "/Workspace/Users/me/report.py": "/Workspace/Users/me/report",
        "app/src/v1.2": "app/src/v1.2",
    }
    nested = [notebook_task(f"n{i}", path, {"path": "{{task.notebook_path}}"}) for i, path in enumerate(paths)]
    nested[-1]["notebook_task"]["source"] = "GIT"
    jobs = {"main": {"tasks": [loop([1], task, key=f"loop{i}") for i, task in enumerate(nested)]}}
    settings = {"bundle": {"name": "shop"}, "workspace": {"root_path": "/Shared/shop"}, "resources": {"jobs": jobs}}
    run = rowcall.json("run", rowcall.write("repo/app/databricks.yml", settings))
    results = [rowcall.iterations(run, f"loop{i}")[0]["output"]["result"] for i in range(len(paths))]
    assert results == list(paths.values())


def test_numbers_and_var_flags_are_read_as_databricks_reads_them(rowcall):
    rowcall.write("q.sql", "SELECT :a AS a, :b AS b, :c AS c, :d AS d, :e AS e")
    bundle = """
bundle: {name: test}
variables: {a: {}, b: {}}
resources:
  jobs:
    job:
      tasks:
        - task_key: t
          sql_task:
            warehouse_id: default
            file: {path: q.sql}
            parameters: {a: "${var.a}", b: "${var.b}", c: 010, d: 1.50, e: "1.50"}
"""
    rowcall.write("databricks.yml", bundle)
    assert "1.50 is read as a number" in rowcall("run", "job", "--var", "a=1,x=2,b=3").stderr
    assert rowcall.json("logs", 1, "t")["output"]["rows"] == [
        {"a": "1,x=2", "b": "3", "c": "8", "d": "1.5", "e": "1.50"}
    ]


def test_what_a_bundle_declares_is_created(rowcall):
    resources = {
        "volumes": {"in": {"catalog_name": "shop", "schema_name": "${resources.schemas.raw.name}", "name": "landing"}},
        "schemas": {"raw": {"catalog_name": "shop", "name": "raw", "comment": "it's new"}},
        "jobs": {"job": {"tasks": [sql_task("t", "SELECT 1")]}},
    }
    rowcall.write("databricks.yml", {"bundle": {"name": "b"}, "resources": resources})
    for command in ("run", "run", "deploy"):
        if command == "deploy":
            rowcall.sql("DROP CATALOG shop CASCADE")
        assert "IGNORED_SETTINGS" not in rowcall(command).stderr
        assert "landing" in str(rowcall.sql("SHOW VOLUMES IN shop.raw"))
    assert "it's new" in rowcall("sql", "DESCRIBE SCHEMA shop.raw").stdout


def test_a_target_cannot_merge_into_what_a_variable_holds(rowcall):
    variables = {"tasks": {"type": "complex", "default": [sql_task("t", "SELECT 1")]}}
    target = {"resources": {"jobs": {"job": {"tasks": [{"task_key": "t", "max_retries": 1}]}}}}
    resources = {"jobs": {"job": {"tasks": "${var.tasks}"}}}
    rowcall.write("databricks.yml", {"variables": variables, "resources": resources, "targets": {"dev": target}})
    assert "Give the variable a whole new value" in rowcall("validate", status=2).stderr
