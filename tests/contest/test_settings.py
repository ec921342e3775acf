"""contest.toml, as it is edited under a running server."""

import os
import resource
from concurrent.futures import ThreadPoolExecutor

import pytest
from contesting import configure

from arena.contest.config import ConfigWatcher
from arena.contest.service import create_contest


@pytest.fixture
def run(arena, sandbox):
    return create_contest(arena.folder / "contest", {}, None)


@pytest.mark.parametrize("single_round", [False, True])
def test_limits_that_are_left_out_are_those_that_init_wrote(arena, sandbox, single_round):
    run = create_contest(arena.folder / "contest", {"single_round": single_round}, None)
    live = ConfigWatcher(run, pytest.fail)
    written = live().limits
    assert written.provisional_matches == (1000 if single_round else 200)
    (run.folder / "contest.toml").write_text('title = "Cup"')
    assert (live().title, live().limits) == ("Cup", written)


def test_every_thread_sees_a_saved_change_at_once(arena, run):
    live = ConfigWatcher(run, pytest.fail)
    with ThreadPoolExecutor(4) as pool:
        for title in ("x" * length for length in range(1, 40)):
            configure(arena, title=f'"{title}"')
            assert set(pool.map(lambda _: live().title, range(4))) == {title}


def test_a_closed_contest_stays_closed_while_its_file_is_saved_or_wrong(arena, run):
    configure(arena, closes="2020-01-01")
    live, path = ConfigWatcher(run, (said := []).append), run.folder / "contest.toml"
    text = path.read_text()
    path.write_text("")
    assert live().is_past_closing
    path.unlink()
    assert live().is_past_closing and not said
    path.write_text(text + "titel = 1")
    assert live().is_past_closing and live().is_past_closing
    assert len(said) == 1 and "titel" in said[0]
    path.write_text(text.replace("2020", "2999"))
    assert not live().is_past_closing


def test_a_change_counts_although_the_files_time_and_size_are_as_they_were(arena, run):
    live, path = ConfigWatcher(run, pytest.fail), run.folder / "contest.toml"
    before = path.stat()
    configure(arena, title='"Our contest"')
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size
    assert live().title == "Our contest"


def test_a_read_that_fails_is_reported_once_and_tried_again(arena, run):
    live = ConfigWatcher(run, (said := []).append)
    configure(arena, title='"Renamed"')
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        titles = [live().title, live().title]
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert titles == ["UNO contest"] * 2
    assert len(said) == 1 and "Too many open files" in said[0]
    assert live().title == "Renamed"


@pytest.mark.parametrize("spoilt", ["titel = 1", "[limits", "", None])
def test_a_new_reader_has_the_last_good_settings(arena, run, spoilt):
    configure(arena, provisional_matches=7)
    ConfigWatcher(run, pytest.fail)
    path = run.folder / "contest.toml"
    path.unlink() if spoilt is None else path.write_text(spoilt)
    assert ConfigWatcher(run, (said := []).append)().limits.provisional_matches == 7
    assert len(said) == bool(spoilt)


def test_a_reader_takes_up_good_settings_that_only_another_saw(arena, run):
    slow, quick = ConfigWatcher(run, lambda problem: None), ConfigWatcher(run, lambda problem: None)
    configure(arena, title='"Second"')
    quick()
    configure(arena, title="[1]")
    assert slow().title == quick().title == "Second"
