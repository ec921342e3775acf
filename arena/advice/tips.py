"""Tips: short rules that a bot can follow from its `View`, with no help from `master`.

A tip belongs to one kind of choice. It has a preference, which is a feature that the other action
should have more or less of, and a condition, which says when the tip applies. Either may be empty.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.advice.choices import Choice, choice_between
from arena.advice.proposer import Ranking
from uno_engine import Action
from uno_sdk.learning.features import FEATURE_NAMES


class Preference(NamedTuple):
    """One of the SDK's `action_features`, and whether more (+1) or less (-1) of it is better."""

    feature: str
    sign: int
    text: str
    """A clause that describes the preferred colour, or else the preferred card."""

    @property
    def is_of_color(self) -> bool:
        return self.feature.startswith("color0")


PREFERENCES = {
    "followers": Preference("color0_held", 1, "that leaves more cards in the hand to follow it"),
    "few_followers": Preference(
        "color0_held", -1, "that leaves fewer cards in the hand to follow it"
    ),
    "actions": Preference(
        "color0_actions", 1, "that leaves more action cards in the hand to follow it"
    ),
    "drew_on": Preference(
        "color0_rival_drew_on", 1, "on which the next player has drawn more often (view.drew_on)"
    ),
    "not_named": Preference(
        "color0_rival_named", -1, "that the next player did not name last (view.named_colors)"
    ),
    "not_played": Preference(
        "color0_rival_played", -1, "that the next player did not play last (view.events)"
    ),
    "seen": Preference(
        "color0_unseen", -1, "of which more cards have been seen (view.hand and view.discards)"
    ),
    "keep_color": Preference("changes_color", -1, "that keeps the colour"),
    "change_color": Preference("changes_color", 1, "that changes the colour"),
    "twin": Preference("twin_left", 1, "of which the hand has two copies"),
    "lone_rank": Preference(
        "rank_left", -1, "whose number or symbol the hand has less often in other colours"
    ),
    "shared_rank": Preference(
        "rank_left", 1, "whose number or symbol the hand has more often in other colours"
    ),
    "colors": Preference("colors", 1, "that leaves more different colours in the hand"),
    "few_colors": Preference("colors", -1, "that leaves fewer different colours in the hand"),
    "dear": Preference("card_points", 1, "that is worth more points (card.value)"),
    "draw_two": Preference("draw_two", 1, "that is a Draw Two"),
    "not_draw_two": Preference("draw_two", -1, "that is not a Draw Two"),
    "small_hand": Preference(
        "size_received", -1, "that leaves a smaller hand, once hands have moved (view.hand_sizes)"
    ),
}
_FEATURES = [*dict.fromkeys(p.feature for p in PREFERENCES.values())]
_FEATURES += ["next_size", "hand_size", "can_follow"]
_COLUMNS = np.array([FEATURE_NAMES.index(name) for name in _FEATURES])
_HELD, _NEXT, _HAND, _CAN_FOLLOW = map(
    _FEATURES.index, ("color0_held", "next_size", "hand_size", "can_follow")
)
_CARD = 1 / 16
"""The size of one card in the features that count the cards of a hand."""


class Condition(NamedTuple):
    """A test on the features of the chosen action and an alternative. It also works on arrays."""

    holds: Callable[[Any, Any], Any]
    text: str
    compares_cards: bool = False


def _sizes(column: int, who: str, cuts: tuple[int, ...]) -> dict[str, Condition]:
    """Return two conditions for each cut: a hand has at most that many cards, or it has more."""

    def side(cut: int, sign: int, words: str) -> Condition:
        return Condition(lambda own, _: sign * (own[column] - (cut + 0.5) * _CARD) > 0, words)

    found = {}
    for cut in cuts:
        few = f"{cut} cards or fewer" if cut > 1 else "one card"
        found[f"{_FEATURES[column]}<={cut}"] = side(cut, -1, f"{who} has {few}")
        found[f"{_FEATURES[column]}>{cut}"] = side(cut, 1, f"{who} has {cut + 1} cards or more")
    return found


CONDITIONS = {
    "": Condition(lambda own, _: own[_HAND] >= 0, ""),
    **_sizes(_NEXT, "the next player", (1, 2, 4)),
    **_sizes(_HAND, "the hand", (2, 3, 5)),
    "followers": Condition(
        lambda own, other: other[_HELD] >= own[_HELD],
        "that leaves at least as many cards of its colour",
        True,
    ),
    "can_follow": Condition(
        lambda _, other: other[_CAN_FOLLOW] > 0, "the hand has a card to follow that one", True
    ),
    "cannot_follow": Condition(
        lambda own, _: own[_CAN_FOLLOW] == 0, "no card in the hand could follow the first", True
    ),
}
_COLORED = ("number", "action")
_DECLINING = ("draw", "pass")
_EARLY = ("next_size>2", "next_size>4", "hand_size>3", "hand_size>5")
"""The conditions that are allowed on a tip to hold a card back.

Such a tip must stop applying near the end of a round. Play-outs always play the card in time, so
they would not show the harm of holding it for ever.
"""
_PRICED = 2
_PLAINER = 1.15
"""The factor by which a tip's gain is discounted for each of its parts, to favour simple tips."""
_PAIRS_AT_ONCE = 128


class Tip(NamedTuple):
    """A key of `PREFERENCES` and a key of `CONDITIONS`. Either may be empty."""

    prefer: str
    provided: str


class Alternatives:
    """The actions that a tip could take in place of one that was chosen, by kind of choice."""

    def __init__(self, ranking: Ranking, chosen: Action) -> None:
        self.ranking = ranking
        self.own = ranking.legal.index(chosen)
        self.rows: list[list[float]] = ranking.features[:, _COLUMNS].tolist()
        self.places: defaultdict[Choice, list[int]] = defaultdict(list)
        # Drawing or passing is offered only when just one card is playable. Otherwise a bot that
        # followed the tip could decline for ever.
        only_card = all(a.card is None or a.card is chosen.card for a in ranking.legal)
        for place in ranking.plain if self.own in ranking.plain else ():
            if place != self.own and (only_card or ranking.legal[place].kind not in _DECLINING):
                self.places[choice_between(chosen, ranking.legal[place])].append(place)

    def following(self, choice: Choice, tip: Tip) -> Action | None:
        """Return the action that the tip takes, or None if it leaves the choice alone."""
        rows, own = self.rows, self.rows[self.own]
        feature, sign, _ = PREFERENCES.get(tip.prefer) or PREFERENCES["followers"]
        column, holds = _FEATURES.index(feature), CONDITIONS[tip.provided].holds
        fitting = [
            (sign * rows[place][column], rows[place][_HELD], -place)
            for place in self.places.get(choice, ())
            if holds(own, rows[place])
            and (not tip.prefer or sign * rows[place][column] > sign * own[column])
        ]
        return self.ranking.legal[-max(fitting)[2]] if fitting else None


class TipSearch:
    """A search for the tips that would most raise `master`'s score of one bot's choices.

    The search uses no play-outs, so the play-outs that later estimate a tip's gain are not biased
    by its selection.
    """

    def __init__(self) -> None:
        self._pairs: defaultdict[Choice, list[list[float]]] = defaultdict(list)
        self._gains: dict[Choice, NDArray[np.float64]] = {}

    def add(self, found: Alternatives) -> None:
        rows, scores = found.rows, found.ranking.scores
        for choice, places in found.places.items():
            if choice.chose != choice.instead_of and choice.instead_of not in _COLORED:
                # Of a wild's four colours, only the one that the hand holds most of is considered.
                places = [max(places, key=lambda place: rows[place][_HELD])]
            for place in places:
                gain = (scores[place] - scores[found.own]) / len(places)
                self._pairs[choice].append([gain, *rows[found.own], *rows[place]])
            if len(self._pairs[choice]) >= _PAIRS_AT_ONCE:
                self._add_up(choice)

    def best(self) -> dict[Choice, list[Tip]]:
        """Return the most promising tips for each kind of choice, each with its own preference."""
        for choice in list(self._pairs):
            self._add_up(choice)
        return {choice: self._best_for(choice) for choice in self._gains}

    def _add_up(self, choice: Choice) -> None:
        columns = np.array(self._pairs.pop(choice)).T
        gains, (own, other) = columns[0], np.split(columns[1:], 2)
        more = dict(zip(_FEATURES, other - own, strict=True))
        preferred = [gains, *(gains * (sign * more[f] > 0) for f, sign, _ in PREFERENCES.values())]
        holding = [condition.holds(own, other) for condition in CONDITIONS.values()]
        sums = np.array(preferred) @ np.array(holding).T
        self._gains[choice] = self._gains.get(choice, 0) + sums

    def _best_for(self, choice: Choice) -> list[Tip]:
        promises = []
        for prefer, gains in zip(["", *PREFERENCES], self._gains[choice].tolist(), strict=True):
            tips = (Tip(prefer, provided) for provided in CONDITIONS)
            fitting = [
                (round(gain / _PLAINER ** sum(map(bool, tip)), 6), tip)
                for tip, gain in zip(tips, gains, strict=True)
                if _suits(tip, choice)
            ]
            promises += [max(fitting)] if fitting else []
        return [tip for promise, tip in sorted(promises, reverse=True)[:_PRICED] if promise > 0]


def _suits(tip: Tip, choice: Choice) -> bool:
    """Return whether a tip means something, and is safe, for this kind of choice."""
    are_colored = choice.chose in _COLORED and choice.instead_of in _COLORED
    if CONDITIONS[tip.provided].compares_cards and not are_colored:
        return False
    if choice.chose != choice.instead_of:
        if choice.instead_of in _DECLINING:
            return not tip.prefer and tip.provided in _EARLY
        # A bot that followed this tip would only put the wild off by one turn.
        if choice.chose in ("W", "W4"):
            return False
        return not tip.prefer or are_colored
    if choice.detail == "target":
        return tip.prefer == "small_hand"
    return bool(tip.prefer) and (are_colored or PREFERENCES[tip.prefer].is_of_color)
