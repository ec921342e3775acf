"""What the organiser's commands do to a final that has ended, which release 0.2 stored."""

import csv
import shutil
import zipfile
from pathlib import Path

import pytest
from driver import read_log, write_log

from arena.contest.final.plan import PlannedStage
from arena.contest.final.status import final_lock, status_of
from arena.contest.final.stored import RacePlan, final_of, final_standings, write_plan
from arena.contest.ladder.maintenance import sync_house_bots
from arena.contest.service import open_service
from arena.store.index import read_index
from arena.store.run import open_run

RELEASED = Path(__file__).parents[1] / "released"


@pytest.fixture
def service(arena):
    shutil.copytree(RELEASED / "contest_3", arena.folder / "contest")
    with open_service(arena.folder / "contest", pytest.fail) as service:
        yield service


def result_of(run):
    with read_index(run, pytest.fail) as index:
        return final_standings(index, pytest.fail)


def places(run):
    return [(bot.rank, bot.name) for bot in result_of(run).bots]


def test_disqualifying_a_version_takes_its_team_out_and_undoing_it_restores_the_download(
    arena, service
):
    final = final_of(service.run)
    assert arena("contest", "disqualify", "bob@1").stdout.startswith("bob is disqualified")
    assert places(final)[-1] == (None, "bob") and not (final.folder / "public.zip").exists()
    reopened, stopped = status_of(service.run, final).describe()
    assert reopened == "The final was reopened because bob was disqualified."
    assert stopped.startswith("Play has stopped.")

    write_plan(final, RacePlan([PlannedStage(3, 1), PlannedStage(2, 1)]))  # A hurried re-run.
    assert service.disqualify("bob@1", undo=True) == "bob"
    assert status_of(service.run, final).why_reopened == "bob was let back in"
    zipfile.ZipFile(final.folder / "public.zip").extractall(arena.folder / "got")
    assert places(open_run(arena.folder / "got")) == [(1, "bob"), (2, "cy"), (3, "ann")]
    assert result_of(open_run(arena.folder / "got")).stages[-1].teams[0].matches == 20


def test_the_download_is_made_again_if_a_disqualification_needs_no_more_play(arena, service):
    service.disqualify("ann")
    zipfile.ZipFile(final_of(service.run).folder / "public.zip").extractall(arena.folder / "got")
    assert places(open_run(arena.folder / "got")) == [(1, "bob"), (2, "cy"), (None, "ann")]


def test_a_report_marks_by_the_places_in_the_final_and_leaves_out_house_bots(arena, service):
    settings = service.run.folder / "contest.toml"
    settings.write_text(settings.read_text().replace("house = []", 'house = ["expert"]'))
    sync_house_bots(service)
    arena("report", "contest", "--out", "report")
    with (arena.folder / "report/marks.csv").open(encoding="utf-8-sig") as file:
        marks = [(row["rank"], row["name"]) for row in csv.DictReader(file)]
    assert marks == [("1", "bob"), ("2", "cy"), ("3", "ann")]
    folders = arena.folder / "report/entrants"
    assert sorted(path.name for path in folders.iterdir()) == ["ann", "bob", "cy"]
    page = (folders / "cy/index.html").read_text("utf-8")
    assert "finished in place 2 of 3 in the final" in page and "which decides no place" in page


def test_a_team_has_no_place_before_it_has_played_and_no_match_is_shown_early(service):
    final = final_of(service.run)
    log = read_log(final.folder)
    write_log(final.folder, [])
    assert {rank for rank, _ in places(final)} == {None}
    write_log(final.folder, log[:2])
    assert {name for rank, name in places(final) if rank} == set(log[0]["bots"])
    assert not result_of(final).shows_match(1)
    write_log(final.folder, log[:8])
    assert [n for n in range(-1, 10) if result_of(final).shows_match(n)] == [1, 2, 3, 4, 5, 6]


def test_only_one_command_plays_a_final_at_a_time(arena, service):
    with final_lock(service.run):
        assert "already being played" in arena("contest", "final", status=1).stderr
