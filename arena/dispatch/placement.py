"""Where a run's workers live: here, in child processes, or on a cluster."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Callable

from arena.dispatch.subprocess_worker import SubprocessWorker
from arena.errors import InputError
from arena.worker.local import LocalWorker
from arena.worker.messages import Setup, Worker

_CORES_PER_JOB = 2
"""A referee keeps about one core busy with quick bots, and they keep one more."""
_MOST_DEFAULT_JOBS = 8
_MATCHES_PER_JOB = 200
"""With fewer, starting another set of bot processes costs more than it gains."""


def available_cores() -> tuple[int, ...]:
    if hasattr(os, "sched_getaffinity"):
        return tuple(sorted(os.sched_getaffinity(0)))
    return tuple(range(os.cpu_count() or 1))


def default_jobs(cores: int, matches: int | None) -> int:
    worthwhile = _MOST_DEFAULT_JOBS if matches is None else matches // _MATCHES_PER_JOB
    return max(1, min(cores // _CORES_PER_JOB, worthwhile, _MOST_DEFAULT_JOBS))


def make_workers(
    setup: Setup, jobs: int, cluster: str | None, notify: Callable[[str], None]
) -> list[Worker]:
    """Call it on the event loop. Only a worker in this process can serve remote bots."""
    if cluster:
        try:
            from arena.dispatch.cluster import ClusterWorker
        except ImportError:
            raise InputError(
                "--cluster needs Dask. Install the extra, as in: pip install '.[cluster]'"
            ) from None
        far = ClusterWorker(dataclasses.replace(setup, listen=None), cluster, notify)
        return [LocalWorker(setup), far] if setup.listen else [far]
    if jobs > setup.thinkers:
        notify(
            f"Using {setup.thinkers} jobs: no more bots than that may think at once (--thinkers)."
        )
        jobs = setup.thinkers
    if jobs == 1:
        return [LocalWorker(setup)]
    workers: list[Worker] = []
    for job in range(jobs):
        # Each has a fixed share of the cores, so the limit on thinking holds with no talk.
        share = dataclasses.replace(
            setup,
            cores=setup.cores[job % len(setup.cores) :: jobs],
            thinkers=len(range(job, setup.thinkers, jobs)),
            listen=setup.listen if job == 0 else None,
        )
        workers.append(LocalWorker(share) if share.listen else SubprocessWorker(share))
    return workers
