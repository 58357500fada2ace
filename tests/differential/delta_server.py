"""Delta Lake on Spark behind a Unix socket, for delta_oracle.py. It runs in the environment of delta.yml.

Each connection has a session and a schema of its own. The server ends when its standard input does.
"""

import ast
import contextlib
import io
import os
import sys
import threading
import time
import uuid
from multiprocessing.connection import Listener
from pathlib import Path

from delta import configure_spark_with_delta_pip
from pyspark.logger import PySparkLogger
from pyspark.sql import SparkSession
from record_spark_cases import error_class, json_text, readable

# Standard output and PySpark's active session belong to the whole process.
ONE_PROGRAM = threading.Lock()
# The JDBC drivers that Databricks has.
DRIVERS = ["org.postgresql:postgresql:42.7.7", "org.mariadb.jdbc:mariadb-java-client:2.7.9"]
# conda-forge's Java has a list of its own, without those that the machine's owner has added, as for a mirror of Maven.
MACHINES_AUTHORITIES = Path("/etc/ssl/certs/java/cacerts")


def start_spark(folder):
    os.environ |= {"TZ": "UTC", "SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": sys.executable}
    time.tzset()
    # Optimising takes longer than a run saves.
    java_options = ["-XX:TieredStopAtLevel=1", "-XX:ReservedCodeCacheSize=512m", "-XX:+UseSerialGC"]
    if MACHINES_AUTHORITIES.exists():
        java_options.append(f"-Djavax.net.ssl.trustStore={MACHINES_AUTHORITIES}")
    settings = {
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.driver.extraJavaOptions": " ".join(java_options),
        "spark.driver.memory": "4g",
        "spark.jars.ivy": str(Path(sys.prefix) / "ivy"),
        "spark.local.dir": str(folder),
        "spark.sql.ansi.enabled": "true",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.sources.default": "delta",
        "spark.sql.ui.explainMode": "simple",
        "spark.sql.ui.retainedExecutions": "1",
        "spark.sql.warehouse.dir": str(folder / "warehouse"),
        "spark.ui.enabled": "false",
        "spark.ui.retainedJobs": "1",
        "spark.ui.retainedStages": "1",
        "spark.ui.showConsoleProgress": "false",
    }
    builder = SparkSession.builder.master("local[1]").config(map=settings)
    spark = configure_spark_with_delta_pip(builder, DRIVERS).getOrCreate()
    spark.sparkContext.setLogLevel("OFF")
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):
        PySparkLogger.getLogger(name).disabled = True  # It would print each error's stack.
    return spark


class Client:
    def __init__(self, spark):
        self.schema = f"s{uuid.uuid4().hex}"
        self.spark = spark.newSession()
        self.spark._jvm.SparkSession.setActiveSession(self.spark._jsparkSession)
        self.spark.sql(f"CREATE SCHEMA {self.schema}")
        self.spark.sql(f"USE {self.schema}")
        self.names = {"spark": self.spark}

    def sql(self, text):
        frame = self.spark.sql(text)
        kinds = [field.dataType for field in frame.schema]
        rows = [",".join(map(json_text, row, kinds)) for row in readable(frame).collect()]
        return {
            "names": frame.columns,
            "types": [kind.simpleString() for kind in kinds],
            "rows": [f"[{row}]" for row in rows],
        }

    def python(self, source):
        statements = ast.parse(source).body
        last = statements.pop().value if isinstance(statements[-1], ast.Expr) else ast.Constant(None)
        with ONE_PROGRAM, contextlib.redirect_stdout(io.StringIO()) as printed:
            SparkSession._activeSession = self.spark
            exec(compile(ast.Module(statements, []), "program", "exec"), self.names)
            value = eval(compile(ast.fix_missing_locations(ast.Expression(last)), "program", "eval"), self.names)
        return {"value": value, "printed": printed.getvalue()}


def serve(spark, connection):
    client = Client(spark)
    with connection, contextlib.suppress(EOFError, OSError):
        while True:
            language, text = connection.recv()
            try:
                connection.send({"sql": client.sql, "python": client.python}[language](text))
            except Exception as error:
                connection.send({"error": error_class(error), "message": f"{type(error).__name__}: {error}"[:2000]})
    client.spark.sql(f"DROP SCHEMA IF EXISTS {client.schema} CASCADE")


def main():
    address = Path(sys.argv[1])
    spark = start_spark(address.parent)
    with Listener(str(address), "AF_UNIX", backlog=16) as listener:

        def accept():
            while True:
                threading.Thread(target=serve, args=(spark, listener.accept()), daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        print(address, flush=True)
        sys.stdin.read()
    spark.stop()


if __name__ == "__main__":
    main()
