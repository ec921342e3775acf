"""The export of a log as four tidy tables. docs/logs.md describes every column."""

from __future__ import annotations

import contextlib
import glob
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

import duckdb
import msgspec

from arena.analysis.replaying import MismatchError, Replay
from arena.errors import ArenaError, InputError
from arena.fs import scratch_folder
from arena.store.counted import CountedMatches
from arena.store.reader import Warn, records
from arena.store.run import Run
from arena.store.schema import Record
from arena.text.spreadsheet import as_text
from uno_engine import Acted, Drew, RoundEnded, RoundStarted
from uno_engine.cards import notation

_INT, _TEXT, _BOOL = "INTEGER", "VARCHAR", "BOOLEAN"
_WHO = {"seat": _INT, "bot": _TEXT}
TABLES: dict[str, dict[str, str]] = {
    "matches": {
        "match_id": "BIGINT",
        "set_id": "BIGINT",
        **_WHO,
        "win": "DOUBLE",
        "score": _INT,
        "rounds": _INT,
        "faults": _INT,
        "forfeited": _BOOL,
        "void": _BOOL,
    },
    "rounds": {
        "match_id": "BIGINT",
        "round": _INT,
        **_WHO,
        "dealer": _BOOL,
        "won": _BOOL,
        "points": _INT,
        "turns": _INT,
        "blocked": _BOOL,
        "dealt": _TEXT,
        "left_with": _TEXT,
        "void": _BOOL,
    },
    "decisions": {
        "match_id": "BIGINT",
        "round": _INT,
        "decision": _INT,
        **_WHO,
        "phase": _TEXT,
        "hand": _TEXT,
        "top": _TEXT,
        "color": _TEXT,
        "direction": _INT,
        "hand_sizes": _TEXT,
        "stock_size": _INT,
        "penalty": _INT,
        "scores": _TEXT,
        "legal_actions": _TEXT,
        "action": _TEXT,
        "called_uno": _BOOL,
        "asked": _BOOL,
        "thinking_us": "BIGINT",
        "fault": _TEXT,
        "fault_reason": _TEXT,
        "note": _TEXT,
        "void": _BOOL,
    },
    "counters": {"match_id": "BIGINT", **_WHO, "name": _TEXT, "amount": "DOUBLE", "void": _BOOL},
}
_CHUNK_BYTES = 8 << 20
"""The size of the chunks that go to DuckDB, which keeps memory from growing with the log."""
_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "threads": 1,
    "autoinstall_known_extensions": False,
}
Row = tuple[object, ...]


class _SpooledTable:
    """One exported table. Its rows are spooled as JSON lines, and turned into Parquet in chunks."""

    def __init__(self, db: duckdb.DuckDBPyConnection, scratch: Path, name: str) -> None:
        self.rows = 0
        self._db = db
        self._columns = TABLES[name]
        self._row_type = msgspec.defstruct(name, list(self._columns))
        self._spool = scratch / f"{name}.jsonl"
        self._parts: list[str] = []
        self._file: BinaryIO = self._spool.open("wb")
        self._encode = msgspec.json.Encoder().encode_lines

    def add(self, rows: list[Row], void: bool) -> None:
        self.rows += len(rows)
        self._file.write(self._encode([self._row_type(*row, void) for row in rows]))
        if self._file.tell() > _CHUNK_BYTES:
            self._write_part()
            self._file = self._spool.open("wb")

    def save(self, target: Path, form: str) -> None:
        self._write_part()
        table = self._db.read_parquet([*map(glob.escape, self._parts)], hive_partitioning=False)
        if form == "csv":
            table.write_csv(str(target), header=True)
        else:
            table.write_parquet(str(target), compression="zstd", row_group_size=32768)

    def _write_part(self) -> None:
        self._file.close()
        self._parts.append(f"{self._spool}.{len(self._parts)}.parquet")
        rows = self._db.read_json(
            glob.escape(str(self._spool)),
            columns=self._columns,
            format="newline_delimited",
            hive_partitioning=False,  # Otherwise a folder called bot=x would fill that column.
        )
        rows.write_parquet(self._parts[-1], compression="zstd")


def export_run(
    run: Run,
    counted: CountedMatches,
    form: str,
    out: Path,
    warn: Warn,
    advance: Callable[[int], None],
) -> dict[Path, int]:
    """Write the tables into `out`, and return each file with its number of rows."""
    targets = {name: out / f"{name}.{form}" for name in TABLES}
    for target in targets.values():
        if target.exists():
            raise InputError(f"{target} already exists. Choose another --out, or delete it.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot write to {out}: {error.strerror}.") from None
    text: Callable[[str], str] = as_text if form == "csv" else str
    with scratch_folder() as scratch, duckdb.connect(config=_SETTINGS) as db:
        tables = {name: _SpooledTable(db, scratch, name) for name in TABLES}
        reader = records(run, warn)
        try:
            for record in reader:
                bots = [text(name) for name in record.bots]
                try:
                    decisions = _decision_rows(record, bots, run.manifest.game.seed, text)
                except MismatchError as error:
                    warn(f"{reader.place}: {error} It is left out.")
                    continue
                void = not counted.counts(record.bots)
                tables["matches"].add(_match_rows(record, bots), void)
                tables["rounds"].add(_round_rows(record, bots), void)
                tables["decisions"].add(decisions, void)
                tables["counters"].add(_counter_rows(record, bots, text), void)
                advance(reader.end)
            for name, table in tables.items():
                table.save(targets[name].resolve(), form)
        except BaseException as error:
            for target in targets.values():
                with contextlib.suppress(OSError):
                    target.unlink()
            if isinstance(error, duckdb.IOException):
                raise ArenaError(f"cannot write to {out}: {error}") from None
            raise
    return {targets[name]: table.rows for name, table in tables.items()}


def _match_rows(record: Record, bots: list[str]) -> list[Row]:
    return [
        (
            *(record.match, record.set, seat, bot, record.share(seat), record.scores[seat]),
            len(record.rounds),
            sum(fault.seat == seat for fault in record.faults),
            seat in record.forfeits,
        )
        for seat, bot in enumerate(bots)
    ]


def _counter_rows(record: Record, bots: list[str], text: Callable[[str], str]) -> list[Row]:
    return [
        (record.match, seat, bot, text(name), amount)
        for seat, (bot, counters) in enumerate(zip(bots, record.counters or (), strict=False))
        for name, amount in counters.items()
    ]


def _round_rows(record: Record, bots: list[str]) -> list[Row]:
    rows: list[Row] = []
    for number, events in enumerate(record.rounds, 1):
        start, end = events[0], events[-1]
        if not (isinstance(start, RoundStarted) and isinstance(end, RoundEnded)):
            continue  # A forfeit cut it short.
        dealt = {e.seat: e.cards for e in events if isinstance(e, Drew) and e.reason == "deal"}
        turns = sum(isinstance(e, Acted) and e.phase == "turn" for e in events)
        rows += [
            (
                *(record.match, number, seat, bot, seat == start.dealer, seat == end.winner),
                *(end.points[seat], turns, end.blocked),
                *(notation(dealt.get(seat, ())), notation(end.hands[seat])),
            )
            for seat, bot in enumerate(bots)
        ]
    return rows


def _decision_rows(
    record: Record, bots: list[str], seed: str, text: Callable[[str], str]
) -> list[Row]:
    replay = Replay(record, seed)
    match = replay.match
    rows: list[Row] = []
    for step in replay.steps():
        acted, state, r = step.acted, match.state, match.round
        rows.append(
            (
                *(record.match, len(match.rounds), step.number, acted.seat, bots[acted.seat]),
                *(acted.phase, notation(state.hands[acted.seat].cards()), r.top.text, r.color),
                *(r.direction, " ".join([str(hand.size) for hand in state.hands])),
                *(len(state.stock), state.penalty, " ".join(map(str, match.scores))),
                " ".join([action.text for action in match.legal_actions]),
                *(
                    acted.action.text,
                    acted.called_uno,
                    step.thinking_us is not None,
                    step.thinking_us,
                ),
                *((step.fault.kind, text(step.fault.reason)) if step.fault else (None, None)),
                text(record.note_on(step.number)) or None,
            )
        )
    return rows
