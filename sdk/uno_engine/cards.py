"""The colours, the cards and the deck.

Each of the 54 distinct cards exists once, in `CARDS`, and the rules work on its index there:
13 ranks for each colour in turn, then the two wilds.
"""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Final

from uno_engine.slots import mypyc_attr, with_slots

if TYPE_CHECKING:
    from mypy_extensions import i64


class Color(StrEnum):
    """One of the four colours. It equals its notation, so `Color.RED == "R"`."""

    RED = "R"
    YELLOW = "Y"
    GREEN = "G"
    BLUE = "B"


COLORS: Final[list[Color]] = [Color.RED, Color.YELLOW, Color.GREEN, Color.BLUE]
RANKS: Final = "0123456789SRD"

ZERO: Final = 0
SEVEN: Final = 7
SKIP: Final = 10
REVERSE: Final = 11
DRAW_TWO: Final = 12
PER_COLOR: Final = 13
WILD: Final = 52
WILD_FOUR: Final = 53
NOTHING: Final = -1
"""The index that stands for no card, colour or seat."""


@mypyc_attr(allow_interpreted_subclasses=True)
class Card:
    """One card of the deck. It equals its notation, so `card == "R5"` works."""

    def __init__(self, index: i64) -> None:
        wild = index >= WILD
        self.index: Final[i64] = index
        self.is_wild: Final[bool] = wild
        self.color: Final[Color | None] = None if wild else COLORS[index // PER_COLOR]
        self.rank: Final[str] = ["W", "W4"][index - WILD] if wild else RANKS[index % PER_COLOR]
        """`0` to `9`, `S` (Skip), `R` (Reverse), `D` (Draw Two), `W` or `W4`."""
        self.is_number: Final[bool] = self.rank.isdigit()
        self.value: Final[int] = 50 if wild else int(self.rank) if self.is_number else 20
        """The points that this card is worth if it is still in a hand when the round ends."""
        self.text: Final[str] = self.rank if wild else f"{self.color}{self.rank}"

    @staticmethod
    def parse(text: str) -> Card:
        """Return the card written as `text`, in either letter case."""
        card = CARD_BY_TEXT.get(text.strip().upper())
        if card is None:
            raise ValueError(f"{text!r} is not a card. Cards look like R5, GS, BR, YD, W and W4")
        return card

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


def _unpickle(text: str) -> Card:
    """Call `Card.parse`, under a name that pickle can also find in the compiled engine."""
    return Card.parse(text)


PUBLIC_CARD: Final = with_slots(Card, "color", "rank", "is_wild", "is_number", "value", "text")
"""The class of every card, which the package exports as `Card`."""
CARDS: Final[list[Card]] = [PUBLIC_CARD(index) for index in range(WILD_FOUR + 1)]
CARD_BY_TEXT: Final[dict[str, Card]] = {card.text: card for card in CARDS}
COPIES: Final[list[int]] = [4 if card.is_wild else 1 if card.rank == "0" else 2 for card in CARDS]
DECK_INDICES: Final[list[int]] = [card.index for card in CARDS for _ in range(COPIES[card.index])]
DECK: Final[tuple[Card, ...]] = tuple([CARDS[index] for index in DECK_INDICES])
"""All 108 cards."""


def cards_at(indices: list[int]) -> tuple[Card, ...]:
    """Return the cards with these indices."""
    return tuple([CARDS[index] for index in indices])


def notation(cards: tuple[Card, ...]) -> str:
    """Return several cards as text, with spaces between them."""
    return " ".join([card.text for card in cards])


def parse_cards(text: str) -> tuple[Card, ...]:
    """Return the cards written in `text`, with spaces or commas between them."""
    return tuple([Card.parse(word) for word in text.replace(",", " ").split()])
