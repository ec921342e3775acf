"""A strong heuristic. It gives each play a merit, where drawing or passing is worth 0.

It gains most from holding wilds back, even drawing rather than spending one. Any weight can be
set with --param, so that you can tune it further with `arena compare`.
"""

from collections import Counter
from math import sqrt
from typing import Any

from sample_bots._watcher import Watcher
from uno_sdk import DECK, Action, Bot, Card, Color, Event, Phase, View

WEIGHTS = {  # With two players, and with more.
    "danger_fade": (0.27, 0.85),  # Danger is 1 for a seat's last card, and fades with each more.
    "block": (0.9, 0.3),  # Whoever plays next may be unable to follow.
    "block_in_danger": (1.4, 1.1),
    # Coloured cards
    "colored": (5.3, 10.5),  # Nearly any is better than drawing.
    "bridge": (-2.6, 0.7),  # The hand has its rank in another colour too.
    "twin": (0.8, 3.4),
    "zero": (1.0, 1.0),
    "common_rank": (0.0, -0.3),  # For each unseen card of its rank in another colour.
    "cover": (0.0, 13.8),  # The share of unseen cards that the rest of the hand can follow.
    "cover_when_short": (0.0, -18.8),
    "action": (-0.4, -1.1),
    "action_followed": (1.9, 1.1),
    "action_in_danger": (2.2, 1.3),
    "draw_two_in_danger": (5.2, 3.6),
    # Wilds
    "wild": (0.1, 0.3),
    "wild_in_danger": (2.8, 0.0),
    "wild_four": (-0.4, -1.3),
    "wild_four_in_danger": (11.4, 3.8),
    "anyone_near_the_end": (0.0, 3.0),
    "others_per_wild": (-0.8, -1.0),  # The more other cards are left, the longer a wild waits.
    "one_other_left": (2.6, 1.3),
    "two_others_left": (0.0, 1.3),
    "spare_wild": (0.6, 0.5),
    # Matches and challenges
    "points": (2.5, 1.0),  # For 50 points shed, where points count.
    "bluff_risk": (24.0, 24.0),  # The cost of a bluff that is sure to be challenged.
    "challenge_above": (0.35, 0.35),  # The chance of guilt that makes a challenge worth it.
}
TWO_PLAYERS = {name: values[0] for name, values in WEIGHTS.items()}
MORE_PLAYERS = {name: values[1] for name, values in WEIGHTS.items()}
CERTAIN_WIN = 1000.0
WILDS_IN_DECK = 8


class Expert(Bot):
    def __init__(self) -> None:
        self.tuned: dict[str, float] = {}
        self.watcher = Watcher()

    def setup(self, *_: Any, **weights: Any) -> None:
        if unknown := weights.keys() - WEIGHTS.keys():
            raise ValueError(f"unknown weights {sorted(unknown)}; choose from {list(WEIGHTS)}")
        self.tuned = {name: float(weight) for name, weight in weights.items()}

    def on_event(self, event: Event) -> None:
        self.watcher.see(event)

    def choose(self, view: View) -> Action:
        merits = self.merits(view)
        return max(merits, key=merits.__getitem__)

    def merits(self, view: View) -> dict[Action, float]:
        judge = Judge(view, self.watcher, self.tuned)
        return {action: judge.merit(action) for action in view.legal_actions}


class Judge:
    """Weighs the actions of one decision."""

    def __init__(self, view: View, watcher: Watcher, tuned: dict[str, float]) -> None:
        self.view, self.watcher, self.sizes = view, watcher, view.hand_sizes
        self.w = (MORE_PLAYERS if len(self.sizes) > 2 else TWO_PLAYERS) | tuned
        seen = view.hand + view.discards
        self.colors_seen = Counter([card.color for card in seen])
        self.ranks_seen = Counter([card.rank for card in seen])
        self.seen = seen
        self.colors_held = [card.color for card in view.hand]
        self.ranks_held = [card.rank for card in view.hand]
        self.unseen = len(DECK) - WILDS_IN_DECK - len(seen) + self.colors_seen[None]

    def merit(self, action: Action) -> float:
        if action.card:
            return self.play(action, action.card)
        if action.kind == "challenge":
            return self.watcher.chance_of_guilt() - self.w["challenge_above"]
        if action.color:
            return self.colors_held.count(action.color)
        return 1.0 if action.kind == "catch" else 0.0

    def play(self, action: Action, card: Card) -> float:
        view, w = self.view, self.w
        rest = list(view.hand)
        rest.remove(card)
        color = action.color or card.color
        followers = self.colors_held.count(color) - (card.color == color)
        merit = sqrt(followers) + (w["points"] * card.value / 50 if view.rules.target else 0)

        if rest and is_bluff(view, card):
            merit -= w["bluff_risk"] * self.watcher.challenge_rate(view.next_seat)
        elif not rest or (keeps_turn(view, card) and can_go_out(view, rest, card, color)):
            return CERTAIN_WIN
        if view.phase is Phase.PENALTY:
            merit += view.penalty * 5  # Stacking beats drawing the lot.
        if not keeps_turn(view, card):
            merit += self.block(card, color)
        if view.rules.seven_o and card.rank in ("7", "0"):
            donor = view.seat - view.direction if action.target is None else action.target
            merit += 3 * (len(rest) - self.sizes[donor % len(self.sizes)])
        return merit + (self.wild(card) if card.is_wild else self.colored(card, rest, followers))

    def colored(self, card: Card, rest: list[Card], followers: int) -> float:
        w = self.w
        twin = card in rest
        bridge = self.ranks_held.count(card.rank) > 1 + twin
        merit = w["colored"] + w["bridge"] * bridge + w["twin"] * twin
        if w["common_rank"]:
            merit += w["common_rank"] * self.unseen_of_rank(card)
        if w["cover"]:
            merit += (self.cover(rest) - 0.6) * (w["cover"] + w["cover_when_short"] / len(rest))
        if card.is_number:
            return merit + w["zero"] * (card.rank == "0")
        merit += w["action"] + w["action_followed"] * (followers > 0 or bridge)
        urgency = w["draw_two_in_danger" if card.rank == "D" else "action_in_danger"]
        return merit + urgency * self.danger(self.view.next_seat)

    def wild(self, card: Card) -> float:
        view, w = self.view, self.w
        wilds = self.colors_held.count(None)
        others = len(view.hand) - wilds
        kind = "wild" if card.rank == "W" else "wild_four"
        shortest = min(self.sizes[: view.seat] + self.sizes[view.seat + 1 :])
        return (
            w[kind]
            + w[f"{kind}_in_danger"] * self.danger(view.next_seat)
            + w["anyone_near_the_end"] * (shortest <= 2)
            + w["others_per_wild"] * others / wilds
            + w["one_other_left"] * (others <= 1)
            + w["two_others_left"] * (others <= 2)
            + w["spare_wild"] * (wilds > 1)
        )

    def block(self, card: Card, color: Color | None) -> float:
        steps = -1 if card.rank == "R" else 2 if card.rank in ("S", "D", "W4") else 1
        seat = (self.view.seat + steps * self.view.direction) % len(self.sizes)
        size, pool = self.sizes[seat], self.unseen + WILDS_IN_DECK
        by_color = (25 - self.colors_seen[color]) / pool
        stuck = (1 - by_color) ** self.watcher.could_be(seat, color, size)
        stuck *= (1 - self.unseen_of_rank(card) / pool) ** size
        return stuck * (self.w["block"] + self.w["block_in_danger"] * self.danger(seat))

    def danger(self, seat: int) -> float:
        return self.w["danger_fade"] ** (self.sizes[seat] - 1) if self.sizes[seat] <= 3 else 0.0

    def unseen_of_rank(self, card: Card) -> int:
        """In the other three colours."""
        if card.is_wild:
            return 0
        return (3 if card.rank == "0" else 6) - self.ranks_seen[card.rank] + self.seen.count(card)

    def cover(self, hand: list[Card]) -> float:
        colors = {card.color for card in hand} - {None}
        ranks = {card.rank for card in hand if card.color}
        in_deck = 25 * len(colors) + (4 - len(colors)) * (2 * len(ranks) - ("0" in ranks))
        gone = sum(card.color in colors or card.rank in ranks for card in self.seen)
        return (in_deck - gone) / (self.unseen + 1)


def keeps_turn(view: View, card: Card) -> bool:
    ranks = ("S", "D", "W4", "R") if view.rules.two_player_reverse_skips else ("S", "D", "W4")
    return len(view.hand_sizes) == 2 and card.rank in ranks


def is_bluff(view: View, card: Card) -> bool:
    if card.rank != "W4" or view.rules.wild_draw_four != "challenge":
        return False
    by_rank = view.rules.wild_draw_four_barred_by == "any_match" and not view.top.is_wild
    return any(c.color == view.color or (by_rank and c.rank == view.top.rank) for c in view.hand)


def can_go_out(view: View, hand: list[Card], top: Card, color: Color | None) -> bool:
    """Whether the whole hand can be played without the opponent getting a turn."""
    if len(hand) > 7 or sum(not keeps_turn(view, card) for card in hand) > 1:
        return False
    for card in dict.fromkeys(hand):
        rest = hand.copy()
        rest.remove(card)
        if not (card.is_wild or card.color == color or card.rank == top.rank):
            continue
        if not rest:
            return True
        barred = view.rules.wild_draw_four != "free" and any(c.color == color for c in rest)
        if keeps_turn(view, card) and not (card.is_wild and barred):
            colors = list(Color) if card.is_wild else [card.color]
            if any(can_go_out(view, rest, card, named) for named in colors):
                return True
    return False
