"""Enums for code that runs at every decision."""

from __future__ import annotations

from collections.abc import Iterator
from enum import EnumType
from typing import Any


class QuickEnumType(EnumType):
    """For an enum without aliases. Bots loop over `Color` all the time."""

    def __iter__(cls) -> Iterator[Any]:
        return iter(cls._member_map_.values())
