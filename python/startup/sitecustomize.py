"""`rowcall python` puts this folder on PYTHONPATH, so Python and each one that it starts run this file first."""

import os
import sys
from importlib.machinery import PathFinder

# It loads no more than Python has already, and leaves an older Python that a script happens to start as it is.
_folder = __file__.rpartition(os.sep)[0]
sys.path[:] = [each for each in sys.path if each != _folder]

if sys.version_info >= (3, 10):  # noqa: UP036
    sys.path.insert(0, os.path.realpath(_folder).rpartition(os.sep)[0])
    try:
        from rowcall_worker.attached import setup
    finally:
        del sys.path[0]
    setup.install()

# The one that this file hides, such as a debugger's or the distribution's.
_hidden = PathFinder.find_spec("sitecustomize")
if _hidden is not None and _hidden.loader is not None:
    from importlib.util import module_from_spec

    sys.modules[__name__] = module_from_spec(_hidden)
    _hidden.loader.exec_module(sys.modules[__name__])
