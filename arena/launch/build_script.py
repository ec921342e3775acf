"""A script that builds a bot in the current folder, and packs that folder as a zip.

Usage: python build_script.py SOURCE COMMAND [ZIP]

Without ZIP it sends the zip through the local socket, which is the only way out of the sandbox. It
imports nothing from `arena`, because the sandbox does not have that package.
"""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path


def main(source: str, command: str, archive: str = "") -> int:
    target = archive or int(os.environ.pop("ARENA_DIRECT_LINE"))
    for file in filter(Path.is_file, Path(source).rglob("*")):
        (copy := file.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, copy)
    if status := subprocess.call(command, shell=True):
        return status if status > 0 else 128 - status
    if sys.platform != "win32" and isinstance(target, int):
        os.set_blocking(target, True)
    with (
        open(target, "wb") as stream,  # noqa: PTH123
        zipfile.ZipFile(stream, "w", strict_timestamps=False) as sent,
    ):
        for file in filter(Path.is_file, Path().rglob("*")):
            sent.write(file)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
