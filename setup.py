"""Compiles the engine, and the hot loops of the referee and the SDK, with mypyc.

Without a C compiler, and on Windows, the same files are installed, and run interpreted.
"""

import os
import runpy
import shutil
import sys
import sysconfig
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
    *(f"sdk/uno_sdk/{name}.py" for name in ("batch_handler", "instance")),
    *(
        f"sdk/uno_sdk/wire/{name}.py"
        for name in ("answers", "batch", "events", "fields", "view", "words")
    ),
    *(f"sdk/uno_sdk/learning/{name}.py" for name in LEARNING),
]


def has_compiler() -> bool:
    command = os.environ.get("CC") or sysconfig.get_config_var("CC") or ""
    return sys.platform != "win32" and any(map(shutil.which, command.split()[:1]))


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
    """The modules share one library, so some of them without the rest would not import."""

    def run(self) -> None:
        try:
            super().run()
        except (CCompilerError, ExecError, PlatformError, OSError) as error:
            self.warn(f"the engine will run interpreted, since it cannot be compiled: {error}")
            for built in self.get_outputs():
                Path(built).unlink(missing_ok=True)


class WithProjectFiles(build_py):
    """The package also gets the manual and the other files that a contest's site gives out."""

    def run(self) -> None:
        super().run()
        copy = Path(self.build_lib, VERSIONING["PROJECT_COPY"])
        shutil.rmtree(copy, ignore_errors=True)  # An earlier build's page may since have gone.
        for name, path in VERSIONING["project_files"]("arena"):
            (target := Path(self.build_lib, name)).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, target)


VERSIONING = runpy.run_path("arena/version.py")
FOLDERS = {name: name if Path(name).is_dir() else f"sdk/{name}" for name in VERSIONING["PACKAGES"]}
setup(
    version=VERSIONING["version_of"](FOLDERS),
    package_data={"": [f"*{suffix}" for suffix in VERSIONING["DATA_SUFFIXES"]]},
    ext_modules=extensions(),
    cmdclass={"build_ext": AllOrNothing, "build_py": WithProjectFiles},
)
