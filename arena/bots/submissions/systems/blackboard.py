"""The reader of Blackboard's "Assignment File Download", which can hold several attempts.

Each attempt has a receipt, ASSIGNMENT_USER_attempt_TIME.txt, and its files have the same prefix.
Blackboard's source is not public, so the patterns come from teachers' scripts and reports.
"""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from pathlib import Path, PureWindowsPath

from arena.bots.submissions.assemble import SubmittedFile
from arena.bots.submissions.systems.submission import Submission
from arena.errors import InputError
from arena.text.files import read_text

_FORM = re.compile(
    r"(?P<owner>.+?_.+?)_[^\W\d_]+_(?P<time>\d{4}(?:-\d\d){5})(?:\.txt|_(?P<file>.+))"
)
_NAME_LINE = re.compile(r"[^:]+: *(?P<name>.+) \((?P<user>[^()]+)\)")


def read(paths: list[Path]) -> list[Submission]:
    """Return one submission for each user or group, with the files of their latest attempt."""
    owners: defaultdict[str, list[tuple[re.Match[str], Path]]] = defaultdict(list)
    unowned = {}
    for path in paths:
        if (found := _FORM.fullmatch(path.name)) and not path.is_dir():
            owners[found["owner"]].append((found, path))
        else:
            unowned[path.name] = path
    return [_submission(owner, files, unowned) for owner, files in owners.items()]


def _submission(
    owner: str, files: list[tuple[re.Match[str], Path]], unowned: dict[str, Path]
) -> Submission:
    user, times = owner.rpartition("_")[2], sorted({found["time"] for found, _ in files})
    submission = Submission(user, user, paths=[path for _, path in files])
    names = {path: f["file"] for f, path in files if f["time"] == times[-1] and f["file"]}
    for found, receipt in [(found, path) for found, path in files if not found["file"]]:
        lines = _lines_of(receipt, submission)
        named = _NAME_LINE.fullmatch(lines[0][:300].strip())
        if named and owner.endswith(f"_{named['user']}"):
            submission.student, submission.number = named["name"], named["user"]
        for original, stored in _listed_files(lines):
            # Blackboard stores a file with unusual letters in its name under another name.
            if path := unowned.pop(stored, None):
                submission.paths.append(path)
            path = path or next((path for path in names if path.name == stored), None)
            if path and found["time"] == times[-1]:
                names[path] = original
    submission.files = [SubmittedFile(path, name) for path, name in names.items()]
    if len(times) > 1:
        submission.steps.append(f"took the latest of {len(times)} attempts, {times[-1]}")
        earlier = [
            SubmittedFile(path, f["file"]) for f, path in files if f["file"] and path not in names
        ]
        submission.note_left_out(earlier)
    if not names:
        submission.problem = "its latest attempt has no files."
    return submission


def _lines_of(receipt: Path, submission: Submission) -> list[str]:
    try:
        text = "" if receipt.is_symlink() else read_text(receipt, 1 << 20, submission.steps.append)
    except InputError:
        submission.steps.append(f"{receipt.name} cannot be read, so the files' names are used")
        return [""]
    return text.split("\n")


def _listed_files(lines: list[str]) -> list[tuple[str, str]]:
    """Return each file's original and stored name, from the indented lines that end a receipt.

    The lines above those are the student's comments, which cannot be trusted.
    """
    last = itertools.takewhile(lambda line: not line[:1].strip(), reversed(lines))
    values = [line.partition(": ")[2].strip() for line in last if line.strip()][::-1]
    originals = [PureWindowsPath(value).name for value in values[::2]]
    return [pair for pair in zip(originals, values[1::2], strict=False) if pair[0].strip(".")]
