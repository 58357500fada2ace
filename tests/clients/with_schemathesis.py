"""Requests that Schemathesis generates from docs/openapi.yaml, valid and not.

They may name any address and hold any code. So the server and its client run in a sandbox that has a loopback of its
own and no other network, and in which only the test's folder can be written.
"""

import subprocess
import sys
from pathlib import Path

from conftest import BINARY, PROJECT
from installing import CACHE, HERE, virtual_environment

SYSTEM = ["/usr", "/bin", "/lib", "/lib64", "/etc/passwd", "/etc/group", "/etc/hosts"]


def test_every_answer_comes_and_fits_the_document(tmp_path):
    program = virtual_environment("schemathesis") / "bin" / "schemathesis"
    sandbox = [Path(sys.prefix) / "bin" / "bwrap", "--unshare-all", "--die-with-parent"]
    sandbox += ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for path in [*SYSTEM, sys.prefix, CACHE, PROJECT, BINARY.parent]:
        sandbox += ["--ro-bind-try", path, path]
    sandbox += ["--bind", tmp_path, tmp_path, "--chdir", tmp_path]
    sandbox += ["--setenv", "PYTHONPATH", PROJECT / "tests", "--setenv", "PYTHONPYCACHEPREFIX", tmp_path / "pycache"]
    assert subprocess.run([*sandbox, sys.executable, HERE / "generated_requests.py", program]).returncode == 0
