"""A ladder's pairing policy: how long each line-up plays, and what it learns from play."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from arena.bots.spec import BotSpec
from arena.league.pairing import Pairing
from arena.stats.ratings import Ratings
from arena.store.counted import CountedMatches
from arena.store.schema import PlayedSet
from arena.store.tally import Tally
from arena.worker.messages import Block


@dataclass
class LadderState:
    """What a running ladder knows, for its policy to read."""

    tally: Tally
    pairing: Pairing
    counted: CountedMatches = field(default_factory=CountedMatches)
    active: dict[str, BotSpec] = field(default_factory=dict)
    open_matches: Counter[str] = field(default_factory=Counter)


class PairingPolicy:
    """The plain ladder's policy, which leaves block sizes alone and ignores all events."""

    waits_for_bots = False
    """Whether the ladder keeps running while it has too few bots to fill a table."""
    deals_are_public = False
    """Whether others can see deals, so that none may repeat after a backup is restored."""

    def block_size(self, lineup: tuple[str, ...], usual: int) -> int:
        """Return the most matches for this line-up's next block."""
        return usual

    def on_block(self, block: Block) -> None:
        """Handle a block that has been handed out."""

    def on_result(self, played: PlayedSet, state: LadderState) -> None:
        """Handle a set that has been played."""

    def on_closed(self, number: int, lineup: tuple[str, ...]) -> None:
        """Handle a set that has been played or dropped."""

    def on_ratings(self, ratings: Ratings, state: LadderState) -> None:
        """Handle ratings that have just been fitted."""
