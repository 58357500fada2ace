"""A standalone Spark cluster on loopback, from the pyspark package: a master, two workers and a Connect server."""

import argparse
import contextlib
import importlib.util
import json
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
WORKERS = ("worker-1", "worker-2")
# Six JVMs share a laptop, and none runs long enough to repay the optimising compiler.
_LIGHT_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"
_PATIENCE_SECONDS = 300


class Cluster:
    """All of its state is in its folder, so that another process can stop it."""

    def __init__(self, folder: Path, token: str = "", session_timeout_seconds: int = 3600) -> None:
        self.folder = folder
        self._state_file = folder / "cluster.json"
        self._state: dict[str, Any] = json.loads(self._state_file.read_text()) if self._state_file.exists() else {}
        self._token = token
        self._session_timeout_seconds = session_timeout_seconds

    @property
    def port(self) -> int:
        return int(self._state["ports"]["connect"])

    @property
    def address(self) -> str:
        return f"sc://{HOST}:{self.port}"

    def url(self, name: str) -> str:
        """Of the `master-ui`, or of the `ui` that shows jobs and statements."""
        return f"http://{HOST}:{self._state['ports'][name]}"

    def fetch(self, name: str, path: str) -> Any:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(
            self.url(name) + path, timeout=60
        ) as page:
            return json.load(page)

    def is_up(self) -> bool:
        return any(self._processes(role) for role in self._state.get("started", {}))

    def up(self) -> None:
        """Starts with no tables. If it fails, nothing is left running."""
        if self._state:
            shutil.rmtree(self.folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        ports = _free_ports("master", "master-ui", "connect", "ui", *(f"{worker}-ui" for worker in WORKERS))
        self._state = {"boot": _boot_id(), "ports": ports, "started": {}}
        try:
            self._start_daemon("master", "master.Master", "--port", ports["master"])
            self._await("the master", lambda: _listens(ports["master"]))
            for worker in WORKERS:
                self.start_worker(worker)
            self.start_connect()
            self._await("two executors", lambda: len(self.executors()) == len(WORKERS))
        except BaseException:
            self.down()
            raise

    def start_worker(self, name: str) -> None:
        options = ("--cores", 1, "--memory", "1g", "--work-dir", self.folder / name, self._master())
        self._start_daemon(name, "worker.Worker", *options)

    def start_connect(self) -> None:
        settings = {
            "spark.connect.grpc.binding.address": HOST,
            "spark.connect.grpc.binding.port": self.port,
            "spark.connect.session.manager.defaultSessionTimeout": f"{self._session_timeout_seconds}s",
            "spark.connect.session.manager.maintenanceInterval": "2s",
            "spark.driver.host": HOST,
            "spark.driver.extraJavaOptions": _LIGHT_JVM,
            "spark.executor.memory": "600m",
            "spark.executor.extraJavaOptions": _LIGHT_JVM,
            "spark.locality.wait": 0,
            "spark.sql.catalogImplementation": "in-memory",
            "spark.sql.shuffle.partitions": len(WORKERS),
            "spark.sql.warehouse.dir": self.folder / "tables",
            "spark.ui.port": self._state["ports"]["ui"],
            "spark.ui.showConsoleProgress": "false",
        }
        ports = [self.port, self._state["ports"]["ui"]]
        # A killed server's threads can hold its sockets for a moment after it looks dead.
        self._await("the Connect server", lambda: not any(map(_listens, ports)))
        options = [part for name, value in settings.items() for part in ("--conf", f"{name}={value}")]
        server = "org.apache.spark.sql.connect.service.SparkConnectServer"
        self._start(
            "connect", "spark-submit", "--class", server, "--master", self._master(), *options, "spark-internal"
        )
        self._await("the Connect server", lambda: all(map(_listens, ports)))

    def executors(self) -> list[dict[str, Any]]:
        return [each for each in self.application("executors") if each["id"] != "driver"]

    def application(self, path: str) -> Any:
        """From Spark's monitoring API."""
        return self.fetch("ui", f"/api/v1/applications/{self.fetch('ui', '/api/v1/applications')[0]['id']}/{path}")

    def kill(self, role: str) -> None:
        """The `master`, a worker with its executor, or the `connect` server."""
        while processes := self._processes(role):
            for pid in processes:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            time.sleep(0.05)
        del self._state["started"][role]
        self._state_file.write_text(json.dumps(self._state))

    def down(self) -> None:
        for role in list(self._state.get("started", {})):
            self.kill(role)

    def _master(self) -> str:
        return f"spark://{HOST}:{self._state['ports']['master']}"

    def _start_daemon(self, role: str, main_class: str, *options: object) -> None:
        own = ("--host", HOST, "--webui-port", self._state["ports"][f"{role}-ui"])
        self._start(role, "spark-class", f"org.apache.spark.deploy.{main_class}", *own, *options)

    def _start(self, role: str, program: str, *arguments: object) -> None:
        package = importlib.util.find_spec("pyspark")
        assert package is not None and package.origin is not None
        home = Path(package.origin).parent
        environment = {
            **{name: os.environ[name] for name in ("PATH", "HOME", "JAVA_HOME")},
            "LC_ALL": "C.UTF-8",
            "PYSPARK_PYTHON": sys.executable,
            "SPARK_DAEMON_JAVA_OPTS": f"{_LIGHT_JVM} -Dspark.master.rest.enabled=false",
            "SPARK_DAEMON_MEMORY": "1g" if role == "connect" else "256m",
            "SPARK_HOME": str(home),
            "SPARK_LOCAL_DIRS": str(self.folder / "scratch"),
            "SPARK_LOCAL_HOSTNAME": HOST,
            "SPARK_LOCAL_IP": HOST,
            "SPARK_SCALA_VERSION": "2.13",
        }
        if self._token and role == "connect":
            environment["SPARK_CONNECT_AUTHENTICATE_TOKEN"] = self._token
        with (self.folder / f"{role}.log").open("a") as log:
            pid = subprocess.Popen(
                ["bash", str(home / "bin" / program), *map(str, arguments)],
                cwd=self.folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            ).pid
        self._state["started"][role] = {"pid": pid, "tick": _status(pid)[_START_TICK]}
        self._state_file.write_text(json.dumps(self._state))

    def _processes(self, role: str) -> list[int]:
        """Those in the session that the role's first process leads, unless its number now stands for another."""
        leader, tick = self._state["started"][role].values()
        status = _status(leader)
        if self._state["boot"] != _boot_id() or (status and status[_START_TICK] != tick):
            return []
        statuses = {int(entry.name): _status(int(entry.name)) for entry in Path("/proc").glob("[0-9]*")}
        return [pid for pid, each in statuses.items() if each and each[_SESSION] == str(leader) and each[0] != "Z"]

    def _await(self, what: str, condition: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            ended = [role for role in self._state["started"] if not self._processes(role)]
            if ended or time.monotonic() > deadline:
                raise RuntimeError(f"{ended[0] if ended else what} did not start; the logs are in {self.folder}")
            time.sleep(0.5)


_SESSION, _START_TICK = 3, 19  # Among the fields of /proc/PID/stat that follow the name.


def _status(pid: int) -> list[str]:
    try:
        return Path(f"/proc/{pid}/stat").read_text(errors="replace").rpartition(") ")[2].split()
    except (FileNotFoundError, ProcessLookupError):
        return []


def _boot_id() -> str:
    return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


def _free_ports(*names: str) -> dict[str, int]:
    """Below those that the kernel hands out, of which a connection could take one before its server has started."""
    candidates = random.sample(range(20_000, 32_000), 100)
    return dict(zip(names, (port for port in candidates if not _listens(port)), strict=False))


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def main() -> None:
    parser = argparse.ArgumentParser(prog="./dev spark", description=__doc__)
    parser.add_argument("action", choices=("up", "down"))
    action = parser.parse_args().action
    cluster = Cluster(Path(__file__).resolve().parent.parent / "build" / "spark")
    if action == "down":
        print("Stopped the cluster." if cluster.is_up() else "No cluster was up.")
        cluster.down()
        return
    if not cluster.is_up():
        cluster.up()
    print(f"""# Spark's UI is at {cluster.url("ui")}, and its logs are in {cluster.folder}. For rowcall.yml:
warehouses:
  spark:
    address: {cluster.address}
    catalogs: {{workspace: spark_catalog, main: spark_catalog, samples: spark_catalog}}""")


if __name__ == "__main__":
    main()
