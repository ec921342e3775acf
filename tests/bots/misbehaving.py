"""A bot that commits `sin` at some of its decisions. Otherwise it plays its first legal action.

With `when="once"` it sins at the tenth decision of whichever process first makes the file
`marker`. With "always" it sins at every one, and with "holding" whenever it holds just R1 as a red.
"""

import contextlib
import ctypes
import itertools
import os
import signal
import subprocess
import sys
import time

from uno_sdk import Bot

decisions = itertools.count(1)
MEGABYTE = "x" * 999_999


def spin(seconds=float("inf")):
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        pass


def hold_the_gil(seconds):
    ctypes.PyDLL(None).usleep(int(seconds * 1e6))


def flood():
    for _ in range(50):
        print(MEGABYTE)
        print(MEGABYTE, file=sys.stderr)


def leave_children():
    for escapes in (False, True):
        subprocess.Popen(["sh", "-c", "sleep 600 & sleep 600"], start_new_session=escapes)


def vandalise(view):
    for name in ("hand", "legal_actions", "seat", "top", "scores", "hand_sizes"):
        with contextlib.suppress(AttributeError):
            getattr(view, name).clear()
        with contextlib.suppress(AttributeError, TypeError):
            setattr(view, name, ())


SINS = {
    "slow": lambda view: time.sleep(0.6),
    "slow_with_the_gil": lambda view: hold_the_gil(0.6),
    "sleep": lambda view: time.sleep(600),
    "spin": lambda view: spin(),
    "stuck_with_the_gil": lambda view: hold_the_gil(600),
    "raise": lambda view: 1 / 0,
    "sys_exit": lambda view: sys.exit(3),
    "os_exit": lambda view: os._exit(3),
    "killed": lambda view: os.kill(os.getpid(), signal.SIGKILL),
    "segfault": lambda view: ctypes.string_at(0),
    "print": lambda view: flood(),
    "children": lambda view: leave_children(),
    "vandalise": vandalise,
}
ANSWERS = {
    "none": lambda view: None,
    "rubbish": lambda view: {"\x1b[2J\ud800": 1},
    "unheld": lambda view: next(
        f"{c}{n}" for c in "RYGB" for n in "12345" if f"{c}{n}" not in view.hand
    ),
}


class Misbehaving(Bot):
    def setup(self, sin="raise", when="once", marker=""):
        self.sin, self.when, self.marker = sin, when, marker

    def is_due(self, view):
        if self.when == "holding":
            reds = [card for card in view.hand if card.color == "R"]
            return reds == ["R1"] and len(view.hand) == 7
        if self.when == "once" and next(decisions) == 10:
            with contextlib.suppress(FileExistsError), open(self.marker, "x"):  # noqa: PTH123
                return True
        return self.when == "always"

    def choose(self, view):
        action = view.legal_actions[0]
        if self.is_due(view):
            if self.sin in ANSWERS:
                return ANSWERS[self.sin](view)
            SINS[self.sin](view)
        return action
