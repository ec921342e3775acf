"""The Python API, as a script, pytest, threads and a notebook use it."""

import ast
import asyncio
import importlib
import inspect
import json
import pickle
import pkgutil
import pydoc
import signal
import socket
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from driver import ROOT, games, read_log
from warm import start_server

import arena as api
from sample_bots.greedy import Greedy
from uno_sdk import Rules, View

QUICK = {"single_round": True, "no_duplicate": True, "seed": 1}
QUICK_FLAGS = ("--single-round", "--no-duplicate", "--seed", 1)


@pytest.fixture(autouse=True)
def in_an_empty_folder(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    start_server()  # It stays, and is no child of a run.
    before = set(psutil.Process().children(recursive=True))
    yield
    assert set(psutil.Process().children(recursive=True)) <= before


def test_a_result_is_what_the_command_line_prints(arena):
    params = {"expert": {"wild": -2.0}}
    result = api.host(["expert", "greedy"], matches=20, params=params, move_time=5, **QUICK)
    flags = ("--matches", 20, "--param", "expert.wild=-2", *QUICK_FLAGS)
    printed = arena.json("host", "expert", "greedy", *flags, "--out", "cli")
    assert result.to_dict() == printed | {"run": "runs/0001"}
    assert games(result.run) == games(arena.folder / "cli")
    assert (result.bots[0].name, result.bots[0].win_rate) == (
        "expert",
        printed["bots"][0]["win_rate"],
    )
    assert result.summary in arena("resume", "cli").stdout
    assert (
        api.open_run("cli").result().bots == result.bots == pickle.loads(pickle.dumps(result)).bots
    )


def test_decisions_are_the_views_that_the_bot_had(arena):
    body = """
        def choose(self, view):
            print(json.dumps([repr(view), repr(view.events), view.scores]))
            return super().choose(view)
        """
    bot = arena.greedy("my.py", "import json", body)
    run = api.host([bot, "random"], matches=1, rules=Rules.preset("party", target=150), seed=2).run
    seen = [json.loads(line) for line in (run / "output/my.log").open()]
    decisions = list(api.open_run(run).decisions(bot="my"))
    assert (
        [[repr(d.view), repr(d.view.events), list(d.view.scores)] for d in decisions] == seen != []
    )
    assert all(isinstance(d.view, View) and Greedy().choose(d.view) == d.action for d in decisions)
    last = decisions[-1]
    assert f"In the log: {last.action}" in arena("debug", run, last.match, last.number).stdout
    with pytest.raises(api.InputError, match="Did you mean 'random'"):
        api.open_run(run).decisions(bot="randon")


def test_two_threads_play_at_once():
    with ThreadPoolExecutor(2) as pool:
        jobs = [pool.submit(api.compare, "greedy", "random", elo1=80, **QUICK) for _ in range(2)]
        one, other = (job.result() for job in jobs)
    assert (one.verdict, games(one.run)) == ("better", games(other.run))
    assert one.run != other.run


def test_under_a_running_loop_results_show_as_tables_and_names_stay_text(arena):
    async def cell():
        return api.tournament(["<b>=greedy", "random"], matches=4, **QUICK), api.check("greedy")

    standings, checks = asyncio.run(cell())
    assert "<table>" in standings._repr_html_() and "&lt;b&gt;" in standings._repr_html_()
    assert "<b>" in str(standings) and "<b>" not in api.open_run(standings.run)._repr_html_()
    assert checks.ok and '<td style="text-align:left">fine</td>' in checks._repr_html_()


def test_tune_and_review(arena):
    body = """
        def setup(self, idle=True): self.idle = idle
        def choose(self, view): return view.legal_actions[-1] if self.idle else super().choose(view)
        """
    game = {"rule": {"max_turns": 60}, **QUICK}
    tuned = api.tune(
        arena.greedy("my.py", body=body), range={"idle": (False, True)}, matches=240, **game
    )
    assert (tuned.params, tuned.verdict) == ({"idle": False}, "better")
    assert ("nearly always won" in str(tuned)) == (tuned.last_win_rate > 0.9)
    found = api.review(tuned.proof.run, bot="my (before)")
    assert found.to_dict() == arena.json("review", tuned.proof.run, "--bot", "my (before)")
    assert found.bots[0].habits[0].choice.chose == "draw"
    assert [seat.seat for seat in api.review(tuned.run, 1).bots] == [0, 1]


def test_a_ladder_with_a_remote_bot(arena):
    ladder = api.Ladder("league")
    token = ladder.add(["greedy", "remote:far"], **QUICK).bots[1].token
    guests = []

    class Inviting(api.Watcher):
        def on_invitation(self, invitation):
            guests.append(arena.start("join", "random", invitation.address, "--token", token))

    assert ladder.run(matches=6, watcher=Inviting()).matches == 6
    guests[0].finish()
    ladder.retire("far")
    assert [bot.rank for bot in ladder.standings().bots] == [1, None]
    assert ladder.standings().to_dict() == arena.json("ladder", "show", "--dir", "league")


def test_a_watcher_hears_progress_and_can_stop_the_run_which_then_resumes():
    class Impatient(api.Watcher):
        def on_progress(self, progress):
            if progress.matches:
                self.stop()

    stopped = api.host(["random", "greedy"], matches=400, tables=2, watcher=Impatient(), **QUICK)
    assert stopped.interrupted and 0 < stopped.matches == len(read_log(stopped.run)) < 400
    assert api.resume(stopped.run).matches == 400


def test_errors_are_the_documented_ones(arena):
    for keywords in ({"matches": 0}, {"matches": 1.5}, {"move_time": "soon"}, {"rule": {"x": 1}}):
        with pytest.raises(api.InputError):
            api.host(["random", "greedy"], **keywords)
    with pytest.raises(api.InputError, match=r"Save it as a \.py file"):
        api.host([Greedy, "greedy"])
    with pytest.raises(api.InputError, match="unknown parameter 'x'"):
        api.host(["random", "greedy"], params={"greedy": {"x": 1}})
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(api.InputError, match="in use"),
    ):
        api.host(["random", "remote:a"], listen=f"127.0.0.1:{taken.getsockname()[1]}")
    with pytest.raises(TypeError, match="Did you mean 'matches'"):
        api.host(["random", "greedy"], matchs=3)
    assert not (arena.folder / "runs").exists()
    with pytest.raises(api.RetirementError, match="bad was retired") as raised:
        api.compare(arena.bot("bad.py", "1 / 0"), "greedy", **QUICK)
    assert (raised.value.result.verdict, raised.value.result.retired[0].name) == (
        "undecided",
        "bad",
    )


def test_it_leaves_its_callers_process_as_it_was_and_is_quick_to_import(arena):
    printed = arena.python(
        """
        import ctypes, gc, logging, os, resource, signal, sys, threading, warnings
        def state():
            return (
                dict(os.environ), os.getcwd(), gc.get_freeze_count(), gc.get_threshold(),
                [signal.getsignal(n) for n in signal.valid_signals()], sys.getswitchinterval(),
                resource.getrlimit(resource.RLIMIT_NOFILE), ctypes.CDLL(None).prctl(3, 0, 0, 0, 0),
                threading.active_count(), len(os.listdir("/dev/fd")), sys.stdout, sys.path[:],
                logging.root.handlers[:],
            )
        before, loaded = state(), set(sys.modules)
        import arena
        print(*{m.split(".")[0] for m in sys.modules.keys() - loaded} - sys.stdlib_module_names)
        arena.host(["random", "greedy"], matches=2, listen="127.0.0.1:0")
        print(state() == before, "grpc" in sys.modules)
        """
    )
    assert printed == "arena\nTrue False\n"
    assert arena.survivors() == []


def test_keyboard_interrupt_stops_cleanly_and_says_how_to_resume(arena):
    code = """
        import arena, signal
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            arena.host(["random", "greedy"], matches=10**7, single_round=True, tables=8, out="run")
        except KeyboardInterrupt as interrupt:
            import psutil
            print(interrupt.__notes__, psutil.Process().children())
        """
    running = arena.spawn(sys.executable, arena.write("script.py", code))
    arena.wait_for_matches("run")
    running.process.send_signal(signal.SIGINT)
    assert running.finish().stdout == "['Carry on with: arena resume run'] []\n"
    assert arena.survivors() == []
    arena("verify", "run")


def test_every_public_name_is_there_and_documented():
    page = (ROOT / "docs/python.md").read_text()
    assert [name for name in api.__all__ if not (getattr(api, name) and name in page)] == []


def test_help_shows_each_keyword_with_its_default_and_its_meaning():
    public = [getattr(api, name) for name in api.__all__]
    methods = [method for name, method in vars(api.Ladder).items() if not name.startswith("_")]
    for function in filter(inspect.isfunction, [*public, *methods]):
        assert function.__doc__ and "**" not in str(inspect.signature(function)), function
    shown = pydoc.render_doc(api.compare)
    for words in ("elo1=10", "single_round=False", "move_time: Time per decision, or off."):
        assert words in shown
    assert "latest_only=None" in pydoc.render_doc(api.Ladder().add)


def test_the_defaults_that_help_shows_can_be_passed():
    parameters = inspect.signature(api.host).parameters.values()
    defaults = {p.name: p.default for p in parameters if p.kind == p.KEYWORD_ONLY}
    assert api.host(["random", "greedy"], **defaults | QUICK | {"matches": 2}).matches == 2


def test_no_module_hides_a_public_function():
    """Importing a module `arena.compare` would put it in the place of the function."""
    modules = [module.name for module in pkgutil.iter_modules(api.__path__)]
    for name in set(modules) - {"__main__"}:
        importlib.import_module(f"arena.{name}")
    assert not set(modules) & set(api.__all__)
    assert all(map(inspect.isfunction, (api.compare, api.check, api.tune, api.report)))


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for path in [*ROOT.glob("arena/**/*.py"), *ROOT.glob("sdk/uno_*/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.ClassDef):
                files[node.name].append(str(path.relative_to(ROOT)))
    assert files["Watcher"] == ["arena/runner/watcher.py"]
    assert {name: paths for name, paths in files.items() if len(paths) > 1} == {}
