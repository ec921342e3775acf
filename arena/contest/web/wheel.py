"""The wheels that a contest's site gives out, among which an entrant's pip picks the best.

Each has the server's own files and an entrant's dependencies. They differ only in their compiled
files, which come from a wheel in the contest's folder or from the server's own installation.
"""

from __future__ import annotations

import base64
import functools
import hashlib
import io
import re
import tomllib
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from typing import Any

from packaging.requirements import Requirement
from packaging.tags import parse_tag, sys_tags

from arena.packages import NOT_FOR_ENTRANTS
from arena.version import (
    RELEASE_RECORD,
    hashed_version_of,
    installed_files,
    project_folder,
    running_folders,
    running_version,
)

WHEELS_FOLDER = "wheels"
"""The subfolder of a contest in which the organiser may put wheels for other systems."""
_PURE_TAG = "py3-none-any"
_FILE_NAME = re.compile(r"uno_arena-.+-(\w+-\w+-[\w.]+)\.whl", re.ASCII)


@dataclass(frozen=True)
class Wheel:
    """A wheel of the running version, for the systems that its tag names."""

    tag: str
    compiled: Mapping[str, bytes]

    @property
    def name(self) -> str:
        return wheel_name(self.tag)

    @functools.cached_property
    def content(self) -> bytes:
        """The wheel's bytes. The same files always give the same bytes."""
        info = f"uno_arena-{wheel_version()}.dist-info"
        scripts = (f"{name} = {target}" for name, target in project()["scripts"].items())
        files = {
            **_own_files(),
            **self.compiled,
            f"{info}/METADATA": _metadata(),
            f"{info}/WHEEL": _lines(
                "Wheel-Version: 1.0",
                "Generator: uno-arena",
                f"Root-Is-Purelib: {'false' if self.compiled else 'true'}",
                *sorted(f"Tag: {tag}" for tag in parse_tag(self.tag)),
            ),
            f"{info}/entry_points.txt": _lines("[console_scripts]", *scripts),
            f"{info}/LICENSE": project_file("LICENSE").read_bytes(),
        }
        rows = (f"{name},sha256={_digest(data)},{len(data)}" for name, data in files.items())
        files[f"{info}/RECORD"] = _lines(*rows, f"{info}/RECORD,,")
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, data in files.items():
                member = zipfile.ZipInfo(name)
                member.external_attr = 0o100644 << 16
                archive.writestr(member, data, zipfile.ZIP_DEFLATED)
        return packed.getvalue()


def offered_wheels(contest: Path, warn: Callable[[str], None]) -> dict[str, Wheel]:
    """Return a contest's wheels by name. Call it at startup, before an upgrade changes files."""
    wheels = [*_own_wheels()]
    for path in sorted((contest / WHEELS_FOLDER).glob("uno_arena-*.whl")):
        if path.is_file():
            status = path.stat()
            if wheel := _organisers_wheel(path, (status.st_ctime_ns, status.st_size), warn):
                wheels.append(wheel)
    return {wheel.name: wheel for wheel in wheels}


@functools.cache
def wheel_version() -> str:
    """Return the version with its hash, even for a release.

    PyPI refuses such a version, so pip cannot take another package in place of the contest's.
    """
    return hashed_version_of(running_folders())


def wheel_name(tag: str = _PURE_TAG) -> str:
    return f"uno_arena-{wheel_version()}-{tag}.whl"


@functools.cache
def project() -> dict[str, Any]:
    """Return the `[project]` table of pyproject.toml."""
    return dict(tomllib.loads(project_file("pyproject.toml").read_text("utf-8"))["project"])


def project_file(name: str) -> Path:
    """Return a file of the project, such as `docs/rules.md`, wherever this installation has it."""
    return Path(project_folder(running_folders()["arena"]), name)


@functools.cache
def _own_files() -> dict[str, bytes]:
    return {name: Path(path).read_bytes() for name, path in installed_files(running_folders())}


@functools.cache
def _own_wheels() -> list[Wheel]:
    """Return the pure wheel, and one with this installation's compiled files if it has any."""
    _own_files(), project()  # They are read now, since an upgrade may replace them.
    compiled = {
        f"{package}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        for package, folder in running_folders().items()
        for path in sorted(Path(folder).rglob(f"*{EXTENSION_SUFFIXES[0]}"))
    }
    # A plain `linux` tag would also let pip install them where the C library is too old.
    tag = next((tag for tag in sys_tags() if not tag.platform.startswith("linux")), None)
    is_shareable = compiled and tag and tag.platform != "any"
    return [Wheel(_PURE_TAG, {}), *([Wheel(str(tag), compiled)] if is_shareable else [])]


@functools.lru_cache(maxsize=64)
def _organisers_wheel(path: Path, _state: object, warn: Callable[[str], None]) -> Wheel | None:
    """Return a wheel with the compiled files from `path`, or warn once and return None."""
    try:
        if not (named := _FILE_NAME.fullmatch(path.name)):
            raise ValueError("its name does not say which systems it is for")
        with zipfile.ZipFile(path) as archive:
            names = [name for name in archive.namelist() if not name.endswith("/")]
            files = {name: archive.read(name) for name in names if ".dist-info/" not in name}
        files.pop(RELEASE_RECORD, None)
        for name, data in _own_files().items():
            if name != RELEASE_RECORD and files.pop(name, None) != data:
                raise ValueError(f"it is not of the server's version, {running_version()}")
    except (OSError, ValueError, zipfile.BadZipFile, zlib.error) as error:
        warn(f"{path} is not given to entrants: {error}.")
        return None
    return Wheel(named[1], files)


def _metadata() -> bytes:
    declared = project()
    extras = declared["optional-dependencies"]
    needs = [
        one for one in declared["dependencies"] if Requirement(one).name not in NOT_FOR_ENTRANTS
    ]
    return _lines(
        "Metadata-Version: 2.1",
        f"Name: {declared['name']}",
        f"Version: {wheel_version()}",
        f"Summary: {declared['description']}",
        f"License: {declared['license']}",
        f"Requires-Python: {declared['requires-python']}",
        *(f"Requires-Dist: {needed}" for needed in needs),
        *(f"Provides-Extra: {extra}" for extra in extras),
        *(f'Requires-Dist: {n}; extra == "{extra}"' for extra in extras for n in extras[extra]),
    )


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
