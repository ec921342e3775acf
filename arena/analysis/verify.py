"""The `verify` command, which checks a run against the engine, its seed and its index."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from dataclasses import astuple

from arena.analysis.replaying import MismatchError, Replay
from arena.store.index import read_index
from arena.store.manifest import Manifest
from arena.store.reader import Warn, records
from arena.store.run import Run
from arena.store.schema import Record
from arena.store.tally import Tally
from uno_engine.schedule import deal_label, match_number


def verify_run(run: Run, warn: Warn, advance: Callable[[int], None]) -> Tally:
    """Raise MismatchError for the first line that disagrees. Damage is passed to `warn`."""
    game = run.manifest.game
    playing = run.is_playing()
    tally = Tally()
    logged: set[int] = set()
    reader = records(run, warn)
    of_set: list[Record] = []
    for record in reader:
        try:
            if not run.manifest.admits(record.rules, len(record.bots)):
                raise MismatchError(f"match {record.match}: its rules are not those of the run")
            Replay(record, game.seed).verify(game.faults)
            _check_place(record, of_set, logged, run.manifest)
        except MismatchError as error:
            raise MismatchError(f"{reader.place}: {error}") from None
        of_set.append(record)
        if len(of_set) == record.set_size:
            logged.add(record.set)
            tally.add(of_set)
            of_set = []
        advance(reader.end)
    if of_set:
        raise MismatchError(f"{reader.place}: set {of_set[0].set} lacks a match")
    if not playing and not _agree(tally, read_index(run, lambda problem: None).tally()):
        warn(f"{run.index} disagrees with the log. Delete it, and it is made from the log.")
    return tally


def _check_place(
    record: Record, earlier: list[Record], logged: set[int], manifest: Manifest
) -> None:
    """Check that a match is the next rotation of its set, on that set's deals."""
    rotation = len(earlier)
    if earlier and earlier[0].set != record.set:
        raise MismatchError(f"set {earlier[0].set} lacks a match before match {record.match}")
    if record.set in logged:
        raise MismatchError(f"match {record.match}: set {record.set} is logged twice")
    # In `play`, a match has its set's number, except in runs from release 0.2.
    is_by_set = manifest.kind == "play" and record.match == record.set
    if not is_by_set and record.match != match_number(record.set, rotation, len(record.bots)):
        raise MismatchError(f"match {record.match} is not the next one of set {record.set}")
    dealt_as = record.set
    if manifest.shares_deals and (number := re.match(r"\d{1,15}", (earlier or [record])[0].deal)):
        dealt_as = int(number[0])
    labels = [deal_label(dealt_as, rotation, duplicate) for duplicate in (True, False)]
    if record.deal.partition("+")[0] not in labels:
        raise MismatchError(f"match {record.match}: its deals are not those of set {record.set}")
    if earlier and record.bots != earlier[-1].bots[1:] + earlier[-1].bots[:1]:
        raise MismatchError(f"match {record.match}: its seats are not the next rotation")


def _agree(ours: Tally, theirs: Tally) -> bool:
    return ours.outcomes == theirs.outcomes and all(
        math.isclose(a, b, abs_tol=1e-6)
        for name in {*ours.bots, *theirs.bots}
        for a, b in zip(astuple(ours.bots[name]), astuple(theirs.bots[name]), strict=True)
    )
