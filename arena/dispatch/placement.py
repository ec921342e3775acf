"""Where a run's workers live: here, in child processes, or on a cluster."""

from __future__ import annotations

import dataclasses

from arena import system
from arena.dispatch.subprocess_worker import SubprocessWorker
from arena.errors import InputError
from arena.launch.process import new_launcher
from arena.worker.messages import Setup, Worker

_CORES_PER_JOB = 2
"""A referee keeps about one core busy with quick bots, and they keep one more."""
_MOST_DEFAULT_JOBS = 8
_MATCHES_PER_JOB = 200
"""With fewer matches a job, starting another set of bot processes costs more than it gains."""


def default_jobs(cores: int, matches: int | None) -> int:
    worthwhile = _MOST_DEFAULT_JOBS if matches is None else matches // _MATCHES_PER_JOB
    return max(1, min(cores // _CORES_PER_JOB, worthwhile, _MOST_DEFAULT_JOBS))


def make_workers(setup: Setup, jobs: int, cluster: str | None, may_be_here: bool) -> list[Worker]:
    """Make a run's workers, on the event loop. With `may_be_here`, one may take this process."""

    def alone(share: Setup) -> Worker:
        if not may_be_here:
            return SubprocessWorker(share)
        launcher = None
        if not share.limits.sandbox:
            system.raise_file_limit()  # The bots inherit it, as they do in every other worker.
            (launcher := new_launcher()).warm_up()
        from arena.worker.local import LocalWorker  # It brings gRPC with it, and takes as long.

        return LocalWorker(share, launcher)

    if cluster:
        try:
            from arena.dispatch.cluster import ClusterWorker
        except ImportError:
            raise InputError(
                "--cluster needs Dask. Install it with: pip install distributed"
            ) from None
        far = ClusterWorker(dataclasses.replace(setup, listen=None), cluster)
        return [alone(setup), far] if setup.listen else [far]
    if jobs == 1:
        return [alone(setup)]
    workers: list[Worker] = []
    for job in range(jobs):
        # Each has a fixed share of the cores, so the limit on thinking holds with no talk.
        share = dataclasses.replace(
            setup,
            cores=setup.cores[job % len(setup.cores) :: jobs],
            thinkers=len(range(job, setup.thinkers, jobs)),
            listen=setup.listen if job == 0 else None,
        )
        workers.append(alone(share) if share.listen else SubprocessWorker(share))
    return workers
