"""The class that a bot extends, and the result that it is given."""

from __future__ import annotations

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from typing import Any

from uno_engine import Action, Event, RoundEnded, Rules, View
from uno_sdk.awaiting import result_of


@dataclass(frozen=True)
class MatchResult:
    """How a match ended: the scores by seat, and who won or forfeited."""

    scores: tuple[int, ...]
    winners: tuple[int, ...]
    """The seats that won. If there are several, they share the win."""
    forfeits: tuple[int, ...] = ()


class Bot:
    """An UNO player. Write `choose`; everything else is optional.

    Each seat of each match gets its own instance, so it is safe to keep state in `self`. Hooks run
    just before the seat's next decision, and on its clock. Load anything slow at the top of the
    file, where 30 seconds are allowed.
    """

    seat: int
    """This instance's seat. Like `players` and `rules`, it is set before `setup`."""
    players: int
    rules: Rules
    concurrency: int | None = None
    """For a bot that mostly waits, as for a language model: how many decisions may be open at once.

    Each has a process and a clock of its own. `--param NAME.concurrency=N` overrides this.
    """

    def setup(self, *args: Any, **params: Any) -> None:
        """Start a match. Keyword arguments that you declare can be set with `--param`."""

    def choose(self, view: View) -> Action | str | Awaitable[Action | str]:
        """Return one of `view.legal_actions`, or its text. This may be an `async def`."""
        if overrides(type(self), "choose_many"):
            view.bot = self
            choices: Sequence[Action | str] = result_of(self.choose_many([view]))
            return choices[0]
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
        """Handle an event that this seat saw. `view.events` has the same ones, for one round."""

    def on_round_end(self, result: RoundEnded) -> None:
        """Handle the end of a round, with its winner, points and final hands."""

    def on_match_end(self, result: MatchResult) -> None:
        """Handle the end of the match."""


def overrides(bot_class: type[Bot], hook: str) -> bool:
    """Return whether the class has its own version of a method of `Bot`."""
    return next(cls for cls in bot_class.__mro__ if hook in vars(cls)) is not Bot
