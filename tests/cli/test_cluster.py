"""A real Dask scheduler and workers, on loopback, each in a folder of its own."""

import asyncio
import shutil
import sys
from pathlib import Path

import psutil
import pytest
from contesting import GOOD, Contest
from driver import BRIEF_PROOF, NO_FAULTS, PATIENCE, SHORT_ROUNDS, Arena, games, wait_for

import arena as package
from arena.contest.service import open_service
from arena.runner.settings import read_game
from arena.store.manifest import Limits
from arena.worker.messages import Setup

GAME = ("my.py", "greedy", "--single-round", "--seed", 9, "--matches", 400, "--no-duplicate")
DASK = (sys.executable, "-P", "-m", "dask")
LOCAL = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@pytest.fixture
def address(arena):
    scheduler = arena.spawn(*DASK, "scheduler", *LOCAL, "--port", 0)
    return scheduler.expect(r"Scheduler at: +(\S+)")[1]


@pytest.fixture
def machines(tmp_path_factory):
    with Arena(tmp_path_factory.mktemp("one")) as one, Arena(tmp_path_factory.mktemp("two")) as two:
        yield one, two


def start_worker(machine, address, name, **environment):
    options = ("--name", name, "--nthreads", 1, "--no-nanny", "--local-directory", machine.folder)
    return machine.spawn(*DASK, "worker", address, *LOCAL, *options, **environment)


def test_workers_join_and_die_and_each_match_counts_once(arena, machines, address):
    arena.write("helper.py", "PLACE = 0")
    arena.bot("my.py", "return view.legal_actions[helper.PLACE]", "import helper; print(__file__)")
    local = arena.start("host", *GAME, "--out", "local")
    doomed = start_worker(machines[0], address, "doomed")
    running = arena.start("host", *GAME, "--cluster", address, "--out", "far", "--json")
    arena.wait_for_matches("far")
    family = psutil.Process(doomed.process.pid).children(recursive=True)
    doomed.process.kill()
    latecomer = start_worker(machines[1], address, "latecomer")
    assert running.finish().json["matches"] == 400
    local.finish()
    assert games(arena.folder / "far") == games(arena.folder / "local")
    printed = (arena.folder / "far/output/my.log").read_text()
    assert all(str(machine.folder) in printed for machine in machines)
    assert len(family) >= 5
    wait_for(lambda: all(not p.is_running() or p.status() == "zombie" for p in family))
    assert psutil.Process(latecomer.process.pid).children() == []

    other = machines[0].folder / "other"
    shutil.copytree(Path(package.__file__).parent, other / "arena")
    with (other / "arena/__init__.py").open("a") as file:
        file.write('__version__ = "0.0.1"\n')
    start_worker(machines[0], address, "stale", PYTHONPATH=str(other)).expect("Registered to")
    assert "worker stale has uno-arena 0.0.1" in arena.refuses("host", *GAME, "--cluster", address)


def test_a_contests_ladder_plays_on_the_cluster_and_outlives_a_worker(
    arena, machines, address, sandbox
):
    doomed = start_worker(machines[0], address, "doomed")
    contest = Contest(arena, "ann", "bob").serve("--cluster", address)
    contest.submit("ann")
    contest.rated("ann")
    doomed.process.kill()
    contest.submit("bob", f"{GOOD}# bob")
    contest.server.expect("No worker is at")
    assert contest.rows()["bob"]["matches"] == 0
    start_worker(machines[1], address, "latecomer")
    assert contest.rated("bob")["faults"] == NO_FAULTS
    contest.server.process.terminate()
    contest.server.finish()
    assert "agrees with all" in arena("verify", "contest").stdout


def test_a_final_outlives_a_worker_and_gives_the_places_that_it_gives_here(
    arena, machines, address, sandbox
):
    Contest(arena, "ann", "bob", "cy")
    with open_service(arena.folder / "contest", pytest.fail) as service:
        for team in service.db.teams():
            service.submit(team, "bot.py", f"{GOOD}# {team}".encode())
    shutil.copytree(arena.folder / "contest", arena.folder / "here")
    final = ("contest", "final", "--matches", 400, "--json")
    doomed = start_worker(machines[0], address, "doomed")
    running = arena.start(*final, "--cluster", address)
    arena.wait_for_matches("contest/final")
    doomed.process.kill()
    start_worker(machines[1], address, "latecomer")
    assert running.finish().json["stages"] == arena(*final, "--dir", "here").json["stages"]
    assert games(arena.folder / "contest/final") == games(arena.folder / "here/final")


def test_a_worker_with_other_code_that_joins_late_ends_the_run_by_name(arena, machines, address):
    """It has none of our modules, so it cannot even load the task that would refuse it."""
    running = arena.start("host", "random", "greedy", "--single-round", "--cluster", address)
    running.expect("No worker is at")
    machines[0].write("old/arena/__init__.py", '__version__ = "0.1.0"')
    start_worker(machines[0], address, "late", PYTHONPATH=str(machines[0].folder / "old"))
    expected = f"worker late has uno-arena 0.1.0, and this run needs {package.__version__}."
    assert expected in running.finish(status=2).stderr


def test_with_no_worker_left_the_run_says_so_and_keeps_to_its_time(arena, machines, address):
    host = ("host", "random", "greedy", "--single-round", "--cluster", address)
    assert "has had no worker for 1 s" in arena(*host, "--join-time", "1s", status=1).stderr
    doomed = start_worker(machines[0], address, "doomed")
    doomed.expect("Registered to")
    running = arena.start(*host, "--duration", "15s", "--out", "run", "--json")
    arena.wait_for_matches("run")
    doomed.process.kill()
    assert running.finish().json["matches"] > 0
    assert f"No worker is at {address}" in running.stderr


def test_tuning_on_a_cluster_finds_what_it_finds_here(arena, machines, address):
    start_worker(machines[0], address, "only")
    idle = "return view.legal_actions[-1] if view.rng.random() < self.whim else best(self, view)"
    body = f"def setup(self, whim=0.5): self.whim = whim\ndef choose(self, view): {idle}"
    bot = arena.greedy("my.py", "best = Greedy.choose", body)
    tune = ("tune", bot, "--range", "whim=0:1", *BRIEF_PROOF, "--matches", 240, "--seed", 1)
    tune += SHORT_ROUNDS
    here, far = arena.json(*tune), arena.json(*tune, "--cluster", address)
    assert (far["params"], far["verdict"]) == (here["params"], "better")


def test_a_run_ends_even_just_as_the_scheduler_says_how_many_workers_it_has(
    address, tmp_path, monkeypatch
):
    from distributed import Client  # Here, so that the other workers need not load Dask.

    from arena.dispatch.cluster import ClusterWorker

    ask = Client.nthreads

    async def end_as_it_answers():
        answered = asyncio.Event()

        async def nthreads(client):
            answer = await ask(client)
            answered.set()
            return answer

        monkeypatch.setattr(Client, "nthreads", nthreads)
        worker = ClusterWorker(Setup(read_game({}, 2), Limits(), tmp_path, (0,), 1), address)
        await worker.start(lambda report: None)
        answered.clear()  # Starting asks once too.
        await answered.wait()
        answered.clear()
        async with asyncio.timeout(PATIENCE):
            await worker.stop(gently=True)
        return answered.is_set()

    assert not asyncio.run(end_as_it_answers())


def test_a_bot_that_waits_is_played_on_this_machine(arena, machines, address):
    choose = "view.note(__file__)\nreturn view.legal_actions[0]"
    arena.bot("my.py", choose)
    start_worker(machines[0], address, "far")
    flags = ("--param", "my.concurrency=3", "--cluster", address, "--out", "run")
    arena("host", "my.py", "greedy", "--single-round", "--matches", 10, *flags)
    played = games(arena.folder / "run")
    assert len(played) == 10
    assert {n["text"] for line in played for n in line["notes"]} == {str(arena.folder / "my.py")}
