"""A match as the card table needs it."""

from __future__ import annotations

from typing import Any

from arena.analysis.narration import SeatNames, describe_rules, ending, seat_names
from arena.analysis.replay_frames import ReplayFrame, scenes
from arena.analysis.replaying import MismatchError
from arena.analysis.review.match import post_mortem
from arena.analysis.review.wording import describe_chances, describe_mistake
from arena.results.failures import Failure
from arena.store.run import Run
from arena.store.schema import Record
from arena.text.labels import labels_of
from uno_engine import Card, Rules

_ROOMY_SEATS = 3


def describe_game(rules: dict[str, bool | int | str]) -> str:
    """Return the rules in words, with `single rounds` for a target of 0."""
    if rules["target"]:
        return describe_rules(rules)
    return f"{describe_rules(rules | {'target': Rules().target})}, single rounds"


def seat_labels(names: list[str]) -> list[str]:
    """Return the seats' names, cut to what a phone has room for."""
    labels = labels_of(names, 24 if len(names) <= _ROOMY_SEATS else 15)
    return [labels[name] for name in names]


def match_data(
    record: Record,
    viewer: int | None,
    notes: bool | str,
    only_round: int | None = None,
    causes: bool = False,
) -> dict[str, Any]:
    """Return a match for the card table. With a `viewer`, it holds only what that seat saw.

    `notes` says whether it has the bots' notes and the causes of their faults, or names the one bot
    whose it has. With `causes` it has those of every bot's faults.
    """
    names = seat_names(record.bots)
    told = scenes(record, viewer, SeatNames(labels := seat_labels(names)))
    noted = [seat for seat, name in enumerate(record.bots) if notes in (True, name)]
    return {
        "match": record.match,
        "rules": describe_game(record.rules),
        "names": names,
        "labels": labels,
        "rounds": len(record.rounds),
        "ending": ending(record, SeatNames(names))
        if only_round in (None, len(record.rounds))
        else "",
        "viewer": viewer,
        "scenes": [
            scene_data(s, s.seat in noted, causes) for s in told if only_round in (None, s.round)
        ],
    }


def scene_data(scene: ReplayFrame, private: bool = False, cause: bool = False) -> dict[str, Any]:
    """Return one step of a replay. If `private`, it has the bot's note and its fault's cause."""
    lines = [
        [{"card": word.text} if isinstance(word, Card) else word for word in words if word]
        for words in scene.lines
    ]
    failure = scene.fault and Failure.of_fault(scene.fault.kind, scene.fault.reason)
    fault = failure and {"kind": failure.kind, "reason": failure.line(private or cause)}
    return vars(scene) | {"lines": lines, "fault": fault, "note": scene.note if private else ""}


def review_data(
    run: Run, record: Record, seat: int, only_round: int | None = None
) -> dict[str, Any]:
    """Return a seat's review of a match. It rests on every hand, so it is not for a seat's view."""
    try:
        found = post_mortem(run, record, seat, lambda done: None)
    except MismatchError as error:
        return {"summary": f"It cannot be reviewed: {error}.", "chances": [], "worst": []}
    curve = [(c.round, c.decision - 1, c.chance) for c in found.chances]
    curve.append((len(record.rounds), len(record.thinking_us), found.result))
    shown = {
        s.decision for s in scenes(record, None, SeatNames(record.bots)) if s.round == only_round
    }
    return {
        "summary": describe_chances(found),
        "chances": [
            {"round": of_round, "decision": decision, "chance": chance}
            for of_round, decision, chance in curve
            if only_round in (None, of_round)
        ],
        "worst": [
            {"decision": mistake.decision, "text": describe_mistake(mistake, found.person)}
            for mistake in found.worst
            if only_round is None or mistake.decision in shown
        ],
    }
