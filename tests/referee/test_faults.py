import random

import pytest

from arena.referee.answers import Answer
from arena.referee.faults import Fault

CRASH = Fault("crash", "it exited")


def rubbish(r, count=1):
    asked, r.open = r.open[:count], r.open[count:]
    r.bot.receive([Answer(number, "rubbish") for number, _ in asked], r.now)


def test_an_illegal_answer_and_an_exception_are_counted_with_their_reasons(room):
    r = room()
    r.ask()
    r.bot.receive([Answer(1, "catch"), Answer(2, "", fault=Fault("error", "Traceback"))], r.now)
    assert r.faults == ["illegal", "error", ""]
    assert r.tables[0].faults[0][2].reason.startswith("chose catch, but this is a normal turn")


def test_a_second_or_late_reply_never_passes_for_the_next(room):
    r = room()
    r.ask()
    r.answer(0)
    r.bot.receive([Answer(1, "draw")], r.now)
    assert (r.faults, r.bot.open_decisions()) == (["", "", ""], 2)


@pytest.mark.parametrize("number", [0, 2, 99])
def test_an_answer_for_another_decision_is_an_illegal_one_to_the_oldest(room, number):
    r = room()
    r.ask()
    r.bot.receive([Answer(number, "draw")], r.now)
    assert r.faults == ["illegal", "", ""]


def test_a_flood_ends_the_connection_and_costs_one_fault(room):
    r = room(tables=1)
    r.ask()
    for _ in range(2000):
        r.bot.receive([], r.now)
    r.restart()
    assert r.faults == ["illegal"]


def test_a_silent_bot_is_dismissed_a_second_after_its_deadline(room):
    r = room(tables=1)
    r.ask()
    r.wait(2.05)
    assert r.bot.dismissed_for is None
    r.wait(0.1)
    r.restart()
    assert r.faults == ["timeout"]


def test_after_a_crash_decisions_are_asked_singly_and_the_one_that_fails_again_pays(room):
    r = room()
    r.ask()
    r.restart(CRASH)
    assert (r.ask(), r.ask()) == ([0], [])
    r.answer(0)
    assert r.ask() == [1]
    r.restart(CRASH)
    assert r.ask() == [2]
    r.answer(0)
    assert r.faults == ["", "crash", ""]


def test_if_none_fails_again_the_oldest_pays(room):
    r = room()
    r.ask()
    r.restart(CRASH)
    for table in range(3):
        assert r.ask() == [table]
        r.answer(0)
    r.ask()
    assert r.faults == ["crash", "", ""]


def test_a_suspect_that_is_slow_again_takes_the_timeout(room):
    r = room()
    r.ask()
    r.wait(5)
    r.restart()
    for seconds in (0, 1.5, 0):
        r.ask()
        r.answer(seconds, after=seconds)
    r.ask()
    assert r.faults == ["", "timeout", ""]


def test_a_crash_with_nothing_open_falls_on_the_next_decision(room):
    r = room()
    r.restart(CRASH)
    assert (r.ask(), r.faults) == ([1, 2], ["crash", "", ""])


def test_a_restart_is_logged_and_the_bot_is_told_the_round_from_its_start(room):
    r = room(tables=2)
    r.ask()
    for _, seat in r.open:
        seat.cursor.news()
    r.restart(CRASH)
    batch = r.bot.take_batch(r.now)
    (seat,) = batch.decisions
    assert (batch.first_id, batch.starts, seat.table.restarts) == (1, [seat], [(seat.index, 1)])
    assert type(seat.cursor.news()[0]).__name__ == "RoundStarted"


@pytest.mark.parametrize("seats", [2, 3])
def test_the_third_fault_forfeits_and_with_more_seats_the_referee_plays_on(room, seats):
    r = room(tables=1, seats=seats)
    (seat,) = r.bot.inbox.seats
    for _ in range(3):
        r.opponents_reply()
        assert not seat.forfeited
        r.ask()
        rubbish(r)
    table = seat.table
    assert table.over == (seats == 2)
    r.opponents_reply()
    assert (table.over, table.match.over, table.forfeits) == (True, seats == 3, [seat.index])
    assert not r.bot.has_decisions()
    others = [s for s in range(seats) if s != seat.index]
    assert table.winners == [max(others, key=table.match.scores.__getitem__)]


def on_probation(room, **settings):
    r = room(tables=12, **settings)
    r.ask()
    rubbish(r, 12)
    r.opponents_reply()
    return r


def fail_until_retired(r):
    faults = 0
    while r.bot.fault_record.retired_for is None:
        assert len(r.ask()) == 1
        rubbish(r)
        faults += 1
        r.opponents_reply()
    return faults


def test_faults_in_one_batch_never_retire_a_bot_but_it_is_then_asked_at_one_table(room):
    r = on_probation(room)
    assert (r.bot.fault_record.retired_for, r.faults) == (None, ["illegal"] * 12)
    assert (r.ask(), r.ask()) == ([0], [])
    rubbish(r)
    r.opponents_reply()
    assert r.ask() == [0]
    r.answer(0)
    assert len(r.ask()) >= 11


def test_four_faults_in_a_row_change_nothing(room):
    r = room(tables=9)
    r.ask()
    rubbish(r, 4)
    r.answer(0)
    rubbish(r, 4)
    r.opponents_reply()
    assert len(r.ask()) == 9


def test_five_more_faults_retire_it_and_its_open_matches_are_called_off(room):
    r = on_probation(room)
    assert fail_until_retired(r) == 5
    assert "5 faults in a row, then 5 more" in r.bot.fault_record.retired_for
    assert len(r.referee.take_finished()) == 12
    assert [table.called_off for table in r.tables] == [False] * 2 + [True] * 10


def test_a_bot_that_may_return_at_will_forfeits_them(room):
    r = on_probation(room, may_return=True)
    fail_until_retired(r)
    assert len(r.referee.take_finished()) == 12
    assert all(len(t.forfeits) == 1 and t.winners != t.forfeits for t in r.tables)
    assert not any(table.called_off for table in r.tables)


def test_a_practice_match_does_not_wait_for_a_player_that_has_gone(room):
    r = room(tables=12, seats=3, may_return=True)
    r.ask()
    r.answer(*[0] * 12)
    gone = r.others.pop()
    gone.fault_record.retire("it left")
    r.referee.take_finished()
    r.referee.remove(gone)
    for _ in range(20):
        r.opponents_reply()
        rubbish(r, len(r.ask()))
    assert r.bot.fault_record.retired_for is not None


def test_a_bot_that_turns_slow_is_not_waited_for_through_a_whole_batch(room):
    r = room(tables=200)
    r.ask()
    while r.bot.dismissed_for is None:
        r.answer(1.5, after=1.5)
    assert r.now < 20


@pytest.mark.parametrize("seed", range(25))
def test_whatever_one_bot_does_every_match_ends_and_its_opponent_is_never_charged(room, seed):
    rng = random.Random(seed)
    r = room(tables=rng.randint(1, 6), seats=rng.choice([2, 4]), bank=rng.choice([0, 1.0]))
    mine = {seat.table: seat.index for seat in r.bot.inbox.seats}
    finished = []
    for _ in range(5000):
        r.opponents_reply()
        r.ask()
        finished += r.referee.take_finished()
        if len(finished) == len(r.tables):
            break
        mischief = rng.random()
        if mischief < 0.02 or r.bot.dismissed_for:
            r.restart(r.bot.dismissed_for or CRASH)
        elif mischief < 0.03:
            r.wait(10)
        elif mischief < 0.04:
            rubbish(r)
        elif r.open and not any(seat.table.over for _, seat in r.open):
            thinking = [rng.choice([0] * 30 + [1.5]) for _ in range(rng.randint(1, len(r.open)))]
            r.answer(*thinking, after=max(thinking))
    assert len(finished) == len(r.tables)
    assert all(seat == mine[table] for table in finished for seat, _, _ in table.faults)
