"""What `arena review` found, and its wording."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.analysis.review.habits import Choice, Cost, Habit
from arena.analysis.review.judge import Mistake
from arena.analysis.review.match import PostMortem
from arena.results.document import Line, Printable, TextTable
from arena.text.commands import command
from arena.text.units import count

_CARDS = {
    "number": "a number",
    "action": "a Skip, Reverse or Draw Two",
    "W": "a Wild",
    "W4": "a Wild Draw Four",
}
_DEEDS = {
    "draw": "drawing",
    "pass": "passing",
    "accept": "accepting the penalty",
    "challenge": "challenging",
    "catch": "catching a missed UNO call",
    "color": "naming the opening colour",
}
_BARS = "▁▂▃▄▅▆▇█"
_WIDEST_MARGIN = 0.5
"""An interval any wider spans every win rate."""
_REFERENCE = (
    "Better means better than the built-in heuristic's choice, with it playing on for everyone. "
    "It is itself only a bot, so prove any change with `arena compare`."
)


def describe_choice(choice: Choice) -> str:
    card = _CARDS.get(choice.chose)
    if choice.detail:
        return {
            "uno": f"Not calling UNO with {card}",
            "color": f"The colour named with {card}",
            "target": "The seat picked with a 7",
        }[choice.detail]
    if choice.chose == choice.instead_of:
        return f"Playing {card} when another was better" if card else "The opening colour named"
    deed = f"playing {card}" if card else _DEEDS[choice.chose]
    other = _CARDS.get(choice.instead_of) or _DEEDS[choice.instead_of]
    return f"{deed[0].upper()}{deed[1:]} when {other} was better"


def _points(found: Cost) -> str:
    return f"{abs(found.cost) * 100:.1f} ± {(found.interval[1] - found.cost) * 100:.1f} points"


def describe_verdict(verdict: Mistake) -> str:
    how_sure = (
        f"± {verdict.error * 100:.1f} points" if verdict.error else "points, as the cards lay"
    )
    return (
        f"with {verdict.position}, it chose {verdict.chose}. {verdict.better} was better "
        f"by {verdict.cost * 100:.1f} {how_sure}."
    )


def describe_luck(seat: PostMortem, players: int) -> str:
    return (
        f"From an even {100 / players:.0f} points: its own play {seat.own_play * 100:+z.0f}, "
        f"the others' play {seat.others_play * 100:+z.0f}, "
        f"{'luck and forfeits' if seat.forfeited else 'luck'} {seat.luck * 100:+z.0f}."
    )


def _evidence(run: Path, bot: str | None, verdict: Mistake) -> Iterator[Line]:
    yield Line(
        f"    Match {verdict.match}, decision {verdict.decision}: {describe_verdict(verdict)}"
    )
    debug = command("debug", run, verdict.match, verdict.decision, *([bot] if bot else []))
    yield Line(f"      {command('replay', run, verdict.match)}  |  {debug}", "quiet")


@dataclass(frozen=True)
class BotReview:
    """The review of one bot: its costly habits, and what its choices cost in all."""

    name: str
    matches: int
    rounds: int
    sampled: bool
    edge: Cost
    """What all its choices cost together. It is negative for a bot that beats the reference."""
    habits: list[Habit]
    argument: str | None
    """How `arena debug` is given it, if it is a Python bot."""

    def describe(self, found: Cost) -> str:
        return f"{found.times / self.rounds:.2g} times a round, costing {_points(found)}."

    def describe_habit(self, habit: Habit) -> str:
        when = f", while {habit.total.when}" if habit.total.when else ""
        return f"{describe_choice(habit.choice)}{when}: {self.describe(habit.total)}"

    def describe_part(self, part: Cost) -> str:
        return f"Most of all while {part.when}: {self.describe(part)}"

    def describe_size(self) -> str:
        size = f"{count(self.matches, 'match')} and {count(self.rounds, 'round')}"
        return f"{self.name}, in {'a sample of ' if self.sampled else ''}{size}"

    def conclusions(self) -> list[str]:
        if self.edge.interval[1] - self.edge.cost > _WIDEST_MARGIN and not self.habits:
            return ["It has played too few matches for a review."]
        if not self.edge.times:
            return ["Nothing is clear: it always chose as the reference does."]
        unclear = ["Nothing is clear: no kind of choice surely costs it anything."]
        effect = "cost" if self.edge.cost > 0 else "gain"
        return [
            *([] if self.habits else unclear),
            f"In all, its choices {effect} it {_points(self.edge)}.",
        ]

    def to_dict(self) -> dict[str, Any]:
        habits = [
            {
                **habit.choice._asdict(),
                **_cost_to_dict(habit.total),
                "text": self.describe_habit(habit),
                "worst_when": habit.worst_when and _cost_to_dict(habit.worst_when),
                "examples": [*map(dataclasses.asdict, habit.examples)],
            }
            for habit in self.habits
        ]
        sizes = {"matches": self.matches, "rounds": self.rounds, "sampled": self.sampled}
        return {
            "name": self.name,
            **sizes,
            "all_choices": _cost_to_dict(self.edge),
            "habits": habits,
        }


def _cost_to_dict(found: Cost) -> dict[str, Any]:
    return dataclasses.asdict(found) | {"interval": list(found.interval)}


@dataclass(frozen=True)
class Review(Printable):
    """The review of a run: for each bot, the kinds of choice that cost it wins."""

    run: Path
    """The run's folder."""
    single_round: bool
    """Whether each match was a single round."""
    bots: list[BotReview]
    """A review for each bot."""

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {"run": str(self.run), "bots": [bot.to_dict() for bot in self.bots]}

    def document(self) -> list[Line | TextTable]:
        return [*(line for bot in self.bots for line in self._of(bot)), Line(self.key, "quiet")]

    @property
    def key(self) -> str:
        unit = "single rounds" if self.single_round else "whole matches"
        return f"A point is 1% of {unit} won. {_REFERENCE}"

    def _of(self, bot: BotReview) -> Iterator[Line]:
        yield Line(bot.describe_size(), "strong")
        for habit in bot.habits:
            yield Line(f"  {bot.describe_habit(habit)}")
            if habit.worst_when:
                yield Line(f"    {bot.describe_part(habit.worst_when)}")
            for example in habit.examples:
                yield from _evidence(self.run, bot.argument, example)
        yield from (Line(f"  {text}") for text in bot.conclusions())
        yield Line()


@dataclass(frozen=True)
class MatchReview(Printable):
    """The review of one match: each seat's chances, its luck and its worst decisions."""

    run: Path
    """The run's folder."""
    match: int
    players: int
    bots: list[PostMortem]
    """A review for each seat."""
    arguments: dict[str, str]
    """By name, the argument that gives each Python bot to `arena debug`."""

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            "run": str(self.run),
            "match": self.match,
            "bots": [*map(dataclasses.asdict, self.bots)],
        }

    def document(self) -> list[Line | TextTable]:
        lines = [line for seat in self.bots for line in self._of(seat)]
        return [*lines, Line(f"A point is 1% of this match. {_REFERENCE}", "quiet")]

    def _of(self, seat: PostMortem) -> Iterator[Line]:
        ending = "lost" if not seat.result else "won" if seat.result == 1 else "shared"
        yield Line(f"{seat.name}, in seat {seat.seat}, {ending} match {self.match}", "strong")
        if seat.chances:
            bars = "".join(
                _BARS[min(int(c.chance * len(_BARS)), len(_BARS) - 1)] for c in seat.chances
            )
            yield Line(f"  Its chance of winning, as the match went: {bars}")
            by_chance = sorted(seat.chances, key=lambda point: point.chance)
            low, high = (
                f"{c.chance:.0%} at decision {c.decision}" for c in (by_chance[0], by_chance[-1])
            )
            yield Line(f"  It was {seat.chances[0].chance:.0%} after the deal, {low} and {high}.")
        yield Line(f"  {describe_luck(seat, self.players)}")
        yield Line(
            "  Its worst decisions, by what it knew:"
            if seat.worst
            else "  No decision was clearly wrong."
        )
        for verdict in seat.worst:
            yield from _evidence(self.run, self.arguments.get(seat.name), verdict)
        yield Line()
