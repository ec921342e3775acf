"""A bot, as a run stores it."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path
from typing import Literal

import msgspec

import sample_bots
from arena import system

SAMPLES = {
    file.stem: file
    for file in sorted(Path(sample_bots.__file__).parent.glob("*.py"))
    if not file.name.startswith("_")
}
SDK_ARGUMENTS = ("-P", "-m", "uno_sdk.launch")
STDIO_FLAG = "--stdio="
_STEADY_SAMPLES = ("random", "greedy", "expert", "search")


class BotSpec(msgspec.Struct, frozen=True, omit_defaults=True):
    """One bot: its name, where its code is, how it is started, and its parameters."""

    name: str
    kind: Literal["file", "script", "folder", "command", "remote"]
    """A `file` may import its neighbours, and a `script` (one of `--entries`) stands alone."""
    argument: str
    """How to name it on a command line."""
    folder: str = ""
    """Where its code is, and where it runs."""
    file: str = ""
    """The Python file with its `Bot`, within `folder`. Empty if it has a `command` instead."""
    python: str = ""
    """Its own interpreter. Empty for the arena's."""
    command: tuple[str, ...] = ()
    stdio: bool = False
    """Whether its command speaks in lines, on standard input and output."""
    build: str = ""
    """A shell command, to run in a copy of its folder before it plays."""
    tables: int = 0
    """The most matches that one of its processes may have open. With 0, any number."""
    params: dict[str, str] = {}
    digest: str = ""
    """A hash of its code and parameters."""
    commit: str = ""
    """The hash of the commit that a `git:` bot was taken from."""
    token_hash: str = ""
    """How a remote bot is known."""
    person: bool = False
    """A remote seat that a person plays. It has no clock."""

    @property
    def remote(self) -> bool:
        return self.kind == "remote"

    @property
    def uses_our_sdk(self) -> bool:
        return bool(self.file) and not self.python

    @property
    def is_steady_sample(self) -> bool:
        """Whether it is a sample bot that plays alike in every release, whatever its code."""
        return self.kind == "file" and self.argument in _STEADY_SAMPLES

    @property
    def path(self) -> Path:
        return Path(self.folder, self.file)

    def on_this_machine(self) -> BotSpec:
        """Return the bot, or for a sample of an installation that is not here, this one's."""
        is_sample = self.kind == "file" and self.file == f"{self.argument}.py"
        if is_sample and self.argument in SAMPLES and not os.path.exists(self.path):  # noqa: PTH110
            return msgspec.structs.replace(self, folder=str(SAMPLES[self.argument].parent))
        return self

    def launch_command(self) -> list[str]:
        if not self.command:
            return [self.python or sys.executable, *SDK_ARGUMENTS, self.file]
        words = [system.program_to_run(self.command[0], Path(self.folder)), *self.command[1:]]
        if self.stdio:
            return [sys.executable, *SDK_ARGUMENTS, STDIO_FLAG + shlex.join(words)]
        return words


def runs_our_sdk(command: list[str]) -> bool:
    """Return whether a command only starts the SDK in the arena's own Python, as a fork could."""
    return command[:-1] == [sys.executable, *SDK_ARGUMENTS]
