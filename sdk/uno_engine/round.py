"""`Round`, the public way to play one deal, a decision at a time."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import final

from uno_engine import dealing
from uno_engine import view as views
from uno_engine.actions import OVER, PHASES, Action, Phase
from uno_engine.cards import CARDS, COLORS, NOTHING, Card, Color, cards_at, notation
from uno_engine.events import Arranged, Event, RoundEnded
from uno_engine.legality import legal_action, legal_actions
from uno_engine.policies import heuristic_action, random_action
from uno_engine.randomness import seeded
from uno_engine.rules import Rules
from uno_engine.shared_events import ROUND_STARTED
from uno_engine.spelling import did_you_mean
from uno_engine.state import State
from uno_engine.visibility import all_seen_by


@final
class Round:
    """One deal with every card visible. It stops at every decision, even a forced one.

    Make one with `Round.deal`, `Round.from_position` or `View.sample_round`.
    """

    def __init__(self, state: State, scores: tuple[int, ...] = ()) -> None:
        self._state = state
        self._scores = scores

    @staticmethod
    def deal(
        rules: Rules, players: int = 2, seed: int | None = None, dealer: int | None = None
    ) -> Round:
        """Shuffle and deal a round. By default the dealer is the last seat."""
        dealer = players - 1 if dealer is None else dealer
        return Round(dealing.deal(rules, players, dealer, seeded(seed)))

    @staticmethod
    def from_position(
        rules: Rules,
        hands: Sequence[str],
        top: str | None = None,
        stock: str = "",
        seat: int | None = None,
        *,
        rest: str = "stock",
        dealer: int | None = None,
        direction: int = 1,
        seed: int = 0,
        discards: str = "",
        scores: Sequence[int] = (),
    ) -> Round:
        """Make a round with these hands, such as `["W4 RS G1", "G3 B7"]`, and `seat` to play.

        `stock` lists the cards drawn first. The rest of the deck lies shuffled below them, or with
        `rest="discards"` in the discards. A given `top` has no effect, and a wild one needs its
        colour (`W:G`). Without `top` the opening card is turned up from the stock, as in a deal.
        `discards` lie below the top card, from the bottom up, and `scores` are the match's so far.
        Raises ValueError for an impossible position.
        """
        if isinstance(hands, str):
            raise ValueError("hands must be a list with one text for each seat")
        dealer = len(hands) - 1 if dealer is None else dealer
        rng = seeded(seed)
        if scores and (len(scores) != len(hands) or min(scores) < 0):
            raise ValueError(f"scores must be {len(hands)} numbers from 0 up, one for each seat")
        state = dealing.arrange(
            rules, hands, top, stock, discards, rest, seat, dealer, direction, rng
        )
        return Round(state, tuple(scores))

    @property
    def rules(self) -> Rules:
        """The rules that the round is played under."""
        return self._state.rules

    @property
    def seat(self) -> int | None:
        """The seat that must decide, or None once the round has ended."""
        return None if self._state.phase == OVER else int(self._state.seat)

    @property
    def phase(self) -> Phase:
        """The kind of decision that is open."""
        return PHASES[self._state.phase]

    @property
    def legal_actions(self) -> tuple[Action, ...]:
        """The actions that are allowed now: the plays first, and then the passive one."""
        return legal_actions(self._state)

    @property
    def hands(self) -> tuple[tuple[Card, ...], ...]:
        """The cards that each seat holds."""
        return self._state.all_cards()

    @property
    def top(self) -> Card:
        """The top card of the discard pile."""
        return CARDS[self._state.top]

    @property
    def color(self) -> Color | None:
        """The colour to match, or None until the opening colour is named."""
        return None if self._state.color == NOTHING else COLORS[self._state.color]

    @property
    def direction(self) -> int:
        """The direction of play: 1 towards higher seats, and -1 towards lower ones."""
        return self._state.direction

    @property
    def dealer(self) -> int:
        """The seat that dealt."""
        return self._state.dealer

    @property
    def stock(self) -> tuple[Card, ...]:
        """The stock's cards in sorted order, which is not the order in which they are drawn."""
        return cards_at(sorted(self._state.stock))

    @property
    def discards(self) -> tuple[Card, ...]:
        """The discard pile from the bottom up, so it ends with `top`."""
        return cards_at([*self._state.buried, self._state.top])

    @property
    def events(self) -> tuple[Event, ...]:
        """All the events so far, with nothing hidden. `play_out` adds none."""
        return tuple(self._state.events)

    @property
    def winner(self) -> int | None:
        """The seat that won, or None until the round has ended."""
        return int(self._state.winner) if self._state.phase == OVER else None

    @property
    def points(self) -> list[int] | None:
        """The seats' scores for this round, or None until it has ended."""
        return list(self._state.points()) if self._state.phase == OVER else None

    def apply(self, action: Action | str, call_uno: bool = True) -> None:
        """Answer the open decision. An illegal action raises ValueError and changes nothing."""
        state = self._state
        state.act(legal_action(state, legal_actions(state), action), call_uno)

    def play_out(self, seed: int | None = None, policy: str = "random") -> int:
        """Play to the end, and return the winner. `policy` is `random` or `heuristic`."""
        if policy != "random" and policy != "heuristic":
            raise ValueError(did_you_mean("policy", policy, ["random", "heuristic"]))
        state = self._state
        state.recording = False
        if policy == "random":
            rng = seeded(seed, 1)  # Stream 1 differs from the one that the same seed deals with.
            while state.phase != OVER:
                state.act(random_action(state, rng), True)
        else:
            while state.phase != OVER:
                state.act(heuristic_action(state), True)
        return state.winner

    def copy(self) -> Round:
        """Return an independent round with the same past, and the same cards to come."""
        return Round(self._state.copy(), self._scores)

    def view(self, seat: int, rng: random.Random | None = None) -> views.View:
        """Return what `seat` can see. Its `rng` starts from a fixed seed unless you give one."""
        state = self._state
        if not 0 <= seat < len(state.hands):
            raise ValueError(f"seat must be from 0 to {state.players - 1}, not {seat}")
        waiting = state.phase != OVER and state.seat != seat
        fields: dict[str, object] = {
            "seat": seat,
            "hand": state.hands[seat].cards(),
            "top": self.top,
            "color": self.color,
            "direction": self.direction,
            "hand_sizes": tuple([hand.size for hand in state.hands]),
            "stock_size": len(state.stock),
            "scores": self._scores or (0,) * len(state.hands),
            "rules": state.rules,
            "phase": Phase.WAITING if waiting else self.phase,
            "legal_actions": () if waiting else self.legal_actions,
            "events": tuple(all_seen_by(state.events, seat)),
        }
        if not state.recording:  # The events stop where `play_out` began.
            ended = RoundEnded(state.winner, state.points(), state.all_cards(), False)
            laid = Arranged(self.discards, self.color)
            fields["history"] = (ROUND_STARTED[state.dealer], laid, ended)
        asked = (self.phase, int(state.seat))
        return views.StoredView(fields, asked, random.Random(seat) if rng is None else rng)

    def __copy__(self) -> Round:
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        return Round, (self._state, self._scores)

    def __repr__(self) -> str:
        status = f"seat {self.seat}, {self.phase}" if self.winner is None else f"{self.winner} won"
        hands = " | ".join([notation(cards) for cards in self.hands])
        return f"<Round, {status}: top {self.top}, colour {self.color}, hands {hands}>"
