"""The warm process that forks a worker for each attempt. Its loop is src/preload/forking.cc."""

import ctypes
import gc
import os
import sys
from typing import NoReturn

from rowcall_worker import cluster, imports, kept_modules, replay, spark, worker


def serve(library: str, control_descriptor: int, loads_spark: bool) -> NoReturn:
    gc.disable()  # Loading makes little garbage, and looking for it takes a tenth of the time.
    if not cluster.is_chosen():
        replay.install()
    imports.install()
    kept_modules.install()
    if loads_spark:
        spark.preload()
    worker.rehearse()
    if not cluster.is_chosen():
        replay.rehearse()
    own_environment = "".join(f"{name}={value}\0" for name, value in os.environ.items())

    def set_environment(block: int, size: int) -> None:
        worker.set_environment(os.fsdecode(ctypes.string_at(block, size)) or own_environment)

    callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_size_t)(set_environment)
    forking = ctypes.PyDLL(library)
    await_attempt = forking.rowcall_await_attempt
    # The parent runs no Python around a fork, so the worker makes both of the calls that `os.fork` would.
    before_fork, after_fork = ctypes.pythonapi.PyOS_BeforeFork, ctypes.pythonapi.PyOS_AfterFork_Child
    gc.freeze()  # A worker's collections would otherwise copy every page.
    gc.enable()
    line = forking.rowcall_fork_workers(control_descriptor, callback)
    try:
        before_fork()
        after_fork()
        worker.run(await_attempt(line))
    except BaseException:
        sys.excepthook(*sys.exc_info())
    finally:
        os._exit(1)
