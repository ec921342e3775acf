"""This module reads entries that bear their entrants' names, as GitHub Classroom's do."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path, PurePath

from arena.bots.submissions.archives import is_zip
from arena.bots.submissions.assemble import Upload, strip_txt_suffix
from arena.bots.submissions.entry_point import COPY_NUMBER
from arena.bots.submissions.systems.submission import Submission


def classroom_prefix(folder: Path) -> str:
    """Return what GitHub Classroom puts before each user's name, if it made this folder."""
    name = folder.resolve().name
    return name.removesuffix("submissions") if name.endswith("-submissions") else ""


def read(paths: list[Path], prefix: str) -> list[Submission]:
    """Return a submission for each folder, and for the files that differ only in their ending."""
    folders = {path.name for path in paths if path.is_dir()}
    entrants: defaultdict[tuple[str, bool], list[tuple[int, Upload]]] = defaultdict(list)
    for path in paths:
        who, copy, name = path.name.removeprefix(prefix), 0, path.name
        if not path.is_dir():
            who = (plain := PurePath(strip_txt_suffix(name))).stem
            if found := COPY_NUMBER.fullmatch(who):
                who, copy, name = found[1], int(found[2]), found[1] + plain.suffix
        is_folder = path.is_dir() or (is_zip(path) and who in folders)
        entrants[who, is_folder].append((copy, Upload(path, name)))
    return [_submission(who, own, bool(prefix)) for (who, _), own in entrants.items()]


def _submission(who: str, own: list[tuple[int, Upload]], is_repository: bool) -> Submission:
    uploads = [upload for _, upload in sorted(own, key=lambda pair: pair[0])]
    if len(uploads) == 1 and not (path := uploads[0].path).is_dir():
        who = PurePath(strip_txt_suffix(path.name)).stem
    latest = {upload.name: upload for upload in uploads}
    steps = [
        f"took {latest[upload.name].path.name}, a later copy of {upload.path.name}"
        for upload in uploads
        if latest[upload.name] is not upload
    ]
    return Submission(
        who,
        paths=[upload.path for upload in uploads],
        uploads=[*latest.values()],
        steps=steps,
        is_one_entrant=is_repository,
    )
