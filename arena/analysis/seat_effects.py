"""The short labels, such as "Skipped", that the card table shows at a seat after an event."""

from __future__ import annotations

from dataclasses import dataclass

from uno_engine import Acted, Drew, Event, HandsMoved, Judged, Phase, Reversed, Skipped

_CALLS = {"challenge": "Challenge!", "catch": "Catch!"}
_PLAYS = {Phase.JUMP_IN: "Jump in!", Phase.PENALTY: "Stacked"}


@dataclass(frozen=True)
class SeatEffect:
    """One label at a seat. Its `kind` selects its style."""

    seat: int
    kind: str
    text: str


def effects_of(event: Event, player: int) -> list[SeatEffect]:
    """Return an event's labels. `player` is the seat that played the top card."""
    if isinstance(event, Acted):
        call = _PLAYS.get(event.phase) if event.action.card else _CALLS.get(event.action.kind)
        signs = {"call": call, "uno": "UNO!" if event.called_uno else None}
        return [SeatEffect(event.seat, kind, text) for kind, text in signs.items() if text]
    if isinstance(event, Drew) and event.count and event.reason == "turn":
        return [SeatEffect(event.seat, "draw", f"Drew {event.count}")]
    if isinstance(event, Drew) and event.count and event.reason != "deal":
        why = "No UNO " if event.reason == "uno" else ""
        return [SeatEffect(event.seat, "penalty", f"{why}+{event.count}")]
    if isinstance(event, Judged):
        return [SeatEffect(event.seat, "verdict", "Bluff!" if event.guilty else "No bluff")]
    if isinstance(event, Skipped):
        return [SeatEffect(event.seat, "skip", "Skipped")]
    if isinstance(event, Reversed):
        return [SeatEffect(player, "reverse", "Reverse")]
    if isinstance(event, HandsMoved):
        moved = [seat for seat, source in enumerate(event.sources) if seat != source]
        return [SeatEffect(seat, "swap", "New hand") for seat in moved]
    return []
