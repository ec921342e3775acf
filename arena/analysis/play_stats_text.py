"""One bot's statistics in words, for both the terminal and the web page."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from arena.analysis.play_stats import BotStats, FaultCount, FaultExample, LostMatch
from arena.results.failures import Failure
from arena.text.units import duration

_ORDINALS = {"1": "1st", "2": "2nd", "3": "3rd"}


def describe_habits(bot: BotStats) -> dict[str, dict[str, str]]:
    """Return a bot's statistics by topic, as labels with their values."""
    is_sample = bot.rounds_read < bot.rounds

    def per_round(times: int) -> str:
        return f"{times / max(bot.rounds_read, 1):.2f}"

    def part(some: int, of: int) -> str:
        return f"{some:,} ({some / of:.0%})" if of else "0"

    return {
        "Results": {
            "Matches": f"{bot.matches:,}",
            "Win rate": f"{bot.win_rate:.1%}",
            "Points a round": f"{bot.points_per_round:.1f}",
            "Turns in a round": f"{bot.turns_per_round:.1f}",
        },
        "By order of play": {
            f"Win rate playing {_ORDINALS.get(place, f'{place}th')}": f"{met.win_rate:.1%}"
            for place, met in bot.by_order.items()
        },
        "By opponent": {
            f"Win rate against {name}": f"{met.win_rate:.1%}"
            for name, met in bot.by_opponent.items()
        },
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
        "Counters": {f"Counted: {name}": f"{n:,.15g}" for name, n in bot.counters.items()},
    }


@dataclass(frozen=True)
class PageStats:
    habits: dict[str, dict[str, str]]
    faults_by_reason: list[FaultCount]
    first_faults: list[FaultExample]
    worst_losses: list[LostMatch]


def habits_for_page(bot: BotStats, private: bool) -> PageStats:
    """Put a bot's statistics into words for its page.

    Unless the page is `private` to the bot's owner, it leaves out its counters and shows only the
    kinds of its faults.
    """

    def line(fault: FaultCount | FaultExample) -> str:
        return Failure.of_fault(fault.kind, fault.reason).line(private)

    causes: Counter[tuple[str, str]] = Counter()
    for cause in bot.faults_by_reason:
        causes[cause.kind, line(cause)] += cause.count
    habits = describe_habits(bot if private else replace(bot, counters={}))
    return PageStats(
        {topic: values for topic, values in habits.items() if values},
        [FaultCount(*key, times) for key, times in causes.most_common()],
        [replace(fault, reason=line(fault)) for fault in bot.first_faults],
        bot.worst_losses,
    )
