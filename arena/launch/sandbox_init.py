"""The first process inside a sandbox, which sets the limits that bubblewrap does not.

Usage: python sandbox_init.py USER CORE MEMORY_BYTES RELAY PROGRAM [ARGUMENT...]

If RELAY names the referee's socket, the program gets a loopback port that forwards to it, because
some gRPC libraries cannot connect to a unix socket.

If PROGRAM is `--sdk`, the only argument is a Python bot's file, which plays in a fork of this
process. Starting Python a second time would make a launch a third slower.

As process 1 it cannot be signalled from inside the sandbox, and the whole sandbox dies when it
exits. It may be run without site-packages, so it imports nothing from `arena`.
"""

from __future__ import annotations

import contextlib
import ctypes
import errno
import gc
import itertools
import os
import signal
import struct
import sys
import time
from collections.abc import Callable, Iterator

if sys.platform != "win32":  # The arena imports this file on every system, for its constants.
    import resource

IN_THIS_PYTHON = "--sdk"
GIVES_WAY = "ARENA_GIVES_WAY"
"""The environment variable that makes the bot run at a low priority."""
SOURCE = "ARENA_SOURCE"
"""The environment variable that names a folder to copy into the working folder."""
_COPIED_BYTES, _COPIED_FILES = 8 << 20, 256
_NICENESS = 10
MAX_TASKS = 128
"""The limit on processes and threads together. gRPC alone uses up to about 25."""
_POLL_SECONDS = 0.1
_BYTES_PER_SECOND = 2 << 30
"""About how fast one core can fill new memory. A bot far below its limit is checked less often."""
_PR_SET_PDEATHSIG, _PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
_PRETEND = 0
# Each system call's number on x86-64 and on AArch64, and the error that it gets.
_DENIED = {
    "sched_setaffinity": (203, 122, errno.EPERM),
    "setsid": (112, 157, _PRETEND),  # Linux would give a new session its own share of the CPU.
    # These create memory that belongs to no process, and so would escape the limit.
    "memfd_create": (319, 279, errno.ENOSYS),
    "shmget": (29, 194, errno.ENOSYS),
    "msgget": (68, 186, errno.ENOSYS),
    "unshare": (272, 97, errno.EPERM),
    "mount": (165, 40, errno.EPERM),
    "fsopen": (430, 430, errno.ENOSYS),
    "io_uring_setup": (425, 425, errno.ENOSYS),
    # These could signal to another sandbox, through the kernel or through a shared file.
    "add_key": (248, 217, errno.ENOSYS),
    "request_key": (249, 218, errno.ENOSYS),
    "keyctl": (250, 219, errno.ENOSYS),
    "inotify_add_watch": (254, 27, errno.ENOSYS),
    "fanotify_init": (300, 262, errno.ENOSYS),
    "flock": (73, 32, _PRETEND),
}
_FCNTL = (72, 25)
_FCNTL_LOCKS = (6, 7, 37, 38, 1024, 1026)
"""F_SETLK, F_SETLKW, their open-file forms, F_SETLEASE and F_NOTIFY. All pretend to work."""


def _system_call_filter() -> bytes:
    """Return the seccomp filter, as a classic BPF program."""
    column, architecture = _ARCHITECTURES[os.uname().machine]

    def load(offset: int) -> bytes:
        return struct.pack("HBBI", 0x20, 0, 0, offset)

    def jump(test: int, value: int, if_true: int, if_false: int) -> bytes:
        return struct.pack("HBBI", test, if_true, if_false, value)

    def answer(error: int | None) -> bytes:
        return struct.pack("HBBI", 0x06, 0, 0, 0x7FFF0000 if error is None else 0x50000 | error)

    equals, at_least = 0x15, 0x35
    program = load(4) + jump(equals, architecture, 1, 0) + answer(errno.ENOSYS)
    # This denies the x32 ABI.
    program += load(0) + jump(at_least, 0x40000000, 0, 1) + answer(errno.ENOSYS)
    for row in _DENIED.values():
        program += jump(equals, row[column], 0, 1) + answer(row[2])
    program += jump(equals, _FCNTL[column], 1, 0) + answer(None) + load(24)
    for command in _FCNTL_LOCKS:
        program += jump(equals, command, 0, 1) + answer(_PRETEND)
    return program + answer(None)


def _prctl(option: int, *values: object) -> None:
    if ctypes.CDLL(None, use_errno=True).prctl(option, *(*values, 0, 0, 0)[:4]):
        raise OSError(ctypes.get_errno(), f"prctl {option} failed")


def _give_way() -> None:
    """Lower the priority of this process and of its session, which Linux schedules as a group."""
    os.nice(_NICENESS)
    for _ in range(20):
        try:
            with open("/proc/self/autogroup", "wb", buffering=0) as file:  # noqa: PTH123
                file.write(b"%d" % _NICENESS)
        except BlockingIOError:  # The kernel allows only ten such changes a second in total.
            time.sleep(0.03)
        except OSError:
            return
        else:
            return


def _confine(user: int, core: int) -> None:
    if os.environ.pop(GIVES_WAY, ""):
        _give_way()
    if os.geteuid() == 0:
        os.setgroups([])
        os.setgid(user)
        os.setuid(user)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)  # Changing the user clears this setting.
    os.sched_setaffinity(0, {core})
    # The bot is pinned to one core, so when it wakes it should preempt the referee, which can move
    # to another.
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    resource.setrlimit(resource.RLIMIT_NPROC, (MAX_TASKS, MAX_TASKS))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    _prctl(_PR_SET_DUMPABLE, 0)
    _prctl(_PR_SET_NO_NEW_PRIVS, 1)
    program = _system_call_filter()
    buffer = ctypes.create_string_buffer(program)
    _prctl(_PR_SET_SECCOMP, 2, struct.pack("HP", len(program) // 8, ctypes.addressof(buffer)))


def _fill_from(source: str) -> None:
    """Copy the bot's files here so that it can change them. Large ones are linked instead."""
    room, files = _COPIED_BYTES, _COPIED_FILES
    for entry in sorted(os.scandir(source), key=lambda e: (e.is_dir(), e.stat().st_size, e.name)):
        # A folder is either copied or linked whole, because node would load a module twice from a
        # mixture.
        tree = list(itertools.islice(_tree(entry), files + 1))
        size = sum(each.stat().st_size for each in tree)
        if len(tree) > files or size > room:
            os.symlink(entry.path, entry.name)  # noqa: PTH211
            continue
        room, files = room - size, files - len(tree)
        for each in tree:
            name = os.path.relpath(each.path, source)
            if each.is_dir():
                os.mkdir(name)  # noqa: PTH102
                continue
            with open(each, "rb") as original, open(name, "wb") as copy:  # noqa: PTH123
                copy.write(original.read())
                os.fchmod(copy.fileno(), each.stat().st_mode)


def _tree(entry: os.DirEntry[str]) -> Iterator[os.DirEntry[str]]:
    yield entry
    for child in list(os.scandir(entry)) if entry.is_dir() else ():
        yield from _tree(child)


def _memory_of(pid: str, listing: str, kinds: tuple[bytes, ...]) -> int | None:
    try:
        with open(f"/proc/{pid}/{listing}", "rb") as file:  # noqa: PTH123
            sizes = [int(line.split()[1]) * 1024 for line in file if line.startswith(kinds)]
    except OSError:
        return None
    return sum(sizes) if sizes else None


def _pages_of(pid: str) -> int:
    """Return a process's resident pages, including mapped files.

    This is the cheapest figure to read, which matters when hundreds of sandboxes poll it.
    """
    try:
        with open(f"/proc/{pid}/statm", "rb", buffering=0) as file:  # noqa: PTH123
            return int(file.read(100).split()[1])
    except (OSError, IndexError):
        return 0


def _memory_left(limit: int) -> int:
    """Return how many more bytes the bot's processes may use, at least. Mapped files are free."""
    pids = [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]  # noqa: PTH208
    if (left := limit - sum(map(_pages_of, pids)) * resource.getpagesize()) >= 0:
        return left
    resident = {pid: _memory_of(pid, "status", (b"RssAnon", b"RssShmem")) or 0 for pid in pids}
    # RSS counts a shared page once per process, so PSS is preferred. It is read last because it is
    # slow, and a process can make it unreadable.
    shares = (_memory_of(pid, "smaps_rollup", (b"Pss_Anon", b"Pss_Shmem")) for pid in pids)
    return limit - sum(resident[p] if n is None else n for p, n in zip(pids, shares, strict=True))


def _open_relay(path: str) -> Callable[[], None]:
    """Listen, and return a function that starts the relay.

    Threads must wait until after the fork.
    """
    import socket
    import threading

    listener = socket.create_server(("127.0.0.1", 0))
    os.environ["ARENA_ADDRESS"] = f"127.0.0.1:{listener.getsockname()[1]}"

    def carry(source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(1 << 16):
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    def accept() -> None:
        while True:
            # The bot may have used up the threads.
            with contextlib.suppress(OSError, RuntimeError):
                near, far = listener.accept()[0], socket.socket(socket.AF_UNIX)
                near.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                far.connect(path)
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=carry, args=ends, daemon=True).start()

    return threading.Thread(target=accept, daemon=True).start


def _become_bot(memory: int, command: list[str]) -> int:
    signal.pthread_sigmask(signal.SIG_SETMASK, set())
    # This makes a single huge allocation fail at once. The margin is for untouched thread stacks,
    # which it also counts.
    resource.setrlimit(resource.RLIMIT_DATA, (memory + (512 << 20),) * 2)
    if command[0] == IN_THIS_PYTHON:
        _prctl(_PR_SET_DUMPABLE, 1)  # An exec would do this too. It lets process 1 read the PSS.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # Importing creates no garbage, and collecting would take a sixth of the start.
        gc.disable()
        from uno_sdk.launch import main as launch_bot

        gc.freeze()
        gc.enable()
        sys.argv[1:] = command[1:]
        return launch_bot()
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvp(command[0], command)
    except OSError as error:
        print(f"cannot run {command[0]} in the sandbox: {error.strerror}", file=sys.stderr)
        return 127


def main(user: int, core: int, memory: int, relay: str, command: list[str]) -> int:
    _confine(user, core)
    if source := os.environ.pop(SOURCE, ""):
        _fill_from(source)
    start_relay = _open_relay(relay) if relay else lambda: None
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGCHLD})
    bot = os.fork()
    if bot == 0:
        return _become_bot(memory, command)
    if line := os.environ.get("ARENA_DIRECT_LINE"):
        os.close(int(line))
    start_relay()
    left = 0
    while True:
        signal.sigtimedwait({signal.SIGCHLD}, max(_POLL_SECONDS, left / _BYTES_PER_SECOND))
        while (reaped := os.waitpid(-1, os.WNOHANG))[0]:
            if reaped[0] == bot:
                status = os.waitstatus_to_exitcode(reaped[1])
                return status if status >= 0 else 128 - status
        if (left := _memory_left(memory)) < 0:
            print(f"[arena: killed for using over {memory >> 20} MiB of memory]", file=sys.stderr)
            return 128 + signal.SIGKILL


if __name__ == "__main__":
    _init = os.getpid()
    _user, _core, _memory = map(int, sys.argv[1:4])
    _status = main(_user, _core, _memory, sys.argv[4], sys.argv[5:])
    # Only the bot's process needs Python's normal shutdown.
    os._exit(_status) if os.getpid() == _init else sys.exit(_status)
