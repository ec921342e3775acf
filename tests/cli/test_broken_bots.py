"""Real programs that misbehave. Their opponent is never charged, and nothing is left running."""

import shlex
import signal
import sys

import psutil
import pytest
from driver import BOTS, NO_FAULTS, faults_in, quick_launcher_only, read_log, wait_for

QUICK = ("--single-round", "--move-time", "200ms", "--seed", "1", "--out", "run", "--no-duplicate")


def misbehaving(arena, sin, when):
    params = {"sin": sin, "when": when, "marker": arena.folder / "marker"}
    flags = [word for key, value in params.items() for word in ("--param", f"bad.{key}={value}")]
    return [f"bad={BOTS / 'misbehaving.py'}", "greedy", *flags]


def raw(arena, sin):
    return [
        f"bad=cmd:{shlex.join([sys.executable, str(BOTS / 'raw.py'), sin, 'marker'])}",
        "greedy",
    ]


def host(arena, bots, *flags, status=0):
    ended = arena("host", *bots, *QUICK, "--json", *flags, status=status)
    bad, good = ended.json["bots"]
    assert (good["faults"], good["forfeits"]) == (NO_FAULTS, 0)
    assert arena.survivors() == []
    return ended, {kind: count for kind, count in bad["faults"].items() if count}


@pytest.mark.parametrize(
    ("sin", "kind", "reason"),
    [
        ("slow", "timeout", "of the 0.200 s allowed"),
        ("slow_with_the_gil", "timeout", "of the 0.200 s allowed"),
        ("sleep", "timeout", '0.200 s allowed. It was at: File "misbehaving.py", line 54, in <l'),
        ("spin", "timeout", ", in spin"),
        ("stuck_with_the_gil", "timeout", 'File "misbehaving.py", line 29, in hold_the_gil'),
        ("raise", "error", "ZeroDivisionError"),
        ("sys_exit", "error", "SystemExit: 3"),
        ("os_exit", "crash", "exited with status 3"),
        ("killed", "crash", "killed by signal 9"),
        ("none", "illegal", "'None' is not an action"),
        ("rubbish", "illegal", "is not an action"),
        ("unheld", "illegal", "which it does not hold"),
    ],
)
def test_one_sin_costs_exactly_one_fault_with_its_reason(arena, sin, kind, reason):
    ended, faults = host(arena, misbehaving(arena, sin, "once"), "--matches", 6)
    assert (faults, ended.json["matches"]) == ({kind: 1}, 6)
    (fault,) = faults_in(arena.folder / "run")
    assert reason in fault["reason"]
    assert "Run it again with: arena debug run " in ended.stderr
    assert "\x1b" not in ended.stderr
    restarted = any(match["restarts"] for match in read_log(arena.folder / "run"))
    assert restarted == (kind == "crash" or sin in ("sleep", "spin", "stuck_with_the_gil"))


def test_a_crash_in_a_batch_falls_on_the_decision_that_causes_it(arena):
    def places(sin, out):
        arena("host", *misbehaving(arena, sin, "holding"), *QUICK, "--matches", 60, "--out", out)
        return [
            (m["match"], f["decision"]) for m in read_log(arena.folder / out) for f in m["faults"]
        ]

    assert places("segfault", "crashes") == places("raise", "raises") != []
    arena("verify", "crashes")


@pytest.mark.parametrize(
    ("sin", "kind"), [("slow", "timeout"), ("os_exit", "crash"), ("none", "illegal")]
)
def test_a_bot_that_always_sins_is_retired_and_its_open_matches_are_dropped(arena, sin, kind):
    ended, _ = host(arena, misbehaving(arena, sin, "always"), status=1)
    assert f"bad was retired: 5 faults in a row, then 5 more. The last ({kind})" in ended.stderr
    assert (ended.json["matches"], ended.json["retired"][0]["name"]) == (0, "bad")


def test_a_retirement_in_the_last_match_still_fails_the_run(arena):
    bots = misbehaving(arena, "none", "always")
    ended, _ = host(arena, bots, "--matches", 4, "--tables", 1, status=1)
    assert "bad was retired" in ended.stderr


@pytest.mark.parametrize("sin", ["children", "vandalise"])
def test_what_harms_nobody_is_no_fault(arena, sin):
    assert (
        host(arena, misbehaving(arena, sin, "once"), "--matches", 4, "--move-time", "2s")[1] == {}
    )


def test_printing_100_mb_is_no_fault_and_its_file_is_capped(arena):
    assert (
        host(arena, misbehaving(arena, "print", "once"), "--matches", 4, "--move-time", "5s")[1]
        == {}
    )
    printed = (arena.folder / "run/output/bad.log").read_bytes()
    assert len(printed) < 4.1 * 2**20
    assert printed.count(b"further output is dropped") == 1


def test_a_slow_import_is_not_on_the_clock(arena):
    bot = arena.bot("bad.py", top="import time; time.sleep(5)")
    assert host(arena, [bot, "greedy"], "--matches", 4, "--move-time", "100ms")[1] == {}


@pytest.mark.parametrize(
    ("sin", "expected", "reason"),
    [
        ("twice", {}, None),
        ("future", {}, None),
        ("late", {"timeout": 1}, "allowed"),
        ("anothers", {"illegal": 1}, "answered decision 1005 when decision 5 was due"),
        ("empty", {"illegal": 1}, "sent no id"),
        ("no_action", {"illegal": 1}, "answered with no action"),
        ("oversized", {"crash": 1}, "over 4 MiB"),
        ("garbage", {"crash": 1}, "no PlayRequest"),
        ("flood", {"illegal": 1}, "flooded"),
        ("big_flood", {"illegal": 1}, "flooded"),
    ],
)
def test_sins_against_the_protocol(arena, sin, expected, reason):
    patience = ("--move-time", "5s") if "flood" in sin or sin in ("oversized", "future") else ()
    assert host(arena, raw(arena, sin), "--matches", 4, *patience)[1] == expected
    assert all(reason in fault["reason"] for fault in faults_in(arena.folder / "run"))


def test_a_bot_that_never_says_hello_is_retired(arena):
    ended, _ = host(arena, raw(arena, "no_hello"), "--start-time", "4s", "--matches", 1, status=1)
    assert "bad was retired: it did not say hello within 4 s" in ended.stderr


def test_a_bot_that_never_reads_forfeits(arena):
    ended, faults = host(arena, raw(arena, "never_reads"), "--matches", 1)
    assert (faults, ended.json["bots"][0]["forfeits"]) == ({"timeout": 3}, 1)


@pytest.mark.parametrize(
    ("number", "jobs"),
    [
        (signal.SIGINT, 1),
        (signal.SIGTERM, 1),
        # Only a supervisor finds the children that have left their bot's process group.
        pytest.param(signal.SIGKILL, 1, marks=quick_launcher_only),
        pytest.param(signal.SIGKILL, 2, marks=quick_launcher_only),
    ],
)
def test_no_process_survives_the_arena(arena, number, jobs):
    bots = misbehaving(arena, "children", "once")
    flags = ("--matches", 10**7, "--jobs", jobs, "--thinkers", 2)
    running = arena.start("host", *bots, *QUICK, *flags)
    wait_for(lambda: sum(p.name() == "sleep" for p in arena.survivors()) == 4, "the children")
    running.process.send_signal(number)
    running.finish(-9 if number == signal.SIGKILL else 130)
    if number == signal.SIGKILL:
        wait_for(lambda: not arena.survivors(), "the bots to go")
    assert arena.survivors() == []


def test_suspending_the_arena_and_its_bots_costs_no_timeout(arena):
    bot = arena.bot("bad.py", "time.sleep(0.002); return view.legal_actions[0]", "import time")
    running = arena.start("host", bot, "greedy", *QUICK, "--matches", 120, "--json")
    arena.wait_for_matches("run")
    root = psutil.Process(running.process.pid)
    family = [root, *root.children(recursive=True)]
    for process in family:
        process.suspend()
    with pytest.raises(psutil.TimeoutExpired):
        root.wait(2)
    for process in family:
        process.resume()
    assert [bot["faults"] for bot in running.finish().json["bots"]] == [NO_FAULTS] * 2


def test_two_arenas_run_side_by_side_and_a_proxy_changes_nothing(arena):
    proxy = dict.fromkeys(["http_proxy", "https_proxy", "grpc_proxy"], "http://127.0.0.1:9")
    flags = ("host", "random", "greedy", "--single-round", "--matches", 20, "--seed", 5, "--json")
    first, second = arena.start(*flags), arena.start(*flags, **proxy)
    one, other = first.finish().json, second.finish().json
    assert one["bots"] == other["bots"]
    assert {one["run"], other["run"]} == {"runs/0001", "runs/0002"}


@quick_launcher_only
@pytest.mark.parametrize(
    ("sent", "reason"),
    [
        ("(3).to_bytes(4) + bytes([255] * 3)", "no PlayRequest"),
        ("(2**32 - 1).to_bytes(4) + bytes(5 << 20)", "over 4 MiB"),
    ],
)
def test_a_direct_line_has_the_limits_of_a_grpc_stream(arena, sent, reason):
    choose = f"""
        if not os.path.exists("marker"):
            open("marker", "w")
            (line,) = [n for n in range(3, 50) if Path(f"/dev/fd/{{n}}").is_socket()]
            open(line, "wb", buffering=0, closefd=False).write({sent})
            time.sleep(60)
        return view.legal_actions[0]
        """
    bots = [arena.bot("bad.py", choose, "import os, time\nfrom pathlib import Path"), "greedy"]
    assert host(arena, bots, "--matches", 2, "--move-time", "20s")[1] == {"crash": 1}
    assert reason in faults_in(arena.folder / "run")[0]["reason"]


def test_a_bot_that_keeps_ending_as_soon_as_it_is_ready_is_retired(arena):
    never_ready = arena.greedy("slow.py", "import time; time.sleep(600)")
    ended = arena(
        "host", raw(arena, "leaves")[0], never_ready, *QUICK, "--start-time", "9m", status=1
    )
    assert "keeps ending before its first decision: it exited with status 3" in ended.stderr


def test_a_default_timeout_for_sockets_does_no_harm(arena):
    sleepy = arena.greedy("sleepy.py", "import time; time.sleep(1)")
    bots = [arena.greedy("bad.py", "import socket; socket.setdefaulttimeout(0.01)"), sleepy]
    assert host(arena, bots, "--matches", 2, "--move-time", "5s")[1] == {}
