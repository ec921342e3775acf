"""Confining a launched bot with bubblewrap. docs/security.md says what that protects."""

from __future__ import annotations

import os
import shutil
import site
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
from arena.launch.process import Launch

SCRATCH_BYTES = 64 << 20
BUILD_BYTES = 256 << 20
_SYSTEM = [
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64"),
    *("/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/ssl/openssl.cnf"),
]
_HOME, _LIBRARY, _SOCKET, _INIT = "/bot", "/arena/lib", "/arena/socket", "/arena/init.py"
_NAME = "bot"
"""Of the user, and of the machine."""
_FIRST_USER = 1 << 30
_USERS = 4096
_RECIPE = """\
It needs Linux, bubblewrap 0.8 or later, and leave to make namespaces.
  To install it: `apt install bubblewrap`, `dnf install bubblewrap`, or conda-forge's.
  On Ubuntu 24.04 or later, also give it an AppArmor profile:
    echo 'abi <abi/4.0>, profile bwrap {bwrap} flags=(unconfined) {{ userns, }}' \\
      | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap
  In a container, be a user other than root, and give `docker run` these:
    --security-opt seccomp=unconfined --security-opt apparmor=unconfined \\
      --security-opt systempaths=unconfined
  On macOS, work in a Linux virtual machine: `brew install lima && limactl start && lima`."""


class Sandbox:
    """Makes the command that runs a bot confined. `private` is a folder that no bot sees."""

    def __init__(
        self, private: Path, memory: int, hidden: list[Path], gives_way: bool = False
    ) -> None:
        self.socket = private / "socket"
        """Where the referee is to listen."""
        self._private = private
        self._memory = memory
        self._hidden = hidden
        self._gives_way = gives_way
        self._copies: dict[tuple[str, str], Path] = {}
        self._launches = 0

    def launch(self, bot: BotSpec, token: str, core: int, command: list[str]) -> Launch:
        program = (bot.command or command)[0]
        if bot.kind == "command":
            home = ["--dir", bot.folder, "--chdir", bot.folder]
            for file in files_of(bot):
                if not any(file.is_relative_to(folder) for folder in _program_folders(program)):
                    home += _show(file)
        else:
            home = ["--ro-bind", str(self._copy_of(bot)), _HOME, "--chdir", _HOME]
        return self._confined(bot, token, core, command, home, program)

    def build(self, bot: BotSpec, core: int) -> Launch:
        """As `launch`, but its folder is an empty one in memory, which it may write to."""
        source, script = "/arena/source", "/arena/build.py"
        home = ["--ro-bind", str(self._copy_of(bot)), source]
        home += ["--ro-bind", build_script.__file__, script]
        home += ["--perms", "1777", "--size", str(BUILD_BYTES), "--tmpfs", _HOME, "--chdir", _HOME]
        command = [sys.executable, "-I", script, source, bot.build]
        return self._confined(bot, "", core, command, home, bot.build.split()[0])

    def _confined(
        self, bot: BotSpec, token: str, core: int, command: list[str], home: list[str], program: str
    ) -> Launch:
        shown = _python_folders() | _program_folders(program)
        dials = token and bot.command and not bot.stdio
        self._launches += 1
        user = _FIRST_USER + (os.getpid() * _USERS + self._launches % _USERS) % _FIRST_USER
        secret = [*self._hidden, self._private, *([Path(bot.folder)] if bot.folder else [])]
        arguments = [
            *_confinement(shown, secret, bot),
            *home,
            *self._names(user),
            *("--ro-bind-try", str(self.socket), _SOCKET),
            *_init(user, core, self._memory, _SOCKET if dials else "", command),
        ]
        environment = {
            **thread_limits(os.environ),
            **dict.fromkeys(["USER", "LOGNAME"], _NAME),
            "PATH": os.environ.get("PATH", os.defpath),
            "HOME": "/tmp",
            "LANG": "C.UTF-8",
            "PYTHONPATH": _LIBRARY,
            **({sandbox_init.GIVES_WAY: "1"} if self._gives_way else {}),
            # Otherwise a JVM sizes its heap by the host's memory, and cannot start on a large one.
            "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={self._memory} -XX:MaxRAMPercentage=70",
        }
        environment = bot_environment(environment, f"unix:{_SOCKET}", token)
        return Launch(bot.name, arguments, "/", environment)

    def _names(self, user: int) -> list[str]:
        """Files by which a program finds its user and `localhost`. The host's own stay hidden."""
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
        """A copy, since the bot's own folder may also hold its rivals, or the run."""
        if (key := (bot.name, bot.folder)) not in self._copies:
            copy = Path(tempfile.mkdtemp(dir=self._private))
            take_snapshot(bot, copy)
            for folder, _, _ in os.walk(copy):
                Path(folder).chmod(0o755)
            self._copies[key] = copy
        return self._copies[key]


def check_sandbox() -> None:
    """Refuse unless a sandbox can really start here."""
    bwrap = shutil.which("bwrap")
    recipe = _RECIPE.format(bwrap=os.path.realpath(bwrap or "/usr/bin/bwrap"))
    if bwrap is None:
        raise InputError(f"the sandbox cannot start: bwrap was not found.\n{recipe}")
    core = available_cores()[0]
    init = _init(_FIRST_USER, core, 1 << 30, "", [sys.executable, "-S", "-c", ""])
    probe = [*_confinement(_python_folders(), [], None), *init]
    tried = subprocess.run(probe, capture_output=True, text=True, check=False)
    if tried.returncode:
        cause = tried.stderr.strip()
        raise InputError(f"the sandbox cannot start bubblewrap here: {cause}\n{recipe}")


def _confinement(shown: set[Path], secret: list[Path], bot: BotSpec | None) -> list[str]:
    arguments = [shutil.which("bwrap") or "bwrap", "--die-with-parent", "--as-pid-1"]
    arguments += ["--new-session", "--hostname", _NAME]
    arguments += [f"--unshare-{kind}" for kind in ("ipc", "pid", "net", "uts", "cgroup-try")]
    if os.geteuid() == 0:
        # Root is exempt from the cap on processes, so the first process becomes a user of its own.
        arguments += ["--cap-drop", "ALL", "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID"]
    else:
        arguments += ["--unshare-user"]
    arguments += ["--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        arguments += ["--perms", "1777", "--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    visible = [Path(path) for path in _SYSTEM] + sorted(Path("/etc").glob("java*"))
    for folder in sorted(shown):
        if not any(folder.is_relative_to(other) for other in visible):
            visible.append(folder)
    for path in visible:
        arguments += _show(path)
    # A run or a bot that lies inside a folder of programs is covered over.
    for path in secret:
        inside = any(path.is_relative_to(folder) and path != folder for folder in visible)
        if inside and path.is_dir() and not (bot and bot.kind == "command"):
            arguments += ["--tmpfs", str(path), "--remount-ro", str(path)]
    arguments += ["--dir", "/arena", "--dir", _LIBRARY, "--ro-bind", sandbox_init.__file__, _INIT]
    for package in (uno_engine, uno_sdk, sample_bots):
        folder = Path(str(package.__file__)).parent
        if not any(folder.is_relative_to(other) for other in visible):  # An editable install.
            arguments += ["--ro-bind", str(folder), f"{_LIBRARY}/{folder.name}"]
    return arguments


def _init(user: int, core: int, memory: int, relay: str, command: list[str]) -> list[str]:
    flags = ["-I", "-S"]
    if runs_our_sdk(command):
        flags, command = ["-P"], [sandbox_init.IN_THIS_PYTHON, command[-1]]
    read_only = ["--remount-ro", "/dev", "--remount-ro", "/"]
    limits = map(str, (user, core, memory))
    return [*read_only, sys.executable, *flags, _INIT, *limits, relay, *command]


def _show(path: Path) -> list[str]:
    # Made by --dir, the folders above it can be entered by any user.
    parents = [word for parent in reversed(path.parents[:-1]) for word in ("--dir", str(parent))]
    return [*parents, "--ro-bind-try", str(path), str(path)]


def _python_folders() -> set[Path]:
    user_site = [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    prefixes = {Path(folder) for folder in (sys.prefix, sys.base_prefix, *user_site)}
    return prefixes | _program_folders(sys.executable)


def _program_folders(program: str) -> set[Path]:
    """The installations that a program such as `node` or a venv's `python` belongs to.

    A bot.toml names the program, so this must not open up any folder that a bot asks for.
    """
    found = shutil.which(program) if "/" not in program or program.startswith("/") else None
    if found is None:
        return set()
    folders = set()
    trusted = {Path(folder) for folder in os.get_exec_path()} | {Path(sys.executable).parent}
    path = Path(found)
    in_venv = (path.parent.parent / "pyvenv.cfg").is_file()
    if path.parent in trusted or (in_venv and path.resolve().name.startswith("python")):
        for step in (path, path.resolve()):
            prefix = step.parent.parent
            whole = step.parent.name == "bin" and len(prefix.parts) > 1
            is_home = prefix in (Path.home(), Path.home() / ".local")
            folders.add(prefix if whole and not is_home else step)
    return folders
