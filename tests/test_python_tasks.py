"""Scripts, wheels, their libraries, and the life of the processes that run them."""

import os
import resource
import signal
import subprocess
import sys

import pytest
from conftest import loop, notebook_task, wait_until
from wheels import write_wheel


def script_task(file, parameters=(), **settings):
    action = {"python_file": file, "parameters": list(parameters)}
    return {"task_key": "work", "spark_python_task": action, **settings}


def wheel_task(entry_point="greet", arguments=None, **settings):
    action = {"package_name": "greeter", "entry_point": entry_point, **(arguments or {})}
    return {"task_key": "work", "python_wheel_task": action, **settings}


def iterations_of(rowcall, task, *flags, inputs=(0,), status=0, settings=None, **options):
    job = rowcall.folder / rowcall.job([loop(list(inputs), task, concurrency=2)], **(settings or {}))
    return rowcall.iterations(rowcall.json("run", job, *flags, status=status, **options))


def printed(*args, **options):
    return [each["output"]["stdout"] for each in iterations_of(*args, **options)]


def error_of(*args, **options):
    [iteration] = iterations_of(*args, status=1, **options)
    return iteration["error"]


def test_a_script_gets_its_arguments_its_folder_and_the_callers_variables(rowcall):
    source = "import os, sys\nprint(__name__, sys.argv[1:], os.getcwd(), os.environ['REGION'], 'LC_ALL' in os.environ)"
    task = script_task(rowcall.write("src/work.py", source), ["--row", "{{input}}"])
    assert printed(rowcall, task, inputs=["a b"], env={"REGION": "日本"}, cwd="/") == [
        f"__main__ ['--row', 'a b'] {rowcall.folder / 'src'} 日本 False\n"
    ]


def test_a_script_reaches_the_attempts_objects_in_the_usual_ways(rowcall):
    rowcall.write(
        "shared/ways.py",
        """from databricks.connect import DatabricksSession
from pyspark.dbutils import DBUtils
from pyspark.sql import SparkSession
first = SparkSession.builder.appName("mine").master("local[*]").enableHiveSupport().getOrCreate()
first.sql("CREATE TEMPORARY VIEW v AS SELECT 7 AS n")
DBUtils(first).jobs.taskValues.set("n", 1)
print(DatabricksSession.builder.getOrCreate().read.table("v").collect())""",
    )
    task = script_task(rowcall.write("src/work.py", "import ways"))
    assert printed(rowcall, task, env={"PYTHONPATH": "shared"}) == ["[Row(n=7)]\n"]


def test_a_scripts_exit_status_is_its_result(rowcall):
    task = script_task(rowcall.write("work.py", "import sys\nsys.exit(int(sys.argv[1]))"), ["{{input}}"])
    fine, failed = iterations_of(rowcall, task, inputs=[0, 3], status=1)
    assert (fine["state"], failed["state"]) == ("SUCCESS", "FAILED")
    assert "SystemExit: 3" in failed["error"]


def test_a_wheel_is_installed_once_for_each_content(rowcall):
    def run(word):
        wheel = write_wheel(rowcall, f"import sys\ndef main(): print({word!r}, *sys.argv[1:], sys.prefix)")
        task = wheel_task(arguments={"named_parameters": {"n": "{{input}}"}}, libraries=[{"whl": wheel}])
        lines = [line.split() for line in printed(rowcall, task, inputs=[1, 2])]
        assert [line[:2] for line in lines] == [[word, "--n=1"], [word, "--n=2"]]
        [prefix] = {line[2] for line in lines}
        return rowcall.home / prefix

    first = run("hello")
    (first / "mark").touch()
    wheel = "greeter-1-py3-none-any.whl"
    assert printed(rowcall, wheel_task("main", libraries=[{"whl": wheel}])) == [f"hello {first}\n"]
    assert (first / "mark").exists()
    assert run("changed") != first


def test_an_environment_adds_to_the_interpreters_packages_and_commands(rowcall):
    wheel = write_wheel(rowcall, "def main(): print('hello')")
    rowcall.write("requirements.txt", f"pandas\n./{wheel}\n")
    source = "import os, greeter\ngreeter.main()\nos.system('greet')\nprint(spark.range(2).toPandas().id.tolist())"
    task = notebook_task("work", rowcall.notebook("work.py", source), environment_key="own")
    spec = {"environment_version": "2", "dependencies": ["-r requirements.txt"]}
    settings = {"environments": [{"environment_key": "own", "spec": spec}]}
    assert printed(rowcall, task, settings=settings) == ["hello\nhello\n[0, 1]\n"]


def test_a_bundle_builds_its_wheel_from_source(rowcall):
    rowcall.write("pyproject.toml", "[project]\nname = 'greeter'\nversion = '1.0'\n")
    source = "from databricks.sdk.runtime import spark\ndef main(): print(spark.range({}).count())"
    job = {"tasks": [loop([0], wheel_task("main", libraries=[{"whl": "./dist/*.whl"}]))]}
    artifacts = {"default": {"type": "whl", "path": "."}}
    rowcall.write(
        "databricks.yml", {"bundle": {"name": "b"}, "artifacts": artifacts, "resources": {"jobs": {"j": job}}}
    )
    for rows in (2, 3):
        rowcall.write("src/greeter/__init__.py", source.format(rows))
        [iteration] = rowcall.iterations(rowcall.json("run", "j"))
        assert iteration["output"]["stdout"] == f"{rows}\n"


def test_a_wheel_may_have_the_time_of_its_build_in_its_version(rowcall):
    setup = "setuptools.setup(name='greeter', version=f'1+{time.time_ns()}', py_modules=['greeter'])"
    rowcall.write("setup.py", f"import setuptools, time\n{setup}")
    rowcall.write("greeter.py", "from databricks.connect.session import DatabricksSession\ndef main(): print('hi')")
    rowcall.bundle({"j": {"tasks": [loop([0], wheel_task("main", libraries=[{"whl": "./dist/*.whl"}]))]}})
    assert rowcall.iterations(rowcall.json("run", "j"))[0]["output"]["stdout"] == "hi\n"


def test_an_installation_that_was_killed_is_done_again(rowcall):
    wheel = write_wheel(rowcall, "def main(): print('whole')")
    task = wheel_task(libraries=[{"whl": wheel}])
    os.mkfifo(rowcall.folder / "never")  # pip waits to read it.
    owner = rowcall.start("run", rowcall.job([task], name="first"), env={"PIP_CONSTRAINT": "never"})
    wait_until(lambda: list(rowcall.home.glob("cache/libraries/*/bin/python")))
    rowcall.kill(owner)
    assert printed(rowcall, task) == ["whole\n"]


def test_what_is_missing_is_named(rowcall):
    assert "the package 'greeter' is not installed" in error_of(rowcall, wheel_task())
    error = error_of(rowcall, wheel_task(libraries=[{"pypi": {"package": "greeter==9"}}]))
    assert "LIBRARY_INSTALL_FAILED" in error and "greeter==9" in error
    wheel = write_wheel(rowcall, "def main(): pass")
    assert "has no entry point 'gret'" in error_of(rowcall, wheel_task("gret", libraries=[{"whl": wheel}]))


def test_the_users_own_interpreter_runs_the_code_with_its_packages(rowcall):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", rowcall.folder / "own"], check=True)
    [packages] = rowcall.folder.glob("own/lib/python3.??/site-packages")
    (packages / "mine.py").write_text("word = 'mine'")
    wheel = write_wheel(rowcall, "import mine\ndef main(): print(mine.word)")
    flags = ("--python", "own/bin/python")
    assert printed(rowcall, wheel_task(libraries=[{"whl": wheel}]), *flags) == ["mine\n"]
    task = notebook_task("work", rowcall.notebook("work.py", "import mine\nspark.range(1)"))
    assert "spark needs PySpark" in error_of(rowcall, task, *flags)


def test_a_worker_that_dies_or_floods_fails_only_its_iteration(rowcall):
    source = """import ctypes, sys
if sys.argv[1] == "crash": ctypes.string_at(0)
while sys.argv[1] == "flood": print("x" * 100_000)"""
    task = script_task(rowcall.write("work.py", source), ["{{input}}"])
    crash, flood, fine = iterations_of(rowcall, task, inputs=["crash", "flood", "fine"], status=1)
    assert "killed by SIGSEGV" in crash["error"]
    assert "printed more than the limit" in flood["error"]
    assert "the output was cut" in rowcall("logs", 1, "loop", "--iteration", 1).stdout
    assert fine["state"] == "SUCCESS"


# The warm parent, the worker, a child in its group and a child that left the group.
FAMILY = """import os, signal, subprocess, time
signal.signal(signal.SIGINT, lambda *_: open("interrupted", "w"))
children = [subprocess.Popen(["sleep", "600"], start_new_session=leaves).pid for leaves in (False, True)]
with open("pids.part", "w") as file: print(os.getppid(), os.getpid(), *children, file=file)
os.rename("pids.part", "pids")
time.sleep(600)"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT], ids=["killed", "ctrl-c"])
def test_no_process_outlives_the_owner(rowcall, ending):
    owner = rowcall.start("run", rowcall.job([script_task(rowcall.write("work.py", FAMILY))]), start_new_session=True)
    wait_until((rowcall.folder / "pids").exists)
    handles = [os.open(f"/proc/{pid}", os.O_RDONLY) for pid in (rowcall.folder / "pids").read_text().split()]
    os.killpg(owner.pid, ending)  # As a terminal does.
    rowcall.finish(owner, status=None)
    assert len(handles) == 4
    wait_until(lambda: not any(map(is_running, handles)))
    assert not (rowcall.folder / "interrupted").exists()


def is_running(process_folder):
    try:
        with os.fdopen(os.open("stat", os.O_RDONLY, dir_fd=process_folder)) as stat:
            return stat.read().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def test_a_timeout_ends_the_worker(rowcall):
    source = "import time\ntime.sleep(600)"
    [iteration] = iterations_of(rowcall, script_task(rowcall.write("work.py", source), timeout_seconds=1), status=1)
    assert iteration["state"] == "TIMEDOUT"


def test_a_workers_children_get_default_signals(rowcall):
    source = "import subprocess\nsubprocess.run(['grep', '-E', 'Sig(Blk|Ign)', '/proc/self/status'])"
    [status] = printed(rowcall, script_task(rowcall.write("work.py", source)))
    # The C library keeps two signals above these for itself.
    assert [int(mask, 16) % 2**31 for mask in status.split()[1::2]] == [0, 0]


def test_attempts_wait_when_descriptors_are_scarce(rowcall):
    nested = notebook_task("n", rowcall.notebook("n.py", "import time; time.sleep(0.02)"))
    job = rowcall.job([loop(list(range(60)), nested, concurrency=60)])
    run = rowcall.json("run", job, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (100, 100)))
    assert [iteration["state"] for iteration in rowcall.iterations(run)] == ["SUCCESS"] * 60
    assert "only 4 in Python at once" in str(run["warnings"])
