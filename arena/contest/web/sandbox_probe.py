"""A script that runs in the sandbox, and writes down what a bot finds there.

Its arguments are the file to write and the programs to look for. It imports nothing of the arena's.
"""

import contextlib
import importlib.metadata
import json
import platform
import re
import subprocess
import sys
from pathlib import Path


def packages() -> dict[str, str]:
    """Return each package's version, except editable installs, which the sandbox hides."""
    found: dict[str, str] = {}
    for package in importlib.metadata.distributions():
        origin = json.loads(package.read_text("direct_url.json") or "{}")
        if (name := package.name) and not origin.get("dir_info", {}).get("editable"):
            found.setdefault(name, package.version)
    found.pop("uno-arena", None)
    return dict(sorted(found.items(), key=lambda item: item[0].lower()))


def version_of(program: str) -> str | None:
    """Return a program's version, or None if it does not run here."""
    with contextlib.suppress(OSError, subprocess.SubprocessError):
        command = [program, "version" if program == "go" else "--version"]
        said = subprocess.check_output(command, stderr=subprocess.DEVNULL)
        number = re.search(rb"\d+(\.\d+)+|\d+", said)
        return number[0].decode() if number else ""
    return None


def main() -> None:
    versions = {program: version_of(program) for program in sys.argv[2:]}
    programs = {name: version for name, version in versions.items() if version is not None}
    found = {"python": platform.python_version(), "packages": packages(), "programs": programs}
    Path(sys.argv[1]).write_text(json.dumps(found), encoding="utf-8")


if __name__ == "__main__":
    main()
