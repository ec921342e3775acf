"""A bot's methods may be `async def`, wherever it plays."""

import asyncio
import sys

import gymnasium
import pytest
from driver import faults_in, games
from gymnasium.utils.env_checker import data_equivalence

from sample_bots.greedy import Greedy
from sample_bots.random import RandomBot
from uno_sdk import Bot, Round, Rules, debugging, decide, play
from uno_sdk.errors import describe

RULES = Rules.preset().replace(target=0)
ASYNC_GREEDY = """
    async def setup(self):
        self.loop = loops.setdefault("first", asyncio.get_running_loop())
    async def choose(self, view):
        await asyncio.sleep(0)
        assert asyncio.get_running_loop() is self.loop
        return super().choose(view)
    """


class Awaiting(Greedy):
    loops = set()  # noqa: RUF012

    async def choose(self, view):
        await asyncio.sleep(0)
        self.loops.add(asyncio.get_running_loop())
        return super().choose(view)


def position():
    return Round.from_position(RULES, hands=["R2 G7", "B1 B2"], top="R4", seat=0).view(0)


def test_it_plays_the_same_matches_on_one_loop_inside_a_running_loop_or_not():
    async def as_in_a_notebook():
        return play([Awaiting, RandomBot], 4, rules=RULES, seed=1)

    expected = play([Greedy, RandomBot], 4, rules=RULES, seed=1).matches
    assert play([Awaiting, RandomBot], 4, rules=RULES, seed=1).matches == expected
    assert asyncio.run(as_in_a_notebook()).matches == expected
    assert len(Awaiting.loops) == 1


def test_it_can_be_the_opponent_in_an_environment():
    def observations(opponent):
        env = gymnasium.make("uno_sdk.envs:UnoArena-v0", opponent=opponent)
        return [env.reset(seed=seed)[0] for seed in range(4)]

    assert data_equivalence(observations(Awaiting), observations(Greedy))


def test_it_can_ask_another_asynchronous_bot():
    class Other(Bot):
        async def choose(self, view):
            return "draw"

    class Asking(Bot):
        async def choose(self, view):
            return decide(Other, view)

    assert str(decide(Asking, position())) == "draw"


def test_a_try_gives_the_line_that_returned_an_illegal_action(monkeypatch):
    class Wrong(Bot):
        async def choose(self, view):
            await asyncio.sleep(0)
            print("thinking")
            return "B9"

    for stream in ("stdout", "stderr"):  # They are put back afterwards.
        monkeypatch.setattr(sys, stream, getattr(sys, stream))
    debugging.watch(Wrong, [])
    with pytest.raises(debugging.IllegalActionError) as raised:
        decide(Wrong, view := position())
    assert 'return "B9"' in describe(raised.value)
    assert view._note == "thinking"


def test_it_is_hosted_and_debugged(arena):
    bot = arena.greedy("my.py", "import asyncio; loops = {}", ASYNC_GREEDY)
    game = ("--single-round", "--seed", 1, "--matches", 2)
    arena("host", bot, "random", *game, "--out", "run")
    arena("host", "my=greedy", "random", *game, "--out", "plain")
    assert games(arena.folder / "run") == games(arena.folder / "plain")
    arena.write(bot, (arena.folder / bot).read_text().replace("assert", "assert not"))
    arena("host", bot, "random", *game, "--faults", 1, "--out", "broken")
    fault = faults_in(arena.folder / "broken")[0]
    assert fault["reason"].splitlines()[1].endswith("in choose")
    shown = arena("debug", "broken", 1, fault["decision"], bot, status=None).stdout
    assert "AssertionError" in shown
