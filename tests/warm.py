"""`arena` in a process of its own, forked from one that has already imported it.

Importing takes longer than most tests' commands do. `Arena.start_afresh` starts a new Python.
"""

import functools
import multiprocessing.forkserver
import os
import sys
from pathlib import Path

from arena.cli.main import main
from arena.launch.environment import FOR_GRPC, thread_limits

_CONTEXT = multiprocessing.get_context("forkserver")


@functools.cache
def start_server():
    before = dict(os.environ)
    os.environ.update(thread_limits(before), **FOR_GRPC, GRPC_VERBOSITY="NONE")  # As `main` does.
    path = filter(None, [before.get("PYTHONPATH"), str(Path(__file__).parent)])
    os.environ.update(PYTHONPATH=os.pathsep.join(path), PYTHONSAFEPATH="1")
    _CONTEXT.set_forkserver_preload(["warm_up", __name__])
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
    """A stand-in for `Popen`, with only what the tests use."""

    def __init__(self, arguments, folder, environment, paths):
        start_server()
        for path in paths:
            path.touch()
        self._process = _CONTEXT.Process(target=_run, args=(arguments, folder, environment, paths))
        self._process.start()
        self.pid, self.kill = self._process.pid, self._process.kill
        self.terminate = self._process.terminate

    returncode = property(lambda self: self._process.exitcode)

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def wait(self, timeout=None):
        self._process.join(timeout)
        assert self.returncode is not None, f"it has not ended in {timeout} s"
        return self.returncode
