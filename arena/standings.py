"""A run's or a ladder's results as plain data: what `--json` prints, and the tables show."""

from __future__ import annotations

import itertools
from collections import defaultdict
from typing import Any

from arena.errors import InputError
from arena.stats.elo import elo
from arena.stats.intervals import anytime_interval, fixed_interval
from arena.store.index import Index
from arena.store.tally import Tally, Totals
from uno_engine.spelling import unknown

Standings = dict[str, Any]


def standings(index: Index, anchor: str | None = None) -> Standings:
    """Whichever form suits the run."""
    manifest = index.run.manifest
    tally = index.tally()
    whole: Standings = {"run": str(index.run.folder), "kind": manifest.kind}
    whole |= {"matches": tally.matches, "rounds": tally.rounds, "players": manifest.game.players}
    if manifest.rated:
        return whole | _rated(index, tally, anchor)
    stopped_early = manifest.test is not None
    whole["bots"] = []
    for bot in manifest.bots:
        scores = tally.set_scores(bot.name)
        low, high = (
            anytime_interval(scores) if stopped_early else fixed_interval(scores, whole["players"])
        )
        row = _row(bot.name, tally.bots[bot.name])
        whole["bots"].append(row | {"interval": [round(low, 6), round(high, 6)]})
    return whole | _verdict(index, whole["bots"][0]) if stopped_early else whole


def _row(name: str, totals: Totals) -> dict[str, Any]:
    return {
        "name": name,
        "matches": totals.matches,
        "wins": round(float(totals.wins), 6),
        "win_rate": round(totals.wins / max(totals.matches, 1), 6),
        "points_per_round": round(totals.points / max(totals.rounds, 1), 4),
        "faults": totals.faults,
        "forfeits": totals.forfeits,
    }


def _verdict(index: Index, new: dict[str, Any]) -> Standings:
    from arena.formats.compare import OrderedTest

    manifest = index.run.manifest
    assert manifest.test is not None
    players, played = manifest.game.players, new["matches"]
    test = OrderedTest.of_log(index).test
    if test.sets and test.verdict == "undecided":
        verdict = test.verdict
        test.look()  # For an up-to-date ratio. Only the looks that play makes may decide.
        test.verdict = verdict
    rate = new["win_rate"] if played else 1 / players
    undecided = test.verdict == "undecided"
    return {
        "verdict": test.verdict,
        "elo": round(elo(rate, players, played), 2) if played else 0.0,
        "elo_interval": [round(elo(edge, players, max(played, 1)), 2) for edge in new["interval"]],
        "elo0": manifest.test.elo0,
        "elo1": manifest.test.elo1,
        "llr": round(test.llr, 3),
        "bounds": [-round(test.bound, 3), round(test.bound, 3)],
        "sets": test.sets,
        "set_scores": {f"{score:.3g}": round(n, 3) for score, n in sorted(test.scores.items())},
        "matches_needed": test.sets_to_go() * players if undecided else 0,
    }


def _rated(index: Index, tally: Tally, anchor: str | None) -> Standings:
    from arena.stats.ratings import fit_ratings
    from arena.store.roster import open_roster

    with open_roster(index.run, writing=False) as roster:
        retired = {member.bot.name: member.retired_for for member in roster.members()}
    names = sorted({*retired, *tally.bots})
    played = [name for name in names if name in tally.bots]
    if anchor is not None and anchor not in names:
        raise InputError(f"--anchor: {unknown('bot', anchor, names)}")
    rows = []
    if names:
        centre = [name for name in played if not retired.get(name)] or played or names
        ratings = fit_ratings(names, tally.outcomes).relative_to([anchor] if anchor else centre)
        # Bots that are retired or have not played come last, and have no rank.
        ranked = {name for name in played if not retired.get(name)}
        names.sort(key=lambda name: (name not in ranked, -round(ratings.rating(name), 6)))
        for place, (name, below) in enumerate(itertools.zip_longest(names, names[1:]), 1):
            rows.append(
                {
                    "rank": place if name in ranked else None,
                    **_row(name, tally.bots.get(name, Totals())),
                    "rating": round(ratings.rating(name), 2) + 0.0,
                    "interval": [round(edge, 2) + 0.0 for edge in ratings.interval(name)],
                    "too_close_to_next": below in ranked and ratings.too_close(name, below),
                    "retired": bool(retired.get(name)),
                    "retired_for": retired.get(name),
                }
            )
    broken = [{"name": name, "reason": why} for name, why in index.run.manifest.rejected.items()]
    return {"bots": rows, "broken": broken}


def head_to_head(tally: Tally) -> dict[str, dict[str, dict[str, float]]]:
    """For each two bots that met: their matches together, and the wins of the first in those."""
    sums: defaultdict[tuple[str, str], list[float]] = defaultdict(lambda: [0, 0.0])
    for (names, wins, size), sets in tally.outcomes.items():
        for (name, won), other in itertools.product(zip(names, wins, strict=True), set(names)):
            if other != name:
                entry = sums[name, other]
                entry[0] += sets * size
                entry[1] += sets * won
    table: defaultdict[str, dict[str, dict[str, float]]] = defaultdict(dict)
    for (name, other), (matches, won) in sums.items():
        table[name][other] = {"matches": matches, "wins": round(won, 6)}
    return dict(table)
