"""The sample bot `llm` with a real model, which `transformers serve` downloads and runs."""

import os
import socket

import pytest
from driver import faults_in, games, wait_for
from model_server import counters_of

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROGRAM = os.environ.get("TRANSFORMERS")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.mark.skipif(not PROGRAM, reason="it needs transformers: `make test-llm`")
def test_a_small_model_plays_a_run_and_then_the_same_run_from_the_cache(arena):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    arena.environment.pop("XDG_CACHE_HOME")  # The download is kept for the next time.
    server = arena.spawn(
        PROGRAM, "serve", MODEL, "--dtype=float32", "--host", "127.0.0.1", "--port", port
    )
    wait_for(lambda: is_listening(port) or server.process.poll() is not None, "the server")
    assert server.process.poll() is None, server.stderr

    arena.environment |= {"XDG_CACHE_HOME": str(arena.folder / "cache"), "OPENAI_API_KEY": ""}
    params = {"model": MODEL, "url": f"http://127.0.0.1:{port}/v1", "max_tokens": 24}
    host = ["host", "llm", "greedy", "--matches=2", "--seed=1", "--move-time=off", "--faults=99"]
    host += ["--single-round", "--rule=hand_size=3", "--rule=max_turns=8"]
    host += [f"--param=llm.{name}={value}" for name, value in params.items()]
    arena(*host, "--out=first")
    counters = counters_of(arena, "first")
    assert counters["tokens"] > counters["output_tokens"] >= counters["calls"] > 0
    # So small a model often names no action, but nothing else may go wrong.
    assert {fault["kind"] for fault in faults_in(arena.folder / "first")} <= {"illegal"}
    assert any(match["notes"] for match in games(arena.folder / "first"))

    server.process.kill()
    arena(*host, "--out=again")
    assert counters_of(arena, "again") == counters | {"cached": counters["calls"]}
