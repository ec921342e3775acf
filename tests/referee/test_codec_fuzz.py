"""The hand-written codec against the generated one. FUZZ_CASES makes the run longer."""

import math
import os
import random
import struct

import pytest
from wire_events import read_events

from arena.referee.answers import read_answers
from arena.referee.faults import MAX_REASON
from uno_engine.actions import ACTION_BY_TEXT
from uno_engine.cards import CARD_BY_TEXT
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.wire import answers
from uno_sdk.wire.batch import WireBatch, WireDecision, read_response
from uno_sdk.wire.events import events_in
from uno_sdk.wire.fields import word_code
from uno_sdk.wire.messages import PHASE_BY_NUMBER, UnknownError, read_rules

CASES = int(os.environ.get("FUZZ_CASES", 1500))
WORDS = [*ACTION_BY_TEXT, *CARD_BY_TEXT, *"RYGB"]
NEAR_MISSES = ["", "challenge2", "r5", "W4:", "R55", "é", "swap", "penalty", "winner"]


def number(value, rng):
    """Now and then longer than it need be."""
    parts = [value >> shift & 127 for shift in range(0, max(value.bit_length(), 1), 7)]
    parts += [0] * (len(parts) < 4 and rng.random() < 0.1)
    return bytes([part | 128 for part in parts[:-1]] + parts[-1:])


def any_number(rng):
    return rng.getrandbits(rng.choice([1, 2, 3, 3, 7, 8, 31, 32, 33, 63, 64]))


def field(place, kind, content, rng):
    size = number(len(content), rng) if kind == 2 else b""
    return number(place << 3 | kind, rng) + size + content


def unknown_field(rng, known, depth=0):
    """Under a new number, or under a known one with a wire type that it never has."""
    reused = rng.choice(known).number if known and rng.random() < 0.3 else None
    place = reused or rng.choice([20, 31, 2047, 2**29 - 1])
    kind = rng.choice([3, 5] if reused else [0, 1, 2, 3, 5])
    if kind == 3:
        inner = b"".join(unknown_field(rng, known, depth + 1) for _ in range(max(0, 2 - depth)))
        return field(place, 3, inner + b"\x08\x07", rng) + number(place << 3 | 4, rng)
    content = (
        number(any_number(rng), rng) if kind == 0 else rng.randbytes({1: 8, 5: 4}.get(kind, 3))
    )
    return field(place, kind, content, rng)


def known_field(about, rng):
    if about.message_type:
        return field(about.number, 2, message(about.message_type, rng), rng)
    if about.type == about.TYPE_STRING:
        text = rng.choice(NEAR_MISSES if rng.random() < 0.05 else WORDS)
        return field(about.number, 2, text.encode(), rng)
    if about.type == about.TYPE_DOUBLE:
        return field(about.number, 1, struct.pack("<d", rng.random()), rng)
    if rng.random() < 0.3:  # Packed, which for a single number is an unknown field.
        packed = b"".join(number(any_number(rng), rng) for _ in range(rng.randrange(4)))
        return field(about.number, 2, packed, rng)
    return field(about.number, 0, number(any_number(rng), rng), rng)


def message(descriptor, rng):
    """Fields in any order, any of them repeated, among others from the future."""
    known = list(descriptor.fields)
    count = rng.randrange(2 * len(known) + 1) if not descriptor.oneofs or len(known) < 6 else 1
    count *= 1 + 2 * (descriptor is pb.Decision.DESCRIPTOR)
    parts = [known_field(rng.choice(known), rng) for _ in range(count)]
    parts += [unknown_field(rng, known) for _ in range(rng.choice([0, 0, 1, 2]))]
    rng.shuffle(parts)
    return b"".join(parts)


def or_unknown(read, *arguments):
    try:
        return read(*arguments)
    except UnknownError:
        return "unknown"


def check_decision(ours, theirs):
    assert (ours.id, ours.table, ours.round) == (theirs.id, theirs.table, theirs.round)
    assert list(ours.legal_actions) == [a for a in theirs.legal_actions if a in ACTION_BY_TEXT]
    assert list(ours.hand) == [card for card in theirs.hand if card in CARD_BY_TEXT]
    assert bool(ours.unknown) == (len(ours.hand) < len(theirs.hand) or not ours.legal_actions)
    assert events_in(ours.from_events_on()) == read_events(theirs.events)
    details = ours.details()
    for name in ("direction", "stock_size", "penalty"):
        assert getattr(details, name) == getattr(theirs, name)
    assert (details.hand_sizes, details.scores) == (tuple(theirs.hand_sizes), tuple(theirs.scores))
    assert details.seconds_allowed == (
        theirs.time_left if theirs.HasField("time_left") else math.inf
    )
    assert or_unknown(details.top) == CARD_BY_TEXT.get(theirs.top, "unknown")
    assert or_unknown(details.phase) == PHASE_BY_NUMBER.get(theirs.phase, "unknown")
    colors = {"": None} | {color: color for color in "RYGB"}
    assert or_unknown(details.color) == colors.get(theirs.color, "unknown")


def test_the_sdk_reads_any_response_as_the_generated_code_does():
    decisions = 0
    for seed in range(CASES):
        rng = random.Random(seed)
        if seed % 2:
            encoded = message(pb.PlayResponse.DESCRIPTOR, rng)
        else:
            encoded = field(2, 2, message(pb.Batch.DESCRIPTOR, rng), rng)
        ours, theirs = read_response(encoded), pb.PlayResponse.FromString(encoded)
        assert isinstance(ours, WireBatch) == theirs.HasField("batch"), seed
        if not isinstance(ours, WireBatch):
            continue
        assert [table for table, _ in ours.ends] == [end.table for end in theirs.batch.ends]
        for start, other in zip(ours.starts, theirs.batch.starts, strict=True):
            for name in ("table", "seat", "players", "seed"):
                assert getattr(start, name) == getattr(other, name), seed
            assert or_unknown(start.rules) == or_unknown(
                read_rules, other.rules.SerializeToString()
            )
        for pair in zip(ours.decisions(99), theirs.batch.decisions, strict=True):
            check_decision(*pair)
            decisions += 1
    assert decisions > CASES / 4


def test_the_referee_reads_any_answers_as_the_generated_code_does():
    for seed in range(CASES):
        rng = random.Random(seed)
        request = pb.PlayRequest.FromString(field(3, 2, message(pb.Answers.DESCRIPTOR, rng), rng))
        for ours, theirs in zip(read_answers(request), request.answers.answers, strict=True):
            assert (ours.number, ours.action) == (theirs.id, theirs.action), seed
            assert (ours.call_uno, ours.thinking_us) == (theirs.call_uno, theirs.thinking_us)
            failed = theirs.HasField("error")
            assert (ours.fault is None) == (bool(theirs.action) and not failed)
            assert not failed or ours.fault.reason == theirs.error[-MAX_REASON:]


def test_the_generated_code_reads_any_answer_that_the_sdk_writes():
    for seed in range(CASES):
        rng = random.Random(seed)
        due, action, calls = any_number(rng), rng.choice(WORDS + NEAR_MISSES), rng.random() < 0.5
        seconds = rng.getrandbits(rng.randrange(1, 12))
        (encoded,) = answers.requests([answers.answer(due, answers.chosen(action, calls), seconds)])
        wanted = pb.Answer(id=due, action=action, call_uno=calls, thinking_us=seconds * 10**6)
        assert list(pb.PlayRequest.FromString(encoded).answers.answers) == [wanted]


def test_a_decision_that_is_cut_short_or_spoiled_is_read_or_refused_and_nothing_worse():
    refused = 0
    for seed in range(CASES):
        rng = random.Random(seed)
        spoiled = bytearray(message(pb.Decision.DESCRIPTOR, rng) + b"\x08\x01")
        spoiled[rng.randrange(len(spoiled))] = rng.randrange(256)
        try:
            WireDecision(bytes(spoiled[: rng.randrange(len(spoiled) + 1)])).details()
        except ValueError:
            refused += 1
    assert 0 < refused < CASES


@pytest.mark.parametrize("text", ["challenge2", "b1"])
def test_unknown_text_is_never_taken_for_another_action(text):
    assert word_code(b"challenge2", 0, 10) == word_code(b"B1", 0, 2)
    decision = WireDecision(pb.Decision(legal_actions=[text, "draw"]).SerializeToString())
    assert decision.legal_actions == ("draw",)
