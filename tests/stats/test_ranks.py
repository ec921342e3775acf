import itertools

import numpy as np
import pytest

from arena.stats.points import mean_points
from arena.stats.ranks import rank_ranges, tiers
from arena.stats.ratings import Ratings
from arena.stats.similarity import SimilarGroup, groups

NAMES = [f"bot{n}" for n in range(21)]


@pytest.mark.parametrize("step", [1e-6, 0.3, 2])
def test_ranges_cover_the_true_rank_and_narrow_as_bots_differ(step):
    rng, truth, covered = np.random.default_rng(1), -step * np.arange(21), []
    for _ in range(600):
        ranges = rank_ranges(Ratings(NAMES, rng.normal(truth), np.eye(21)), NAMES)
        covered.append([low <= rank <= high for rank, (low, high) in enumerate(ranges, 1)])
    assert np.mean(covered, axis=0).min() > 0.94
    assert step < 2 or max(high - low for low, high in ranges) < 8


def test_tiers_do_not_chain():
    steps = Ratings(NAMES, -np.arange(21.0), np.eye(21))
    assert all(steps.too_close(*pair) for pair in itertools.pairwise(NAMES))
    assert tiers(steps, NAMES) == [1 + place // 3 for place in range(21)]


def test_an_interval_of_points_covers_though_rounds_of_a_set_go_together():
    rng, covered = np.random.default_rng(1), []
    for _ in range(400):
        hands = (rng.exponential(40, 200) * (rng.random(200) < 0.5)).round().astype(int)
        seats = [(number, "a", points) for number, points in enumerate(hands)] * 2
        low, high = mean_points(["a"], seats).interval("a")
        covered.append(low < 20 < high)
    assert 0.925 < np.mean(covered) < 0.98


def test_bots_are_alike_only_up_to_where_they_part():
    rounds = [["R1"] * 10] * 20
    once, often = [["R2", *["R3"] * 9], *rounds[1:]], [["R1"] * 9 + ["R2"]] * 20
    found = groups({"a": rounds, "once": once, "often": often, "brief": rounds[:2]})
    assert found == [SimilarGroup(("a", "once"), 190, 191)]
