"""What a seat knows from its events, and random rounds that are consistent with it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, final

from uno_engine.actions import (
    ACCEPT,
    CATCH,
    CATCHING,
    CHALLENGE,
    DRAW,
    DRAWN,
    JUMP_IN,
    PASS,
    PENALTY,
    PHASES,
    TURN,
    Phase,
)
from uno_engine.cards import CARDS, COLORS, NOTHING, PER_COLOR, WILD, WILD_FOUR, Card, Color
from uno_engine.constraints import deal_within
from uno_engine.dealing import left_over
from uno_engine.events import (
    Acted,
    Arranged,
    Drew,
    Event,
    HandsMoved,
    Judged,
    Reshuffled,
    RoundEnded,
    RoundStarted,
    Skipped,
    TurnedUp,
)
from uno_engine.hand import Hand, hand_of, only
from uno_engine.randomness import FastRandom
from uno_engine.rules import Rules
from uno_engine.state import State, barring, penalty_of

if TYPE_CHECKING:
    from mypy_extensions import i64


@final
class Knowledge:
    """Everything that one seat knows for certain about a round.

    It is stored as a `State` whose hands hold only the cards that the seat is sure of, and whose
    stock holds all the cards that it has not seen.
    """

    def __init__(self, rules: Rules, seat: int, players: int) -> None:
        self._seat = seat
        self._sure = State(rules, [Hand() for _ in range(players)], [], FastRandom())
        self._sizes: tuple[int, ...] = ()
        self._barring: i64 = 0
        """The cards that would make the last Wild Draw Four a bluff."""
        self._caught = False
        """Whether the top card's player has since drawn an UNO penalty."""
        self._due: i64 = 0
        """The top card's own penalty, which is added only if the card takes effect."""
        self._hidden_step = False
        self._discards: list[Card] = []
        self.named: list[Color | None] = [None] * players
        self.drew_on: list[list[Color]] = [[] for _ in range(players)]
        self.before_four: Color | None = None

    def discards(self) -> tuple[Card, ...]:
        return tuple(self._discards)

    def known_cards(self) -> tuple[tuple[Card, ...], ...]:
        return self._sure.all_cards()

    def note(self, event: Event) -> None:
        sure = self._sure
        if isinstance(event, Acted):
            self._note_action(event)
        elif isinstance(event, Drew):
            for card in event.cards:
                sure.hands[event.seat].add(card.index)
                sure.drawn = card.index
            if event.count:
                sure.empty_draws = 0
        elif isinstance(event, RoundStarted):
            sure.dealer = event.dealer
        elif isinstance(event, TurnedUp):
            if not event.returned:
                self._lay(event.card.index, NOTHING)
        elif isinstance(event, Arranged):
            for card in event.discards:
                self._lay(card.index, NOTHING)
            if event.color is not None:
                sure.color = COLORS.index(Color(event.color))
        elif isinstance(event, Judged):
            if event.cards:
                sure.hands[event.seat] = hand_of(event.cards)
            if event.guilty and sure.rules.guilty_loses_turn:
                sure.passed_over |= 1 << event.seat
        elif isinstance(event, Skipped):
            if event.passed_over:
                sure.passed_over &= ~(1 << event.seat)
        elif isinstance(event, HandsMoved):
            sure.hands = [sure.hands[source] for source in event.sources]
            self._show(event.hands)
        elif isinstance(event, Reshuffled):
            sure.buried.clear()
            self._discards = self._discards[-1:]
        elif isinstance(event, RoundEnded):
            sure.winner = event.winner
            self._show(event.hands)

    def _note_action(self, event: Acted) -> None:
        sure = self._sure
        action = event.action
        if event.phase is Phase.TURN:
            sure.turns += 1
        if action.color is not None:
            self.named[event.seat] = action.color
        if action.card is not None:
            card = action.card_index
            if sure.hands[event.seat].held & only(card):
                sure.hands[event.seat].remove(card)
            self.before_four = COLORS[sure.color] if card == WILD_FOUR else None
            if card == WILD_FOUR:
                self._barring = barring(sure.rules, sure.top, sure.color)
            if event.phase is Phase.PENALTY:
                sure.penalty += self._due
            self._due = penalty_of(card)
            self._caught = False
            self._lay(card, action.color_index)
            sure.player = event.seat
            sure.swap_with = action.target_index
            sure.empty_draws = 0
        elif action is DRAW:
            sure.empty_draws += 1
            self.drew_on[event.seat].append(COLORS[sure.color])
        elif action is ACCEPT or action is CHALLENGE:
            sure.penalty = 0
            self._due = 0
        elif action is CATCH:
            self._caught = True
        elif action is not PASS:
            sure.color = action.color_index

    def _lay(self, card: i64, named_color: i64) -> None:
        sure = self._sure
        if sure.top != NOTHING:
            sure.buried.append(sure.top)
        sure.top = card
        self._discards.append(CARDS[card])
        sure.color = named_color if card >= WILD else card // PER_COLOR

    def _show(self, hands: tuple[tuple[Card, ...], ...]) -> None:
        for seat, cards in enumerate(hands):
            if cards:
                self._sure.hands[seat] = hand_of(cards)

    def situated(
        self,
        hand: tuple[Card, ...],
        sizes: tuple[int, ...],
        direction: int,
        phase: Phase,
        asked: int,
        events: tuple[Event, ...],
    ) -> Knowledge:
        """Return a copy that also knows the seat's hand and the open decision."""
        now = Knowledge(self._sure.rules, self._seat, 0)
        now._barring, now._caught = self._barring, self._caught
        now._discards = self._discards.copy()
        sure = now._sure = self._sure.copy()
        sure.events = list(events)
        sure.hands[self._seat] = hand_of(hand)
        sure.direction = direction
        sure.phase = PHASES.index(phase)
        sure.seat = asked
        if sure.phase == TURN:
            sure.turns += 1
        elif sure.phase == PENALTY:
            sure.penalty += self._due
        now._sizes = sizes
        now._hidden_step = asked != self._seat and sure.phase in (DRAWN, JUMP_IN)
        placed = [card for cards in sure.all_cards() for card in cards]
        sure.stock = left_over(placed + self._discards)
        return now

    def penalty(self) -> int:
        return self._sure.penalty

    def sample(self, rng: FastRandom, at_most: Mapping[int, Mapping[str, int]] | None) -> State:
        """Return a round with the unknown cards dealt uniformly. Call `situated` first."""
        state = self._sure.copy()
        state.rng = rng
        if at_most:
            deal_within(state, self._sizes, at_most)
        for seat, hand in enumerate(state.hands):
            while hand.size < self._sizes[seat]:
                hand.add(state.take_card())
        if state.top == WILD_FOUR and (state.phase == PENALTY or state.phase == CATCHING):
            state.bluffed = self._held_when_played(state, rng) & self._barring != 0
        if self._hidden_step and state.phase == DRAWN:
            state.begin_turn(state.after(state.seat))
        elif self._hidden_step:
            state.offer_jump_in()
        return state

    def _held_when_played(self, state: State, rng: FastRandom) -> i64:
        hand = state.hands[state.player]
        if self._caught:  # It had only one card then, which could be any of those that it has now.
            return only(hand.nth(hand.held, rng.below(hand.size)))
        return hand.held
