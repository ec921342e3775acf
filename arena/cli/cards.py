"""Cards and sentences about them, in colour on a terminal."""

from __future__ import annotations

from collections.abc import Iterable

from rich.text import Text

from arena.text.controls import escape_controls
from uno_engine import Card

_STYLES = {"R": "bold red", "Y": "bold yellow", "G": "bold green", "B": "bold bright_blue"}
_WILD = "bold magenta"


def card_text(notation: object) -> Text:
    """Return a card or an action in colour. Its notation names the colour too."""
    text = str(notation)
    return Text(text, _WILD if text.startswith("W") else _STYLES.get(text[:1], ""))


def cards_text(cards: Iterable[object]) -> Text:
    return Text(" ").join(map(card_text, cards))


def sentence(words: Iterable[str | Card]) -> Text:
    return Text(" ").join(
        card_text(w) if isinstance(w, Card) else Text(escape_controls(w)) for w in words if w
    )
