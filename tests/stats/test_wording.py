"""How figures read once they are rounded."""

import pytest

from arena.results.standings import RatedBot


@pytest.mark.parametrize(
    ("interval", "text"),
    [((-0.3, 38.2), "+0 to +38"), ((-38.2, -0.3), "-38 to +0"), ((-0.6, 0.6), "-1 to +1")],
)
def test_a_rating_that_rounds_to_zero_has_no_minus(interval, text):
    bot = RatedBot(
        name="ann",
        matches=10,
        wins=5,
        win_rate=0.5,
        points_per_round=30,
        faults={},
        forfeits=0,
        interval=interval,
        rank=1,
        rating=sum(interval) / 2,
        too_close_to_next=False,
        retired=False,
        retired_for=None,
    )
    assert bot.describe_rating().text == text
