"""The portable launcher keeps the clocks, ends what hangs, and leaves nothing running."""

import re
import signal
import subprocess
import sys
import textwrap
from urllib.request import urlopen

import psutil
import pytest
from driver import ARENA, NO_FAULTS, WINDOWS, faults_in, games, wait_for

ONE_MATCH = ("--single-round", "--seed", 1, "--matches", 1, "--no-duplicate", "--out", "run")
FIRST = 'line.partition(" legal_actions=")[2].split()[0].split(",")[0]'
ENDLESS = ("--single-round", "--move-time", "60s", "--matches", 10**6, "--out", "run")
PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1]))
kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


def once(name, deed):
    """Code that does this at the first decision of any process, and marks that it has."""
    mark = f"{name}.done"
    return f"if not os.path.exists({mark!r}):\n    open({mark!r}, 'w').close()\n    {deed}\n"


def program(arena, name, instead="", toml=""):
    """Write a stdio bot that plays its first legal action, but once does something `instead`."""
    decide = (instead and once(name, f"{instead}; continue")) + f"print({FIRST}, flush=True)"
    code = 'import os, sys\nfor line in sys.stdin:\n    if line.startswith("decision"):\n'
    arena.write(f"{name}/my bot.txt", code + textwrap.indent(decide, " " * 8))
    command = f"""command = \'\'\' "{sys.executable}" -S "my bot.txt" \'\'\'"""
    arena.write(f"{name}/bot.toml", f'protocol = "stdio"\n{command}\n{toml}')
    return name


def test_each_failure_costs_its_bot_one_fault_with_its_reason(arena):
    crash = "0xC0000005 .access violation" if WINDOWS else "signal 11"
    segfault = (
        "ctypes.windll.kernel32.ExitProcess(0xC0000005)" if WINDOWS else "ctypes.string_at(0)"
    )
    failures = {
        "sleeps": ("time.sleep(600)", "timeout", 'gave no answer.*"sleeps.py", line 7, in choose'),
        "spins": ("sum(itertools.count())", "timeout", "gave no answer"),
        "exits": ("print('last words'); os._exit(3)", "crash", "status 3.*last words"),
        "crashes": (segfault, "crash", crash),
    }
    for name, (deed, _, _) in failures.items():
        choose = once(name, deed) + "return view.legal_actions[0]"
        arena.bot(f"{name}.py", choose, "import ctypes, itertools, os, time")
    bots = [f"{name}.py" for name in failures]
    arena("host", *bots, "greedy", *ONE_MATCH, "--move-time", "1s")
    found = faults_in(arena.folder / "run")
    assert sorted(fault["bot"] for fault in found) == sorted(failures)
    for fault in found:
        _, kind, said = failures[fault["bot"]]
        assert fault["kind"] == kind and re.search(said, fault["reason"], re.DOTALL), fault
    assert arena.survivors() == []


def test_a_stdio_bot_is_built_and_plays_as_the_same_bot_on_the_sdk_does(arena):
    program(arena, "it", toml='build = "echo made> made.txt"')
    with (arena.folder / "it/my bot.txt").open("a") as file:
        file.write('\n    open("made.txt").close()\n')
    game = ("--rules", "party", "--rule", "target=60", "--seed", 1, "--matches", 2)
    arena("host", "it", "greedy", *game, "--move-time", "5s", "--out", "stdio")
    arena("host", arena.bot("it.py"), "greedy", *game, "--move-time", "5s", "--out", "sdk")
    assert games(arena.folder / "stdio") == games(arena.folder / "sdk")


def test_a_timeout_is_blamed_on_a_missing_flush_only_if_the_program_sat_idle(arena):
    program(arena, "idle", "pass")
    program(arena, "busy", "sum(iter(int, 1))")
    program(arena, "quits", "sys.exit('last words')")
    arena("host", "idle", "busy", "quits", *ONE_MATCH, "--move-time", "1s")
    reasons = {fault["bot"]: fault["reason"] for fault in faults_in(arena.folder / "run")}
    assert "flush" in reasons["idle"] and re.search("and was restarted(?!.*flush)", reasons["busy"])
    assert re.search("status 1.*last words", reasons["quits"], re.DOTALL)


@pytest.mark.parametrize("jobs", [1, 2])
def test_no_hung_bot_nor_its_child_outlives_a_killed_arena(arena, jobs):
    hang = """
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
        open(f"{os.getpid()}.{child.pid}.pids", "w").close()
        sum(itertools.count())
        """
    bot = arena.bot("hangs.py", hang, "import itertools, os, subprocess, sys")
    starter = arena.write(
        "starter.py",
        "import os, runpy\nprint(os.getpid(), flush=True)\n"
        "runpy.run_module('arena', run_name='__main__')",
    )
    running = arena.spawn(sys.executable, starter, "host", bot, "greedy", *ENDLESS, "--jobs", jobs)
    (mark, *_) = wait_for(lambda: [*arena.folder.glob("*.pids")], "a bot to hang")
    hung = {*map(int, mark.stem.split("."))}
    assert hung <= {process.pid for process in arena.survivors()}
    # By its own id, since on Windows a virtual environment's python.exe only starts it.
    psutil.Process(int(running.stdout.split()[0])).kill()
    wait_for(lambda: not arena.survivors(), "the bots to go")


def in_its_own_console(command, folder, environment, paths):
    if WINDOWS:
        own = {"creationflags": subprocess.CREATE_NO_WINDOW}
    else:  # Tests that run in a shell's background would pass on that Ctrl-C is ignored.
        own = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with paths[0].open("wb") as out, paths[1].open("wb") as err:
        streams = {"stdin": subprocess.DEVNULL, "stdout": out, "stderr": err}
        return subprocess.Popen(command, cwd=folder, env=environment, **streams, **own)


def press_ctrl_c(arena, running):
    if WINDOWS:
        arena.spawn(sys.executable, "-c", PRESS_CTRL_C, running.process.pid).process.wait()
    else:
        running.process.send_signal(signal.SIGINT)


def test_ctrl_c_ends_a_table_a_viewer_and_a_bot_that_has_joined(arena):
    def start(*arguments):
        return arena.spawn(*ARENA, *arguments, launch=in_its_own_console)

    def stop(running, status=130):
        press_ctrl_c(arena, running)
        assert "Traceback" not in running.finish(status).stderr

    anywhere = ("--listen", "127.0.0.1:0")
    table = start("play", "greedy", "--no-browser", "--out", "run", *anywhere)
    urlopen(table.expect(r"http://\S+/")[0]).close()
    stop(table, 0)  # It is the usual way to leave.
    host = start("host", "remote:far", "greedy", *anywhere, "--tables", 1, *ENDLESS[:-1], "far")
    address, token = host.expect(r"arena join \S+ (\S+) --token (\w+)").groups()
    unhurried = arena.bot("it.py", "time.sleep(0.01); return view.legal_actions[0]", "import time")
    joined = start("join", unhurried, address, "--token", token)
    arena.wait_for_matches("far")
    viewer = start("web", "far", *anywhere)
    urlopen(viewer.expect(r"http://\S+/")[0]).close()
    stop(viewer)
    stop(joined)
    stop(host)
    assert arena.survivors() == []


def test_ctrl_c_keeps_what_finished_and_the_run_resumes(arena):
    # It gets slower and slower, so that the first matches end soon and the last are far off.
    choose = "time.sleep(next(asked) / 1500 * os.path.exists('slowly'))\n"
    top = "import itertools, os, time\nasked = itertools.count()"
    bot = arena.bot("it.py", f"{choose}return view.legal_actions[0]", top)
    slowly = arena.write("slowly", "")
    flags = ("--single-round", "--move-time", "5s", "--matches", 50, "--tables", 2, "--out", "run")
    running = arena.spawn(*ARENA, "host", bot, "greedy", *flags, launch=in_its_own_console)
    arena.wait_for_matches("run")
    assert "already being played" in arena("resume", "run", status=1).stderr
    press_ctrl_c(arena, running)
    assert "Win rate" in running.finish(130).stdout and "arena resume run" in running.stderr
    assert arena.survivors() == []
    slowly.unlink()
    resumed = arena.json("resume", "run")
    assert (resumed["matches"], resumed["bots"][0]["faults"]) == (50, NO_FAULTS)
