"""A board's first sentence and its ranges agree with its rows."""

import shutil
from pathlib import Path

import pytest

from arena.league.rows import rate
from arena.results.base import RunTotals
from arena.results.standings import Standings
from arena.store.counted import CountedMatches
from arena.store.index import read_index
from arena.store.run import open_run
from arena.store.tally import Tally

RELEASED = Path(__file__).parent.parent / "released"


def test_the_highest_rated_is_named_even_if_provisional_and_ranks_lie_in_their_ranges(
    tmp_path,
):
    tally = Tally()
    for winner, loser, wins in (("new", "ann", 400), ("new", "bob", 400), ("ann", "bob", 300)):
        tally.outcomes[(winner, loser), (2.0, 0.0), 2] = wins
        tally.outcomes[(winner, loser), (0.0, 2.0), 2] = 100
        tally.bots[winner].matches = tally.bots[loser].matches = 1000
    shutil.copytree(RELEASED / "ladder_2", tmp_path / "run")
    with read_index(open_run(tmp_path / "run"), print) as index:
        bots = rate(index, CountedMatches(), tally, dict.fromkeys(tally.bots), None, None, {"new"})
    assert [(bot.name, bot.rank, bot.rank_range) for bot in bots] == [
        ("ann", 1, (1, 1)),
        ("bob", 2, (2, 2)),
        ("new", 3, None),
    ]
    board = Standings(totals=RunTotals(tmp_path, "contest", 2, 1400, 1400, 0), bots=bots, broken=())
    assert (
        board.summary
        == "new is rated highest, but is still provisional. Of the others, ann is first."
    )


def test_a_provisional_bot_moves_no_other_rating_or_interval(tmp_path):
    shutil.copytree(RELEASED / "ladder_2", tmp_path / "run")
    tally, figures = Tally(), []
    for winner, loser, wins, losses in (("ann", "bob", 300, 100), ("bob", "new", 1, 0)):
        tally.outcomes[(winner, loser), (2.0, 0.0), 2] = wins
        tally.outcomes[(winner, loser), (0.0, 2.0), 2] = losses
        tally.bots[winner].matches = tally.bots[loser].matches = 1000
        with read_index(open_run(tmp_path / "run"), print) as index:
            members = dict.fromkeys(tally.bots)
            ann = rate(index, CountedMatches(), tally, members, None, None, {"new"})[0]
        figures.append((ann.rating, *ann.interval))
    assert figures[1] == pytest.approx(figures[0], abs=1)
