"""Replacement of a bot's answers in one kind of choice, which is how a proof tests a change.

The bot's events show the action that was actually played.
"""

from __future__ import annotations

from arena.advice.choices import ALWAYS, Choice, is_call_due, kind_of, situations
from arena.advice.proposer import Proposer
from arena.advice.tips import Alternatives, Tip
from arena.store.manifest import Change
from uno_engine import Action
from uno_engine.match import Match


class Overruler:
    """A callable that applies one `Change` to the answers of one seat in one match."""

    def __init__(self, change: Change, match: Match, seat: int) -> None:
        self._choice = Choice(change.chose, change.instead_of, change.detail)
        self._when = change.when
        self._tip = change.tip and Tip(*change.tip)
        self._match = match
        self._proposer = Proposer(match, seat)

    def __call__(self, action: Action, call_uno: bool) -> Action | None:
        """Return the action to play instead, with UNO called, or None to keep the bot's answer."""
        state, choice = self._match.state, self._choice
        if choice.chose not in (kind_of(action), "other"):
            return None
        if self._when not in (ALWAYS, *situations(state)):
            return None
        called, ranking = call_uno or not is_call_due(state, action), self._proposer.rank()
        if self._tip:
            return Alternatives(ranking, action).following(choice, self._tip) if called else None
        return ranking.proposals((action, called)).get(choice)
