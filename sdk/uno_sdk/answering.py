"""Runs a bot over the referee's batches. Whatever the bot raises becomes an answer."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from time import perf_counter

from uno_engine import Action
from uno_sdk.bot import MatchResult
from uno_sdk.codec import read_events, read_rules
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.loading import describe
from uno_sdk.outbox import FLUSH_SECONDS, Outbox
from uno_sdk.sitting import Entry
from uno_sdk.wire_view import WireSitting, WireView

_MAX_ERROR = 4000
_MAX_THINKING_US = 2**32 - 1
_CHUNK_SHARE = 0.25
"""The part of the time allowed that a call of `choose_many` aims to take."""
_BOT_FAILURES = (Exception, SystemExit)


class Answerer:
    """One connection's tables."""

    def __init__(self, entry: Entry, outbox: Outbox) -> None:
        self._entry = entry
        self._outbox = outbox
        self._tables: dict[int, WireSitting] = {}
        self._chunk = 1

    def handle(self, batch: pb.Batch) -> None:
        for start in batch.starts:
            rules = read_rules(start.rules.SerializeToString())
            self._tables[start.table] = WireSitting(self._entry, start, rules)
        decisions = batch.decisions[:]
        if decisions:
            if len(decisions) > 1:
                self._outbox.begin_batch()
            if self._entry.chooses_many:
                self._answer_in_chunks(decisions)
            else:
                self._answer_each(decisions)
            self._outbox.end_batch()
        for end in batch.ends:
            sitting = self._tables.pop(end.table)
            if self._entry.hears_end:
                self._end(sitting, end)

    def _answer_each(self, decisions: Sequence[pb.Decision]) -> None:
        entry, tables, finished = self._entry, self._tables, self._outbox.answers
        started = flushed = perf_counter()
        for decision in decisions:
            if started - flushed > FLUSH_SECONDS:
                self._outbox.flush()
                started = flushed = perf_counter()
            sitting = tables[decision.table]
            view = sitting.view(decision, started)
            action = error = None
            call_uno = True
            try:
                if entry.listens:
                    sitting.tell(read_events(decision.events))
                choice = sitting.bot.choose(view)
                action = choice.text if isinstance(choice, Action) else _as_text(choice)
                if entry.decides_uno:
                    call_uno = sitting.calls_uno(view, action)
            except _BOT_FAILURES as raised:
                action, error = None, _report(raised)
            now = perf_counter()
            finished.append((decision.id, action, error, call_uno, _micros(now - started)))
            started = now

    def _answer_in_chunks(self, decisions: Sequence[pb.Decision]) -> None:
        while decisions:
            chunk, decisions = decisions[: self._chunk], decisions[self._chunk :]
            started = perf_counter()
            outcomes = self._choose_together(chunk, started)
            each = (perf_counter() - started) / len(chunk)
            for decision, (action, error, call_uno) in zip(chunk, outcomes, strict=True):
                self._outbox.answers.append((decision.id, action, error, call_uno, _micros(each)))
            if decisions:
                self._outbox.flush()
            allowed = min(decision.time_left or 1.0 for decision in chunk)
            fits = int(_CHUNK_SHARE * allowed / max(each, 1e-6))
            self._chunk = max(1, min(fits, max(self._chunk, 2 * len(chunk))))

    def _choose_together(
        self, chunk: Sequence[pb.Decision], now: float
    ) -> list[tuple[str | None, str | None, bool]]:
        sittings = [self._tables[decision.table] for decision in chunk]
        views = [s.view(decision, now) for s, decision in zip(sittings, chunk, strict=True)]
        errors: dict[int, str] = {}
        for place, (sitting, decision) in enumerate(zip(sittings, chunk, strict=True)):
            try:
                sitting.bot  # noqa: B018 (runs setup)
                if self._entry.listens:
                    sitting.tell(read_events(decision.events))
            except _BOT_FAILURES as raised:
                errors[place] = _report(raised)
        try:
            choices: Sequence[object] | None = self._choose_many(views)
        except _BOT_FAILURES:
            choices = None  # Asked singly below, so that only the decision at fault pays.
        outcomes: list[tuple[str | None, str | None, bool]] = []
        for place, (sitting, view) in enumerate(zip(sittings, views, strict=True)):
            try:
                action = _as_text(choices[place] if choices else self._choose_many([view])[0])
                call_uno = sitting.calls_uno(view, action)
            except _BOT_FAILURES as raised:
                errors[place] = _report(raised)
            failed = place in errors
            outcomes.append((None, errors[place], True) if failed else (action, None, call_uno))
        return outcomes

    def _choose_many(self, views: list[WireView]) -> Sequence[object]:
        choices = list(self._entry.bot_class.choose_many(views))
        if len(choices) != len(views):
            raise ValueError(f"choose_many returned {len(choices)} actions for {len(views)} views")
        return choices

    def _end(self, sitting: WireSitting, end: pb.MatchEnd) -> None:
        result = MatchResult(tuple(end.scores), tuple(end.winners), tuple(end.forfeits))
        try:
            sitting.end(read_events(end.events), result)
        except _BOT_FAILURES as raised:
            self._outbox.send(pb.PlayRequest(problem=pb.Problem(text=_report(raised))))


def _as_text(choice: object) -> str:
    return str(choice)[:100].encode(errors="replace").decode()


def _micros(seconds: float) -> int:
    return int(seconds * 1e6) if seconds < 4000 else _MAX_THINKING_US


def _report(raised: BaseException) -> str:
    text = describe(raised)
    print(text, file=sys.stderr)
    return text[-_MAX_ERROR:]
