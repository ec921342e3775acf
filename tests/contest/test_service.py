"""What needs no server."""

import contextlib

import pytest
from contesting import GOOD, Contest, configure
from driver import read_log

from arena.contest.config import ConfigWatcher
from arena.contest.excerpts import lines_of
from arena.contest.ladder.maintenance import sync_house_bots
from arena.contest.ladder.quotas import NOTE_BYTES, NoteQuota
from arena.contest.ladder.scheduler import ContestScheduler
from arena.contest.service import RefusedError, open_service
from arena.errors import InputError
from arena.runner.scheduler import SessionContext, SessionOptions
from arena.store.manifest import Limits
from arena.store.run import open_run
from arena.store.schema import PlayedSet, Summary, read_summary
from arena.store.writer import LogWriter
from arena.worker.messages import Usage


@pytest.mark.parametrize(
    "saved",
    [
        'Zoë\n"B, C"\n'.encode(),
        "\ufeffE-mail;Team\r\na@x;Zoë\r\nb@x;B, C\r\nc@x;Zoë\r\n;\r\n".encode(),
        "Name\tGroup\nAnn\tZoë\nBo\tB, C\n".encode("utf-16"),
        'name\r\nZoë\r\n"B, C"\r\n'.encode("cp1252"),
    ],
)
def test_teams_are_invited_from_a_csv_as_it_was_saved_and_only_once(arena, saved):
    Contest(arena)
    (arena.folder / "teams.csv").write_bytes(saved)
    tokens = arena.json("contest", "invite", "teams.csv")["tokens"]
    assert list(tokens) == ["Zoë", "B, C"]
    assert list(arena.json("contest", "invite", "--csv", "teams.csv", "d")["tokens"]) == ["d"]
    assert tokens["Zoë"].encode() not in (arena.folder / "contest/contest.sqlite").read_bytes()
    assert "taken" in arena.refuses("contest", "invite", "e", "Greedy")
    assert {row["name"] for row in arena.json("contest", "show")["bots"]} == {"Zoë", "B, C", "d"}


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("titel = 'x'", "Did you mean 'title'"),
        ("closes = 'Friday'", "closes must be a time"),
        ("join_address = 5", "join_address"),
    ],
)
def test_a_mistake_in_the_settings_is_named(arena, line, said):
    Contest(arena)
    with (arena.folder / "contest/contest.toml").open("a") as file:
        file.write(line)
    with pytest.raises(InputError, match=said):
        ConfigWatcher(open_run(arena.folder / "contest"), pytest.fail)


def test_a_team_has_at_most_three_submissions_waiting(arena):
    Contest(arena, "ann")
    with open_service(arena.folder / "contest", pytest.fail) as service:
        for _ in range(3):
            service.submit("ann", "bot.py", GOOD.encode())
        with pytest.raises(RefusedError, match="3 of your submissions are waiting"):
            service.submit("ann", "bot.py", b"")


def blocks_until_rest(folder, wins):
    """The line-ups that a contest asks for, where `wins` says who takes each match."""
    with contextlib.ExitStack() as cleanup:
        log = cleanup.enter_context(contextlib.closing(LogWriter(open_run(folder), pytest.fail)))
        played = []
        schedule = ContestScheduler(
            SessionContext(log.index, print, cleanup, lambda: len(played)), SessionOptions(Limits())
        )
        while block := schedule.next_block(100, False):
            names = [bot.name for bot in block.lineup]
            for number, size in block.sets:
                matches = [summary(number, names, names.index(wins(names, n))) for n in range(size)]
                schedule.accept(PlayedSet(number, [], matches))
                played += [names] * size
        return played


def summary(number, names, winner):
    return Summary(1, number, number, 2, "", {}, names, [0, 0], [winner], [], [], [], [])


def test_the_new_play_first_and_play_stops_once_the_order_is_settled_or_at_its_bounds(arena):
    Contest(
        arena,
        house='["a=random", "b=greedy", "c=expert"]',
        provisional_matches=40,
        most_matches=400,
    )
    with open_service(folder := arena.folder / "contest", pytest.fail) as service:
        sync_house_bots(service)
    clear = blocks_until_rest(folder, lambda names, n: max(names))
    assert {name for names in clear[:4] for name in names} == {"a", "b", "c"}
    assert 60 <= len(clear) < 200
    assert 400 <= len(blocks_until_rest(folder, lambda names, n: names[n])) <= 3 * 400
    configure(arena, log_mib_per_day=2)
    today = (folder / "growth.json").read_text()
    for grown, most in ((1, 3 * 40), (2, 0)):
        (folder / "growth.json").write_text(today.replace(": 0", f": {-grown << 20}"))
        assert most // 2 <= len(blocks_until_rest(folder, lambda names, n: names[n])) <= most


def test_a_newcomer_whose_first_block_is_held_up_gets_a_second_and_no_third(arena):
    house = '["a=random", "b=greedy", "c=expert"]'
    Contest(arena, house=house, provisional_matches=1000, most_matches=1000)
    with contextlib.ExitStack() as cleanup:
        service = cleanup.enter_context(open_service(arena.folder / "contest", pytest.fail))
        sync_house_bots(service)
        log = cleanup.enter_context(contextlib.closing(LogWriter(service.run, pytest.fail)))
        now = [0.0]
        schedule = ContestScheduler(
            SessionContext(log.index, print, cleanup, lambda: now[0], thinkers=40),
            SessionOptions(Limits()),
        )

        def blocks():
            now[0] += 1
            schedule.take_orders()
            given = iter(lambda: schedule.next_block(100, False), None)
            return [{bot.name for bot in block.lineup} for block in given]

        first, second = blocks()
        assert blocks() == []
        (slow,) = first & second
        schedule.on_usage(slow, Usage(10, 9.0, 9.0))
        assert (blocks(), blocks()) == ([first ^ second], [])


def test_notes_past_their_quota_are_dropped_and_a_rivals_are_kept(arena):
    for name, text in (("loud", "x" * 500), ("quiet", "q")):
        arena.bot(
            f"{name}.py", f"view.note('{text}'); view.count('n'); return view.legal_actions[0]"
        )
    arena("host", "loud.py", "quiet.py", "--single-round", "--matches", 2, "--out", "run")
    line, match = next(lines_of(open_run(arena.folder / "run"), None))
    quota, each = (
        NoteQuota(),
        sum(len(n["text"]) for n in read_log(arena.folder / "run")[0]["notes"]),
    )
    kept = [
        quota.within(PlayedSet(1, [line], [match])).lines[0] for _ in range(2 * NOTE_BYTES // each)
    ]
    assert kept[0] == line
    assert {note.text for note in read_summary(kept[-1]).notes} == {"q"}
    assert [bool(own) for own in read_summary(kept[-1]).counters] == [
        name == "quiet" for name in match.bots
    ]


def test_a_sign_up_past_the_limit_on_teams_is_refused_with_that_limit(arena, sandbox):
    contest = Contest(arena, "ann", teams=2, signup_code='"sesame"', house="[]").serve()
    answers = [contest.ask("/sign-up", body={"code": "sesame", "name": n}) for n in ("bob", "cy")]
    assert answers[0].status == 200
    assert 400 <= answers[1].status < 500 and "limited to 2 teams" in answers[1].text
