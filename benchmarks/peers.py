"""The tools that people use today, each driven in its own usual way."""

from __future__ import annotations

import contextlib
import http.server
import io
import json
import multiprocessing
import random
import time
from collections.abc import Callable


def rlcard_env(is_training: bool) -> Callable[[], object]:
    """Return a function that plays one round between two random agents, in this process."""
    import rlcard
    from rlcard.agents.random_agent import RandomAgent

    env = rlcard.make("uno")
    env.set_agents([RandomAgent(env.num_actions)] * 2)
    return lambda: env.run(is_training=is_training)


def rlcard_steps_per_second() -> float:
    """Return the rate of both seats' steps, including forced ones, without timing the choices."""
    import rlcard

    env, spent = rlcard.make("uno"), 0.0
    state, _ = env.reset()
    for _ in range(20_000):
        action = random.choice(list(state["legal_actions"]))
        started = time.perf_counter()
        state, _ = env.step(action)
        if env.is_over():
            state, _ = env.reset()
        spent += time.perf_counter() - started
    return 20_000 / spent


def rlcard_game() -> Callable[[], None]:
    """Return a function that plays one random round, with no environment around it."""
    from rlcard.games.uno.game import UnoGame

    game = UnoGame()

    def play() -> None:
        state, _ = game.init_game()
        while not game.is_over():
            state, _ = game.step(random.choice(state["legal_actions"]))

    return play


def open_spiel_decisions_per_second() -> float:
    """Time random play-outs that stay in C++. Deals and draws do not count as decisions."""
    import pyspiel

    game = pyspiel.load_game("crazy_eights", {"players": 2, "use_special_cards": True})
    bots = [pyspiel.make_uniform_random_bot(seat, seat) for seat in range(2)]
    states = [game.new_initial_state() for _ in range(3000)]
    started = time.perf_counter()
    for seed, state in enumerate(states):
        pyspiel.evaluate_bots(state, bots, seed)
    seconds = time.perf_counter() - started
    return sum(step.player >= 0 for state in states for step in state.full_history()) / seconds


class _Agent(http.server.BaseHTTPRequestHandler):
    """A minimal agent behind a URL, so that only kaggle's side is timed."""

    def do_POST(self) -> None:
        self.rfile.read(int(self.headers["Content-Length"]))
        body = json.dumps({"action": random.randrange(3)}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        pass


def kaggle_decisions_per_second() -> float:
    """Time rock, paper, scissors, kaggle's lightest game, between two agents on loopback."""
    with contextlib.redirect_stdout(io.StringIO()):
        import kaggle_environments

    servers = [http.server.HTTPServer(("127.0.0.1", 0), _Agent) for _ in range(2)]
    agents = [multiprocessing.get_context("fork").Process(target=s.serve_forever) for s in servers]
    for agent in agents:
        agent.start()
    try:
        env = kaggle_environments.make("rps", configuration={"episodeSteps": 25})
        urls = [f"http://127.0.0.1:{server.server_port}" for server in servers]
        started = time.perf_counter()
        decisions = sum(2 * (len(env.run(urls)) - 1) for _ in range(20))
        return decisions / (time.perf_counter() - started)
    finally:
        for agent in agents:
            agent.kill()
