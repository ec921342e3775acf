"""A Dask cluster as one worker, for `--cluster`. Dask places blocks and reruns lost ones."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import pickle
import secrets
import time
from collections.abc import Callable, Coroutine
from typing import Any

import distributed

from arena import __version__
from arena.bots.snapshot import files_of, name_within
from arena.bots.spec import BotSpec
from arena.dispatch import dask_side
from arena.errors import ArenaError, InputError
from arena.launch.output import Output
from arena.system.locks import lock_for_writing
from arena.worker import messages as m

_CONNECT_SECONDS = 10
_BLOCK_SECONDS = 2.0
"""The target length of a block. It hides Dask's overhead, yet losing one costs little."""
_MAX_BLOCK = 4096
_MAX_DEATHS = 10


class ClusterWorker:
    """A worker that runs each of its blocks as a task on a Dask cluster."""

    serves_remote_bots = False

    def __init__(self, setup: m.Setup, address: str) -> None:
        self._setup = setup
        self._address = address
        self._run = secrets.token_hex(8)
        self._client: Any = None
        self._tell: m.Send = lambda report: None
        self._tasks: set[asyncio.Task[None]] = set()
        self._bundles: dict[str, Any] = {}
        self._open_blocks: dict[asyncio.Task[None], m.Block] = {}
        self._checked: set[str] = set()
        self._draining = False
        self._room = 0
        self._block_size = 4
        self._has_asked = False

    async def start(self, tell: m.Send) -> None:
        self._tell = tell
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self._setup.output.mkdir(exist_ok=True)
        client: Any = distributed.Client
        try:
            self._client = await client(
                self._address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError, TypeError, RuntimeError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {self._address}: {error}") from None
        await self._check_versions(list(await self._client.nthreads()))
        self._spawn(self._follow_size())

    async def _check_versions(self, addresses: list[str]) -> None:
        """Raise InputError if one of these workers has a different version from ours."""

        def identify(dask_worker: Any) -> tuple[str, str | None]:
            """Return a worker's name and version.

            A local function is pickled by value, so it runs even where the package is missing.
            """
            try:
                return str(dask_worker.name), __import__("arena").__version__
            except (ImportError, AttributeError):
                return str(dask_worker.name), None

        self._checked.update(addresses)
        workers = await self._client.run(identify, workers=addresses, on_error="ignore")
        for name, version in workers.values():
            if version != __version__:
                raise InputError(dask_side.wrong_version(name, version, __version__))

    def order(self, order: m.Order) -> None:
        if isinstance(order, m.Block):
            self._has_asked = False
            self._open_blocks[self._spawn(self._play(order))] = order
            self._ask_for_work()
        else:
            self._draining |= isinstance(order, m.Drain)
            self._spawn(self._on_every_worker(dask_side.pass_order, order))

    async def stop(self, gently: bool) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        if self._client is not None:
            with contextlib.suppress(Exception):  # The scheduler may be what failed.
                async with asyncio.timeout(_CONNECT_SECONDS):
                    await self._on_every_worker(dask_side.close_run, gently)
            with contextlib.suppress(Exception):
                await self._client.close(timeout=2)

    async def _on_every_worker(self, function: Callable[..., object], argument: object) -> None:
        await self._client.run(function, self._run, argument, on_error="ignore")

    async def _follow_size(self) -> None:
        patience, deserted_at = self._setup.limits.join_time, None
        while True:
            async with asyncio.timeout(6 * _CONNECT_SECONDS):
                threads = await self._client.nthreads()
            if newcomers := threads.keys() - self._checked:
                self._spawn(self._check_versions(list(newcomers)))
            self._room = sum(threads.values()) + len(threads)
            if threads:
                deserted_at = None
            elif deserted_at is None:
                deserted_at = time.monotonic()
                self._tell(m.Notice(f"No worker is at {self._address}. Waiting for one to join."))
            elif time.monotonic() - deserted_at > patience:
                raise ArenaError(f"{self._address} has had no worker for {patience:g} s.")
            if self._draining and not threads:
                self._drop_open_blocks()
            self._ask_for_work()
            await asyncio.sleep(1)

    def _drop_open_blocks(self) -> None:
        for task, block in self._open_blocks.items():
            task.cancel()
            self._tell(m.Dropped([number for number, _ in block.sets]))
        self._open_blocks.clear()

    def _ask_for_work(self) -> None:
        if not self._has_asked and len(self._open_blocks) < self._room:
            self._has_asked = True
            self._tell(m.WorkRequest(self._block_size, self._room))

    async def _play(self, block: m.Block) -> None:
        result: dask_side.BlockResult = await self._result_of(block)
        for name, printed in result.output.items():
            Output(self._setup.output / name, lock_for_writing).write(printed)
        for report in result.reports:
            self._tell(report)
        fitting = int(block.matches * _BLOCK_SECONDS / max(result.seconds, 1e-3))
        self._block_size = max(4, min(fitting, 4 * self._block_size, _MAX_BLOCK))
        self._open_blocks = {t: b for t, b in self._open_blocks.items() if b is not block}
        self._ask_for_work()

    async def _result_of(self, block: m.Block) -> Any:
        work = pickle.dumps((self._setup, block))
        bundles = [self._bundle(bot) for bot in block.lineup]
        for _ in range(_MAX_DEATHS):
            future = self._client.submit(
                dask_side.play_block, __version__, self._run, work, *bundles, pure=False
            )
            try:
                with contextlib.suppress(distributed.KilledWorker):
                    return await future
            except Exception:
                # A worker with another version may fail in any way before it can report that.
                await self._check_versions(list(await self._client.nthreads()))
                raise
            finally:
                future.release()
        raise ArenaError("the same matches have killed every worker that tried to play them.")

    def _bundle(self, bot: BotSpec) -> Any:
        """Return the bot's files as a task's result.

        Dask then sends them to each worker only once, and recreates them if they are lost.
        """
        if bot.name not in self._bundles:
            if bot.kind == "command":
                raise InputError(
                    f"{bot.name} is a cmd: bot, whose files cannot travel to a cluster. "
                    "Put it in a folder with a bot.toml."
                )
            bundle: dask_side.Bundle = {
                name_within(bot.folder, file): (file.read_bytes(), file.stat().st_mode & 0o777)
                for file in files_of(bot)
            }
            self._bundles[bot.name] = self._client.submit(bytes, pickle.dumps(bundle), pure=False)
        return self._bundles[bot.name]

    def _spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        async def guarded() -> None:
            try:
                await job
            except ArenaError as error:
                self._tell(m.Failed(error))
            except Exception as error:
                self._tell(
                    m.Failed(ArenaError(f"the cluster at {self._address} failed: {error!r}"))
                )

        task = asyncio.create_task(guarded())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task
