import importlib.util
import sys
from pathlib import Path

import numpy as np
import pytest
from driver import NO_FAULTS, ROOT

import sample_bots
from sample_bots.expert import Expert
from sample_bots.master import Master
from uno_engine.options import PRESETS
from uno_sdk import Rules, play

needs_torch = pytest.mark.skipif(
    not importlib.util.find_spec("sb3_contrib"),
    reason="it needs the train group: `make test-training`",
)


@pytest.mark.parametrize("preset", PRESETS)
def test_it_plays_every_table_size(preset):
    for players in range(2, 11):
        bots = [Master, (Master, {"temperature": 1.0})] * 5
        results = play(bots[:players], 2, rules=Rules.preset(preset, target=50), seed=1)
        assert sum(results.wins) == pytest.approx(2)
        assert not any(events[-1].blocked for match in results.matches for events in match.rounds)


def test_it_is_small_and_beats_expert():
    assert Path(sample_bots.__file__).with_name("master.npz").stat().st_size < 1_000_000
    results = play([Master, Expert], 1500, rules=Rules.preset("official", target=0), seed="test")
    assert results.win_rates[0] > 0.53


def test_a_ladders_copy_of_it_plays_in_the_sandbox(arena, sandbox):
    arena("ladder", "add", "master", "random", "--single-round", "--sandbox")
    bots = arena.json("ladder", "run", "--matches", 20)["bots"]
    assert [(bot["matches"], bot["faults"]) for bot in bots] == [(20, NO_FAULTS)] * 2


@needs_torch
def test_training_repeats_from_a_seed_and_its_bot_enters_the_arena(arena):
    script = ROOT / "examples/master/train.py"
    for running in [arena.spawn(sys.executable, script, name, "--millions", 0.1) for name in "ab"]:
        running.finish()
    one, other = (np.load(arena.folder / name / "weights.npz") for name in "ab")
    assert one["last"].any() and all((one[key] == other[key]).all() for key in one)
    result = arena.json("host", "a", "random", "--single-round", "--matches", 10)
    assert result["bots"][0]["faults"] == NO_FAULTS


@needs_torch
def test_maskable_ppo_needs_no_glue(arena):
    said = arena.python("""
        from sb3_contrib import MaskablePPO
        from uno_sdk import learning
        import warnings
        warnings.filterwarnings("error", "an illegal action")
        model = MaskablePPO("MultiInputPolicy", learning.gym_env(eager=True), n_steps=128, seed=1)
        print(model.learn(256).num_timesteps, len(model.ep_info_buffer) > 10)
        from stable_baselines3.common.env_util import make_vec_env
        envs = make_vec_env("uno_sdk.envs:UnoArena-v0", 2, env_kwargs={"eager": True})
        model = MaskablePPO("MultiInputPolicy", envs, n_steps=128, seed=1)
        print(model.learn(256).num_timesteps, len(model.ep_info_buffer) > 10)
    """)
    assert said.split() == ["256", "True"] * 2
