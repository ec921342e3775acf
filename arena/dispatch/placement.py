"""The placement of a run's workers: in this process, in child processes or on a cluster."""

from __future__ import annotations

import dataclasses

from arena import system
from arena.dispatch.subprocess_worker import SubprocessWorker
from arena.errors import InputError
from arena.launch.process import new_launcher
from arena.worker.messages import Setup, Worker

_CORES_PER_JOB = 2
"""With fast bots, the referee fills about one core and the bots fill another."""
_MOST_DEFAULT_JOBS = 8
_MATCHES_PER_JOB = 200
"""The fewest matches for which starting another job's bot processes pays off."""


def default_jobs(cores: int, matches: int | None) -> int:
    worthwhile = _MOST_DEFAULT_JOBS if matches is None else matches // _MATCHES_PER_JOB
    return max(1, min(cores // _CORES_PER_JOB, worthwhile, _MOST_DEFAULT_JOBS))


def make_workers(setup: Setup, jobs: int, cluster: str | None, may_be_here: bool) -> list[Worker]:
    """Return a run's workers. Call this on the event loop.

    With `may_be_here`, one may run in this process. The first plays all the bots that wait, unless
    it is a cluster.
    """

    def alone(share: Setup) -> Worker:
        if not may_be_here:
            return SubprocessWorker(share)
        launcher = None
        if not share.limits.sandbox:
            system.raise_file_limit()  # The bots inherit the limit, as in every other worker.
            (launcher := new_launcher()).warm_up()
        # This imports gRPC, while the launcher warms up.
        from arena.worker.local import LocalWorker

        return LocalWorker(share, launcher)

    if cluster:
        try:
            from arena.dispatch.cluster import ClusterWorker
        except ImportError:
            raise InputError(
                "--cluster needs Dask. Install it with: pip install distributed"
            ) from None
        far = ClusterWorker(
            dataclasses.replace(setup, listen=None, plays_waiting_bots=False), cluster
        )
        return [alone(setup), far] if setup.listen else [far]
    if jobs == 1:
        return [alone(setup)]
    workers: list[Worker] = []
    for job in range(jobs):
        # Each job has a fixed share of the cores, so the jobs need not coordinate.
        share = dataclasses.replace(
            setup,
            cores=setup.cores[job % len(setup.cores) :: jobs],
            thinkers=len(range(job, setup.thinkers, jobs)),
            listen=setup.listen if job == 0 else None,
            plays_waiting_bots=job == 0,
        )
        workers.append(alone(share) if share.listen else SubprocessWorker(share))
    return workers
