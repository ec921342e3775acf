"""The sample bot `llm` in real runs, against a mock server."""

import json
import signal
import sys
from queue import Queue

import pytest
from driver import NO_FAULTS, PATIENCE, faults_in, games, wait_for
from model_server import ModelServer, counters_of, failure, first_legal

KEY = "sk-test-0123456789abcdefghij"
GAME = ("--single-round", "--rule=hand_size=4", "--rule=max_turns=12", "--seed=5", "--matches=6")
NO_CLOCK = ("--move-time", "off")


@pytest.fixture
def server(arena):
    arena.environment |= {"OPENAI_API_KEY": KEY, "XDG_CACHE_HOME": str(arena.folder / "cache")}
    with ModelServer() as running:
        arena.environment["OPENAI_BASE_URL"] = running.url
        yield running


def model(server, name="llm", **more):
    params = {"model": "m", "url": server.url, "concurrency": 2} | more
    return [word for key, value in params.items() for word in ("--param", f"{name}.{key}={value}")]


def host(server, out="run", **more):
    return ("host", "llm", "greedy", *model(server, **more), *GAME, *NO_CLOCK, "--out", out)


def moves(folder):
    """The log, less the count of answers that came from the cache."""
    return [{k: v for k, v in match.items() if k != "counters"} for match in games(folder)]


def test_a_run_that_is_stopped_in_every_way_loses_nothing_and_pays_once(arena, server):
    arena(*host(server, "whole", cache="other"))
    calls, answered, held = len(server.requests), [], Queue()
    assert counters_of(arena, "whole")["calls"] == calls > 12

    def answer_when_told(request):
        held.put(told := Queue())
        if (reply := told.get(timeout=PATIENCE)) is None:
            answered.append(json.dumps(request))
        return reply or first_legal(request)

    def start(*command):
        """Answer two calls, and return once each of the two lanes is in a later one."""
        running = arena.start(*command)
        for _ in range(2):
            held.get(timeout=PATIENCE).put(None)
        return running, [held.get(timeout=PATIENCE) for _ in range(2)]

    server.answer = answer_when_told
    running, open_calls = start(*host(server))
    running.process.send_signal(signal.SIGINT)
    running.expect("waiting up to 20 s for the calls")
    for call in open_calls:
        call.put(None)
    running.finish(130)

    running, open_calls = start("resume", "run")
    running.process.kill()
    wait_for(lambda: not arena.survivors(), "the bots to end")
    for call in open_calls:
        call.put(failure(500))

    running, open_calls = start("resume", "run")
    for call in open_calls:
        call.put(failure(401, f"{KEY} is wrong"))
    said = running.finish(1).stderr
    assert "OPENAI_API_KEY is refused" in said and "arena resume run" in said and KEY not in said

    server.answer, asked = first_legal, len(server.requests)
    assert arena.json("resume", "run")["bots"][0]["faults"] == NO_FAULTS
    answered += map(json.dumps, server.requests[asked:])
    assert len(set(answered)) == len(answered) == calls == counters_of(arena, "run")["calls"]
    assert moves(arena.folder / "run") == moves(arena.folder / "whole")


def test_two_models_share_a_table_and_the_key_is_nowhere(arena, server):
    def answer(request):
        return f"I was sent {KEY}. " + (first_legal(request) if request["model"] == "m" else "Eh?")

    server.answer = answer
    both = (*model(server, "good"), *model(server, "bad", model="n"))
    run = arena("host", "good=llm", "bad=llm", *both, *GAME, *NO_CLOCK, "--faults=99", "--out=run")
    assert {(f["bot"], f["kind"]) for f in faults_in(arena.folder / "run")} == {("bad", "illegal")}
    assert server.keys == {KEY} and KEY not in run.stdout + run.stderr
    asked = len(server.requests)
    assert "I was sent [key]" in arena("replay", "run", 1).stdout
    assert "[key]" in json.dumps(log := games(arena.folder / "run")) and KEY not in json.dumps(log)
    arena("review", "run", "--rounds", 2)
    assert "--matches" in arena.refuses("review", "run", "--prove")
    assert len(server.requests) == asked
    files = [file for file in arena.folder.rglob("*") if file.is_file()]
    assert not [file for file in files if KEY.encode() in file.read_bytes()]


def test_a_key_among_the_parameters_is_refused_before_anything_is_stored(arena, server):
    for name, value in {
        "url": server.url.replace("//", "//me:secret@"),
        "api_key": "secret",
        "prompt": f"secret {KEY}",
    }.items():
        said = arena.refuses(*host(server, **{name: value}))
        assert "Put the key in OPENAI_API_KEY" in said and "secret" not in said
    assert not (arena.folder / "run").exists()


def test_a_sandboxed_bot_is_not_given_the_key(arena, server, sandbox):
    spy = arena.bot("spy.py", "view.note(sorted(os.environ)); return 'draw'", "import os")
    arena("host", spy, "greedy", "--sandbox", *GAME, "--out=run", status=None)
    log = json.dumps(games(arena.folder / "run"))
    assert "'HOME'" in log and "'PATH'" in log and "OPENAI" not in log


def test_a_missing_model_or_extra_is_named(arena, server):
    said = arena("host", "llm", "greedy", *GAME, status=None).stderr
    assert "--param NAME.model=VALUE" in said
    hide = "import sys; sys.modules['openai'] = None; import sample_bots.llm"
    assert "pip install openai" in arena.spawn(sys.executable, "-c", hide).finish(1).stderr
    assert not server.requests
