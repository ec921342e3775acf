"""The likely causes when a bot that worked for its author fails in the arena."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

from arena.bots.snapshot import files_of, name_within
from arena.bots.spec import BotSpec
from arena.bots.submissions.entry_point import start_of

_MISSING_FILE = re.compile(
    r"""No such file or directory: b?['"](.{1,300})['"]$"""
    r"""|^FileNotFoundError: (.{1,300}) not found""",
    re.MULTILINE,
)
_MISSING_MODULE = re.compile(r"^ModuleNotFoundError: No module named '([\w.]+)'", re.MULTILINE)
_JAVA_PACKAGE = re.compile(r"NoClassDefFoundError: \S+ \(wrong name: ")
_PACKAGES = {
    "sklearn": "scikit-learn",
    "cv2": "opencv-python",
    "PIL": "pillow",
    "yaml": "PyYAML",
    "skimage": "scikit-image",
    "bs4": "beautifulsoup4",
    "dateutil": "python-dateutil",
}
_ON_WINDOWS = sys.platform == "win32"
_WINDOWS_MODULES = re.compile(r"msvcrt|winreg|winsound|_winapi|pywintypes|pythoncom|win32\w+")
_QUOTED = re.compile(rb"""["']([^"'\n\0]{1,200})["']""")
_LONE_FILE = (
    "A lone file is copied only with the modules that it imports. Put it in a folder, as bot.py, "
    "with its other files, and submit that folder."
)


def explain(reason: str, bot: BotSpec) -> str:
    """Return the reason why a bot failed, followed by the likely cause if one is recognised."""
    cause = _missing_module(reason, bot) or _missing_file(reason, bot) or _encoding(reason)
    cause = cause or _java_package(reason) or ("" if _ON_WINDOWS else _script(bot))
    return f"{reason}\n{cause}" if cause else reason


def file_stamps(bot: BotSpec) -> dict[str, int]:
    """Return the modification time of the bot's files, and of the data files that it mentions."""
    files = [Path(bot.folder, name) for name in (*_names(bot), *_left_behind(bot))]
    return {name_within(bot.folder, f): f.stat().st_mtime_ns for f in files if f.exists()}


def warnings_about(bot: BotSpec, before: dict[str, int]) -> Iterator[str]:
    """Yield warnings about what worked in a check but will fail once the bot is submitted.

    `before` is the result of `file_stamps` from before the check.
    """
    written = [name for name, time in file_stamps(bot).items() if before.get(name) != time]
    if needed := [name for name in _left_behind(bot) if name in before and name not in written]:
        yield f"{bot.name} names {', '.join(needed[:5])}, beside it. {_LONE_FILE}"
    if written:
        yield (
            f"{bot.name} wrote {', '.join(written[:5])}. In the sandbox each of its processes "
            "writes to a private copy of its folder, which is gone when the process ends."
        )


def _left_behind(bot: BotSpec) -> list[str]:
    """Return the data files that a single-file bot mentions, but that its copy would lack."""
    if bot.kind not in ("file", "script"):
        return []
    own = files_of(bot)
    texts = {
        text for f in own if f.suffix.lower() == ".py" for text in _QUOTED.findall(start_of(f))
    }
    names = {os.path.normpath(text.decode(errors="surrogateescape")) for text in texts}
    return sorted(
        name
        for name in names
        if not (name.startswith(".") or Path(name).anchor)
        and os.path.exists(path := Path(bot.folder, name))  # noqa: PTH110
        and not any(file.is_relative_to(path) for file in own)
    )


def _missing_module(reason: str, bot: BotSpec) -> str:
    if not (found := _MISSING_MODULE.search(reason)):
        return ""
    name = found[1]
    if _WINDOWS_MODULES.fullmatch(name) and not _ON_WINDOWS:
        return f"{name} exists only on Windows, so no package can be added for it here."
    if name in ("google", "google.colab") and _mentions(bot, b"google.colab"):
        return "google.colab exists only in Colab. Remove it, and submit the files that it fetched."
    path = name.replace(".", "/")
    if other := _in_other_case(bot, path) or _in_other_case(bot, f"{path}.py"):
        return f"It has {other}. Capitals count in the name of a module."
    if not _ON_WINDOWS and any(
        Path(file).name.startswith(f"{name}.") and file.endswith(".pyd") for file in _names(bot)
    ):
        return f"Its {name} is compiled for Windows, and cannot be loaded here."
    top = name.partition(".")[0]
    return _drive(bot) or (
        "(Unless that is a file of its own, the organiser must add the package "
        f"{_PACKAGES.get(top, top)}. The arena installs nothing.)"
    )


def _java_package(reason: str) -> str:
    if not _JAVA_PACKAGE.search(reason):
        return ""
    return "Its class is in a package. Remove the `package` line, or run it by its full name."


def _missing_file(reason: str, bot: BotSpec) -> str:
    if not (found := _MISSING_FILE.search(reason)):
        return ""
    written = (found[1] or found[2]).replace("\\\\", "\\")
    home = Path(bot.folder).as_posix()
    path = written.replace("\\", "/").removeprefix(f"{home}/").removeprefix("/bot/")
    if drive := _drive(bot):
        return drive
    if PureWindowsPath(path).drive or path.startswith(("/Users/", "/home/", "/content/")):
        return "That path is on its author's machine. Submit the file too, and open it by its name."
    if bot.kind in ("file", "script"):
        return _LONE_FILE
    if "\\" in written and not _ON_WINDOWS:
        return "Write that path with /, since \\ separates folders only on Windows."
    if other := _in_other_case(bot, path.removeprefix("./")):
        return f"It has {other}. Capitals count here, though not on Windows or a Mac."
    if bot.file and all(name.endswith(".py") for name in _names(bot)):
        return "It came without that file. Submit its whole folder, with the files that it opens."
    return ""


def _drive(bot: BotSpec) -> str:
    if not _mentions(bot, b"drive.mount("):
        return ""
    return "Google Drive cannot be mounted outside Colab. Submit those files with the notebook."


def _encoding(reason: str) -> str:
    if "UnicodeDecodeError: 'charmap'" in reason and _ON_WINDOWS:
        return 'Text is not UTF-8 on Windows unless you say so. Give open() encoding="utf-8".'
    if "UnicodeDecodeError: 'utf-8'" not in reason or _ON_WINDOWS:
        return ""
    return "Text is UTF-8 here, unlike on Windows. Save the file so, or give open() its encoding."


def _script(bot: BotSpec) -> str:
    """Return the problem with a program or script that was made for Windows, if there is one."""
    for word in bot.command:
        start = start_of(Path(bot.folder, word))
        if start.startswith(b"MZ"):
            return f"{word} is a Windows program. Give a command, and a build, for Linux."
        is_script = word.endswith(".sh") or (word == bot.command[0] and start.startswith(b"#!"))
        if is_script and start.partition(b"\n")[0].endswith(b"\r"):
            return f"{word} has Windows line endings, which a shell cannot read. Save it with LF."
    return ""


def _names(bot: BotSpec) -> list[str]:
    return [name_within(bot.folder, file) for file in files_of(bot)]


def _in_other_case(bot: BotSpec, path: str) -> str:
    """Return the bot's file or folder whose name differs from `path` only in case."""

    def paths() -> Iterator[str]:
        for name in _names(bot):
            yield from (name, *map(str, Path(name).parents))

    return next((own for own in paths() if own != path and own.lower() == path.lower()), "")


def _mentions(bot: BotSpec, text: bytes) -> bool:
    return bool(bot.file) and text in start_of(bot.path)
