"""The errors that the arena raises. The command line reports them with no traceback."""

from __future__ import annotations

import errno
from typing import Any


class ArenaError(Exception):
    """A failure whose message names the cause and, if there is one, the remedy."""

    exit_status = 1


class InputError(ArenaError):
    """An error in the user's arguments or files."""

    exit_status = 2


class RetirementError(ArenaError):
    """The error for a run that cannot continue because bots were retired."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
        """The result of the matches that were played before the run stopped."""


class OutageError(ArenaError):
    """The error for a bot that could not go on, through no fault of its play."""


class StoppedError(ArenaError):
    """The error for work that was stopped before it had a result, such as a check."""

    exit_status = 130


def describe_os_error(error: OSError) -> str:
    """Return the file and the cause of an OSError, as a message for the user."""
    cause = ": ".join(map(str, filter(None, [error.filename, error.strerror or error])))
    return cause + (". Raise the limit with `ulimit -n`." if error.errno == errno.EMFILE else "")


def is_out_of_room(error: BaseException) -> bool:
    """Return whether the error is a full disk or quota, which is not the input's fault."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT)
