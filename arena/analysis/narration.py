"""Sentences about a match as a whole: its rules, its forfeits and its winners."""

from __future__ import annotations

import re
from collections import Counter

from arena.store.schema import Header
from arena.text.units import count
from uno_engine.options import nearest_preset
from uno_engine.words.events import SeatNames


def seat_names(bots: list[str]) -> list[str]:
    """Return the bots' names, with the seat where one bot has several."""
    return [name if bots.count(name) == 1 else f"{name} ({s})" for s, name in enumerate(bots)]


def describe_rules(rules: dict[str, bool | int | str]) -> str:
    preset, changes = nearest_preset(rules)
    settings = ", ".join(f"{name}={str(value).lower()}" for name, value in changes.items())
    return f"{preset} rules" + (f" with {settings}" if settings else "")


def why_forfeited(faults: dict[str, int]) -> str:
    """Return why a seat forfeited, given its faults in that match by kind."""
    if not (total := sum(faults.values())):
        return "by its retirement"
    kinds = ", ".join(kind for kind, number in faults.items() if number)
    return f"after {count(total, 'fault')} ({kinds})"


def say_forfeit(seat: int, faults: dict[str, int], cast: SeatNames) -> str:
    return _sentence(f"{cast.does(seat, 'forfeits')} {why_forfeited(faults)}.", cast)


def describe_forfeit(match: Header, seat: int, cast: SeatNames) -> str:
    faults: Counter[str] = Counter(fault.kind for fault in match.faults if fault.seat == seat)
    return say_forfeit(seat, faults, cast)


def describe_win(match: Header, cast: SeatNames) -> str:
    *others, last = match.winners
    if not others:
        return _sentence(cast.does(last, "wins the match"), cast)
    winners = f"{', '.join(map(cast.name, others))} and {cast.name(last)}"
    return _sentence(f"{winners} share the match", cast)


def _sentence(text: str, cast: SeatNames) -> str:
    return text if cast.you is None else re.sub("^you(?=[ ,])", "You", text)


def ending(match: Header, cast: SeatNames) -> str:
    forfeits = [describe_forfeit(match, seat, cast) for seat in match.forfeits]
    return " ".join([*forfeits, f"{describe_win(match, cast)}."])
