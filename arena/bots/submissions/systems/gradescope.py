"""The reader of Gradescope's "Export Submissions": numbered folders, and a list of authors.

Gradescope's source is not public, so the format is from teachers' scripts and reports.
"""

from __future__ import annotations

from pathlib import Path

import msgspec

from arena.bots.submissions.limited import call_limited
from arena.bots.submissions.systems.submission import Submission, submitted_files_in
from arena.errors import InputError
from arena.packages import require

METADATA = "submission_metadata.yml"
_SECONDS = 60


class _Submitter(msgspec.Struct, rename=":{}".format):
    """One member of the group that made a submission."""

    name: str = ""
    sid: str = ""
    email: str = ""


class _Metadata(msgspec.Struct, rename=":{}".format):
    """The export's metadata for one submission."""

    submitters: list[_Submitter] = []


def read(paths: list[Path]) -> list[Submission]:
    """Return a submission for each folder that the export's metadata has a submitter for."""
    by_name = {path.name: path for path in paths}
    if METADATA not in by_name:
        return []
    require("reading a download from Gradescope", "pyyaml")
    try:
        listed = call_limited(_SECONDS, _read_metadata, by_name[METADATA])
    except InputError as error:
        raise InputError(f"{METADATA}: {error}") from None
    return [
        _submission(by_name[name], metadata.submitters)
        for name, metadata in listed.items()
        if name in by_name and metadata.submitters
    ]


def _read_metadata(file: Path) -> dict[str, _Metadata]:
    import yaml

    with file.open("rb") as opened:
        # This loader makes only text, lists and tables, so a number keeps its leading zeros.
        return msgspec.convert(yaml.load(opened, yaml.CBaseLoader), dict[str, _Metadata])


def _submission(path: Path, submitters: list[_Submitter]) -> Submission:
    people = sorted(submitters, key=lambda person: person.name)
    return Submission(
        " & ".join(person.name or person.email or person.sid for person in people),
        # The folder's own number changes with every resubmission.
        "+".join(sorted(filter(None, (person.sid or person.email for person in people)))),
        paths=[path],
        files=submitted_files_in(path),
        other_keys=[key for person in people for key in (person.sid, person.email, person.name)],
    )
