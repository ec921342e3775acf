"""Escaping that stops users' text from being read as a terminal's control codes."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escape_controls(text: object) -> str:
    """Return the text with its control characters escaped, except for tabs and newlines."""
    return _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))
