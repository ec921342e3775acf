"""The notes that `expert` keeps on the other seats."""

from collections import Counter, defaultdict
from functools import partial

from uno_sdk import Acted, Color, Drew, Event, HandsMoved, Judged, Phase, RoundStarted, TurnedUp

_COLORS: list[Color | None] = list(Color)


class Watcher:
    """What the other seats have given away: the colours that they lack, and their habits."""

    def __init__(self) -> None:
        self.color: Color | None = None
        self.maybe: defaultdict[int, Counter[Color | None]] = defaultdict(Counter)
        """By seat and colour: how many of its cards could be of that colour."""
        self.habits: defaultdict[int, defaultdict[str, float]] = defaultdict(
            partial(defaultdict, float)
        )
        self.last_four = (0, 0.0)
        """Who played the last Wild Draw Four, and the chance that it held the colour then."""

    def see(self, event: Event) -> None:
        match event:
            case Acted():
                self.see_action(event)
            case Drew(seat=seat, count=count, reason=reason):
                maybe = self.maybe[seat]
                for color in _COLORS:
                    maybe[color] += count
                if reason == "turn":
                    maybe[self.color] = 0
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
            for color in _COLORS if event.phase is Phase.DRAWN else [action.card.color]:
                if maybe.get(color):
                    maybe[color] -= 1
        self.color = action.color or (action.card.color if action.card else self.color)

    def could_be(self, seat: int, color: Color | None, hand_size: int) -> int:
        return min(self.maybe[seat][color], hand_size) if seat in self.maybe else hand_size

    def chance_of_guilt(self) -> float:
        seat, held = self.last_four
        habits = self.habits[seat]
        return held * min(1.0, (habits["bluffs"] + 0.4) / (habits["temptations"] + 1))

    def challenge_rate(self, seat: int) -> float:
        return (self.habits[seat]["challenges"] + 0.5) / (self.habits[seat]["fours_faced"] + 1)
