"""Databricks' Terraform provider under OpenTofu. It is skipped unless both are on PATH."""

import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import PATIENCE_SECONDS
from installing import HERE

TOFU, PROVIDER = shutil.which("tofu"), shutil.which("terraform-provider-databricks")


@pytest.mark.skipif(not TOFU or not PROVIDER, reason="tofu or terraform-provider-databricks is not on PATH")
def test_a_job_with_a_loop_is_planned_again_with_no_difference(server, rowcall):
    folder = shutil.copytree(HERE / "terraform", rowcall.folder / "terraform")
    # With an override, no registry is asked.
    overrides = f'dev_overrides {{\n"databricks/databricks" = "{Path(PROVIDER).parent}"\n}}'
    rowcall.write(".tofurc", f"provider_installation {{\n{overrides}\n}}\n")
    rowcall("users", "create", "ann")
    rowcall.sql("CREATE TABLE packed (shop STRING); GRANT SELECT, MODIFY ON packed TO ann")
    env = {
        "HOME": str(rowcall.folder),
        "CHECKPOINT_DISABLE": "1",
        "DATABRICKS_HOST": server.url,
        "DATABRICKS_TOKEN": rowcall.json("tokens", "create", "terraform", "--user", "ann")["token"],
        "DATABRICKS_AUTH_TYPE": "pat",  # So that it asks no cloud for credentials.
    }

    def tofu(verb, *args):
        command = [TOFU, verb, "-no-color", *args]
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    for concurrency in (2, 1):
        tofu("apply", "-auto-approve", f"-var=concurrency={concurrency}")
        assert "No changes." in tofu("plan", "-detailed-exitcode", f"-var=concurrency={concurrency}")
    job_id = int(tofu("output", "-raw", "job_id"))
    assert server.sdk().jobs.get(job_id).settings.tasks[0].for_each_task.concurrency == 1
    server.run(job_id)
    assert rowcall.column("SELECT shop FROM packed ORDER BY shop") == ["Kobe", "Oslo"]
    tofu("destroy", "-auto-approve")
    assert list(server.sdk().jobs.list()) == list(server.sdk().queries.list()) == []
