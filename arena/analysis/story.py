"""A match as a series of scenes, for the terminal and the web page to show."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from arena.analysis.board import Board
from arena.errors import InputError
from arena.store import records as log
from arena.store.records import Record
from uno_engine import Card, Event, seen_by
from uno_engine import events as engine
from uno_engine.options import nearest_preset

_COLOR_NAMES = {"R": "red", "Y": "yellow", "G": "green", "B": "blue"}
_WHY_DRAWN = {"penalty": "as a penalty", "challenge": "for the challenge", "uno": "for no UNO"}
_PASSES = {"drawn": "keeps it", "catch": "lets it go", "jump_in": "does not jump in"}

Words = list[str | Card]
"""A sentence, with its cards kept apart so that they can be drawn."""


@dataclass
class Scene:
    """The table after a deal, or after one decision and all that followed from it."""

    round: int
    decision: int
    """For a deal, the last decision before it."""
    seat: int | None
    """Who decided. None for a deal."""
    lines: list[Words] = field(default_factory=list)
    fault: log.LoggedFault | None = None
    forced: bool = False
    note: str = ""
    hands: list[list[str] | None] = field(default_factory=list)
    """None where the viewer may not see them."""
    hand_sizes: list[int] = field(default_factory=list)
    top: str = ""
    color: str = ""
    direction: int = 1
    stock_size: int = 0
    scores: list[int] = field(default_factory=list)


def scenes(record: Record, viewer: int | None = None) -> Iterator[Scene]:
    """The match with nothing hidden, or as the seat `viewer` saw it."""
    if viewer is not None and not 0 <= viewer < len(record.bots):
        raise InputError(
            f"match {record.match} has seats 0 to {len(record.bots) - 1}, not {viewer}."
        )
    names = seat_names(record)
    faults = {fault.decision: fault for fault in record.faults}
    scores = [0] * len(names)
    decision = 0
    for number, events in enumerate(record.rounds, 1):
        board = Board(len(names))
        scene = Scene(number, decision, None)
        for event in events:
            seen = event if viewer is None else seen_by(event, viewer)
            if isinstance(event, engine.Acted):
                decision += 1
                if seen is not None:
                    yield _finish(scene, board, scores, viewer)
                    own = viewer in (None, event.seat)
                    scene = Scene(number, decision, event.seat)
                    scene.fault = faults.get(decision) if own else None
                    scene.note = record.note_on(decision) if own else ""
                    scene.forced = own and record.thinking_us[decision - 1] is None
            elif isinstance(event, engine.RoundEnded):
                scores = [sum(pair) for pair in zip(scores, event.points, strict=True)]
            board.apply(event)
            if seen is not None and (words := narrate(seen, names)):
                scene.lines.append(words)
        ended = bool(events) and isinstance(events[-1], engine.RoundEnded)
        yield _finish(scene, board, scores, None if ended else viewer)


def seat_names(record: log.Header) -> list[str]:
    """The bots' names, with the seat where one bot has several."""
    return [
        name if record.bots.count(name) == 1 else f"{name} ({seat})"
        for seat, name in enumerate(record.bots)
    ]


def describe_rules(rules: dict[str, bool | int | str]) -> str:
    preset, changes = nearest_preset(rules)
    settings = ", ".join(f"{name}={str(value).lower()}" for name, value in changes.items())
    return f"{preset} rules" + (f" with {settings}" if settings else "")


def ending(record: log.Header) -> str:
    names = seat_names(record)
    winners = " and ".join(names[seat] for seat in record.winners)
    forfeits = "".join(f"{names[seat]} forfeits. " for seat in record.forfeits)
    return f"{forfeits}{winners} {'wins' if len(record.winners) == 1 else 'share'} the match."


def _finish(scene: Scene, board: Board, scores: list[int], viewer: int | None) -> Scene:
    scene.hands = [
        [card.text for card in sorted(hand, key=lambda c: c.index)]
        if viewer in (None, seat)
        else None
        for seat, hand in enumerate(board.hands)
    ]
    scene.hand_sizes = [len(hand) for hand in board.hands]
    scene.top, scene.color = str(board.top or ""), str(board.color or "")
    scene.direction = board.direction
    scene.stock_size, scene.scores = board.stock_size, scores
    return scene


def narrate(event: Event, names: list[str]) -> Words:
    """An event as a sentence. It is empty where the next event says it all."""
    if isinstance(event, engine.Acted):
        return _narrate_action(event, names)
    if isinstance(event, engine.Drew):
        verb = "is dealt" if event.reason == "deal" else "draws"
        number = {0: "nothing, as no card is left", 1: "a card"}.get(
            event.count, f"{event.count} cards"
        )
        drawn = (
            sorted(event.cards, key=lambda c: c.index) if event.reason == "deal" else event.cards
        )
        what: Words = [*drawn] or [number]
        return [f"{names[event.seat]} {verb}", *what, _WHY_DRAWN.get(event.reason, "")]
    if isinstance(event, engine.Judged):
        verdict = "was bluffing" if event.guilty else "was not bluffing"
        return [
            f"{names[event.seat]} {verdict}{', and shows' if event.cards else ''}",
            *event.cards,
        ]
    if isinstance(event, engine.RoundStarted):
        return [f"{names[event.dealer]} deals"]
    if isinstance(event, engine.TurnedUp):
        return [event.card, "is turned up" + (", and put back" if event.returned else "")]
    if isinstance(event, engine.Skipped):
        how = "passed over for bluffing" if event.passed_over else "skipped"
        return [f"{names[event.seat]} is {how}"]
    if isinstance(event, engine.Reversed):
        return [f"play now runs {'clockwise' if event.direction == 1 else 'anticlockwise'}"]
    if isinstance(event, engine.HandsMoved):
        moves = [
            f"{names[to]} takes {names[of]}'s" for to, of in enumerate(event.sources) if to != of
        ]
        return [f"hands move: {', '.join(moves)}"]
    if isinstance(event, engine.Reshuffled):
        return [f"{event.count} discards are shuffled into a new stock"]
    if isinstance(event, engine.RoundEnded):
        how = "has the lowest hand of a blocked round" if event.blocked else "goes out"
        scored = [f"{names[seat]} scores {n}" for seat, n in enumerate(event.points) if n]
        return [f"{names[event.winner]} {how}; {', '.join(scored) or 'nobody scores'}"]
    return []


def _narrate_action(event: engine.Acted, names: list[str]) -> Words:
    name, action = names[event.seat], event.action
    color = _COLOR_NAMES.get(action.color or "")
    if action.card is None:
        deeds = {
            "pass": _PASSES.get(event.phase),
            "challenge": "challenges",
            "catch": "catches the missed UNO call",
            "color": f"names {color}",
        }
        return [f"{name} {deeds[action.kind]}"] if action.kind in deeds else []
    verb = {"jump_in": "jumps in with", "penalty": "stacks"}.get(event.phase, "plays")
    extras = [
        f"names {color}" if color else "",
        f"picks {names[action.target]}" if action.target is not None else "",
        "calls UNO" if event.called_uno else "",
    ]
    return [f"{name} {verb}", action.card, " ".join(f"and {extra}" for extra in extras if extra)]
