"""A bot that is asked in step, at all its tables at once."""

from arena.referee.answers import Answer
from arena.referee.faults import FAULTS_TO_PROBATION, Fault


def ask(r):
    return dict(r.referee.take_batches(r.now))


def test_it_waits_for_all_its_tables_and_gets_them_in_their_order(room):
    r = room(tables=12, cores=2)
    r.bot.lockstep = True
    steps = 0
    while steps < 30:
        batches = ask(r)
        assert batches
        if own := batches.get(r.bot):
            assert [seat.table for seat in own.decisions] == [t for t in r.tables if not t.over]
            steps += 1
        for player, batch in batches.items():
            r.reply(player, batch)


def test_it_does_not_wait_for_tables_that_an_opponents_probation_holds_up(room):
    r = room(tables=12, cores=2)
    r.bot.lockstep = True
    (partner,) = r.others
    r.reply(r.bot, ask(r)[r.bot])
    for _ in range(FAULTS_TO_PROBATION):
        partner.fault_record.note_fault(Fault("timeout", ""), None)
    first = ask(r)[partner]
    partner.receive([Answer(first.first_id, "rubbish")], r.now)  # It draws, and stays on probation.
    while r.bot not in (batches := ask(r)):
        partner.receive([Answer(batches[partner].first_id, "rubbish")], r.now)
    assert partner.fault_record.on_probation and 0 < len(batches[r.bot].decisions) < 12
