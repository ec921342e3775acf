"""The dependencies that an entrant's install leaves out, and the error that names a missing one."""

from __future__ import annotations

import importlib.util

from arena.errors import ArenaError

NOT_FOR_ENTRANTS = {
    "ipython": "IPython",
    "itsdangerous": "itsdangerous",
    "limits": "limits",
    "packaging": "packaging",
    "python-multipart": "python_multipart",
    "pyyaml": "yaml",
}
"""The packages that only a contest's server or a teacher needs, each with its module."""


def require(purpose: str, *packages: str) -> None:
    """Raise ArenaError if a package is missing. An InputError would blame the user's file."""
    missing = [name for name in packages if not importlib.util.find_spec(NOT_FOR_ENTRANTS[name])]
    if missing:
        raise ArenaError(
            f"{purpose} needs {', '.join(missing)}, which this installation lacks. "
            f"Run: pip install {' '.join(missing)}"
        )
