"""The rules for what each seat may see of an event."""

from __future__ import annotations

from uno_engine.actions import CATCHING, PASS, PHASES
from uno_engine.events import Acted, Drew, Event, HandsMoved, Judged
from uno_engine.shared_events import drew_unseen


def seen_by(event: Event, seat: int) -> Event | None:
    """Return the event as `seat` sees it, or None if it is hidden. Nothing else decides this."""
    if isinstance(event, Acted):
        # Keeping a drawn card, or not jumping in, would reveal what the hand holds.
        secret = event.action is PASS and event.phase is not PHASES[CATCHING]
        return None if secret and event.seat != seat else event
    if isinstance(event, Drew):
        return event if event.seat == seat else drew_unseen(event.seat, event.count, event.reason)
    if isinstance(event, Judged) and seat != event.challenger and seat != event.seat:
        return Judged(event.seat, event.challenger, event.guilty, ())
    if isinstance(event, HandsMoved):
        hands = [event.hands[s] if s == seat else () for s in range(len(event.hands))]
        return HandsMoved(event.sources, tuple(hands))
    return event


def all_seen_by(events: list[Event], seat: int) -> list[Event]:
    """Return those of `events` that `seat` sees, as it sees them."""
    seen: list[Event] = []
    for event in events:
        visible = seen_by(event, seat)
        if visible is not None:
            seen.append(visible)
    return seen
