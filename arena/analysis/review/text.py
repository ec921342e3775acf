"""What `arena review` found, as a document and as JSON."""

from __future__ import annotations

import dataclasses
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from arena.advice.choices import BLUFFING
from arena.advice.tip_code import WHERE_IT_GOES, tip_code
from arena.analysis.review import wording
from arena.analysis.review.habits import Cost, Habit
from arena.analysis.review.judge import Mistake
from arena.analysis.review.match import PostMortem
from arena.results.document import Line, Printable, TextTable
from arena.results.proof import Measured, Proof
from arena.text.commands import command
from arena.text.reasons import describe_faults
from arena.text.units import count

_BARS = "▁▂▃▄▅▆▇█"
_WIDEST_MARGIN = 0.5
"""The margin beyond which an interval covers every possible win rate."""
_WITH_COMMANDS = 3
_MEASURED_KEY = (
    "Each measurement is a change in win rate, with its 95% interval. If the interval includes 0, "
    "the change may be luck. More --matches make the interval narrower."
)


def _percent(found: Cost) -> str:
    """Return a cost and its margin, with enough decimals to show which is greater."""
    cost, margin = abs(found.cost), found.interval[1] - found.cost
    digits = next((n for n in (1, 2, 3) if f"{cost:.{n}%}" != f"{margin:.{n}%}"), 1)
    return f"{cost:.{digits}%} ± {margin:.{digits}%}"


def _evidence(
    run: Path, bot: str | None, mistake: Mistake, person: bool, with_commands: bool = True
) -> Iterator[Line]:
    said = wording.describe_mistake(mistake, person)
    yield Line(f"    Match {mistake.match}, decision {mistake.decision}: {said}")
    debug = command("debug", run, mistake.match, mistake.decision, *([bot] if bot else []))
    if with_commands:
        commands = [command("replay", run, mistake.match), *([] if person else [debug])]
        yield Line(f"      {'  |  '.join(commands)}", "quiet")


@dataclass(frozen=True)
class BotReview:
    name: str
    matches: int
    rounds: int
    sampled: bool
    edge: Cost
    """The total cost of all evaluated choices. It is not a forecast, as habits do not add up."""
    habits: list[Habit]
    questions: list[Habit]
    """The kinds of choice whose true cost only a proof can measure."""
    bluffs: tuple[int, int]
    """How many of its bluffs were challenged, and how many could have been."""
    faults: dict[str, int]
    """The number of its faults in the whole run, by kind. The referee's moves are not reviewed."""
    person: bool
    argument: str | None
    """The argument to pass to `arena debug`, if this is a Python bot."""
    proof: Proof | None = None
    """The run that measured its habits, under `--prove`."""

    def describe(self, found: Cost) -> str:
        rate = found.times / self.rounds
        times = f"{rate:.1f}" if rate > 0.99 else f"{rate:.2g}"
        return f"{times} times a round, costing {_percent(found)}."

    def title_of(self, habit: Habit) -> str:
        if habit in self.questions:
            return wording.describe_question(habit.choice)[0]
        when = f", while {habit.total.when}" if habit.total.when else ""
        return f"{wording.describe_choice(habit.choice)}{when}"

    def describe_habit(self, habit: Habit) -> str:
        if habit not in self.questions:
            return f"{self.title_of(habit)}: {self.describe(habit.total)}"
        question, why = wording.describe_question(habit.choice)
        effect = "gain" if habit.total.cost > 0 else "lose"
        return f"{question} By the cards alone it would {effect} {_percent(habit.total)}. {why}"

    def details(self, habit: Habit) -> Iterator[str]:
        """Yield the sentences that are shown under a habit or a question."""
        if habit.measured:
            made = "that change" if habit in self.questions else "the better choice"
            yield f"Measured, with {made} made for it: {habit.measured.describe()}."
        if habit.choice == BLUFFING:
            yield f"{self.bluffs[0]:,} of {count(self.bluffs[1], 'bluff')} met a challenge."
        if part := habit.worst_when:
            yield f"Most of all while {part.when}: {self.describe(part)}"
        if remedy := habit.remedy:
            tip = wording.describe_tip(habit.choice, remedy.tip)
            measured = f" Measured: {remedy.measured.describe()}." if remedy.measured else ""
            yield f"What to do: {tip}. That alone should gain {_percent(remedy.total)}.{measured}"

    def code_of(self, habit: Habit) -> str:
        """Return the Python that follows a habit's tip, under a comment that says where it goes."""
        if habit.remedy is None:
            return ""
        # The code is indented for the body of a method. A comment may have any indentation.
        code = textwrap.indent(tip_code(habit.choice, habit.remedy.tip), " " * 8)
        return f"# {WHERE_IT_GOES}\n{code}"

    def describe_size(self) -> str:
        size = f"{count(self.matches, 'match')} and {count(self.rounds, 'round')}"
        who = f"You ({self.name})" if self.person else self.name
        return f"{who}, in {'a sample of ' if self.sampled else ''}{size}"

    def conclusion(self) -> str:
        """Return the reason why no habit is listed, or "" if there are habits."""
        if self.habits:
            return ""
        if self.edge.interval[1] - self.edge.cost > _WIDEST_MARGIN:
            return "There are too few matches for a review."
        if not self.edge.times:
            return "Nothing is clear: every card was the one that master would have played."
        return "Nothing is clear: no habit costs more than luck explains. More matches may tell."

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "matches": self.matches,
            "rounds": self.rounds,
            "sampled": self.sampled,
            "faults": self.faults,
            "all_choices": _cost_to_dict(self.edge),
            "habits": [*map(self._habit_to_dict, self.habits)],
            "questions": [*map(self._habit_to_dict, self.questions)],
            **({"proof": str(self.proof.run)} if self.proof else {}),
        }

    def _habit_to_dict(self, habit: Habit) -> dict[str, Any]:
        tip = None
        if remedy := habit.remedy:
            text = wording.describe_tip(habit.choice, remedy.tip)
            tip = remedy.tip._asdict() | _cost_to_dict(remedy.total, remedy.measured)
            tip |= {"text": text, "code": tip_code(habit.choice, remedy.tip)}
        return {
            **habit.choice._asdict(),
            **_cost_to_dict(habit.total, habit.measured),
            "text": self.describe_habit(habit),
            "worst_when": habit.worst_when and _cost_to_dict(habit.worst_when),
            "tip": tip,
            "examples": [*map(dataclasses.asdict, habit.examples)],
        }


def _cost_to_dict(found: Cost, measured: Measured | None = None) -> dict[str, Any]:
    proved = {"measured": measured.to_dict()} if measured else {}
    return dataclasses.asdict(found) | {"interval": list(found.interval)} | proved


@dataclass(frozen=True)
class Review(Printable):
    """The review of a run: for each bot, the kinds of choice that cost it wins."""

    run: Path
    single_round: bool
    """Whether each match was a single round."""
    bots: list[BotReview]
    fetched: bool = False
    """Whether the matches came from a contest, without the code of any bot."""

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {"run": str(self.run), "bots": [bot.to_dict() for bot in self.bots]}

    def document(self) -> list[Line | TextTable]:
        lines = [*(line for bot in self.bots for line in self._of(bot)), Line(self.key, "quiet")]
        unproved = [b for b in self.bots if (b.habits or b.questions) and not (b.proof or b.person)]
        if unproved and not any(bot.proof for bot in self.bots):
            only = ["--bot", unproved[0].name] if len(unproved) == 1 else []
            code = ["--code", "YOUR_BOT", "--against", "expert"] if self.fetched else []
            proving = command("review", self.run, *only, "--prove", *code)
            lines.append(Line(f"Measure them in real play: {proving}", "quiet"))
        if any(bot.proof for bot in self.bots):
            lines.append(Line(_MEASURED_KEY, "quiet"))
        return [*lines]

    @property
    def key(self) -> str:
        """The sentences that say what the figures mean."""
        unit = "single rounds" if self.single_round else "whole matches"
        return (
            f"A cost of 1% is one win fewer in 100 {unit}. Costs are forecasts, from playing out "
            "what the sample bot master would have done instead, and they do not add up."
        )

    def _of(self, bot: BotReview) -> Iterator[Line]:
        yield Line(bot.describe_size(), "strong")
        if faults := describe_faults(bot.faults):
            where = command("stats", self.run, "--bot", bot.name)
            yield Line(f"  Fix its faults first ({faults}). See them with: {where}", "warning")
        if not bot.habits:
            yield Line(f"  {bot.conclusion()}")
        for habit in (*bot.habits, *bot.questions):
            if habit in bot.questions[:1]:
                yield Line("  Questions that the log alone cannot answer:", "quiet")
            yield Line(f"  {bot.describe_habit(habit)}")
            yield from (Line(f"    {text}") for text in bot.details(habit))
            code = "" if bot.person else bot.code_of(habit)
            yield from (Line(" " * 8 + text.strip(), "quiet") for text in code.splitlines())
            for example in habit.examples:
                yield from _evidence(self.run, bot.argument, example, bot.person)
        if proof := bot.proof:
            where = f"The logs are in {proof.run}"
            yield Line(f"  Measured in {proof.describe_size()}. {where}", "quiet")
        yield Line()


@dataclass(frozen=True)
class MatchReview(Printable):
    """The review of one match: each seat's chances and its worst decisions."""

    run: Path
    match: int
    players: int
    bots: list[PostMortem]
    arguments: dict[str, str]
    """The argument to pass to `arena debug` for each Python bot, by the bot's name."""

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            "run": str(self.run),
            "match": self.match,
            "bots": [*map(dataclasses.asdict, self.bots)],
        }

    def document(self) -> list[Line | TextTable]:
        key = (
            "Chances are estimates, from letting a simple bot play on from the real hands. "
            "A decision is judged only by what its seat knew."
        )
        return [*(line for seat in self.bots for line in self._of(seat)), Line(key, "quiet")]

    def _of(self, seat: PostMortem) -> Iterator[Line]:
        ending = "lost" if not seat.result else "won" if seat.result == 1 else "shared"
        who = f"You ({seat.name})" if seat.person else seat.label
        yield Line(f"{who} {ending} match {self.match}", "strong")
        yield Line(f"  {wording.describe_chances(seat)}")
        if seat.chances:
            places = (min(int(c.chance * len(_BARS)), len(_BARS) - 1) for c in seat.chances)
            yield Line(f"  As the match went: {''.join(_BARS[place] for place in places)}")
        knew = "you" if seat.person else "it"
        yield Line(
            f"  The worst decisions, by what {knew} knew:"
            if seat.worst
            else "  No decision was clearly wrong."
        )
        for place, mistake in enumerate(seat.worst):
            bot = self.arguments.get(seat.name)
            yield from _evidence(self.run, bot, mistake, seat.person, place < _WITH_COMMANDS)
        yield Line()
