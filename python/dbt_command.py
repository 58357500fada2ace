"""Runs one command of a dbt_task, in the attempt's own view of the project and against the attempt's server."""

import importlib
import importlib.util
import json
import os
import shutil
import sys
from pathlib import Path
from typing import Any

_TARGET = "databricks_cluster"  # As on Databricks, where projects test `target.name` for it.
_CHOSEN_HERE = ("PROJECT_DIR", "PROFILES_DIR", "TARGET_PATH", "LOG_PATH")
# The SDK would take these beside the profile's token, and then refuse both.
_OTHER_CREDENTIALS = ("ARM_", "DATABRICKS_AUTH_", "DATABRICKS_AZURE_", "DATABRICKS_CLIENT_", "DATABRICKS_CONFIG_")


def read_project(project: Path) -> dict[str, Any]:
    """Empty if it is faulty, which dbt explains better."""
    yaml = importlib.import_module("yaml")
    try:
        settings = yaml.safe_load((project / "dbt_project.yml").read_bytes())
    except (OSError, yaml.YAMLError):
        return {}
    return settings if isinstance(settings, dict) else {}


def mirror(project: Path, view: Path) -> None:
    """Links to the project's files, and copies those that dbt changes, so that attempts can run side by side."""
    settings = read_project(project)
    cleaned = settings.get("clean-targets")  # `dbt clean` refuses to follow a link.
    left_out = ["target", "logs", *(cleaned if isinstance(cleaned, list) else [])]
    packages = Path(str(settings.get("packages-install-path", "dbt_packages"))).parts[:1]
    view.mkdir(parents=True)
    for entry in project.iterdir():
        if entry.name in packages and entry.is_dir():
            shutil.copytree(entry, view / entry.name, symlinks=True)
        elif entry.name == "package-lock.yml":
            shutil.copyfile(entry, view / entry.name)
        elif entry.name not in left_out:
            (view / entry.name).symlink_to(entry)
    # A local package or a folder of models may lie beside the project.
    for real, mirrored in zip(project.parents[:2], view.parents[:2], strict=False):
        for entry in real.iterdir() if os.access(real, os.R_OK) else ():
            if not project.is_relative_to(entry):
                (mirrored / entry.name).symlink_to(entry)


def write_profile(folder: Path, name: str, settings: dict[str, Any]) -> None:
    """dbt renders a profile as a template, so the values come from variables."""
    os.environ |= {"DBT_TASK_CATALOG": settings["catalog"], "DBT_TASK_SCHEMA": settings["schema"]}
    variables = {
        "host": "DBT_HOST",
        "token": "DBT_ACCESS_TOKEN",
        "catalog": "DBT_TASK_CATALOG",
        "schema": "DBT_TASK_SCHEMA",
    }
    output = {"type": "databricks", "http_path": settings["http_path"], "threads": 8}
    output |= {key: f"{{{{ env_var('{variable}') }}}}" for key, variable in variables.items()}
    folder.mkdir(exist_ok=True)
    (folder / "profiles.yml").write_text(json.dumps({name: {"target": _TARGET, "outputs": {_TARGET: output}}}))


def set_variables(view: Path, profiles: Path) -> None:
    for name in list(os.environ):
        is_chosen = name.removeprefix("DBT_").removeprefix("ENGINE_") in _CHOSEN_HERE
        if (name.startswith("DBT_") and is_chosen) or name.startswith(_OTHER_CREDENTIALS):
            del os.environ[name]
    os.environ |= {
        "DBT_PROFILES_DIR": str(profiles),
        "DBT_TARGET_PATH": str(view / "target"),
        "DBT_LOG_PATH": str(view / "logs"),
        "no_proxy": ",".join(filter(None, [os.environ.get("no_proxy", os.environ.get("NO_PROXY")), "127.0.0.1"])),  # noqa: SIM112
    }
    os.environ.setdefault("DBT_USE_COLORS", "false")
    os.environ.setdefault("DBT_SEND_ANONYMOUS_USAGE_STATS", "false")


def aim_at_server(http_path: str) -> None:
    """The attempt's token stands for the workspace that runs the job, whatever host a profile gives with it."""
    url, token = os.environ["DBT_HOST"], os.environ["DBT_ACCESS_TOKEN"]
    credentials = importlib.import_module("dbt.adapters.databricks.credentials").DatabricksCredentials
    finish = credentials.__post_init__

    def finish_for_rowcall(profile: Any) -> None:
        if profile.token != token:
            raise SystemExit(
                "Error: the profile would reach another workspace, "
                "since its token is not \"{{ env_var('DBT_ACCESS_TOKEN') }}\""
            )
        profile.host, profile.http_path = url, http_path
        # The connector has no other way to speak plain HTTP.
        own = {"_connection_uri": url + http_path, "enable_telemetry": False}
        profile.connection_parameters = (profile.connection_parameters or {}) | own
        finish(profile)

    credentials.__post_init__ = finish_for_rowcall
    if importlib.util.find_spec("dbt.adapters.databricks.spog"):  # It would ask for the kind of host over HTTPS.
        probe = importlib.import_module("dbt.adapters.databricks.spog.probe")
        vars(probe)["probe_host"] = lambda host: probe.HostMetadata(host_type=None)


def read_vars_as_data(commands: list[str]) -> None:
    """dbt renders each variable as a template, which can run SQL. Only the job's own text may be one."""
    options = importlib.import_module("dbt.cli.option_types")
    read_yaml = options.parse_cli_yaml_string

    def read(text: str, option: str) -> Any:
        try:
            values = json.loads(text)  # As YAML, some numbers and characters of a row would change.
        except ValueError:
            values = None
        values = values if isinstance(values, dict) else read_yaml(text, option)
        for name, value in values.items() if option == "vars" else ():
            is_template = isinstance(value, str) and any(mark in value for mark in ("{{", "{%", "{#"))
            if is_template and not any(value in command for command in commands):
                sys.exit(f"Error: the value filled into --vars for '{name}' has Jinja's brackets, so dbt would run it")
        return values

    vars(options)["parse_cli_yaml_string"] = read


def main(settings: dict[str, Any], arguments: list[str]) -> None:
    try:
        importlib.util.find_spec("dbt.adapters.databricks.credentials")
    except ModuleNotFoundError:
        sys.exit("Error: dbt-databricks is not installed; list it in the task's libraries or environment")
    folder, project = Path(settings["folder"]), Path(settings["project"])
    view = folder.joinpath("files", *project.parts[1:])
    if not view.exists():
        mirror(project, view)
    os.chdir(view)
    profiles = folder / "profiles" if settings["profiles"] is None else project / settings["profiles"]
    if settings["profiles"] is None:
        write_profile(profiles, str(read_project(project).get("profile", "default")), settings)
    set_variables(view, profiles)
    sys.argv = ["dbt", *arguments]
    command = importlib.import_module("dbt.cli.main").cli
    aim_at_server(settings["http_path"])
    read_vars_as_data(settings["commands"])
    command(prog_name="dbt")


if __name__ == "__main__":
    sys.path[:] = [each for each in sys.path if Path(each) != Path(__file__).resolve().parent]
    main(json.loads(sys.argv[1]), sys.argv[2:])
