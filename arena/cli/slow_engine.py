"""The note that tells a user, once, that their engine is interpreted."""

from __future__ import annotations

import contextlib

from arena.bots.cache import cache_folder
from arena.cli.terminal import note
from arena.errors import ArenaError
from arena.version import running_version

SLOW_SECONDS = 5.0
"""How long a command runs before it counts as slow."""
_NOTE = (
    "The engine is interpreted here, so a review takes about 19 times as long as with the compiled "
    "one, and look-ahead 40 to 70 times. To get that, install a C compiler and then install "
    "uno-arena again from its source. If you installed from a contest's site, ask the organiser to "
    "add a wheel for your system and Python, and run the site's `pip install` line again with "
    "--force-reinstall. `arena --version` says which engine you have."
)


def note_if_interpreted() -> None:
    """Print the note, unless the engine is compiled or this version has printed it before."""
    from uno_engine import COMPILED

    if COMPILED:
        return
    with contextlib.suppress(ArenaError, OSError):  # With no cache, it is printed each time.
        if (told := cache_folder("notes") / f"interpreted-{running_version()}").exists():
            return
        told.touch()
    note(_NOTE, "warning")
