"""Bots on standard input and output, and builds."""

import re
import sys
import textwrap

from driver import NO_FAULTS, faults_in, games, needs, read_log

FIRST = 'fields["legal_actions"].split(",")[0]'
QUICK = ("--single-round", "--seed", 1, "--out", "run")


def program(arena, name, decide=f"print({FIRST}, flush=True)", top="", other="pass", toml=""):
    arena.write(
        f"{name}/bot.py.in",
        f"import os, sys, time\n{top}\nfor line in sys.stdin:\n    kind, *pairs = line.split()\n"
        '    fields = dict(pair.split("=", 1) for pair in pairs)\n'
        f'    if kind == "decision":\n{textwrap.indent(decide, " " * 8)}\n'
        f"    else:\n{textwrap.indent(other, ' ' * 8)}\n",
    )
    command = f'command = "{sys.executable} -S bot.py.in"'
    arena.write(f"{name}/bot.toml", f'protocol = "stdio"\n{command}\n{toml}')
    return name


def test_it_is_told_all_and_plays_as_the_same_bot_on_the_sdk_does(arena):
    echo = "sys.stderr.write(line)"
    program(arena, "it", f"{echo}\nprint({FIRST}.lower(), 'note=a b', flush=True)", other=echo)
    game = ("--rules", "party", "--rule", "target=60", "--seed", 1, "--matches", 4)
    stdio = f"it=stdio:{sys.executable} it/bot.py.in"
    arena("host", stdio, "greedy", *game, "--param", "it.say=a b=c", "--out", "run")
    arena.bot("it.py", "view.note('a b')\nreturn view.legal_actions[0]")
    arena("host", "it.py", "greedy", *game, "--out", "sdk")
    assert games(arena.folder / "run") == games(arena.folder / "sdk")
    heard = (arena.folder / "run/output/it.log").read_text()
    for line in (
        r"start table=1 seat=\d players=2 seed=\d+ rules.hand_size=7 .* params.say=a%20b%3Dc",
        r"event table=\d kind=acted seat=\d action=\S+ phase=turn called_uno=false",
        r"event table=\d kind=round_ended winner=\d points=\d+,\d+ hands=\S*/\S* blocked=false",
        r"decision id=1 table=\d round=1 phase=\w+ legal_actions=\S+ hand=\S+ top=\w+ color=\w? "
        r"direction=-?1 hand_sizes=\d+,\d+ stock_size=\d+ scores=0,0 penalty=\d time_left=1.000",
        r"end table=\d scores=\d+,\d+ winners=\d forfeits=",
    ):
        assert re.search(f"^{line}$", heard, re.MULTILINE), line


MISTAKES = {
    "stray": (f"print('thinking')\nprint({FIRST}, flush=True)", "illegal", "stray line.*thinking"),
    "nonsense": ("print('banana', flush=True)", "illegal", "stray line.*banana"),
    "endless": ("print('x' * 10**5, end='', flush=True)", "illegal", "stray line"),
    "illegal": ("print('catch', flush=True)", "illegal", "catch"),
    "unflushed": (f"held.write({FIRST} + '\\n')", "timeout", "flush"),
    "busy": ("while True: pass", "timeout", "and was restarted(?!.*flush)"),
    "crash": ("sys.exit('my last words')", "crash", "status 1.*my last words"),
    "signal": ("os.kill(os.getpid(), 11)", "crash", "signal 11"),
}


def test_each_mistake_is_named_and_costs_one_fault(arena):
    for name, (mistake, _, _) in MISTAKES.items():
        decide = (
            f'if not os.path.exists("done"):\n    open("done", "w")\n'
            f"{textwrap.indent(mistake, '    ')}\nelse:\n    print({FIRST}, flush=True)"
        )
        program(arena, name, decide, top="held = open(1, 'w', closefd=False)")
    flags = ("--matches", 1, "--no-duplicate", "--move-time", "300ms", "--thinkers", 8)
    arena("host", *(name for name in MISTAKES if name != "endless"), *flags, *QUICK)
    found = faults_in(arena.folder / "run")
    assert sorted(fault["bot"] for fault in found) == sorted(MISTAKES.keys() - {"endless"})
    for fault in found:
        _, kind, said = MISTAKES[fault["bot"]]
        assert fault["kind"] == kind and re.search(said, fault["reason"], re.DOTALL), fault
    (row,) = arena.json("check", "endless", status=1)["bots"]
    assert "stray line" in row["problem"]


ONE_AT_A_TIME = """
opened = {"start": opened + 1, "end": opened - 1}.get(kind, opened)
assert opened <= 1
""".strip()


def test_a_slow_start_is_off_the_clock_and_one_table_means_one_here_and_by_join(arena):
    program(arena, "it", top="opened = 0\ntime.sleep(0.6)", other=ONE_AT_A_TIME, toml="tables = 1")
    flags = ("--matches", 60, "--move-time", "300ms", "--single-round", "--json")
    assert arena("host", "it", "greedy", *flags).json["bots"][0]["faults"] == NO_FAULTS
    host = arena.start("host", "remote:far", "greedy", "--listen", "127.0.0.1:0", *flags)
    address, token = host.expect(r"arena join \S+ (\S+) --token (\w+)").groups()
    arena("join", "it", address, "--token", token)
    assert (host.finish().json["matches"], host.json["bots"][0]["faults"]) == (60, NO_FAULTS)


@needs("g++")
@needs("javac")
@needs("node")
def test_the_starters_are_built_in_the_sandbox_and_choose_as_the_python_one(arena, sandbox):
    languages = ("cpp", "java", "javascript")
    for language in languages:
        arena("new", f"in_{language}", "--language", language)
    bots = [f"in_{language}" for language in languages]
    result = arena.json(
        "tournament", *bots, "--sandbox", "--matches", 6, "--rules", "party", *QUICK
    )
    assert [bot["faults"] for bot in result["bots"]] == [NO_FAULTS] * 3
    (group,) = result["alike"]
    assert (group["bots"], group["alike"]) == (["sample:starter", *bots], group["positions"])
    assert sorted(path.name for path in (arena.folder / "in_cpp").iterdir()) == [
        "bot.cpp",
        "bot.toml",
    ]
    assert "Did you mean 'java'" in arena.refuses("new", "x", "--language", "jav")


def test_a_build_runs_once_and_again_after_an_edit(arena):
    count = arena.folder / "builds.txt"
    program(arena, "it", top="open('made')", toml=f'build = "touch made && echo . >> {count}"')
    arena("host", "it", "twin=it", "--jobs", 2, "--matches", 8, *QUICK)
    arena("ladder", "add", "it")
    assert len(read_log(arena.folder / "run")) == 8 and count.read_text() == ".\n"
    arena.write("it/more.txt", "")
    arena("host", "it", "random", "--matches", 1, "--single-round")
    assert count.read_text() == ".\n.\n"


@needs("g++")
def test_a_build_is_confined_and_timed_and_its_first_error_reaches_the_author(arena, sandbox):
    secret = arena.write("secret.txt", "")
    program(arena, "in/nosy", toml=f'build = "cat {secret}"')
    program(arena, "in/slow", toml='build = "sleep 1000"')
    program(arena, "in/wrong", toml='build = "g++ a.cpp"')
    arena.write("in/wrong/a.cpp", "int a = first;\nint b = second;")
    printed = arena("check", "--entries", "in", "--sandbox", "--start-time", "1s", status=1).stdout
    assert re.search("nosy .*No such file", printed)
    assert re.search("slow .*its build was over its limit of 4 s", printed)
    assert re.search("wrong .*a.cpp:1:9: error: .first. was not declared", printed)
    assert not arena.survivors()
