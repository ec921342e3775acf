import pytest

from arena.referee.answers import Answer
from arena.referee.clock import TimeControl
from arena.referee.referee import Referee
from arena.runner.settings import read_game
from arena.store.manifest import Limits
from arena.transport.connection import Connection
from arena.transport.tokens import TokenBook
from arena.worker.bot_link import Link
from arena.worker.launched_link import LaunchedLink
from arena.worker.messages import AllowRemote, Block, Presence, Setup
from arena.worker.open_blocks import OpenBlock, OpenBlocks
from arena.worker.pacing import TableLimit
from arena.worker.pool import Pool


class Instant(Link):
    """A launched bot that is there at once."""

    def __init__(self, owner, bot, player, *_):
        super().__init__(owner, bot, player)
        self.connection = Connection(None, self)
        player.connect()

    def close(self, gently):
        self._owner.closed.append(self.bot.name)


class Closed:
    def add_done_callback(self, call):
        call(self)


class Owner:
    def __init__(self, bench, move_time="1s", single_round=True, **limits):
        game = read_game({"single_round": single_round, "move_time": move_time, "seed": 1}, 2)
        self.setup = Setup(game, Limits(**limits), None, (0, 1), 2)
        self.bench, self.told, self.closed = bench, [], []
        self.tell, self.advance, self.spawn = self.told.append, lambda: None, lambda _: Closed()
        self.referee = Referee(TimeControl(game.move_seconds))
        self.pool = Pool(self, self.referee, TokenBook(), Instant)
        self.blocks = OpenBlocks(self.referee)

    def seat(self, names, busy=(), sets=1):
        lineup = tuple(map(self.bench.bot, names.split()))
        block = OpenBlock(Block(lineup, tuple((n + 1, 2) for n in range(sets))), self.setup.game)
        block.links = self.pool.seat(block.block, block.lanes, set(busy))
        self.blocks.waiting.append(block)
        return block.all_links()

    def remote(self, may_return=False):
        return self.pool.expect(AllowRemote(self.bench.bot("far"), may_return))


def test_each_seat_of_each_rotation_has_a_process_which_later_blocks_reuse(bench):
    owner = Owner(bench)
    first = owner.seat("a a")
    assert len(set(first)) == 4
    assert len(set(owner.seat("a b")) & set(first)) == 2


def test_a_full_pool_ends_the_longest_idle_and_never_a_busy_process(bench):
    owner = Owner(bench, processes=6)
    busy = owner.seat("a b") + owner.seat("a c")
    assert (owner.seat("d a", busy), owner.closed) == ([], [])
    for link in busy:
        link.last_used = 1 if link.bot.name == "c" else 2
    assert (len(owner.seat("d a")), owner.closed) == (4, ["c", "c"])


@pytest.mark.parametrize(("away", "retired"), [(29, None), (31, "it did not rejoin within 30 s")])
def test_the_rejoin_limit_runs_only_while_the_bot_is_needed(bench, away, retired):
    link = (owner := Owner(bench)).remote()
    link.on_ready(Connection(None, link), 0.0)
    link.connection.close("cut")
    for now, needed in ((0, False), (1000, False), (1000, True), (1000 + away, True)):
        link.tick(now, needed)
    assert link.player.fault_record.retired_for == retired
    assert owner.told == [Presence("far", True), Presence("far", False)]


@pytest.mark.parametrize(
    ("may_return", "move_time", "retired"),
    [(False, "1s", True), (True, "1s", False), (False, "off", False)],
)
def test_a_first_call_has_a_deadline_but_not_in_a_ladder_or_with_no_clock(
    bench, may_return, move_time, retired
):
    link = Owner(bench, move_time).remote(may_return)
    for now in (0, 599, 601):
        assert link.player.fault_record.retired_for is None
        link.tick(now, False)
    assert bool(link.player.fault_record.retired_for) == retired


def test_a_ladders_remote_bot_costs_the_referee_nothing_until_it_calls(bench):
    link = (owner := Owner(bench)).remote(may_return=True)
    assert owner.pool.links == {}
    link.on_ready(Connection(None, link), 0.0)
    assert list(owner.pool.links.values()) == [link]


def test_a_set_is_called_off_whole_even_if_half_of_it_has_not_opened(bench):
    owner = Owner(bench)
    owner.seat("a b", sets=3)
    owner.blocks.open_tables(3)
    owner.blocks.call_off_sets_of("a")
    assert [of_set.number for of_set in owner.blocks.take_called_off()] == [1, 2]
    assert owner.blocks.drop_unbegun("a") == [3]
    assert (len(owner.blocks._tables), owner.blocks.waiting) == (0, [])


@pytest.mark.parametrize(
    ("seconds", "limits", "tables"),
    [
        *[(1e-6, {}, 768), (1e-6, {"single_round": False}, 512), (1e-6, {"guarded": True}, 512)],
        *[(0.001, {}, 100), (0.5, {}, 4), (1e-6, {"tables": 7}, 7)],
    ],
)
def test_as_many_tables_open_as_the_slowest_bot_gets_round_in_a_tenth_of_a_second(
    bench, seconds, limits, tables
):
    owner, now = Owner(bench, **limits), 0.0
    pace, links = TableLimit(owner.setup), owner.seat("a b", sets=5000)
    for _ in range(12):
        owner.blocks.collect()
        owner.blocks.open_tables(max(pace.tables, 16))
        for link in links:
            batch, each = link.player.take_batch(now), seconds if link.bot.name == "a" else 1e-6
            for number, seat in enumerate(batch.decisions, batch.first_id):
                now += each
                action = seat.table.match.legal_actions[0]
                link.player.receive([Answer(number, action, True, round(each * 1e6))], now)
        now += 0.3
        pace.adjust(now, links)
    assert pace.tables == pytest.approx(tables, rel=0.02)


@pytest.mark.parametrize(
    ("lineups", "limits", "tables"),
    [(4, {}, 1024), (5, {}, 2560), (9, {}, 4096), (9, {"tables": 7}, 7)],
)
def test_single_rounds_among_many_processes_get_more_tables(bench, lineups, limits, tables):
    owner = Owner(bench, processes=200, **limits)
    pace = TableLimit(owner.setup)
    for number in range(lineups):
        owner.seat(f"a{number} b{number}", sets=20)
    owner.blocks.open_tables(1000)
    for link in owner.pool.links.values():
        batch = link.player.take_batch(0.0)
        action = batch.decisions[0].table.match.legal_actions[0]
        link.player.receive([Answer(batch.first_id, action, True, 1)], 1e-6)
    for now in range(1, 10):
        pace.adjust(now, owner.pool.links.values())
    assert pace.tables == tables


def test_when_memory_runs_short_a_large_pool_stops_growing(bench, monkeypatch):
    owner = Owner(bench, processes=200)
    for number in range(10):
        owner.seat(f"a{number} b{number}")
    assert (len(owner.pool.links), owner.closed) == (40, [])
    monkeypatch.setattr("arena.worker.pool.is_short_of_memory", lambda: True)
    owner.seat("c d")
    assert len(owner.pool.links) == 39


def test_a_launched_bot_keeps_its_first_connection(bench):
    owner = Owner(bench)
    link = LaunchedLink(owner, bench.bot("a"), None, 0, set())
    first, second = Connection(None, link), Connection(None, link)
    link.on_ready(first, 0.0)
    link.on_ready(second, 0.0)
    assert (link.connection, first.closed.is_set(), second.closed.is_set()) == (first, False, True)
