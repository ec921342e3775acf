"""Alternative answers to a seat's decisions, based only on what that seat has seen.

The sample bot `master` ranks the actions. It nearly always challenges, and it bluffs even against
opponents who challenge. So the built-in heuristic's rules are proposed as well: never challenge,
never bluff and always catch.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.advice.choices import (
    BLUFFING,
    NOT_BLUFFING,
    NOT_CHALLENGING,
    Answer,
    Choice,
    choice_between,
    is_bluff,
    kind_of,
)
from sample_bots.master import Master
from uno_engine import Action, RoundStarted
from uno_engine.actions import ACCEPT, CATCH, CHALLENGE
from uno_engine.match import EventCursor, Match
from uno_sdk.learning.encoding import shares
from uno_sdk.learning.features import FEATURE_NAMES, write_features
from uno_sdk.learning.history import OpponentHistory
from uno_sdk.learning.matrix import Int16Matrix
from uno_sdk.learning.seat_state import SeatState


@dataclass(frozen=True)
class Ranking:
    """The legal actions of one decision, with their features and `master`'s score for each."""

    legal: tuple[Action, ...]
    features: NDArray[np.float32]
    scores: list[float]
    plain: list[int]
    """The indexes in `legal` of the actions that are neither a bluff nor a challenge."""

    def proposals(self, chosen: Answer) -> dict[Choice, Action]:
        """Return the action to play instead of `chosen`, with UNO called, by kind of choice."""
        action, called_uno = chosen
        if not called_uno:
            return {Choice(kind_of(action), kind_of(action), "uno"): action}
        if not self.plain:
            return {}
        legal, score = self.legal, self.scores.__getitem__
        best = CATCH if CATCH in legal else legal[max(self.plain, key=score)]
        if action is not CHALLENGE and legal.index(action) not in self.plain:
            return {BLUFFING: best}
        found = {} if best is action else {choice_between(action, best): best}
        if action is ACCEPT and CHALLENGE in legal:
            found[NOT_CHALLENGING] = CHALLENGE
        first = max(range(len(legal)), key=score)
        if first not in self.plain and legal[first] is not CHALLENGE:
            found[NOT_BLUFFING] = legal[first]
        return found


class Proposer:
    """An observer of one seat, which ranks the actions of its decisions as `master` would."""

    def __init__(self, match: Match, seat: int) -> None:
        self._match, self._seat = match, seat
        self._cursor = EventCursor(match, seat)
        self._seen = SeatState(match.rules, match.players)
        self._history = OpponentHistory(match.rules, seat, match.players)

    def rank(self) -> Ranking:
        """Rank the actions of the open decision, which must be this seat's."""
        match, legal = self._match, self._match.legal_actions
        for event in self._cursor.news():
            if isinstance(event, RoundStarted):
                self._history = OpponentHistory(match.rules, self._seat, match.players)
            self._history.note(event)
        self._seen.update(match.state, match.scores, self._seat)
        rows = Int16Matrix(len(FEATURE_NAMES), len(legal))
        write_features(self._seen, self._history, legal, rows)
        features = shares(rows)
        plain = [
            place
            for place, action in enumerate(legal)
            if action is not CHALLENGE and not is_bluff(match.state, action)
        ]
        return Ranking(legal, features, Master.network.scores(features), plain)
