import os
import signal
import subprocess

import pytest
from driver import ARENA, read_log

from arena.results.failures import Failure
from arena.text.reasons import brief, with_output
from arena.text.reasons import cause as cause_of
from uno_engine import Round, Rules


def with_closed_pipe(arena, *arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*ARENA, *map(str, arguments)]
    with open(writing) as pipe:  # noqa: PTH123
        return subprocess.Popen(
            command, cwd=arena.folder, stdout=pipe, stderr=subprocess.PIPE, text=True
        )


@pytest.mark.parametrize("form", [(), ("--json",)])
def test_a_closed_pipe_changes_neither_the_status_nor_the_last_messages(arena, form):
    host = ("host", "random", "greedy", "--single-round", "--tables", 8, "--out", "run", *form)
    running = with_closed_pipe(arena, *host, "--matches", 10**6)
    arena.wait_for_matches("run")
    running.send_signal(signal.SIGINT)
    assert (running.communicate()[1].endswith("arena resume run\n"), running.returncode) == (
        True,
        130,
    )
    for command in (("replay", "run"), ("stats", "run", *form), ("--help",)):
        running = with_closed_pipe(arena, *command)
        assert (running.communicate()[1], running.returncode) == ("", 0)


@pytest.mark.parametrize(
    "flag",
    [
        "--elo1=1e-300",
        "--elo1=nan",
        *(
            f"--{name}={'9' * 23}"
            for name in ("thinkers", "processes", "jobs", "tables", "matches", "players")
        ),
    ],
)
def test_an_extreme_number_is_refused_by_name(arena, flag):
    assert flag[2:6] in arena.refuses("compare", "random", "greedy", flag)


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        (
            'Traceback (most recent call last):\n  File "a.py"\n    f()\nKeyError: a\n  b\nc',
            "KeyError: a b c",
        ),
        (
            'Exception in thread "main" x.Wrapped\nCaused by: x.Root: why\n'
            + "\tat A.c\n" * 900
            + "\t... 1 more",
            "Caused by: x.Root: why",
        ),
        (
            "/bot.js:1\nTypeError: no hand\n    at choose (bot.js:1)\n\nNode.js v20",
            "TypeError: no hand",
        ),
        ("panic: no hand\n\ngoroutine 1 [running]:\nmain.main()", "panic: no hand"),
        ("loading\nout of cheese", "out of cheese"),
    ],
    ids=["python", "java", "node", "go", "other"],
)
def test_a_crash_keeps_its_cause_on_one_line_and_none_of_it_is_public(output, cause):
    reason = with_output("it exited", output)
    assert (brief(reason), Failure.of_fault("crash", reason).line(private=True)) == (
        f"it exited. The end of its output: {cause}",
        "it exited",
    )


def test_faults_that_differ_only_in_a_card_or_a_time_have_one_cause():
    assert cause_of("error", "KeyError: W4") == cause_of("error", "KeyError: R6") == "KeyError: …"
    place = f'{"Some advice. " * 12}It was at: File "my.py", line 4, in choose'
    assert cause_of("timeout", f"took 1.531 s. {place}") == f"took … s. {place}"


def test_a_view_is_right_after_a_play_out():
    for seed in range(30):
        r = Round.deal(Rules.preset("party"), 3, seed)
        r.play_out(seed)
        view = r.view(1)
        assert (view.discards, view.known_cards, view.penalty) == (r.discards, r.hands, 0)
        assert view.sample_round().stock == r.stock


def test_a_forfeit_while_ahead_is_not_a_loss_by_points(arena):
    body = """
        def choose(self, view):
            return None if view.scores[view.seat] > min(view.scores) else super().choose(view)
        """
    arena(
        "host",
        arena.greedy("my.py", body=body),
        "random",
        "--matches",
        1,
        "--seed",
        1,
        "--out",
        "run",
    )
    (match,) = read_log(arena.folder / "run")
    assert match["scores"][match["forfeits"][0]] == max(match["scores"]) > 0
    assert "my by forfeit: arena replay" in arena("stats", "run").stdout
    assert arena.json("stats", "run")["bots"][0]["worst_losses"][0]["margin"] == 0
