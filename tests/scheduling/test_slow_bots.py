"""Tournaments and estimates with bots that use their time, on a machine of two simulated cores."""

from collections import Counter

import pytest

from arena.runner.progress import ProgressReporter
from arena.runner.session import resumed_session
from arena.runner.speeds import decisions_per_seat
from arena.runner.watcher import Watcher
from arena.store.roster import CYCLES, DISQUALIFIED, open_roster
from arena.worker.messages import Usage, Withdraw

DECISIONS = 14


def pace(name):
    return 0.7 if name.startswith("slow") else 1e-5


def names(block):
    return tuple(sorted(bot.name for bot in block.lineup))


def blocks(schedule):
    return list(iter(lambda: schedule.next_block(8, True), None))


def play(bench, schedule, block):
    """Play a block on two cores, with a report of each set's thinking."""
    for played in bench.play(block):
        each = DECISIONS * len(played.matches)
        for name in names(block):
            schedule.on_usage(name, Usage(each, each * pace(name)))
            bench.now += each * pace(name) / 2
        played.decisions = 2 * each
        schedule.accept(played)


def play_out(bench, schedule, duration=None):
    met = Counter()
    while not schedule.is_exhausted():
        for block in blocks(schedule):
            play(bench, schedule, block)
            met[names(block)] += block.matches
        if duration and bench.now >= duration:
            schedule.on_time_up()
    return met


class Notes(Watcher):
    def __init__(self):
        self.notes, self.progress = [], ""

    def on_note(self, note):
        self.notes.append(note.text)

    def on_progress(self, progress):
        self.progress = progress.text


def watch(bench, schedule, thinking, limit=None):
    """Watch five seconds in which these bots think, and no match finishes."""
    watcher = Notes()
    reporter = ProgressReporter(watcher, schedule, [], {}, limit, bench.clock)
    for _ in range(8):
        for name in thinking:
            schedule.on_usage(name, Usage(2, 2 * pace(name)))
        bench.now += 0.7
        reporter.on_beat()
    return watcher


def test_quick_pairs_go_first_and_few_slow_sets_are_open_at_once(bench):
    cup = bench.begin("tournament", "slow a b c", matches=1200)
    given = blocks(cup)
    slow = [block for block in given if "slow" in names(block)]
    assert sum(block.matches for block in given[: -len(slow)]) == 600
    assert [block.matches for block in slow] == [2] * 4
    assert len({names(block) for block in slow}) == 3
    play(bench, cup, slow[0])
    assert [block.matches for block in blocks(cup)] == [2]


def test_a_bot_of_unknown_speed_gets_one_set_until_it_has_answered(bench):
    cup = bench.begin("tournament", "slow a", matches=200)
    cup.speeds.latest.clear()
    assert [block.matches for block in blocks(cup)] == [2]
    for name in ("slow", "a"):
        cup.on_usage(name, Usage(1, pace(name)))
    assert [block.matches for block in blocks(cup)] == [2] * 4


@pytest.mark.parametrize("duration", [1.0, 100.0, 3000.0])
def test_a_duration_ends_with_as_many_matches_for_every_pair(bench, duration):
    cup = bench.begin("tournament", "slow a b c", duration=duration)
    met = play_out(bench, cup, duration)
    one_cycle = 3 * 2 * DECISIONS * 0.7 / 2
    assert len(met) == 6 and len(set(met.values())) == 1
    assert abs(bench.now - duration) <= one_cycle


def test_an_update_to_a_larger_total_adds_to_what_is_unplayed(bench):
    first = bench.begin("tournament", "slow a b c", matches=24)
    logged = bench.play(first.next_block(4, True))
    bench.index.add([(0, played.matches) for played in logged], 0)
    with open_roster(bench.run, writing=True) as roster:
        roster.set_metadata(CYCLES, {"": 5})
    cup = bench.sit(resumed_session(bench.run, {}))
    assert sorted(play_out(bench, cup).values()) == [6, 10, 10, 10, 10, 10]
    assert cup.matches == 60


def test_a_disqualification_withdraws_a_bot_from_a_running_tournament(bench):
    cup = bench.begin("tournament", "slow a b c", matches=1200)
    given = blocks(cup)
    with open_roster(bench.run, writing=True) as roster:
        roster.set_metadata(DISQUALIFIED, {"slow": True})
    assert cup.take_orders() == [Withdraw("slow")]
    for block in given:
        if "slow" in names(block):
            cup.on_dropped([number for number, _ in block.sets])
        else:
            play(bench, cup, block)
    assert (blocks(cup), cup.is_exhausted()) == ([], True)
    assert cup.matches == cup.target == 600


@pytest.mark.parametrize(
    ("kind", "field", "hours"), [("tournament", "slow a b c", 8.2), ("host", "slow a", 16.3)]
)
def test_the_length_is_announced_before_any_slow_match_has_finished(bench, kind, field, hours):
    schedule = bench.begin(kind, field, matches=12_000)
    length, advice = watch(bench, schedule, ["slow", "a"]).notes
    assert float(length.removeprefix("This will take about ").removesuffix(" h.")) == (
        pytest.approx(hours, rel=0.3)
    )
    assert advice.startswith("Slowest: slow (700 ms a decision). To take less time, give")


def test_a_short_run_announces_nothing(bench):
    watcher = watch(bench, bench.begin("host", "slow a", matches=4), ["slow", "a"])
    assert watcher.notes == [] and " s left" in watcher.progress


def test_a_duration_that_one_cycle_cannot_keep_is_announced(bench):
    cup = bench.begin("tournament", "slow slow2 slow3 slow4", duration=10.0)
    blocks(cup)
    (note,) = watch(bench, cup, ["slow"], limit=10.0).notes
    assert note.endswith("so that all play equally often.")


def test_a_round_asks_a_seat_about_fourteen_times(bench):
    game = bench.begin("host", "a b").run.manifest.game
    assert decisions_per_seat(game) == pytest.approx(DECISIONS, rel=0.3)
