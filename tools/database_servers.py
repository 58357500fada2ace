"""Real database servers on loopback, for tests and benchmarks. Each installs itself on first use."""

import contextlib
import functools
import os
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
USER, PASSWORD = "baker", "s3same&seeds"
Command = Sequence[str | Path]


@dataclass(frozen=True)
class Database:
    kind: str  # As a JDBC URL has it.
    port: int
    name: str
    certificate: Path

    @property
    def url(self) -> str:
        return f"jdbc:{self.kind}://127.0.0.1:{self.port}/{self.name}"

    @property
    def login(self) -> dict[str, str]:
        return {"url": self.url, "user": USER, "password": PASSWORD}

    @property
    def client(self) -> Command:
        """The database's own, as its administrator. It takes SQL on its input, and prints values between tabs."""
        if self.kind == "postgresql":
            options = ["-XqAt", "-F", "\t", "-P", "null=NULL", "-v", "ON_ERROR_STOP=1", "-U", "postgres"]
            return [_programs() / "psql", *options, "-h", "127.0.0.1", "-p", str(self.port), self.name]
        options = ["--no-defaults", "-BNr", "--default-character-set=utf8mb4", "-uroot", "-h127.0.0.1"]
        return [_programs() / "mysql", *options, f"-P{self.port}", self.name]

    def run(self, statements: str) -> list[list[str]]:
        variables = {"PGTZ": "UTC", "PGCLIENTENCODING": "UTF8"}
        done = subprocess.run(self.client, input=statements, capture_output=True, encoding="utf-8", env=variables)
        if done.returncode != 0:
            raise RuntimeError(done.stderr)
        return [line.split("\t") for line in done.stdout.splitlines()]

    def create(self, name: str) -> "Database":
        """Another on the same server, which is USER's."""
        self.run(f"CREATE DATABASE {name}" + (f" OWNER {USER}" if self.kind == "postgresql" else ""))
        return replace(self, name=name)


@functools.cache
def _programs() -> Path:
    command: Command = [PROJECT / "dev", "environment", Path(__file__).with_suffix(".yml")]
    return Path(subprocess.check_output(command, text=True).strip()) / "bin"


def _quietly(command: Command) -> None:
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stdout)


@contextlib.contextmanager
def _place(kind: str, name: str) -> Iterator[tuple[Path, Database]]:
    with tempfile.TemporaryDirectory(prefix="database-") as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        database = Database(kind, probe.getsockname()[1], name, Path(folder, "certificate.pem"))
        probe.close()
        request = (
            "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=127.0.0.1 -addext subjectAltName=IP:127.0.0.1"
        )
        _quietly([*request.split(), "-out", database.certificate, "-keyout", Path(folder, "key.pem")])
        yield Path(folder), database


@contextlib.contextmanager
def _serving(command: Command, folder: Path, database: Database) -> Iterator[None]:
    log = folder / "log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            while True:
                with contextlib.suppress(RuntimeError):
                    database.run("SELECT 1")
                    break
                if server.poll() is not None:
                    raise RuntimeError(f"the server did not start:\n{log.read_text()[-4000:]}")
                time.sleep(0.1)
            yield
        finally:
            server.send_signal(3 if database.kind == "postgresql" else 9)  # Its data is thrown away.


@contextlib.contextmanager
def postgresql() -> Iterator[Database]:
    # It refuses to run as root, so root takes another name.
    prefix = ["unshare", "--user", "--map-user=65534"] if os.geteuid() == 0 else []
    with _place("postgresql", "postgres") as (folder, database):
        data = folder / "data"
        _quietly([*prefix, _programs() / "initdb", "-U", "postgres", "-E", "UTF8", "--no-locale", "--no-sync", data])
        (data / "pg_hba.conf").write_text(
            "host all postgres 127.0.0.1/32 trust\nhost all all 127.0.0.1/32 scram-sha-256\n"
        )
        settings = [f"port={database.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off"]
        settings += ["ssl=on", f"ssl_cert_file={database.certificate}", f"ssl_key_file={folder}/key.pem"]
        with _serving(
            [*prefix, _programs() / "postgres", "-D", data, *(f"--{each}" for each in settings)], folder, database
        ):
            database.run(f"CREATE USER {USER} PASSWORD '{PASSWORD}' IN ROLE postgres")
            yield database


@contextlib.contextmanager
def _mysql_like(server: Command, folder: Path, database: Database) -> Iterator[Database]:
    settings = [f"port={database.port}", "bind-address=127.0.0.1", f"socket={folder}/socket", "user=root"]
    settings += [f"ssl-cert={database.certificate}", f"ssl-key={folder}/key.pem", "character-set-server=utf8mb4"]
    settings += ["default-time-zone=+00:00", "innodb-flush-log-at-trx-commit=0", "skip-log-bin"]
    with _serving([*server, *(f"--{each}" for each in settings)], folder, database):
        database.run(
            f"CREATE USER {USER}@'127.0.0.1' IDENTIFIED BY '{PASSWORD}'; GRANT ALL ON *.* TO {USER}@'127.0.0.1'"
        )
        yield database


@contextlib.contextmanager
def mysql() -> Iterator[Database]:
    with _place("mysql", "mysql") as (folder, database):
        server: Command = [_programs() / "mysqld", "--no-defaults", f"--datadir={folder}/data", "--mysqlx=OFF"]
        _quietly([*server[:3], "--initialize-insecure"])
        with _mysql_like(server, folder, database):
            yield database


@contextlib.contextmanager
def mariadb() -> Iterator[Database]:
    """conda-forge has none, so it is Debian's."""
    root = _programs().parent.with_name("mariadb")
    if not root.exists():
        _quietly([PROJECT / "tools/debian_packages.sh", root, "mariadb-server-core", "mariadb-client-core"])
    with _place("mariadb", "mysql") as (folder, database):
        places = ["--no-defaults", f"--basedir={root}/usr", f"--datadir={folder}/data"]
        _quietly(
            [
                root / "run",
                "usr/bin/mariadb-install-db",
                *places,
                "--auth-root-authentication-method=normal",
                "--skip-test-db",
                "--force",
            ]
        )
        with _mysql_like([root / "run", "usr/sbin/mariadbd", *places], folder, database):
            yield database
