"""Runs a bot over the referee's batches. Whatever the bot raises becomes an answer."""

from __future__ import annotations

import sys
from time import perf_counter
from typing import Any, Final

from uno_engine.actions import Action
from uno_sdk import answers
from uno_sdk.bot import MatchResult
from uno_sdk.codec import read_events, read_rules
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.loading import describe
from uno_sdk.outbox import FLUSH_SECONDS, Outbox
from uno_sdk.questions import Batch, Question
from uno_sdk.sitting import Entry, Sitting
from uno_sdk.wire_view import Story, WireView

_MAX_ERROR: Final = 4000
_CHUNK_SHARE = 0.25
"""The part of the time allowed that a call of `choose_many` aims to take."""
_BOT_FAILURES = (Exception, SystemExit)


class _Table:
    def __init__(self, sitting: Sitting) -> None:
        self.sitting = sitting
        self._story = Story(0)

    def view(self, question: Question, now: float) -> WireView:
        if question.round != self._story.round:
            self._story = Story(question.round)
        self._story.decisions.append(question.encoded)
        return WireView(self.sitting, question, self._story, now)


class Answerer:
    """One connection's tables."""

    def __init__(self, entry: Entry, outbox: Outbox) -> None:
        self._entry = entry
        self._outbox = outbox
        self._tables: dict[int, _Table] = {}
        self._chunk = 1

    def handle(self, batch: Batch) -> None:
        for start in batch.starts:
            rules = read_rules(start.rules.SerializeToString())
            sitting = Sitting(self._entry, start.seat, start.players, rules, start.seed)
            self._tables[start.table] = _Table(sitting)
        if batch.decisions:
            self._outbox.begin_batch()
            if self._entry.chooses_many:
                self._answer_in_chunks([Question(encoded) for encoded in batch.decisions])
            else:
                self._answer_each(batch.decisions)
            self._outbox.end_batch()
        for end in batch.ends:
            table = self._tables.pop(end.table)
            if self._entry.hears_end:
                self._end(table.sitting, end)

    def _answer_each(self, decisions: list[bytes]) -> None:
        finish = self._outbox.answers.append
        started = flushed = perf_counter()
        for encoded in decisions:
            if started - flushed > FLUSH_SECONDS:
                self._outbox.flush()
                started = flushed = perf_counter()
            question = Question(encoded)
            table = self._tables[question.table]
            view = table.view(question, started)
            try:
                choice: object = self._prepare(table.sitting, question).choose(view)
                outcome = _outcome(table.sitting, view, choice)
            except _BOT_FAILURES as raised:
                outcome = answers.failed(_report(raised))
            now = perf_counter()
            finish(answers.answer(question.id, outcome, now - started))
            started = now

    def _prepare(self, sitting: Sitting, question: Question) -> Any:
        """The bot, set up and told the news. Untyped, so that compiled code takes any answer."""
        if self._entry.listens:
            sitting.tell(read_events(question.message().events))
        return sitting.bot()

    def _answer_in_chunks(self, questions: list[Question]) -> None:
        while questions:
            chunk, questions = questions[: self._chunk], questions[self._chunk :]
            started = perf_counter()
            outcomes = self._choose_together(chunk, started)
            each = (perf_counter() - started) / len(chunk)
            for question, outcome in zip(chunk, outcomes, strict=True):
                self._outbox.answers.append(answers.answer(question.id, outcome, each))
            if questions:
                self._outbox.flush()
            allowed = min([question.message().time_left or 1.0 for question in chunk])
            fits = int(_CHUNK_SHARE * allowed / max(each, 1e-6))
            self._chunk = max(1, min(fits, max(self._chunk, 2 * len(chunk))))

    def _choose_together(self, chunk: list[Question], now: float) -> list[bytes]:
        tables = [self._tables[question.table] for question in chunk]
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
