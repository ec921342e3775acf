"""One sitting of a run, from its first match or from where it stopped, and the report after it."""

from __future__ import annotations

import asyncio
import contextlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import typer

from arena.bots.spec import BotSpec
from arena.cli import results
from arena.cli.hints import command
from arena.cli.options import Venue
from arena.cli.progress import Display
from arena.cli.terminal import note, print_json, say, warn
from arena.dispatch.coordinator import Coordinator
from arena.dispatch.placement import available_cores, default_jobs, make_workers
from arena.errors import ArenaError, InputError
from arena.formats.base import Plan
from arena.standings import Standings, standings
from arena.store.index import Index
from arena.store.manifest import Limits, Manifest
from arena.store.run import Run, create_run
from arena.store.writer import LogWriter
from arena.text.units import count, duration
from arena.transport.listening import Listen, read_listen
from arena.transport.tokens import with_tokens
from arena.worker.messages import Setup

INTERRUPTED = 130


@dataclass(frozen=True)
class Ending:
    plan: Plan
    display: Display
    standings: Standings
    interrupted: bool


@contextlib.contextmanager
def new_run(out: Path | None, manifest: Manifest) -> Iterator[Run]:
    """A new run's folder, which is taken away again if bad input stops it before any match."""
    existed = out is not None and out.exists()
    run = create_run(out, manifest)
    try:
        yield run
    except InputError:
        if not run.log.exists() or run.log.stat().st_size == 0:
            discard(run, keep_folder=existed)
        raise


def discard(run: Run, keep_folder: bool = False) -> None:
    for path in run.folder.iterdir():
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    if not keep_folder:
        run.folder.rmdir()
        if run.folder.parent == Path("runs"):
            with contextlib.suppress(OSError):
                run.folder.parent.rmdir()


def read_venue(venue: Venue, bots: Sequence[BotSpec]) -> Listen | None:
    """Where to listen, if anywhere."""
    if venue.cluster and venue.jobs:
        raise InputError("--jobs and --cluster each say where to play. Give one.")
    if venue.listen or venue.tls_cert or venue.tls_key or any(bot.remote for bot in bots):
        address = venue.listen or Listen().target
        return read_listen(address, venue.tls_cert, venue.tls_key, venue.insecure)
    return None


def play(
    run: Run,
    make_plan: Callable[[Index], Plan],
    venue: Venue,
    display: Display,
    *,
    limits: Limits,
    listen: Listen | None = None,
    seconds: float | None = None,
) -> Ending:
    """Play until the plan ends or a signal comes. No bot process outlives the call."""
    with run.locked(), contextlib.closing(LogWriter(run, warn)) as log:
        plan = make_plan(log.index)
        cores = available_cores()
        thinkers = limits.thinkers or len(cores)
        setup = Setup(run.manifest.game, limits, run.output, cores, thinkers, listen)
        jobs = venue.jobs or min(thinkers, default_jobs(len(cores), plan.target))

        async def coordinate() -> bool:
            coordinator = Coordinator(plan, log, display, seconds)
            await coordinator.run(make_workers(setup, jobs, venue.cluster, note))
            return coordinator.interrupted

        try:
            with display:
                interrupted = asyncio.run(coordinate())
            log.sync()
        except InputError:
            raise
        except ArenaError as error:
            raise ArenaError(f"{error}\nCarry on with: {command('resume', run.folder)}") from None
        return Ending(plan, display, standings(log.index), interrupted)


def report(run: Run, ending: Ending, as_json: bool) -> None:
    """Print the standings, and exit with 130 after an interrupt."""
    totals = ending.standings
    if as_json:
        print_json(totals | {"interrupted": ending.interrupted})
    else:
        if totals["matches"] or run.manifest.rated:
            results.show_standings(totals)
            say()
        played = f"{count(totals['matches'], 'match')}, {count(totals['rounds'], 'round')}"
        rate = ending.display.rounds / ending.display.seconds
        speed = f"{duration(ending.display.seconds)} at {rate:,.{0 if rate > 10 else 1}f} rounds/s"
        say(f"{played} ({speed}). The logs are in {run.folder}")
        if totals["matches"]:
            nexts = (command(name, run.folder) for name in ("stats", "replay", "web"))
            say(f"Next: {'  |  '.join(nexts)}", "dim")
    if ending.interrupted:
        note("Interrupted. Unfinished matches are left out, which favours short ones.", "yellow")
        note(f"Carry on with: {command('resume', run.folder)}")
        raise typer.Exit(INTERRUPTED)


def play_lineup(run: Run, venue: Venue, resumed: bool) -> Standings:
    """A sitting of `host` or `compare`."""
    from arena.formats.compare import ComparePlan
    from arena.formats.host import HostPlan

    manifest = run.manifest
    bots, tokens = with_tokens(manifest.bots)
    listen = read_venue(venue, bots)
    if tokens:  # A line-up with a remote bot stays in this process.
        venue.jobs, venue.cluster = 1, None
    plan_class = ComparePlan if manifest.test else HostPlan
    ending = play(
        run,
        lambda index: plan_class(bots, index, resumed),
        venue,
        Display(run, bots, tokens, manifest.duration),
        limits=manifest.limits,
        listen=listen,
        seconds=manifest.duration,
    )
    retired = ending.plan.retired
    if retired and retired[0].unloadable and not ending.display.rounds:
        raise InputError(f"{retired[0].name}: {retired[0].reason}")
    report(run, ending, venue.json)
    if retired:
        raise ArenaError("\n".join(f"{bot.name} was retired: {bot.reason}" for bot in retired))
    return ending.standings
