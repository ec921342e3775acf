"""This module unpacks an untrusted zip, within limits on its size and its paths."""

from __future__ import annotations

import bz2
import contextlib
import copy
import lzma
import os
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import IO

from arena import system
from arena.bots.submissions.limited import call_limited
from arena.errors import InputError, is_out_of_room
from arena.text.files import decode

MAX_DEPTH = 20
MAX_PATH_BYTES = 1000
"""This is far below the system's limit, so that a bot can be copied into any folder."""
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OverflowError)
_CHUNK = 1 << 16
_UTF_8_FLAG = 0x800
_NAME_CODE_PAGES = ("cp437", "cp850", "cp852", "cp866", "cp932", "gb18030", "cp949")
"""Those in which Windows commonly writes the names in a zip."""
PROGRAM_STARTS = (b"#!", b"\x7fELF")


@dataclass
class UnpackBudget:
    """A budget limits the bytes and files that are unpacked, over any number of archives."""

    mebibytes: int = 256
    files: int = 10_000
    used_bytes: int = 0
    used_files: int = 0
    used_folders: int = 0

    @property
    def seconds(self) -> int:
        """The processor time that reading this much may take."""
        return 10 + self.mebibytes // 16

    def take(self, size: int, files: int) -> None:
        self.used_bytes += size
        self.used_files += files
        if self.used_bytes > self.mebibytes << 20:
            raise InputError(f"unpacked, it is over the limit of {self.mebibytes:,} MiB.")
        if self.used_files > self.files:
            raise InputError(f"it is over the limit of {self.files:,} files.")

    def take_folders(self, files: list[PurePosixPath]) -> None:
        """Count the folders that hold these files: each takes room on a disk, though no bytes."""
        folders: set[tuple[str, ...]] = set()
        for file in files:
            folders.update(file.parts[:depth] for depth in range(1, len(file.parts)))
            if self.used_folders + len(folders) > self.files:
                raise InputError(f"it is over the limit of {self.files:,} folders.")
        self.used_folders += len(folders)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def has_member(archive: Path, endings: tuple[str, ...]) -> bool:
    """Return whether a zip lists a name with one of these endings. A damaged one lists none."""
    try:
        with zipfile.ZipFile(archive) as opened:
            return any(name.lower().endswith(endings) for name in opened.namelist())
    except (*_DAMAGE, NotImplementedError):
        return False


def unpack(archive: Path, target: Path, budget: UnpackBudget) -> str:
    """Run `unpack_here` in a child process with limits on time and memory. Raises InputError."""
    guess, used = call_limited(budget.seconds, _unpack_and_count, archive, target, budget)
    vars(budget).update(vars(used))
    return guess


def _unpack_and_count(
    archive: Path, target: Path, budget: UnpackBudget
) -> tuple[str, UnpackBudget]:
    return unpack_here(archive, target, budget), budget


def unpack_here(archive: Path, target: Path, budget: UnpackBudget) -> str:
    """Unpack a zip in this process, once all of it is known to fit. Links become plain files.

    Returns a sentence for the user if the code page of its names was guessed, and else "".
    """
    try:
        UnpackBudget(budget.mebibytes).take(size := archive.stat().st_size, 0)
        with zipfile.ZipFile(archive) as opened:
            code_page = _decode_names(opened.infolist())
            members = [m for m in opened.infolist() if not m.filename.endswith(("/", "\\"))]
            budget.take(sum(member.file_size for member in members), len(members))
            if sum(member.compress_size for member in members) > size:
                raise zipfile.BadZipFile  # Members overlap, so one stretch could be read for each.
            places = [_place_of(member) for member in members]
            budget.take_folders(places)
            target.mkdir(parents=True, exist_ok=True)
            checksums: dict[tuple[int, int], int] = {}
            for member, place in zip(members, places, strict=True):
                _extract(opened, member, target / place)
                # By the file and not by its name: on Windows and macOS, Bot.py is bot.py.
                found = (target / place).stat()
                if checksums.setdefault((found.st_dev, found.st_ino), member.CRC) != member.CRC:
                    raise InputError(f"the zip has two different files called {place}. Keep one.")
    except _DAMAGE:
        raise InputError("it is not a zip, or is damaged. Pack it again.") from None
    except NotImplementedError:
        raise InputError("the zip uses a rare method. Pack it with plain deflate.") from None
    except OSError as error:
        if is_out_of_room(error):
            raise
        raise InputError(f"the zip cannot be unpacked: {error.strerror or error}.") from None
    return code_page and f"the names in {archive.name} were read as {code_page}, which is a guess"


def _decode_names(members: list[zipfile.ZipInfo]) -> str:
    """Correct the names that are not marked as UTF-8, and return their code page if guessed."""
    unmarked = [
        member
        for member in members
        if not (member.flag_bits & _UTF_8_FLAG or member.filename.isascii())
        and member.filename == member.orig_filename  # Or an extra field has corrected it.
    ]
    if not unmarked:
        return ""
    raw = b"\n".join(member.filename.encode("cp437") for member in unmarked)
    text, code_page = decode(raw, _NAME_CODE_PAGES)
    # A Mac stores a letter and its accent apart, and lets programs name them as one.
    for member, name in zip(unmarked, text.split("\n"), strict=True):
        member.filename = unicodedata.normalize("NFC", name[: 2 * MAX_PATH_BYTES])
    return code_page


def _place_of(member: zipfile.ZipInfo) -> PurePosixPath:
    place = PurePosixPath(member.filename.replace("\\", "/"))
    if member.flag_bits & 1:
        raise InputError("the zip has a password. Pack it again without one.")
    if PureWindowsPath(place).root or ".." in place.parts or not place.parts:
        raise InputError("the zip has a path that leads outside its folder.")
    if len(place.parts) > MAX_DEPTH:
        raise InputError(f"the zip has folders over the limit of {MAX_DEPTH} deep.")
    if len(os.fsencode(place)) > MAX_PATH_BYTES:
        raise InputError(f"the zip has a path over the limit of {MAX_PATH_BYTES:,} bytes.")
    return PurePosixPath(*map(system.allowed_name, place.parts))


def _extract(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with place.open("w+b") as file:
        file.writelines(_content(archive, member))
        file.seek(0)
        # A zip from Windows has no modes.
        runs = member.external_attr >> 16 & 0o100 or file.read(4).startswith(PROGRAM_STARTS)
    place.chmod(0o755 if runs else 0o644)
    with contextlib.suppress(OverflowError, OSError):
        os.utime(place, (time.time(), time.mktime((*member.date_time, 0, 0, -1))))


def _content(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Yield a member piece by piece, and no more of it than its stated size."""
    if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with archive.open(member) as packed:
            yield from iter(lambda: packed.read(_CHUNK), b"")
        return
    # With the other methods zipfile expands all that it has read at once, however large that is.
    raw = copy.copy(member)
    raw.compress_type, raw.file_size = zipfile.ZIP_STORED, member.compress_size
    del raw.CRC
    with archive.open(raw) as packed:
        expander, left, checksum = _decompressor(member, packed), member.file_size, 0
        while left:
            starved = expander.needs_input
            data = packed.read(_CHUNK) if starved else b""
            piece = expander.decompress(data, min(left, _CHUNK))
            if starved and not (data or piece):
                raise EOFError
            left, checksum = left - len(piece), zlib.crc32(piece, checksum)
            yield piece
    if checksum != member.CRC:
        raise zipfile.BadZipFile


def _decompressor(
    member: zipfile.ZipInfo, packed: IO[bytes]
) -> bz2.BZ2Decompressor | lzma.LZMADecompressor:
    if member.compress_type == zipfile.ZIP_BZIP2:
        return bz2.BZ2Decompressor()
    if member.compress_type != zipfile.ZIP_LZMA:
        raise NotImplementedError
    # A zip's header has four bytes of its own, then a .lzma file's options and dictionary size.
    header = packed.read(9)
    dictionary = min(int.from_bytes(header[5:], "little"), member.file_size)
    expander = lzma.LZMADecompressor(lzma.FORMAT_ALONE)
    expander.decompress(header[4:5] + dictionary.to_bytes(4, "little") + b"\xff" * 8)
    return expander
