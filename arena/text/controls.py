"""Keeping users' text from being read as a terminal's escape codes."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: object) -> str:
    """The text with its control characters spelled out, all but tabs and line ends."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))
