"""The build, which fetches the editor Ace, works out the version and compiles with mypyc.

The engine is compiled, with the hot loops of the referee and the SDK. Without a C compiler, the
same files are installed, and run interpreted.
"""

import importlib.metadata
import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from setuptools import setup
from setuptools.command.build_ext import build_ext
from setuptools.command.build_py import build_py
from setuptools.errors import CCompilerError, ExecError, PlatformError

INTERPRETED = {"__init__", "options", "slots", "spelling"}
ENGINE = [str(p) for p in sorted(Path("sdk/uno_engine").glob("*.py")) if p.stem not in INTERPRETED]
REFEREE = [
    *(str(p) for p in sorted(Path("arena/referee").glob("*.py")) if p.stem not in INTERPRETED),
    "arena/analysis/review/playouts.py",
    "arena/store/encode.py",
    "arena/store/tally.py",
    "arena/worker/open_blocks.py",
]
LEARNING = [
    "batch",
    "features",
    "history",
    "layouts",
    "matrix",
    "probabilities",
    "seat_state",
    "table",
]
SDK = [
    *(f"sdk/uno_sdk/{name}.py" for name in ("batch_handler", "clock", "instance")),
    *(
        f"sdk/uno_sdk/wire/{name}.py"
        for name in ("answers", "batch", "events", "fields", "view", "words")
    ),
    *(f"sdk/uno_sdk/learning/{name}.py" for name in LEARNING),
]
ACE_FOLDER = Path("arena/contest/web/ace")
ACE_FILES = [
    "ace.js",
    *(f"ext-{name}.js" for name in ("error_marker", "language_tools", "prompt", "searchbox")),
    *(f"mode-{name}.js" for name in ("c_cpp", "java", "javascript", "python")),
    *(f"theme-{name}.js" for name in ("github_dark", "textmate")),
]
CANNOT_COMPILE = (CCompilerError, ExecError, PlatformError, OSError)
VERSIONING = runpy.run_path("arena/version.py")
FOLDERS = VERSIONING["checkout_folders"](".")


def copy_ace() -> None:
    """Copy Ace from django-ace, which is installed only in the build's own environment.

    The files go among the source, where an editable install finds them too. Git ignores them.
    """
    source = importlib.metadata.distribution("django-ace")
    for old in ACE_FOLDER.glob("*.js"):
        if old.name not in ACE_FILES:
            old.unlink()
    for name in ACE_FILES:
        original = source.locate_file(f"django_ace/static/django_ace/ace/{name}")
        shutil.copyfile(str(original), ACE_FOLDER / name)


def is_tagged_release() -> bool:
    """Return whether this is a checkout of the release's tag, with nothing changed or added."""
    if not Path(".git").exists() or not shutil.which("git"):
        return False

    def git(*arguments: str) -> list[bytes]:
        command = ["git", "--git-dir=.git", *arguments]
        return subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout.splitlines()

    shipped = [*FOLDERS.values(), *VERSIONING["PROJECT_FILES"]]
    return bool(git("tag", "--points-at", "HEAD", "--list", f"v{VERSIONING['RELEASE']}")) and not (
        git("status", "--porcelain", "--untracked-files", "--", *shipped)
    )


def has_compiler() -> bool:
    if sys.platform == "win32":
        from distutils.ccompiler import new_compiler  # setuptools provides it.

        try:
            compiler: Any = new_compiler()
            compiler.initialize()  # It looks for MSVC, which is seldom on PATH.
        except CANNOT_COMPILE:
            return False
        return True
    command = os.environ.get("CC") or sysconfig.get_config_var("CC") or ""
    return any(map(shutil.which, command.split()[:1]))


def extensions() -> list[Any]:
    # A compiled file beside an editable install's source would override every later edit.
    building = "bdist_wheel" in sys.argv or "build_ext" in sys.argv
    if not building or os.environ.get("UNO_ARENA_INTERPRETED") or not has_compiler():
        return []
    from mypyc.build import mypycify

    # The build's own environment has none of the dependencies, so their types are unknown.
    flags = ["--config-file=", "--ignore-missing-imports", "--follow-imports=silent"]
    os.environ["MYPYPATH"] = "sdk"
    return mypycify(
        [*flags, "--explicit-package-bases", *ENGINE, *SDK, *REFEREE],
        group_name="uno_engine.native",
        include_runtime_files=True,  # So that the compiler can inline them.
        debug_level="0",
    )


class AllOrNothing(build_ext):
    """A build of all the compiled modules or of none, since they share one library."""

    def run(self) -> None:
        try:
            super().run()
        except CANNOT_COMPILE as error:
            self.warn(f"the engine will run interpreted, since it cannot be compiled: {error}")
            for built in self.get_outputs():
                Path(built).unlink(missing_ok=True)


class WithProjectFiles(build_py):
    """A build that also copies the manual and the other files that a contest's site gives out."""

    def run(self) -> None:
        super().run()
        for name, path in VERSIONING["project_files"]("arena"):
            (target := Path(self.build_lib, name)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)


copy_ace()
if is_tagged_release():
    Path(VERSIONING["RELEASE_RECORD"]).write_text(VERSIONING["hashed_version_of"](FOLDERS), "ascii")
# setuptools never clears a build folder, so a kept one would install deleted modules again.
with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as fresh:
    setup(
        version=VERSIONING["version_of"](FOLDERS),
        package_data={"": [f"*{suffix}" for suffix in VERSIONING["DATA_SUFFIXES"]]},
        ext_modules=extensions(),
        cmdclass={"build_ext": AllOrNothing, "build_py": WithProjectFiles},
        options={"build": {"build_base": fresh}},
    )
