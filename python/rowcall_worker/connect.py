"""`databricks.connect`, whose session is the one that the code already has."""

from typing import Any, NoReturn

from rowcall_worker import failures, spark


def _refuse(call: str) -> NoReturn:
    hint = "that names a real workspace or cluster; for Rowcall's tables, call DatabricksSession.builder.getOrCreate()"
    raise failures.unsupported(f"DatabricksSession.builder.{call}", hint)


class Builder:
    def _as_it_is(self, *arguments: object, **options: object) -> "Builder":
        return self

    serverless = userAgent = validateSession = header = _as_it_is

    def remote(self, conn_string: str | None = None, **options: object) -> "Builder":
        harmless = ("serverless", "user_agent", "headers")
        named = [name for name, value in {"conn_string": conn_string, **options}.items() if value]
        if places := [f"{name}=..." for name in named if name not in harmless]:
            _refuse(f"remote({', '.join(places)})")
        return self

    def sdkConfig(self, config: object) -> "Builder":
        if "_reaches_rowcall" not in vars(config):
            _refuse("sdkConfig of another workspace")
        return self

    def getOrCreate(self) -> Any:
        spark.before_builder()
        return spark.session()

    def __getattr__(self, name: str) -> Any:
        if name in ("profile", "host", "token", "clusterId"):
            # An empty one, as from a variable that is not set, chooses nothing.
            return lambda value=None, **named: _refuse(f"{name}(...)") if value or any(named.values()) else self
        if name.startswith("_"):
            raise AttributeError(name)
        raise failures.unsupported(f"DatabricksSession.builder.{name}")


class DatabricksSession:
    builder = Builder()
