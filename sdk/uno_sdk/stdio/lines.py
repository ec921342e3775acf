"""Writing messages as lines, and reading answers. docs/protocol.md has the format."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, unquote

from uno_engine.actions import ACTION_BY_TEXT
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire import answers
from uno_sdk.wire.messages import PHASE_BY_NUMBER

_PHASES = {number: phase.value for number, phase in PHASE_BY_NUMBER.items()}
_ACTIONS = {text.lower(): text for text in ACTION_BY_TEXT}
_COUNT = re.compile(r"\scount\.([^\s=]+)=(-?\d+(?:\.\d+)?(?:[eE][-+]?\d+)?)(?!\S)")


def _text(name: str, value: Any) -> str:
    if name == "phase":
        return _PHASES.get(value, "")
    if name == "hands":
        return "/".join(",".join(hand.cards) for hand in value)
    if isinstance(value, bool | int):
        return str(value).lower()
    return value if isinstance(value, str) else ",".join(map(str, value))


def _pairs(message: Any, leaving_out: Iterable[str] = (), prefix: str = "") -> str:
    names = [name for name in message.DESCRIPTOR.fields_by_name if name not in leaving_out]
    return " ".join(f"{prefix}{name}={_text(name, getattr(message, name))}" for name in names)


@functools.lru_cache(maxsize=64)
def _rules(encoded: bytes) -> str:
    return _pairs(pb.Rules.FromString(encoded), prefix="rules.")


@functools.lru_cache(maxsize=4096)
def _event(encoded: bytes) -> str:
    event = pb.Event.FromString(encoded)
    kind = event.WhichOneof("kind")
    return f"kind={kind} {_pairs(getattr(event, kind))}\n" if kind else "kind=unknown\n"


def _events(table: int, events: Iterable[pb.Event]) -> str:
    start = f"event table={table} "
    return "".join([start + _event(event.SerializeToString()) for event in events])


def start(message: pb.MatchStart, params: Mapping[str, str]) -> str:
    own = {**params, **message.params}
    given = "".join(f" params.{quote(key)}={quote(own[key], ',:/')}" for key in sorted(own))
    rules = _rules(message.rules.SerializeToString())
    return f"start {_pairs(message, ('rules', 'params'))} {rules}{given}\n"


def decision(d: pb.Decision) -> str:
    """Return the lines for a decision: its events, and then the decision itself."""
    clock = f" time_left={d.time_left:.3f}" if d.HasField("time_left") else ""
    return (
        f"{_events(d.table, d.events)}decision id={d.id} table={d.table} round={d.round} "
        f"phase={_PHASES.get(d.phase, '')} legal_actions={','.join(d.legal_actions[:])} "
        f"hand={','.join(d.hand[:])} top={d.top} color={d.color} direction={d.direction} "
        f"hand_sizes={','.join(map(str, d.hand_sizes[:]))} stock_size={d.stock_size} "
        f"scores={','.join(map(str, d.scores[:]))} penalty={d.penalty}{clock}\n"
    )


def end(message: pb.MatchEnd) -> str:
    return f"{_events(message.table, message.events)}end {_pairs(message, ('events',))}\n"


def stop_cause(line: bytes) -> str | None:
    """Return the cause in a line that asks to stop the run, or None for any other line."""
    if not line.startswith(b"stop cause="):
        return None
    return line.decode(errors="replace").partition("=")[2].strip()


@functools.lru_cache(maxsize=1024)
def outcome(line: bytes) -> bytes | None:
    """Return the encoded answer in a line, or None if the line is not an answer."""
    answer, _, note = line.decode(errors="replace").strip().partition(" note=")
    counts = _COUNT.findall(answer)
    action, *more = _COUNT.sub("", answer).lower().split() or [""]
    if action not in _ACTIONS or more not in ([], ["call_uno=true"], ["call_uno=false"]):
        return None
    chosen = answers.chosen(_ACTIONS[action], more != ["call_uno=false"])
    totals: defaultdict[str, float] = defaultdict(float)
    for name, amount in counts:
        totals[unquote(name)] += float(amount)
    chosen += answers.counted(totals)
    return chosen + answers.noted(note) if note else chosen
