"""This module has the class that a bot extends, and the result that it is given."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from uno_engine import Action, Event, RoundEnded, Rules, View


@dataclass(frozen=True)
class MatchResult:
    """A `MatchResult` says how a match ended: the scores by seat, and who won or forfeited."""

    scores: tuple[int, ...]
    winners: tuple[int, ...]
    """These seats won. If there are several, they share the win."""
    forfeits: tuple[int, ...] = ()


class Bot:
    """A `Bot` is an UNO player. Write `choose`; everything else is optional.

    There is one instance for each seat in each match, so `self` is safe to keep notes in.
    Hooks run just before the seat's next decision, and on its clock. Load anything slow at the
    top of the file instead, where there are 30 seconds for it.
    """

    seat: int
    """This instance's seat. Like `players` and `rules`, it is set before `setup`."""
    players: int
    rules: Rules

    def setup(self, *args: Any, **params: Any) -> None:
        """Start a match. Keyword arguments that you declare can be set with `--param`."""

    def choose(self, view: View) -> Action | str:
        """Return one of `view.legal_actions`, or its text."""
        if overrides(type(self), "choose_many"):
            view.bot = self
            return self.choose_many([view])[0]
        raise NotImplementedError(f"{type(self).__name__} needs a choose(self, view) method")

    @classmethod
    def choose_many(cls, views: Sequence[View]) -> Sequence[Action | str]:
        """Write this instead of `choose` to answer many tables in one pass, as a model can.

        `view.bot` is the instance for that view's match, with whatever its `setup` and hooks kept.
        The SDK sizes the chunks so that each fits well inside one move time.
        """
        raise NotImplementedError

    def call_uno(self, view: View, action: Action) -> bool:
        """Return whether to call UNO with a play that leaves one card."""
        return True

    def on_event(self, event: Event) -> None:
        """Take note of something that this seat saw. `view.events` has the same, by round."""

    def on_round_end(self, result: RoundEnded) -> None:
        """Take note of a round's winner, points and final hands."""

    def on_match_end(self, result: MatchResult) -> None:
        """Take note of how the match ended."""


def overrides(bot_class: type[Bot], hook: str) -> bool:
    """Return whether the class has its own version of a method of `Bot`."""
    return next(cls for cls in bot_class.__mro__ if hook in vars(cls)) is not Bot
