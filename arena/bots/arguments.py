"""The parser of BOT arguments, `--param` and `--entries`."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from arena.bots.bot_toml import check_program, is_path, split_command
from arena.bots.names import deduplicate, sanitize_name, validate_name
from arena.bots.revisions import checked_out
from arena.bots.samples import names_a_sample, refuse_secret
from arena.bots.snapshot import with_digest
from arena.bots.spec import SAMPLES, BotSpec
from arena.bots.submissions import assemble
from arena.bots.submissions.aliases import AliasTable
from arena.bots.submissions.class_download import Entrant, read_download
from arena.bots.submissions.entrant_names import Receipt
from arena.errors import InputError
from arena.text.files import escape_surrogates
from arena.text.labels import short_hash
from uno_engine.spelling import did_you_mean


@dataclass(frozen=True)
class Entrants:
    """The bots that a command was given, by name or in `--entries`, and how each was read."""

    bots: list[BotSpec]
    """The named bots, and then the bots among the submissions."""
    receipts: dict[str, Receipt]
    """By name, how each submission was read, and each named bot that needed unpacking."""
    unused_names: list[str]
    """The rows of `--names` for which nothing was submitted."""
    notes: list[str]
    """Notes for the user on the download as a whole, such as which system it is from."""

    def is_submission(self, name: str) -> bool:
        return name in self.receipts and bool(self.receipts[name].files)

    @property
    def broken(self) -> dict[str, str]:
        """The reason why each unreadable submission could not be read, by name."""
        return {name: each.problem for name, each in self.receipts.items() if each.problem}


def read_bots(arguments: Sequence[str], params: Sequence[str] = ()) -> list[BotSpec]:
    """Return the bots that these arguments name, with unique names and their parameters."""
    return read_bots_and_submissions(arguments, params).bots


def read_bots_and_submissions(
    arguments: Sequence[str],
    params: Sequence[str],
    entries: Path | None = None,
    names: Path | None = None,
    earlier: Mapping[str, Receipt] = {},
) -> Entrants:
    """Read the named bots and any submissions. `earlier` has the run's existing entrants."""
    if not arguments and entries is None:
        raise InputError("give some bots, or a folder of them with --entries DIR.")
    if names and entries is None:
        raise InputError("--names is for the submissions in --entries, so give that too.")
    notes = list[str]()
    public = AliasTable(names, notes.append, in_use=bool(earlier)) if names else None
    found = [
        *map(_read_argument, arguments),
        *(read_download(entries, public, earlier, notes.append) if entries else []),
    ]
    named = list(zip(deduplicate([each.name for each in found]), found, strict=True))
    bots = _with_params([replace(each.bot, name=name) for name, each in named if each.bot], params)
    return Entrants(
        [*map(with_digest, bots)],
        {name: each.receipt for name, each in named if each.receipt.files or each.receipt.done},
        sorted(public.unused) if public else [],
        notes,
    )


def names_a_bot(argument: str) -> bool:
    """Return whether an argument names a new BOT, rather than a bot that is already listed."""
    source = _split_name(argument)[1]
    return source in SAMPLES or ":" in source or is_path(source) or _exists(source)


def _read_argument(argument: str) -> Entrant:
    """Read one argument of the form BOT or NAME=BOT."""
    (name, source), done = _split_name(argument), list[str]()
    if source.startswith(("cmd:", "stdio:")):
        bot = _read_command(source)
    elif source.startswith("remote:"):
        bot = BotSpec(validate_name(source[7:]), "remote", source)
    elif source.startswith("git:"):
        bot = _read_revision(source, done)
    elif names_a_sample(source, Path(), done):
        file = SAMPLES[source]
        bot = BotSpec(source, "file", source, str(file.parent), file.name)
    elif source in SAMPLES:
        try:
            bot = _read_path(f"./{source}", done)
        except InputError as error:
            raise InputError(f"{error} To play the sample {source}, rename this folder.") from None
    else:
        bot = _read_path(source, done)
    receipt = Receipt(done=[*map(escape_surrogates, done)])
    return Entrant(bot.name if name is None else validate_name(name), receipt, bot)


def _read_command(source: str) -> BotSpec:
    kind, _, command = source.partition(":")
    words = split_command(command, f"{kind}:")
    check_program(words[0], Path.cwd())
    files = [word for word in words if "." in Path(word).name and Path(word).is_file()]
    name = sanitize_name(Path(files[-1] if files else words[0]).stem)
    return BotSpec(name, "command", source, str(Path.cwd()), command=words, stdio=kind == "stdio")


def _read_revision(source: str, done: list[str]) -> BotSpec:
    revision, _, path = source[4:].partition(":")
    if not (revision and path):
        raise InputError(f"{source} should be git:REV:PATH, such as git:HEAD~1:mybot.py.")
    place, commit = checked_out(revision, path)
    bot = _read_path(str(place), done)
    own = (
        Path(path).resolve().name
        if bot.name == sanitize_name(place.name) and place.is_dir()
        else bot.name
    )
    # HEAD can move, so the commands that the arena suggests for this bot name its commit.
    fixed = f"git:{short_hash(commit) or revision}:{path}"
    return replace(bot, name=sanitize_name(f"{own}@{revision}"), argument=fixed, commit=commit)


def _split_name(argument: str) -> tuple[str | None, str]:
    # The last "=" splits it, so that a name may contain one. An existing path is never split.
    # `_exists` is not used, since on Windows nul.x=bot.py would exist, as a device.
    if not (os.path.isfile(argument) or os.path.isdir(argument)):  # noqa: PTH112, PTH113
        head = argument.replace(os.sep, "/").split(":")[0].split("/")[0]
        for place in range(len(head) - 1, 0, -1):
            if head[place] == "=":
                return argument[:place], argument[place + 1 :]
    return None, argument


def _exists(path: str) -> bool:
    try:
        return bool(path) and Path(path).exists()
    except OSError:
        return False


def _read_path(source: str, done: list[str]) -> BotSpec:
    path = Path(source)
    if not _exists(source):
        nearby = [str(file) for file in sorted(path.parent.glob("*.py"))[:20]]
        raise InputError(
            f"{did_you_mean('bot', source, [*SAMPLES, *nearby])} A bot is a sample's name, "
            "a .py file, a notebook, a folder, a zip, "
            "git:REV:PATH, stdio:…, cmd:… or remote:NAME."
        )
    if (
        path.is_dir()
        or Path(assemble.strip_txt_suffix(path.name)).suffix.lower() in assemble.SUFFIXES
    ):
        try:
            return assemble.read_path(path.resolve(), source, done)
        except InputError as error:
            named = str(path.resolve()) in str(error)
            raise InputError(str(error) if named else f"{source}: {error}") from None
    raise InputError(
        f"{source} is not a .py file, a notebook, a folder or a zip. "
        "Run a program with stdio:COMMAND or cmd:COMMAND."
    )


def _with_params(bots: list[BotSpec], settings: Sequence[str]) -> list[BotSpec]:
    by_name = {bot.name: bot for bot in bots}
    for setting in settings:
        names = [name for name in by_name if setting.startswith(f"{name}.")]
        name = max(names, key=len, default=setting.partition("=")[0].rpartition(".")[0])
        key, equals, value = setting[len(name) + 1 :].partition("=")
        refuse_secret(by_name[name].argument if name in by_name else "", key, value)
        if not (name and key and equals):
            raise InputError(f"--param takes NAME.KEY=VALUE, not {setting!r}.")
        if name not in by_name:
            raise InputError(f"--param {name}.{key}: {did_you_mean('bot', name, by_name)}")
        by_name[name] = replace(by_name[name], params=by_name[name].params | {key: value})
    return list(by_name.values())
