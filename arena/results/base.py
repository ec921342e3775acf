"""The base classes of a run's result and of one bot's row in it."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from arena.results.document import Line, Printable, TextTable
from arena.results.failures import Failure, faults_that_retired
from arena.store.run import Run
from arena.store.tally import Tally, Totals
from arena.text.reasons import describe_faults
from arena.text.units import count, duration

_NONE = Line("none")


@dataclass(frozen=True, kw_only=True)
class BotResult:
    """One bot's figures in a `Result`."""

    name: str
    matches: int
    """The number of its matches that count."""
    wins: float
    """The matches that it won. A shared win is a fraction."""
    win_rate: float
    """Its wins as a share of its matches, from 0 to 1."""
    points_per_round: float
    """The points that it scored in a round, on average."""
    faults: dict[str, int]
    """The number of its faults, by kind."""
    forfeits: int
    """The number of matches that it forfeited."""
    interval: tuple[float, float]
    """The 95% interval of the win rate, or in a rated table of the rating."""
    commit: str = ""
    """The hash of the commit that a `git:` bot was taken from."""

    @staticmethod
    def of(name: str, totals: Totals, interval: tuple[float, float]) -> BotResult:
        return BotResult(
            name=name,
            matches=totals.matches,
            wins=round(float(totals.wins), 6),
            win_rate=round(totals.wins / max(totals.matches, 1), 6),
            points_per_round=round(totals.points / max(totals.rounds, 1), 4),
            faults=totals.faults,
            forfeits=totals.forfeits,
            interval=(round(interval[0], 6), round(interval[1], 6)),
        )

    @property
    def logged_as(self) -> str:
        """The name that the bot has in the log."""
        return self.name

    def to_dict(self) -> dict[str, Any]:
        """Return the bot's row of what `--json` prints."""
        row = dataclasses.asdict(self) | {"interval": list(self.interval)}
        return {key: value for key, value in row.items() if key != "commit" or value}


@dataclass(frozen=True)
class RunTotals:
    """The run that a result belongs to, and its totals of matches and rounds."""

    run: Path
    kind: str
    players: int
    matches: int
    rounds: int
    void_matches: int

    @staticmethod
    def of(run: Run, tally: Tally) -> RunTotals:
        kind, players = run.manifest.kind, run.manifest.game.players
        return RunTotals(run.folder, kind, players, tally.matches, tally.rounds, tally.void_matches)


@dataclass(frozen=True)
class BotFailure:
    """The name of a bot that is out of play, and the reason."""

    name: str
    reason: str

    def for_page(self, private: bool) -> BotFailure:
        return BotFailure(self.name, Failure.of_retirement(self.reason).line(private))


@dataclass(frozen=True)
class SessionStats:
    """How much one session played, and how long it took. A resumed run has several sessions."""

    rounds: int
    seconds: float
    interrupted: bool

    def __add__(self, later: SessionStats) -> SessionStats:
        rounds, seconds = self.rounds + later.rounds, self.seconds + later.seconds
        return SessionStats(rounds, seconds, later.interrupted)


@dataclass(frozen=True, kw_only=True)
class Result(Printable):
    """The result of a run. It prints as the terminal shows it, and `to_dict()` is its JSON."""

    totals: RunTotals
    bots: Sequence[BotResult]
    session: SessionStats | None = None
    """What this session played, or None for a result that was read from a folder."""

    @property
    def run(self) -> Path:
        return self.totals.run

    @property
    def kind(self) -> str:
        """The kind of run, such as "host" or "tournament"."""
        return self.totals.kind

    @property
    def players(self) -> int:
        """The number of seats at a table."""
        return self.totals.players

    @property
    def matches(self) -> int:
        """The number of matches that count."""
        return self.totals.matches

    @property
    def rounds(self) -> int:
        """The number of rounds in the matches that count."""
        return self.totals.rounds

    @property
    def void_matches(self) -> int:
        """The number of logged matches that are ignored because one of their bots is out."""
        return self.totals.void_matches

    @property
    def interrupted(self) -> bool:
        """Whether the session that gave this result was stopped before its end."""
        return self.session is not None and self.session.interrupted

    @property
    def summary(self) -> str:
        """The run's conclusion, in a sentence."""
        raise NotImplementedError

    @property
    def failure(self) -> str | None:
        """Why the run could not go on, if it could not."""
        return None

    @property
    def why_not_better(self) -> str | None:
        """Why `--require-better` fails, or None if it passes."""
        return f"a run of `{self.kind}` has no verdict."

    @property
    def matches_to_try(self) -> int | None:
        """A total of matches that would probably settle the result, or None if none would help."""
        return None

    def why_retired(self, bot: BotResult) -> str | None:
        """Return the reason why a bot was retired, or None if it was not."""
        return None

    def faults_of(self, bot: BotResult) -> Line:
        """Describe a bot's faults.

        The faults that retired it are mentioned separately, because their matches were called off.
        """
        parts = [describe_faults(bot.faults)] if any(bot.faults.values()) else []
        if bot.forfeits:
            parts.append(count(bot.forfeits, "forfeit"))
        if in_a_row := faults_that_retired(self.why_retired(bot) or ""):
            parts.append(f"retired for {in_a_row} in a row")
        return Line(", ".join(parts), "warning") if parts else _NONE

    def fault_lines(self) -> list[Line]:
        """Return a line for each bot with faults, for a result whose table has no such column."""
        faults = ((bot.name, self.faults_of(bot)) for bot in self.bots)
        return [Line(f"Faults of {n}: {line}.", line.tone) for n, line in faults if line != _NONE]

    def about(self, name: str) -> list[Line | TextTable]:
        """Return the lines and tables that describe the bot of this name."""
        bot = next(bot for bot in self.bots if bot.name == name)
        won = f"It won {bot.win_rate:.1%} of {count(bot.matches, 'match')}."
        faults = self.faults_of(bot)
        return [
            Line(won if bot.matches else "It has not played."),
            Line(f"Faults: {faults}.", faults.tone),
        ]

    def for_page(self, private: bool) -> Self:
        """Return a copy in which each failure is one line.

        Unless `private` is set, the lines contain no text that came from a bot.
        """
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {
            "run": str(self.run),
            "kind": self.kind,
            "matches": self.matches,
            "rounds": self.rounds,
            **({"void_matches": self.void_matches} if self.void_matches else {}),
            "players": self.players,
            "bots": [bot.to_dict() for bot in self.bots],
            **self._more_for_json(),
            **({"interrupted": self.interrupted} if self.session else {}),
        }

    def describe_size(self) -> str:
        """Say how many matches and rounds were played."""
        size = f"{count(self.matches, 'match')}, {count(self.rounds, 'round')}"
        return (
            f"{size}, and {count(self.void_matches, 'void match')}" if self.void_matches else size
        )

    def describe_session(self) -> str:
        """Say how much was played, how fast, and where the logs are."""
        played = self.describe_size()
        if self.session:
            rate = self.session.rounds / self.session.seconds
            speed = f" at {rate:,.{0 if rate > 10 else 1}f} rounds/s" if rate else ""
            played += f" ({duration(self.session.seconds)}{speed})"
        return f"{played}. The logs are in {self.run}"

    def _more_for_json(self) -> dict[str, Any]:
        return {}
