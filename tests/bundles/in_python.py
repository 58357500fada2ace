"""Bundles that define and change their jobs in Python. `./dev test bundles` installs Databricks' package for them."""

import os
import shutil

import pytest

RESOURCES = """
from databricks.bundles.core import Bundle, Resources, Variable, variables
from databricks.bundles.jobs import Job

@variables
class Variables:
    markets: Variable[str]

def load(bundle: Bundle) -> Resources:
    resources = Resources()
    for market in bundle.resolve_variable(Variables.markets).split():
        action = {"warehouse_id": "default", "file": {"path": "${workspace.file_path}/src/q.sql"}}
        action["parameters"] = {"m": market + " ${bundle.target}"}
        resources.add_job(market, Job.from_dict({"name": market, "tasks": [{"task_key": "t", "sql_task": action}]}))
    return resources
"""
MUTATORS = """
from dataclasses import replace
from databricks.bundles.core import job_mutator

@job_mutator
def rename(job):
    return replace(job, name=job.name + "!")
"""


@pytest.fixture(autouse=True)
def bundle(rowcall):
    (rowcall.folder / ".venv").symlink_to(os.environ["BUNDLES_VENV"])
    python = {"venv_path": ".venv", "resources": ["made:load"], "mutators": ["changes:rename"]}
    settings = {"bundle": {"name": "b"}, "include": ["jobs/*.yml"], "variables": {"markets": {"default": "nl uk"}}}
    rowcall.write(
        "databricks.yml", settings | {"python": python, "targets": {"dev": {"presets": {"name_prefix": "x "}}}}
    )
    action = {"warehouse_id": "default", "file": {"path": "../src/q.sql"}, "parameters": {"m": "${var.markets}"}}
    child = {"task_key": "u", "run_job_task": {"job_id": "${resources.jobs.nl.id}"}}
    tasks = [{"task_key": "t", "sql_task": action}, child]
    rowcall.write("jobs/plain.yml", {"resources": {"jobs": {"plain": {"name": "plain", "tasks": tasks}}}})
    rowcall.write("src/q.sql", "SELECT :m AS m")
    rowcall.write("made.py", RESOURCES)
    rowcall.write("changes.py", MUTATORS)


def ran(rowcall, *arguments, **options):
    run = rowcall.json("run", *arguments, **options)
    return run["run_name"], rowcall.json("logs", run["run_id"], "t")["output"]["rows"][0]["m"]


def test_jobs_are_defined_and_changed_once(rowcall):
    assert "3 jobs, 0 warnings" in rowcall("validate").stdout
    assert ran(rowcall, "de", "--var", "markets=de") == ("x de!", "de dev")
    assert ran(rowcall, "plain") == ("x plain!", "nl uk")
    rowcall("repair", 1, "--task", "t")
    assert "JOB_NOT_FOUND" in rowcall("run", "fr", status=2).stderr


def test_a_deployed_job_needs_no_python(rowcall, tmp_path_factory):
    rowcall("deploy")
    (rowcall.folder / ".venv").unlink()
    for copy in rowcall.home.glob("deployments/**/made.py"):
        copy.write_text("raise SystemExit")
    shutil.rmtree(rowcall.folder / "src")
    assert ran(rowcall, "uk", cwd=tmp_path_factory.mktemp("elsewhere")) == ("x uk!", "uk dev")


def test_what_goes_wrong_is_named(rowcall):
    rowcall.write("changes.py", MUTATORS.replace('job.name + "!"', "1 / 0"))
    said = rowcall("validate", status=2).stderr
    assert "changes.py:" in said and "ZeroDivisionError" in said
    (rowcall.folder / ".venv").unlink()
    assert "PYTHON_NOT_FOUND" in rowcall("validate", status=2).stderr
