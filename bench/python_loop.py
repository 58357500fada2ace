"""The loop that one would write by hand, in which each statement commits. Prints its own time, and its check."""

import json
import sys
import time

import duckdb

work = json.load(sys.stdin)
with duckdb.connect(sys.argv[1]) as database:
    for statement in work["set_up"]:
        database.execute(statement)
    database.execute("CHECKPOINT")
    start = time.perf_counter()
    for (market,) in database.execute("SELECT market FROM control ORDER BY id").fetchall():
        for statement in work["body"]:
            database.execute(statement, [market]).fetchall()
    seconds = time.perf_counter() - start
    print(json.dumps([seconds, database.execute(work["check"]).fetchall()[0][0]]))
