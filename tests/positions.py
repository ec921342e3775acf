"""A small language for rule tests, and random rules for property tests."""

import random

from hypothesis import strategies as st

from uno_engine import Round, Rules
from uno_engine.options import OPTIONS


def position(hands, top=None, stock="", preset="official", *, rest="stock", **options):
    placing = {key: options.pop(key) for key in ("seat", "dealer", "direction") if key in options}
    rules = Rules.preset(preset, **options)
    return Round.from_position(rules, hands, top, stock, rest=rest, **placing)


def play(r, *actions):
    """Apply actions. One that ends in "?" is played without the UNO call."""
    for action in actions:
        r.apply(action.rstrip("?"), call_uno=not action.endswith("?"))
    return r


def legal(r):
    return " ".join(map(str, r.legal_actions))


def cards(r):
    """Return the playable cards."""
    return " ".join(dict.fromkeys(str(action.card) for action in r.legal_actions if action.card))


def hand(r, seat):
    return " ".join(map(str, r.hands[seat]))


def sizes(r):
    return [len(held) for held in r.hands]


@st.composite
def games(draw):
    """Any mix of options, a table size that it can deal to, and a seed."""
    players = draw(st.integers(2, 10))
    numbers = {
        "hand_size": st.sampled_from([1, 2, 3, 7, 7, 103 // players]),
        "target": st.sampled_from([0, 60]),
        "failed_challenge_penalty": st.sampled_from([0, 2, 40]),
        "uno_penalty": st.sampled_from([0, 2, 4, 30]),
        "max_turns": st.sampled_from([1, 5, 150, 150, 150]),
    }
    options = {
        name: draw(numbers.get(name, st.sampled_from(option.choices or (False, True))))
        for name, option in OPTIONS.items()
    }
    return Rules.preset("official", **options), players, draw(st.integers(0, 2**32))


def wander(rules, players, seed):
    """Play a round with any legal action, and yield it at each decision."""
    r, rng = Round.deal(rules, players, seed), random.Random(seed)
    while r.winner is None:
        yield r
        r.apply(rng.choice(r.legal_actions), call_uno=rng.random() < 0.5)
