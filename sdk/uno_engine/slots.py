"""Slots that make a compiled class's attributes fast for interpreted code to read.

Python looks a compiled attribute up on every use, but it caches the position of a slot.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:

    def mypyc_attr(**_: object) -> Any:
        """Stand in for the compiler's decorator, so that the engine needs no dependency."""
        return lambda original: original


__all__ = ["mypyc_attr", "with_slots"]
T = TypeVar("T")


def with_slots(original: type[T], *names: str) -> type[T]:
    """Return a subclass of the same name, which copies these constant attributes into slots."""
    if not all(hasattr(original, name) for name in names):  # The class is not compiled.
        return original

    def initialise(self: T, *arguments: Any, **keywords: Any) -> None:
        original.__init__(self, *arguments, **keywords)
        for name in names:
            getattr(slotted, name).__set__(self, getattr(original, name).__get__(self))

    def refuse(self: T, name: str, value: object = None) -> None:
        raise AttributeError(f"a {original.__name__}'s {name} cannot be changed")

    members = {"__init__": initialise, "__setattr__": refuse, "__delattr__": refuse}
    about = {"__slots__": names, "__module__": "uno_engine", "__doc__": original.__doc__}
    slotted = type(original.__name__, (original,), members | about)
    return slotted
