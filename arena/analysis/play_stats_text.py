"""One bot's statistics in words, the same in the terminal and on the web page."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from arena.analysis.play_stats import BotStats, FaultCount, FaultExample, LostMatch, WinRate
from arena.results.failures import Failure
from arena.text.units import duration


def describe_habits(bot: BotStats) -> dict[str, dict[str, str]]:
    """Return a bot's statistics by topic, as labels with their values."""
    is_sample = bot.rounds_read < bot.rounds

    def per_round(times: int) -> str:
        return f"{times / max(bot.rounds_read, 1):.2f}"

    def part(some: int, of: int) -> str:
        return f"{some:,} ({some / of:.0%})" if of else "0"

    def rates(records: dict[str, WinRate], label: str) -> dict[str, str]:
        return {f"{label} {name}": f"{met.win_rate:.1%}" for name, met in records.items()}

    return {
        "Results": {
            "Matches": f"{bot.matches:,}",
            "Win rate": f"{bot.win_rate:.1%}",
            "Points a round": f"{bot.points_per_round:.1f}",
            "Turns in a round": f"{bot.turns_per_round:.1f}",
        },
        "By seat": rates(bot.by_seat, "Win rate in seat"),
        "By opponent": rates(bot.by_opponent, "Win rate against"),
        "Play": {
            **({"Rounds sampled": f"{bot.rounds_read:,}"} if is_sample else {}),
            "Voluntary draws a round": per_round(bot.voluntary_draws),
            "Playable draws kept a round": per_round(bot.kept_draws),
            "Wilds held when it loses a round": f"{bot.wilds_held_per_loss:.2f}",
            "Wild Draw Fours played": f"{bot.wild_fours:,}",
            "… of which bluffs": part(bot.bluffs, bot.wild_fours),
            "… of which caught": part(bot.bluffs_caught, bot.bluffs),
            "Challenges made": f"{bot.challenges:,}",
            "… of which right": part(bot.challenges_won, bot.challenges),
            "UNO calls missed": f"{bot.uno_missed:,}",
            "… of which noticed": part(bot.uno_caught, bot.uno_missed),
        },
        "Clock": {
            "Thinking, median": duration(bot.thinking.median),
            "Thinking, 99th percentile": duration(bot.thinking.p99),
            "Thinking, slowest": duration(bot.thinking.slowest),
            "Faults": f"{sum(cause.count for cause in bot.faults_by_reason):,}",
        },
    }


@dataclass(frozen=True)
class PageStats:
    """What a bot's page shows of its statistics."""

    habits: dict[str, dict[str, str]]
    faults_by_reason: list[FaultCount]
    first_faults: list[FaultExample]
    worst_losses: list[LostMatch]


def habits_for_page(bot: BotStats, private: bool) -> PageStats:
    """Put a bot's statistics into words for its page.

    Unless the page is `private` to the bot's owner, it has only the kinds of its faults.
    """

    def line(fault: FaultCount | FaultExample) -> str:
        return Failure.of_fault(fault.kind, fault.reason).line(private)

    causes: Counter[tuple[str, str]] = Counter()
    for cause in bot.faults_by_reason:
        causes[cause.kind, line(cause)] += cause.count
    return PageStats(
        describe_habits(bot),
        [FaultCount(*key, times) for key, times in causes.most_common()],
        [replace(fault, reason=line(fault)) for fault in bot.first_faults],
        bot.worst_losses,
    )
