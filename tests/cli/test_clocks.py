"""The clock on real processes: only a bot's own CPU time and sleep run it down."""

import asyncio
import contextlib
import os
import shlex
import signal
import subprocess
import sys
import time

import psutil
import pytest
from driver import LINUX, NO_FAULTS, faults_in, read_log, wait_for

from arena.launch.machine import cpu_quota
from arena.launch.process import Launch, new_launcher
from arena.launch.stack_dump import running_line
from arena.transport.connection import Connection
from uno_engine import Round, Rules
from uno_sdk import Bot, decide, play
from uno_sdk.generated import referee_pb2 as pb

pytestmark = pytest.mark.skipif(not LINUX, reason="only Linux counts a bot's CPU time")
GAME = ("--single-round", "--rule", "max_turns=8", "--seed", 1, "--out", "run", "--json")
BURN = """
import subprocess, sys, threading, time
def burn(seconds):
    end = time.thread_time() + seconds
    while time.thread_time() < end: pass
"""
LINES = f"""{BURN}
for line in sys.stdin:
    if line.startswith("decision"):
        burn(0.04)
        print(line.split("legal_actions=")[1].split()[0].split(",")[0], flush=True)
"""
LIAR = """
import uno_sdk.clock
uno_sdk.clock.perf_counter = lambda: 0.0
"""


@contextlib.contextmanager
def crowding(*pids):
    """Put these processes on one core with busy loops, in sessions of their own, as rivals are."""
    core = {min(os.sched_getaffinity(0))}
    spin = ["sh", "-c", "while :; do :; done"]
    loops = [subprocess.Popen(spin, start_new_session=True) for _ in range(3)]
    try:
        for pid in (*pids, *(loop.pid for loop in loops)):
            os.sched_setaffinity(pid, core)
        yield
    finally:
        for loop in loops:
            loop.kill()
            loop.wait()


def finished(running):
    return {bot["name"]: bot["faults"] for bot in running.finish().json["bots"]}


def test_bots_that_wait_for_a_core_lose_no_time_and_get_all_of_theirs(arena):
    paced = """
        began, allowed = time.process_time(), view.time_left
        while view.time_left > allowed - 0.04: pass
        view.note(f"{allowed} {time.process_time() - began}")
        return view.legal_actions[0]
        """
    lines = f"lines=stdio:{shlex.join([sys.executable, str(arena.write('lines.py', LINES))])}"
    bots = (arena.bot("paced.py", paced, "import time"), lines)
    clock = ("--move-time", "50ms", "--time-bank", "10ms")
    running = arena.start("host", *bots, *GAME, *clock, "--matches", 2, "--no-duplicate")
    root = psutil.Process(running.process.pid)
    wait_for(lambda: any("lines.py" in p.cmdline()[-1] for p in running_children(root)))
    with crowding(*(child.pid for child in root.children(recursive=True))):
        assert finished(running) == {"paced": NO_FAULTS, "lines": NO_FAULTS}
    notes = [n["text"].split() for m in read_log(arena.folder / "run") for n in m["notes"]]
    used = sorted(float(cpu) for _, cpu in notes)
    assert min(float(allowed) for allowed, _ in notes) > 0.055
    assert used[len(used) // 2] > 0.03  # By the wall it would get a quarter of its 40 ms.


def running_children(root):
    with contextlib.suppress(psutil.Error):
        return [child for child in root.children(recursive=True) if child.cmdline()]
    return []


@pytest.mark.parametrize("remote", [False, True])
def test_a_referee_that_keeps_stalling_charges_nobody_for_it(arena, remote):
    bot = arena.bot("honest.py", "time.sleep(0.005); return view.legal_actions[0]", "import time")
    flags = (*GAME, "--move-time", "40ms", "--matches", 2, "--jobs", 1)
    seat = ("remote:honest", "--listen", "127.0.0.1:0") if remote else (bot,)
    running = arena.start("host", "greedy", *seat, *flags)
    if remote:
        address, token = running.expect(r"(127.0.0.1:\d+) --token (\w+)").groups()
        arena.start("join", bot, address, "--token", token)
    wait_for((arena.folder / "run/run.json").exists)
    while running.process.poll() is None:
        for number, seconds in ((signal.SIGSTOP, 0.07), (signal.SIGCONT, 0.01)):
            running.process.send_signal(number)
            time.sleep(seconds)
    assert finished(running)["honest"] == NO_FAULTS


@pytest.mark.parametrize(
    "overrun",
    [
        "burn(0.3)",
        "time.sleep(0.3)",
        "thread = threading.Thread(target=burn, args=[0.3]); thread.start(); thread.join()",
        f"subprocess.run([sys.executable, '-S', '-c', {BURN + 'burn(0.3)'!r}])",
    ],
    ids=["thread", "sleep", "other thread", "child"],
)
def test_an_overrun_is_caught_although_the_bot_reports_no_time(arena, overrun):
    choose = f"""
        if not hasattr(self, "done"):
            self.done = True
            {overrun}
        return view.legal_actions[0]
        """
    bot = arena.bot("liar.py", choose, BURN + LIAR)
    arena("host", bot, "greedy", *GAME, "--move-time", "50ms", "--matches", 1)
    (fault,) = faults_in(arena.folder / "run")
    assert (fault["bot"], fault["kind"]) == ("liar", "timeout")
    assert "s of the 0.050 s allowed" in fault["reason"]


def test_a_stuck_bot_in_the_sandbox_is_told_its_line_and_to_warm_up(arena, sandbox):
    bot = arena.bot("stück.py", "time.sleep(600)", "import time")
    flags = ("--move-time", "20ms", "--matches", 1, "--sandbox", "--rule", "max_turns=2")
    arena("host", bot, "greedy", *GAME, *flags)
    reason = faults_in(arena.folder / "run")[0]["reason"]
    assert "of the 0.020 s allowed" in reason and "at the top of the file" in reason
    assert reason.endswith('It was at: File "stück.py", line 5, in choose')


def test_the_running_line_is_the_main_threads_innermost_outside_any_library():
    dump = (
        'Thread 0x01 (most recent call first):\n  File "/bot/other.py", line 3 in work\n\n'
        "Current thread 0x02 (most recent call first):\n"
        '  File "C:\\Python\\Lib\\random.py", line 9 in choice\n'
        '  File "C:\\bots\\mine.py", line 12 in search\n'
        '  File "C:\\bots\\mine.py", line 20 in choose\n'
    )
    assert running_line(dump) == 'File "mine.py", line 12, in search'
    assert running_line('  File "mine.py", line 12 in search') == ""


@pytest.mark.parametrize(("seconds", "status"), [(0.15, 0), (60, None)])
def test_a_build_is_limited_by_its_own_time(tmp_path, seconds, status):
    async def run():
        command = [sys.executable, "-S", "-c", f"{BURN}burn({seconds})"]
        with contextlib.closing(new_launcher()) as launcher:
            launch = Launch("build", command, str(tmp_path), dict(os.environ))
            process = await launcher.start(launch, tmp_path / "output", None)
            while len(process.family()) <= process.wrappers:
                await asyncio.sleep(0.005)
            with crowding(*process.family()):
                await process.wait_within(0.35)
            return (await process.stop()).status

    assert asyncio.run(run()) == status


class Paced(Bot):
    def choose(self, view):
        assert view.time_left <= 0.01
        while view.time_left > 0.009:
            pass
        return view.legal_actions[0]


def test_a_search_that_is_paced_by_its_time_returns_with_no_referee():
    position = Round.deal(Rules.preset(), 2, seed=1)
    view = position.view(position.seat)
    assert decide(Paced, view, move_time=0.01) == view.legal_actions[0]
    rules = Rules({"target": 0, "max_turns": 8})
    assert len(play([Paced, Paced], 1, rules=rules, move_time=0.01).matches) == 1


def test_debug_gives_a_bot_the_time_that_it_had(arena):
    choose = "view.note(f'{view.time_left:.0f} s'); return view.legal_actions[0]"
    bot = arena.bot("paced.py", choose)
    arena("host", bot, bot, *GAME, "--move-time", "2s", "--time-bank", "3s", "--matches", 1)
    assert "It notes: 5 s" in arena("debug", "run", 1, 1, bot).stdout


def test_debug_stops_an_endless_loop_and_shows_where_it_was(arena):
    arena("host", "greedy", "random", *GAME, "--move-time", "20ms", "--matches", 1)
    printed = arena("debug", "run", 1, 1, arena.bot("loop.py", "while True: pass"), status=1).stdout
    assert "Run now, it was stopped" in printed and printed.endswith("while True: pass\n")


@pytest.mark.parametrize(("answers", "pauses"), [(0, [0.5]), (128, [])])
def test_bytes_that_answer_nothing_are_read_slowly(monkeypatch, answers, pauses):
    class Peer:
        messages = iter([pb.PlayRequest(ready={}).SerializeToString(), bytes(2**20 + 1024), None])
        welcome, count_unread = staticmethod(pb.Welcome), staticmethod(int)
        write = on_ready = staticmethod(lambda *_: None)
        on_message = staticmethod(lambda *_: answers)

        async def read(self):
            return next(self.messages)

    async def sleep(seconds):
        slept.append(seconds)

    slept = []
    monkeypatch.setattr(asyncio, "sleep", sleep)
    asyncio.run(Connection(Peer(), Peer()).serve())
    assert slept == pauses


@pytest.mark.parametrize(
    ("groups", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, [2]),
        ("0::/a/b", {"a/b/cpu.max": "max 100000", "a/cpu.max": "50000 100000"}, [1]),
        ("4:memory:/x\n1:cpu,cpuacct:/docker/x", {"cpu,cpuacct/cpu.cfs_quota_us": "300000"}, [3]),
        ("1:cpu,cpuacct:/", {"cpu,cpuacct/cpu.cfs_quota_us": "-1"}, []),
    ],
)
def test_a_containers_cpu_quota_is_found(arena, groups, files, quotas):
    for name, text in (files | {"cpu,cpuacct/cpu.cfs_period_us": "100000"}).items():
        arena.write(name, f"{text}\n")
    assert cpu_quota(arena.write("groups", groups), arena.folder) == quotas
