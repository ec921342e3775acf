"""The errors that the command line reports in plain words, with no traceback."""


class ArenaError(Exception):
    """Something failed. The message names the cause and, where there is one, the way out."""

    exit_status = 1


class InputError(ArenaError):
    """The user's arguments or files are wrong."""

    exit_status = 2
