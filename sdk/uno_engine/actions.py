"""The phases in which a seat must decide, and the actions that it can choose.

Each distinct action exists once, in `ACTIONS`.
"""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Final

from uno_engine.cards import CARDS, COLORS, NOTHING, WILD, Card, Color

if TYPE_CHECKING:
    from mypy_extensions import i64

MIN_PLAYERS: Final = 2
MAX_PLAYERS: Final = 10


class Phase(StrEnum):
    """The kind of question that a seat faces."""

    TURN = "turn"
    """A normal turn: play a card, or `draw`."""
    DRAWN = "drawn"
    """The card just drawn is playable: play it, or `pass`."""
    PENALTY = "penalty"
    """A Draw Two or Wild Draw Four is due: `accept`, `challenge` or stack."""
    CATCH = "catch"
    """Another seat did not call UNO: `catch`, or `pass`."""
    JUMP_IN = "jump_in"
    """The seat holds a copy of the card just played: play it, or `pass`."""
    COLOR = "color"
    """The opening card is a Wild: name its colour."""
    OVER = "over"
    """The round has ended."""
    WAITING = "waiting"
    """Another seat is being asked."""


# The rules use these indices into PHASES, since an enum is slow in compiled code.
TURN: Final = 0
DRAWN: Final = 1
PENALTY: Final = 2
CATCHING: Final = 3
JUMP_IN: Final = 4
NAMING: Final = 5
OVER: Final = 6
PHASES: Final[list[Phase]] = list(Phase)


class Action:
    """An answer to a decision. It equals its notation, so `action == "draw"` works."""

    def __init__(self, index: i64, kind: str, card: i64, color: i64, target: i64) -> None:
        self.index: Final[i64] = index
        self.kind: Final[str] = kind
        """`play`, `draw`, `pass`, `accept`, `challenge`, `catch` or `color`."""
        self.card: Final[Card | None] = None if card == NOTHING else CARDS[card]
        self.color: Final[Color | None] = None if color == NOTHING else COLORS[color]
        """The colour named, for a wild or the opening colour. Otherwise None."""
        self.target: Final[int | None] = None if target == NOTHING else int(target)
        """The seat to swap hands with, for a 7 under `seven_o`."""
        self.card_index: Final[i64] = card
        self.color_index: Final[i64] = color
        self.target_index: Final[i64] = target
        text = kind if card == NOTHING else CARDS[card].text
        if color != NOTHING:
            text += f":{COLORS[color]}"
        if target != NOTHING:
            text += f">{target}"
        self.text: Final[str] = text

    @staticmethod
    def parse(text: str) -> Action:
        """Return the action written as `text`, in either letter case."""
        action = ACTION_BY_TEXT.get(text)
        if action is not None:
            return action
        key = text.strip().upper()
        if key in ("W", "W4"):
            raise ValueError(f"{key} must name a colour, as in {key}:G")
        action = _BY_UPPER_CASE.get(key)
        if action is None:
            raise ValueError(f"{text[:40]!r} is not an action. Actions look like R5, W:G and draw")
        return action

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        return self.text

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, str) and self.text == other)

    def __hash__(self) -> int:
        return hash(self.text)

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self.text,)


def _unpickle(text: str) -> Action:
    return Action.parse(text)


ACTIONS: Final[list[Action]] = []


def _add(kind: str, card: i64 = NOTHING, color: i64 = NOTHING, target: i64 = NOTHING) -> Action:
    action = Action(len(ACTIONS), kind, card, color, target)
    ACTIONS.append(action)
    return action


def _plays(card: Card) -> list[Action]:
    if card.is_wild:
        return [_add("play", card.index, color) for color in range(len(COLORS))]
    return [_add("play", card.index)]


def _swaps(card: Card) -> list[Action]:
    seats = MAX_PLAYERS if card.rank == "7" else 0
    return [_add("play", card.index, NOTHING, seat) for seat in range(seats)]


PLAYS: Final[list[list[Action]]] = [_plays(card) for card in CARDS]
"""The plays of each card: one, or for a wild, one for each colour."""
SWAPS: Final[list[list[Action]]] = [_swaps(card) for card in CARDS[:WILD]]
"""The plays of each card that swap hands: for a 7, one for each target seat."""
NAME_COLOR: Final[list[Action]] = [_add("color", NOTHING, color) for color in range(len(COLORS))]
DRAW: Final = _add("draw")
PASS: Final = _add("pass")
ACCEPT: Final = _add("accept")
CHALLENGE: Final = _add("challenge")
CATCH: Final = _add("catch")

ACTION_BY_TEXT: Final[dict[str, Action]] = {action.text: action for action in ACTIONS}
_BY_UPPER_CASE: Final[dict[str, Action]] = {action.text.upper(): action for action in ACTIONS}


def passive(legal: tuple[Action, ...]) -> Action:
    """Return the most passive action: `draw`, `pass` or `accept`, or else the first legal one."""
    for action in legal:
        if action is DRAW or action is PASS or action is ACCEPT:
            return action
    return legal[0]
