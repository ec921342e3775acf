"""One sitting of a run, from its first match or from where it stopped. All play comes here."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeVar

from arena.dispatch.coordinator import Coordinator
from arena.dispatch.placement import default_jobs, make_workers
from arena.errors import ArenaError, InputError
from arena.launch.machine import available_cores
from arena.results.base import Result, SessionStats
from arena.results.document import Line
from arena.runner import sandboxing, settings
from arena.runner.kinds import PROOF_FOLDER, Format, SessionContext, SessionOptions, format_of
from arena.runner.options import WatcherOptions, WorkerOptions
from arena.runner.progress import ProgressReporter
from arena.runner.watcher import Watcher
from arena.store.manifest import Manifest
from arena.store.run import MANIFEST, Run, create_run, open_run
from arena.store.writer import LogWriter
from arena.text.commands import how_to_resume
from arena.worker.messages import Setup, Worker

F = TypeVar("F", bound=Format)


def watcher_of(options: WatcherOptions) -> Watcher:
    return options.get("watcher") or Watcher()


async def play(
    run: Run,
    begin: Callable[[SessionContext, SessionOptions], F],
    terms: SessionOptions,
    where: WorkerOptions,
    tokens: Mapping[str, str] | None = None,
) -> tuple[Result, F]:
    """Play until the schedule ends or the watcher stops it. No bot process outlives the call."""
    watcher, jobs = watcher_of(where), settings.read_jobs(where)
    bots = list(format_of(run).bots(run, retired_too=False).values())
    listen = settings.where_to_listen(where, bots)
    with contextlib.ExitStack() as cleanup:
        cleanup.enter_context(run.locked())
        log = cleanup.enter_context(contextlib.closing(LogWriter(run, watcher.warn)))
        sandboxing.save_sandbox_setting(run, terms.limits)
        context = SessionContext(
            log.index, watcher.warn, cleanup, suggest=lambda text: watcher.on_note(Line(text))
        )
        schedule = begin(context, terms)
        cores = available_cores()
        thinkers = terms.limits.thinkers or len(cores)
        setup = Setup(run.manifest.game, terms.limits, run.output, cores, thinkers, listen)
        reporter = ProgressReporter(
            watcher, schedule, bots, tokens or schedule.tokens, terms.duration
        )
        coordinator = Coordinator(schedule, log, reporter, terms.duration)
        try:
            await coordinator.run(_workers(setup, schedule, jobs, where.get("cluster"), watcher))
            session = SessionStats(reporter.rounds, reporter.seconds, coordinator.interrupted)
            log.sync()
        except InputError:
            raise
        except ArenaError as error:
            raise ArenaError(f"{error}{_way_on(run)}") from None
        if not (session.interrupted or schedule.retired) and (sequel := schedule.sequel()):
            more = await _play_sequel(run.folder / PROOF_FOLDER, sequel, terms, where)
            rounds = session.rounds + (more.session.rounds if more.session else 0)
            session = SessionStats(rounds, reporter.seconds, more.interrupted)
        result = schedule.conclude(log.index, watcher.warn)
        return dataclasses.replace(result, session=session), schedule


async def _play_sequel(
    folder: Path, manifest: Manifest, terms: SessionOptions, where: WorkerOptions
) -> Result:
    begun = (folder / MANIFEST).exists()
    run = open_run(folder) if begun else create_run(folder, manifest)
    result, _ = await play(run, format_of(run), SessionOptions(terms.limits, resumed=begun), where)
    return result


def _workers(
    setup: Setup, schedule: Format, jobs: int | None, cluster: str | None, watcher: Watcher
) -> list[Worker]:
    if schedule.needs_one_worker:
        jobs, cluster = 1, None
    if jobs and jobs > setup.thinkers:
        why = "no more bots than that may think at once (--thinkers)"
        watcher.on_note(Line(f"Using {setup.thinkers} jobs: {why}."))
    jobs = min(setup.thinkers, jobs or default_jobs(len(setup.cores), schedule.target))
    return make_workers(setup, jobs, cluster, watcher.owns_process)


def _way_on(run: Run) -> str:
    try:
        format_of(run).terms_to_resume(run)
    except InputError:
        return ""
    return f"\n{how_to_resume(run.folder)}"
