import asyncio

import pytest

from arena.dispatch.coordinator import Coordinator
from arena.errors import ArenaError
from arena.runner.kinds import kind_of
from arena.worker import messages as m


class Worker:
    """Hungry at once, like a real one with room. Each block takes a second, and one turn."""

    serves_remote_bots = False

    def __init__(self, bench, finish=None):
        self.bench, self.orders, self.stopped_gently = bench, [], None
        self.finish = finish or bench.play

    async def start(self, tell):
        self.tell = tell
        tell(m.WorkRequest(4))

    def order(self, order):
        self.orders.append(order)
        if isinstance(order, m.Block):
            self.tell(m.WorkRequest(4))
            asyncio.get_running_loop().call_soon(self.hand_in, order)

    def hand_in(self, block):
        self.bench.now += 1
        for report in self.finish(block):
            self.tell(report)

    async def stop(self, gently):
        self.stopped_gently = gently


class Witness:
    """The log and the observer."""

    def __init__(self, stop_after=10**9):
        self.logged, self.news, self.stop_after = [], [], stop_after
        self.on_notification = self.news.append
        self.on_set = self.on_beat = self.sync_if_due = lambda *_: None

    def add(self, played):
        self.logged.append(played.number)

    def wants_to_stop(self):
        return len(self.logged) >= self.stop_after


def coordinate(bench, schedule, workers, duration=None, **settings):
    witness = Witness(**settings)
    coordinator = Coordinator(schedule, witness, witness, duration, bench.clock)
    asyncio.run(coordinator.run(workers))
    return witness, coordinator.interrupted


def test_workers_share_the_sets_and_one_that_is_reported_twice_counts_once(bench):
    workers = [Worker(bench), Worker(bench, lambda block: bench.play(block) * 2)]
    witness, interrupted = coordinate(bench, bench.begin("host", "a b", matches=200), workers)
    assert (sorted(witness.logged), interrupted) == (list(range(1, 101)), False)
    assert all(worker.orders and worker.stopped_gently for worker in workers)


def test_a_worker_that_is_always_hungry_cannot_keep_the_event_loop_from_its_bots(bench):
    waiting = []

    def finish(block):
        waiting.append(len(worker.orders) - len(waiting))
        return bench.play(block)

    worker = Worker(bench, finish)
    coordinate(bench, bench.begin("host", "a b", matches=400), [worker])
    assert max(waiting) == 1


def test_at_its_duration_a_run_drains_and_keeps_what_was_open(bench):
    worker = Worker(bench)
    witness, _ = coordinate(bench, bench.begin("host", "a b"), [worker], duration=10)
    assert (witness.logged, worker.orders[-1]) == (list(range(1, 21)), m.Drain())


def test_a_retirement_drops_its_sets_and_ends_a_host(bench):
    retired = m.Retired("a", "it failed")
    worker = Worker(bench, lambda block: [retired, m.Dropped([n for n, _ in block.sets])])
    host = bench.begin("host", "a b", matches=200)
    witness, _ = coordinate(bench, host, [worker])
    assert (witness.logged, witness.news) == ([], [retired])
    assert kind_of(bench.run).result(bench.index, pytest.fail).summary.startswith("No verdict")


def test_a_stop_or_a_failure_ends_every_worker_at_once(bench):
    host, worker = bench.begin("host", "a b"), Worker(bench)
    witness, interrupted = coordinate(bench, host, [worker], stop_after=6)
    assert (len(witness.logged), interrupted, worker.stopped_gently) == (6, True, False)
    workers = [Worker(bench), Worker(bench, lambda block: [m.Failed(ArenaError("no disk"))])]
    with pytest.raises(ArenaError, match="no disk"):
        coordinate(bench, host, workers)
    assert [worker.stopped_gently for worker in workers] == [False, False]


def test_a_bot_that_waits_is_played_by_one_worker_which_is_started_for_it(bench):
    def hand_back(block):
        return [m.ConcurrencyDeclared("a", 8), m.Returned([number for number, _ in block.sets])]

    cluster, home, witness = Worker(bench, hand_back), Worker(bench), Witness()
    schedule = bench.begin("host", "a b", matches=200)
    asyncio.run(Coordinator(schedule, witness, witness).run([cluster], home))
    assert sorted(witness.logged) == list(range(1, 101))
    assert len(cluster.orders) <= 2
    assert home.stopped_gently
