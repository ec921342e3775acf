"""The race's decisions, and its scheduler, with invented results. The test is the clock."""

import contextlib
import random
from collections import Counter, defaultdict

import pytest
from msgspec.structs import replace

from arena.contest.final.plan import (
    PlannedStage,
    default_cap,
    fewest_matches,
    plan_race,
    planned_matches,
)
from arena.contest.final.race import not_clearly_beaten, trace_race
from arena.contest.final.scheduler import RaceScheduler
from arena.contest.final.stored import RacePlan, read_plan, trace_final, write_plan
from arena.runner import settings
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.runner.speeds import save_speeds
from arena.stats.collusion import suspicious_pairs
from arena.store.index import open_index_for_writing
from arena.store.manifest import Limits
from arena.store.roster import DISQUALIFIED, open_roster
from arena.store.run import create_run
from arena.store.schema import UNREAD, PlayedSet, Summary
from arena.worker.messages import Reinstate, Retired, Usage, Withdraw

DECISIONS = 14


def winners(elo, lineup, rng, thrown=None):
    """The winner of each match of a set. `thrown` is a team, and the one that it loses to."""
    weights = {team: 10 ** (elo[team] / 400) for team in lineup}
    if thrown and set(thrown) <= set(lineup):
        weights[thrown[1]] += weights[thrown[0]]
        weights[thrown[0]] = 0
    return rng.choices(lineup, [*weights.values()], k=len(lineup))


def run_race(elo, plan, results=None, retired=(), thrown=None, seed=0):
    results, rng = defaultdict(list) if results is None else results, random.Random(seed)
    for race in trace_race(plan, sorted(elo), results, retired):
        for lineup in race.stages[-1].lineups if race.stages else ():
            while len(results[lineup]) < race.stages[-1].sets:
                won = winners(elo, lineup, rng, thrown)
                results[lineup].append(tuple(map(won.count, lineup)))
    return race, results


def outcomes_of(results):
    return Counter((at, wins, len(at)) for at, sets in results.items() for wins in sets)


@pytest.mark.parametrize(
    ("teams", "seats"), [(2, 2), (3, 2), (30, 2), (300, 2), (9, 4), (30, 4), (12, 10)]
)
def test_a_plan_ends_with_one_table_and_nearly_spends_its_cap(teams, seats):
    plan = plan_race(teams, seats, cap := default_cap(teams))
    assert (plan[0].teams, plan[-1].teams) == (teams, seats)
    assert cap - seats < planned_matches(plan, seats) <= cap


@pytest.mark.parametrize("seats", [2, 4])
def test_the_least_that_a_final_plays_is_linear_in_its_teams(seats):
    assert fewest_matches(3000, seats) < 10.5 * fewest_matches(300, seats) < 10.5 * 300 * 3 * seats


@pytest.mark.parametrize(("seats", "cap"), [(2, 600), (2, 12_000), (4, 6000)])
def test_a_large_stage_gives_all_as_many_matches_against_a_few_others_within_the_cap(seats, cap):
    elo = {f"t{n:02}": -20 * (n * 37 % 70) for n in range(70)}
    race, results = run_race(elo, plan := plan_race(70, seats, cap))
    first = race.stages[0]
    assert len({sum(scores.values()) for scores in first.scores.values()}) == 1
    assert len({team for at in first.lineups if "t00" in at for team in at}) <= 31
    assert all(len(set(at)) == seats for at in results)
    assert sum(map(len, results.values())) * seats <= planned_matches(plan, seats) <= cap
    assert elo[race.order[0]] > -250


def test_matches_thrown_in_a_large_stage_count_for_nothing_once_the_thrower_is_out():
    elo = {f"t{n:02}": 0 for n in range(40)} | {"t01": -400}
    race, _ = run_race(elo, plan_race(40, 2, 20_000), thrown=("t01", "t00"))
    assert ("t00", "t01") in race.stages[0].lineups
    assert not any("t01" in outcome[0] for stage in race.stages[1:] for outcome in stage.outcomes)


def test_a_disqualification_changes_only_the_line_ups_near_the_team():
    ring, stage = [f"t{n}" for n in range(300)], plan_race(300, 2, default_cap(300))[0]
    assert len(set(stage.lineups(ring[1:], 2)) - set(stage.lineups(ring, 2))) == stage.reach


def test_places_go_by_the_stage_reached_and_the_same_results_retrace_them():
    elo = {f"t{n}": -150 * n for n in range(8)}
    race, results = run_race(elo, plan := plan_race(8, 2, 20_000))
    assert [len(stage.teams) for stage in race.stages] == [8, 5, 3, 2]
    assert race.order == sorted(elo) and [*not_clearly_beaten(race)] == []
    assert next(trace_race(plan, sorted(elo), results)) == race
    assert sum(map(len, results.values())) * 2 < 3000  # Each stage was clear early.


@pytest.mark.parametrize("seed", range(5))
def test_a_team_that_throws_its_matches_goes_out_with_its_gift_and_is_named(seed):
    elo = {"best": 0, "other": -10, "friend": -70, "stooge": 0}
    race, results = run_race(elo, plan_race(4, 2, 4000), thrown=("stooge", "friend"), seed=seed)
    assert race.stages[0].teams[0] == "friend" and race.order[2:] == ["friend", "stooge"]
    (pair,) = suspicious_pairs(outcomes_of(results))
    assert (pair.bot, pair.other, pair.win_rate) == ("friend", "stooge", 1.0)
    assert pair.expected == pytest.approx(0.4, abs=0.15)


@pytest.mark.parametrize(("teams", "seats"), [(3, 2), (6, 4)])
def test_a_thrown_pair_is_named_at_any_table_and_honest_ones_are_not(teams, seats):
    elo = {f"t{n}": -30 * n for n in range(teams)}
    plan = plan_race(teams, seats, 12_000)
    assert suspicious_pairs(outcomes_of(run_race(elo, plan)[1])) == []
    thrown = suspicious_pairs(outcomes_of(run_race(elo, plan, thrown=("t2", "t1"))[1]))
    assert [(pair.bot, pair.other) for pair in thrown] == [("t1", "t2")]


def test_one_upset_in_a_short_meeting_is_not_suspicious():
    elo = {f"t{n}": -100 * n for n in range(8)}
    results = run_race(elo, [PlannedStage(8, 1), PlannedStage(2, 1)])[1]
    results["t0", "t7"] = [(0, 2)]
    assert suspicious_pairs(outcomes_of(results)) == []


def test_a_team_that_went_out_only_for_the_budget_keeps_first_place_unsettled():
    results = {("a", "b"): [(1, 1)] * 2 + [(2, 0)] * 200, ("a", "c"): [(2, 0), (1, 1)]}
    results["b", "c"] = [(1, 1)] * 2
    race = next(trace_race([PlannedStage(3, 2), PlannedStage(2, 202)], "abc", results))
    assert race.is_over and race.stages[-1].sets < 202  # The test has ended the last stage.
    assert (race.order, [*not_clearly_beaten(race)]) == (["a", "b", "c"], ["c"])


def test_without_the_winner_the_next_two_play_on_and_level_teams_are_not_settled():
    elo, plan = {"ann": 400, "bob": 0, "cy": 0, "di": -400}, plan_race(4, 2, 4000)
    race, results = run_race(elo, plan)
    assert race.order[0] == "ann" and [*not_clearly_beaten(race)] == []
    del elo["ann"]
    assert not next(trace_race(plan, sorted(elo), results)).is_over
    race, _ = run_race(elo, plan, results)
    assert sorted(race.stages[-1].teams) == ["bob", "cy"]
    assert [*not_clearly_beaten(race)] == [race.order[1]]


def test_a_retired_team_keeps_its_finished_stages_and_the_next_best_moves_up():
    elo, plan = {"a": 600, "b": 400, "c": 200, "d": 0, "e": -200}, plan_race(5, 2, 600)
    results = run_race(elo, [plan[0], PlannedStage(2, 1)])[1]
    race, _ = run_race(elo, plan, results, retired={"a"})
    assert ["".join(stage.teams) for stage in race.stages] == ["abcde", "bcd", "bc"]
    assert race.order == ["b", "c", "d", "e"]


class Final:
    """A stored race on two simulated cores. A set's result depends on its number, as deals do."""

    def __init__(self, folder, cleanup, elo, cap, slow=()):
        self.now, self.elo, self.slow, self._cleanup = 0.0, elo, set(slow), cleanup
        self.warnings = []
        (code := folder.with_suffix(".py")).write_text("")
        bot = settings.read_entrants([code], {}).bots[0]
        bots = [replace(bot, name=team) for team in elo]
        game = settings.read_game({"single_round": True, "seed": "fixed"}, 2)
        self.run = create_run(folder, settings.new_manifest("final", game, bots=bots, duration=1.0))
        stages = plan_race(len(elo), 2, cap)
        write_plan(self.run, RacePlan(stages, unbegun=len(stages) - 1))
        save_speeds(self.run, {team: Usage(10, 10 * self.pace(team)) for team in elo})
        self.roster = cleanup.enter_context(open_roster(self.run, writing=True))
        self.index = cleanup.enter_context(open_index_for_writing(self.run))

    def pace(self, team):
        return 0.7 if team in self.slow else 1e-5

    def begin(self, seconds=7200):
        context = SessionContext(
            self.index, self.warnings.append, self._cleanup, lambda: self.now, thinkers=2
        )
        self.deadline = self.now + seconds
        self.scheduler = RaceScheduler(context, SessionOptions(Limits()), seconds)
        return self

    def blocks(self):
        return list(iter(lambda: self.scheduler.next_block(16, False), None))

    def finish(self, block, number):
        names = [bot.name for bot in block.lineup]
        won = winners(self.elo, names, random.Random(f"{number}{names}"))
        matches = [
            Summary(1, match, number, 2, "", {}, names, [0, 0], [seat], [], [], [], [UNREAD])
            for match, seat in enumerate(map(names.index, won), 2 * number - 1)
        ]
        for team in names:
            self.scheduler.on_usage(team, Usage(2 * DECISIONS, 2 * DECISIONS * self.pace(team)))
            self.now += DECISIONS * self.pace(team)
        played = PlayedSet(number, [b""], matches, decisions=4 * DECISIONS)
        self.index.add([(0, self.scheduler.accept(played)[0].matches)], 0)

    def play(self, most=10**9):
        """Finish so many sets, the latest of those that are open first."""
        while most and not self.scheduler.is_exhausted():
            sets = [(block, number) for block in self.blocks() for number, _ in block.sets]
            for block, number in sets[::-1][:most]:
                self.finish(block, number)
                most -= 1
                self.scheduler.take_orders()
                if self.scheduler.done:  # The command then begins another session.
                    save_speeds(self.run, self.scheduler.speeds.latest)
                    self.begin(self.deadline - self.now)
                    break
        return trace_final(self.run, read_plan(self.run), self.index.outcomes(), self.roster)


@pytest.fixture
def final(tmp_path):
    with contextlib.ExitStack() as cleanup:
        yield lambda name, *details, **more: Final(tmp_path / name, cleanup, *details, **more)


LEVEL = dict.fromkeys(["a", "b", "c", "d"], 0)


def test_an_interrupted_race_plays_the_same_sets_as_one_that_was_not(final):
    whole, broken = final("whole", LEVEL, 400).begin(), final("broken", LEVEL, 400)
    race = whole.play()
    while not (resumed := broken.begin().play(most=23)).is_over:
        pass
    assert resumed == race
    assert dict(broken.index.outcomes()) == dict(whole.index.outcomes())
    assert list(whole.index.set_numbers()) == list(range(1, 201))


@pytest.mark.parametrize("slow_elo", [-60, 60])
def test_a_slow_field_keeps_its_duration_in_balanced_stages_as_was_estimated(final, slow_elo):
    slow = final("slow", LEVEL | {"a": slow_elo}, 16_000, slow="a").begin(1800)
    estimate = slow.scheduler.estimator.seconds_for(slow.scheduler.seats_left())
    race = slow.play()
    assert race.is_over and slow.now < 1800 * 1.02
    assert estimate / 2 < slow.now < estimate * 2
    for stage in race.stages:
        assert {sum(stage.scores[t].values()) for t in stage.teams} == {
            stage.sets * (len(stage.teams) - 1)
        }


def test_cores_that_wait_for_a_slow_bot_do_not_make_the_quick_ones_seem_slow(final):
    scheduler = (slow := final("slow", LEVEL, 16_000, slow="a").begin()).scheduler
    for now in (0.0, 50.0):  # Its 70 s of thought could have been done in 35.
        scheduler.on_usage("a", Usage(100, 70.0))
        scheduler.estimator.measure(now)
    slow.now = 50.0
    scheduler.on_poll()
    assert scheduler.estimator.seconds_for({"b": 1000, "c": 1000}, begun=False) < 60
    assert 1800 < scheduler.estimator.seconds_for(scheduler.seats_left()) < 5400


def test_a_bot_that_turns_slow_cannot_hold_the_final_past_its_duration(final):
    turning = final("turning", LEVEL, 16_000).begin(600)
    turning.slow = set(LEVEL)
    assert turning.play().is_over and turning.now < 600


@pytest.mark.parametrize("seconds", [7200, 60])
def test_many_slow_teams_meet_fewer_opponents_and_are_warned_of_if_none_fits(final, seconds):
    elo = {f"t{n}": 0 for n in range(40)}
    crowd = final("crowd", elo, default_cap(40), slow=elo).begin(seconds)
    race = crowd.play()
    assert race.is_over and (crowd.now < seconds) == (not crowd.warnings) == (seconds == 7200)
    (sets,) = {sum(scores.values()) for scores in race.stages[0].scores.values()}
    assert 2 <= sets < 30 and len(crowd.scheduler.outcomes) * 2 >= 40


def test_a_final_short_of_time_drops_its_middle_stages_but_none_that_was_played(final):
    elo = {f"t{n}": 0 for n in range(100)}
    first_stage = 100 * 2 * DECISIONS * 0.7
    crowd = final("crowd", elo, default_cap(100), slow=elo).begin(seconds := 1.5 * first_stage)
    race = crowd.play()
    sizes = [len(stage.teams) for stage in race.stages]
    assert race.is_over and crowd.now < seconds and not crowd.warnings
    assert sizes[0] == 100 and 4 < sizes[1] < 60 and sizes[-3:] == [4, 3, 2]

    crowd.roster.set_metadata(DISQUALIFIED, {race.order[0]: True})
    again = crowd.begin(seconds=1).play()
    assert [len(stage.teams) for stage in again.stages] == [99, *sizes[1:]]


def test_a_disqualification_withdraws_a_team_at_once_and_can_be_undone(final):
    slow = final("slow", LEVEL, 400, slow="a").begin()
    given = slow.blocks()
    slow.roster.set_metadata(DISQUALIFIED, {"a": True})
    assert slow.scheduler.take_orders() == [Withdraw("a")]
    slow.scheduler.on_dropped([number for block in given for number, _ in block.sets])
    assert sorted(slow.play(most=1).order) == ["b", "c", "d"] and slow.now < 1
    slow.roster.set_metadata(DISQUALIFIED, {"a": None})
    slow.now += 1
    assert slow.scheduler.take_orders() == [Reinstate("a")]
    assert sorted(slow.begin().play().order) == sorted(LEVEL)


def test_a_race_goes_on_without_a_retired_bot(final):
    failing = final("failing", LEVEL, 400).begin()
    failing.scheduler.on_retired(Retired("b", "it crashed"))
    race = failing.play()
    assert race.is_over and sorted(race.order) == ["a", "c", "d"]


def test_a_large_round_robin_that_release_0_2_planned_is_shortened_to_fit(final):
    elo = {f"t{n}": 0 for n in range(40)}
    old = final("old", elo, default_cap(40), slow=elo)
    stages = [PlannedStage(stage.teams, stage.sets) for stage in read_plan(old.run).stages]
    write_plan(old.run, RacePlan(stages))
    assert old.begin().play().is_over and old.now < 7200
