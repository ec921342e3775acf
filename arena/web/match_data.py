"""The JSON from which the browser draws a match."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from arena.analysis.narration import describe_forfeit, describe_rules, describe_win, seat_names
from arena.analysis.replay_frames import ReplayFrame, scenes
from arena.results.failures import Failure
from arena.store.schema import Header, Record
from arena.text.labels import labels_of
from uno_engine import Card, Rules
from uno_engine.words.events import SeatNames, Words

_ROOMY_SEATS = 3


def describe_game(rules: dict[str, bool | int | str]) -> str:
    """Return the rules in words, with `single rounds` for a target of 0."""
    if rules["target"]:
        return describe_rules(rules)
    return f"{_describe_without_target(rules)}, single rounds"


def _describe_without_target(rules: dict[str, bool | int | str]) -> str:
    return describe_rules(rules | {"target": Rules().target})


def describe_goal(rules: dict[str, bool | int | str]) -> str:
    """Return what wins a match, in a few words."""
    if not rules["target"]:
        return "One round decides"
    if rules["scoring"] == "penalty":
        return f"Lowest wins at {rules['target']:,}"
    return f"First to {rules['target']:,}"


def game_data(rules: dict[str, bool | int | str]) -> dict[str, Any]:
    """Return the rules' name, goal and options. Only the goal mentions the target score."""
    options = Rules().as_dict() | rules
    named = _describe_without_target(options)
    return {"rules": named, "goal": describe_goal(options), "options": options}


def result_data(match: Header, seats: SeatNames) -> dict[str, Any]:
    """Return the end of a match, for its score sheet."""
    return {
        "winners": match.winners,
        "forfeits": match.forfeits,
        "headline": describe_win(match, seats),
        "remarks": [describe_forfeit(match, seat, seats) for seat in match.forfeits],
    }


def words_data(words: Words) -> list[str | dict[str, str]]:
    """Return a sentence with its cards marked, so that the page can draw them."""
    return [{"card": word.text} if isinstance(word, Card) else word for word in words if word]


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

    `notes` is True to include every bot's notes and causes of faults, or the name of the one bot to
    include them for. `causes` includes the causes of every bot's faults in any case.
    """
    names = seat_names(record.bots)
    told = scenes(record, viewer, SeatNames(labels := seat_labels(names)))
    noted = [seat for seat, name in enumerate(record.bots) if notes in (True, name)]
    has_the_end = only_round in (None, len(record.rounds))
    return {
        "match": record.match,
        **game_data(record.rules),
        "names": names,
        "labels": labels,
        "rounds": len(record.rounds),
        "result": result_data(record, SeatNames(labels)) if has_the_end else None,
        "viewer": viewer,
        "scenes": [
            scene_data(s, s.seat in noted, causes) for s in told if only_round in (None, s.round)
        ],
    }


def scene_data(scene: ReplayFrame, private: bool = False, cause: bool = False) -> dict[str, Any]:
    """Return one step of a replay. If `private`, it has the bot's note and its fault's cause."""
    failure = scene.fault and Failure.of_fault(scene.fault.kind, scene.fault.reason)
    fault = failure and {"kind": failure.kind, "reason": failure.line(private or cause)}
    return {key: value for key, value in vars(scene).items() if key != "acted"} | {
        "played": scene.played,
        "lines": [words_data(words) for words in scene.lines],
        "effects": [asdict(effect) for effect in scene.effects],
        "outcome": scene.outcome and asdict(scene.outcome),
        "fault": fault,
        "note": scene.note if private else "",
    }
