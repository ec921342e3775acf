"""File names that are valid on every system, so that a folder can move between systems."""

import re

_FORBIDDEN = re.compile(r'[<>:"/\\|?*\0-\x1f]|[. ]$')
_DEVICE = re.compile(r"(?=(con|conin\$|conout\$|prn|aux|nul|(com|lpt)[0-9¹²³]) *(\.|$))", re.I)


def fit_for_windows(name: str) -> str:
    """Replace each character that Windows forbids with `_`, and prefix a device's name with `_`."""
    name = _FORBIDDEN.sub("_", name)
    return f"_{name}" if _DEVICE.match(name) else name
