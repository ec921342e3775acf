"""One session of a run, from its first match or from where it stopped."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Awaitable, Callable, Mapping
from pathlib import Path
from typing import TypeVar, Unpack

from arena.dispatch.coordinator import Coordinator
from arena.dispatch.placement import default_jobs, make_workers
from arena.dispatch.subprocess_worker import SubprocessWorker
from arena.errors import ArenaError, InputError
from arena.launch.machine import available_cores
from arena.results.base import Result, SessionStats
from arena.results.document import Line
from arena.runner import sandboxing, settings
from arena.runner.kinds import bots_of, kind_of
from arena.runner.options import ResumeOptions, StrPath, WatcherOptions, WorkerOptions
from arena.runner.progress import ProgressReporter
from arena.runner.scheduler import RunScheduler, SessionContext, SessionOptions
from arena.runner.watcher import Watcher
from arena.store.run import Run, open_run
from arena.store.writer import LogWriter
from arena.text.commands import how_to_resume
from arena.worker.messages import Setup, Worker

S = TypeVar("S", bound=RunScheduler)


def watcher_of(options: WatcherOptions) -> Watcher:
    """Return the caller's watcher, or else one that only logs."""
    return options.get("watcher") or Watcher()


async def play(
    run: Run,
    begin: Callable[[SessionContext, SessionOptions], S],
    session: SessionOptions,
    options: WorkerOptions,
    tokens: Mapping[str, str] | None = None,
) -> tuple[Result, S]:
    """Play until the scheduler that `begin` makes is finished, or the watcher stops it.

    Every run is played through this function. No bot process outlives the call.
    """
    watcher, jobs = watcher_of(options), settings.read_jobs(options)
    bots = list(bots_of(run, retired_too=False).values())
    listen = settings.where_to_listen(options, bots)
    with contextlib.ExitStack() as cleanup:
        cleanup.enter_context(run.locked())
        log = cleanup.enter_context(contextlib.closing(LogWriter(run, watcher.warn)))
        sandboxing.save_sandbox_setting(run, session.limits)
        cores = available_cores()
        thinkers = session.limits.thinkers or len(cores)
        context = SessionContext(
            log.index,
            watcher.warn,
            cleanup,
            suggest=lambda text: watcher.on_note(Line(text)),
            thinkers=thinkers,
            has_cluster=bool(options.get("cluster")),
            cores=len(cores),
            processes=session.limits.processes,
        )
        scheduler = begin(context, session)
        setup = Setup(scheduler.game, session.limits, run.output, cores, thinkers, listen)
        reporter = ProgressReporter(
            watcher, scheduler, bots, tokens or scheduler.tokens, session.duration
        )
        coordinator = Coordinator(scheduler, log, reporter, session.duration)
        try:
            workers = _workers(setup, scheduler, jobs, options.get("cluster"), watcher)
            is_all_far = options.get("cluster") and not listen
            await coordinator.run(workers, SubprocessWorker(setup) if is_all_far else None)
            stats = SessionStats(reporter.rounds, reporter.seconds, coordinator.interrupted)
            log.sync()
        except InputError:
            raise
        except ArenaError as error:
            can_resume = not isinstance(kind_of(run).resume, str)
            way_on = f"\n{how_to_resume(run.folder)}" if can_resume else ""
            raise ArenaError(f"{error}{way_on}") from None
        scheduler.finish()
        result = kind_of(run).result(log.index, watcher.warn)
        return dataclasses.replace(result, session=stats), scheduler


async def resume(run: StrPath, **options: Unpack[ResumeOptions]) -> Result:
    """Resume a run that stopped early, or extend a `host` or a `compare` to `matches`."""
    opened = open_run(Path(run))
    kind = kind_of(opened)
    if isinstance(carry_on := kind.resume, str):
        raise InputError(f"{opened.folder} {carry_on}")
    if matches := settings.read_length({"matches": options.get("matches")})[0]:
        if kind.extend is None:
            raise InputError(
                f"--matches extends only a run of `host` or `compare`, and {opened.folder} is a "
                f"{opened.manifest.kind}. A ladder plays on with `arena ladder run`, and a "
                "tournament with `arena tournament --update`."
            )
        opened = kind.extend(opened, matches, watcher_of(options).warn)
    return await carry_on(opened, options)


def resumed_session(run: Run, options: ResumeOptions) -> SessionOptions:
    """Return the options of a session that resumes what the manifest asks for."""
    limits = sandboxing.with_sandbox(run.manifest.limits, options, run)
    return SessionOptions(limits, run.manifest.duration, resumed=True)


def resuming_with(
    begin: Callable[[SessionContext, SessionOptions], RunScheduler],
) -> Callable[[Run, ResumeOptions], Awaitable[Result]]:
    """Return a `RunKind.resume` that plays one more session under this scheduler."""

    async def carry_on(run: Run, options: ResumeOptions) -> Result:
        return (await play(run, begin, resumed_session(run, options), options))[0]

    return carry_on


def _workers(
    setup: Setup, scheduler: RunScheduler, jobs: int | None, cluster: str | None, watcher: Watcher
) -> list[Worker]:
    if scheduler.tokens:  # Every line-up has a remote bot, so only the listening worker can play.
        jobs, cluster = 1, None
    if jobs and jobs > setup.thinkers:
        why = "no more bots than that may think at once (--thinkers)"
        watcher.on_note(Line(f"Using {setup.thinkers} jobs: {why}."))
    jobs = min(setup.thinkers, jobs or default_jobs(len(setup.cores), scheduler.target))
    return make_workers(setup, jobs, cluster, watcher.owns_process)
