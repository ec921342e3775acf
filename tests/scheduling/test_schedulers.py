import pkgutil
from collections import Counter

import pytest

from arena.comparing import host
from arena.errors import InputError
from arena.league import ladder_commands
from arena.runner import settings
from arena.runner.kinds import KINDS, RunKind, kind_of
from arena.runner.session import resumed_session
from arena.store import manifest
from arena.store.code_fingerprint import CodeFingerprint
from arena.store.run import create_run
from arena.worker.messages import AllowRemote, Block, Reinstate, Retired


def blocks(schedule, remote=True):
    return list(iter(lambda: schedule.next_block(4, remote), None))


def names(block):
    return "".join(sorted(bot.name for bot in block.lineup))


def test_a_resumed_host_plays_just_the_sets_that_are_not_logged(bench):
    begun = bench.begin("host", "a b", matches=11)
    first, _, third = blocks(begun)
    logged = bench.play(first)[1:] + bench.play(third)[:1]
    bench.index.add([(0, played.matches) for played in logged], 0)
    again = bench.sit(resumed_session(bench.run, {}))
    assert [each for block in blocks(again) for each in block.sets] == [
        (1, 2),
        (3, 2),
        (4, 2),
        (6, 1),
    ]
    assert (again.matches, again.is_exhausted()) == (4, True)


def test_compare_counts_sets_in_planned_order_and_logs_none_after_its_verdict(bench):
    compare = bench.begin("compare", "a b", test=manifest.SprtConfig(0, 50))
    first, *later = bench.play(compare.next_block(200, False))
    assert [logged for played in later for logged in compare.accept(played)] == []
    logged = [played.number for played in compare.accept(first)]
    assert compare.done and logged == list(range(1, len(logged) + 1))
    assert len(logged) < 50 and compare.leftovers() == []


def test_compare_does_not_run_far_ahead_of_one_long_match(bench):
    compare = bench.begin("compare", "a b", test=manifest.SprtConfig(0, 10))
    compare.next_block(2, False)
    while block := compare.next_block(100, False):
        for played in bench.play(block):
            compare.accept(played)
    assert len(compare.leftovers()) < 500


def test_a_tournament_plays_around_an_entrant_until_it_calls(bench):
    cup = bench.begin("tournament", "far a b c", matches=48)
    assert [order.bot.name for order in cup.take_orders()] == ["far"]
    assert Counter(map(names, blocks(cup))) == {"ab": 2, "ac": 2, "bc": 2}
    assert not cup.is_exhausted()
    cup.on_presence("far", True)
    assert blocks(cup, remote=False) == []
    assert Counter(map(names, blocks(cup))) == {"afar": 2, "bfar": 2, "cfar": 2}
    assert cup.is_exhausted()


def test_an_endless_tournament_ends_when_too_few_are_left(bench):
    cup = bench.begin("tournament", "far a", duration=60.0)
    assert (blocks(cup), cup.is_exhausted()) == ([], False)
    cup.on_retired(Retired("far", "it never called"))
    assert (blocks(cup), cup.is_exhausted()) == ([], True)


def test_a_bot_that_is_restored_during_play_is_pardoned_and_plays_again(bench):
    ladder = bench.begin("ladder", "a b c")
    ladder.take_orders()
    ladder.on_retired(Retired("c", "it failed"))
    assert {names(ladder.next_block(4, False)) for _ in range(9)} == {"ab"}
    ladder_commands.restore(bench.run.folder, "c")
    assert ladder.take_orders() == []
    bench.now += 1
    assert ladder.take_orders() == [Reinstate("c")]
    assert "c" in names(ladder.next_block(4, False))


def test_a_ladder_keeps_a_remote_bot_to_few_tables_and_hands_dropped_matches_out_again(bench):
    ladder = bench.begin("ladder", "a far", more=400)
    assert AllowRemote(bench.bot("far"), may_return=True) in ladder.take_orders()
    assert blocks(ladder) == []
    ladder.on_presence("far", True)
    given = blocks(ladder)
    assert 8 < sum(block.matches for block in given) <= 16
    ladder.on_dropped([number for block in given for number, _ in block.sets])
    while given := blocks(ladder):
        for played in (played for block in given for played in bench.play(block)):
            ladder.accept(played)
    assert (ladder.matches, ladder.is_exhausted()) == (400, True)


def test_a_new_kind_needs_only_its_record(bench, monkeypatch, tmp_path):
    run = create_run(tmp_path / "run", settings.new_manifest("knockout", settings.read_game({}, 2)))
    with pytest.raises(InputError, match="needs a newer uno-arena"):
        kind_of(run)
    monkeypatch.setitem(KINDS, "knockout", "arena.comparing.host:KIND")
    assert kind_of(run) is host.KIND


@pytest.mark.parametrize("name", KINDS)
def test_every_kind_is_where_the_table_says(name):
    assert isinstance(pkgutil.resolve_name(KINDS[name]), RunKind)


@pytest.mark.parametrize(
    ("tables", "thinking_us", "sizes"),
    [(None, 1000, [1, 19]), (1, 1000, [1] * 20), (None, 300_000, [1] * 4)],
)
def test_a_quick_bot_plays_its_shared_deals_in_step_unless_tables_are_limited(
    bench, tables, thinking_us, sizes
):
    check = bench.begin("check", "a", limits=manifest.Limits(tables=tables), shares_deals=True)
    state, played = check.states["a"], []
    for block in check._idle[0]:
        played.append(block)
        state.rounds += block.matches
        state.thinking_us += thinking_us * block.matches
    assert [(block.matches, block.lockstep) for block in played] == [(n, n > 1) for n in sizes]
    assert [deal for block in played for deal in block.deals.values()] == [
        *range(1, sum(sizes) + 1)
    ]


@pytest.mark.parametrize("kind", ["host", "compare"])
def test_what_a_bot_wrote_is_known_before_its_first_result_is_logged(bench, tmp_path, kind):
    (folder := tmp_path / "diary").mkdir()
    (folder / "bot.py").write_text("# It keeps a diary.")
    (folder / "debug.log").write_text("")
    by_name, (diary,) = bench.bot, settings.read_entrants([folder], {}).bots
    bench.bot = lambda name: diary if name == "diary" else by_name(name)
    schedule = bench.begin(kind, "diary b", matches=4, test=manifest.SprtConfig(0, 50))
    (folder / "debug.log").write_text("started")
    schedule.accept(bench.play(schedule.next_block(2, False))[0])
    assert CodeFingerprint(bench.run).written_by(diary) == ["debug.log"]


def test_a_block_that_is_played_again_keeps_its_fresh_deals(bench):
    block = Block((bench.bot("a"), bench.bot("b")), ((1, 2),), salt="fresh")
    assert block.again([(1, 2)]).salt == "fresh"
