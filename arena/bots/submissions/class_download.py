"""The reader of `--entries`, which splits a class's download into its entrants."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from arena.bots.cache import cache_folder, store_by_hash
from arena.bots.names import sanitize_name
from arena.bots.snapshot import with_digest
from arena.bots.spec import BotSpec
from arena.bots.submissions.aliases import AliasTable, Keys
from arena.bots.submissions.archives import UnpackBudget, is_zip, unpack
from arena.bots.submissions.assemble import assemble_bot, read_path
from arena.bots.submissions.entrant_names import (
    Receipt,
    any_is_public,
    named_entrants,
    new_name,
    remembered_names,
)
from arena.bots.submissions.entry_point import IN_SEPARATE_FOLDERS, has_copy_of_bot
from arena.bots.submissions.systems import (
    blackboard,
    brightspace,
    canvas,
    gradescope,
    moodle,
    plain,
)
from arena.bots.submissions.systems.submission import Submission
from arena.errors import InputError, describe_os_error
from arena.fs import scratch_folder
from arena.text.files import escape_surrogates
from arena.text.units import count

_LITTER = ("__pycache__", "__macosx", "__init__.py", "thumbs.db", "desktop.ini")
_SYSTEMS = {
    "Gradescope": (gradescope.read, gradescope.METADATA),
    "Moodle": (moodle.read, ""),
    "Brightspace": (brightspace.read, "index.html"),
    "Blackboard": (blackboard.read, ""),
    "Canvas": (canvas.read, ""),
}
"""Each system's reader, and the extra file in its downloads. The loosest pattern is last."""


@dataclass
class Entrant:
    """An entrant's name and receipt, with their bot if it could be read."""

    name: str
    receipt: Receipt
    bot: BotSpec | None


def read_download(
    source: Path,
    names: AliasTable | None,
    earlier: Mapping[str, Receipt],
    note: Callable[[str], object] = lambda text: None,
) -> list[Entrant]:
    """Read a download. `earlier` has the entrants that the run knows already, by name.

    `note` is told which system the download is from, and anything that was guessed.
    """
    by_system = _sort(_unpacked(source, note), from_zip=is_zip(source))
    if not by_system:
        raise InputError(f"{source} has no submissions (.py files, notebooks, zips or folders).")
    parts = [f"{count(len(own), 'entrant')} {origin}" for origin, own in by_system.items()]
    note(f"{source} has {', and '.join(parts)}")
    submissions = [submission for own in by_system.values() for submission in own]
    entrants = [*map(_read, submissions)]
    _refuse_unknown_layout(source, entrants)
    keys = [_keys(entrant.receipt, own) for entrant, own in zip(entrants, submissions, strict=True)]
    hidden = names is not None or any_is_public(earlier)
    _name(entrants, names.find_all(keys) if names else [None] * len(keys), earlier, hidden)
    # The download is sorted by real name, so keeping its order would give public names away.
    return sorted(entrants, key=lambda entrant: entrant.name) if hidden else entrants


def _refuse_unknown_layout(source: Path, entrants: list[Entrant]) -> None:
    """Raise InputError if the only bots are nested in what seems to be the whole class."""
    nested = [each.receipt for each in entrants if IN_SEPARATE_FOLDERS in each.receipt.problem]
    if nested and not any(entrant.bot for entrant in entrants):
        raise InputError(
            f"the layout of {source} is not one that the arena knows. Give --entries the folder "
            f"inside it that has one file or folder for each entrant, after unpacking any zip.\n"
            f"{nested[0].files[0]}: {nested[0].problem}"
        )


def _name(
    entrants: list[Entrant], aliases: list[str | None], earlier: Mapping[str, Receipt], hidden: bool
) -> None:
    """Give each entrant the name that the run already has for them, or else a new one."""
    remembered = remembered_names([entrant.receipt for entrant in entrants], aliases, earlier)
    taken = list(named_entrants(earlier))
    for entrant, listed, known in zip(entrants, aliases, remembered, strict=True):
        entrant.name = known or new_name(listed if hidden else entrant.name, taken)
        entrant.bot = entrant.bot and replace(entrant.bot, name=entrant.name)
        taken.append(entrant.name)
        if known and not hidden:  # Otherwise a new spelling would look like a public name.
            entrant.receipt.student = earlier[known].student
        if hidden and not (listed or known):
            entrant.receipt.done.append(f"--names has no public name for {entrant.receipt.student}")
        elif listed and listed != entrant.name:
            entrant.receipt.done.append(f"it keeps its earlier name, and is not renamed {listed}")


def _unpacked(source: Path, note: Callable[[str], object]) -> Path:
    if not is_zip(source):
        return source
    with scratch_folder(cache_dir := cache_folder("hand-ins")) as scratch:
        try:
            guess = unpack(source, scratch / "all", UnpackBudget(mebibytes=2048, files=100_000))
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
        if guess:
            note(guess)
        return store_by_hash(scratch / "all", cache_dir)


def _listed(folder: Path) -> list[Path]:
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        raise InputError(f"cannot read the submissions in {folder}: {error.strerror}.") from None
    paths = [p for p in paths if not p.name.startswith(".") and p.name.lower() not in _LITTER]
    return [path for path in paths if not _is_run(path)]


def _is_run(path: Path) -> bool:
    """Return whether a folder is an arena run, rather than a bot that has a run.json."""
    return any(path.glob("run.json")) and not any(path.glob("*.py"))


def _sort(folder: Path, from_zip: bool) -> dict[str, list[Submission]]:
    """Return a folder's submissions, grouped by a phrase such as "from Canvas"."""
    found, paths = _by_system(_listed(folder))
    if not found and len(paths) == 1 and _is_wrapper(paths[0], from_zip):
        return _sort(paths[0], from_zip=False)
    if paths:
        prefix = plain.classroom_prefix(folder)
        origin = "from GitHub Classroom" if prefix else "named by their files or folders"
        found[origin] = plain.read(paths, prefix)
    return found


def _by_system(paths: list[Path]) -> tuple[dict[str, list[Submission]], list[Path]]:
    """Return the submissions of each system that is recognised, and the paths that are left."""
    found = {}
    for system, (read, own_file) in _SYSTEMS.items():
        if submissions := read(paths):
            found[f"from {system}"] = submissions
            taken = {path for submission in submissions for path in submission.paths}
            paths = [path for path in paths if path not in taken and path.name != own_file]
    return found, paths


def _is_wrapper(only: Path, from_zip: bool) -> bool:
    """Return whether the only folder wraps the submissions, rather than being one itself."""
    if only.is_symlink() or not only.is_dir():
        return False
    # A bot.py at the top may be the teacher's template, if several folders beside it have one.
    is_a_bot = any(only.glob("bot.*")) and len({f.parent for f in only.glob("*/bot.*")}) < 2
    if plain.classroom_prefix(only) or (from_zip and not is_a_bot):
        return True
    return bool(_by_system(_listed(only))[0])


def _read(submission: Submission) -> Entrant:
    paths, submitted, name = submission.paths, submission.files, sanitize_name(submission.student)
    files = [escape_surrogates(path.name) for path in paths]
    receipt = Receipt(name, submission.number, submission.late, files, submission.steps)
    path = paths[-1]
    as_it_is = [each.path for each in submitted] == paths == [path] and not submission.number
    try:
        if any(each.is_symlink() for each in paths):
            raise InputError("it is a link, which could lead outside the submissions.")
        if submission.problem:
            raise InputError(submission.problem)
        if as_it_is and not has_copy_of_bot(path):
            bot = read_path(path.resolve(), str(path), receipt.done, submission.is_one_entrant)
        else:
            bot = BotSpec(name, "folder", "")
            bot = assemble_bot(submitted, bot, receipt.done, one_author=submission.is_one_entrant)
            bot = replace(bot, argument=str(bot.path if bot.file else bot.folder))
        bot = with_digest(replace(bot, kind="script" if bot.kind == "file" else bot.kind))
    except (InputError, OSError) as error:
        cause = describe_os_error(error) if isinstance(error, OSError) else str(error)
        receipt.problem = escape_surrogates(
            cause.replace(f"{path.resolve()}/", "").replace(str(path), "it")
        )
        is_lone_file = as_it_is and not path.is_dir()
        return Entrant(sanitize_name(path.name) if is_lone_file else name, receipt, None)
    finally:
        receipt.done = [*map(escape_surrogates, receipt.done)]
    return Entrant(name, receipt, bot)


def _keys(receipt: Receipt, submission: Submission) -> Keys:
    names = [*receipt.files, submission.student, receipt.identity[1], *submission.other_keys]
    return Keys(receipt.files[0], names, [receipt.number, *re.findall(r"\d{4,}", receipt.student)])
