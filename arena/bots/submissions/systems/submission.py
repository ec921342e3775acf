"""This module has the record that every system's reader returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from arena.bots.snapshot import files_in
from arena.bots.submissions.assemble import Upload
from arena.errors import InputError


@dataclass
class Submission:
    """A submission is what one entrant has in a download."""

    student: str
    number: str = ""
    """The system's identifier of the entrant, which stays the same in a later download."""
    late: bool = False
    paths: list[Path] = field(default_factory=list)
    """All that is theirs in the download, with earlier attempts and the system's own receipts."""
    uploads: list[Upload] = field(default_factory=list)
    """The files of the attempt that counts. They were handed in together, so none is later."""
    other_keys: list[str] = field(default_factory=list)
    """What else a roster may know the entrant by, such as an email address."""
    steps: list[str] = field(default_factory=list)
    problem: str = ""
    is_one_entrant: bool = True
    """False where no known system says so. Such a folder or zip could hold a whole class."""

    def note_left_out(self, earlier: list[Upload]) -> None:
        """Name the files that only earlier attempts have, which the latest one may still need."""
        if names := sorted({old.name for old in earlier} - {new.name for new in self.uploads}):
            self.steps.append(
                f"left out what only an earlier attempt has ({', '.join(names[:5])}), "
                "which counts if you move it into the latest"
            )


def uploads_in(folder: Path) -> list[Upload]:
    """Return what lies at the top of a folder that a system made for one attempt."""
    if folder.is_symlink():
        return []
    try:
        names = {file.relative_to(folder).parts[0] for file in files_in(folder, folder.name)}
    except InputError:  # It is over a limit. Reading it says so, of this entrant alone.
        return [Upload(folder, "")]
    return [Upload(folder / name, name) for name in sorted(names)]
