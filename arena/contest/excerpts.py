"""Excerpts: some of a run's matches, copied into a new run without other teams' secrets."""

from __future__ import annotations

import itertools
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import msgspec
from msgspec.structs import replace

from arena.bots.spec import BotSpec
from arena.store import frames
from arena.store.index import Index
from arena.store.manifest import Limits
from arena.store.reader import LogReader
from arena.store.run import Run, create_run
from arena.store.schema import Record, Summary, read_record, read_summary
from uno_engine.schedule import Deals

KIND = "excerpt"
WITHHELD = "its own team can see why"
Line = tuple[bytes, Summary]
_fields_of = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def redacted(line: bytes, own: Collection[str], faults_too: bool = True) -> bytes:
    """Return a log line without the notes, counters and fault reasons of bots not in `own`."""
    match = read_summary(line)
    if not (match.notes or match.counters or match.faults):
        return line
    seats = {seat for seat, name in enumerate(match.bots) if name in own}
    fields: dict[str, object] = {**_fields_of(line)}
    if faults_too:
        faults = [f if f.seat in seats else replace(f, reason=WITHHELD) for f in match.faults]
        fields["faults"] = faults
    if match.notes:
        actions = read_record(line).actions() if seats else []
        fields["notes"] = [
            n for n in match.notes if seats and actions[n.decision - 1].seat in seats
        ]
    if match.counters:
        fields["counters"] = [c if s in seats else {} for s, c in enumerate(match.counters)]
    return msgspec.json.encode(fields) + b"\n"


def lines_of(run: Run, sets: dict[int, int] | None) -> Iterator[Line]:
    """Yield the log lines of `sets`, a map from set to frame, or every line if it is None."""
    found: list[bytes] = []

    def read(line: bytes) -> Summary:
        found[:] = [line]
        return read_summary(line)

    for start in [0] if sets is None else sorted(set(sets.values())):
        reader = LogReader(run, read, lambda problem: None, start)
        for match in reader:
            if sets is not None and reader.frame > start:
                break
            if sets is None or match.set in sets:
                yield found[0] + b"\n", match


def record_for(index: Index, number: int, own: Collection[str]) -> Record | None:
    query = "SELECT set_number, frame FROM matches WHERE number = ?"
    lines = lines_of(index.run, dict(index.db.execute(query, (min(number, 2**62),))))
    return next((read_record(redacted(line, own)) for line, m in lines if m.match == number), None)


def write_excerpt(
    run: Run, folder: Path, lines: Iterable[Line], own: Collection[str], with_seed: bool = False
) -> Run:
    """Write these lines as a new run. Without the seed, each line gets its own deals' key."""
    game = run.manifest.game
    manifest = replace(
        run.manifest,
        kind=KIND,
        game=game if with_seed else replace(game, seed=""),
        bots=[BotSpec(name, "remote", "") for name in own],
        limits=Limits(),
        test=None,
        rejected={},
    )
    excerpt = create_run(folder, manifest)
    with excerpt.log.open("wb") as file:
        frame: list[bytes] = []
        for _, of_set in itertools.groupby(lines, lambda line: line[1].set):
            for line, match in of_set:
                key = b"" if with_seed else Deals(game.seed, match.deal).key.hex().encode()
                head = b'{"deal_key":"%s",' % key if key else b"{"
                frame.append(head + redacted(line, own)[1:])
            if sum(map(len, frame)) >= frames.FRAME_BYTES:
                file.write(frames.compress(frame))
                frame = []
        file.write(frames.compress(frame) if frame else b"")
    return excerpt
