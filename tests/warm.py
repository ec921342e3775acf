"""`arena` in a process of its own, forked from one that has already imported it.

Importing takes longer than most tests' commands do. `Arena.start` and the docs' tests start a new
Python, and so see what this would hide.
"""

import functools
import multiprocessing.forkserver
import os
import pkgutil
import sys

import arena
from arena.cli.main import main
from arena.launch.environment import FOR_GRPC, thread_limits

_CONTEXT = multiprocessing.get_context("forkserver")
_LEFT_OUT = ("arena.__main__", "arena.dispatch.cluster", "arena.dispatch.dask_side")


@functools.cache
def _start_server():
    names = [module.name for module in pkgutil.walk_packages(arena.__path__, "arena.")]
    _CONTEXT.set_forkserver_preload([name for name in names if name not in _LEFT_OUT])
    before = dict(os.environ)
    # What `main` sets before its imports. And the checkout must not hide the installed package.
    os.environ.update(thread_limits(before), **FOR_GRPC, GRPC_VERBOSITY="NONE", PYTHONSAFEPATH="1")
    multiprocessing.forkserver.ensure_running()
    _set_environment(before)


def _set_environment(environment):
    os.environ.clear()
    os.environ.update(environment)


def _run(arguments, folder, environment, paths):
    for descriptor, path in enumerate(paths, 1):
        with path.open("wb") as file:
            os.dup2(file.fileno(), descriptor)
    os.chdir(folder)
    _set_environment(environment)
    sys.argv = ["arena", *arguments]
    main()


class Forked:
    """As much of `Popen` as is needed to wait for its end."""

    def __init__(self, arguments, folder, environment, paths):
        _start_server()
        self._process = _CONTEXT.Process(target=_run, args=(arguments, folder, environment, paths))
        self._process.start()

    returncode = property(lambda self: self._process.exitcode)

    def kill(self):
        self._process.kill()

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.returncode is not None, f"it has not ended in {timeout} s"
