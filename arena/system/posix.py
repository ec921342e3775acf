"""The Linux and macOS versions of the operations that differ between systems."""

from __future__ import annotations

import contextlib
import errno
import os
import resource
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

DETACHED: dict[str, Any] = {"start_new_session": True}
"""Keywords for `Popen` that keep Ctrl-C at the terminal from reaching the child."""
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
CLOSED_STREAM_ERRORS = (errno.EPIPE, errno.EIO)
"""The errors from writing to a pipe with no reader, or to a terminal that has hung up."""
_WATCHDOG = ("/bin/sh", "-c", "trap '' HUP INT TERM; read line; kill -s KILL 0")
_FILE_LIMITS = (65536, 10240)
"""The limits on open files to ask for, in turn. macOS may refuse more than the second."""
_PR_SET_DUMPABLE = 4

user_id = os.geteuid
quote = shlex.quote
split_words = shlex.split


class ProcessGroup:
    """A process and its descendants, which are killed when the group is closed or the arena dies.

    The group's leader is a shell, which waits for a pipe from the arena to close and then kills the
    whole group.
    """

    def __init__(self, command: list[str], **options: Any) -> None:
        """Start the process. The options are those of `Popen`."""
        quiet = subprocess.DEVNULL
        self._watchdog = subprocess.Popen(
            _WATCHDOG, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, process_group=0
        )
        try:
            self.process = subprocess.Popen(command, process_group=self._watchdog.pid, **options)
        except BaseException:
            self._watchdog.communicate()
            raise

    def close(self) -> None:
        """Kill the group, and any descendant that has left it but whose parent still lives."""
        import psutil

        if self._watchdog.returncode is not None:
            return
        if self.process.returncode is None:
            with contextlib.suppress(psutil.Error):
                for child in psutil.Process(self.process.pid).children(recursive=True):
                    with contextlib.suppress(psutil.Error):
                        child.kill()
            self.process.kill()
        with contextlib.suppress(OSError):
            os.killpg(self._watchdog.pid, signal.SIGKILL)
        self._watchdog.communicate()


_CRASH_SIGNALS = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGILL, signal.SIGBUS)


def kill_strays(variable: str) -> None:
    """Kill every process that has this environment variable, even if it left its group."""
    import psutil

    for process in psutil.process_iter():
        # On macOS, psutil raises SystemError for some processes that it may not read.
        with contextlib.suppress(psutil.Error, OSError, SystemError):
            if variable in process.environ():
                process.kill()


def processor_seconds(pid: int) -> float:
    """Return the CPU time that a process has used. Raises `psutil.Error` if it has gone."""
    import psutil

    return float(sum(psutil.Process(pid).cpu_times()[:2]))


def start_with_socket(
    command: list[str], environment: Mapping[str, str], given: socket.socket
) -> subprocess.Popen[bytes]:
    """Start a Python process, which gets the socket by calling `take_socket`."""
    return subprocess.Popen(
        command, stdin=given.fileno(), stdout=subprocess.DEVNULL, env=environment, **DETACHED
    )


def take_socket() -> socket.socket:
    return socket.socket(fileno=0)


def describe_crash(status: int) -> str | None:
    """Say how the system ended a process, or return None if it exited by itself."""
    if status - 128 in _CRASH_SIGNALS:  # Shells and the sandbox report a signal as 128 + n.
        status = 128 - status
    if status >= 0:
        return None
    return f"was killed by signal {-status} ({signal.strsignal(-status)})"


def limit_this_process(seconds: int, memory: int) -> None:
    """Limit this process's CPU time and, on Linux, its memory. macOS ignores memory limits."""
    limits = {resource.RLIMIT_CORE: 0, resource.RLIMIT_CPU: seconds}
    if sys.platform == "linux":
        limits[resource.RLIMIT_AS] = memory
    for kind, limit in limits.items():
        hard = resource.getrlimit(kind)[1]
        soft = limit if hard == resource.RLIM_INFINITY else min(limit, hard)
        resource.setrlimit(kind, (soft, hard))


def hide_memory() -> None:
    """Stop this user's other processes, such as bots, from reading our memory and environment."""
    if sys.platform == "linux":
        import ctypes

        ctypes.CDLL(None).prctl(_PR_SET_DUMPABLE, 0, 0, 0, 0)


def file_limits() -> tuple[int | None, int | None]:
    """Return the soft and hard limits on open files, with None for no limit."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    unlimited = resource.RLIM_INFINITY
    return None if soft == unlimited else soft, None if hard == unlimited else hard


def raise_file_limit() -> None:
    soft, hard = file_limits()
    for wanted in (min(limit, hard or limit) for limit in _FILE_LIMITS):
        if soft is None or soft >= wanted:
            return
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard or resource.RLIM_INFINITY))
            return


def find_program(program: str, folder: Path) -> str | None:
    """Return the file that a command's first word refers to when it is run in `folder`."""
    return shutil.which(str(folder / program) if "/" in program else program)


def program_to_run(program: str, folder: Path) -> str:
    """Return the word that starts a program. It is unchanged, as the sandbox has its own PATH."""
    return program


def is_executable(file: Path) -> bool:
    return os.access(file, os.X_OK)


def allowed_name(name: str) -> str:
    """Return the nearest name that this system allows for a file."""
    return name


def lock_file_for(file: Path) -> Path:
    """Return the file whose lock excludes the other writers of `file`, but not its readers."""
    return file


def is_own(path: Path) -> bool:
    """Return whether this user owns the path."""
    return path.lstat().st_uid == os.geteuid()


def move(source: Path, target: Path) -> Path:
    """Rename a file or a folder atomically. A file replaces any existing file of that name."""
    return source.replace(target)


def link_folder(link: Path, folder: Path) -> None:
    link.symlink_to(folder)
