"""The code that runs on a Dask worker, which keeps one arena worker for each run.

The arena worker is a child process that stops when its parent's socket closes, so no bot outlives a
dead Dask worker. It also shuts down if its run sends no more blocks.
"""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import pickle
import time
from pathlib import Path

from distributed import get_worker
from msgspec.structs import replace

from arena import __version__
from arena.bots.spec import BotSpec
from arena.dispatch.subprocess_worker import SubprocessWorker
from arena.errors import ArenaError, InputError
from arena.fs import scratch_folder
from arena.launch.machine import available_cores
from arena.launch.sandbox import check_sandbox
from arena.worker import messages as m

IDLE_SECONDS = 10.0
Bundle = dict[str, tuple[bytes, int]]
"""A bot's files: the content and the mode of each, by relative path."""


@dataclasses.dataclass
class BlockResult:
    """What a Dask task returns for one block: the worker's reports, and what the bots printed."""

    reports: list[m.WorkerReport] = dataclasses.field(default_factory=list)
    output: dict[str, bytes] = dataclasses.field(default_factory=dict)
    """What the bots have printed since the last result, by file name."""
    seconds: float = 0.0


@dataclasses.dataclass
class _Job:
    open_sets: set[int]
    result: BlockResult
    done: asyncio.Future[None]


class _RunHere:
    """One run's worker on this Dask worker, with the bots' files and the blocks in play."""

    def __init__(self, run: str, setup: m.Setup) -> None:
        host = get_worker()
        self._run = run
        self._cleanup = contextlib.ExitStack()
        self._folder = self._cleanup.enter_context(scratch_folder(Path(host.local_directory)))
        self._output = self._folder / "output"
        cores = available_cores()
        thinkers = setup.limits.thinkers or min(host.state.nthreads, len(cores))
        setup = dataclasses.replace(setup, output=self._output, cores=cores, thinkers=thinkers)
        self._worker = SubprocessWorker(setup)
        self._jobs: list[_Job] = []
        self._sent: dict[str, int] = {}
        self._busy_at = time.monotonic()
        self._watch = asyncio.create_task(self._close_when_idle())

    async def start(self) -> None:
        await self._worker.start(self._on_report)

    async def play(self, block: m.Block, bundles: dict[str, Bundle]) -> BlockResult:
        started = time.monotonic()
        lineup = tuple(self._unpack(bot, bundles[bot.digest]) for bot in block.lineup)
        job = _Job({number for number, _ in block.sets}, BlockResult(), asyncio.Future())
        self._jobs.append(job)
        self._worker.order(dataclasses.replace(block, lineup=lineup))
        try:
            await job.done
        finally:
            self._jobs.remove(job)
            self._busy_at = time.monotonic()
        for file in self._output.glob("*"):
            with file.open("rb") as printed:
                printed.seek(self._sent.get(file.name, 0))
                job.result.output[file.name] = printed.read()
                self._sent[file.name] = printed.tell()
        job.result.seconds = self._busy_at - started
        return job.result

    def order(self, order: m.Order) -> None:
        self._worker.order(order)

    async def close(self, gently: bool) -> None:
        if _runs.pop(self._run, None):
            await self._worker.stop(gently)
            self._on_report(m.Failed(ArenaError("the run has stopped.")))
            self._cleanup.close()
            self._watch.cancel()

    def _unpack(self, bot: BotSpec, bundle: Bundle) -> BotSpec:
        folder = self._folder / "bots" / f"{bot.digest}-{len(bundle)}" / (bot.file or "_")
        if not folder.exists():
            for name, (content, mode) in bundle.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(content)
                (folder / name).chmod(mode)
        return replace(bot, folder=str(folder))

    def _on_report(self, report: m.WorkerReport) -> None:
        waiting = [job for job in self._jobs if not job.done.done()]
        if numbers := set(m.sets_closed_by(report)):
            waiting = [job for job in waiting if job.open_sets & numbers]
            for job in waiting:
                job.open_sets -= numbers
        # Only one job may carry it, or it would be counted twice.
        if isinstance(report, m.Thinking):
            waiting = waiting[:1]
        for job in waiting if not isinstance(report, m.WorkRequest) else ():
            job.result.reports.append(report)
            if not job.open_sets or isinstance(report, m.Failed):
                job.done.set_result(None)

    async def _close_when_idle(self) -> None:
        while self._jobs or time.monotonic() - self._busy_at < IDLE_SECONDS:
            await asyncio.sleep(1)
        await self.close(True)


_runs: dict[str, _RunHere] = {}


async def play_block(version: str, run: str, work: bytes, *bundles: bytes) -> BlockResult:
    """Play one block as a Dask task. Its arguments are plain bytes, so any version can load it."""
    if version != __version__:
        raise InputError(wrong_version(str(get_worker().name), __version__, version))
    setup, block = pickle.loads(work)
    if run not in _runs:
        if setup.limits.sandbox:
            try:
                check_sandbox()
            except InputError as error:
                raise InputError(f"on worker {get_worker().name}, {error}") from None
        _runs[run] = _RunHere(run, setup)
        await _runs[run].start()
    unpacked = {bot.digest: pickle.loads(b) for bot, b in zip(block.lineup, bundles, strict=True)}
    return await _runs[run].play(block, unpacked)


async def pass_order(run: str, order: m.Order) -> None:
    if run in _runs:
        _runs[run].order(order)


async def close_run(run: str, gently: bool) -> None:
    if run in _runs:
        await _runs[run].close(gently)


def wrong_version(worker: str, theirs: str | None, ours: str) -> str:
    has = f"uno-arena {theirs}" if theirs else "no uno-arena"
    way_out = "Install that there and start the worker again, or stop it."
    return f"worker {worker} has {has}, and this run needs {ours}. {way_out}"
