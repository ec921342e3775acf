"""The worker, which runs a server, a referee and a pool of bots on the current event loop.

It changes process-wide settings (see `_settle_in`). A caller whose process must stay unchanged runs
it through `arena.dispatch.subprocess_worker`.
"""

from __future__ import annotations

import asyncio
import gc
from collections import defaultdict
from collections.abc import Coroutine
from typing import Any

from arena import system
from arena.bots.spec import BotSpec
from arena.errors import ArenaError, OutageError
from arena.launch.machine import check_room_for_files
from arena.launch.process import Launcher
from arena.referee.clock import TimeControl
from arena.referee.faults import MAX_REASON
from arena.referee.referee import Messages, Referee
from arena.system.stopwatch import TICK, SteadyTime
from arena.transport.service import Server
from arena.worker import messages as m
from arena.worker.bot_link import Link
from arena.worker.forfeit_watch import ForfeitWatch
from arena.worker.launched_link import MAX_ATTEMPTS
from arena.worker.open_blocks import OpenBlock, OpenBlocks, OpenSet
from arena.worker.pacing import TableLimit
from arena.worker.pool import Pool
from arena.worker.spawner import BotSpawner
from arena.worker.timekeeper import Timekeeper
from arena.worker.waiting import TIMEOUTS_TO_STOP, WaitingBots, advise_on_clock

_OBJECTS_PER_SEARCH = 200_000
_FILES_FOR_GRPC = 12
_USAGE_SECONDS = 0.2
_WITHDRAWN = "it was withdrawn"
_MAX_BLOCKS = 4
"""How many blocks may wait, so that the next line-up's processes can start early."""


class LocalWorker:
    """A worker in this process, which seats bots, runs the referee and reports finished sets."""

    spawner: BotSpawner

    def __init__(self, setup: m.Setup, launcher: Launcher | None = None) -> None:
        """Create the worker. It takes over `launcher`, if one is already warming up."""
        _settle_in()
        self.setup = setup
        self._launcher = launcher
        self.serves_remote_bots = setup.listen is not None
        self._tell: m.Send = lambda report: None
        self._server = Server(lambda error: self.tell(m.Failed(error)))
        self._time = SteadyTime()
        control = TimeControl(setup.game.move_seconds, setup.game.time_bank)
        self._referee = Referee(control, setup.game.faults)
        self._pool = Pool(self, self._referee, self._server.tokens)
        self._waiting_bots = WaitingBots(self._pool)
        self._blocks = OpenBlocks(self._referee)
        self._table_limit = TableLimit(setup)
        self._to_appraise: asyncio.Queue[OpenSet] = asyncio.Queue()
        self._forfeit_watch: ForfeitWatch | None = None
        self._retired: set[str] = set()
        self._warned_of: set[str] = set()
        self._advised: set[str] = set()
        self._usage_due = 0.0
        self._has_asked = self._draining = self._stopping = False
        self._tasks: set[asyncio.Task[None]] = set()

    async def start(self, tell: m.Send) -> None:
        self._tell = tell
        self.spawner = BotSpawner(self.setup, self._server, self._launcher)
        listening = self.setup.listen and await self._server.listen_for_remote_bots(
            self.setup.listen
        )
        await self._server.start()
        self.spawn(self._tick_forever())
        self.spawn(self._appraise_forever())
        if move_time := self.setup.game.move_time:
            self.spawn(Timekeeper(self._pool.links.values(), self.now, move_time).run())
        if listening:
            tell(m.Listening(listening))

    def order(self, order: m.Order) -> None:
        match order:
            case m.Block():
                self._has_asked = False
                self._blocks.waiting.append(OpenBlock(order, self.setup.game))
                self._drop_what_cannot_begin()
                self._seat_blocks()
                self.advance()
            case m.Drain():
                self._draining = True
                self._drop_what_cannot_begin()
            case m.AllowRemote():
                link = self._pool.expect(order)
                if order.bot.person:
                    self._forfeit_watch = ForfeitWatch(link.player)
            case m.Withdraw(name):
                self._pool.record_of(name).retire(_WITHDRAWN)
                self._note_retirements()
            case m.Reinstate(name) if name in self._retired:
                self._retired.remove(name)
                del self._pool.fault_records[name]

    async def stop(self, gently: bool) -> None:
        self._stopping = True
        self._send(self._referee.take_last_messages())
        try:
            await self._waiting_bots.finish_open_decisions(self.setup.game.move_seconds)
            await self._pool.close(gently)
        finally:
            for task in self._tasks:
                task.cancel()
            await self._server.stop()
            if hasattr(self, "spawner"):
                self.spawner.close()

    # The methods that links call

    def now(self) -> float:
        return self._time.read()

    def tell(self, report: m.WorkerReport) -> None:
        self._tell(report)

    def hear(self, link: Link, message: bytes) -> None:
        problem = self._referee.receive(link.player, message, self.now())
        if problem is not None:
            name, text = link.bot.name, problem.text[-MAX_REASON:]
            if problem.stops_run and self.setup.limits.trusts_bots and not link.bot.remote:
                self._stop_run(f"{name} stopped the run: {text or 'it gave no cause.'}")
            elif not problem.stops_run and name not in self._warned_of:
                self._warned_of.add(name)
                self.tell(m.HookError(name, text))
        if self._waiting_bots.concurrency:  # At once, so that a late bot makes no further call.
            self._check_waiting_bots()
        self.advance()

    def note_concurrency(self, bot: BotSpec, concurrency: int) -> None:
        if not self.setup.limits.trusts_bots:
            return
        self.tell(m.ConcurrencyDeclared(bot.name, concurrency))
        if not self.setup.plays_waiting_bots:
            for block in self._blocks.waiting:
                if bot.name in block.names:
                    self.tell(m.Returned([number for number, _ in block.block.sets]))
            self._blocks.drop_unbegun(bot.name)
            self._pool.dismiss(bot.name)
        else:
            self._waiting_bots.concurrency[bot.name] = concurrency

    def advance(self) -> None:
        """Act on whatever has changed: close tables, open others, and ask what can be asked."""
        if self._stopping:
            return
        if self._forfeit_watch:
            for forfeit in self._forfeit_watch.news():
                self.tell(forfeit)
        has_finished_sets = self._blocks.collect()
        self._send(self._referee.take_ends_that_make_room())
        if waiting := self._waiting_bots.concurrency:
            more = 0 if self.setup.limits.tables else sum(waiting.values())
            self._blocks.open_tables(self._table_limit.tables + more, self._waiting_bots.take_seats)
        else:
            self._blocks.open_tables(self._table_limit.tables)
        self._send(self._referee.take_messages(self.now()))
        # Report after sending the batches, so that the bots can think meanwhile.
        if has_finished_sets:
            asyncio.get_running_loop().call_soon(self._report_finished_sets)
        self._ask_for_work()

    def play_again(self, link: Link, cause: str) -> None:
        self._note_retirements()
        self._referee.call_off_tables_of(link.player)
        lost: defaultdict[OpenBlock, list[OpenSet]] = defaultdict(list)
        for of_set in self._blocks.take_called_off():
            lost[of_set.block].append(of_set)
        what = f"the arena lost a process of {link.bot.name}, since {cause}"
        if any(block.attempt >= MAX_ATTEMPTS for block in lost):
            raise ArenaError(f"{what}. That has stopped the same matches {MAX_ATTEMPTS} times.")
        self._blocks.waiting[:0] = [block.again(sets) for block, sets in lost.items()]
        self.tell(m.Notice(f"{what[0].upper()}{what[1:]}. Its open matches are played again."))

    def spawn(self, job: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._on_task_done)
        return task

    # Private methods

    def _stop_run(self, why: str) -> None:
        """Fail, and ask the bots nothing more. The open matches are never reported."""
        if not self._stopping:
            self._stopping = True
            self.tell(m.Failed(OutageError(why)))

    def _check_waiting_bots(self) -> None:
        """Advise on the clock at a waiting bot's first timeout, and stop the run if they go on."""
        for name, timeouts in self._waiting_bots.most_timeouts_in_a_row().items():
            advice = timeouts and advise_on_clock(name, self.setup.game.move_seconds)
            if timeouts >= TIMEOUTS_TO_STOP:
                self._stop_run(
                    f"{advice} It was late {TIMEOUTS_TO_STOP} times in a row, so this run has "
                    "stopped, and its open matches are not counted. If the bot's service is down, "
                    "resume when it is back."
                )
            elif advice and name not in self._advised:
                self._advised.add(name)
                self.tell(m.Notice(advice))

    def _report_finished_sets(self) -> None:
        """Report the finished sets, but hold those of a bot that is on probation or may hang.

        The bot may yet be retired or stop the run, and then its last faults must not give its
        opponents any wins.
        """
        self._check_waiting_bots()
        if self._stopping:
            return
        try:
            # The coordinator must hear of a retirement before the bot's last set closes.
            self._note_retirements()
            in_doubt = {
                name
                for name, fault_record in self._pool.fault_records.items()
                if fault_record.on_probation
            }
            if in_doubt:
                in_doubt &= {
                    link.bot.name for link in self._pool.links.values() if link.player.is_seated()
                }
            if self._waiting_bots.concurrency:
                in_doubt |= self._waiting_bots.late_bots(self._needed_links())
            for of_set in self._blocks.take_finished(in_doubt):
                self._write_tracebacks(of_set)
                if of_set.block.block.luck_of:
                    self._to_appraise.put_nowait(of_set)
                else:
                    self.tell(of_set.played())
        except Exception as error:
            self.tell(m.Failed(error))

    def _write_tracebacks(self, of_set: OpenSet) -> None:
        for bot, text in of_set.tracebacks():
            self.spawner.add_to_output(bot, text)

    async def _appraise_forever(self) -> None:
        """Estimate the sets' luck, yielding after each round so that bots are not kept waiting."""
        while True:
            of_set = await self._to_appraise.get()
            for _ in of_set.work_out_luck():
                await asyncio.sleep(0)
            self.tell(of_set.played())

    async def _tick_forever(self) -> None:
        while not self._stopping:
            self._tick(self.now())
            await asyncio.sleep(TICK)

    def _tick(self, now: float) -> None:
        for name in self._blocks.take_too_slow_for_lockstep():
            self.order(m.Withdraw(name))
        self._report_usage(now)
        self._check_waiting_bots()
        self._note_retirements()
        self._seat_blocks()
        needed = self._needed_links()
        for link in list(self._pool.links.values()):
            if link in needed:
                link.last_used = now
            link.tick(now, link in needed)
        self._pool.end_idle(now)
        self._send(self._referee.tick(now))
        self._table_limit.adjust(now, self._pool.links.values())
        self.advance()

    def _report_usage(self, now: float) -> None:
        if now >= self._usage_due:
            self._usage_due = now + _USAGE_SECONDS
            links = self._pool.links.values()
            taken = [(link.bot.name, link.take_usage()) for link in links]
            if usage := [(name, used) for name, used in taken if used.decisions]:
                self.tell(m.Thinking(usage))

    def _needed_links(self) -> set[Link]:
        links, blocks = self._pool.links.values(), self._blocks.waiting
        needed = {link for link in links if link.player.is_engaged()}
        # The waiting bots' extra processes must be started too.
        if waiting := self._waiting_bots.concurrency:
            wanted = {name for block in blocks for name in block.names if name in waiting}
            needed.update(link for link in links if link.bot.name in wanted and not link.ready)
        return needed.union(*(block.all_links() for block in blocks))

    def _seat_blocks(self) -> None:
        for block in self._blocks.waiting:
            if block.links is None:
                block.links = self._pool.seat(block.block, block.lanes, self._needed_links())
                if block.links is None:
                    break

    def _note_retirements(self) -> None:
        for name, fault_record in list(self._pool.fault_records.items()):
            if fault_record.retired_for is None or name in self._retired:
                continue
            links = [link for link in self._pool.links.values() if link.bot.name == name]
            if fault_record.retired_for != _WITHDRAWN:
                unloadable = any(link.unloadable for link in links)
                self.tell(m.Retired(name, fault_record.retired_for, unloadable))
            dropped = self._blocks.drop_unbegun(name)
            if fault_record.may_return:
                self._blocks.open_in_full(name)
            else:
                self._retired.add(name)
                self._blocks.call_off_sets_of(name)
            for of_set in self._blocks.take_called_off():
                self._write_tracebacks(of_set)
                dropped.append(of_set.number)
            self._pool.dismiss(name)
            if dropped:
                self.tell(m.Dropped(dropped))

    def _drop_what_cannot_begin(self) -> None:
        names = [None] if self._draining else self._retired
        if dropped := [number for name in names for number in self._blocks.drop_unbegun(name)]:
            self.tell(m.Dropped(dropped))

    def _ask_for_work(self) -> None:
        if self._has_asked or self._draining or len(self._blocks.waiting) >= _MAX_BLOCKS:
            return
        if (
            self._blocks.count_unopened() + self._to_appraise.qsize()
            <= self._table_limit.tables // 2
        ):
            self._has_asked = True
            self.tell(m.WorkRequest(self._table_limit.tables))

    def _send(self, messages: Messages) -> None:
        for player, message in messages:
            if (link := self._pool.by_player[player]).connection:
                link.follow_turn()
                link.connection.send(message)

    def _on_task_done(self, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()):
            self.tell(m.Failed(error))


def _settle_in() -> None:
    system.raise_file_limit()
    check_room_for_files(_FILES_FOR_GRPC)
    system.hide_memory()
    gc.freeze()  # What is loaded by now is never freed, so the collector can skip it.
    gc.set_threshold(_OBJECTS_PER_SEARCH)
