"""Rows and round trips through a SQL driver, and what they cost the server in memory."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

from bench.measure import Home, require
from bench.server import TOKEN, serving

HERE = Path(__file__).parent


def peak_mib(process: int) -> float:
    (kib,) = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{process}/status").read_text())
    return int(kib) / 1024


def drivers(home: Home) -> Iterator[str]:
    environment = subprocess.check_output([HERE.parent / "dev", "environment", "bench/drivers.yml"], text=True).strip()
    with serving(home, 1) as (client, _, server):
        arguments = [client.address.rpartition(":")[2], TOKEN, home.folder / "home/tls/localhost.pem", home.folder]
        command = [f"{environment}/bin/python", "-P", HERE / "connector_peer.py", *arguments]
        with subprocess.Popen(
            list(map(str, command)), stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        ) as peer:
            assert peer.stdin is not None and peer.stdout is not None
            ours, theirs, one, health = json.loads(peer.stdout.readline())
            yield f"1,000,000 rows: {1000 * ours:.0f} ms, {ours / theirs:.2f} times DuckDB's {1000 * theirs:.0f} ms"
            yield f"SELECT 1: {1000 * one:.2f} ms, {one / health:.1f} times a health request's {1000 * health:.2f} ms"
            for rows in (1_000_000, 20_000_000):
                Path(f"/proc/{server}/clear_refs").write_text("5")  # Forgets the peak.
                print(file=peer.stdin, flush=True)
                require(int(peer.stdout.readline()) == rows, "the driver lost rows")
                yield f"The server's peak while it gives {rows:,} rows: {peak_mib(server):.0f} MiB"
