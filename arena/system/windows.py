"""How Windows does what differs between systems. `posix.py` says what each name is for."""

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
    """A process in a job object, which Windows ends once the arena no longer holds it open."""

    def __init__(self, command: list[str], **options: Any) -> None:
        import psutil

        self._job = _new_job(
            win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
            | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION  # Rather than show a dialog.
        )
        flags = _OWN_CONSOLE | win32con.CREATE_SUSPENDED  # So that it starts nothing outside.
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
    """There are none, since no process can leave its job."""


def processor_seconds(pid: int) -> float:
    import psutil

    # By thread, since Wine gives the caller's own times for any whole process.
    return float(sum(each.user_time + each.system_time for each in psutil.Process(pid).threads()))


def start_with_socket(
    command: list[str], environment: Mapping[str, str], given: socket.socket
) -> subprocess.Popen[bytes]:
    """The process says its own id, since a virtual environment's python.exe only starts it."""
    pipe = subprocess.PIPE
    child = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment, **DETACHED)
    assert child.stdin and child.stdout
    with contextlib.suppress(OSError), child.stdin, child.stdout:  # The socket then closes.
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
    """Limit the memory. The time is left to the parent, which keeps to the clock on the wall."""
    job = _new_job(win32job.JOB_OBJECT_LIMIT_PROCESS_MEMORY, ProcessMemoryLimit=memory)
    win32job.AssignProcessToJobObject(job, win32api.GetCurrentProcess())


def hide_memory() -> None:
    """Windows lets any process read those of its own user."""


def file_limits() -> tuple[int | None, int | None]:
    return None, None


def raise_file_limit() -> None:
    """Windows has no limit on sockets and pipes that a run could reach."""


def find_program(program: str, folder: Path) -> str | None:
    """`./bot` means bot.exe, and a bare name may be in the folder, as at Windows' own prompt."""
    endings = ["", *os.environ.get("PATHEXT", ".EXE").lower().split(os.pathsep)]
    for file in (folder / f"{program}{ending}" for ending in endings):
        if is_executable(file) and os.path.isfile(file):  # noqa: PTH113
            return str(file)
    found = None if Path(program).name != program else shutil.which(program)
    return found and str(Path(found).absolute())


def program_to_run(program: str, folder: Path) -> str:
    """Windows would look from the arena's folder rather than the bot's, and only for an .exe."""
    return find_program(program, folder) or program


def is_executable(file: Path) -> bool:
    return file.suffix.lower() in (".exe", ".com", ".bat", ".cmd")


def quote(word: str) -> str:
    """Quote a word in the one way that both cmd and PowerShell take."""
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    return '"' + subprocess.list2cmdline([f" {word}"])[2:]  # The space makes it quote.


def split_words(command: str) -> list[str]:
    """Split a command as on Linux, but that a backslash is only a part of a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", ""
    return list(words)


def lock_file_for(file: Path) -> Path:
    """A lock on the file itself would keep its readers out, so its folder has one for this."""
    return file.with_name("writing.lock")


def is_own(path: Path, alone: bool = False) -> bool:
    """Each user's temporary folder is their own, and a file's mode says nothing of it."""
    return True


def move(source: Path, target: Path) -> Path:
    """Windows refuses while a reader or a virus scanner has either open, so this tries again."""
    deadline = time.monotonic() + _MOVE_SECONDS
    while time.monotonic() < deadline and not target.is_dir():
        with contextlib.suppress(PermissionError):
            return source.replace(target)
        time.sleep(0.01)
    return source.replace(target)


def link_folder(link: Path, folder: Path) -> None:
    """Make a junction, since a symbolic link needs rights that most users lack."""
    _winapi.CreateJunction(str(folder), str(link))
