"""The `arena replay` command."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from arena.cli.options import RunFolder
from arena.errors import InputError

if TYPE_CHECKING:
    from arena.analysis.replay_frames import ReplayFrame
    from arena.store.run import Run
    from arena.store.schema import Record

_HAND_COLUMN = 58


def replay(
    folder: RunFolder,
    match: Annotated[int | None, Argument(metavar="MATCH", help="Default: the first.")] = None,
    seat: Annotated[int | None, Option(help="Show only what this seat saw.", metavar="N")] = None,
    only_round: Annotated[
        int | None, Option("--round", help="Show only this round.", metavar="N")
    ] = None,
    html: Annotated[
        Path | None, Option(help="Write the match as one web page to share.", metavar="FILE")
    ] = None,
) -> None:
    """Print a match, decision by decision."""
    from arena.cli.terminal import Warnings, say
    from arena.store.index import read_index
    from arena.store.run import open_run

    run = open_run(folder)
    record = read_index(run, Warnings()).record(match, Warnings())
    if only_round is not None and not 1 <= only_round <= len(record.rounds):
        raise InputError(f"match {record.match} has rounds 1 to {len(record.rounds)}.")
    if html is None:
        _print(run, record, seat, only_round)
        return
    from arena.web.standalone import standalone_page

    page = standalone_page(run, record, seat, only_round)
    try:
        with html.open("x", encoding="utf-8") as file:
            file.write(page)
    except OSError as error:
        raise InputError(f"cannot write {html}: {error.strerror}.") from None
    say(f"Wrote match {record.match} to {html}")


def _print(run: "Run", record: "Record", viewer: int | None, only_round: int | None) -> None:
    from arena.analysis.narration import ending, seat_names
    from arena.analysis.replay_frames import scenes
    from arena.cli.terminal import say
    from arena.runner.hints import how_to_repeat
    from arena.text.reasons import brief
    from arena.web.match_data import describe_game
    from uno_engine.words.events import SeatNames

    seats = SeatNames(names := seat_names(record.bots))
    shown = [frame for frame in scenes(record, viewer, seats) if only_round in (None, frame.round)]
    say(f"Match {record.match} (set {record.set}), {describe_game(record.rules)}", "strong")
    say(", ".join(f"seat {seat}: {name}" for seat, name in enumerate(record.bots)))
    say(
        "Each line has the decision's number (· if it was forced, ! if the referee took over), "
        "and the hand that it left.",
        "quiet",
    )
    if viewer is not None:
        say("Only what this seat saw is counted, so these are not `debug`'s numbers.", "quiet")
    for frame in shown:
        if frame.seat is None:
            totals = ", ".join(f"{n} {s}" for n, s in zip(names, frame.scores, strict=True))
            say(f"\nRound {frame.round}" + (f" ({totals})" if frame.round > 1 else ""), "strong")
        if fault := frame.fault:
            say(f"{'':7}FAULT ({fault.kind}): {brief(fault.reason)}", "error")
        if fault and viewer is None:
            say(" " * 7 + how_to_repeat(run, record.bots[fault.seat], record.match, fault.decision))
        _print_frame(frame)
        if frame.forfeit:
            say(f"{'':7}{frame.forfeit}", "error")
    totals = ", ".join(f"{name} {score}" for name, score in zip(names, record.scores, strict=True))
    say(f"\n{ending(record, seats)} Scores: {totals}.", "strong")


def _print_frame(frame: "ReplayFrame") -> None:
    from rich.text import Text

    from arena.cli.cards import cards_text, sentence
    from arena.cli.terminal import out, say

    for place, words in enumerate(frame.lines):
        line = Text(" " * 7) + sentence(words)
        if place == 0 and frame.seat is not None:
            number = (
                f"{frame.decision:5}{'!' if frame.by_referee else '·' if frame.forced else ' '} "
            )
            line = Text.assemble((number, "dim"), sentence(words))
            hand, size = frame.hands[frame.seat], frame.hand_sizes[frame.seat]
            line.pad_right(max(2, _HAND_COLUMN - line.cell_len))
            line += cards_text(hand) if hand is not None else Text(f"{size} left", "dim")
        line.rstrip()
        out.print(line)
    for text in frame.note.splitlines():
        say(f"{'':9}# {text}", "quiet")
