"""Runs a bot over the referee's batches. Whatever the bot raises becomes an answer."""

from __future__ import annotations

import sys
from time import perf_counter
from typing import Any, Final

from uno_engine.actions import Action
from uno_sdk import answers
from uno_sdk.bot import MatchResult
from uno_sdk.codec import read_events
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.loading import describe
from uno_sdk.outbox import Outbox
from uno_sdk.questions import Batch, Question
from uno_sdk.sitting import Entry, Sitting
from uno_sdk.wire_view import Story, WireView

_MAX_ERROR: Final = 4000
_STRIDE: Final = 32
_CHUNK_SHARE = 0.25
"""The part of the time allowed that a call of `choose_many` aims to take."""
_LONGEST_AIM = 1.0
_BOT_FAILURES = (Exception, SystemExit)


class _Table:
    def __init__(self, sitting: Sitting) -> None:
        self.sitting = sitting
        self.story = Story(0)

    def view(self, question: Question, now: float) -> WireView:
        if question.round != self.story.round:
            self.story = Story(question.round)
        self.story.decisions.extend(question.encoded)
        return WireView(self.sitting, question, self.story, now)


class Answerer:
    """One connection's tables."""

    def __init__(self, entry: Entry, outbox: Outbox) -> None:
        self._entry = entry
        self._outbox = outbox
        self._tables: dict[int, _Table] = {}
        self._chunk = 1

    def handle(self, batch: Batch) -> None:
        for start in batch.starts:
            sitting = Sitting(self._entry, start.seat, start.players, start.rules, start.seed)
            self._tables[start.table] = _Table(sitting)
        if batch.unread:
            self._outbox.begin_batch(batch.seconds_allowed)
            if self._entry.chooses_many:
                self._answer_in_chunks(batch)
            else:
                self._answer_each(batch)
            self._outbox.end_batch()
        for number, end in batch.ends:
            table = self._tables.pop(number)
            if self._entry.hears_end:
                self._end(table.sitting, pb.MatchEnd.FromString(end))

    def _answer_each(self, batch: Batch) -> None:
        finish = self._outbox.answers.append
        hold = self._outbox.hold_seconds
        flushed = perf_counter()
        while batch.unread:
            questions = batch.questions(_STRIDE)
            tables = self._tables_of(questions)
            started = perf_counter()
            for place, question in enumerate(questions):
                if started - flushed > hold:
                    self._outbox.flush()
                    started = flushed = perf_counter()
                outcome = self._choose(tables[place], question, started)
                now = perf_counter()
                finish(answers.answer(question.id, outcome, now - started))
                started = now

    def _tables_of(self, questions: list[Question]) -> list[_Table]:
        tables = [self._tables[question.table] for question in questions]
        # Touched in a tight loop, their parts reach the processor's cache together, not in turn.
        parts: list[object] = []
        for table in tables:
            parts.append(table.story.decisions)
            parts.append(table.sitting._bot)
            parts.append(table.sitting._rng)
        return tables

    def _choose(self, table: _Table, question: Question, now: float) -> bytes:
        view = table.view(question, now)
        try:
            choice: object = self._prepare(table.sitting, question).choose(view)
            return _outcome(table.sitting, view, choice)
        except _BOT_FAILURES as raised:
            return answers.failed(_report(raised))

    def _prepare(self, sitting: Sitting, question: Question) -> Any:
        """The bot, set up and told the news. Untyped, so that compiled code takes any answer."""
        if self._entry.listens:
            sitting.tell(read_events(question.message().events))
        return sitting.bot()

    def _answer_in_chunks(self, batch: Batch) -> None:
        while batch.unread:
            chunk = batch.questions(self._chunk)
            started = perf_counter()
            outcomes = self._choose_together(chunk, started)
            each = (perf_counter() - started) / len(chunk)
            for question, outcome in zip(chunk, outcomes, strict=True):
                self._outbox.answers.append(answers.answer(question.id, outcome, each))
            if batch.unread:
                self._outbox.flush()
            allowed = min([question.seconds_allowed() for question in chunk])
            fits = int(_CHUNK_SHARE * min(allowed, _LONGEST_AIM) / max(each, 1e-6))
            self._chunk = max(1, min(fits, max(self._chunk, 2 * len(chunk))))

    def _choose_together(self, chunk: list[Question], now: float) -> list[bytes]:
        tables = self._tables_of(chunk)
        views = [tables[place].view(question, now) for place, question in enumerate(chunk)]
        errors: dict[int, str] = {}
        for place, question in enumerate(chunk):
            try:
                self._prepare(tables[place].sitting, question)
            except _BOT_FAILURES as raised:
                errors[place] = _report(raised)
        try:
            choices = self._choose_many(views)
        except _BOT_FAILURES:
            choices = []  # Asked singly below, so that only the decision at fault pays.
        outcomes: list[bytes] = []
        for place, view in enumerate(views):
            try:
                if place not in errors:
                    choice = choices[place] if choices else self._choose_many([view])[0]
                    outcomes.append(_outcome(tables[place].sitting, view, choice))
            except _BOT_FAILURES as raised:
                errors[place] = _report(raised)
            if place in errors:
                outcomes.append(answers.failed(errors[place]))
        return outcomes

    def _choose_many(self, views: list[WireView]) -> list[object]:
        choices: list[object] = list(self._entry.bot_class.choose_many(views))
        if len(choices) != len(views):
            raise ValueError(f"choose_many returned {len(choices)} actions for {len(views)} views")
        return choices

    def _end(self, sitting: Sitting, end: pb.MatchEnd) -> None:
        result = MatchResult(tuple(end.scores), tuple(end.winners), tuple(end.forfeits))
        try:
            sitting.end(read_events(end.events), result)
        except _BOT_FAILURES as raised:
            self._outbox.send(pb.PlayRequest(problem=pb.Problem(text=_report(raised))))


def _outcome(sitting: Sitting, view: WireView, choice: object) -> bytes:
    if isinstance(choice, Action):
        action = choice.text
    else:
        action = str(choice)[:100].encode(errors="replace").decode()
    return answers.chosen(action, sitting.calls_uno(view, action))


def _report(raised: BaseException) -> str:
    text = describe(raised)
    print(text, file=sys.stderr)
    return text[-_MAX_ERROR:]
