"""The hand-joined messages, read back by the generated code and by the SDK."""

import random

from hypothesis import given, settings
from positions import games, wander
from wire_events import read_events

from arena.referee.answers import read_answers
from arena.referee.batches import BatchWriter
from arena.referee.clock import TimeControl
from arena.referee.faults import Fault, FaultRecord
from arena.referee.player import Player
from arena.referee.referee import Referee
from arena.store.encode import encode_line
from arena.store.schema import UNREAD, read_summary
from uno_engine import Rules, seen_by
from uno_engine.match import Match
from uno_engine.schedule import Deals
from uno_sdk import Bot
from uno_sdk.batch_handler import BatchHandler
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.instance import BotFactory
from uno_sdk.outbox import Outbox
from uno_sdk.wire import answers as wire_answers
from uno_sdk.wire.batch import WireDecision, read_response
from uno_sdk.wire.messages import read_rules

FACTS = ("penalty", "discards", "known_cards", "named_colors", "drew_on", "color_before_four")


def seated(match, bank=0.0):
    control = TimeControl(1.0, bank)
    players = [Player(control, FaultRecord()) for _ in range(match.players)]
    for player in players:
        player.connect()
    return Referee(control).open_table(match, players), players


class Unsent(Outbox):
    def _wait_until_written(self):
        pass


@given(games())
@settings(max_examples=40)
def test_a_bot_sees_over_the_wire_just_what_the_engine_shows_its_seat(game):
    rules, seats, seed = game
    match, rng = Match(rules, seats, Deals(str(seed), "1")), random.Random(seed)
    table, players = seated(match, bank=2.5)
    told, kept = [[] for _ in players], []

    class Witness(Bot):
        def on_event(self, event):
            told[self.seat].append(event)

        def call_uno(self, view, action):
            return rng.random() < 0.5

        def choose(self, view):
            true = match.round.view(self.seat)
            kept.append((view, true.events))
            assert view == true
            for name in FACTS:
                assert getattr(view, name) == getattr(true, name)
            assert view.sample_round(1).hands == true.sample_round(1).hands
            assert 0 < view.time_left <= 3.5
            return rng.choice(view.legal_actions)

    outboxes = [Unsent(None) for _ in players]
    bots = [BatchHandler(BotFactory(Witness, {}), outbox) for outbox in outboxes]
    writer = BatchWriter(1.0)
    for lap in range(3001):
        if lap == 3000:  # A match this long is ended, so that its events are checked too.
            table.call_off()
        over = table.over
        for player, bot, outbox in zip(players, bots, outboxes, strict=True):
            for message in writer.write(player.take_batch(0)):
                bot.handle(read_response(message))
            while outbox.answers:
                request = pb.PlayRequest.FromString(
                    *wire_answers.requests([outbox.answers.popleft()])
                )
                player.receive(read_answers(request), 0)
                assert not table.faults, table.faults[0][2].reason
        if over:
            break
    assert table.over
    for seat, events in enumerate(told):
        visible = [seen_by(e, seat) for played in match.rounds for e in played]
        assert events == [event for event in visible if event]
    assert all(view.events == events for view, events in kept[::-7])


def test_a_decision_that_is_never_sent_loses_no_event():
    match = Match(Rules.preset(), 2, Deals("seed", "1"))
    table, players = seated(match)
    asked = match.seat
    table.forfeit(table.seats[1 - asked])
    (message,) = BatchWriter(1.0).write(players[asked].take_batch(0))
    (end,) = pb.PlayResponse.FromString(message).batch.ends
    assert tuple(read_events(end.events)) == match.round.view(asked).events


def test_a_lines_summary_is_what_reading_it_gives():
    table, _ = seated(Match(Rules.preset(), 2, Deals("seed", "1")))
    table.charge(Fault("error", "Oops"), 7)
    table.forfeit(table.seats[0])
    line, summary = encode_line(table, 3, 2, 2, ["a", "b"])
    read = read_summary(line)
    read.rounds = [UNREAD] * len(read.rounds)
    assert (read, len(read.faults)) == (summary, 1)


def test_a_batch_of_tracebacks_is_split_well_under_the_size_limit():
    failures = [wire_answers.answer(n, wire_answers.failed("𝕏" * 4000), 0) for n in range(1, 600)]
    messages = wire_answers.requests(failures)
    read = [answer for m in messages for answer in pb.PlayRequest.FromString(m).answers.answers]
    assert [answer.id for answer in read] == list(range(1, 600))
    assert max(map(len, messages)) < 2 << 20


def first_message(state):
    match = Match(state.rules, state.players, Deals("seed", "1"))
    match.state, match.rounds[0] = state, state.events
    match.legal_actions = match.round.legal_actions
    _, players = seated(match)
    return BatchWriter(1.0).write(players[state.seat].take_batch(0))


@given(games())
@settings(max_examples=25)
def test_two_positions_that_differ_only_in_hidden_cards_give_a_seat_identical_messages(game):
    for r in wander(*game):
        if len(r.legal_actions) > 1:
            other_world = r.view(r.seat).sample_round()
            (message,) = first_message(r.copy()._state)
            assert [message] == first_message(other_world._state)


def test_the_generated_code_reads_every_field():
    match = Match(Rules.preset("party", target=300), 3, Deals("seed", "1"))
    match.scores = (0, 200, 70_000)
    _, players = seated(match)
    (message,) = BatchWriter(1.0).write(players[match.seat].take_batch(0))
    batch = pb.PlayResponse.FromString(message).batch
    (start,), (decision,), view = batch.starts, batch.decisions, match.round.view(match.seat)
    assert (start.table, start.seat, start.players) == (1, match.seat, 3)
    assert start.seed == match.deals.bot_seed(match.seat)
    assert read_rules(start.rules.SerializeToString()) == match.rules
    assert (decision.id, decision.table, decision.round, decision.time_left) == (1, 1, 1, 1.0)
    assert (tuple(decision.hand), tuple(decision.legal_actions)) == (view.hand, view.legal_actions)
    assert tuple(decision.scores) == view.scores
    assert tuple(read_events(decision.events)) == view.events


def test_the_sdk_reads_what_the_generated_code_writes_and_skips_fields_from_the_future():
    decision = pb.Decision(
        id=2**40, table=300, round=7, legal_actions=["W4:G", "draw"], hand=["W4"]
    )
    future = b"\xa1\x06" + bytes(8) + b"\xad\x06" + bytes(4) + b"\xb2\x06\x01x"
    batch = pb.Batch(decisions=[decision]).SerializeToString()
    (read,) = read_response(bytes([0x12, len(future + batch)]) + future + batch).decisions(5)
    read = WireDecision(read.encoded + future)
    assert (read.id, read.table, read.round) == (2**40, 300, 7)
    assert (read.legal_actions, read.hand) == (("W4:G", "draw"), ("W4",))
    assert read_events([pb.Event.FromString(b"\xb2\x06\x00")]) == []


def test_answers_are_written_and_read_as_the_generated_code_does():
    outcomes = [
        wire_answers.chosen("W4:G", True),
        wire_answers.chosen("é" * 90, False),
        wire_answers.failed("Oops"),
    ]
    (encoded,) = wire_answers.requests(
        [wire_answers.answer(2**40 + n, o, 9e9) for n, o in enumerate(outcomes)]
    )
    request = pb.PlayRequest.FromString(encoded)
    assert list(request.answers.answers) == [
        pb.Answer(id=2**40, action="W4:G", call_uno=True, thinking_us=2**32 - 1),
        pb.Answer(id=2**40 + 1, action="é" * 90, thinking_us=2**32 - 1),
        pb.Answer(id=2**40 + 2, error="Oops", thinking_us=2**32 - 1),
    ]
    odd = request.answers.answers.add(id=2**64 - 1)
    odd.MergeFromString(b"\x13\x08\x01\x14")  # A group, under the number of `action`.
    read = read_answers(request)
    assert [(a.number, a.action, a.call_uno) for a in read[:2]] == [
        (2**40, "W4:G", True),
        (2**40 + 1, "é" * 90, False),
    ]
    assert [a.fault and a.fault.reason for a in read] == [
        None,
        None,
        "Oops",
        "answered with no action",
    ]
