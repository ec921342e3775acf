"""The reader of files and folders that are named after their entrants, as in GitHub Classroom."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path, PurePath

from arena.bots.submissions.archives import is_zip
from arena.bots.submissions.assemble import SubmittedFile, strip_txt_suffix
from arena.bots.submissions.entry_point import COPY_NUMBER
from arena.bots.submissions.systems.submission import Submission


def classroom_prefix(folder: Path) -> str:
    """Return what GitHub Classroom puts before each user's name, if it made this folder."""
    name = folder.resolve().name
    return name.removesuffix("submissions") if name.endswith("-submissions") else ""


def read(paths: list[Path], prefix: str) -> list[Submission]:
    """Return a submission for each folder, and for each group of files with the same stem."""
    folders = {path.name for path in paths if path.is_dir()}
    entrants: defaultdict[tuple[str, bool], list[tuple[int, SubmittedFile]]] = defaultdict(list)
    for path in paths:
        who, copy, name = path.name.removeprefix(prefix), 0, path.name
        if not path.is_dir():
            who = (plain := PurePath(strip_txt_suffix(name))).stem
            if found := COPY_NUMBER.fullmatch(who):
                who, copy, name = found[1], int(found[2]), found[1] + plain.suffix
        is_folder = path.is_dir() or (is_zip(path) and who in folders)
        entrants[who, is_folder].append((copy, SubmittedFile(path, name)))
    return [_submission(who, own, bool(prefix)) for (who, _), own in entrants.items()]


def _submission(who: str, own: list[tuple[int, SubmittedFile]], is_repository: bool) -> Submission:
    submitted = [each for _, each in sorted(own, key=lambda pair: pair[0])]
    if len(submitted) == 1 and not (path := submitted[0].path).is_dir():
        who = PurePath(strip_txt_suffix(path.name)).stem
    latest = {each.name: each for each in submitted}
    steps = [
        f"took {latest[each.name].path.name}, a later copy of {each.path.name}"
        for each in submitted
        if latest[each.name] is not each
    ]
    return Submission(
        who,
        paths=[each.path for each in submitted],
        files=[*latest.values()],
        steps=steps,
        is_one_entrant=is_repository,
    )
