"""The errors that the arena raises. The command line reports them with no traceback."""

from __future__ import annotations

import errno
from typing import Any


class ArenaError(Exception):
    """Something failed. The message names the cause and, where there is one, the way out."""

    exit_status = 1


class InputError(ArenaError):
    """The arguments or files are wrong."""

    exit_status = 2


class RetirementError(ArenaError):
    """A run could not go on without the bots that were retired."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
        """The result of the matches that were played before the run stopped."""


class StoppedError(ArenaError):
    """The watcher stopped a check, which has no result until it ends."""

    exit_status = 130


def describe_os_error(error: OSError) -> str:
    """Return the file and the cause of an OSError, as a message for the user."""
    cause = ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))
    return cause + (". Raise the limit with `ulimit -n`." if error.errno == errno.EMFILE else "")


def is_out_of_room(error: BaseException) -> bool:
    """Return whether the error is a full disk or quota, and so no fault of the input."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
