"""The encoding of a finished table as a line of the log."""

from __future__ import annotations

from typing import Final

import msgspec

from arena.referee.event_cache import EventCache
from arena.referee.table import Table
from arena.store.schema import LOG_FORMAT, UNREAD, LoggedFault, Note, Restart, Summary
from uno_engine.counters import plain_numbers
from uno_engine.events import EVENT_NAMES, Drew, Event, Judged, RoundEnded

_encode: Final = msgspec.json.Encoder(enc_hook=str).encode


def _encode_event(event: Event) -> bytes:
    fields = event.fields()
    # The encoder's `str` hook would handle these too, but they are common and this is faster.
    if isinstance(event, (Drew, Judged)):
        fields["cards"] = [card.text for card in event.cards]
    elif isinstance(event, RoundEnded):
        fields["hands"] = [[card.text for card in cards] for cards in event.hands]
    return _encode({"type": EVENT_NAMES[type(event)], **fields})


_EVENTS: Final = EventCache(_encode_event)


def encode_round(events: list[Event]) -> bytes:
    return b"[" + b",".join([_EVENTS.get(event) for event in events]) + b"]"


def encode_line(
    table: Table,
    number: int,
    set_number: int,
    set_size: int,
    bots: list[str],
    luck: float | None = None,
    params: dict[str, dict[str, str]] | None = None,
) -> tuple[bytes, Summary]:
    """Return a table's line of the log, and the `Summary` that reading it would give."""
    match = table.match
    summary = Summary(
        format=LOG_FORMAT,
        match=number,
        set=set_number,
        set_size=set_size,
        deal=match.deals.label,
        rules=match.rules.as_dict(),
        bots=bots,
        scores=list(match.scores),
        winners=table.winners,
        forfeits=table.forfeits,
        faults=[LoggedFault(seat, at, f.kind, f.reason) for seat, at, f in table.faults],
        restarts=[Restart(seat, decision) for seat, decision in table.restarts],
        rounds=[UNREAD] * len(match.rounds),
        luck=luck,
        params=params,
    )
    line = msgspec.structs.asdict(summary)
    line["notes"] = [Note(decision, text) for decision, text in table.notes] or None
    if table.counters:
        line["counters"] = [plain_numbers(table.counters.get(s, {})) for s in range(len(bots))]
    for name in ("luck", "notes", "counters", "params", "deal_key"):
        if line[name] is None:
            del line[name]
    line["rounds"] = [msgspec.Raw(encode_round(events)) for events in match.rounds]
    line["thinking_us"] = table.thinking_us
    return _encode(line) + b"\n", summary
