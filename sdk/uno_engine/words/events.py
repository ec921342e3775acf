"""Events in words."""

from __future__ import annotations

from dataclasses import dataclass

from uno_engine import events as engine
from uno_engine.cards import Card
from uno_engine.events import Event
from uno_engine.words.actions import COLOR_NAMES

_WHY_DRAWN = {"penalty": "as a penalty", "challenge": "for the challenge", "uno": "for no UNO"}
_PASSES = {"drawn": "keeps it", "catch": "lets it go", "jump_in": "does not jump in"}
_TO_YOU = {
    "is": "are",
    "was": "were",
    "has": "have",
    "does": "do",
    "goes": "go",
    "catches": "catch",
}

Words = list[str | Card]
"""A sentence, with its cards kept apart so that they can be drawn."""


@dataclass(frozen=True)
class SeatNames:
    """The names of the seats. The seat `you` is the reader's, and is addressed as "you"."""

    names: list[str]
    you: int | None = None

    def name(self, seat: int) -> str:
        return "you" if seat == self.you else self.names[seat]

    def verb(self, seat: int, deed: str) -> str:
        if seat != self.you:
            return deed
        verb, space, rest = deed.partition(" ")
        return _TO_YOU.get(verb, verb.removesuffix("s")) + space + rest

    def does(self, seat: int, deed: str) -> str:
        return f"{self.name(seat)} {self.verb(seat, deed)}"


def narrate(event: Event, cast: SeatNames) -> Words:
    """Return an event in words, or nothing if the next event says it all."""
    if isinstance(event, engine.Acted):
        return _narrate_action(event, cast)
    if isinstance(event, engine.Drew):
        dealt = event.reason == "deal"
        number = {0: "nothing, as no card is left", 1: "a card"}.get(
            event.count, f"{event.count} cards"
        )
        what: Words = [*(sorted(event.cards, key=lambda c: c.index) if dealt else event.cards)]
        deed = cast.does(event.seat, "is dealt" if dealt else "draws")
        return [deed, *(what or [number]), _WHY_DRAWN.get(event.reason, "")]
    if isinstance(event, engine.Judged):
        verdict = cast.does(event.seat, "was bluffing" if event.guilty else "was not bluffing")
        shown = f", and {cast.verb(event.seat, 'shows')}" if event.cards else ""
        return [verdict + shown, *event.cards]
    if isinstance(event, engine.RoundStarted):
        return [cast.does(event.dealer, "deals")]
    if isinstance(event, engine.TurnedUp):
        return [event.card, "is turned up" + (", and put back" if event.returned else "")]
    if isinstance(event, engine.Skipped):
        how = "passed over for bluffing" if event.passed_over else "skipped"
        return [cast.does(event.seat, f"is {how}")]
    if isinstance(event, engine.Reversed):
        return [f"play now runs {'clockwise' if event.direction == 1 else 'anticlockwise'}"]
    if isinstance(event, engine.HandsMoved):
        moved = [cast.name(to) for to, of in enumerate(event.sources) if to != of]
        way = "clockwise" if event.sources[1] == 0 else "anticlockwise"
        how = f"{' and '.join(moved)} swap" if len(moved) == 2 else f"each goes one seat {way}"
        return [f"hands move: {how}"]
    if isinstance(event, engine.Reshuffled):
        return [f"{event.count} discards are shuffled into a new pile to draw from"]
    if isinstance(event, engine.RoundEnded):
        how = "has the lowest hand of a blocked round" if event.blocked else "goes out"
        scored = [cast.does(seat, f"scores {n}") for seat, n in enumerate(event.points) if n]
        return [f"{cast.does(event.winner, how)}; {', '.join(scored) or 'nobody scores'}"]
    return []


def _narrate_action(event: engine.Acted, cast: SeatNames) -> Words:
    seat, action = event.seat, event.action
    color = COLOR_NAMES.get(action.color or "")
    if action.card is None:
        deed = {
            "pass": _PASSES.get(event.phase),
            "challenge": "challenges",
            "catch": "catches the missed UNO call",
            "color": f"names {color}",
        }.get(action.kind)
        return [cast.does(seat, deed)] if deed else []
    verb = {"jump_in": "jumps in with", "penalty": "stacks"}.get(event.phase, "plays")
    extras = [
        f"names {color}" if color else "",
        f"picks {cast.name(action.target)}" if action.target is not None else "",
        "calls UNO" if event.called_uno else "",
    ]
    more = " ".join(f"and {cast.verb(seat, extra)}" for extra in extras if extra)
    return [cast.does(seat, verb), action.card, more]
