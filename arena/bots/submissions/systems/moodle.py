"""The reader of Moodle's "Download all submissions", which holds one attempt for each entrant.

The patterns are those of mod/assign/classes/downloader.php in Moodle's source: a folder for each
entrant and plug-in, or the same name in front of each file. The default group has no number.
"""

from __future__ import annotations

import re
from pathlib import Path

from arena.bots.submissions.assemble import SubmittedFile
from arena.bots.submissions.systems.submission import Submission, submitted_files_in

_FORM = re.compile(r"(?P<who>.+?)(?:_(?P<id>\d+))?_assignsubmission_(?P<kind>[a-z]*)_?(?P<file>.*)")


def read(paths: list[Path]) -> list[Submission]:
    """Return one submission for each student or group, with the files of all plug-ins."""
    entrants: dict[tuple[str, str], Submission] = {}
    for path in paths:
        if found := _FORM.fullmatch(path.name):
            key = (found["who"], found["id"] or "")
            own = entrants.setdefault(key, Submission(*key))
            own.paths.append(path)
            name = found["file"] or path.name
            own.files += submitted_files_in(path) if path.is_dir() else [SubmittedFile(path, name)]
    # Anonymous marking calls everyone Participant, in the site's language.
    names = {who for who, _ in entrants}
    if names == {"Participant"} or (len(names) == 1 and len(entrants) > 1):
        for own in entrants.values():
            own.student = f"{own.student} {own.number}"
    return list(entrants.values())
