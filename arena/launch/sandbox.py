"""The bubblewrap sandbox for launched bots. docs/security.md says what it protects."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import sample_bots
import uno_engine
import uno_sdk
from arena.bots.snapshot import files_of, take_snapshot
from arena.bots.spec import BotSpec, runs_our_sdk
from arena.errors import InputError
from arena.launch import build_script, sandbox_init
from arena.launch.environment import bot_environment, thread_limits
from arena.launch.machine import available_cores
from arena.launch.mounts import Mounts, follow
from arena.launch.process import Launch
from arena.launch.toolchains import COMMON_PROGRAMS, Toolchains, find_toolchains

SCRATCH_BYTES = 64 << 20
BUILD_BYTES = 256 << 20
_HOME, _LIBRARY, _SOCKET, _INIT = "/bot", "/arena/lib", "/arena/socket", "/arena/init.py"
_SOURCE = "/arena/source"
_WORD = re.compile(r"[\w./+-]+")
_MOST_WORDS = 100
_NAME = "bot"
"""The name of the user, and of the machine, in a sandbox."""
_FIRST_USER = 1 << 30
_USERS = 4096
_RECIPE = """\
It needs bubblewrap 0.8 or later, and permission to make namespaces.
  To install it: `apt install bubblewrap`, `dnf install bubblewrap`, or conda-forge's.
  On Ubuntu 24.04 or later, also give it an AppArmor profile:
    echo 'abi <abi/4.0>, profile bwrap {bwrap} flags=(unconfined) {{ userns, }}' \\
      | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap
  In a container, be a user other than root, and give `docker run` these:
    --security-opt seccomp=unconfined --security-opt apparmor=unconfined \\
      --security-opt systempaths=unconfined"""
_OTHER_SYSTEMS = {
    "win32": "On Windows, work in WSL 2: run `wsl --install`, and install the arena there.",
    "darwin": "On macOS, work in a virtual machine: `brew install lima && limactl start && lima`.",
}


class Sandbox:
    """A factory for commands that run bots in the sandbox. No bot can see the folder `private`."""

    def __init__(
        self, private: Path, memory: int, hidden: list[Path], low_priority: bool = False
    ) -> None:
        self.socket = private / "socket"
        """The unix socket on which the referee must listen."""
        self._private = private
        self._memory = memory
        self._hidden = hidden
        self._gives_way = low_priority
        self._copies: dict[tuple[str, str], Path] = {}
        self._views: dict[tuple[str, str], tuple[Toolchains, Mounts]] = {}
        self._launches = 0

    def launch(self, bot: BotSpec, token: str, core: int, command: list[str]) -> Launch:
        if bot.kind == "command":
            folder = os.path.realpath(bot.folder)
            return self._confined(bot, token, core, command, ["--dir", folder, "--chdir", folder])
        launch = self._confined(bot, token, core, command, self._home(bot, SCRATCH_BYTES))
        launch.environment[sandbox_init.SOURCE] = _SOURCE
        return launch

    def build(self, bot: BotSpec, core: int) -> Launch:
        """Return the launch of a bot's build script, which gets a larger working folder."""
        script = "/arena/build.py"
        home = [*self._home(bot, BUILD_BYTES), "--ro-bind", build_script.__file__, script]
        command = [sys.executable, "-I", script, _SOURCE, bot.build]
        return self._confined(bot, "", core, command, home)

    def _home(self, bot: BotSpec, size: int) -> list[str]:
        """Return arguments that mount the bot's files read-only, and an empty working folder."""
        source = ["--ro-bind", str(self._copy_of(bot)), _SOURCE]
        return [*source, *_in_memory(_HOME, size), "--chdir", _HOME]

    def _view_of(self, bot: BotSpec) -> tuple[Toolchains, Mounts]:
        """Return the programs and folders of this machine that the bot can see."""
        if (key := (bot.name, bot.folder)) not in self._views:
            toolchains = _toolchains_of(bot)
            shown, hidden = set(toolchains.paths), [*self._hidden, self._private]
            if bot.kind == "command":
                named = [file for file in files_of(bot) if str(file) not in toolchains.unshimmed]
                shown.update(step for file in named for step in follow(file))
            else:
                hidden.append(Path(bot.folder))
            self._views[key] = toolchains, Mounts(shown, hidden)
        return self._views[key]

    def _confined(
        self, bot: BotSpec, token: str, core: int, command: list[str], home: list[str]
    ) -> Launch:
        toolchains, mounts = self._view_of(bot)
        for shim, real in toolchains.unshimmed.items():
            # A shim that is named without a folder is replaced through PATH instead.
            if shim.startswith("/"):
                command = [word.replace(shim, str(real), 1) for word in command]
        dials = token and bot.command and not bot.stdio
        self._launches += 1
        user = _FIRST_USER + (os.getpid() * _USERS + self._launches % _USERS) % _FIRST_USER
        arguments = [
            *_confinement(mounts),
            *home,
            *self._names(user),
            *("--ro-bind-try", str(self.socket), _SOCKET),
            *mounts.closing_arguments(),
            *_init(user, core, self._memory, _SOCKET if dials else "", command),
        ]
        environment = {
            **thread_limits(os.environ),
            **dict.fromkeys(["USER", "LOGNAME"], _NAME),
            **{name: os.environ[name] for name in os.environ.keys() & {"LD_LIBRARY_PATH"}},
            "PATH": os.pathsep.join(toolchains.search_path),
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "PYTHONPATH": _LIBRARY,
            **({sandbox_init.GIVES_WAY: "1"} if self._gives_way else {}),
            # Otherwise a JVM sizes its heap by the host's memory, and fails on a large host.
            "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={self._memory} -XX:MaxRAMPercentage=70",
        }
        environment = bot_environment(environment, f"unix:{_SOCKET}", token)
        return Launch(bot.name, arguments, "/", environment, wrappers=2)

    def _names(self, user: int) -> list[str]:
        """Return arguments that mount a private passwd, group, hosts and nsswitch.conf."""
        owner, group = (user, user) if os.geteuid() == 0 else (os.getuid(), os.getgid())
        texts = {
            "passwd": f"{_NAME}:x:{owner}:{group}::/tmp:/bin/sh",
            "group": f"{_NAME}:x:{group}:",
            "hosts": f"127.0.0.1 localhost {_NAME}",
            "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files",
        }
        arguments = []
        for name, text in texts.items():
            file = self._private / f"{name}-{owner}"
            if not file.exists():
                file.write_text(f"{text}\n")
                file.chmod(0o644)
            arguments += ["--ro-bind", str(file), f"/etc/{name}"]
        return arguments

    def _copy_of(self, bot: BotSpec) -> Path:
        """Return a copy of the bot's files, since its folder may also hold rivals or the run."""
        if (key := (bot.name, bot.folder)) not in self._copies:
            copy = Path(tempfile.mkdtemp(dir=self._private))
            take_snapshot(bot, copy)
            for folder, _, _ in os.walk(copy):
                Path(folder).chmod(0o755)
            self._copies[key] = copy
        return self._copies[key]


def check_sandbox() -> None:
    """Raise InputError unless a sandbox can really start on this machine."""
    if sys.platform != "linux":
        way = _OTHER_SYSTEMS.get(sys.platform, "")
        raise InputError(f"the sandbox needs Linux, whose namespaces confine the bots.\n{way}")
    bwrap = shutil.which("bwrap")
    recipe = _RECIPE.format(bwrap=os.path.realpath(bwrap or "/usr/bin/bwrap"))
    if bwrap is None:
        raise InputError(f"the sandbox cannot start: bwrap was not found.\n{recipe}")
    core = available_cores()[0]
    init = _init(_FIRST_USER, core, 1 << 30, "", [sys.executable, "-S", "-c", ""])
    mounts = Mounts(find_toolchains([]).paths, [])
    probe = [*_confinement(mounts), *mounts.closing_arguments(), *init]
    tried = subprocess.run(probe, capture_output=True, text=True, check=False)
    if tried.returncode:
        cause = tried.stderr.strip()
        raise InputError(f"the sandbox cannot start bubblewrap here: {cause}\n{recipe}")


def _toolchains_of(bot: BotSpec) -> Toolchains:
    if not bot.command:
        return find_toolchains([bot.python] if bot.python else [])
    program = bot.command[0]
    if bot.kind == "command" and "/" in program:
        program = str(Path(bot.folder, program))
    build = _WORD.findall(bot.build)[:_MOST_WORDS]
    return find_toolchains([*COMMON_PROGRAMS, program, *build[:1]], build)


def _in_memory(folder: str, size: int) -> list[str]:
    return ["--perms", "1777", "--size", str(size), "--tmpfs", folder]


def _confinement(mounts: Mounts) -> list[str]:
    arguments = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--as-pid-1"]
    arguments += ["--new-session", "--hostname", _NAME]
    arguments += [f"--unshare-{kind}" for kind in ("ipc", "pid", "net", "uts", "cgroup-try")]
    if os.geteuid() == 0:
        # Root is exempt from the limit on processes, so the first process must switch to another
        # user.
        arguments += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        arguments += ["--unshare-user"]
    arguments += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        arguments += _in_memory(scratch, SCRATCH_BYTES)
    arguments += mounts.arguments()
    arguments += ["--dir", "/arena", "--dir", _LIBRARY, "--ro-bind", sandbox_init.__file__, _INIT]
    for package in (uno_engine, uno_sdk, sample_bots):
        folder = Path(str(package.__file__)).parent
        if not mounts.shows(folder.resolve()):  # This happens in an editable install.
            arguments += ["--ro-bind", str(folder), f"{_LIBRARY}/{folder.name}"]
    return arguments


def _init(user: int, core: int, memory: int, relay: str, command: list[str]) -> list[str]:
    flags = ["-I", "-S"]
    if runs_our_sdk(command):
        flags, command = ["-P"], [sandbox_init.IN_THIS_PYTHON, command[-1]]
    limits = map(str, (user, core, memory))
    return [sys.executable, *flags, _INIT, *limits, relay, *command]
