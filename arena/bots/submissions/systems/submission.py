"""The record that every system's reader returns."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from arena.bots.snapshot import files_in
from arena.bots.submissions.assemble import SubmittedFile
from arena.errors import InputError


@dataclass
class Submission:
    """One entrant's part of a download."""

    student: str
    number: str = ""
    """The system's identifier of the entrant, which stays the same in a later download."""
    late: bool = False
    paths: list[Path] = field(default_factory=list)
    """All their paths in the download, including earlier attempts and the system's receipts."""
    files: list[SubmittedFile] = field(default_factory=list)
    """The files of the attempt that counts. They were sent together, so none replaces another."""
    other_keys: list[str] = field(default_factory=list)
    """Other keys by which a roster may identify the entrant, such as an email address."""
    steps: list[str] = field(default_factory=list)
    problem: str = ""
    is_one_entrant: bool = True
    """Whether it is known to be one entrant's. A plain folder or zip could hold a whole class."""

    def note_left_out(self, earlier: list[SubmittedFile]) -> None:
        """Add a note of the files that only earlier attempts have, as the latest may need them."""
        if names := sorted({old.name for old in earlier} - {new.name for new in self.files}):
            self.steps.append(
                f"left out what only an earlier attempt has ({', '.join(names[:5])}), "
                "which counts if you move it into the latest"
            )


def submitted_files_in(folder: Path) -> list[SubmittedFile]:
    """Return the top-level files and folders of a folder that holds one attempt."""
    if folder.is_symlink():
        return []
    try:
        names = {file.relative_to(folder).parts[0] for file in files_in(folder, folder.name)}
    except InputError:  # It is over a limit. Reading it later reports that for this entrant alone.
        return [SubmittedFile(folder, "")]
    return [SubmittedFile(folder / name, name) for name in sorted(names)]
