"""This module makes attributes of a compiled class quick for a bot's own code to read.

Python searches for a compiled attribute at every use, but remembers where a slot is.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from mypy_extensions import mypyc_attr
else:

    def mypyc_attr(**_: object) -> Any:
        """Only the compiler reads this decorator, and the engine imports no package."""
        return lambda original: original


__all__ = ["mypyc_attr", "with_slots"]
T = TypeVar("T")


def with_slots(original: type[T], *names: str) -> type[T]:
    """A subclass of the same name, with a copy of these unchanging attributes in slots."""
    if not all(hasattr(original, name) for name in names):  # It is interpreted.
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
