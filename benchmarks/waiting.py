"""Calls a second and memory, for a bot with `concurrency = 32` whose calls take 1 s.

The calls go to a mock of a model's server on loopback, by the `openai` client if it is installed,
and otherwise by `urllib`. Memory is the proportional set size (PSS) of all the arena's processes,
which counts a shared page once. It needs Linux.
"""

from __future__ import annotations

import contextlib
import http.server
import importlib.util
import json
import signal
import threading
import time
from pathlib import Path

import psutil
from harness import arena, run_parts, start

_CALL_SECONDS, _CONCURRENCY = 1.0, 32
_WARM_UP_SECONDS, _MEASURED_SECONDS = 20.0, 40.0
_GAME = ("--single-round", "--move-time", "60s", "--seed", 1)
_OPENAI = """from openai import OpenAI
client = OpenAI(base_url="{url}", api_key="none")
def call(): client.chat.completions.create(model="m", messages=[{{"role": "user", "content": "?"}}])
"""
_URLLIB = """import urllib.request
def call(): urllib.request.urlopen("{url}", b"?").read()
"""
_BOT = f"""from sample_bots.greedy import Greedy
class Waiting(Greedy):
    concurrency = {_CONCURRENCY}
    def choose(self, view):
        call()
        return super().choose(view)
"""
_calls: list[float] = []


class _Model(http.server.BaseHTTPRequestHandler):
    """A model that takes a second to answer."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        time.sleep(_CALL_SECONDS)
        _calls.append(time.monotonic())
        with contextlib.suppress(OSError):  # The run may have been stopped.
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps({"choices": [{"message": {"content": "draw"}}]}).encode())

    def log_message(self, *_: object) -> None:
        """Log nothing."""


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 128


def _write_bots() -> None:
    server = _Server(("127.0.0.1", 0), _Model)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    client = _OPENAI if importlib.util.find_spec("openai") else _URLLIB
    for name in ("a.py", "b.py"):
        Path(name).write_text(client.format(url=f"http://127.0.0.1:{server.server_port}") + _BOT)
    print(f"  The bots call by {'openai' if client is _OPENAI else 'urllib'}.")


def _memory_mb(process: psutil.Process) -> float:
    total = 0
    for each in [process, *process.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += each.memory_full_info().pss
    return total / 1e6


def _measure(*arguments: object, folder: str = "run") -> None:
    process = start(*arguments)
    log = Path(folder, "matches.jsonl.zst")
    while process.poll() is None and not log.exists():  # A tournament tries its bots first.
        time.sleep(0.5)
    time.sleep(_WARM_UP_SECONDS)
    began, peak = time.monotonic(), 0.0
    while time.monotonic() - began < _MEASURED_SECONDS and process.poll() is None:
        peak = max(peak, _memory_mb(process))
        time.sleep(4)
    rate = sum(at > began for at in _calls) / (time.monotonic() - began)
    if process.poll() is not None:
        raise SystemExit(f"arena {arguments} ended early:\n{process.communicate()[1]}")
    process.send_signal(signal.SIGINT)
    process.communicate()
    matches = arena("stats", folder, "--json").json["matches"]
    print(f"  {rate:.1f} calls a second, {peak:,.0f} MB, and {matches} matches logged by the end")


def host() -> None:
    """One such bot against `greedy`."""
    _write_bots()
    _measure("host", "a.py", "greedy", *_GAME, "--matches", 1000, "--out", "run")


def both() -> None:
    """Two such bots against each other."""
    _write_bots()
    _measure("host", "a.py", "b.py", *_GAME, "--matches", 1000, "--out", "run")


def compare() -> None:
    """`compare --cancel-luck --jobs 2`."""
    _write_bots()
    _measure("compare", "a.py", "greedy", *_GAME, "--cancel-luck", "--jobs", 2, "--out", "run")


def tournament() -> None:
    """Two such bots with `random` and `expert`, once their trial matches are over."""
    _write_bots()
    bots = ("a.py", "b.py", "random", "expert")
    _measure("tournament", *bots, *_GAME, "--out", "run")


def ladder() -> None:
    """One such bot on a ladder with `random` and `expert`."""
    _write_bots()
    arena("ladder", "add", "a.py", "random", "expert", *_GAME)
    _measure("ladder", "run", folder="ladder")


if __name__ == "__main__":
    run_parts(host, both, compare, tournament, ladder)
