"""`arena check`"""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit

from arena.cli.options import (
    BOT_HELP,
    Entries,
    GameOptions,
    Json,
    LimitOptions,
    Out,
    Params,
    Players,
)
from arena.errors import InputError

if TYPE_CHECKING:
    from arena.formats.check import Finding
    from arena.store.run import Run

_TRACEBACK_LINES = 4
_NAME_COLUMN = 20


def check(
    game: GameOptions,
    limits: LimitOptions,
    bots: Annotated[list[str] | None, Argument(metavar="BOT", help=BOT_HELP)] = None,
    entries: Entries = None,
    players: Players = None,
    param: Params = None,
    out: Out = None,
    json: Json = False,
) -> None:
    """Take bots through every kind of decision, under every preset or just the rules given."""
    from arena.bots.arguments import read_field
    from arena.cli import checking, settings, sitting
    from arena.cli.terminal import print_json
    from uno_engine import Rules
    from uno_engine.options import PRESETS

    fixed = settings.read_game(game, 2 if players is None else players)
    field, unreadable = read_field(bots or [], entries, param or [])
    if any(bot.remote for bot in field):
        raise InputError("a remote bot is checked on its own machine: `arena check mybot.py`.")
    chosen = game.rules or game.rule
    variants = [fixed.engine_rules()] if chosen else [Rules.preset(name) for name in PRESETS]
    manifest = checking.manifest_for(
        field, fixed, settings.read_limits(limits), game.seed or "check"
    )
    with sitting.new_run(out, manifest) as run:
        findings = checking.try_out(run, variants, thorough=True)
    rows = [_row(run, name, finding) for name, finding in findings.items()]
    rows += [{"name": name, "ok": False, "problem": why} for name, why in unreadable.items()]
    if out is None and not any(finding.fault for finding in findings.values()):
        sitting.discard(run)  # It is kept only for `arena debug`.
    if json:
        print_json({"bots": rows})
    else:
        _show(rows)
    if not all(row["ok"] for row in rows):
        raise Exit(1)


def _row(run: "Run", name: str, finding: "Finding") -> dict[str, Any]:
    from arena.cli.hints import how_to_repeat
    from arena.formats.check import rounds_per_match
    from uno_engine.options import nearest_preset

    row: dict[str, Any] = {"name": name, "ok": False}
    if finding.fault:
        record, fault = finding.fault
        preset, _ = nearest_preset(record.rules)
        where = f"under {preset} rules, match {record.match}, decision {fault.decision}"
        repeat = how_to_repeat(run, name, record.match, fault.decision)
        return row | {"problem": f"{fault.kind} {where}: {fault.reason}", "next": repeat}
    if finding.retired:
        return row | {"problem": finding.retired}
    if finding.problem:
        return row | {"problem": f"raised at the end of a match: {finding.problem}"}
    per_round = finding.thinking_us / 1e6 / max(finding.rounds, 1)
    return row | {
        "ok": True,
        "decisions": finding.decisions,
        "phases": sorted(finding.phases),
        "slowest_move": finding.slowest_us / 1e6,
        "seconds_per_100_matches": round(100 * per_round * rounds_per_match(run.manifest.game), 3),
    }


def _show(rows: list[dict[str, Any]]) -> None:
    from rich.cells import cell_len

    from arena.cli.terminal import say
    from arena.text.reasons import brief
    from arena.text.units import duration

    width = min(max(cell_len(row["name"]) for row in rows), _NAME_COLUMN)
    for row in rows:
        name = row["name"] + " " * (width - cell_len(row["name"]))
        if row["ok"]:
            slowest, cost = duration(row["slowest_move"]), duration(row["seconds_per_100_matches"])
            say(f"{name}  fine    slowest move {slowest}; about {cost} of thinking in 100 matches")
            continue
        say(f"{name}  FAILED  {brief(row['problem'])}", "red")
        details = row["problem"].splitlines()[1:-1][-_TRACEBACK_LINES:]
        for line in details + ([row["next"]] if "next" in row else []):
            say(f"{' ' * width}          {line}", "dim")
