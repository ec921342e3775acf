"""One bot's statistics in words, the same in the terminal and on the web page."""

from __future__ import annotations

from collections import Counter
from typing import Any

from arena.results.failures import Failure
from arena.text.units import count, duration


def describe_habits(bot: dict[str, Any]) -> dict[str, dict[str, str]]:
    """For a row of `PlayStats.report`: by topic, each label with its value."""

    is_sample = bot["rounds_read"] < bot["rounds"]

    def per_round(key: str) -> str:
        return f"{bot[key] / max(bot['rounds_read'], 1):.2f}"

    def part(some: str, of: str) -> str:
        return f"{bot[some]:,} ({bot[some] / bot[of]:.0%})" if bot[of] else "0"

    def rates(key: str, label: str) -> dict[str, str]:
        return {f"{label} {name}": f"{met['win_rate']:.1%}" for name, met in bot[key].items()}

    return {
        "Results": {
            "Matches": f"{bot['matches']:,}",
            "Win rate": f"{bot['win_rate']:.1%}",
            "Points a round": f"{bot['points_per_round']:.1f}",
            "Turns in a round": f"{bot['turns_per_round']:.1f}",
        },
        "By seat": rates("by_seat", "Win rate in seat"),
        "By opponent": rates("by_opponent", "Win rate against"),
        "Play": {
            **({"Rounds sampled": f"{bot['rounds_read']:,}"} if is_sample else {}),
            "Voluntary draws a round": per_round("voluntary_draws"),
            "Playable draws kept a round": per_round("kept_draws"),
            "Wilds held when it loses a round": f"{bot['wilds_held_per_loss']:.2f}",
            "Wild Draw Fours played": f"{bot['wild_fours']:,}",
            "… of which bluffs": part("bluffs", "wild_fours"),
            "… of which caught": part("bluffs_caught", "bluffs"),
            "Challenges made": f"{bot['challenges']:,}",
            "… of which right": part("challenges_won", "challenges"),
            "UNO calls missed": f"{bot['uno_missed']:,}",
            "… of which noticed": part("uno_caught", "uno_missed"),
        },
        "Clock": {
            "Thinking, median": duration(bot["thinking"]["median"]),
            "Thinking, 99th percentile": duration(bot["thinking"]["p99"]),
            "Thinking, slowest": duration(bot["thinking"]["slowest"]),
            "Faults": f"{sum(cause['count'] for cause in bot['faults_by_reason']):,}",
        },
    }


def describe_loss(loss: dict[str, Any]) -> str:
    return "by forfeit" if loss["forfeited"] else f"by {count(loss['margin'], 'point')}"


def habits_for_page(bot: dict[str, Any], private: bool) -> dict[str, Any]:
    """Return what a bot's page says of a row of `PlayStats.report`.

    Unless the page is `private` to the bot's owner, it has only the kinds of its faults.
    """

    def line(fault: dict[str, Any]) -> str:
        return Failure.of_fault(fault["kind"], fault["reason"]).line(private)

    causes: Counter[tuple[str, str]] = Counter()
    for cause in bot["faults_by_reason"]:
        causes[cause["kind"], line(cause)] += cause["count"]
    return {
        "habits": describe_habits(bot),
        "faults_by_reason": [
            {"kind": kind, "reason": reason, "count": times}
            for (kind, reason), times in causes.most_common()
        ],
        "first_faults": [fault | {"reason": line(fault)} for fault in bot["first_faults"]],
        "worst_losses": [loss | {"how": describe_loss(loss)} for loss in bot["worst_losses"]],
    }
