"""Fixtures for the referee with no sockets, in which the test plays the bots and the clock."""

import pytest

from arena.referee.answers import Answer
from arena.referee.clock import TimeControl
from arena.referee.faults import FaultRecord
from arena.referee.player import Player
from arena.referee.referee import Cores, Referee
from uno_engine import Rules
from uno_engine.match import Match
from uno_engine.schedule import Deals


class Room:
    """A referee in which `bot` moves first at every table. Opponents are asked only on request."""

    def __init__(
        self, tables=3, move=1.0, bank=0.0, seats=2, cores=None, round_trip=0.0, may_return=False
    ):
        control = TimeControl(move, bank)
        self.now = self.started = 0.0
        self.referee = Referee(control)
        self.bot, *self.others = players = [
            Player(control, FaultRecord(may_return)) for _ in range(seats)
        ]
        shared = cores and Cores(cores)
        for player in players:
            self.referee.add(player, shared)
            player.connect(round_trip)
        self.tables = [self.open_table() for _ in range(tables)]
        self.open = []

    def open_table(self):
        for label in range(len(self.bot.inbox.seats) * 100, 10**6):
            match = Match(Rules.preset(), 1 + len(self.others), Deals("seed", str(label)))
            if match.legal_actions[0].card and match.legal_actions[0].card.is_number:
                seating = self.others.copy()
                seating.insert(match.seat, self.bot)
                return self.referee.open_table(match, seating)

    def ask(self):
        """Send the bot what is waiting, and return the places of those tables."""
        self.referee.review_probation()
        self.started = self.started if self.bot.turn() else self.now
        batch = self.bot.take_batch(self.now)
        self.open += [(batch.first_id + i, seat) for i, seat in enumerate(batch.decisions)]
        return [
            self.tables.index(s.table) if s.table in self.tables else None for s in batch.decisions
        ]

    def answer(self, *thinking, after=0.0, cpu=False):
        """Send one message, with a good answer for each thinking time."""
        self.wait(after)
        asked, self.open = self.open[: len(thinking)], self.open[len(thinking) :]
        answers = [
            Answer(number, str(seat.table.match.legal_actions[0]), True, int(seconds * 1e6))
            for (number, seat), seconds in zip(asked, thinking, strict=True)
        ]
        for answer in answers if cpu else ():
            answer.cpu_us = answer.thinking_us
        self.bot.receive(answers, self.now)
        self.started = self.now

    def wait(self, seconds):
        """Let time pass, and then give the referee a reading of the bot's stopwatch."""
        self.now += seconds
        if self.bot.turn():
            self.bot.note_time(self.now - self.started)
        self.referee.tick(self.now)

    def restart(self, fault=None):
        self.bot.lose(fault or self.bot.dismissed_for)
        self.bot.connect()
        self.open = []

    def opponents_reply(self):
        while any(player.has_decisions() for player in self.others):
            for player in self.others:
                self.reply(player, player.take_batch(self.now))

    def reply(self, player, batch):
        """Answer each decision well and at once."""
        actions = [str(seat.table.match.legal_actions[0]) for seat in batch.decisions]
        if actions:
            player.receive([Answer(batch.first_id + i, a) for i, a in enumerate(actions)], self.now)

    @property
    def faults(self):
        """Return for each table, the kinds of its faults."""
        return [" ".join(fault.kind for _, _, fault in table.faults) for table in self.tables]


@pytest.fixture
def room():
    return Room
