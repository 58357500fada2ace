"""Jobs on real stores: MinIO for S3, and Azurite for Azure, both on loopback. Run it with `./dev test stores`."""

import base64
import contextlib
import os
import secrets
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import notebooks
import pytest
from conftest import Rowcall, lookup_and_loop, sql_task, wait_until
from network import refusing_socket
from pyarrow import fs
from streams.running import PRELUDE

os.environ["AWS_EC2_METADATA_DISABLED"] = "true"
ACCOUNT = "bakery"
KEY = base64.b64encode(secrets.token_bytes(30)).decode()


@dataclass
class Store:
    kind: str
    port: int
    files: fs.FileSystem
    bucket: str = ""

    @property
    def url(self):
        return f"s3://{self.bucket}" if self.kind == "s3" else f"abfss://{self.bucket}@{ACCOUNT}.dfs.core.windows.net"

    def put(self, name, text):
        with self.files.open_output_stream(f"{self.bucket}/{name}") as file:
            file.write(text.encode())

    def names(self):
        found = self.files.get_file_info(fs.FileSelector(self.bucket, recursive=True))
        return sorted(each.path.removeprefix(f"{self.bucket}/") for each in found if each.is_file)

    def connect(self, rowcall, port=None, key=KEY, **settings):
        """Jobs know it as s3://lake."""
        rowcall("secrets", "put", "lake", "key", input=key)
        secret, endpoint = {"scope": "lake", "key": "key"}, f"http://127.0.0.1:{port or self.port}"
        if self.kind == "s3":
            settings |= {
                "endpoint": endpoint,
                "region": "us-east-1",
                "access_key_id": ACCOUNT,
                "secret_access_key": secret,
            }
        else:
            settings |= {"endpoint": f"{endpoint}/{ACCOUNT}", "account_key": secret}
        rowcall.write("rowcall.yml", {"locations": {"s3://lake": {"store": self.url, **settings}}})


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(scope="module", params=["s3", "azure"])
def server(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    with refusing_socket() as held:
        port = held.getsockname()[1]
    address = f"127.0.0.1:{port}"
    if request.param == "s3":
        command = ["minio", "server", "--quiet", "--address", address, folder]
        env = {"MINIO_ROOT_USER": ACCOUNT, "MINIO_ROOT_PASSWORD": KEY, "MINIO_UPDATE": "off", "MINIO_BROWSER": "off"}
        files = fs.S3FileSystem(
            access_key=ACCOUNT,
            secret_key=KEY,
            region="us-east-1",
            endpoint_override=f"http://{address}",
            allow_bucket_creation=True,
        )
    else:
        command = [
            Path(__file__).parent / "node_modules/.bin/azurite-blob",
            "--blobHost",
            "127.0.0.1",
            "--blobPort",
            str(port),
        ]
        command += ["--silent", "--disableTelemetry", "--inMemoryPersistence", "--skipApiVersionCheck"]
        env = {"AZURITE_ACCOUNTS": f"{ACCOUNT}:{KEY}"}
        files = fs.AzureFileSystem(
            ACCOUNT,
            account_key=KEY,
            blob_storage_authority=address,
            dfs_storage_authority=address,
            blob_storage_scheme="http",
            dfs_storage_scheme="http",
        )
    env |= {"PATH": os.environ["PATH"], "HOME": str(folder)}
    with subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL) as process:
        wait_until(lambda: process.poll() is not None or is_listening(port))
        yield Store(request.param, port, files)
        process.kill()


@pytest.fixture
def store(server):
    made = Store(server.kind, server.port, server.files, f"b{secrets.token_hex(6)}")
    made.files.create_dir(made.bucket)
    return made


@contextlib.contextmanager
def faulty_link(port, mark, times):
    """Gives the port of a way to the store, which hangs up on the first answers to requests that hold `mark`."""
    dropped = []

    def carry(source, target, marked):
        with contextlib.suppress(OSError), source:
            while data := source.recv(1 << 16):
                if source.getpeername()[1] != port:
                    marked[0] |= mark in data
                elif marked[0] and len(dropped) < times:
                    dropped.append(data)
                    break
                target.sendall(data)
            target.shutdown(socket.SHUT_RDWR)

    def accept():
        with contextlib.suppress(OSError):
            while True:
                ends, marked = (listener.accept()[0], socket.create_connection(("127.0.0.1", port))), [False]
                for source, target in (ends, ends[::-1]):
                    threading.Thread(target=carry, args=(source, target, marked), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
    assert dropped


def test_it_is_read_only_unless_it_says_otherwise(rowcall, store):
    store.put("in/a b.csv", "n\n1\n")
    store.connect(rowcall)
    assert rowcall.sql("SELECT n, _metadata.file_path FROM read_files('s3://lake/in')") == [
        {"n": 1, "file_path": "s3://lake/in/a%20b.csv"}
    ]
    assert "writable: true" in rowcall("sql", "CREATE TABLE delta.`s3://lake/t` (n INT)", status=1).stderr
    for write in ('spark.range(1).write.json("s3://lake/out")', 'dbutils.fs.rm("s3://lake/in", True)'):
        assert "read-only" in notebooks.error_of(rowcall, write)
    assert store.names() == ["in/a b.csv"]


def test_files_and_dbutils(rowcall, store):
    store.connect(rowcall, writable=True)
    printed = notebooks.printed(
        rowcall,
        """for rows in (5, 3):
    spark.range(rows).write.mode("overwrite").parquet("s3://lake/out")
dbutils.fs.put("s3://lake/in/a.txt", "buns")
dbutils.fs.mv("s3://lake/in/a.txt", "s3://lake/done/a.txt")
dbutils.fs.cp("s3://lake/done/a.txt", "dbfs:/a.txt")
print(spark.read.parquet("s3://lake/out").count(), dbutils.fs.head("dbfs:/a.txt"))
print([each.path for each in dbutils.fs.ls("s3://lake")])""",
    )
    assert printed == "Wrote 4 bytes.\n3 buns\n['s3://lake/done/', 's3://lake/out/']\n"
    assert len(store.names()) == 3


def test_a_listing_goes_past_its_first_page(rowcall, store):
    count = 1001 if store.kind == "s3" else 5001
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda n: store.put(f"in/{n:04}.csv", f"n\n{n}\n"), range(count)))
    store.connect(rowcall)
    assert rowcall.column("SELECT n FROM read_files('s3://lake/in/*000.csv') ORDER BY n") == list(range(0, count, 1000))


def test_two_homes_write_one_delta_table(rowcall, store):
    (rowcall.folder / "other").mkdir()
    homes = rowcall, Rowcall(rowcall.folder / "other")
    for home in homes:
        store.connect(home, writable=True)
    rowcall.sql("CREATE TABLE delta.`s3://lake/t` (n INT, p STRING) PARTITIONED BY (p)")
    add = sql_task("add", "INSERT INTO delta.`s3://lake/t` VALUES (:n, 'a %:é')", {"n": "{{input.id}}"})
    runs = [home.start("run", home.job(lookup_and_loop("SELECT id FROM range(6)", add, 2))) for home in homes]
    for home, run in zip(homes, runs, strict=True):
        home.finish(run)
    rowcall.sql("DELETE FROM delta.`s3://lake/t` WHERE n = 0")
    assert rowcall.column("SELECT n FROM delta.`s3://lake/t` WHERE p = 'a %:é' ORDER BY n") == sorted(
        [1, 2, 3, 4, 5] * 2
    )
    assert "t/_delta_log/_last_checkpoint" in store.names()


def test_a_commit_whose_answer_is_lost_counts_once(rowcall, store):
    with faulty_link(store.port, b'"operation":"WRITE"', 1) as port:
        store.connect(rowcall, port, writable=True)
        rowcall.sql("CREATE TABLE delta.`s3://lake/t` (n INT); INSERT INTO delta.`s3://lake/t` VALUES (1)")
        assert rowcall.column("TABLE delta.`s3://lake/t`") == [1]


@pytest.mark.parametrize("times", [1, 1000])
def test_a_dropped_connection_is_tried_again_or_named(rowcall, store, times):
    store.put("in/a.csv", "n\n1\n")
    with faulty_link(store.port, b"a.csv", times) as port:
        store.connect(rowcall, port)
        done = rowcall("sql", "--json", "SELECT n FROM read_files('s3://lake/in')", status=0 if times == 1 else 1)
    assert '"n":1' in done.stdout if times == 1 else "the store fails on 's3://lake/in/a.csv'" in done.stderr


def test_a_denied_request_is_no_missing_table(rowcall, store):
    wrong = base64.b64encode(b"another key of thirty letters.").decode()
    store.connect(rowcall, key=wrong)
    error = notebooks.error_of(rowcall, 'import delta; delta.DeltaTable.isDeltaTable(spark, "s3://lake/t")')
    assert "PERMISSION_DENIED" in error and "s3://lake/t" in error and wrong not in error


def test_credentials_in_the_environment_reach_no_unmapped_address(rowcall, store):
    env = {"AWS_ACCESS_KEY_ID": ACCOUNT, "AWS_SECRET_ACCESS_KEY": KEY, "AZURE_STORAGE_KEY": KEY}
    refusal = rowcall("sql", f"CREATE TABLE delta.`{store.url}/t` (n INT)", env=env, status=1).stderr
    assert "rowcall.yml" in refusal and store.names() == []


def test_streams_read_each_file_and_version_once(rowcall, store):
    store.connect(rowcall, writable=True)
    code = """files = spark.readStream.format("cloudFiles").option("cloudFiles.format", "json")
files = files.option("cloudFiles.schemaLocation", "s3://lake/marks/files").load("s3://lake/in")
print(finish(files.writeStream, "s3://lake/marks/files", path="s3://lake/bronze"))
print(finish(spark.readStream.load("s3://lake/bronze").writeStream, "s3://lake/marks/bronze", "silver"))"""
    store.put("in/b.json", '{"id": 1}\n{"id": 2}\n')
    assert notebooks.printed(rowcall, PRELUDE, code) == "[[0, 2]]\n[[0, 2]]\n"
    store.put("in/a é.json", '{"id": 3}\n')
    assert notebooks.printed(rowcall, PRELUDE, code) == "[[1, 1]]\n[[1, 1]]\n"
    notebooks.run(rowcall, PRELUDE, code)
    assert rowcall.column("SELECT id FROM silver ORDER BY id") == ["1", "2", "3"]
