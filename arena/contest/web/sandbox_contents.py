"""The survey of which Python, packages and compilers a contest's bots have in the sandbox."""

from __future__ import annotations

import asyncio
import contextlib
import shlex
import shutil
import sys
import time
import zipfile

import msgspec

from arena.bots.spec import BotSpec
from arena.contest.web import sandbox_probe
from arena.errors import ArenaError
from arena.fs import scratch_folder
from arena.launch.building import run_build
from arena.launch.machine import available_cores
from arena.launch.process import new_launcher
from arena.launch.sandbox import Sandbox
from arena.store.manifest import Limits

PROGRAMS = (
    *("gcc", "g++", "clang", "clang++", "make", "cmake", "javac", "java", "kotlinc"),
    *("node", "rustc", "cargo", "go", "ruby", "ghc", "dotnet", "julia"),
)
_PROBE, _ANSWER = "probe.py", "found.json"
_PROBE_SECONDS, _KEPT_SECONDS = 60, 600


class SandboxContents(msgspec.Struct, frozen=True):
    """The versions of what a sandboxed bot can use."""

    python: str
    packages: dict[str, str]
    programs: dict[str, str]


class SandboxSurvey:
    """A cache of the sandbox's contents, which expires in case the organiser installs more."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self._lock = asyncio.Lock()
        self._found: SandboxContents | None = None
        self._due = 0.0

    async def contents(self) -> SandboxContents:
        """Return the contents. Raises ArenaError if the sandbox cannot run the probe."""
        async with self._lock:
            if self._found is None or time.monotonic() > self._due:
                self._found = await asyncio.to_thread(_probe, self.limits.memory_limit)
                self._due = time.monotonic() + _KEPT_SECONDS
            return self._found


def _probe(memory: int) -> SandboxContents:
    command = shlex.join([sys.executable, "-P", _PROBE, _ANSWER, *PROGRAMS])
    return msgspec.json.decode(trial_build(command, memory)[_ANSWER], type=SandboxContents)


def trial_build(command: str, memory: int) -> dict[str, bytes]:
    """Run a shell command in the sandbox as a bot's build, and return the files that it leaves.

    The folder has the probe in it. The bot is given a `command`, because such bots see the most
    toolchains. Raises ArenaError if the command fails.
    """
    with scratch_folder() as scratch, contextlib.closing(new_launcher(sandboxed=True)) as launcher:
        (code := scratch / "code").mkdir()
        (private := scratch / "sandbox").mkdir()
        shutil.copyfile(sandbox_probe.__file__, code / _PROBE)
        bot = BotSpec("probe", "folder", "", str(code), command=("true",), build=command)
        launch = Sandbox(private, memory, [], low_priority=True).build(bot, available_cores()[-1])
        output, archive = scratch / "output", scratch / "sent.zip"
        ended = asyncio.run(run_build(launcher, launch, _PROBE_SECONDS, output, archive))
        if ended.status != 0:
            raise ArenaError(
                f"a trial build in the sandbox {ended}: {ended.output[-2000:].strip()}"
            )
        with zipfile.ZipFile(archive) as sent:
            return {name: sent.read(name) for name in sent.namelist()}
