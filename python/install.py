"""`rowcall python --install` runs this in the user's interpreter, which from then on starts through `rowcall python`.

An import would not do: only a library that is loaded before Python leads /Volumes to its folder.
Rowcall passes `install` or `uninstall`, and the home if the user named one.
"""

import sys
import sysconfig
from importlib import metadata
from pathlib import Path

_FOLDER = Path(__file__).absolute().parent
_COMMAND = _FOLDER.parent / "rowcall"
# Python runs such a line as it starts. It passes over a Python that Rowcall has started, one that is told to ignore its
# environment, one that is inside another program, and all once Rowcall is gone.
_CONDITIONS = (
    "'ROWCALL_PATHS' not in os.environ",
    "'librowcall_paths' not in os.environ.get('LD_PRELOAD', '')",
    "{folder!a} not in chr(0).join(sys.orig_argv)",
    "not sys.flags.ignore_environment",
    "sys.orig_argv",
    "os.path.realpath('/proc/self/exe') == os.path.realpath(sys.executable)",
    "os.access({command!a}, os.X_OK)",
)
_START = "os.execv({command!a}, ['rowcall', 'python', *{home!a}, '--python', sys.executable, '--', *sys.orig_argv[1:]])"


def _obstacle() -> str:
    if sys.version_info < (3, 10):  # noqa: UP036 - this is the check for a user's older interpreter.
        return f"is Python {sys.version.split()[0]}, and Rowcall needs 3.10 or later"
    if sys.prefix == sys.base_prefix and not Path(sys.prefix, "conda-meta").is_dir():
        return "is in no virtual environment, and other programs may depend on it"
    if Path(sys.prefix).resolve() == (_FOLDER.parent / "python3").resolve().parent.parent:
        return "is Rowcall's own"
    if any(metadata.distributions(name="databricks-connect")):
        return "has Databricks Connect, whose sessions would no longer reach your workspace"
    return ""


def main(action: str, home: str) -> None:
    file = Path(sysconfig.get_path("purelib"), "rowcall.pth")
    if action == "uninstall":
        print(f"Removed {file}." if file.exists() else f"{sys.executable} was not set up for Rowcall.")
        file.unlink(missing_ok=True)
        return
    if obstacle := _obstacle():
        hint = "make an environment for Rowcall with `python3 -m venv`, and name its bin/python"
        print(f"error: [INVALID_USAGE] {sys.executable} {obstacle}\n  hint: {hint}", file=sys.stderr)
        sys.exit(2)
    line = f"import os, sys; {' and '.join([*_CONDITIONS, _START])}\n"
    file.write_text(line.format(folder=f"{_FOLDER}/", command=str(_COMMAND), home=["--home", home] if home else []))
    print(f"Wrote {file}.\n{sys.executable} now has spark and dbutils, in any editor or kernel. --uninstall undoes it.")
    if not any(metadata.distributions(name="pyspark")):
        print(f"For spark it still needs PySpark: {sys.executable} -m pip install 'pyspark[connect]==4.1.*'")


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        sys.exit(f"error: [IO_ERROR] cannot change {error.filename}: {error.strerror}")
