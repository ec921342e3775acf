import json
import os
import shutil
import socket

import psutil
import pytest
from driver import BOTS, NO_FAULTS, faults_in, wait_for

from arena.errors import InputError
from arena.launch.sandbox import check_sandbox

GAME = ("--single-round", "--move-time", "20s", "--tables", 1, "--out", "run")


@pytest.fixture
def sandbox():
    try:
        check_sandbox()
    except InputError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def what_works(arena, *flags):
    """For each of the prober's two processes, the attempts that succeeded."""
    shutil.copy(BOTS / "prober.py", arena.folder)
    (arena.folder / "home").mkdir()
    environment = {"TEACHERS_SECRET": "1", "HOME": str(arena.folder / "home"), "PLACES": ""}
    with socket.create_server(("127.0.0.1", 0)) as listener:
        params = [f"prober.folder={arena.folder}", f"prober.port={listener.getsockname()[1]}"]
        bots = ("prober.py", arena.bot("rival.py"), "--param", params[0], "--param", params[1])
        result = arena("host", *bots, *GAME, "--matches", 2, "--json", *flags, **environment).json
    assert [bot["faults"] for bot in result["bots"]] == [NO_FAULTS] * 2
    printed = (arena.folder / "run/output/prober.log").read_text().splitlines()
    return [{name for name, worked in json.loads(line).items() if worked} for line in printed]


def test_without_the_sandbox_every_attempt_works(arena):
    first, second = what_works(arena)
    assert (len(second), second - first) == (12, {"note", "lock"})


def test_in_the_sandbox_only_a_small_scratch_file_does(arena, sandbox):
    assert what_works(arena, "--sandbox") == [{"scratch"}] * 2


@pytest.mark.parametrize("hog", ["heap", "shared"])
def test_going_over_the_memory_limit_is_a_crash(arena, sandbox, hog):
    bots = (BOTS / "prober.py", "greedy", "--param", f"prober.hog={hog}")
    ended = arena("host", *bots, *GAME, "--matches", 1, "--sandbox", "--memory-limit", "200M")
    assert ended.stderr.count("Run it again, OUTSIDE the sandbox, with: arena debug") == 1
    reasons = [fault["reason"] for fault in faults_in(arena.folder / "run")]
    assert len(reasons) == 3
    assert all("over 200 MiB" in reason for reason in reasons)


def test_a_killed_arena_leaves_no_sandbox_behind(arena, sandbox):
    running = arena.start("host", "random", "greedy", *GAME, "--matches", 10**6, "--sandbox")
    arena.wait_for_matches("run")
    family = psutil.Process(running.process.pid).children(recursive=True)
    running.process.kill()
    wait_for(lambda: all(not p.is_running() or p.status() == "zombie" for p in family))
    assert len(family) >= 12


def test_without_bubblewrap_it_refuses_and_says_how_to_get_it(arena):
    ended = arena("host", "random", "greedy", "--sandbox", status=2, PATH=str(arena.folder))
    assert "apt install bubblewrap" in ended.stderr
    broken = arena.write("bwrap", "#!/bin/sh\necho no namespaces >&2; exit 1\n")
    broken.chmod(0o755)
    ended = arena("host", "random", "greedy", "--sandbox", status=2, PATH=str(arena.folder))
    assert "cannot start bubblewrap here: no namespaces" in ended.stderr
    assert not (arena.folder / "runs").exists()
