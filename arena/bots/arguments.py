"""From BOT arguments, `--param` and `--entries` to bots."""

from __future__ import annotations

import json
import shlex
import shutil
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

import sample_bots
from arena.bots.revisions import checked_out
from arena.bots.snapshot import with_digest
from arena.bots.spec import BotSpec
from arena.errors import InputError
from arena.text.toml_file import read_toml
from uno_engine.spelling import unknown

MAX_NAME = 60
SAMPLES = {
    file.stem: file
    for file in sorted(Path(sample_bots.__file__).parent.glob("*.py"))
    if not file.name.startswith("_")
}
_BOT_TOML_KEYS = ("name", "command", "file", "python", "params")
_JOINERS = "\u200c\u200d"
"""They print nothing, but Persian and Indic names and some emoji need them."""
_HOW_TO_ENTER = {
    ".zip": " Unpack it.",
    ".ipynb": " Export the notebook as a .py file.",
    ".txt": " Rename it to end in .py.",
}
_NOT_ENTRIES = ("__pycache__", "__macosx", "__init__.py", "thumbs.db", "desktop.ini")


def read_bots(arguments: Sequence[str], params: Sequence[str] = ()) -> list[BotSpec]:
    """The bots that these arguments name, each with its own name and its parameters."""
    return read_field(arguments, None, params)[0]


def read_field(
    arguments: Sequence[str], entries: Path | None, params: Sequence[str]
) -> tuple[list[BotSpec], dict[str, str]]:
    """The bots named, then those among the entries; and by name, why other entries are no bots."""
    if not arguments and entries is None:
        raise InputError("give some bots, or a folder of them with --entries DIR.")
    entered, broken = ([], {}) if entries is None else _read_entries(entries)
    bots = _with_unique_names([*map(_read_bot, arguments), *entered])
    return [with_digest(bot) for bot in _with_params(bots, params)], broken


def _read_bot(argument: str) -> BotSpec:
    """One BOT or NAME=BOT."""
    name, source = _split_name(argument)
    if source.startswith("cmd:"):
        words = _split_command(source[4:], "cmd:")
        _check_program(words[0], Path.cwd())
        files = [word for word in words if "." in Path(word).name and Path(word).is_file()]
        default = Path(files[-1] if files else words[0]).stem
        bot = BotSpec(_tidy(default), "command", source, str(Path.cwd()), command=words)
    elif source.startswith("remote:"):
        bot = BotSpec(_checked(source[7:]), "remote", source)
    elif source.startswith("git:"):
        bot = _read_revision(source)
    elif source in SAMPLES:
        file = SAMPLES[source]
        bot = BotSpec(source, "file", source, str(file.parent), file.name)
    else:
        bot = _read_path(source)
    return replace(bot, name=_checked(name)) if name is not None else bot


def _read_revision(source: str) -> BotSpec:
    revision, _, path = source[4:].partition(":")
    if not (revision and path):
        raise InputError(f"{source} should be git:REV:PATH, such as git:HEAD~1:mybot.py.")
    bot = _read_path(str(place := checked_out(revision, path)))
    own = (
        Path(path).resolve().name if bot.name == _tidy(place.name) and place.is_dir() else bot.name
    )
    return replace(bot, name=_tidy(f"{own}@{revision}"), argument=source)


def _read_entries(folder: Path) -> tuple[list[BotSpec], dict[str, str]]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read the entries in {folder}: {error.strerror}.") from None
    bots, broken = [], {}
    for path in paths:
        litter = path.name.startswith(".") or path.name.lower() in _NOT_ENTRIES
        if litter or _exists(str(path / "run.json")):
            continue
        try:
            if path.is_symlink():
                raise InputError("it is a link, which could lead outside the entries.")
            bot = _read_entry(path)
            # The name on the file is the one that the host gave, or can check.
            bot = replace(bot, name=_tidy(path.name if path.is_dir() else path.stem))
            bots.append(with_digest(bot))
        except InputError as error:
            # The reason is shown to a whole class, so it leaves out where the entries are.
            broken[_tidy(path.name)] = str(error).replace(str(path.resolve()), path.name)
    if not bots and not broken:
        raise InputError(f"{folder} has no entries. Each is a .py file or a folder.")
    return bots, broken


def _read_entry(path: Path) -> BotSpec:
    if not path.is_dir() and path.suffix.lower() != ".py":
        advice = _HOW_TO_ENTER.get(path.suffix.lower(), "")
        raise InputError(f"it is not a .py file or a folder.{advice}")
    bot = _read_path(str(path.resolve()))
    return replace(bot, kind="script" if bot.kind == "file" else bot.kind, argument=str(path))


def _split_name(argument: str) -> tuple[str | None, str]:
    # From the right, so that a name may have "=" in it; a path that exists keeps its own.
    if not _exists(argument):
        head = argument.split(":")[0].split("/")[0]
        for place in range(len(head) - 1, 0, -1):
            if head[place] == "=":
                return argument[:place], argument[place + 1 :]
    return None, argument


def _exists(path: str) -> bool:
    try:
        return bool(path) and Path(path).exists()
    except OSError:
        return False


def _read_path(source: str) -> BotSpec:
    path = Path(source)
    if not _exists(source):
        nearby = [str(file) for file in sorted(path.parent.glob("*.py"))[:20]]
        what = "A bot is a sample's name, a .py file, a folder, git:REV:PATH, cmd:… or remote:NAME."
        raise InputError(f"{unknown('bot', source, [*SAMPLES, *nearby])} {what}")
    path = path.resolve()
    if any("\ud800" <= letter <= "\udfff" for letter in str(path)):
        raise InputError(f"the path {source!r} is not valid UTF-8. Rename it.")
    if path.is_dir():
        return _read_folder(path, source)
    if path.suffix.lower() != ".py" or not path.is_file():
        raise InputError(f"{source} is not a .py file or a folder. Run a program with cmd:COMMAND.")
    return BotSpec(_tidy(path.stem), "file", source, str(path.parent), path.name)


def _read_folder(folder: Path, source: str) -> BotSpec:
    bot = BotSpec(_tidy(folder.name), "folder", source, str(folder), "bot.py")
    settings_file = folder / "bot.toml"
    if not settings_file.is_file():
        if not bot.path.is_file():
            raise InputError(f"{source} has neither a bot.py nor a bot.toml.{_near_miss(folder)}")
        return bot
    settings = read_toml(settings_file)
    for key, value in settings.items():
        if key not in _BOT_TOML_KEYS:
            raise InputError(f"{settings_file}: {unknown('key', key, _BOT_TOML_KEYS)}")
        wanted = dict if key == "params" else (str, list) if key == "command" else str
        if not isinstance(value, wanted):
            shape = "a table" if key == "params" else "text in quotes"
            raise InputError(f"{settings_file}: {key} must be {shape}.")
    params = {
        key: value if isinstance(value, str) else json.dumps(value, default=str)
        for key, value in settings.get("params", {}).items()
    }
    bot = replace(bot, name=_checked(settings.get("name", bot.name)), params=params)
    if "command" in settings:
        if "file" in settings or "python" in settings:
            raise InputError(f"{settings_file}: give a command, or a file, not both.")
        words = _split_command(settings["command"], f"{settings_file}: the command")
        _check_program(words[0], folder)
        return replace(bot, file="", command=words)
    bot = replace(bot, file=settings.get("file", "bot.py"))
    if not bot.path.is_file() or not bot.path.resolve().is_relative_to(folder):
        raise InputError(f"{settings_file}: there is no file {bot.file} in that folder.")
    if "python" in settings:
        # Absolute, since a snapshot leaves virtual environments behind.
        bot = replace(bot, python=_check_program(settings["python"], folder))
    return bot


def _near_miss(folder: Path) -> str:
    if nested := next(folder.glob("*/bot.py"), None):
        return f" Move the files in {nested.parent.name} up one folder."
    files = list(folder.glob("*.py"))
    return f" Rename {files[0].name} to bot.py." if len(files) == 1 else ""


def _split_command(command: str | list[object], where: str) -> tuple[str, ...]:
    try:
        words = shlex.split(command) if isinstance(command, str) else [str(w) for w in command]
    except ValueError as error:
        raise InputError(f"{where} cannot be split into words: {str(error).lower()}.") from None
    if not words or "\0" in "".join(words):
        raise InputError(f"{where} needs a program to run.")
    return tuple(words)


def _check_program(program: str, folder: Path) -> str:
    found = shutil.which(str(folder / program) if "/" in program else program)
    if found is None:
        raise InputError(f"cannot run {program!r}: there is no such program, or it may not be run.")
    return found


def _tidy(name: str) -> str:
    """A file's name as a bot's."""
    letters = unicodedata.normalize("NFC", name)
    tidy = "".join(
        c if (c.isprintable() or c in _JOINERS) and c not in ":/" else "_" for c in letters
    )
    return tidy.strip()[:MAX_NAME] or "bot"


def _checked(name: str) -> str:
    if not name.strip() or _tidy(name) != unicodedata.normalize("NFC", name).strip():
        raise InputError(
            f"{name!r} cannot be a bot's name. A name has 1 to {MAX_NAME} printable characters, "
            "and no : or /."
        )
    return _tidy(name)


def _with_unique_names(bots: Sequence[BotSpec]) -> list[BotSpec]:
    wanted = {bot.name for bot in bots}
    named: dict[str, BotSpec] = {}
    for bot in bots:
        name, copies = bot.name, 1
        while name in named or (copies > 1 and name in wanted):
            copies += 1
            name = f"{bot.name}-{copies}"
        named[name] = replace(bot, name=name)
    return list(named.values())


def _with_params(bots: list[BotSpec], settings: Sequence[str]) -> list[BotSpec]:
    by_name = {bot.name: bot for bot in bots}
    for setting in settings:
        names = [name for name in by_name if setting.startswith(f"{name}.")]
        name = max(names, key=len, default=setting.partition("=")[0].rpartition(".")[0])
        key, equals, value = setting[len(name) + 1 :].partition("=")
        if not (name and key and equals):
            raise InputError(f"--param takes NAME.KEY=VALUE, not {setting!r}.")
        if name not in by_name:
            raise InputError(f"--param {setting}: {unknown('bot', name, by_name)}")
        by_name[name] = replace(by_name[name], params=by_name[name].params | {key: value})
    return list(by_name.values())
