"""What a large loop costs the run page, in Chromium with an empty cache."""

import json
import statistics
import subprocess
from collections.abc import Iterator

from bench.measure import BUILD, Home
from bench.server import JOBS, ROWS, TOKEN, serving


def web(home: Home) -> Iterator[str]:
    sizes = (100, ROWS)
    subprocess.run(["npm", "run", "--silent", "tools"], cwd=BUILD.parent / "web", stdout=subprocess.DEVNULL, check=True)
    with serving(home, ROWS) as (client, job_id, _):
        run_ids = []
        for size in sizes:
            run_ids.append(client.json(f"{JOBS}/run-now", {"job_id": job_id, "limit": size})["run_id"])
            client.finish(run_ids[-1])
        command = ["node", BUILD.parent / "web/bench/open.ts", f"http://{client.address}", TOKEN, *run_ids]
        found = json.loads(subprocess.check_output([str(part) for part in command]))
    times = [statistics.median(run["open_ms"]) for run in found["runs"]]
    for size, run, time_ms in zip(sizes, found["runs"], times, strict=True):
        yield f"a run of {size:,} iterations opens in {time_ms:.0f} ms, at most {run['most_rows']} rows in the page"
    yield f"  the large run takes {times[1] / times[0]:.2f} times as long"
    home_kib, run_kib = found["home_script_bytes"] / 1024, found["runs"][0]["script_bytes"] / 1024
    yield f"  compressed script: {home_kib:.0f} KiB for the first page, {run_kib:.0f} KiB for the run page"
