"""Fixtures for schedulers, dispatch and the pool, with no process, socket or real clock."""

import contextlib

import pytest

from arena.bots.spec import BotSpec
from arena.checking.scheduler import CheckScheduler
from arena.comparing.compare import CompareScheduler
from arena.comparing.host import HostScheduler
from arena.league.ladder import LadderScheduler
from arena.league.tournament import TournamentScheduler
from arena.runner import settings
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.speeds import save_speeds
from arena.store.index import open_index_for_writing
from arena.store.manifest import Limits
from arena.store.roster import open_roster
from arena.store.run import create_run
from arena.store.schema import UNREAD, PlayedSet, Summary
from arena.worker.messages import Usage

SCHEDULERS = {
    "check": CheckScheduler,
    "compare": CompareScheduler,
    "host": HostScheduler,
    "ladder": LadderScheduler,
    "tournament": TournamentScheduler,
}


class Bench:
    def __init__(self, folder, cleanup):
        self.now = 0.0
        self._folder, self.cleanup = folder, cleanup

    def clock(self):
        return self.now

    def bot(self, name):
        if name.startswith("far"):
            return BotSpec(name, "remote", name, token_hash=name)
        (self._folder / f"{name}.py").write_text(f"# {name}")
        return settings.read_entrants([self._folder / f"{name}.py"], {}).bots[0]

    def begin(self, kind, names, players=2, limits=None, more=None, **details):
        bots, limits = [self.bot(name) for name in names.split()], limits or Limits()
        game = settings.read_game({"single_round": True}, players)
        listed = [] if kind == "ladder" else bots
        manifest = settings.new_manifest(kind, game, bots=listed, limits=limits, **details)
        self.run = create_run(self._folder / "run", manifest)
        paces = {bot.name: 0.7 if bot.name.startswith("slow") else 1e-5 for bot in bots}
        save_speeds(self.run, {name: Usage(10, 10 * pace) for name, pace in paces.items()})
        if kind == "ladder":
            with open_roster(self.run, writing=True) as roster:
                for bot in bots:
                    roster.add(bot, ())
        self.index = open_index_for_writing(self.run)
        self.cleanup.callback(self.index.db.close)
        return self.sit(SessionOptions(limits, manifest.duration, more))

    def sit(self, session):
        context = SessionContext(self.index, pytest.fail, self.cleanup, self.clock, thinkers=2)
        return SCHEDULERS[self.run.manifest.kind](context, session)

    @staticmethod
    def play(block, winner=min):
        """Return the block's sets, each match won by the bot that `winner` picks by name."""
        names = [bot.name for bot in block.lineup]
        seats, won = len(names), [names.index(winner(names))]

        def match(number, rotation, size):
            place = (number - 1) * seats + rotation + 1
            return Summary(
                1, place, number, size, "", {}, names, [0] * seats, won, [], [], [], [UNREAD]
            )

        return [
            PlayedSet(n, [b""], [match(n, r, size) for r in range(size)]) for n, size in block.sets
        ]


@pytest.fixture
def bench(tmp_path):
    with contextlib.ExitStack() as cleanup:
        yield Bench(tmp_path, cleanup)
