"""The worker: a server, a referee and a pool of bot processes, on the running event loop."""

from __future__ import annotations

import asyncio
import gc
import os
import shutil
import tempfile
import time
from collections.abc import Coroutine
from pathlib import Path
from typing import Any

from arena.bots.spec import BotSpec
from arena.launch.process import BotProcess, Launch, Launcher, bot_environment
from arena.launch.sandbox import Sandbox
from arena.launch.supervisor import hide_memory
from arena.referee.batches import BatchWriter
from arena.referee.clock import TICK, SteadyTime, TimeControl
from arena.referee.player import Batch, Player
from arena.referee.referee import Referee
from arena.referee.table import Table
from arena.store.run import file_name
from arena.transport.listening import Listen
from arena.transport.service import Server
from arena.worker import messages as m
from arena.worker.links import Link
from arena.worker.open_blocks import OpenBlock, OpenSet
from arena.worker.pacing import Pace
from arena.worker.pool import Pool

_OBJECTS_PER_SEARCH = 200_000
_MAX_BLOCKS = 4
"""Blocks that may wait at once, so that the next line-up's processes start during this one."""


class LocalWorker:
    def __init__(self, setup: m.Setup) -> None:
        self.setup = setup
        self.listening: Listen | None = None
        self.starting = asyncio.Semaphore(max(4, 2 * len(setup.cores)))
        self.server = Server(lambda error: self.tell(m.Failed(error)))
        self.tell: m.Tell = lambda report: None
        self._time = SteadyTime(time.monotonic())
        self._referee = Referee(TimeControl(setup.game.move_seconds, setup.game.time_bank))
        self.writer = BatchWriter(setup.game.move_seconds)
        self._pool = Pool(self, self._referee)
        self._pace = Pace(setup)
        self._blocks: list[OpenBlock] = []
        self._tables: dict[Table, OpenSet] = {}
        self._retired: set[str] = set()
        self._hungry = self._draining = self._stopping = False
        self._tasks: set[asyncio.Task[None]] = set()
        self._private: Path | None = None
        self._sandbox: Sandbox | None = None
        self._launcher = Launcher()
        self._address = ""

    async def start(self, tell: m.Tell) -> None:
        self.tell = tell
        hide_memory()
        gc.freeze()  # What is loaded by now lives for good, and need not be searched for cycles.
        gc.set_threshold(_OBJECTS_PER_SEARCH)
        if self.setup.listen:
            self.listening = self.server.listen_for_remote_bots(self.setup.listen)
        if self.setup.limits.sandbox:
            # A socket's path has at most 107 bytes, so a long TMPDIR will not do.
            parent = tempfile.gettempdir()
            self._private = Path(
                tempfile.mkdtemp("", "uno", parent if len(parent) < 80 else "/tmp")
            )
            socket = self._private / "socket"
            self._address = self.server.listen_on_socket(socket)
            socket.chmod(0o777)
            hidden = [self.setup.output.resolve().parent]
            self._sandbox = Sandbox(self._private, socket, self.setup.limits.memory_limit, hidden)
        else:
            self._address = self.server.listen_on_loopback()
        self.setup.output.mkdir(exist_ok=True)
        await self.server.start()
        self.spawn(self._tick_forever())

    def order(self, order: m.Order) -> None:
        match order:
            case m.Block():
                self._hungry = False
                self._blocks.append(OpenBlock(order, self.setup.game))
            case m.Drain():
                self._draining = True
            case m.Expect(bot):
                self._pool.expect(bot)
            case m.Pardon(name) if name in self._retired:
                self._retired.remove(name)
                del self._pool.conducts[name]
        self._tick()

    async def stop(self, gently: bool) -> None:
        self._stopping = True
        self._send([(p, p.take_batch(0, False)) for p in self._referee.players() if p.connected])
        try:
            await self._pool.close(gently)
        finally:
            for task in self._tasks:
                task.cancel()
            self._launcher.close()
            await self.server.stop()
            if self._private:
                shutil.rmtree(self._private, ignore_errors=True)

    # For links

    def now(self) -> float:
        return self._time.read(time.monotonic())

    async def launch(self, bot: BotSpec, token: str, core: int) -> BotProcess:
        if self._sandbox:
            launch = self._sandbox.launch(bot, token, core)
        else:
            environment = bot_environment(dict(os.environ), self._address, token)
            launch = Launch(bot.name, bot.launch_command(), bot.folder, environment)
        output = self.setup.output.resolve() / f"{file_name(bot.name)}.log"
        return await self._launcher.start(launch, output)

    def spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    def pump(self) -> None:
        """Act on whatever has changed: close tables, open others, and ask what can be asked."""
        if self._stopping:
            return
        finished = [self._tables.pop(table) for table in self._referee.take_finished()]
        if self._blocks and len(self._tables) < self._pace.tables:
            self._open_tables()
        self._send(self._referee.take_batches(self.now()))
        if finished:  # Only once the batches are written: their bots can think meanwhile.
            asyncio.get_running_loop().call_soon(self._hand_in, finished)
        self._ask_for_work()

    # Its own work

    def _hand_in(self, finished: list[OpenSet]) -> None:
        try:
            if not self._stopping:  # The coordinator must hear why, before its last set ends.
                self._note_retirements()
            for of_set in finished:
                if played := of_set.finish_one():
                    self.tell(played)
        except Exception as error:
            self.tell(m.Failed(error))

    async def _tick_forever(self) -> None:
        while True:
            self._tick()
            await asyncio.sleep(TICK)

    def _tick(self) -> None:
        if self._stopping:
            return
        now = self.now()
        self._note_retirements()
        self._seat_blocks()
        needed = self._needed_links()
        for link in list(self._pool.links.values()):
            if link in needed:
                link.last_used = now
            link.tick(now, link in needed)
        self._send(self._referee.tick(now))
        self._pace.adjust(now, self._pool.links.values())
        self.pump()

    def _needed_links(self) -> set[Link]:
        seated = {link for link in self._pool.links.values() if link.player.inbox.seats}
        return seated.union(*(block.all_links() for block in self._blocks))

    def _seat_blocks(self) -> None:
        for block in self._blocks:
            if block.links is None:
                block.links = self._pool.seat(block.block, block.lanes, self._needed_links())
                if block.links is None:
                    break

    def _open_tables(self) -> None:
        for block in self._blocks:
            if block.links and all(link.ready for link in block.all_links()):
                while block.unopened and len(self._tables) < self._pace.tables:
                    self._open(block)
        self._blocks = [block for block in self._blocks if block.unopened]

    def _open(self, block: OpenBlock) -> None:
        table, of_set = block.open_table(self._referee)
        self._tables[table] = of_set

    def _give_up(self, block: OpenBlock) -> None:
        """Drop a block's sets. One that has begun is opened in full, so that it can end."""
        if dropped := block.drop_unbegun():
            self.tell(m.Dropped(dropped))
        while block.unopened:
            self._open(block)

    def _note_retirements(self) -> None:
        fresh = []
        for name, conduct in self._pool.conducts.items():
            if conduct.retired_for is not None and name not in self._retired:
                self._retired.add(name)
                fresh.append(name)
                links = [link for link in self._pool.links.values() if link.bot.name == name]
                self.tell(m.Retired(name, conduct.retired_for, any(s.unloadable for s in links)))
        for block in self._blocks:
            if self._retired.intersection(block.names):
                self._give_up(block)
            elif self._draining and (dropped := block.drop_unbegun()):
                self.tell(m.Dropped(dropped))
        self._blocks = [block for block in self._blocks if block.unopened]
        if fresh:
            self.pump()  # Forfeits their seats while the referee still knows their players.
        for name in fresh:
            self._pool.dismiss(name)
            if self._pool.conducts[name].retired_for is None:  # A remote bot may call again.
                self._retired.remove(name)

    def _ask_for_work(self) -> None:
        if self._hungry or self._draining or len(self._blocks) >= _MAX_BLOCKS:
            return
        if sum(block.unopened for block in self._blocks) <= self._pace.tables // 2:
            self._hungry = True
            self.tell(m.Hungry(self._pace.tables))

    def _send(self, batches: list[tuple[Player, Batch]]) -> None:
        for player, batch in batches:
            connection = self._pool.by_player[player].connection
            for message in self.writer.write(batch):
                if connection:
                    connection.send(message)

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.tell(m.Failed(error))
