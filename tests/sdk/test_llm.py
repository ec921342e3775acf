"""The sample bot `llm` in this process, against a mock server."""

import math
import socket
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier
from types import SimpleNamespace

import platformdirs
import pytest
from model_server import ModelServer, completion, failure
from positions import position

from sample_bots import llm
from uno_engine.view import MAX_NOTE
from uno_sdk import StopRun, decide

KEY = "sk-test/0123456789abcdefghij"


@pytest.fixture
def server(monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    monkeypatch.setattr(platformdirs, "user_cache_path", lambda *_, **__: tmp_path)
    with ModelServer() as running:
        running.pauses = []
        monkeypatch.setattr(llm, "time", SimpleNamespace(sleep=running.pauses.append))
        yield running


def ask(server, move_time=math.inf, **params):
    view = position(["R5 G3 B7", "Y1 Y2"], "R3").view(0)
    params = {"model": "m", "url": server.url} | params
    action = decide((llm.LanguageModel, params), view, move_time=move_time)
    return SimpleNamespace(action=action, note=view._note, counts=view._counts, view=view)


def cause(server, **params):
    with pytest.raises(StopRun) as stop:
        ask(server, **params)
    assert KEY not in str(stop.value) and stop.value.__cause__ is None
    return str(stop.value)


def test_it_sends_its_settings_and_reads_a_loose_answer(server):
    got = ask(server, temperature=0.0, max_tokens=9, extra={"top_k": 3}, prompt="{a} {position}!")
    assert (got.action, got.note) == ("R5", "That seems best. I play R5.")
    assert got.counts == {"calls": 1, "tokens": 107, "output_tokens": 7}
    messages = [{"role": "user", "content": f"{{a}} {got.view.describe()}!"}]
    settings = {"model": "m", "temperature": 0, "max_tokens": 9, "top_k": 3}
    assert (server.requests, server.keys) == ([settings | {"messages": messages}], {KEY})
    ask(server, prompt="Be bold.")
    assert server.requests[1]["messages"][0]["content"] == f"{got.view.describe()}\n\nBe bold."


@pytest.mark.parametrize("bad", ["I play B7.", "R5 or G3", "", completion(None)])
def test_it_asks_once_more_and_then_takes_a_fault(server, bad):
    server.script = [bad, "G3"]
    got = ask(server)
    assert (got.action, got.counts["calls"], got.counts["retries"]) == ("G3", 2, 1)
    assert server.requests[1]["messages"][2]["content"].endswith("R5, G3, draw")
    server.script = [bad, bad]
    with pytest.raises(ValueError, match=r"\(unclear\) .* is not an action"):
        ask(server, model="other")
    assert len(server.requests) == 4


def test_the_note_keeps_the_end_of_the_reasoning_which_is_not_read_as_the_answer(server):
    server.script = [completion("G3", reasoning_content="Hm. " * 500 + "Final answer: R5")]
    got = ask(server)
    assert (got.action, len(got.note), got.note[0]) == ("G3", MAX_NOTE, "…")
    assert got.note.endswith("Final answer: R5\nG3")


def test_an_answer_is_paid_for_once_and_counts_the_same_from_the_cache(server):
    server.script = ["What?", "G3"]
    first, second = ask(server), ask(server)
    assert (second.action, second.note, len(server.requests)) == ("G3", first.note, 2)
    assert second.counts == first.counts | {"cached": 2}
    changes = {"model": "n", "temperature": 1.0, "max_tokens": 5, "extra": {"seed": 1}}
    changes |= {"prompt": "Go.", "history": 0, "cache": "fresh", "url": f"{server.url}/2"}
    for name, value in changes.items():
        assert ask(server, **{name: value}).action == "R5", name


def test_two_copies_that_ask_at_once_both_use_the_answer_that_is_stored(server):
    both, samples = Barrier(2, timeout=60), ["R5", "G3"]
    server.answer = lambda _: samples[both.wait()]
    with ThreadPoolExecutor() as pool:
        one, other = pool.map(ask, [server] * 2)
    assert one.action == other.action == ask(server).action


def test_rate_limits_and_brief_failures_are_waited_out(server):
    server.script = [failure(503), failure(429, Retry_After=90), *[failure(429)] * 8]
    got = ask(server)
    assert (got.action, got.counts["calls"], got.counts["waits"]) == ("R5", 1, 10)
    assert server.pauses == [0.5, 90, 4, 8, 16, 32, 64, 64, 64, 64]


def test_a_rate_limit_that_outlasts_the_clock_stops_the_run(server):
    server.script = [failure(429, "slow down", Retry_After=90)]
    expected = "the server answered 429: slow down. To wait longer, give --move-time off"
    assert (cause(server, move_time=60), server.pauses) == (expected, [])


@pytest.mark.parametrize(
    ("reply", "expected", "requests"),
    [
        (failure(401, f"bad key {KEY}"), "OPENAI_API_KEY is refused.*401: bad key .key.$", 1),
        (failure(404, "no such model"), "model's name or the URL.*404: no such model", 1),
        (failure(400, "too long"), "400: too long", 1),
        (failure(429, "pay up", "insufficient_quota"), "429: pay up", 1),
        (failure(500, "x" * 470 + KEY), "500: x+.key.$", 5),
        ((502, "<h1>Bad gateway</h1>", {}), "502: <h1>Bad gateway", 5),
        ((200, f"<p>Hello {KEY}</p>", {}), "not a chat completion: <p>Hello .key.", 1),
        ((200, {"error": "overloaded"}, {}), "not a chat completion.*overloaded", 1),
    ],
)
def test_a_failure_stops_the_run_with_its_cause_and_is_not_cached(
    server, reply, expected, requests
):
    server.script = [reply] * requests
    with pytest.raises(StopRun, match=expected):
        ask(server)
    assert not server.script and ask(server).action == "R5"


def test_a_server_that_is_down_stops_the_run(server):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        said = cause(server, url=f"http://127.0.0.1:{unheard.getsockname()[1]}/v1")
    assert said.startswith("cannot reach the server") and "refused" in said
    assert server.pauses == [0.5, 1, 2, 4]


def test_the_url_and_the_key_come_from_the_environment(server, monkeypatch):
    assert "--param NAME.url=URL" in cause(server, url="")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OTHER_KEY", " other-key\n")
    ask(server, url="", key_variable="OTHER_KEY")
    server.script = [failure(401)]
    assert cause(server, key_variable="NO_KEY", model="n").startswith("NO_KEY is not set")
    assert server.keys == {"other-key", "none"}


def test_a_key_in_a_reply_is_in_neither_the_note_nor_the_cache(server, tmp_path):
    server.script = [completion(f"You sent {KEY}. I play R5.", reasoning=KEY)]
    assert ask(server).note == "[key]\nYou sent [key]. I play R5."
    assert KEY.encode() not in (tmp_path / "llm/answers.sqlite").read_bytes()


def test_a_cache_that_cannot_be_used_stops_the_run_before_anything_is_paid(server, tmp_path):
    (tmp_path / "llm").mkdir()
    (tmp_path / "llm/answers.sqlite").write_text("damaged" * 100)
    assert "answers.sqlite" in cause(server) and not server.requests
