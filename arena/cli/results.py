"""Standings as tables and sentences."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Any, TextIO

from rich.text import Text

from arena.cli.terminal import print_table, say
from arena.errors import ArenaError
from arena.referee.faults import FAULT_KINDS
from arena.standings import Standings
from arena.text.reasons import brief
from arena.text.spreadsheet import as_text
from arena.text.units import count

_CSV_COLUMNS = ("rank", "name", "rating", "low", "high", "matches", "wins", "win_rate")


def show_standings(standings: Standings) -> None:
    if "broken" in standings:
        _show_ratings(standings)
        return
    if "verdict" in standings:
        say(_verdict(standings), "bold")
        say()
    rows = [
        (
            bot["name"],
            f"{bot['wins']:,.2f}".rstrip("0").rstrip("."),
            f"{bot['win_rate']:.1%}",
            _percentages(bot["interval"]),
            f"{bot['points_per_round']:.1f}",
            _faults(bot),
        )
        for bot in sorted(standings["bots"], key=lambda bot: -bot["win_rate"])
    ]
    headers = ("Bot", "Wins", "Win rate", "95% interval", "Points/round", "Faults")
    print_table(headers, rows, left=(0, 5))
    say()
    say(_test_figures(standings) if "verdict" in standings else _lead(standings))


def _percentages(interval: list[float]) -> str:
    return f"{interval[0] * 100:.1f}–{interval[1]:.1%}"


def _faults(bot: dict[str, Any]) -> Text:
    parts = [f"{number:,} {kind}" for kind, number in bot["faults"].items() if number]
    if bot["forfeits"]:
        parts.append(count(bot["forfeits"], "forfeit"))
    return Text(", ".join(parts), "yellow") if parts else Text("none")


def _lead(standings: Standings) -> str:
    first, second, *_ = sorted(standings["bots"], key=lambda bot: -bot["win_rate"])
    if first["interval"][0] > second["interval"][1]:
        return f"{first['name']} is ahead by more than luck explains."
    advice = "Play more --matches" + (", or use `arena compare`" * (len(standings["bots"]) == 2))
    return f"{first['name']} and {second['name']} are too close to call. {advice}."


def _verdict(standings: Standings) -> str:
    new, old = standings["bots"]
    even = f" (an even share is {1 / standings['players']:.1%})" if standings["players"] > 2 else ""
    record = (
        f"wins {new['win_rate']:.1%} of matches{even}, "
        f"95% interval {_percentages(new['interval'])}, {standings['elo']:+.0f} Elo."
    )
    elo0, elo1 = standings["elo0"], standings["elo1"]
    if standings["verdict"] == "better":
        claim = (
            f"is better than {old['name']}"
            if elo0 >= 0
            else f"is not {-elo0:g} Elo or more below {old['name']}"
        )
        return f"{new['name']} {claim}: it {record}"
    if standings["verdict"] == "not_better":
        worse = new["interval"][1] < 1 / standings["players"]
        return (
            f"{new['name']} shows no gain as large as {elo1:g} Elo over {old['name']}"
            f"{', and is in fact worse' if worse else ''}: it {record}"
        )
    needed = int(float(f"{standings['matches_needed']:.2g}"))
    return f"Undecided: {new['name']} {record} About {needed:,} more matches are needed."


def _test_figures(standings: Standings) -> str:
    low, high = standings["elo_interval"]
    scores = ", ".join(f"{n:g} × {score}" for score, n in standings["set_scores"].items())
    return (
        f"Elo {standings['elo']:+.1f} ({low:+.1f} to {high:+.1f}). "
        f"LLR {standings['llr']:+.2f}, bounds ±{standings['bounds'][1]:.2f}, for "
        f"{standings['elo1']:g} against {standings['elo0']:g} Elo with 5% errors.\n"
        f"Sets by score: {scores or 'none'}.\n"
        "The intervals allow for stopping early, so they are more cautious than the verdict."
    )


def _show_ratings(standings: Standings) -> None:
    bots = standings["bots"]
    rows = [
        (
            f"{bot['rank'] or '-'}{'≈' if bot['too_close_to_next'] else ' '}",
            bot["name"] + (" (retired)" if bot["retired"] else ""),
            f"{bot['rating']:+.0f}" if bot["matches"] else "",
            "{:+.0f} to {:+.0f}".format(*bot["interval"]) if bot["matches"] else "",
            f"{bot['matches']:,}",
            f"{bot['win_rate']:.1%}" if bot["matches"] else "",
            _faults(bot),
        )
        for bot in bots
    ]
    headers = ("Rank", "Bot", "Elo", "95% interval", "Matches", "Won", "Faults")
    print_table(headers, rows, left=(1, 6))
    if any(bot["too_close_to_next"] for bot in bots):
        say("\n≈ too close to call against the next bot down")
    retired = [(bot["name"], bot["retired_for"]) for bot in bots if bot["retired"]]
    broken = [(entry["name"], entry["reason"]) for entry in standings["broken"]]
    for heading, entries in (("Retired", retired), ("Broken entries", broken)):
        if entries:
            say(f"\n{heading}:", "bold")
        for name, reason in entries:
            say(f"  {name}: {brief(reason)}")


def show_head_to_head(standings: Standings) -> None:
    names = [bot["name"] for bot in standings["bots"] if bot["matches"]]
    table = standings["head_to_head"]

    def cell(name: str, other: str) -> str:
        met = table.get(name, {}).get(other)
        return f"{met['wins'] / met['matches']:.0%}" if met else "·"

    rows = [[f"{i} {n}", *(cell(n, other) for other in names)] for i, n in enumerate(names, 1)]
    title = "Head to head: how often the row's bot won with the column's at the table"
    print_table(["", *map(str, range(1, len(names) + 1))], rows, title=title)


def write_csv(standings: Standings, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(
        [*_CSV_COLUMNS, *FAULT_KINDS, "forfeits", "too_close_to_next", "retired", "note"]
    )
    for bot in standings["bots"]:
        low, high = bot["interval"]
        row = bot | {"name": as_text(bot["name"]), "low": low, "high": high}
        writer.writerow(
            [
                *(row[column] for column in _CSV_COLUMNS),
                *bot["faults"].values(),
                *(bot["forfeits"], bot["too_close_to_next"], bot["retired"]),
                as_text(brief(bot["retired_for"] or "")),
            ]
        )
    for entry in standings["broken"]:
        blanks = [""] * (len(_CSV_COLUMNS) + len(FAULT_KINDS))
        writer.writerow(
            ["", as_text(entry["name"]), *blanks, True, as_text(brief(entry["reason"]))]
        )


def save_csv(standings: Standings, path: Path) -> None:
    try:
        with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM.
            write_csv(standings, file)
    except OSError as error:
        raise ArenaError(f"cannot write {path}: {error.strerror}.") from None
