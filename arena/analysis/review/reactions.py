"""How often each bot challenged a Wild Draw Four, and caught a missed UNO call, in a log."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from arena.analysis.replaying import Step
from arena.analysis.review.playouts import Playouts
from uno_engine.actions import CATCH, CATCHING, CHALLENGE, PENALTY
from uno_engine.state import State

BLUFF, HONEST, MISSED_CALL = "bluff", "honest", "missed call"
_ANYONE = None


class Reactions:
    """Counts of each bot's chances to react to each other bot, and of how many it took."""

    def __init__(self) -> None:
        self._chances: Counter[tuple[str, str | None, str | None]] = Counter()
        self._taken: Counter[tuple[str, str | None, str | None]] = Counter()

    def note(self, bots: Sequence[str], state: State, step: Step) -> None:
        if state.phase == CATCHING:
            cause = MISSED_CALL
        elif state.phase == PENALTY and state.may_challenge():
            cause = BLUFF if state.bluffed else HONEST
        else:
            return
        bot, player = bots[state.seat], bots[state.player]
        for key in ((cause, bot, player), (cause, bot, _ANYONE), (cause, _ANYONE, player)):
            self._chances[key] += 1
            self._taken[key] += step.acted.action in (CHALLENGE, CATCH)

    def to_player(self, cause: str, player: str) -> tuple[int, int]:
        """Return how often the others reacted to this bot, and how often they could have."""
        return self._taken[cause, _ANYONE, player], self._chances[cause, _ANYONE, player]

    def playouts(self, bots: Sequence[str]) -> Playouts:
        """Return play-outs for a table of these bots."""
        # A bot that never met a bluff is assumed to challenge one as often as an honest card.
        causes = ((HONEST, BLUFF), (BLUFF, HONEST), (MISSED_CALL,))
        return Playouts(
            *(
                [[self._rate(each, bot, player) for player in bots] for bot in bots]
                for each in causes
            )
        )

    def _rate(self, causes: tuple[str, ...], bot: str, player: str) -> float:
        """Return the rate for the last of `causes`, or for a broader case if it never arose."""
        rate = 1.0 if MISSED_CALL in causes else 0.0
        for key in ((cause, bot, whom) for cause in causes for whom in (_ANYONE, player)):
            if self._chances[key]:
                rate = self._taken[key] / self._chances[key]
        return rate
