"""The Windows versions of the operations that differ between systems. See `posix.py`."""

from __future__ import annotations

import contextlib
import errno
import os
import re
import shlex
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.system.file_names import fit_for_windows

assert sys.platform == "win32"

import _winapi  # noqa: E402

import win32api  # noqa: E402
import win32con  # noqa: E402
import win32job  # noqa: E402

_OWN_CONSOLE = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
DETACHED: dict[str, Any] = {"creationflags": _OWN_CONSOLE}
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
CLOSED_STREAM_ERRORS = (errno.EPIPE, errno.EINVAL)
_FIRST_ERROR_STATUS = 0xC0000000
_CRASHES = {
    0xC0000005: "access violation",
    0xC0000094: "division by zero",
    0xC00000FD: "stack overflow",
    0xC0000135: "a DLL that it needs was not found",
    0xC0000139: "a DLL that it needs is of another version",
    0xC000013A: "interrupted",
    0xC0000374: "heap corruption",
    0xC0000409: "aborted",
}
_NEEDS_NO_QUOTES = re.compile(r"[\w+=:./\\-][\w@+=:./\\~-]*")
_MOVE_SECONDS = 3.0

user_id = win32api.GetUserName
allowed_name = fit_for_windows


def _new_job(flags: int, **limits: int) -> Any:
    job: Any = win32job.CreateJobObject(None, "")  # type: ignore[func-returns-value]
    kind = win32job.JobObjectExtendedLimitInformation
    settings = win32job.QueryInformationJobObject(job, kind) | limits
    settings["BasicLimitInformation"]["LimitFlags"] = flags
    win32job.SetInformationJobObject(job, kind, settings)
    return job


class JobObject:
    """A process in a job object, which Windows kills when the arena closes the job or dies."""

    def __init__(self, command: list[str], **options: Any) -> None:
        import psutil

        self._job = _new_job(
            win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION  # Show no crash dialog.
        )
        # It starts suspended, so that it cannot start a child before it is in the job.
        flags = _OWN_CONSOLE | win32con.CREATE_SUSPENDED
        self.process = subprocess.Popen(command, creationflags=flags, **options)
        try:
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            handle = win32api.OpenProcess(rights, False, self.process.pid)
            win32job.AssignProcessToJobObject(self._job, handle)
            psutil.Process(self.process.pid).resume()
        except (win32api.error, psutil.Error) as error:
            self.process.kill()
            raise OSError(0, f"it cannot be put in a job object: {error}") from None

    def close(self) -> None:
        win32job.TerminateJobObject(self._job, 1)


ProcessGroup = JobObject


def kill_strays(variable: str) -> None:
    """Do nothing, since no process can leave its job."""


def processor_seconds(pid: int) -> float:
    import psutil

    # The threads are summed because Wine reports the caller's own times for any process.
    return float(sum(each.user_time + each.system_time for each in psutil.Process(pid).threads()))


def start_with_socket(
    command: list[str], environment: Mapping[str, str], given: socket.socket
) -> subprocess.Popen[bytes]:
    """Start a Python process, and share the socket with it.

    The process reports its own id, because a virtual environment's python.exe is only a launcher.
    """
    pipe = subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, **DETACHED)
    assert child.stdin and child.stdout
    # If the child dies, the caller sees the socket close.
    with contextlib.suppress(OSError), child.stdin, child.stdout:
        if pid := next((line for line in child.stdout if line.strip().isdigit()), None):
            child.stdin.write(given.share(int(pid)))
            child.stdin.close()
            child.stdout.readline()
    return child


def take_socket() -> socket.socket:
    print(os.getpid(), flush=True)
    taken = socket.fromshare(sys.stdin.buffer.read())
    print("taken", flush=True)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return taken


def describe_crash(status: int) -> str | None:
    if status < _FIRST_ERROR_STATUS:
        return None
    cause = f" ({_CRASHES[status]})" if status in _CRASHES else ""
    return f"crashed with status 0x{status:08X}{cause}"


def limit_this_process(seconds: int, memory: int) -> None:
    """Limit this process's memory. The parent enforces the time limit, in wall time."""
    job = _new_job(win32job.JOB_OBJECT_LIMIT_PROCESS_MEMORY, ProcessMemoryLimit=memory)
    win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())


def hide_memory() -> None:
    """Do nothing, since Windows lets any process read others of the same user."""


def file_limits() -> tuple[int | None, int | None]:
    return None, None


def raise_file_limit() -> None:
    """Do nothing, since no run can reach Windows' limits on sockets and pipes."""


def find_program(program: str, folder: Path) -> str | None:
    """Find a program as the prompt does: `./bot` can mean bot.exe, and `folder` comes first."""
    endings = ["", *os.environ.get("PATHEXT", ".EXE").lower().split(os.pathsep)]
    for file in (folder / f"{program}{ending}" for ending in endings):
        if is_executable(file) and os.path.isfile(file):  # noqa: PTH113
            return str(file)
    found = None if Path(program).name != program else shutil.which(program)
    return found and str(Path(found).absolute())


def program_to_run(program: str, folder: Path) -> str:
    """Return the program's full path. Windows would look in the arena's folder, for an .exe."""
    return find_program(program, folder) or program


def is_executable(file: Path) -> bool:
    return file.suffix.lower() in (".exe", ".com", ".bat", ".cmd")


def quote(word: str) -> str:
    """Quote a word in a way that both cmd and PowerShell accept."""
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]  # The extra space forces quoting.


def split_words(command: str) -> list[str]:
    """Split a command as on Linux, except that a backslash is not an escape character."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    return list(words)


def lock_file_for(file: Path) -> Path:
    """Return a separate lock file, since a lock on the file itself would also block readers."""
    return file.with_name("writing.lock")


def is_own(path: Path) -> bool:
    """Return True, since each user has a private temporary folder and file modes mean nothing."""
    return True


def move(source: Path, target: Path) -> Path:
    """Rename atomically, retrying while a reader or a virus scanner has either file open."""
    deadline = time.monotonic() + _MOVE_SECONDS
    while time.monotonic() < deadline and not target.is_dir():
        with contextlib.suppress(PermissionError):
            return source.replace(target)
        time.sleep(0.01)
    return source.replace(target)


def link_folder(link: Path, folder: Path) -> None:
    """Make a junction, since a symbolic link needs rights that most users lack."""
    _winapi.CreateJunction(str(folder), str(link))
