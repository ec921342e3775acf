"""A strong heuristic. It gives each play a merit, where drawing or passing is worth 0.

It gains most from holding wilds back, even drawing rather than spending one. Any weight can be
set with --param, so that you can tune it further with `arena compare`.
"""

from collections import Counter, defaultdict

from uno_sdk import (
    Acted,
    Action,
    Bot,
    Card,
    Color,
    Drew,
    Event,
    HandsMoved,
    Judged,
    Phase,
    RoundStarted,
    TurnedUp,
    View,
)

WEIGHTS = {  # With two players, and with more.
    "colored": (5.3, 5.0),  # Any coloured card, which is nearly always better than drawing.
    "bridge": (-2.6, 0.0),  # Its rank is in the hand in another colour too.
    "twin": (0.8, 0.0),
    "zero": (1.0, 0.0),  # Few cards can follow a 0 by its number.
    "action": (-0.4, 0.0),
    "action_followed": (1.9, 0.0),  # The hand has a card to follow it with.
    "action_in_danger": (2.2, 0.0),  # Danger: the next seat is about to go out.
    "draw_two_in_danger": (5.2, 0.0),
    "block": (0.9, 0.0),  # The next seat may not have this colour.
    "block_in_danger": (1.4, 0.0),
    "wild": (0.1, 0.0),
    "wild_in_danger": (2.8, 0.0),
    "wild_four": (-0.4, 0.0),
    "wild_four_in_danger": (11.4, 0.0),
    "others_per_wild": (-0.8, 0.0),  # The more other cards are left, the longer a wild waits.
    "one_other_left": (2.6, 0.0),
    "spare_wild": (0.6, 0.0),
    "points": (1.0, 1.0),  # For 50 points shed, in a match where points count.
    "bluff_risk": (12.0, 12.0),  # The cost of a bluff that is sure to be challenged.
    "challenge_above": (0.25, 0.3),  # The chance of guilt that makes a challenge worth it.
}
DANGER = {1: 1.0, 2: 0.27, 3: 0.07}
CERTAIN_WIN = 1000.0


class Expert(Bot):
    def __init__(self) -> None:
        self.tuned: dict[str, float] = {}
        self.table = Watcher()

    def setup(self, **weights: float) -> None:
        if unknown := weights.keys() - WEIGHTS.keys():
            raise ValueError(f"unknown weights {sorted(unknown)}; choose from {list(WEIGHTS)}")
        self.tuned = weights

    def on_event(self, event: Event) -> None:
        self.table.see(event)

    def choose(self, view: View) -> Action:
        merits = self.merits(view)
        return max(merits, key=merits.__getitem__)

    def merits(self, view: View) -> dict[Action, float]:
        column = len(view.hand_sizes) > 2
        weights = {name: values[column] for name, values in WEIGHTS.items()} | self.tuned
        merits = {}
        for action in view.legal_actions:
            if action.card:
                merits[action] = self.play_merit(view, action, action.card, weights)
            elif action.kind == "challenge":
                merits[action] = self.table.chance_of_guilt() - weights["challenge_above"]
            elif action.color:
                merits[action] = sum(card.color == action.color for card in view.hand)
            else:
                merits[action] = 1.0 if action.kind == "catch" else 0.0
        return merits

    def play_merit(self, view: View, action: Action, card: Card, w: dict[str, float]) -> float:
        rest = list(view.hand)
        rest.remove(card)
        color, sizes, after = action.color or card.color, view.hand_sizes, view.next_seat
        danger = DANGER.get(sizes[after], 0.0)
        followers = sum(other.color == color for other in rest)
        plays_again = keeps_turn(view, card)
        merit = followers**0.5 + (w["points"] * card.value / 50 if view.rules.target else 0)

        if rest and is_bluff(view, card):
            merit -= w["bluff_risk"] * self.table.challenge_rate(after)
        elif not rest or (plays_again and can_go_out(view, rest, card, color)):
            return CERTAIN_WIN
        if view.phase is Phase.PENALTY:
            merit += view.penalty * 5  # Stacking beats drawing the lot.
        if not plays_again:
            lacks = self.table.chance_of_lacking(after, color, sizes[after])
            merit += lacks * (w["block"] + w["block_in_danger"] * danger)
        if view.rules.seven_o and card.rank in "70":
            donor = (view.seat - view.direction) % len(sizes) if card.rank == "0" else action.target
            merit += 3 * (len(rest) - sizes[donor or 0])

        if card.is_wild:
            wilds = sum(other.is_wild for other in view.hand)
            others = len(view.hand) - wilds
            kind = "wild" if card.rank == "W" else "wild_four"
            merit += w[kind] + w[f"{kind}_in_danger"] * danger + w["spare_wild"] * (wilds > 1)
            return (
                merit + w["others_per_wild"] * others / wilds + w["one_other_left"] * (others < 2)
            )
        bridge = any(other.rank == card.rank and other.color != color for other in rest)
        merit += w["colored"] + w["bridge"] * bridge + w["twin"] * (card in rest)
        if card.is_number:
            return merit + w["zero"] * (card.rank == "0")
        merit += w["action"] + w["action_followed"] * (followers > 0 or bridge)
        return merit + w["draw_two_in_danger" if card.rank == "D" else "action_in_danger"] * danger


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


class Watcher:
    """What the other seats have given away: the colours that they lack, and their habits."""

    def __init__(self) -> None:
        self.color: Color | None = None
        self.maybe: defaultdict[int, Counter[Color | None]] = defaultdict(Counter)
        """By seat and colour: how many of its cards could be of that colour."""
        self.habits: defaultdict[int, defaultdict[str, float]] = defaultdict(
            lambda: defaultdict(float)
        )
        self.last_four = (0, 0.0)
        """Who played the last Wild Draw Four, and the chance that it held the colour then."""

    def see(self, event: Event) -> None:
        match event:
            case Acted():
                self.see_action(event)
            case Drew(seat=seat, count=count, reason=reason):
                self.maybe[seat].update(dict.fromkeys(Color, count))
                if reason == "turn":
                    self.maybe[seat][self.color] = 0
            case TurnedUp(card=card):
                self.color = card.color
            case Judged(seat=seat, guilty=guilty):
                self.habits[seat]["bluffs"] += guilty
                self.habits[seat]["temptations"] += self.last_four[1]
            case HandsMoved(sources=sources):
                moved = {seat: self.maybe[source] for seat, source in enumerate(sources)}
                self.maybe.update(moved)
            case RoundStarted():
                self.maybe.clear()

    def see_action(self, event: Acted) -> None:
        action, maybe = event.action, self.maybe[event.seat]
        if event.phase is Phase.PENALTY and self.last_four[1] >= 0:
            self.habits[event.seat]["fours_faced"] += 1
            self.habits[event.seat]["challenges"] += action.kind == "challenge"
        if action.card:
            held = 1 - 0.75 ** maybe[self.color] if action.card.rank == "W4" else -1.0
            self.last_four = (event.seat, held)
            maybe -= Counter(Color if event.phase is Phase.DRAWN else [action.card.color])
        self.color = action.color or (action.card.color if action.card else self.color)

    def chance_of_lacking(self, seat: int, color: Color | None, hand_size: int) -> float:
        return 0.75 ** min(self.maybe[seat][color] if seat in self.maybe else 99, hand_size)

    def chance_of_guilt(self) -> float:
        seat, held = self.last_four
        habits = self.habits[seat]
        return held * min(1.0, (habits["bluffs"] + 0.4) / (habits["temptations"] + 1))

    def challenge_rate(self, seat: int) -> float:
        return (self.habits[seat]["challenges"] + 0.5) / (self.habits[seat]["fours_faced"] + 1)
