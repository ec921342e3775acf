"""Sets up .venv, and runs the demo or the tests, on a system that has no make.

    py tasks.py demo
    py tasks.py test [PYTEST ARGUMENTS]

The engine is compiled if there is a C compiler. The tests are those that hold on every system.
"""

import runpy
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).parent
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
TESTS = ("tests/everywhere", "tests/released", "tests/engine", "tests/referee")


def run(program: str, *arguments: str) -> None:
    """Run one of the environment's programs, and stop here if it fails."""
    if status := subprocess.call([PROGRAMS / program, *arguments], cwd=ROOT):
        sys.exit(status)


def install(*arguments: str) -> None:
    run("python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments)


def is_installed() -> bool:
    """Return whether the environment has this very code, so that compiling again can be skipped."""
    versioning = runpy.run_path(str(ROOT / "arena/version.py"))
    version = versioning["version_of"](versioning["checkout_folders"](str(ROOT)))
    return any(VENV.glob(f"[Ll]ib/**/site-packages/uno_arena-{version}.dist-info"))


def main(task: str = "", *arguments: str) -> None:
    if task not in ("demo", "test"):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Python 3.11 or later is needed.")
    print("Setting up .venv. The first time, this takes a few minutes.", flush=True)
    if not (VENV / "pyvenv.cfg").exists():
        # On macOS a copy of uv's or mise's Python cannot find its library, but a link can.
        venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")
    if not is_installed():
        install("--no-compile", ".")
    if task == "demo":
        run("arena", "host", "expert", "greedy", "random")
    else:
        install("pip>=25.1")
        install("--no-compile", "--group", "test-everywhere")
        run("pytest", "--numprocesses", "auto", "--maxprocesses", "4", *(arguments or TESTS))


if __name__ == "__main__":
    main(*sys.argv[1:])
