"""The events that record what happens in a round.

A round's events describe it completely. Each decision produces exactly one `Acted` event, and the
other events say what the referee did.
"""

from __future__ import annotations

from typing import Final, final

from uno_engine.actions import Action, Phase
from uno_engine.cards import Card


class Event:
    """Something that happened in a round."""

    _serial: int = -1
    """The event's number in `shared_events`, or -1 if it is not shared."""

    def fields(self) -> dict[str, object]:
        """Return the event's attributes, by name."""
        raise NotImplementedError

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Event):
            return False
        return type(self) is type(other) and self.fields() == other.fields()

    def __hash__(self) -> int:
        return hash(tuple(self.fields().values()))

    def __repr__(self) -> str:
        fields = ", ".join([f"{name}={value!r}" for name, value in self.fields().items()])
        return f"{type(self).__name__}({fields})"

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), tuple(self.fields().values())


@final
class RoundStarted(Event):
    """The start of a round, which is always its first event."""

    def __init__(self, dealer: int) -> None:
        self.dealer: Final = dealer

    def fields(self) -> dict[str, object]:
        return {"dealer": self.dealer}


@final
class TurnedUp(Event):
    """The opening card being turned up. A Wild Draw Four may be `returned` to the stock."""

    def __init__(self, card: Card, returned: bool = False) -> None:
        self.card: Final = card
        self.returned: Final = returned

    def fields(self) -> dict[str, object]:
        return {"card": self.card, "returned": self.returned}


@final
class Arranged(Event):
    """The discards and colour that `Round.from_position` laid out. It never occurs in a match."""

    def __init__(self, discards: tuple[Card, ...], color: str | None) -> None:
        self.discards: Final = discards
        self.color: Final = color

    def fields(self) -> dict[str, object]:
        return {"discards": self.discards, "color": self.color}


@final
class Acted(Event):
    """A seat's answer to a decision. `called_uno` is true only if the play left it one card."""

    def __init__(self, seat: int, action: Action, phase: Phase, called_uno: bool = False) -> None:
        self.seat: Final = seat
        self.action: Final = action
        self.phase: Final = phase
        self.called_uno: Final = called_uno

    def fields(self) -> dict[str, object]:
        return {
            "seat": self.seat,
            "action": self.action,
            "phase": self.phase,
            "called_uno": self.called_uno,
        }


@final
class Drew(Event):
    """A seat's draw of `count` cards from the stock. Only that seat sees the `cards`.

    The `reason` is `deal`, `turn`, `penalty`, `challenge` (it lost one) or `uno` (it was caught).
    """

    def __init__(self, seat: int, count: int, cards: tuple[Card, ...], reason: str) -> None:
        self.seat: Final = seat
        self.count: Final = count
        self.cards: Final = cards
        self.reason: Final = reason

    def fields(self) -> dict[str, object]:
        return {"seat": self.seat, "count": self.count, "cards": self.cards, "reason": self.reason}


@final
class Judged(Event):
    """The verdict on `seat`'s Wild Draw Four. Only it and the challenger see its `cards`."""

    def __init__(self, seat: int, challenger: int, guilty: bool, cards: tuple[Card, ...]) -> None:
        self.seat: Final = seat
        self.challenger: Final = challenger
        self.guilty: Final = guilty
        self.cards: Final = cards

    def fields(self) -> dict[str, object]:
        return {
            "seat": self.seat,
            "challenger": self.challenger,
            "guilty": self.guilty,
            "cards": self.cards,
        }


@final
class Skipped(Event):
    """A lost turn, caused by a Skip or Reverse or, if `passed_over`, by an earlier bluff."""

    def __init__(self, seat: int, passed_over: bool = False) -> None:
        self.seat: Final = seat
        self.passed_over: Final = passed_over

    def fields(self) -> dict[str, object]:
        return {"seat": self.seat, "passed_over": self.passed_over}


@final
class Reversed(Event):
    """A change of `direction`: 1 is clockwise, towards higher seats, and -1 is anticlockwise."""

    def __init__(self, direction: int) -> None:
        self.direction: Final = direction

    def fields(self) -> dict[str, object]:
        return {"direction": self.direction}


@final
class HandsMoved(Event):
    """A move of hands after a 7 or a 0: seat `s` now has the hand of seat `sources[s]`.

    `hands` has each seat's cards after the move. A seat sees its own; the others are empty.
    """

    def __init__(self, sources: tuple[int, ...], hands: tuple[tuple[Card, ...], ...]) -> None:
        self.sources: Final = sources
        self.hands: Final = hands

    def fields(self) -> dict[str, object]:
        return {"sources": self.sources, "hands": self.hands}


@final
class Reshuffled(Event):
    """A reshuffle of the `count` discards below the top card into a new stock."""

    def __init__(self, count: int) -> None:
        self.count: Final = count

    def fields(self) -> dict[str, object]:
        return {"count": self.count}


@final
class RoundEnded(Event):
    """The end of a round, with `points` and `hands` by seat. If `blocked`, nobody went out."""

    def __init__(
        self,
        winner: int,
        points: tuple[int, ...],
        hands: tuple[tuple[Card, ...], ...],
        blocked: bool,
    ) -> None:
        self.winner: Final = winner
        self.points: Final = points
        self.hands: Final = hands
        self.blocked: Final = blocked

    def fields(self) -> dict[str, object]:
        return {
            "winner": self.winner,
            "points": self.points,
            "hands": self.hands,
            "blocked": self.blocked,
        }


EVENT_NAMES: Final[dict[type[Event], str]] = {
    RoundStarted: "round_started",
    TurnedUp: "turned_up",
    Acted: "acted",
    Drew: "drew",
    Judged: "judged",
    Skipped: "skipped",
    Reversed: "reversed",
    HandsMoved: "hands_moved",
    Reshuffled: "reshuffled",
    RoundEnded: "round_ended",
}
"""The events of a match, with their names in the protocol and in logs."""
EVENT_CLASSES: Final[dict[str, type[Event]]] = {name: cls for cls, name in EVENT_NAMES.items()}
