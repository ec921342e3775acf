"""The unpacking of untrusted zips, within limits on their size and their paths."""

from __future__ import annotations

import contextlib
import io
import lzma
import os
import shutil
import time
import unicodedata
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath, PureWindowsPath

from arena import system
from arena.bots.submissions.limited import call_limited
from arena.errors import InputError, is_out_of_room
from arena.text.files import decode

MAX_DEPTH = 20
MAX_PATH_BYTES = 1000
"""The longest path in a zip. It is well under the system's limit, to allow for a parent path."""
_DAMAGE = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, ValueError, OverflowError)
_UTF_8_FLAG = 0x800
_NAME_CODE_PAGES = ("cp437", "cp850", "cp852", "cp866", "cp932", "gb18030", "cp949")
"""The code pages in which Windows commonly writes the names in a zip."""
PROGRAM_STARTS = (b"#!", b"\x7fELF")


@dataclass
class UnpackBudget:
    """The limits on unpacked bytes and files, which several archives may share."""

    mebibytes: int = 256
    files: int = 10_000
    used_bytes: int = 0
    used_files: int = 0
    used_folders: int = 0

    @property
    def seconds(self) -> int:
        """The CPU time that unpacking this much may take."""
        return 10 + self.mebibytes // 16

    def take(self, size: int, files: int) -> None:
        self.used_bytes += size
        self.used_files += files
        if self.used_bytes > self.mebibytes << 20:
            raise InputError(f"unpacked, it is over the limit of {self.mebibytes:,} MiB.")
        if self.used_files > self.files:
            raise InputError(f"it is over the limit of {self.files:,} files.")

    def take_folders(self, files: list[PurePosixPath]) -> None:
        """Charge for the folders that hold these files, since each one takes disk space too."""
        folders: set[tuple[str, ...]] = set()
        for file in files:
            folders.update(file.parts[:depth] for depth in range(1, len(file.parts)))
            if self.used_folders + len(folders) > self.files:
                raise InputError(f"it is over the limit of {self.files:,} folders.")
        self.used_folders += len(folders)


def is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip" and path.is_file()


def zipped(files: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def has_member(archive: Path, endings: tuple[str, ...]) -> bool:
    """Return whether a zip lists a name with one of these endings. A damaged one lists none."""
    try:
        with zipfile.ZipFile(archive) as opened:
            return any(name.lower().endswith(endings) for name in opened.namelist())
    except (*_DAMAGE, NotImplementedError):
        return False


def unpack(archive: Path, target: Path, budget: UnpackBudget) -> str:
    """Run `unpack_here` in a child process with limits on time and memory. Raises InputError."""
    return call_limited(budget.seconds, unpack_here, archive, target, budget)


def unpack_here(archive: Path, target: Path, budget: UnpackBudget) -> str:
    """Unpack a zip in this process, after checking that it fits. Links become plain files.

    Return a note for the user if the encoding of its names was guessed, and otherwise "".
    """
    try:
        UnpackBudget(budget.mebibytes).take(size := archive.stat().st_size, 0)
        with zipfile.ZipFile(archive) as opened:
            code_page = _decode_names(opened.infolist())
            members = [m for m in opened.infolist() if not m.filename.endswith(("/", "\\"))]
            budget.take(sum(member.file_size for member in members), len(members))
            if sum(member.compress_size for member in members) > size:
                # The members overlap, so the same bytes could be decompressed many times.
                raise zipfile.BadZipFile
            places = [_place_of(member) for member in members]
            budget.take_folders(places)
            target.mkdir(parents=True, exist_ok=True)
            checksums: dict[tuple[int, int], int] = {}
            for member, place in zip(members, places, strict=True):
                _extract(opened, member, target / place)
                # Files are compared by inode, because Bot.py is bot.py on Windows and macOS.
                found = (target / place).stat()
                if checksums.setdefault((found.st_dev, found.st_ino), member.CRC) != member.CRC:
                    raise InputError(f"the zip has two different files called {place}. Keep one.")
    except _DAMAGE:
        raise InputError("it is not a zip, or is damaged. Pack it again.") from None
    except NotImplementedError:
        raise InputError("the zip's compression is not supported. Pack it with deflate.") from None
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
        and member.filename == member.orig_filename  # Otherwise an extra field gave the name.
    ]
    if not unmarked:
        return ""
    raw = b"\n".join(member.filename.encode("cp437") for member in unmarked)
    text, code_page = decode(raw, _NAME_CODE_PAGES)
    # macOS stores a letter and its accent separately, but programs open the combined form.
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
    with archive.open(member) as packed, place.open("w+b") as file:
        try:
            shutil.copyfileobj(packed, file, 4096)
        except MemoryError:  # With bzip2 or LZMA, zipfile expands all that it has read at once.
            raise InputError("the zip needs too much memory. Pack it with plain deflate.") from None
        file.seek(0)
        # A zip from Windows has no file modes, so a program is also recognised by its content.
        runs = member.external_attr >> 16 & 0o100 or file.read(4).startswith(PROGRAM_STARTS)
    place.chmod(0o755 if runs else 0o644)
    with contextlib.suppress(OverflowError, OSError):
        os.utime(place, (time.time(), time.mktime((*member.date_time, 0, 0, -1))))
