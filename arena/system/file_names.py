"""Names for files that every system allows, so that a folder can be taken from one to another."""

import re

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\0-\x1f]|[. ]$')
_DEVICE = re.compile(r"(?=(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$))", re.I)


def fit_for_windows(name: str) -> str:
    """Return the name with a _ for what Windows forbids, and before the name of a device."""
    name = _FORBIDDEN.sub("_", name)
    return f"_{name}" if _DEVICE.match(name) else name
