"""The protocol for a program that uses lines. It is asked, and timed, one decision at a time."""

from __future__ import annotations

import math
import shlex
import sys
import time
from collections.abc import Iterable, Iterator

from uno_sdk.debugging import note_with
from uno_sdk.generated import referee_pb2 as pb
from uno_sdk.outbox import Outbox
from uno_sdk.stdio import lines
from uno_sdk.stdio.program import Program
from uno_sdk.wire import answers
from uno_sdk.wire.messages import STRAY_LINE

_FIRST_WORD = "start"
_LONGEST_WAIT_AFTER_A_STRAY = 0.25
_MOST_STRAYS = 10_000


def run_session(
    command: str, params: dict[str, str], messages: Iterable[bytes], outbox: Outbox
) -> Iterator[str]:
    """Start the program and relay the messages, as `session.run_session` does for a `Bot`."""
    program, owed = Program(shlex.split(command)), _FIRST_WORD
    try:
        # A JVM is slow to start, so the bot is not ready until it has read the first word.
        program.write(_FIRST_WORD)
        program.wait_until_read()
        for response in map(pb.PlayResponse.FromString, messages):
            if response.HasField("batch"):
                if starts := "".join(lines.start(each, params) for each in response.batch.starts):
                    program.write(starts.removeprefix(owed))
                    owed = ""
                _answer_all(response.batch.decisions, program, outbox)
                program.write("".join(map(lines.end, response.batch.ends)))
            elif response.HasField("welcome"):
                params = params | dict(response.welcome.params)
                outbox.set_move_time(response.welcome.move_time or math.inf)
                outbox.send(pb.PlayRequest(ready=pb.Ready()))
                yield response.welcome.name
            elif response.HasField("goodbye"):
                return
    finally:
        program.close(gently=not owed)


def _answer_all(decisions: Iterable[pb.Decision], program: Program, outbox: Outbox) -> None:
    outbox.begin_batch()
    held_since = time.perf_counter()
    for decision in decisions:
        began = time.perf_counter()
        program.take_printed()  # Discard what it printed between decisions.
        outcome = _ask(decision, program, outbox)
        if printed := program.take_printed():
            outcome += answers.noted(note_with(printed, pb.Answer.FromString(outcome).note))
        now = time.perf_counter()
        outbox.answers.append(answers.answer(decision.id, outcome, now - began))
        if now - held_since >= outbox.hold_seconds:
            outbox.flush()
            held_since = now
    outbox.end_batch()


def _ask(decision: pb.Decision, program: Program, outbox: Outbox) -> bytes:
    strays: list[bytes] = []
    while len(strays) < _MOST_STRAYS and (unasked := program.read_line(0)) is not None:
        strays.append(unasked)
    program.write(lines.decision(decision))
    line = program.read_line() or b""
    if (outcome := lines.outcome(line)) and not strays:
        return outcome
    if (cause := lines.stop_cause(line)) is not None:
        outbox.ask_to_stop(cause)
        return answers.failed(f"it asked to stop the run: {cause}")
    # The real answer may still follow, and must not be mistaken for the next decision's.
    patience = min((decision.time_left or math.inf) / 2, _LONGEST_WAIT_AFTER_A_STRAY)
    deadline = time.monotonic() + patience
    while not lines.outcome(line) and len(strays) < _MOST_STRAYS:
        strays.append(line)
        if (later := program.read_line(deadline - time.monotonic())) is None:
            break
        line = later
    said = [stray.decode(errors="replace").removesuffix("\r") for stray in strays[:20]]
    print("\n".join(f"[on standard output] {text}" for text in said), file=sys.stderr)
    return answers.failed(f"{STRAY_LINE}\n{said[0][:200] or '(an empty line)'}")
