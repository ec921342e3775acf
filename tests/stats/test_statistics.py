"""Reference values, and small forms of the simulations in benchmarks/statistics_check.py."""

import functools
import math
import random
from collections import Counter

import numpy as np
import pytest

from arena.league.pairing import Pairing
from arena.stats import sequential
from arena.stats.elo import elo, win_rate
from arena.stats.intervals import anytime_interval, fixed_interval
from arena.stats.likelihood import mean
from arena.stats.ratings import fit_ratings
from arena.stats.sequential import SequentialTest, log_likelihood_ratio


def scores(*counts):
    return {place / (len(counts) - 1): count for place, count in enumerate(counts)}


@pytest.mark.parametrize(
    ("counts", "elos", "llr", "within"),
    [
        ((223, 9863, 21279, 10037, 246), (0.5, 2.5), -3.07, 0.01),  # From fastchess's tests.
        ((871, 26175, 55983, 26678, 821), (0, 2), -4.98, 0.01),  # From fastchess's tests.
        ((2300, 5100, 2600), (0, 10), 9.174, 0.001),
        ((0, 100, 0), (0, 10), -2.911, 0.001),
        ((0, 0, 20), (0, 10), 0.567, 0.001),
    ],
)
def test_the_log_likelihood_ratio_agrees_with_reference_values(counts, elos, llr, within):
    assert log_likelihood_ratio(scores(*counts), 2, *elos) == pytest.approx(llr, abs=within)


def test_elo_and_its_interval_agree_with_fastchess():
    pairs = scores(34, 54, 63, 64, 75)
    low, high = (elo(edge, 2, 580) for edge in fixed_interval(pairs, 4))
    assert elo(mean(pairs), 2, 580) == pytest.approx(55.58, abs=0.01)
    assert (high - low) / 2 == pytest.approx(27.65, abs=0.15)


def test_equal_strength_at_four_seats_is_a_quarter():
    assert (win_rate(0, 4), elo(0.25, 4, 100)) == (0.25, 0)
    assert elo(win_rate(37, 4), 4, 1000) == pytest.approx(37)


def duplicate_set(rng, rate, differing):
    """A pair's score, where only a share of pairs is won twice by one bot."""
    edge = rate - 0.5
    return rng.choices([0, 0.5, 1], [differing / 2 - edge, 1 - differing, differing / 2 + edge])[0]


@functools.cache
def known_ratio(counts, *rest):
    return log_likelihood_ratio(dict(counts), *rest)


@pytest.fixture
def finished_tests(monkeypatch):
    """Runs tests to their verdicts. Most pass through the same counts, so ratios are cached."""

    def cached(scores, *rest):
        return known_ratio(tuple(sorted(scores.items())), *rest)

    def run(truth, runs):
        rng, rate = random.Random(truth), win_rate(truth, 2)
        for _ in range(runs):
            test = SequentialTest(2, 0, 60)
            while test.verdict == "undecided":
                test.add(duplicate_set(rng, rate, 0.4))
            yield test

    monkeypatch.setattr(sequential, "log_likelihood_ratio", cached)
    return run


@pytest.mark.parametrize(("truth", "wrong"), [(0, "better"), (60, "not_better")])
def test_the_test_errs_about_5_percent_of_the_time_and_its_interval_still_covers(
    truth, wrong, finished_tests
):
    errors = misses = 0
    for test in finished_tests(truth, 2000):
        verdict, (low, high) = test.conclusion()
        assert low > 0.5 if verdict == "better" else high < win_rate(60, 2)
        errors += test.verdict == wrong
        misses += not low <= win_rate(truth, 2) <= high
    # A wrong verdict's interval misses. 93.5% is three standard errors below 95%.
    assert 0 < errors <= misses and 1 - misses / 2000 >= 0.935


@pytest.mark.parametrize("truth", [-80, 30, 130])
def test_the_interval_covers_between_and_beyond_the_hypotheses_and_is_no_wider_than_it_must_be(
    truth, finished_tests
):
    tests = [*finished_tests(truth, 2000)]
    intervals = [test.conclusion()[1] for test in tests]
    assert np.mean([low <= win_rate(truth, 2) <= high for low, high in intervals]) >= 0.935
    widths = [np.ptp(anytime_interval(test.scores)) for test in tests[:100]]
    assert sum(np.ptp(intervals[:100], axis=1) < widths) >= 90


def test_a_gap_that_the_interval_already_shows_is_not_undecided():
    test = SequentialTest(2, 0, 10)
    for _ in range(30):
        test.add(1.0)
    verdict, (low, _) = test.conclusion()
    assert (test.verdict, verdict) == ("undecided", "better") and low > 0.5


def test_the_bound_is_wider_only_while_few_sets_differ():
    same, unlike = SequentialTest(2, 0, 10), SequentialTest(2, 0, 0.001)
    for number in range(1000):
        same.add(0.5)
        unlike.add(number % 2)
    assert (round(same.bound, 2), round(unlike.bound, 2)) == (3.31, 2.95)


@pytest.mark.parametrize(("rate", "differing"), [(0.55, 0.45), (0.505, 0.02)])
def test_a_win_rate_interval_covers_also_for_near_identical_bots(rate, differing):
    rng = random.Random(1)
    runs = Counter(
        frozenset(Counter(duplicate_set(rng, rate, differing) for _ in range(100)).items())
        for _ in range(600)
    )
    intervals = {run: fixed_interval(dict(run), 2) for run in runs}
    assert (
        sum(n for run, n in runs.items() if intervals[run][0] <= rate <= intervals[run][1]) >= 560
    )


def test_an_interval_has_width_when_no_set_differs():
    low, high = fixed_interval({0.5: 100}, 2)
    assert 0.47 < low < 0.49 < 0.51 < high < 0.53


def test_the_estimate_of_sets_to_go_is_about_right():
    rng, guessed, needed = random.Random(2), [], []
    for _ in range(40):
        test = SequentialTest(2, 0, 20)
        for score in [0, 0.5, 0.5, 1] * 10 + [1] * 4:
            test.add(score)
        guessed.append(test.sets_to_go())
        while test.verdict == "undecided":
            test.add(duplicate_set(rng, 24 / 44, 0.55))
        needed.append(test.sets - 44)
    assert 0.7 < sum(guessed) / sum(needed) < 1.4


def play_sets(rng, outcomes, truth, lineup, sets):
    lineup = tuple(sorted(lineup))
    strengths = np.array([10 ** (truth[name] / 400) for name in lineup])
    for wins in rng.multinomial(len(lineup), strengths / strengths.sum(), sets):
        outcomes[lineup, tuple(map(float, wins)), len(lineup)] += 1


@pytest.mark.parametrize("seats", [2, 4])
def test_rating_intervals_cover_the_truth(seats):
    rng, covered = np.random.default_rng(seats), []
    truth = {"a": -60, "b": -10, "c": 0, "d": 20, "e": 50}
    for _ in range(60):
        outcomes = Counter()
        for _ in range(20):
            play_sets(rng, outcomes, truth, rng.choice(list(truth), seats, replace=False), 15)
        ratings = fit_ratings(list(truth), outcomes)
        covered += [ratings.interval(n)[0] <= truth[n] <= ratings.interval(n)[1] for n in truth]
    assert 0.92 <= np.mean(covered) < 0.995


def test_ratings_are_on_the_elo_scale_whatever_the_order_and_finite_for_the_unbeaten():
    pair = ("a", "b")
    outcomes = {
        (pair, (2.0, 0.0), 2): 9000,
        (pair, (1.0, 1.0), 2): 2000,
        (("a", "c"), (0.0, 2.0), 2): 50,
    }
    ratings = fit_ratings(["a", "b", "c"], outcomes)
    assert ratings.rating("a") - ratings.rating("b") == pytest.approx(400, abs=1)
    assert ratings.rating("c") > ratings.rating("a")
    assert all(map(math.isfinite, ratings.interval("c")))
    backwards = fit_ratings(["c", "b", "a"], dict(reversed(outcomes.items())))
    assert backwards.rating("c") == pytest.approx(ratings.rating("c"), abs=0.01)


def test_a_set_is_one_observation():
    def width(*counts):
        wins = [(0.0, 2.0), (1.0, 1.0), (2.0, 0.0)]
        outcomes = {(("a", "b"), won, 2): n for won, n in zip(wins, counts, strict=True) if n}
        ratings = fit_ratings(["a", "b"], outcomes)
        assert ratings.too_close("a", "b")
        return ratings.interval("a")[1]

    assert width(500, 0, 500) == pytest.approx(width(250, 500, 250) * math.sqrt(2), rel=0.02)
    assert 0 < width(0, 1000, 0) < width(250, 500, 250) / 5


def test_pairing_takes_newcomers_first_then_doubtful_neighbours_and_starves_nobody():
    rng, outcomes = np.random.default_rng(0), Counter()
    truth = {"low": -300, "twin": 0, "other twin": 0, "high": 300}
    for one in truth:
        for other in [name for name in truth if name < one]:
            play_sets(rng, outcomes, truth, [one, other], 100)
    pairing = Pairing(2)
    pairing.learn(fit_ratings([*truth, "new"], outcomes))
    assert "new" in pairing.choose([*truth, "new"], ["new"], [*truth, "new"])
    chosen = [frozenset(pairing.choose(list(truth), [], truth)) for _ in range(32)]
    assert Counter(chosen).most_common(1)[0][0] == {"twin", "other twin"}
    assert set().union(*chosen) == set(truth)
