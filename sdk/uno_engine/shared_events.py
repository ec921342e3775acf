"""One shared instance of each common event, created when it first happens.

A few hundred distinct events make up nearly all of play. Sharing them saves building them, and each
has a serial number under which the referee caches its encoded forms.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final

from uno_engine.actions import ACTIONS, MAX_PLAYERS, OVER, PHASES, Action
from uno_engine.cards import CARDS, DECK, Card
from uno_engine.events import Acted, Drew, Event, Reversed, RoundStarted, Skipped, TurnedUp

if TYPE_CHECKING:
    from mypy_extensions import i64

_REASONS: Final = ["turn", "penalty", "deal", "challenge", "uno"]
_ALL: Final[list[Event]] = []


def _shared(event: Event) -> Event:
    event._serial = len(_ALL)
    _ALL.append(event)
    return event


_ACTED: Final[list[Event | None]] = [None] * (MAX_PLAYERS * OVER * 2 * len(ACTIONS))
_DREW_ONE: Final[list[Event | None]] = [None] * (MAX_PLAYERS * len(CARDS))
_DREW_UNSEEN: Final[list[Event | None]] = [None] * (MAX_PLAYERS * len(_REASONS) * len(DECK))

ROUND_STARTED: Final = [_shared(RoundStarted(dealer)) for dealer in range(MAX_PLAYERS)]
TURNED_UP: Final = [_shared(TurnedUp(card)) for card in CARDS]
SKIPPED: Final = [_shared(Skipped(seat)) for seat in range(MAX_PLAYERS)]
NOW_CLOCKWISE: Final = _shared(Reversed(1))
NOW_ANTICLOCKWISE: Final = _shared(Reversed(-1))


def acted(seat: i64, action: Action, phase: i64, called_uno: bool) -> Event:
    place = ((seat * OVER + phase) * 2 + (1 if called_uno else 0)) * len(ACTIONS) + action.index
    event = _ACTED[place]
    if event is None:
        event = _ACTED[place] = _shared(Acted(seat, action, PHASES[phase], called_uno))
    return event


def drew_for_turn(seat: i64, cards: list[Card]) -> Event:
    if len(cards) != 1:
        return Drew(seat, len(cards), tuple(cards), "turn")
    place = seat * len(CARDS) + cards[0].index
    event = _DREW_ONE[place]
    if event is None:
        event = _DREW_ONE[place] = _shared(Drew(seat, 1, tuple(cards), "turn"))
    return event


def drew_unseen(seat: int, count: int, reason: str) -> Event:
    kind = 0 if reason == "turn" else _REASONS.index(reason)
    place = (seat * len(_REASONS) + kind) * len(DECK) + count
    event = _DREW_UNSEEN[place]
    if event is None:
        event = _DREW_UNSEEN[place] = _shared(Drew(seat, count, (), reason))
    return event
