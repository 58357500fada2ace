"""What `validate` reports, and where."""

import json
import textwrap

import pytest
from conftest import after, loop, notebook_task, settings_validator


def problems(rowcall, *args):
    finished = rowcall("validate", *args, "--json", status=None)
    found = json.loads(finished.stdout)
    assert finished.returncode == (2 if any(each["severity"] == "error" for each in found) else 0)
    return found


def codes(rowcall, *args):
    return [f"{each['severity']} {each['code']}" for each in problems(rowcall, *args)]


def query(key, parameters=None, **settings):
    action = {"warehouse_id": "default", "file": {"path": "one.sql"}, "parameters": parameters or {}}
    return {"task_key": key, "sql_task": action, **settings}


def using(text, **settings):
    return query("user", {"p": text}, **settings)


@pytest.fixture(autouse=True)
def code_files(rowcall):
    rowcall.write("one.sql", "SELECT 1")
    rowcall.notebook("note.py", "print(1)")


def test_all_problems_come_at_once_with_place_caret_and_fix(rowcall):
    job = """\
        tasks:
          - task_key: größe
            sql_task: {warehouse_id: default, file: {path: on.sql}}
          - task_key: loop
            max_retries: 2
            for_each_task:
              inputs: '["é"]'
              task:
                task_key: each
                notebook_task:
                  notebook_path: note
                  base_parameters: {a: "é {{item}}", b: "{{job.run_ld}}"}
        """
    rowcall.write("job.yml", textwrap.dedent(job))
    assert [(each["code"], each["line"], each["column"]) for each in problems(rowcall, "job.yml")] == [
        ("INVALID_VALUE", 2, 15),
        ("FILE_NOT_FOUND", 3, 52),
        ("RETRIES_ON_LOOP", 5, 5),
        ("LIKELY_TYPO", 12, 35),
        ("INVALID_REFERENCE", 12, 50),
    ]
    printed = rowcall("run", "job.yml", status=2).stderr
    assert "job.yml:5:5: [RETRIES_ON_LOOP]" in printed
    assert "\n        max_retries: 2\n        ^\n  hint: move it to the nested task" in printed
    for fix in ["'one.sql'", "{{input}}", "{{job.run_id}}"]:
        assert f"did you mean {fix}?" in printed
    assert rowcall.json("runs", "list") == []


ROWS = "{{tasks.a.output.rows}}"
TASK_CASES = [
    ("error NO_TASKS", []),
    ("error DUPLICATE_TASK", [query("a"), loop([1], query("a"))]),
    ("error UNKNOWN_TASK", [query("a", depends_on=after("b"))]),
    ("error UNKNOWN_TASK", [loop([1], using(ROWS))]),
    ("error TASK_CYCLE", [query("a", depends_on=after("b")), query("b", depends_on=after("a"))]),
    ("error NESTED_LOOP", [loop([1], loop([1], query("a"), key="inner"))]),
    ("error NESTED_DEPENDENCY", [loop([1], query("a")), query("b", depends_on=after("a"))]),
    ("error NOT_UPSTREAM", [query("a"), loop([1], using(ROWS))]),
    ("error INVALID_OUTCOME", [query("a"), query("b", depends_on=[{"task_key": "a", "outcome": "true"}])]),
    ("error INVALID_REFERENCE", [using("{{input}}")]),
    ("error INVALID_REFERENCE", [loop([{"a": {}}], using("{{input.a.b}}"))]),
    ("error INVALID_REFERENCE", [notebook_task("a", "note.py"), using(ROWS, depends_on=after("a"))]),
    ("error INVALID_REFERENCE", [using("{{(job.start_time + 2001.years).year}}")]),
    ("error INVALID_REFERENCE", [using("{{job.trigger.file_arrival.location}}")]),
    ("error UNKNOWN_PARAMETER", [using("{{job.parameters.absent}}")]),
    ("error INVALID_INPUTS", [loop("['a']", query("a"))]),
    ("error INVALID_INPUTS", [loop([[1]], query("a"))]),
    ("error INVALID_VALUE", [{"task_key": "l", "for_each_task": {"inputs": {"a": 1}, "task": query("a")}}]),
    ("error INVALID_VALUE", [loop([1], query("a"), concurrency=0)]),
    ("error INVALID_VALUE", [query("a", run_if="ALL_DONNE")]),
    ("error INVALID_TASK", [query("a") | notebook_task("a", "note.py")]),
    ("error MISSING_SETTING", [{"task_key": "a", "notebook_task": {}}]),
    ("error FILE_NOT_FOUND", [notebook_task("a", "/Workspace/Users/me/absent")]),
    ("error UNSUPPORTED_REFERENCE", [loop([1], notebook_task("a", "{{input}}.py"))]),
    ("error QUERY_NOT_FOUND", [{"task_key": "a", "sql_task": {"warehouse_id": "default", "query": {"query_id": "q"}}}]),
    ("error JOB_NOT_FOUND", [{"task_key": "a", "run_job_task": {"job_id": 7}}]),
    ("error UNKNOWN_ENVIRONMENT", [notebook_task("a", "note.py", environment_key="e")]),
    ("error LIBRARY_NOT_FOUND", [notebook_task("a", "note.py", libraries=[{"whl": "dist/*.whl"}])]),
    ("warning LIKELY_TYPO", [loop([1], using("{{input}"))]),
    ("warning MISSING_INPUT_KEY", [loop([{"a": 1}, {"b": 1}], using("{{input.a}}"))]),
    ("warning UNKNOWN_SETTING", [query("a", max_retry=1)]),
    ("warning UNSUPPORTED_TASK", [{"task_key": "a", "pipeline_task": {"pipeline_id": "p"}}]),
    ("warning UNSUPPORTED_REFERENCE", [using("{{job.trigger.model.updates}}")]),
]


@pytest.mark.parametrize(("expected", "tasks"), TASK_CASES)
def test_each_mistake_in_a_task_is_reported_once(rowcall, expected, tasks):
    [problem] = problems(rowcall, rowcall.job(tasks))
    assert f"{problem['severity']} {problem['code']}" == expected
    assert problem["file"].endswith("job.json")
    assert problem["line"] > 0


def test_a_file_of_code_that_is_empty_or_unreadable_is_named(rowcall):
    rowcall.write("one.sql", "\n")
    rowcall.write("cut.ipynb", '{"cells": [')
    job = rowcall.job([query("a"), notebook_task("b", "cut.ipynb")])
    assert codes(rowcall, job) == ["error INVALID_NOTEBOOK", "warning EMPTY_CODE"]


def test_strict_refuses_what_only_rowcall_allows(rowcall):
    tasks = [loop(list(range(2000)), notebook_task("each", "note"), concurrency=101)]
    rowcall.bundle({"main": {"tasks": tasks}})
    expected = ["OVER_DATABRICKS_LIMIT", "OVER_DATABRICKS_LIMIT", "PATH_NOT_PORTABLE"]
    assert codes(rowcall) == [f"warning {code}" for code in expected]
    assert codes(rowcall, "--strict") == [f"error {code}" for code in expected]


def test_ignored_settings_are_listed_once(rowcall):
    task = query("a", new_cluster={"num_workers": 1}, email_notifications={})
    job = {"tasks": [task], "run_as": {"user_name": "me"}}
    resources = {"jobs": {"one": job, "two": job}, "pipelines": {"etl": {"name": "${unresolved}"}}}
    rowcall.write("databricks.yml", {"bundle": {"name": "b"}, "permissions": [{"level": "x"}], "resources": resources})
    [problem] = problems(rowcall, "--strict")
    assert problem["message"] == "accepted, but ignored here: num_workers, resources.pipelines"


def test_parameters_that_nothing_passes_are_found_in_the_code(rowcall):
    source = """\
        dbutils.widgets.text("declared", "x")  # dbutils.widgets.get("comment")
        text = '''dbutils.widgets.get("string")'''
        values = dbutils.widgets.get("declared"), dbutils.widgets.get("own"), dbutils.widgets.get("absent")
        computed = dbutils.widgets.get("a" + text)
        # COMMAND ----------
        # MAGIC %sql
        # MAGIC SELECT ':string', 1::int, :of_job, :marker -- :comment
        """
    rowcall.notebook("note.py", textwrap.dedent(source))
    task = notebook_task("each", "note.py", {"own": "1"})
    parameters = [{"name": "of_job", "default": ""}]

    def found(tasks, *flags):
        listed = problems(rowcall, rowcall.job(tasks, parameters=parameters), *flags)
        return [(each["code"], each["line"], each["column"]) for each in listed]

    unbound = [("UNBOUND_PARAMETER", 4, 92), ("UNBOUND_PARAMETER", 8, 44)]
    assert found([task]) == unbound
    assert found([loop([1], task)]) == [("WIDGET_DEFAULT_IN_LOOP", 4, 31), *unbound]


JOB = "resources: {jobs: {a: {tasks: [{task_key: t, condition_task: {op: EQUAL_TO, left: '%s', right: a}}]}}}"
CALLS = "%s: {tasks: [{task_key: t, run_job_task: {job_id: '${resources.jobs.%s.id}'}}]}"
BUNDLE_CASES = [
    ("variables: {v: {description: d}}\n" + JOB % "${var.v}", [], "no value assigned to required variable v"),
    ("variables: {size: {default: 1}}\n" + JOB % "${var.sise}", [], "did you mean 'size'?"),
    (JOB % "${bundle.absent}", [], "${bundle.absent} does not exist"),
    (JOB % "${resources.jobs.b.id}", [], "has no 'b' there"),
    ("variables: {a: {default: '${var.b}'}, b: {default: 'x${var.a}'}}", [], "form a cycle"),
    ("variables: {v: {default: [1]}}\n" + JOB % "x${var.v}", [], "cannot be part of other text"),
    ("variables: {v: {type: complex, default: {a: 1}}}", ["--var", "v=1"], "cannot be set by --var"),
    (JOB % "a", ["--var", "v=1"], "declares no such variable"),
    ("targets: {dev: {variables: {v: 1}}}", [], "declares no such variable"),
    ("targets: {dev: {}, prod: {}}", [], "please specify target"),
    ("targets: {dev: {default: true}, prod: {default: true}}", [], "both marked as the default"),
    ("targets: {dev: {}, prod: {}}", ["-t", "prd"], "did you mean 'prod'?"),
    ("targets: {dev: {mode: develop}}", [], "'mode' cannot be 'develop'"),
    (JOB % "a" + "\ntargets: {dev: {resources: {jobs: {a: {tasks: {}}}}}}", [], "cannot be merged"),
    ("include: [absent.yml, 'absent/*.yml']", [], "'absent.yml' matches no file"),
    ("include: ['*.sql']", [], "no .yml, .yaml or .json file"),
    ("include: [/etc/a.yml]", [], "must be relative"),
    ("include: [other.yml]\n" + JOB % "a", [], "the resource key 'a' is also used"),
    (f"resources: {{jobs: {{{CALLS % ('a', 'b')}, {CALLS % ('b', 'a')}}}}}", [], "start each other in a cycle"),
    ("a: {{input}}", [], "needs quotes round it"),
    ('a: "open\nb: 1', [], "never closed"),
    ("a:\n\tb: 1", [], "not tabs"),
    ("a:\n b:\u00a01\n c: 2", [], "line 3 has a no-break space"),
    ("presets:\n name_prefix:\u00a0x", [], "no-break"),
    ("---\na: 1", [], "a second document"),
]


@pytest.mark.parametrize(("text", "flags", "expected"), BUNDLE_CASES)
def test_each_mistake_in_a_bundle_is_reported_once(rowcall, text, flags, expected):
    rowcall.write("databricks.yml", f"bundle: {{name: b}}\n{text}\n")
    rowcall.write("other.yml", "resources: {pipelines: {a: {}}}")
    [problem] = [each for each in problems(rowcall, *flags) if each["severity"] == "error"]
    assert expected in f"{problem['message']} {problem.get('hint')}"
    assert problem["line"] > 0


@pytest.mark.parametrize(
    ("content", "line", "expected"),
    [
        ('{"tasks": [\n{"task_key": "a"},\n]}', 3, "remove the comma"),
        ('{\n// note\n"tasks": []}', 2, "JSON has no comments"),
        ('{\n"name": "é"}'.encode("latin-1"), 2, "not UTF-8"),
        ("{}".encode("utf-16"), 1, "not UTF-8"),
        ("", 1, "it is empty"),
    ],
)
def test_a_file_that_is_not_json_names_its_line_and_cause(rowcall, content, line, expected):
    printed = rowcall("validate", rowcall.write("job.json", content), status=2).stderr
    assert f"job.json:{line}" in printed
    assert expected in printed


def doubling(first, step):
    return "\n".join([first, *(step.format(this=n + 1, last=n) for n in range(200))])


LIMIT_CASES = {
    "size": ("job.json", lambda: " " * (33 << 20), "32 MiB"),
    "JSON depth": ("job.json", lambda: "[" * 1_000_000, "100 levels"),
    "YAML depth": ("job.yml", lambda: "[" * 1_000_000, "100 levels"),
    "YAML block depth": ("job.yml", lambda: "- " * 5000, "100 levels"),
    "aliases": ("job.yml", lambda: doubling("a0: &a0 [x]", "a{this}: &a{this} [*a{last}, *a{last}]"), "1,000,000"),
    "alias depth": ("job.yml", lambda: doubling("a0: &a0 [x]", "a{this}: &a{this} [*a{last}]"), "100 levels"),
    "substitutions": (
        "databricks.yml",
        lambda: doubling("variables:\n a0: {default: x}", " a{this}: {{default: '${{var.a{last}}}${{var.a{last}}}'}}"),
        "64 MiB",
    ),
    "chain": ("databricks.yml", lambda: doubling("variables:", " a{last}: {{default: '${{var.a{this}}}'}}"), "100"),
    "tags": ("databricks.yml", lambda: {"presets": {"tags": dict.fromkeys(map(str, range(101)), "x")}}, "100"),
    "tasks": ("job.json", lambda: {"tasks": [{}] * 10_001}, "10,000"),
}


@pytest.mark.parametrize("case", LIMIT_CASES)
def test_past_a_limit_the_message_names_it(rowcall, case):
    name, content, limit = LIMIT_CASES[case]
    [problem] = [each for each in problems(rowcall, rowcall.write(name, content())) if each["severity"] == "error"]
    assert problem["code"] == "LIMIT_EXCEEDED"
    assert f"limit of {limit}" in problem["message"]


def test_rowcall_yml_must_name_real_jobs_and_loops(rowcall):
    rowcall.bundle({"main": {"tasks": [loop([1], query("each"))]}})
    rowcall.write("rowcall.yml", {"jobs": {"main": {"loops": {"each": {}}}, "mian": {}}})
    assert [each["hint"] for each in problems(rowcall)] == ["choose from: loop", "did you mean 'main'?"]


def test_the_schema_and_the_reader_agree_on_rowcall_yml(rowcall):
    validator = settings_validator()
    validator.check_schema(validator.schema)
    values = [None, True, -1, 0, 0.0005, 0.001, 0.5, 1, 2.0, 2.5, 10**6, 10**6 + 1, 10**9, 10**9 + 1, "", "1", "id"]
    values += [[], ["a"], ["a", "b"], ["a", "a"], [""], [1], [None], {}, {"a": 1}]
    names = [*validator.schema["$defs"]["loop"]["properties"], "stop_after_failure"]
    policies = [{name: value} for name in names for value in values] + values
    loops = {f"loop{i}": policy for i, policy in enumerate(policies)}
    rowcall.job([loop([1], query(f"each_{key}"), key=key) for key in loops])

    # One loop to a line, so that the lines with errors are the policies that the reader refuses.
    lines = [f"   {key}: {json.dumps(policy)}" for key, policy in loops.items()]
    rowcall.write("rowcall.yml", "\n".join(["jobs:", " job:", "  loops:", *lines]))
    refused = {each["line"] - 4 for each in problems(rowcall, "job.json")}
    assert refused == {
        i for i, policy in enumerate(policies) if not validator.is_valid({"jobs": {"job": {"loops": {"l": policy}}}})
    }
    assert 0 < len(refused) < len(policies)

    rowcall.write("rowcall.yml", {"jobs": {"job": {"loops": {"loop0": {"?": 1}}}}})
    assert problems(rowcall, "job.json")[0]["hint"] == "choose from: " + ", ".join(names[:-1])

    for value in [None, {}, [], 1, {"a": 1}]:
        for document in [value, {"jobs": value}, {"jobs": {"job": value}}, {"jobs": {"job": {"loops": value}}}]:
            rowcall.write("rowcall.yml", json.dumps(document))
            assert (codes(rowcall, "job.json") == []) == validator.is_valid(document), document
