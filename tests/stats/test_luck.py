import random
import statistics

import pytest
from driver import games, read_log

from arena.stats.score_range import LESS_LUCK, less_luck
from arena.stats.sequential import SequentialTest
from sample_bots.greedy import Greedy
from sample_bots.random import RandomBot
from uno_engine import Rules
from uno_engine.match import Match
from uno_engine.options import PRESETS
from uno_engine.rollouts import luck_of_round
from uno_engine.schedule import Deals, deal_label
from uno_sdk import play

CANCELLING = ("compare", "expert", "greedy", "--cancel-luck", "--seed", 1)


def luck(rules, players, label, rounds, seat):
    match = Match(rules, players, Deals("s", label))
    return sum(luck_of_round(match, list(events), seat) for events in rounds)


def test_luck_has_a_mean_of_nothing_even_between_unequal_bots_and_explains_much():
    rules = Rules.preset(target=0)
    wins, lucks = [], []
    for index, match in enumerate(play([Greedy, RandomBot], 400, rules=rules, seed="s").matches):
        seat = match.seating.index(0)
        wins.append(seat in match.result.winners)
        lucks.append(luck(rules, 2, deal_label(index // 2 + 1, 0, True), match.rounds, seat))
    assert abs(statistics.mean(lucks)) < 0.06 < statistics.mean(wins) - 0.5
    assert statistics.correlation(wins, lucks) > 0.5


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("players", [2, 3, 10])
def test_one_seats_luck_is_the_others_loss_under_any_rules(preset, players):
    rules = Rules.preset(preset, target=60, max_turns=25)
    (match,) = play([Greedy] * players, 1, rules=rules, seed="s", duplicate=False).matches
    lucks = [luck(rules, players, "1.0", match.rounds, seat) for seat in range(players)]
    assert any(lucks) and sum(lucks) == pytest.approx(0, abs=1e-9)


def test_the_test_and_its_interval_hold_for_scores_outside_0_to_1():
    rng, wrong, covered = random.Random(1), 0, 0
    for _ in range(2000):
        test = SequentialTest(2, 0, 100, LESS_LUCK)
        while test.verdict == "undecided":
            test.add(less_luck(0.5, rng.gauss(0, 0.45), 0.5))
        low, high = test.conclusion()[1]
        wrong, covered = wrong + (test.verdict == "better"), covered + (low <= 0.5 <= high)
    assert wrong / 2000 <= 0.065 and covered / 2000 >= 0.935


def test_it_repeats_on_any_workers_and_after_a_kill_and_a_lost_index(arena):
    flags = (*CANCELLING, "--single-round", "--matches", 160, "--tables", 8)
    whole = arena.start(*flags, "--jobs", 2, "--thinkers", 2, "--out", "whole", "--json")
    running = arena.start(*flags, "--out", "broken")
    arena.wait_for_matches("broken")
    running.process.kill()
    running.finish(-9)
    (arena.folder / "broken/index.sqlite").unlink()
    result = arena.json("resume", "broken")
    assert result | {"run": "whole"} == whole.finish().json
    assert games(arena.folder / "broken") == games(arena.folder / "whole")
    mean_luck = statistics.mean(match["luck"] for match in read_log(arena.folder / "whole"))
    expected = result["bots"][0]["win_rate"] - 0.7 * mean_luck
    assert result["win_rate_less_luck"] == pytest.approx(expected, abs=0.002)
    assert "with luck taken out" in arena("resume", "broken").stdout
    arena("verify", "broken")


def test_a_forfeit_is_scored_as_it_is(arena):
    bot = arena.greedy("my.py", body="def choose(self, view): pass")
    result = arena.json("compare", bot, "greedy", "--cancel-luck", "--matches", 2)
    assert (result["bots"][0]["forfeits"], result["win_rate_less_luck"]) == (2, 0)


def test_it_is_suggested_only_for_slow_bots(arena):
    slow = arena.bot("slow.py", "time.sleep(0.002); return view.legal_actions[0]", "import time")
    flags = ("greedy", "--single-round", "--matches", 60, "--elo1", 1)
    assert "--cancel-luck would reach a verdict sooner" in arena("compare", slow, *flags).stderr
    assert "--cancel-luck" not in arena("compare", "random", *flags).stderr
