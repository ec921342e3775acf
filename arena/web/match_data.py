"""A match as the page's replay needs it."""

from __future__ import annotations

from typing import Any

from arena.analysis.story import Scene, describe_rules, ending, scenes, seat_names
from arena.store.records import Record
from arena.text.reasons import public
from uno_engine import Card


def match_data(record: Record, viewer: int | None, notes: bool) -> dict[str, Any]:
    """With a `viewer`, it holds nothing that this seat did not see."""
    return {
        "match": record.match,
        "rules": describe_rules(record.rules),
        "names": seat_names(record),
        "ending": ending(record),
        "viewer": viewer,
        "scenes": [_scene(scene, notes) for scene in scenes(record, viewer)],
    }


def _scene(scene: Scene, notes: bool) -> dict[str, Any]:
    lines = [
        [{"card": word.text} if isinstance(word, Card) else word for word in words if word]
        for words in scene.lines
    ]
    fault = scene.fault and {"kind": scene.fault.kind, "reason": public(scene.fault.reason)}
    return vars(scene) | {"lines": lines, "fault": fault, "note": scene.note * notes}
