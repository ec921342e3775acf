"""The reader of a Brightspace (D2L) assignment's download, which can hold several attempts.

An attempt is a folder "USER-ASSIGNMENT - Name - Mar 1, 2030 926 PM", or that name in front of each
file. Brightspace's source is not public, so the patterns are from teachers' scripts and reports.
"""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from arena.bots.submissions.assemble import SubmittedFile
from arena.bots.submissions.systems.submission import Submission, submitted_files_in

_FORM = re.compile(
    # A group's name or a student's number may come first, and then the name of who submitted it.
    r"(?P<id>\d+)-\d+ - (?P<who>.+?) ?- (?:.+?- )??"
    r"(?P<when>(?P<date>(?:(?!- ).)*?\d{4}(?:(?!- ).)*?)\s(?P<hour>\d{1,2})[_.h]?(?P<minute>\d\d)"
    r"(?:\s?(?P<half>[AaPp])\.?\s?[Mm]\.?)?)(?: - (?P<file>.+))?"
)
_MONTHS = (
    *("jan|ene", "feb|fév|fev", "mar|maa|mrt|mär", "apr|avr|abr", "may|mai|mei", "jun|juin"),
    *("jul|juil", "aug|aoû|ago", "sep|set", "oct|okt|out", "nov", "dec|déc|dic|dez"),
)
"""The starts of the months' names in English, Dutch, French, German, Portuguese and Spanish."""


def read(paths: list[Path]) -> list[Submission]:
    """Return one submission for each user or group, with the files of their latest attempt."""
    entrants: defaultdict[tuple[str, str], list[tuple[re.Match[str], Path]]] = defaultdict(list)
    for path in paths:
        if found := _FORM.fullmatch(path.name):
            entrants[found["who"], found["id"]].append((found, path))
    return [_submission(who, number, own) for (who, number), own in entrants.items()]


def _submission(who: str, number: str, own: list[tuple[re.Match[str], Path]]) -> Submission:
    submission = Submission(who, number, paths=[path for _, path in own])
    times = {found["when"]: _time_of(found) for found, _ in own}
    latest = max(times, key=times.__getitem__)
    if len(times) > 1 and not all(times.values()):
        submission.problem = (
            f"the dates of its attempts cannot be read ({'; '.join(times)}). "
            "Delete all but the one that counts."
        )
    earlier: list[SubmittedFile] = []
    for found, path in own:
        name = found["file"] or path.name
        files = submitted_files_in(path) if path.is_dir() else [SubmittedFile(path, name)]
        (submission.files if found["when"] == latest else earlier).extend(files)
    if len(times) > 1 and not submission.problem:
        submission.steps.append(f"took the latest of {len(times)} attempts, {latest}")
        submission.note_left_out(earlier)
    return submission


def _time_of(found: re.Match[str]) -> tuple[int, ...]:
    """Return the year, month, day, hour and minute, or nothing if the date could be misread."""
    date, hour = found["date"].lower(), int(found["hour"])
    if found["half"]:
        hour = hour % 12 + (12 if found["half"] in "Pp" else 0)
    numbers = [*map(int, re.findall(r"\d+", date))]
    months = [n for n, starts in enumerate(_MONTHS, 1) if re.search(rf"\b(?:{starts})", date)]
    if len(months) == 1 and len(numbers) == 2:
        numbers = [max(numbers), months[0], min(numbers)]
    return (*numbers, hour, int(found["minute"])) if len(numbers) == 3 and numbers[0] > 31 else ()
