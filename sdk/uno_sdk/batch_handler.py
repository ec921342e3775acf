"""Running a bot over the referee's batches. Whatever the bot raises becomes an answer."""

from __future__ import annotations

import sys
from time import process_time
from typing import Final

from uno_engine.actions import Action
from uno_engine.events import Event
from uno_sdk.awaiting import result_of
from uno_sdk.bot import MatchResult
from uno_sdk.clock import Clock
from uno_sdk.errors import StopRun, describe
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.instance import BotFactory, BotInstance
from uno_sdk.outbox import Outbox
from uno_sdk.params import read_params
from uno_sdk.wire import answers as wire_answers
from uno_sdk.wire.batch import WireBatch, WireDecision
from uno_sdk.wire.events import OF_MATCH_END, events_in
from uno_sdk.wire.messages import UnknownError
from uno_sdk.wire.view import RoundHistory, WireView

_MAX_ERROR: Final = 4000
_STRIDE: Final = 32
"""How many decisions are decoded at a time, so that the first answer does not wait for all."""
_MOST_FACTORIES: Final = 1000
_CHUNK_SHARE = 0.25
"""The fraction of the move time that a call of `choose_many` aims to take."""
_LONGEST_ALLOWED = 60.0
"""With no clock, or a longer one, chunks are sized as if a decision had this many seconds."""
_LONG_DECISION: Final = 0.002
"""The shortest decision for which reading the CPU time is worth its cost."""
_BOT_FAILURES = (Exception, SystemExit)


class _OpenMatch:
    """A bot's instance in one match, and the events that its seat has been sent."""

    def __init__(self, instance: BotInstance) -> None:
        self.instance = instance
        self.history = RoundHistory(instance, 0)
        self.news: list[Event] = []
        """The latest decision's events, kept only if the bot has hooks for them."""

    def view(self, decision: WireDecision, clock: Clock, now: float) -> WireView:
        if decision.round != self.history.round:
            self.history = RoundHistory(self.instance, decision.round)
        if self.instance.factory.listens:
            self.news = self.history.add_news(decision)
        else:
            self.history.decisions.extend(decision.from_events_on())
        return WireView(self.instance, decision, self.history, clock, now)


class BatchHandler:
    """The handler that answers the decisions of all the matches on one connection."""

    def __init__(
        self,
        factory: BotFactory,
        outbox: Outbox,
        texts: dict[str, str] | None = None,
        prints: bool = True,
        cpu_clock: bool = False,
    ) -> None:
        """Create a handler. `texts` are the raw parameters. `prints` sends tracebacks to stderr."""
        self._texts = texts or {}
        self._prints = prints
        self._clock = Clock(cpu_clock)
        self._factories = {b"": factory}
        self._factory = factory
        self._outbox = outbox
        self._tables: dict[int, _OpenMatch] = {}
        self._chunk = 1

    def handle(self, batch: WireBatch) -> None:
        for start in batch.starts:
            factory = self._factory_with(start.params)
            instance = BotInstance(factory, start.seat, start.players, start.rules(), start.seed)
            self._tables[start.table] = _OpenMatch(instance)
        if batch.unread:
            self._outbox.begin_batch()
            if self._factory.chooses_many:
                self._answer_in_chunks(batch)
            else:
                self._answer_each(batch)
            self._outbox.end_batch()
        for number, end in batch.ends:
            table = self._tables.pop(number)
            if self._factory.hears_end:
                self._end(table.instance, end)

    def _factory_with(self, params: bytes) -> BotFactory:
        factory = self._factories.get(params)
        if factory is None:
            if len(self._factories) > _MOST_FACTORIES:
                self._factories = {b"": self._factory}
            bot_class = self._factory.bot_class
            texts = self._texts | dict(pb.MatchStart.FromString(params).params)
            values = read_params(bot_class, texts, tries=False)
            factory = self._factories[params] = BotFactory(bot_class, values)
        return factory

    def _answer_each(self, batch: WireBatch) -> None:
        finish = self._outbox.answers.append
        hold = self._outbox.hold_seconds
        clock = self._clock
        flushed = clock.read()
        while batch.unread:
            decisions = batch.decisions(_STRIDE)
            started = clock.read()
            for decision in decisions:
                if started - flushed > hold:
                    self._outbox.flush()
                    started = flushed = clock.read()
                cpu_before = started - clock.slept
                outcome = self._choose(self._tables[decision.table], decision, started)
                now = clock.read()
                if now - started > _LONG_DECISION and clock.counts_cpu:
                    outcome += wire_answers.used_cpu(process_time() - cpu_before)
                finish(wire_answers.answer(decision.id, outcome, now - started))
                started = now

    def _choose(self, table: _OpenMatch, decision: WireDecision, now: float) -> bytes:
        view = table.view(decision, self._clock, now)
        try:
            self._run_hooks(table, decision)
            return _outcome(table.instance, view, table.instance.choose(view))
        except _BOT_FAILURES as raised:
            return _with_records(wire_answers.failed(self._report(raised)), view)

    def _run_hooks(self, table: _OpenMatch, decision: WireDecision) -> None:
        if decision.unknown:
            raise UnknownError(decision.unknown)
        if self._factory.listens:
            table.instance.tell(table.news)

    def _answer_in_chunks(self, batch: WireBatch) -> None:
        while batch.unread:
            chunk = batch.decisions(self._chunk)
            started = self._clock.read()
            outcomes = self._choose_together(chunk, started)
            each = (self._clock.read() - started) / len(chunk)
            for decision, outcome in zip(chunk, outcomes, strict=True):
                self._outbox.answers.append(wire_answers.answer(decision.id, outcome, each))
            if batch.unread:
                self._outbox.flush()
            allowed = min([decision.details().seconds_allowed for decision in chunk])
            fits = int(_CHUNK_SHARE * min(allowed, _LONGEST_ALLOWED) / max(each, 1e-6))
            self._chunk = max(1, min(fits, max(self._chunk, 2 * len(chunk))))

    def _choose_together(self, chunk: list[WireDecision], now: float) -> list[bytes]:
        tables = [self._tables[decision.table] for decision in chunk]
        views = [tables[place].view(each, self._clock, now) for place, each in enumerate(chunk)]
        errors: dict[int, str] = {}
        for place, decision in enumerate(chunk):
            try:
                self._run_hooks(tables[place], decision)
                views[place].bot = tables[place].instance.bot()
            except _BOT_FAILURES as raised:
                errors[place] = self._report(raised)
        try:
            choices = [] if errors else self._choose_many(views)
        except _BOT_FAILURES as raised:
            choices = []  # They are asked singly below, so that only the decision at fault pays.
            if isinstance(raised, StopRun):
                errors = dict.fromkeys(range(len(views)), self._report(raised))
        outcomes: list[bytes] = []
        for place, view in enumerate(views):
            try:
                if place not in errors:
                    choice = choices[place] if choices else self._choose_many([view])[0]
                    outcomes.append(_outcome(tables[place].instance, view, choice))
            except _BOT_FAILURES as raised:
                errors[place] = self._report(raised)
            if place in errors:
                outcomes.append(_with_records(wire_answers.failed(errors[place]), view))
        return outcomes

    def _choose_many(self, views: list[WireView]) -> list[object]:
        choices: list[object] = list(result_of(self._factory.bot_class.choose_many(views)))
        if len(choices) != len(views):
            raise ValueError(f"choose_many returned {len(choices)} actions for {len(views)} views")
        return choices

    def _end(self, instance: BotInstance, encoded: bytes) -> None:
        try:
            instance.tell(events_in(encoded, OF_MATCH_END))
            if self._factory.wants_result:
                end = pb.MatchEnd.FromString(encoded)
                result = MatchResult(tuple(end.scores), tuple(end.winners), tuple(end.forfeits))
                instance.end(result)
        except _BOT_FAILURES as raised:
            self._outbox.send(pb.PlayRequest(problem=pb.Problem(text=self._report(raised))))

    def _report(self, raised: BaseException) -> str:
        """Return the traceback to send. For `StopRun`, first ask the referee to stop the run."""
        if isinstance(raised, StopRun):
            self._outbox.ask_to_stop(str(raised)[:_MAX_ERROR])
        text = describe(raised)
        if self._prints:
            print(text, file=sys.stderr)
        return text[-_MAX_ERROR:]


def _outcome(instance: BotInstance, view: WireView, choice: object) -> bytes:
    if isinstance(choice, Action):
        action = choice.text
    else:
        action = str(choice)[:100].encode(errors="replace").decode()
    return _with_records(wire_answers.chosen(action, instance.calls_uno(view, action)), view)


def _with_records(outcome: bytes, view: WireView) -> bytes:
    """Return an outcome with the note and the counts that the bot left on its view."""
    if view._counts is not None:
        outcome += wire_answers.counted(view._counts)
    return outcome + wire_answers.noted(view._note) if view._note else outcome
