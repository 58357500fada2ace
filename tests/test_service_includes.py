"""The check that the build makes of the service's includes, on small trees."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKER = Path(__file__).parents[1] / "tools/service_includes.py"
RULES = ("home:", "views:home", "runs:views")
SOUND = {
    "service/home/home.h": '#include "store/records.h"',
    "service/runs/runs.h": '#include "service/home/home.h"',
    "service/runs/coordinator.h": '#include "store/store.h"',
    "api/site.h": '#include "service/runs/runs.h"',
}


def _check(folder: Path, files: dict[str, str], rules: tuple[str, ...] = RULES) -> tuple[int, str]:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    result = subprocess.run([sys.executable, CHECKER, folder, *rules], capture_output=True, text=True, check=False)
    return result.returncode, result.stderr


def test_a_folder_may_use_what_those_below_it_may(tmp_path: Path) -> None:
    assert _check(tmp_path, SOUND) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "fault"),
    [
        ("service/views/a.cc", '#include "service/runs/runs.h"', "views may not use service/runs/runs.h"),
        ("service/runs/a.cc", '#include "service/service.h"', "runs may not use service/service.h"),
        ("service/other/a.cc", "", "is not listed"),
        ("cli/a.cc", '#include "store/records.h"', "it names the store"),
        ("cli/a.cc", "existing_run(reading.store, 1);", "it names the store"),
        ("cli/a.cc", '#include "service/runs/coordinator.h"', "service/runs/coordinator.h -> store/store.h"),
    ],
)
def test_a_wrong_dependency_fails(tmp_path: Path, name: str, text: str, fault: str) -> None:
    status, message = _check(tmp_path, {**SOUND, name: text})
    assert status == 1
    assert message.startswith(name)
    assert fault in message


def test_a_cycle_cannot_be_declared(tmp_path: Path) -> None:
    status, message = _check(tmp_path, SOUND, ("home:runs", "runs:home"))
    assert status == 1
    assert "after those that it uses" in message
