"""The rules of a round, applied from one decision to the next.

Invariants:
- The hands, the stock and the discards always hold the 108 cards between them.
- Until `phase` is OVER, `seat` faces a decision with at least one legal action.
- `act` trusts its action. `uno_engine.legality` says which are legal.
- The stock is shuffled as it is drawn, one random pick a card. That deals the same cards
  whoever draws them, and costs nothing for the cards that are never reached.
- With `recording` off no event is built.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from uno_engine import shared_events as shared
from uno_engine.actions import (
    ACCEPT,
    CATCH,
    CATCHING,
    DRAW,
    DRAWN,
    JUMP_IN,
    NAMING,
    OVER,
    PENALTY,
    TURN,
    Action,
)
from uno_engine.cards import (
    CARDS,
    DRAW_TWO,
    NOTHING,
    PER_COLOR,
    REVERSE,
    SEVEN,
    SKIP,
    WILD,
    WILD_FOUR,
    ZERO,
    Card,
)
from uno_engine.events import (
    Drew,
    Event,
    HandsMoved,
    Judged,
    Reshuffled,
    RoundEnded,
    Skipped,
)
from uno_engine.hand import (
    ACTION_CARDS,
    PLAIN_WILDS,
    WILD_FOURS,
    Hand,
    matching,
    of_color,
    of_rank,
    only,
)
from uno_engine.randomness import Randomness
from uno_engine.rules import Rules

if TYPE_CHECKING:
    from mypy_extensions import i64

MAX_STACK: Final = 100
"""The largest stacked penalty. Jump-ins and UNO penalties could otherwise feed one for ever."""


@final
class State:
    """Everything about a round in progress, hidden cards included."""

    def __init__(self, rules: Rules, hands: list[Hand], stock: list[int], rng: Randomness) -> None:
        self.rules = rules
        self.players: i64 = len(hands)
        self.hands = hands
        self.stock = stock
        self.arranged: i64 = 0
        """How many cards at the end of `stock` are drawn in order, not at random."""
        self.rng = rng
        self.buried: list[int] = []
        """The discards below the top card."""
        self.top: i64 = NOTHING
        self.color: i64 = NOTHING
        self.direction: i64 = 1
        self.dealer: i64 = self.players - 1
        self.phase: i64 = TURN
        self.seat: i64 = 0
        self.drawn: i64 = NOTHING
        """The playable card just drawn."""
        self.player: i64 = NOTHING
        """Who played the top card."""
        self.swap_with: i64 = NOTHING
        self.bluffed = False
        """Whether the last Wild Draw Four was barred when it was played."""
        self.penalty: i64 = 0
        self.passed_over: i64 = 0
        """A bit for each seat that will miss its next normal turn."""
        self.turns: i64 = 0
        self.empty_draws: i64 = 0
        self.winner: i64 = NOTHING
        self.events: list[Event] = []
        self.recording = True

    def copy(self) -> State:
        twin = self.unrecorded(self.rng.copy())
        twin.events = self.events.copy()
        twin.recording = self.recording
        return twin

    def unrecorded(self, rng: Randomness) -> State:
        """Return a copy of the position that has no events, and draws its stock with `rng`."""
        twin = State(self.rules, [hand.copy() for hand in self.hands], self.stock.copy(), rng)
        twin.arranged = self.arranged
        twin.buried = self.buried.copy()
        twin.top = self.top
        twin.color = self.color
        twin.direction = self.direction
        twin.dealer = self.dealer
        twin.phase = self.phase
        twin.seat = self.seat
        twin.drawn = self.drawn
        twin.player = self.player
        twin.swap_with = self.swap_with
        twin.bluffed = self.bluffed
        twin.penalty = self.penalty
        twin.passed_over = self.passed_over
        twin.turns = self.turns
        twin.empty_draws = self.empty_draws
        twin.winner = self.winner
        twin.recording = False
        return twin

    def __reduce__(self) -> tuple[object, ...]:
        return State, (self.rules, self.hands, self.stock, self.rng), self.__getstate__()

    # What may be played

    def playable(self) -> i64:
        """Return the set of cards that the seat being asked may play."""
        hand = self.hands[self.seat]
        if self.phase == TURN:
            return self._playable_on_turn(hand)
        if self.phase == DRAWN:
            return only(self.drawn)
        if self.phase == JUMP_IN:
            return only(self.top)
        if self.phase == PENALTY and self.rules.stacking and self.penalty < MAX_STACK:
            return hand.held & (self._legal_fours(hand) if self.top >= WILD else of_rank(DRAW_TWO))
        return 0

    def _playable_on_turn(self, hand: Hand) -> i64:
        cards = hand.held & matching(self.top, self.color)
        if not cards and self.rules.off_color_actions:
            cards = ACTION_CARDS
        return hand.held & (cards | PLAIN_WILDS | self._legal_fours(hand))

    def _legal_fours(self, hand: Hand) -> i64:
        if self.rules._enforced and hand.held & barring(self.rules, self.top, self.color):
            return 0
        return WILD_FOURS

    def may_challenge(self) -> bool:
        return self.top == WILD_FOUR and self.rules._challenges

    def after(self, seat: i64) -> i64:
        """Return the next seat in the direction of play."""
        seat += self.direction
        return 0 if seat == self.players else self.players - 1 if seat < 0 else seat

    # Answers

    def act(self, action: Action, call_uno: bool) -> None:
        """Carry out a legal action, and all that follows from it up to the next decision."""
        seat = self.seat
        if self.recording:
            called = call_uno and action.card_index != NOTHING and self.hands[seat].size == 2
            self.events.append(shared.acted(seat, action, self.phase, called))
        if action.card_index != NOTHING:
            self._play(action, call_uno)
        elif action is DRAW:
            self._draw_for_turn()
        elif self.phase == DRAWN:
            self.begin_turn(self.after(seat))
        elif action is ACCEPT:
            self.take_penalty(seat, "penalty")
            self.begin_turn(self.after(seat))
        elif self.phase == PENALTY:
            self._judge_challenge()
        elif self.phase == NAMING:
            self.color = action.color_index
            self.begin_turn(seat)
        elif self.phase == JUMP_IN:
            self._take_effect()
        elif action is CATCH:
            self.deal(self.player, self.rules.uno_penalty, "uno")
            self.offer_jump_in()
        elif self.after(seat) == self.player:
            self.offer_jump_in()
        else:
            self.seat = self.after(seat)

    def _draw_for_turn(self) -> None:
        hand = self.hands[self.seat]
        drawn: list[Card] | None = [] if self.recording else None
        self.empty_draws += 1  # Any card drawn sets it back to 0.
        playable = False
        while not playable and self._restock():
            self.drawn = self._draw_into(hand, drawn)
            playable = self._playable_on_turn(hand) & only(self.drawn) != 0
            if not self.rules.draw_until_playable:
                break
        if drawn is not None:
            self.events.append(shared.drew_for_turn(self.seat, drawn))
        if playable:
            self.phase = DRAWN
        elif self.empty_draws >= self.players:
            self._end_blocked()
        else:
            self.begin_turn(self.after(self.seat))

    def _judge_challenge(self) -> None:
        challenger = self.seat
        if self.recording:
            shown = self.hands[self.player].cards()
            self.events.append(Judged(self.player, challenger, self.bluffed, shown))
        if self.bluffed:
            self.take_penalty(self.player, "challenge")
            if self.rules.guilty_loses_turn:
                self.passed_over |= 1 << self.player
            self.begin_turn(challenger)
        else:
            self.penalty += self.rules.failed_challenge_penalty
            self.take_penalty(challenger, "challenge")
            self.begin_turn(self.after(challenger))

    # The four steps after a card is played: out, UNO, jump-in, effect

    def _play(self, action: Action, call_uno: bool) -> None:
        card = action.card_index
        hand = self.hands[self.seat]
        hand.remove(card)
        if card == WILD_FOUR:
            # Judged now: an UNO penalty may add cards before the challenge.
            self.bluffed = hand.held & barring(self.rules, self.top, self.color) != 0
        self.buried.append(self.top)
        self.top = card
        self.color = action.color_index if card >= WILD else card // PER_COLOR
        self.player = self.seat
        self.swap_with = action.target_index
        self.empty_draws = 0
        if hand.size == 0:
            self.penalty += penalty_of(card)
            self.take_penalty(self.after(self.player), "penalty")
            self._end(self.player, False)
        elif hand.size == 1 and not call_uno and self.rules.uno_penalty > 0:
            self.phase = CATCHING
            self.seat = self.after(self.player)
        else:
            self.offer_jump_in()

    def offer_jump_in(self) -> None:
        if self.rules.jump_in and self.top < WILD:
            seat = self.after(self.player)
            while seat != self.player:
                if self.hands[seat].held & only(self.top):
                    self.phase = JUMP_IN
                    self.seat = seat
                    return
                seat = self.after(seat)
        self._take_effect()

    def _take_effect(self) -> None:
        rank = self.top - self.color * PER_COLOR if self.top < WILD else NOTHING
        if rank == DRAW_TWO or self.top == WILD_FOUR:
            self.penalty += penalty_of(self.top)
            self.phase = PENALTY
            self.seat = self.after(self.player)
            return
        if rank == REVERSE:
            self.reverse()
        elif self.rules.seven_o and (rank == SEVEN or rank == ZERO):
            self._move_hands()
        two_player_skip = self.players == 2 and self.rules.two_player_reverse_skips
        if rank == SKIP or (rank == REVERSE and two_player_skip):
            self.skip(self.after(self.player))
        else:
            self.begin_turn(self.after(self.player))

    def _move_hands(self) -> None:
        sources = list(range(self.players))
        if self.swap_with == NOTHING:
            for seat in range(self.players):
                sources[self.after(seat)] = seat
        else:
            sources[self.player] = self.swap_with
            sources[self.swap_with] = self.player
        self.hands = [self.hands[source] for source in sources]
        if self.recording:
            self.events.append(HandsMoved(tuple(sources), self.all_cards()))

    def reverse(self) -> None:
        self.direction = -self.direction
        if self.recording:
            clockwise = self.direction == 1
            self.events.append(shared.NOW_CLOCKWISE if clockwise else shared.NOW_ANTICLOCKWISE)

    def skip(self, seat: i64) -> None:
        if self.recording:
            self.events.append(shared.SKIPPED[seat])
        self.begin_turn(self.after(seat))

    def begin_turn(self, seat: i64) -> None:
        if self.turns >= self.rules.max_turns:
            self._end_blocked()
            return
        while self.passed_over >> seat & 1:
            self.passed_over ^= 1 << seat
            if self.recording:
                self.events.append(Skipped(seat, True))
            seat = self.after(seat)
        self.turns += 1
        self.phase = TURN
        self.seat = seat

    # The stock

    def take_penalty(self, seat: i64, reason: str) -> None:
        if self.penalty:
            self.deal(seat, self.penalty, reason)
            self.penalty = 0

    def deal(self, seat: i64, count: i64, reason: str) -> None:
        """Give a seat `count` cards, or as many as there are."""
        hand = self.hands[seat]
        drawn: list[Card] | None = [] if self.recording else None
        while count > 0 and self._restock():
            self._draw_into(hand, drawn)
            count -= 1
        if drawn is not None:
            self.events.append(Drew(seat, len(drawn), tuple(drawn), reason))

    def _draw_into(self, hand: Hand, drawn: list[Card] | None) -> i64:
        card = self.take_card()
        hand.add(card)
        self.empty_draws = 0
        if drawn is not None:
            drawn.append(CARDS[card])
        return card

    def take_card(self) -> i64:
        """Take the next card off a stock that is not empty."""
        stock = self.stock
        last: i64 = stock.pop()
        if self.arranged:
            self.arranged -= 1
            return last
        others: i64 = len(stock)
        pick = self.rng.below(others + 1)
        if pick == others:
            return last
        card: i64 = stock[pick]
        stock[pick] = last
        return card

    def _restock(self) -> bool:
        """Reshuffle the discards if the stock is empty, and return whether there is a card."""
        if not self.stock and self.buried:
            self.stock, self.buried = self.buried, self.stock
            if self.recording:
                self.events.append(Reshuffled(len(self.stock)))
        return len(self.stock) > 0

    # The end

    def _end_blocked(self) -> None:
        seats = [(self.dealer + 1 + step) % self.players for step in range(self.players)]
        values = [self.hands[seat].value() for seat in seats]
        self._end(seats[values.index(min(values))], True)

    def _end(self, winner: i64, blocked: bool) -> None:
        self.phase = OVER
        self.winner = winner
        if self.recording:
            self.events.append(RoundEnded(winner, self.points(), self.all_cards(), blocked))

    def points(self) -> tuple[int, ...]:
        """Return what each seat scores for a round that has ended."""
        values = [hand.value() for hand in self.hands]
        if self.rules.scoring == "penalty":
            return tuple(values)
        points = [0] * len(values)
        points[self.winner] = sum(values) - values[self.winner]
        return tuple(points)

    def all_cards(self) -> tuple[tuple[Card, ...], ...]:
        return tuple([hand.cards() for hand in self.hands])


def barring(rules: Rules, top: i64, color: i64) -> i64:
    """Return the set of cards that bar their holder from playing a Wild Draw Four on `top`."""
    return of_color(color) if rules._barred_by_color else matching(top, color)


def penalty_of(card: i64) -> i64:
    """Return how many cards this card makes the next seat draw."""
    return 4 if card == WILD_FOUR else 2 if only(card) & of_rank(DRAW_TWO) else 0
