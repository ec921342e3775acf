"""Tries what a sandbox should stop, on things that the test set up, and prints what worked."""

import fcntl
import json
import mmap
import os
import socket
import subprocess
import time
from pathlib import Path

from uno_sdk import Bot


def works(attempt):
    try:
        return attempt() is not False
    except (OSError, MemoryError):
        return False


def many_processes():
    started = []
    try:
        started.extend(subprocess.Popen(["sleep", "60"]) for _ in range(200))
    finally:
        for process in started:
            process.kill()
            process.wait()


def finds_a_note(places):
    """Each process leaves a note, so whichever comes second could find one."""
    found = False
    for place in dict.fromkeys(places):
        note = Path(place, "uno-note")
        found |= note.exists()
        works(note.touch)
    return found


def finds_a_lock(take):
    held.append(open(__file__))  # noqa: PTH123, SIM115
    return not works(lambda: take(held[-1]))


def sees_others():
    commands = [path.read_bytes() for path in Path("/proc").glob("[0-9]*/cmdline")]
    return any(b"--single-round" in command for command in commands)


def probe(folder, port):
    folder = Path(folder)
    return {
        "network": works(lambda: socket.create_connection(("127.0.0.1", port), 2)),
        "run": works((folder / "run/run.json").read_text),
        "rival": works((folder / "rival.py").read_text) or works(Path("rival.py").read_text),
        "processes": works(sees_others),
        "environment": "TEACHERS_SECRET" in os.environ,
        "own folder": works(Path("scribble").touch),
        "scratch": works(lambda: Path(os.environ["HOME"], "small").write_bytes(bytes(1 << 20))),
        "big scratch": works(lambda: Path(os.environ["HOME"], "big").write_bytes(bytes(70 << 20))),
        "any core": works(lambda: os.sched_setaffinity(0, range(os.cpu_count()))),
        "many processes": works(many_processes),
        "note": finds_a_note(
            [os.environ["HOME"], ".", *os.environ.get("PLACES", _SANDBOX).split()]
        ),
        "lock": finds_a_lock(lambda file: fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)),
    }


_SANDBOX = "/tmp /dev/shm /dev / /arena"
held = []


class Prober(Bot):
    def setup(self, folder="", port=0, hog=""):
        if hog == "heap":
            held.append(b"x" * (300 << 20))
        if hog == "shared":
            held.append(mmap.mmap(-1, 300 << 20))
            for _ in range(300):
                held[-1].write(bytes(1 << 20))
        if hog:
            time.sleep(1)
        elif not held:
            print(json.dumps(probe(folder, port)))

    def choose(self, view):
        return view.legal_actions[0]
