import math

import pytest

from arena.referee.clock import TimeControl
from arena.referee.faults import CRASH, Fault
from arena.system.stopwatch import SteadyTime


@pytest.mark.parametrize(
    ("move", "margin"), [(0.005, 0.01), (0.1, 0.05), (1.0, 0.1), (math.inf, 0.1)]
)
def test_the_margin_is_half_the_move_time_from_10_to_100_ms(move, margin):
    assert TimeControl(move).margin == margin


@pytest.mark.parametrize(("seconds", "fault"), [(1.09, ""), (1.11, "timeout")])
def test_a_decision_gets_the_move_time_and_the_margin(room, seconds, fault):
    r = room(tables=1)
    r.ask()
    r.answer(seconds, after=seconds)
    assert r.faults == [fault]


def test_each_decision_gets_its_whole_time_however_many_wait_behind_it(room):
    r = room(tables=50)
    r.ask()
    for _ in range(50):
        r.answer(1.0, after=1.0)
    assert not any(r.faults)


def test_a_clock_starts_no_earlier_than_its_decision_is_sent(room):
    r = room(tables=1)
    r.wait(60)
    r.ask()
    r.answer(1.0, after=1.0)
    assert r.faults == [""]


def test_a_timeout_plays_the_passive_action_and_not_the_late_one(room):
    r = room(tables=1)
    r.ask()
    r.answer(1.5, after=1.5)
    acted = next(e for e in r.tables[0].match.rounds[0] if hasattr(e, "action"))
    assert acted.action == "draw"


def test_a_timeout_gives_both_times_and_only_at_a_first_decision_says_to_warm_up(room):
    r = room(tables=2)
    r.ask()
    r.answer(1.5, after=1.5)
    r.answer(1.5, after=1.5)
    first, second = (table.faults[0][2].reason for table in r.tables)
    assert second == "took 1.500 s of the 1.000 s allowed"
    assert first.startswith(second) and "at the top of the file" in first


def test_a_bot_that_has_answered_before_a_restart_is_not_told_to_warm_up(room):
    r = room(tables=2)
    r.ask()
    r.answer(0)
    r.restart(Fault(CRASH, "it exited"))
    r.opponents_reply()
    r.ask()
    r.wait(5)
    assert r.bot.dismissed_for.reason.endswith("after 5.000 s of the 1.000 s allowed")


def test_claiming_to_be_quick_does_not_help_and_the_oldest_pays(room):
    r = room()
    r.ask()
    r.answer(0, 0, 0, after=1.5)
    assert r.faults == ["timeout", "", ""]


def test_a_timeout_falls_on_the_first_late_answer_that_reports_an_overrun(room):
    r = room()
    r.ask()
    r.answer(0, 1.5, 0, after=1.5)
    assert r.faults == ["", "timeout", ""]


def test_also_when_the_innocent_answer_gets_out_just_ahead_of_it(room):
    r = room()
    r.ask()
    r.answer(0, after=1.5)
    r.answer(1.5, 0, after=0.005)
    assert r.faults == ["", "timeout", ""]


def test_one_overrun_that_makes_two_messages_late_costs_one_fault(room):
    r = room()
    r.ask()
    r.answer(0, after=1.5)
    r.answer(3.0, 0, after=1.5)
    assert r.faults == ["", "timeout", ""]


def test_two_overruns_cost_two_faults(room):
    r = room(tables=4, move=0.2)
    r.ask()
    r.answer(0.4, 0.4, after=0.8)
    r.answer(0, after=0.4)
    r.answer(0, after=0.4)
    assert r.faults == ["timeout"] * 4


def test_an_overrun_that_only_the_bot_saw_is_no_fault(room):
    """After the whole arena was suspended, the bot's own clock has run on."""
    r = room(tables=1)
    r.ask()
    r.answer(5.0, after=0.03)
    assert r.faults == [""]


def test_the_bank_pays_for_what_is_over_the_move_time_until_it_is_empty(room):
    r = room(tables=1, bank=2.0)
    (seat,) = r.bot.inbox.seats
    for seconds, left, faults in [(2.5, 0.5, ""), (0.2, 0.5, ""), (1.7, 0.0, "timeout")]:
        r.opponents_reply()
        r.ask()
        r.answer(seconds, after=seconds)
        assert (round(seat.bank, 6), r.faults) == (left, [faults])


def test_the_bank_charged_is_that_of_the_table_that_used_it(room):
    r = room(tables=2, bank=5.0)
    first, second = r.bot.inbox.seats
    first.bank = 0.0
    r.ask()
    r.answer(0, 4.0, after=4.0)
    assert (r.faults, second.bank) == (["", ""], 2.0)


@pytest.mark.parametrize(
    ("round_trip", "seconds", "fault"), [(0.3, 1.39, ""), (9, 1.61, "timeout")]
)
def test_a_remote_bot_also_gets_its_round_trip_up_to_a_cap(room, round_trip, seconds, fault):
    r = room(tables=1, round_trip=round_trip)
    r.ask()
    r.answer(0.9, after=seconds)
    assert r.faults == [fault]


def test_an_answer_costs_only_what_its_stopwatch_read_however_late_it_is_heard(room):
    r = room(tables=1, move=0.02, bank=1.0)
    (seat,) = r.bot.inbox.seats
    r.ask()
    r.wait(0.016)
    r.now = r.started = 100.0
    r.answer(100.0)
    assert (r.faults, seat.bank) == ([""], 1.0)


@pytest.mark.parametrize(("cpu", "bank"), [(0.019, 1.0), (0.025, 0.995), (0.5, 0.52)])
def test_the_cpu_time_that_a_bot_reports_is_the_least_that_it_is_charged(room, cpu, bank):
    r = room(tables=1, move=0.02, bank=1.0)
    (seat,) = r.bot.inbox.seats
    r.ask()
    r.answer(cpu, after=0.01, cpu=True)
    assert seat.bank == pytest.approx(bank)


def test_an_overrun_that_is_both_read_and_reported_costs_one_fault(room):
    r = room(move=0.02)
    r.ask()
    r.answer(0, 0.06, 0, after=0.05, cpu=True)
    assert r.faults == ["", "timeout", ""]


def test_answers_held_back_ahead_of_a_timely_one_cost_no_bank(room):
    r = room(tables=2, move=0.02, bank=1.0)
    seats = list(r.bot.inbox.seats)
    r.ask()
    r.answer(0.004, 0.019, after=0.023, cpu=True)
    assert [seat.bank for seat in seats] == [1.0, 1.0]


def test_with_the_clock_off_nothing_is_late(room):
    r = room(move=math.inf)
    r.ask()
    r.answer(3000, 0, 0, after=3000)
    assert (r.faults, r.bot.dismissed_for) == (["", "", ""], None)


def test_no_gap_in_the_referees_own_time_counts_for_more_than_25_ms():
    time = SteadyTime(iter([100.0, 100.01, 105.01, 105.02]).__next__)
    assert [round(time.read(), 3) for _ in range(3)] == [0.01, 0.035, 0.045]


def test_no_more_bots_think_than_there_are_cores_and_waiting_is_off_the_clock(room):
    r = room(tables=2, cores=1)
    ((_, batch),) = r.referee.take_batches(r.now)
    r.open = list(enumerate(batch.decisions, 1))
    r.answer(1.0, after=1.0)
    assert r.others[0].has_decisions() or r.bot.has_decisions()
    assert r.referee.take_batches(r.now) == []
    r.answer(1.0, after=1.0)
    assert len(r.referee.take_batches(r.now)) == 1
    assert not any(r.faults)


def test_a_small_batch_is_not_passed_over_for_ever(room):
    r = room(tables=200, cores=1)
    cores = r.referee._cores[0]
    served = [cores.serve([r.bot, r.others[0]]) for _ in range(100)]
    assert served.index(r.others[0]) == 64  # Eight doublings make a claim of 1 beat one of 201.


@pytest.mark.parametrize(("thinking", "pace"), [(0.001, 0.004), (0.2, 0.5), (0, 0.5)])
def test_a_bots_pace_leaves_out_transit_if_it_reports_its_thinking(room, thinking, pace):
    r = room()
    r.ask()
    r.now = r.started = 0.5
    r.answer(thinking, thinking)
    assert r.bot.take_timings() == (2, pace)


def test_a_bot_cannot_hide_its_use_of_time_by_reporting_none(room):
    r = room()
    r.ask()
    r.answer(0, 0, after=0.5)
    assert r.bot.take_usage() == (2, 0.5)
    assert r.bot.take_usage() == (0, 0)


@pytest.mark.parametrize("first_reports", [0, 0.1, 0.25])
@pytest.mark.parametrize("together", [False, True])
def test_two_overruns_cost_two_faults_whatever_the_first_reports(room, first_reports, together):
    r = room(tables=2, move=0.2)
    r.ask()
    if together:
        r.answer(first_reports, 0.4, after=0.8)
    else:
        r.answer(first_reports, after=0.4)
        r.answer(0.4, after=0.4)
    assert r.faults == ["timeout", "timeout"]


def test_an_innocent_answer_behind_two_slow_ones_does_not_pay(room):
    r = room(move=0.2)
    r.ask()
    r.answer(0, 0.4, 0.4, after=0.8)
    assert r.faults == ["", "timeout", "timeout"]


def test_an_overrun_cannot_be_shared_out_among_answers_that_each_seem_in_time(room):
    r = room(move=0.2)
    r.ask()
    r.answer(0, 0.25, 0.25, after=0.7)
    assert r.faults.count("timeout") == 1
