"""Unpacking a zip that a stranger made."""

from __future__ import annotations

import contextlib
import lzma
import os
import shutil
import time
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from arena.errors import InputError, is_out_of_room

MAX_DEPTH = 20
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, UnicodeError)
_PROGRAM_STARTS = (b"#!", b"\x7fELF")


@dataclass
class Allowance:
    """What may be unpacked, over any number of archives."""

    mebibytes: int = 256
    files: int = 10_000
    used_bytes: int = 0
    used_files: int = 0

    def take(self, size: int, files: int) -> None:
        self.used_bytes += size
        self.used_files += files
        if self.used_bytes > self.mebibytes << 20:
            raise InputError(f"unpacked, it is over the limit of {self.mebibytes:,} MiB.")
        if self.used_files > self.files:
            raise InputError(f"it is over the limit of {self.files:,} files.")


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def unpack(archive: Path, target: Path, allowance: Allowance) -> None:
    """Nothing is written until all is known to fit. A link becomes a plain file."""
    try:
        Allowance(allowance.mebibytes).take(archive.stat().st_size, 0)
        with zipfile.ZipFile(archive) as opened:
            members = [m for m in opened.infolist() if not m.filename.endswith(("/", "\\"))]
            # zipfile reads no more of a member than its stated size.
            allowance.take(sum(member.file_size for member in members), len(members))
            places = [target / _place_of(member) for member in members]
            target.mkdir(parents=True, exist_ok=True)
            for member, place in zip(members, places, strict=True):
                _extract(opened, member, place)
    except _DAMAGE:
        raise InputError("it is not a zip, or is damaged. Pack it again.") from None
    except NotImplementedError:
        raise InputError("the zip uses a rare method. Pack it with plain deflate.") from None
    except OSError as error:
        if is_out_of_room(error):
            raise
        raise InputError(f"the zip cannot be unpacked: {error.strerror or error}.") from None


def _place_of(member: zipfile.ZipInfo) -> PurePosixPath:
    place = PurePosixPath(member.filename.replace("\\", "/"))
    if member.flag_bits & 1:
        raise InputError("the zip has a password. Pack it again without one.")
    if PureWindowsPath(place).root or ".." in place.parts or not place.parts:
        raise InputError("the zip has a path that leads outside its folder.")
    if len(place.parts) > MAX_DEPTH:
        raise InputError(f"the zip has folders over the limit of {MAX_DEPTH} deep.")
    return place


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with archive.open(member) as packed, place.open("w+b") as file:
        shutil.copyfileobj(packed, file)
        file.seek(0)
        # A zip from Windows has no modes.
        runs = member.external_attr >> 16 & 0o100 or file.read(4).startswith(_PROGRAM_STARTS)
    place.chmod(0o755 if runs else 0o644)
    with contextlib.suppress(OverflowError):
        os.utime(place, (time.time(), time.mktime((*member.date_time, 0, 0, -1))))
