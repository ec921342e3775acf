"""Makes a pure-Python wheel of the running version, from its installed files."""

from __future__ import annotations

import base64
import functools
import hashlib
import io
import tomllib
import zipfile
from pathlib import Path
from typing import Any

from arena.version import (
    installed_files,
    project_folder,
    running_folders,
    running_version,
)

_TAG = "py3-none-any"


def wheel_name() -> str:
    return f"uno_arena-{running_version()}-{_TAG}.whl"


@functools.cache
def project() -> dict[str, Any]:
    """Return the `[project]` table of pyproject.toml."""
    return dict(tomllib.loads(project_file("pyproject.toml").read_text("utf-8"))["project"])


def project_file(name: str) -> Path:
    """Return a file of the project, such as `docs/rules.md`, wherever this installation has it."""
    return Path(project_folder(running_folders()["arena"]), name)


@functools.cache
def read_wheel_files() -> dict[str, bytes]:
    """Return the wheel's files. A server reads them as it starts, before any upgrade."""
    version = running_version()
    files = {name: Path(path).read_bytes() for name, path in installed_files(running_folders())}
    info = f"uno_arena-{version}.dist-info"
    scripts = (f"{name} = {target}" for name, target in project()["scripts"].items())
    files |= {
        f"{info}/METADATA": _metadata(version),
        f"{info}/WHEEL": _lines(
            "Wheel-Version: 1.0", "Generator: uno-arena", "Root-Is-Purelib: true", f"Tag: {_TAG}"
        ),
        f"{info}/entry_points.txt": _lines("[console_scripts]", *scripts),
        f"{info}/LICENSE": project_file("LICENSE").read_bytes(),
    }
    rows = (f"{name},sha256={_digest(data)},{len(data)}" for name, data in files.items())
    files[f"{info}/RECORD"] = _lines(*rows, f"{info}/RECORD,,")
    return files


@functools.cache
def make_wheel() -> bytes:
    """Return the wheel. The same version always gives the same files."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, data in read_wheel_files().items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o100644 << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _metadata(version: str) -> bytes:
    declared = project()
    extras = declared["optional-dependencies"]
    return _lines(
        "Metadata-Version: 2.1",
        f"Name: {declared['name']}",
        f"Version: {version}",
        f"Summary: {declared['description']}",
        f"License: {declared['license']}",
        f"Requires-Python: {declared['requires-python']}",
        *(f"Requires-Dist: {needed}" for needed in declared["dependencies"]),
        *(f"Provides-Extra: {extra}" for extra in extras),
        *(f'Requires-Dist: {n}; extra == "{extra}"' for extra in extras for n in extras[extra]),
    )


def _lines(*lines: str) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
