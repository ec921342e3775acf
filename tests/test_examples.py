"""The examples for people who come from other tools: examples/rlcard and examples/ci."""

import importlib.util
import os
import random
import re
import runpy
import shlex
import shutil
import sys
import types
from pathlib import Path

import numpy as np
import pytest
import rlcard
import yaml
from driver import NO_FAULTS, ROOT, needs

from uno_engine.options import PRESETS
from uno_sdk import Round, Rules, decide, play

RLCARD = ROOT / "examples/rlcard"
adapter = types.SimpleNamespace(**runpy.run_path(str(RLCARD / "adapter.py")))
WORKFLOW = yaml.safe_load((ROOT / "examples/ci/compare.yml").read_text())


def notation(name, with_color=False):
    """Translate an RLCard name, without the adapter's help."""
    color, trait = name.upper().split("-")
    if trait.startswith("WILD"):
        return ("W" if trait == "WILD" else "W4") + (f":{color}" if with_color else "")
    return color + trait[0]


def rlcard_positions(rounds):
    """Yield each state of some real RLCard rounds, with the arena's view of the same cards."""
    env, rng = rlcard.make("uno", {"seed": 1}), random.Random(1)
    for _ in range(rounds):
        state, seat = env.reset()
        while not env.is_over():
            # RLCard's `target` keeps a wild's original colour. This has the colour that was named.
            top = env.game.round.target.get_str()
            hands = [" ".join(notation(c.get_str()) for c in p.hand) for p in env.game.players]
            below = " ".join(map(notation, state["raw_obs"]["played_cards"][:-1]))
            if state["raw_obs"]["played_cards"]:  # A reshuffle in RLCard takes the top card too.
                position = Round.from_position(
                    Rules.preset(), hands, notation(top, True), seat=seat, discards=below
                )
                yield env._extract_state(state["raw_obs"] | {"target": top}), position.view(seat)
            if env.game.round.target not in env.game.round.played_cards:
                break
            state, seat = env.step(rng.choice(list(state["legal_actions"])))


def bot_that_answers(choose, use_raw=False):
    agent = types.SimpleNamespace(use_raw=use_raw, eval_step=lambda state: (choose(state), {}))
    return type("It", (adapter.RLCardBot,), {"agent": agent})


def test_an_agent_gets_the_state_that_rlcard_would_give_it():
    seen = set()
    for theirs, view in rlcard_positions(30):
        ours = adapter.rlcard_state(view)
        assert ours.keys() == theirs.keys() and ours["raw_obs"].keys() == theirs["raw_obs"].keys()
        assert np.array_equal(ours["obs"], theirs["obs"])
        for key in ("legal_actions", "raw_legal_actions"):
            assert sorted(ours[key]) == sorted(theirs[key])
        ours, theirs = ours["raw_obs"], theirs["raw_obs"]
        for key in ("target", "num_cards", "num_players", "current_player"):
            assert ours[key] == theirs[key]
        assert sorted(map(notation, ours["hand"])) == sorted(map(notation, theirs["hand"]))
        assert [*map(notation, ours["played_cards"])] == [*map(notation, theirs["played_cards"])]
        for name in set(theirs["legal_actions"]) - seen:
            seen.add(name)
            number = rlcard.games.uno.utils.ACTION_SPACE[name]
            expected = "draw" if name == "draw" else notation(name, True)
            assert decide(bot_that_answers(lambda _, n=name: n, use_raw=True), view) == expected
            assert decide(bot_that_answers(lambda _, n=number: n), view) == expected
    assert len(seen) == 61


def test_an_agent_sees_the_rounds_history_with_the_colours_that_were_named():
    position = Round.from_position(Rules.preset(), ["W G1 R2 R3", "W G5 B7"], "R5", seat=0)
    for action in ("W:G", "G5", "G1", "W:B"):
        position.apply(action)
    state = adapter.rlcard_state(position.view(0))
    assert state["raw_obs"]["played_cards"] == ["r-5", "g-wild", "g-5", "g-1", "b-wild"]
    assert state["action_record"] == [(0, "g-wild"), (1, "g-5"), (0, "g-1"), (1, "b-wild")]


@pytest.mark.parametrize("preset", PRESETS)
def test_whatever_an_agent_may_choose_is_legal_under_every_preset(preset):
    bot = bot_that_answers(lambda state: np.random.choice(list(state["legal_actions"])))
    for players in (2, 5):
        results = play([bot] * players, 20, rules=Rules.preset(preset, target=0), seed=1)
        assert sum(results.wins) == pytest.approx(20)


def test_rlcards_rule_based_agent_plays_as_the_readme_shows(arena):
    shutil.copytree(RLCARD, arena.folder / "examples/rlcard")
    readme = (RLCARD / "README.md").read_text()
    command, shown = re.search(r"\$ arena (.*)\n([^`]*)", readme).groups()
    printed = " ".join(arena(*shlex.split(command)).stdout.split())
    assert " ".join(shown.split()) in printed


@pytest.mark.skipif(not importlib.util.find_spec("torch"), reason="it needs `make test-training`")
def test_a_dqn_from_rlcards_training_plays(arena):
    shutil.copytree(RLCARD, arena.folder / "mine")
    arena.python("""
        import rlcard, torch
        from rlcard.agents.dqn_agent import DQNAgent
        env = rlcard.make("uno")
        agent = DQNAgent(num_actions=61, state_shape=env.state_shape[0], mlp_layers=[16])
        env.set_agents([agent, agent])
        for _ in range(10):
            for transition in rlcard.utils.reorganize(*env.run(is_training=True))[0]:
                agent.feed(transition)
        torch.save(agent, "mine/model.pth")
    """)
    result = arena.json("host", "mine/trained.py", "random", "--single-round", "--matches", 20)
    assert (result["bots"][0]["matches"], result["bots"][0]["faults"]) == (20, NO_FAULTS)


@needs("git")
@pytest.mark.parametrize(
    ("change", "status", "said"),
    [
        ("# Only a comment.\npass", 0, "never chose differently"),
        ("def call_uno(self, view, action): return False", 1, "mybot is worse than mybot@HEAD^"),
    ],
    ids=["harmless", "worse"],
)
def test_the_ci_job_passes_a_harmless_commit_and_fails_a_worse_one(arena, change, status, said):
    arena.write("requirements.txt", "uno-arena\n")
    arena.spawn("git", "init").finish()
    for body in ("pass", change):
        arena.greedy(WORKFLOW["env"]["BOT"], body=body)
        for words in ("add *.py *.txt", "-c user.name=A -c user.email=a@b commit -m change"):
            arena.spawn("git", *words.split()).finish()

    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = WORKFLOW["env"] | {"PATH": path, "PIP_NO_INDEX": "1"}
    *_, install, compare, keep = WORKFLOW["jobs"]["compare"]["steps"]
    arena.spawn("bash", "-ec", install["run"], **environment).finish()
    assert said in arena.spawn("bash", "-ec", compare["run"], **environment).finish(status).stdout
    assert (arena.folder / keep["with"]["path"] / "run.json").exists()
