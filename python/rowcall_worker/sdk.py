"""Makes Databricks' SDK reach Rowcall, as on Databricks it reaches the workspace that the code runs in."""

import functools
import os
from types import ModuleType
from typing import Any
from urllib.parse import urlsplit

from rowcall_worker import link
from rowcall_worker.dbutils import dbutils

# The settings that choose a workspace, with the variables that do the same.
_CHOICES = {
    "host": "DATABRICKS_HOST",
    "profile": "DATABRICKS_CONFIG_PROFILE",
    "config_file": "DATABRICKS_CONFIG_FILE",
    "azure_workspace_resource_id": "DATABRICKS_AZURE_RESOURCE_ID",
}
# The SDK looks for these wherever DATABRICKS_RUNTIME_VERSION is set.
NO_RUNTIME_CREDENTIALS = {f"init_runtime_{kind}_auth": None for kind in ("native", "repl", "legacy")}
_inherited: dict[str, str | None] = {}


def note_inherited_variables() -> None:
    _inherited.update((name, os.environ.get(name)) for name in _CHOICES.values())


def _names_another_workspace(settings: dict[str, Any]) -> bool:
    """Only the task's own code can. The user's shell and ~/.databrickscfg are set up for the real one."""
    return any(
        settings.get(name) or os.environ.get(each) not in (None, _inherited[each]) for name, each in _CHOICES.items()
    )


def redirect(module: ModuleType) -> None:
    initialize = module.Config.__init__

    @functools.wraps(initialize)
    def initialize_for_rowcall(config: Any, **settings: Any) -> None:
        if not _names_another_workspace(settings):
            access = link.request("notebook.api")
            settings |= {"host": access["url"], "token": settings.get("token") or access["token"], "auth_type": "pat"}
            config._load_from_env = config._known_file_config_loader = _nothing
            config._reaches_rowcall = True
            _bypass_proxies(urlsplit(access["url"]).hostname or "")
        initialize(config, **settings)

    module.Config.__init__ = initialize_for_rowcall


def _nothing() -> None:
    pass


def _bypass_proxies(host: str) -> None:
    hosts = os.environ.get("no_proxy", os.environ.get("NO_PROXY", ""))  # noqa: SIM112 - clients read this first.
    if hosts != "*" and host not in hosts.split(","):
        os.environ["no_proxy"] = f"{hosts},{host}".lstrip(",")  # noqa: SIM112


def share_dbutils(package: ModuleType) -> None:
    """For `WorkspaceClient().dbutils`."""
    if remote := getattr(package, "_make_dbutils", None):
        vars(package)["_make_dbutils"] = lambda config: (
            dbutils if "_reaches_rowcall" in vars(config) else remote(config)
        )
