"""The reader of Canvas's "Download Submissions", which holds one attempt for each entrant.

The patterns are those of lib/content_zipper.rb and quiz_submission_zipper.rb in Canvas's source.
"""

from __future__ import annotations

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path, PurePath

from arena.bots.submissions.assemble import SubmittedFile
from arena.bots.submissions.systems.submission import Submission

_FILE = r"_(?:(?P<file_id>\d{3,})_(?P<file>.+)|(?P<page>text|link)\.html)"
_FORMS = [
    re.compile(form)
    for form in (
        rf"(?P<late>LATE_)?(?P<who>anon_(?P<id>[A-Za-z0-9]{{5}})){_FILE}",
        rf"(?P<who>[-\w]*?)(?P<id>\d+)_question_\d+{_FILE}",
        # A group may be called team_1, so a longer number is tried as the user's first.
        rf"(?P<who>[-\w]+?)(?P<late>_LATE|_late)?_(?P<id>\d{{3,}}){_FILE}",
        rf"(?P<who>[-\w]+?)(?P<late>_LATE|_late)?_(?P<id>\d+){_FILE}",
    )
]
_REPEAT = re.compile(r"-\d{1,2}(?=\.\w+$)")
"""The suffix that Canvas adds if the student has ever uploaded that name, as in `bot-1.py`."""
_CODE = (".py", ".ipynb", ".toml")
_ONE_DOWNLOAD_SECONDS = 60


@dataclass(frozen=True)
class _File:
    """A file in a Canvas download, with the fields that its name encodes."""

    id: int
    name: str
    late: bool
    path: Path


def read(paths: list[Path]) -> list[Submission]:
    """Return the submissions, but only if most names match, since some could match by chance."""
    entrants: defaultdict[tuple[str, str], list[_File]] = defaultdict(list)
    for path in paths:
        found = next(filter(None, (form.fullmatch(path.name) for form in _FORMS)), None)
        if found and not path.is_dir():
            name, late = found["file"] or f"{found['page']}.html", found.groupdict().get("late")
            who = found["who"].strip("_") or found["id"]
            entrants[who, found["id"]].append(
                _File(int(found["file_id"] or 0), name, bool(late), path)
            )
    if 2 * sum(map(len, entrants.values())) < len(paths):
        return []
    for own in entrants.values():
        numbered = {(file.id, file.name) for file in own if file.id}
        if len(dict(numbered)) < len(numbered):  # Canvas never gives two files one number.
            return []
    return [_submission(who, number, own) for (who, number), own in entrants.items()]


def _submission(who: str, number: str, files: list[_File]) -> Submission:
    files = sorted(files, key=lambda file: file.id)
    submission = Submission(who, number, any(f.late for f in files), [f.path for f in files])
    by_plain_name: defaultdict[str, list[_File]] = defaultdict(list)
    for file in files:
        alike = by_plain_name[_REPEAT.sub("", file.name)]
        for old in [old for old in alike if _replaces(file, old)]:
            submission.steps.append(f"{file.name} of a later download replaces {old.name}")
            alike.remove(old)
        alike.append(file)
    for plain, own in by_plain_name.items():
        is_code, names = PurePath(plain).suffix.lower() in _CODE, [file.name for file in own]
        if len(own) == 1 and names != [plain]:
            submission.files.append(SubmittedFile(own[0].path, plain))
            submission.steps.append(f"read {names[0]} as {plain}")
            if is_code or len(files) == 1:
                # A data file keeps both names, since its author may have chosen the number.
                continue
        submission.files += [SubmittedFile(file.path, file.name) for file in own]
        if is_code and len(own) > 1 and plain in names:
            submission.problem = (
                f"it has {' and '.join(names)}. Canvas numbers a second file of one name, "
                "so nothing says which counts. Delete the other."
            )
    return submission


def _replaces(new: _File, old: _File) -> bool:
    """Return whether `new` is a newer `old`, from a download unpacked over an earlier one."""
    apart = new.path.lstat().st_mtime - old.path.lstat().st_mtime > _ONE_DOWNLOAD_SECONDS
    return new.name == old.name or new.late != old.late or apart
