"""The `arena stats` command."""

from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from arena.cli.options import Json, RunFolder
from arena.errors import InputError

if TYPE_CHECKING:
    from arena.analysis.play_stats import StatsReport
    from arena.store.run import Run

_SIDE_BY_SIDE = 4
_WORST_SHOWN = 3


def stats(
    folder: RunFolder,
    bot: Annotated[str | None, Option(help="Show only this bot.", metavar="NAME")] = None,
    json: Json = False,
) -> None:
    """Show how each bot plays, its faults and its worst losses."""
    from arena.analysis.play_stats import PlayStats
    from arena.cli.terminal import Warnings, print_json, reading_bar
    from arena.runner.kinds import counted_in
    from arena.store.run import open_run
    from arena.store.schema import read_record
    from uno_engine.spelling import did_you_mean

    run = open_run(folder)
    play_stats = PlayStats()
    counted = counted_in(run)
    bot = bot and counted.logged_as(bot)
    reader = counted.with_bot(bot).read(run, read_record, Warnings())
    with reading_bar(run.log) as advance:
        for record in reader:
            if bot is None or bot in record.bots:
                play_stats.add(record)
            advance(reader.end)
    report = play_stats.report()
    if bot is not None:
        report = replace(report, bots=[row for row in report.bots if row.name == bot])
        if not report.bots:
            from arena.store.index import read_index

            raise InputError(did_you_mean("bot", bot, read_index(run, Warnings()).tally().bots))
    if json:
        print_json({"run": str(folder)} | asdict(report))
    else:
        _show(run, report)


def _show(run: "Run", report: "StatsReport") -> None:
    from arena.analysis.play_stats_text import describe_habits
    from arena.cli.terminal import print_table, say
    from arena.runner.hints import how_to_repeat
    from arena.text.commands import command
    from arena.text.reasons import brief
    from arena.text.units import count

    folder = run.folder
    bots = sorted(report.bots, key=lambda row: -row.win_rate)
    say(f"{count(report.matches, 'match')} and {count(report.rounds, 'round')} in {folder}")
    if not bots:
        return
    for start in range(0, len(bots), _SIDE_BY_SIDE):
        group = bots[start : start + _SIDE_BY_SIDE]
        columns = [describe_habits(row) for row in group]
        rows = [
            [label, *(column[topic].get(label, "") for column in columns)]
            for topic in columns[0]
            for label in dict.fromkeys(label for column in columns for label in column[topic])
        ]
        say()
        print_table(["", *(row.name for row in group)], rows)
    for row in bots:
        if row.faults_by_reason:
            say(f"\nFaults of {row.name}", "strong")
            for cause in row.faults_by_reason:
                say(f"  {cause.count:,} × {cause.kind}: {brief(cause.reason)}")
            first = row.first_faults[0]
            say("  The first. " + how_to_repeat(run, row.name, first.match, first.decision))
    say("\nWorst losses", "strong")
    listed = set[str]()  # Every bot loses a lopsided deal from the bad seat, so it is listed once.
    for row in bots:
        for loss in [each for each in row.worst_losses if each.deal not in listed][:_WORST_SHOWN]:
            listed.add(loss.deal)
            replay = command("replay", folder, loss.match)
            say(f"  {row.name} {loss.describe()}: {replay}")
    if report.duplicate_sets:
        differed = f"{report.sets_that_differed:,} of {count(report.duplicate_sets, 'set')}"
        say(f"\nThe same deals came out differently in {differed}.")
    say(f"For the choices that cost each bot its wins: {command('review', folder)}")
