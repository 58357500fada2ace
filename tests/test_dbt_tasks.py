"""What a dbt_task does without dbt. tests/clients/with_dbt.py has the rest."""

import pytest
from conftest import loop
from serving import JOBS


def task(rowcall, *commands, **changes):
    rowcall.write("marts/dbt_project.yml", {"name": "marts"})
    action = {"project_directory": "marts", "commands": commands or ["dbt run"], "warehouse_id": "default"}
    return {"task_key": "dbt", "dbt_task": action | changes}


@pytest.mark.parametrize(
    ("expected", "changes"),
    [
        ([], {"commands": ['dbt run --vars \'{"day": "{{job.start_time.iso_date}}"}\''], "schema": "s"}),
        ([], {"warehouse_id": None, "profiles_directory": "profiles"}),
        (["error MISSING_SETTING"], {"commands": None}),
        (["error MISSING_SETTING"], {"project_directory": None}),
        (["error INVALID_VALUE"], {"commands": []}),
        (["error INVALID_VALUE"], {"commands": ["run"]}),
        (["error INVALID_VALUE"], {"commands": ["dbt run -s 'a"]}),
        (["error UNKNOWN_PARAMETER"], {"commands": ["dbt run -t {{job.parameters.absent}}"]}),
        (["error FILE_NOT_FOUND"], {"project_directory": "."}),
        (["error INVALID_TASK"], {"profiles_directory": "profiles"}),
        (["error INVALID_TASK"], {"warehouse_id": None, "catalog": "main"}),
        (["warning NO_EFFECT"], {"warehouse_id": None, "schema": "s"}),
        (["warning UNSUPPORTED_FEATURE"], {"commands": ["dbt seed && dbt run"]}),
        (["warning UNSUPPORTED_REFERENCE"], {"schema": "{{job.name}}"}),
        (["warning OVER_DATABRICKS_LIMIT"], {"commands": ["dbt run"] * 11}),
    ],
)
def test_validation(rowcall, expected, changes):
    problems = rowcall.json("validate", rowcall.job([task(rowcall, **changes)]), status=None)
    assert [f"{each['severity']} {each['code']}" for each in problems] == expected


def test_references_are_filled_in_after_the_split_and_a_missing_dbt_is_named(rowcall):
    nested = task(rowcall, "dbt run -s {{ input.model }} --vars {{input}}")
    run_id = rowcall.json("run", rowcall.job([loop([{"model": "a' b"}], nested)]), status=1)["run_id"]
    attempt = rowcall.json("logs", run_id, "loop", "--iteration", 0)
    assert attempt["output"]["stdout"].startswith(r"""+ dbt run -s 'a'\'' b' --vars '{"model":"a'\'' b"}'""")
    assert "dbt run failed: dbt-databricks is not installed" in attempt["error"]


def test_only_those_who_may_change_a_job_choose_its_commands(rowcall, server):
    rowcall("users", "create", "ana")
    token = rowcall.json("tokens", "create", "ana", "--user", "ana")["token"]
    job_id = server.create_job(
        [task(rowcall, project_directory=str(rowcall.folder / "marts"))],
        access_control_list=[{"user_name": "ana", "permission_level": "CAN_MANAGE_RUN"}],
    )
    request = {"job_id": job_id, "dbt_commands": ["dbt ls -s 'a b'"]}
    server.call("POST", f"{JOBS}/run-now", 403, token=token, json=request)
    server.wait(server.call("POST", f"{JOBS}/run-now", token=token, json={"job_id": job_id})["run_id"])
    assert (
        "'dbt_commands' is refused"
        in server.post(f"{JOBS}/run-now", 400, job_id=job_id, dbt_commands=["ls"])["message"]
    )
    assert "+ dbt ls -s 'a b'" in rowcall("logs", server.run(**request).run_id, "dbt").stdout
