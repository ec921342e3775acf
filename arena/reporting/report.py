"""The writer of a report: a public site, the marks, and a folder for each entrant."""

from __future__ import annotations

import dataclasses
import os
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from arena.analysis.play_stats_text import habits_for_page
from arena.bots.submissions.entrant_names import Receipt
from arena.errors import InputError
from arena.fs import scratch_folder
from arena.league.standings import not_a_league, read_standings
from arena.reporting.feedback import EntrantReport, study
from arena.results.document import Line, Printable, TextTable
from arena.results.standings import Standings
from arena.runner.kinds import counted_in, kind_of
from arena.runner.options import StrPath
from arena.runner.watcher import Progress, Watcher
from arena.store import queries
from arena.store.counted import CountedMatches
from arena.store.index import Index, read_index
from arena.store.roster import RECEIPTS, open_roster
from arena.store.run import Run, file_name, open_run, require_empty
from arena.store.schema import Record
from arena.system.file_names import fit_for_windows
from arena.text.reasons import brief
from arena.text.spreadsheet import as_csv
from arena.text.units import count
from arena.web.history import History
from arena.web.match_data import match_data
from arena.web.overview import Overview
from arena.web.rendering import STATIC, render
from arena.web.review_data import review_data
from arena.web.urls import FileLinks


@dataclass(frozen=True)
class Report(Printable):
    """The paths of the site, the marks and the entrants' folders that `report` wrote."""

    site: Path
    marks: Path
    entrants: dict[str, Path]
    """Each entrant's private folder."""

    def document(self) -> list[Line | TextTable]:
        folders = f"{count(len(self.entrants), 'folder')} in {self.site.with_name('entrants')}"
        return [
            Line(f"For everyone:     {self.site / 'index.html'}"),
            Line(f"For you:          {self.marks}"),
            Line(f"For each entrant: {folders}"),
        ]


def report(
    run: StrPath,
    out: StrPath,
    *,
    baseline: str | None = None,
    replay: Sequence[int] | None = None,
    watcher: Watcher | None = None,
) -> Report:
    """Write the report of a tournament or a ladder. `replay` chooses the site's matches."""
    opened, out, watcher = open_run(Path(run)), Path(out), watcher or Watcher()
    if kind_of(opened).standings is None:
        raise not_a_league(opened)
    require_empty(out)
    out.resolve().parent.mkdir(parents=True, exist_ok=True)
    with read_index(opened, watcher.warn) as index, scratch_folder(out.resolve().parent) as scratch:
        for number in replay or ():
            index.record(number, watcher.warn)
        standings = read_standings(index, watcher.warn, baseline=baseline)
        entrants = _entrants(opened, standings)
        if not entrants:
            raise InputError(f"{opened.folder} has no entrant yet.")
        notable = study(entrants, index, counted_in(opened), watcher)
        overview = dataclasses.replace(
            Overview.of(index, watcher.warn), result=standings.for_page(private=False)
        )
        marked = {row["name"] for row in standings.rows_for_marks()}
        readers = [entrant for entrant in entrants if entrant.name in marked]
        draft, folders = scratch / "report", _folder_names([entrant.name for entrant in readers])
        _write_site(draft / "site", index, overview, entrants, replay or notable)
        for done, entrant in enumerate(readers):
            watcher.on_progress(
                Progress(0, None, done / len(readers), f"Writing feedback for {entrant.name}")
            )
            own = dataclasses.replace(overview, result=standings)
            _write_folder(draft / "entrants" / folders[entrant.name], index, own, entrant)
        _write(draft / "marks.csv", "\ufeff" + _marks(standings, entrants, folders))
        (draft / "entrants").chmod(0o700)
        (draft / "marks.csv").chmod(0o600)
        out.mkdir(exist_ok=True)
        for part in list(draft.iterdir()):
            shutil.move(part, out)
    places = {name: out / "entrants" / folder for name, folder in folders.items()}
    return Report(out / "site", out / "marks.csv", places)


def _entrants(run: Run, standings: Standings) -> list[EntrantReport]:
    with open_roster(run, writing=False) as roster:
        receipts = roster.get_metadata(RECEIPTS)
        families = {member.bot.name: member.entrant for member in roster.members()}
        by_version = roster.receipts_by_version()
    found = []
    for bot in standings.bots:
        latest = receipts.get(families.get(bot.logged_as, ""), Receipt())
        graded = by_version.get(bot.logged_as, None if latest.student else Receipt())
        found.append(EntrantReport(bot.name, latest, graded, bot))
    for each in standings.broken:
        latest = receipts.get(each.name, Receipt())
        found.append(EntrantReport(each.name, latest, latest, problem=each))
    return found


def _folder_names(names: list[str]) -> dict[str, str]:
    """Return each entrant's folder name, which is their own if every file system allows it."""
    alike = Counter(name.casefold() for name in names)

    def fits(name: str) -> bool:
        is_plain = fit_for_windows(name) == name and not name.startswith((".", "-"))
        return is_plain and len(name.encode()) < 200 and alike[name.casefold()] == 1

    return {name: name if fits(name) else file_name(name) for name in names}


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8", newline="")  # A CSV has its own line ends.


def _record_as_shown(index: Index, counted: CountedMatches, number: int) -> Record:
    """Return a match whose bots have their display names, such as `ann` for `ann@2`."""
    record = index.record(number, lambda problem: None)
    return msgspec.structs.replace(record, bots=[*map(counted.display_name, record.bots)])


def _row_as_shown(row: queries.Listed, counted: CountedMatches) -> queries.Listed:
    name = counted.display_name
    troubles = [dataclasses.replace(each, bot=name(each.bot)) for each in row.troubles]
    bots, winners = [*map(name, row.bots)], [*map(name, row.winners)]
    return dataclasses.replace(row, bots=bots, winners=winners, troubles=troubles)


def _write_site(
    site: Path,
    index: Index,
    overview: Overview,
    entrants: list[EntrantReport],
    replays: Sequence[int],
) -> None:
    shutil.copytree(STATIC, site / "static")
    pages = {n: file_name(e.name) for e in entrants if e.bot for n in (e.name, e.bot.logged_as)}

    def page(path: str, template: str, **facts: object) -> None:
        links = FileLinks(path.count("/"), bots=pages, replays=replays)
        _write(site / path, render(template, links, overview=overview, **facts))

    page("index.html", "standings", history=History.of(index))
    wanted, counted = queries.MatchFilter(numbers=tuple(replays)), counted_in(index.run)
    rows = queries.listed(index, counted, wanted, 0, len(replays))
    page("matches.html", "chosen", rows=[_row_as_shown(row, counted) for row in rows])
    for entrant in (entrant for entrant in entrants if entrant.bot):
        stats = habits_for_page(entrant.stats, private=False) if entrant.stats else None
        # Its losses are listed in the entrant's own folder, which has their replays.
        page(
            f"bots/{pages[entrant.name]}.html",
            "bot",
            bot=entrant.bot,
            stats=stats,
            review=None,
            hides_losses=True,
        )
    for number in replays:
        view = match_data(_record_as_shown(index, counted, number), None, notes=False)
        page(f"matches/{number}.html", "match", views=[view], viewers=[None], reviews={})


def _write_folder(folder: Path, index: Index, overview: Overview, entrant: EntrantReport) -> None:
    run, logged = index.run, entrant.bot.logged_as if entrant.bot else entrant.name
    home, output = f"{run.copy_of(logged).resolve()}{os.sep}", run.output_of(logged)
    printed = output.read_text("utf-8", "replace") if entrant.bot and output.exists() else ""
    if printed:
        _write(folder / "output.txt", printed.replace(home, ""))
    stats = entrant.stats and habits_for_page(entrant.stats, private=True)
    if stats and entrant.stats:
        causes, faults = stats.faults_by_reason, entrant.stats.first_faults
        stats = replace(
            stats,
            faults_by_reason=[replace(f, reason=f.reason.replace(home, "")) for f in causes],
            first_faults=[replace(f, reason=f.reason.replace(home, "")) for f in faults],
        )
    facts: dict[str, object] = {"entrant": entrant, "bot": entrant.bot, "review": entrant.review}
    links = FileLinks(bots={}, replays=entrant.replays)
    retired = (getattr(entrant.bot, "retired_for", None) or "").replace(home, "")
    facts |= {"overview": overview, "has_output": bool(printed), "retired": retired}
    _write(folder / "index.html", render("entrant", links, alone=True, stats=stats, **facts))
    counted = counted_in(run)
    for number in entrant.replays:
        record = _record_as_shown(index, counted, number)
        seat = record.bots.index(entrant.name)
        views = [match_data(record, None, notes=entrant.name)]
        reviews = {seat: review_data(run, record, seat)}
        text = render("match", None, views=views, viewers=[None], reviews=reviews)
        _write(folder / "matches" / f"{number}.html", text)


def _marks(standings: Standings, entrants: list[EntrantReport], folders: dict[str, str]) -> str:
    rows, by_name = [], {entrant.name: entrant for entrant in entrants}
    for row in standings.rows_for_marks():
        entrant = by_name[row["name"]]
        receipt = entrant.receipt
        who = {"name": entrant.name, "student": receipt.student, "number": receipt.number}
        graded = entrant.graded or Receipt()
        more = {"late": entrant.graded and graded.late, "files": "; ".join(graded.files)}
        more |= {"done": "; ".join(graded.done), "folder": folders[entrant.name]}
        if entrant.bot and receipt.problem:
            refused = ", ".join([*receipt.files, *(["late"] if receipt.late else [])])
            row["note"] = (
                f"{row['note']} The marks are for an earlier submission, since the latest "
                f"({refused or 'given by name'}) fails: {brief(receipt.problem)}"
            ).strip()
        rows.append(who | row | more)
    return as_csv(list(rows[0]) if rows else ["name"], rows)
