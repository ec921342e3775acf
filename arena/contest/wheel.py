"""Makes a pure-Python wheel of the running version, from its installed files."""

from __future__ import annotations

from arena.version import running_version


def wheel_name() -> str:
    return f"uno_arena-{running_version()}-py3-none-any.whl"
