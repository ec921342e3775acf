"""A check that this Python has a whole uno-arena, with the engine that is named.

python .ci/check_install.py compiled|interpreted
"""

import importlib.metadata
import importlib.resources
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from arena import version

COMMANDS = [
    "new mybot",
    "host mybot.py expert --matches 2 --listen 127.0.0.1:0 --out run",
    "host master random --matches 2 --single-round",
    "verify run",
    "replay run --html match.html",
]


def main(engine: str) -> None:
    for file in ("project/docs/writing-a-bot.md", "contest/web/ace/ace.js"):
        assert importlib.resources.files("arena").joinpath(file).is_file(), file
    # The files are whole if they have the hash that the build gave them.
    versions = version.running_version(), version.hashed_version_of(version.running_folders())
    assert importlib.metadata.version("uno-arena") in versions
    arena = Path(sysconfig.get_path("scripts"), "arena")
    said = subprocess.check_output([arena, "--version"], text=True).strip()
    assert said == f"uno-arena {versions[0]} ({engine} engine)", said
    with tempfile.TemporaryDirectory() as folder:
        for command in COMMANDS:
            subprocess.run([arena, *command.split()], cwd=folder, check=True)
    print(f"{said} works.")


if __name__ == "__main__":
    main(*sys.argv[1:])
