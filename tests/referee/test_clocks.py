import math

import pytest

from arena.referee.clock import SteadyTime, TimeControl


@pytest.mark.parametrize(("move", "margin"), [(0.1, 0.05), (1.0, 0.1), (math.inf, 0.1)])
def test_the_margin_is_half_the_move_time_and_at_most_100_ms(move, margin):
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
    assert r.tables[0].faults[0][2].reason == "took 1.500 s of the 1.000 s allowed"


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


@pytest.mark.parametrize(("waited", "fault"), [(3.0, ""), (21.0, "timeout")])
def test_waiting_for_a_processor_is_given_back_up_to_a_cap(room, waited, fault):
    r = room(tables=1)
    r.ask()
    r.now += waited + 0.5
    r.bot.credit_wait(waited)
    r.answer(waited + 0.5)
    assert r.faults == [fault]


@pytest.mark.parametrize(("waited", "fault"), [(1.5, ""), (3, "timeout")])
def test_under_a_tight_clock_two_seconds_of_waiting_are_still_given_back(room, waited, fault):
    r = room(tables=1, move=0.02)
    r.ask()
    r.now += waited + 0.015
    r.bot.credit_wait(waited)
    r.answer(waited + 0.015)
    assert r.faults == [fault]


def test_with_the_clock_off_nothing_is_late(room):
    r = room(move=math.inf)
    r.ask()
    r.answer(3000, 0, 0, after=3000)
    assert (r.faults, r.bot.dismissed_for) == (["", "", ""], None)


def test_no_gap_in_the_referees_own_time_counts_for_more_than_25_ms():
    time = SteadyTime(100.0)
    assert [round(time.read(wall), 3) for wall in (100.01, 105.01, 105.02)] == [0.01, 0.035, 0.045]


def test_no_more_bots_think_than_there_are_cores_and_waiting_is_off_the_clock(room):
    r = room(tables=2, cores=1)
    ((_, batch),) = r.referee.take_batches(r.now)
    r.open = list(enumerate(batch.decisions, 1))
    r.answer(1.0, after=1.0)
    assert r.others[0].has_decisions() or r.bot.has_decisions()
    assert r.referee.take_batches(r.now) == []
    r.answer(1.0, after=1.0)
    ((player, _),) = r.referee.take_batches(r.now)
    assert player.spent(r.now) == 0


def test_a_small_batch_is_not_passed_over_for_ever(room):
    r = room(tables=200, cores=1)
    cores = r.referee._cores[0]
    served = [cores.serve([r.bot, r.others[0]]) for _ in range(100)]
    assert served.index(r.others[0]) == 64  # Eight doublings make a claim of 1 beat one of 201.


@pytest.mark.parametrize(("thinking", "pace"), [(0.001, 0.004), (0.2, 0.5), (0, 0.5)])
def test_a_bots_pace_leaves_out_transit_if_it_reports_its_thinking(room, thinking, pace):
    r = room()
    r.ask()
    r.answer(thinking, thinking, after=0.5)
    assert r.bot.take_timings() == (2, pace)


def test_a_bot_cannot_hide_its_use_of_time_by_reporting_none(room):
    r = room()
    r.ask()
    r.answer(0, 0, after=0.5)
    assert r.bot.take_usage() == (2, pytest.approx(0.49))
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


def test_many_short_stalls_count_as_one_until_the_referee_has_listened():
    time = SteadyTime(0.0)
    assert [time.read(step / 50) for step in range(200)][-1] == 0.05
    time.has_listened()
    assert time.read(3.99) == pytest.approx(0.06)
