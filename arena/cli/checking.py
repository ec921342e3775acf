"""Trying bots out, for `arena check` and before a tournament."""

from __future__ import annotations

from collections.abc import Sequence

import typer
from msgspec.structs import replace

from arena.bots.spec import BotSpec
from arena.cli import settings, sitting
from arena.cli.options import Venue
from arena.cli.progress import Display
from arena.errors import ArenaError
from arena.formats.check import CheckPlan, Finding
from arena.store.manifest import Game, Limits, Manifest
from arena.store.records import PlayedSet
from arena.store.run import Run
from arena.worker import messages as m
from uno_engine import Rules

_SEED = "check"


class _Quiet(Display):
    """Keeps what goes wrong for the report."""

    def __init__(self, run: Run) -> None:
        super().__init__(run, [], {}, None)
        self.problems: dict[str, str] = {}

    def on_set(self, played: PlayedSet) -> None:
        pass

    def on_report(self, report: m.Retired | m.Presence | m.Problem) -> None:
        if isinstance(report, m.Problem):
            self.problems.setdefault(report.name, report.text)


def manifest_for(
    bots: Sequence[BotSpec], game: Game, limits: Limits, seed: str = _SEED
) -> Manifest:
    # Never a contest's own seed, or the bots would have seen its deals.
    game = replace(game, seed=seed, duplicate=False)
    return settings.new_manifest("check", game, bots=list(bots), limits=limits)


def try_out(run: Run, variants: Sequence[Rules], thorough: bool) -> dict[str, Finding]:
    manifest = run.manifest
    plan = CheckPlan(manifest.bots, manifest.game, variants, thorough)
    display = _Quiet(run)
    ending = sitting.play(run, lambda _: plan, Venue(jobs=1), display, limits=manifest.limits)
    if ending.interrupted:
        raise typer.Exit(sitting.INTERRUPTED)
    if plan.retired:
        raise ArenaError(f"the arena's own sparring bot failed: {plan.retired[0].reason}")
    for name, text in display.problems.items():
        plan.findings[name].problem = text
    return plan.findings


def unplayable(run: Run) -> dict[str, str]:
    """By name, why each bot that cannot start, or forfeits its first round, is left out."""
    reasons = {}
    for name, finding in try_out(run, [run.manifest.game.engine_rules()], thorough=False).items():
        if finding.retired:
            reasons[name] = finding.retired
        elif finding.fault and not finding.good_answers:
            fault = finding.fault[1]
            reasons[name] = f"it gave no good answer ({fault.kind}): {fault.reason}"
    return reasons
