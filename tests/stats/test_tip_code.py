"""The Python that comes with a review's tips."""

import itertools
import random
from collections import defaultdict

import pytest

from arena.advice import tips
from arena.advice.proposer import Proposer
from arena.advice.tip_code import tip_code
from arena.advice.tips import CONDITIONS, PREFERENCES, Alternatives, Tip
from uno_engine import Rules
from uno_engine.match import Match
from uno_engine.schedule import Deals

TIPS = [Tip(*pair) for pair in itertools.product(["", *PREFERENCES], CONDITIONS)]


def decisions(rules, rounds):
    """Yields the view, a random action and its alternatives, where no feature is at its cap."""
    rng = random.Random(1)
    for number in range(rounds):
        match = Match(rules, 2, Deals("tips", str(number)))
        proposers = [Proposer(match, seat) for seat in range(2)]
        while not match.over:
            view = match.round.view(match.seat)
            draws = view.drew_on[view.next_seat]
            colors = [card.color for card in view.hand]
            counts = [*map(colors.count, colors), *(draws.count(color) + 2 for color in draws)]
            ranks = [card.rank for card in view.hand]
            if max(counts) <= 3 and max(map(ranks.count, ranks)) <= 3:
                chosen = rng.choice(view.legal_actions)
                yield view, chosen, Alternatives(proposers[match.seat].rank(), chosen)
            plays = [action for action in view.legal_actions if action.card]
            match.apply(rng.choice(plays or view.legal_actions[:1]), True)


@pytest.mark.parametrize("seven_o", [False, True])
def test_a_tips_code_does_what_the_review_priced(seven_o):
    rng, changes = random.Random(2), defaultdict(int)
    # A swap moves what is known of a hand, which the view's own fields do not follow.
    tried = [tip for tip in TIPS if (tip.prefer == "small_hand") == seven_o]
    rules = Rules.preset("official", target=0, seven_o=seven_o)
    for view, chosen, found in decisions(rules, 20 if seven_o else 90):
        for choice in [*found.places]:
            suited = [tip for tip in tried if tips._suits(tip, choice)]
            for tip in rng.sample(suited, min(len(suited), 12)):
                names = {"view": view, "best": chosen}
                exec(tip_code(choice, tip), names)
                wanted = found.following(choice, tip) or chosen
                feature = PREFERENCES[tip.prefer or "followers"].feature
                column = tips._FEATURES.index(feature)
                ours, theirs = (view.legal_actions.index(a) for a in (names["best"], wanted))
                assert (names["best"] is chosen) == (wanted is chosen), (view, chosen, tip)
                assert found.rows[ours][column] == found.rows[theirs][column], (view, chosen, tip)
                for part in tip:
                    changes[part] += wanted is not chosen
    expected = {"small_hand"} if seven_o else {part for tip in tried for part in tip}
    assert all(changes[part] for part in expected), changes
