"""The description of a bot that a run stores."""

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
    """A `file` may import the modules beside it, but a `script` (from `--entries`) may not."""
    argument: str
    """The BOT argument that names it on a command line."""
    folder: str = ""
    """The folder that has its code, which is also its working directory."""
    file: str = ""
    """The Python file in `folder` that defines its `Bot`, or empty if it has a `command`."""
    python: str = ""
    """Its own Python interpreter, or empty if it uses the arena's."""
    command: tuple[str, ...] = ()
    stdio: bool = False
    """Whether its command uses the line protocol on standard input and output."""
    build: str = ""
    """A shell command, to run in a copy of its folder before it plays."""
    tables: int = 0
    """The most matches that one of its processes may play at once, or 0 for no limit."""
    concurrency: int = 0
    """How many decisions it may have open at once, if its bot.toml says so."""
    params: dict[str, str] = {}
    digest: str = ""
    """A hash of its code and parameters."""
    commit: str = ""
    """The hash of the commit that a `git:` bot was taken from."""
    token_hash: str = ""
    """The hash of the token with which a remote bot signs in."""
    person: bool = False
    """Whether it is a remote seat that a person plays, which has no time limit."""

    @property
    def remote(self) -> bool:
        return self.kind == "remote"

    @property
    def uses_our_sdk(self) -> bool:
        return bool(self.file) and not self.python

    @property
    def is_steady_sample(self) -> bool:
        """Whether it is a sample bot whose choices stay the same in every release."""
        return self.kind == "file" and self.argument in _STEADY_SAMPLES

    @property
    def path(self) -> Path:
        return Path(self.folder, self.file)

    def on_this_machine(self) -> BotSpec:
        """Return the bot. A sample whose stored path is missing is found in this installation."""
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
    """Return whether a command just runs the SDK in the arena's Python, and so can be forked."""
    return command[:-1] == [sys.executable, *SDK_ARGUMENTS]
