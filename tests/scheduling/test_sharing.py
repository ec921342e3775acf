"""How a contest's ladder shares its time, with every bot's thinking simulated step by step."""

import random
from collections import Counter

import pytest

from arena.contest.final.plan import DEFAULT_SECONDS, fewest_matches
from arena.contest.ladder.forecast import describe_cost, seconds_per_seat, wait_of
from arena.contest.ladder.scheduler import ContestScheduler
from arena.contest.service import create_contest
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.speeds import save_speeds
from arena.store.index import open_index_for_writing
from arena.store.manifest import Limits
from arena.worker.messages import Usage, Withdraw

DECISIONS, QUICK, SLOW = 250, 1e-4, 0.7
TEN = [f"s{n}" for n in range(10)]


def usage(decisions, pace):
    return Usage(decisions, decisions * pace, decisions * pace if pace == SLOW else 0)


class Ladder:
    """A contest on two cores, whose SLOW bots sleep. The sets of a block end together."""

    def __init__(self, bench, folder, processes=24):
        self.bench, self.paces, self.open = bench, {}, []
        self.played, self.thought, self.most_seated = Counter(), Counter(), 0
        self.rng = random.Random(1)
        self.run = create_contest(folder / "contest", {"move_time": "1s"}, None)
        self.run.log.touch()
        (self.run.folder / "contest.toml").write_text("most_matches = 200")
        index = open_index_for_writing(self.run)
        bench.cleanup.callback(index.db.close)
        machine = {"thinkers": 40, "cores": 2, "processes": processes}
        context = SessionContext(index, pytest.fail, bench.cleanup, bench.clock, **machine)
        self.schedule = ContestScheduler(context, SessionOptions(Limits(processes=processes)))

    def enter(self, names, pace):
        for name in names:
            self.paces[name] = pace
            save_speeds(self.run, {name: Usage(10, 10 * pace)})  # A check does not measure sleep.
            self.schedule.roster.add_version(self.bench.bot(name), name)

    def play(self, seconds, step=1):
        for _ in range(seconds // step):
            self.bench.now += step
            for order in self.schedule.take_orders():
                for entry in self.open.copy() if isinstance(order, Withdraw) else ():
                    if order.name in (bot.name for bot in entry[0].lineup):
                        self.open.remove(entry)
                        self.schedule.on_dropped([number for number, _ in entry[0].sets])
            while block := self.schedule.next_block(512, False):
                self.open.append([block, block.matches * DECISIONS])
            seated = {bot.name for block, _ in self.open for bot in block.lineup}
            self.most_seated = max(self.most_seated, len(seated))
            awake = sum(SLOW not in [self.paces[b.name] for b in e[0].lineup] for e in self.open)
            for entry in self.open.copy():
                self._think(entry, step, min(1, 2 / max(awake, 1)))

    def _think(self, entry, step, share_of_a_core):
        names = [bot.name for bot in entry[0].lineup]
        paces = [self.paces[name] for name in names]
        each = SLOW if SLOW in paces else sum(paces) / share_of_a_core
        made = min(entry[1], step / each)
        entry[1] -= made
        for name in names:
            self.schedule.on_usage(name, usage(made, self.paces[name]))
            self.thought[name] += made * self.paces[name]
        if entry[1] <= 0:
            self.open.remove(entry)
            for played in self.bench.play(entry[0], winner=self.rng.choice):
                played.decisions = 2 * DECISIONS * len(played.matches)
                self.schedule.accept(played)
                self.played.update(dict.fromkeys(names, len(played.matches)))


def test_a_newcomer_is_rated_at_once_beside_ten_slow_teams_that_all_advance(bench, tmp_path):
    ladder = Ladder(bench, tmp_path)
    ladder.enter(["greedy", "expert"], QUICK)
    ladder.enter(TEN, SLOW)
    ladder.play(20)
    ladder.enter(["new"], QUICK)
    ladder.play(20)
    assert ladder.played["new"] >= 200
    ladder.play(400, step=10)
    assert min(ladder.played[name] for name in TEN) >= 2
    assert ladder.most_seated <= 24


def test_teams_that_all_turn_slow_at_once_hold_nobody_up_and_still_advance(bench, tmp_path):
    ladder = Ladder(bench, tmp_path, processes=64)
    ladder.enter(["greedy", "expert", *TEN], QUICK)
    ladder.play(2)
    before = ladder.played.copy()
    ladder.paces |= dict.fromkeys(TEN, SLOW)
    ladder.play(2)
    ladder.enter(["new"], QUICK)
    ladder.play(90)
    assert ladder.played["new"] >= 200
    ladder.play(330, step=10)
    assert all(ladder.played[name] > before[name] for name in TEN)


@pytest.mark.parametrize("pace", [0.015, 0.9])
def test_a_newcomer_does_not_wait_for_teams_that_fill_the_cores(bench, tmp_path, pace):
    ladder = Ladder(bench, tmp_path, processes=256)
    ladder.enter(["greedy", "expert"], QUICK)
    ladder.enter([f"s{n}" for n in range(40)], pace)
    ladder.play(60, step=2)
    ladder.enter(["new"], QUICK)
    ladder.play(60)
    assert ladder.played["new"] >= 200
    assert ladder.most_seated <= 24


def test_a_rush_of_teams_is_rated_in_few_blocks_and_on_several_opponents(bench, tmp_path):
    ladder, teams = Ladder(bench, tmp_path), [f"t{n}" for n in range(40)]
    ladder.enter(teams, 1e-5)
    while min(ladder.played[name] for name in teams) < 200:
        ladder.play(1)
    pairs = {names for names, _, _ in ladder.schedule.state.tally.outcomes}
    assert min(sum(name in pair for pair in pairs) for name in teams) >= 3
    assert ladder.played.total() <= 1.1 * 200 * len(teams)


def test_a_slow_team_gets_its_turn_while_quick_ones_refine_their_ratings(bench, tmp_path):
    ladder = Ladder(bench, tmp_path)
    (ladder.run.folder / "contest.toml").write_text(
        "most_matches = 100000\nprovisional_matches = 8"
    )
    ladder.enter([f"t{n}" for n in range(30)], 0.001)
    ladder.play(60, step=2)
    ladder.enter(["s0"], 0.02)
    before = ladder.played.total()
    ladder.play(60, step=2)
    assert ladder.played.total() > before + 100
    assert ladder.played["s0"] >= 2


def test_slow_teams_need_not_wait_for_two_quick_ones_to_finish_with_each_other(bench, tmp_path):
    ladder = Ladder(bench, tmp_path)
    ladder.enter(["greedy", "expert", "s0"], QUICK)
    ladder.schedule.on_usage("s0", usage(100, SLOW))
    ladder.paces["s0"] = SLOW
    ladder.play(1)
    assert ladder.thought["s0"] > 0 and ladder.thought["expert"] > 0


def test_teams_get_equal_time_so_the_slower_have_fewer_matches(bench, tmp_path):
    ladder = Ladder(bench, tmp_path)
    ladder.enter(["greedy"], QUICK)
    ladder.enter(TEN[:5], 0.01)
    ladder.enter(TEN[5:], 0.04)
    ladder.play(500, step=2)
    seconds = [ladder.thought[name] for name in TEN]
    assert max(seconds) < 1.5 * min(seconds)
    assert min(ladder.played[n] for n in TEN[:5]) > 2 * max(ladder.played[n] for n in TEN[5:])


def test_the_wait_for_a_rating_is_forecast_to_a_factor_of_two(bench, tmp_path):
    ladder = Ladder(bench, tmp_path)
    ladder.enter(["greedy"], QUICK)
    ladder.enter(TEN[:6], 0.004)
    ladder.play(5)
    forecast, since = wait_of(ladder.run, "s0"), bench.now
    while ladder.played["s0"] < 200:
        ladder.play(5)
    assert 0.5 < forecast / (bench.now - since) < 2


@pytest.mark.parametrize("single_round", [False, True])
def test_thirty_teams_that_use_all_the_default_clock_fit_the_default_final(tmp_path, single_round):
    game = create_contest(tmp_path / "c", {"single_round": single_round}, None).manifest.game
    assert (game.move_time, game.time_bank) == (0.02, 0.5 if single_round else 1)
    assert fewest_matches(30, 2) * 2 * seconds_per_seat(game) / 2 < DEFAULT_SECONDS
    assert describe_cost(game, 2).endswith("matches in its 2 h.")


def test_a_clock_that_is_given_is_kept_and_its_cost_is_said(tmp_path):
    game = create_contest(tmp_path / "c", {"move_time": "1s"}, None).manifest.game
    assert (game.move_time, game.time_bank) == (1, 0)
    assert "their final takes at least 7.6 h" in describe_cost(game, 2)


def test_a_version_that_is_replaced_while_the_roster_is_read_is_not_paired(
    bench, tmp_path, monkeypatch
):
    ladder = Ladder(bench, tmp_path)
    ladder.enter(["ann", "bob", "cy"], 0.0001)
    roster = ladder.schedule.roster
    stale = roster.members()
    roster.add_version(bench.bot("ann-again"), "ann")
    assert "ann" not in {member.bot.name for member in roster.members() if member.active}
    monkeypatch.setattr(roster, "members", lambda: stale)
    ladder.schedule.read_roster()
    assert {bot.name for bot in ladder.schedule.next_block(8, False).lineup} == {"bob", "cy"}
