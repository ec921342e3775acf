import shutil
import sys

import numpy as np
import pytest
from driver import NO_FAULTS, ROOT
from hypothesis import given, settings
from pettingzoo.test import api_test, seed_test
from positions import games, position, wander

from uno_sdk import Rules, learning

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(("players", "preset"), [(2, "official"), (4, "party"), (3, "lowest-wins")])
def test_it_passes_pettingzoos_own_tests(players, preset):
    def make():
        return learning.env(players, Rules.preset(preset, target=30, max_turns=80), "ansi")

    api_test(make(), num_cycles=100)
    seed_test(make, num_cycles=100)


def test_an_episode_rewards_its_winner_and_an_illegal_action_changes_nothing():
    env = learning.env(3, render_mode="ansi")
    env.reset(seed=1)
    picture = env.render()
    with pytest.raises(ValueError, match="Legal: "):
        env.step(int(np.argmin(env.last()[0]["action_mask"])))
    assert env.render() == picture and "> player_" in picture
    rewards = []
    for _ in env.agent_iter():
        seen, reward, over, _, _ = env.last()
        rewards += [reward] * over
        env.step(None if over else int(np.argmax(seen["action_mask"])))
    assert sorted(rewards) == [-0.5, -0.5, 1]


@given(games())
@settings(max_examples=15)
def test_the_mask_decodes_to_the_legal_actions_and_observations_stay_in_range(game):
    for r in wander(*game):
        view = r.view(r.seat)
        numbers = np.flatnonzero(learning.action_mask(view))
        assert {learning.decode_action(view, n) for n in numbers} == set(view.legal_actions)
        seen = learning.encode_view(view)
        assert 0 <= seen.min() <= seen.max() <= 1


def test_the_layout_does_not_depend_on_the_seat_and_does_not_change():
    one = position(["R7 W W", "G1", "B1 B2"], "R5", seven_o=True).view(0)
    other = position(["G1", "R7 W W", "B1 B2"], "R5", seven_o=True, seat=1, direction=-1).view(1)
    assert (learning.encode_view(one) == learning.encode_view(other)).all()
    places = list(np.flatnonzero(learning.encode_view(one)))
    assert places == [7, 52, 59, 113, 162, 166, 174, 175, 176, 195]
    assert list(np.flatnonzero(learning.action_mask(other))) == [52, 53, 54, 55, 61, 62, 104]


def test_the_example_trains_a_policy_that_enters_the_arena_unchanged(arena):
    shutil.copytree(ROOT / "examples/learned", arena.folder / "learned")
    arena.spawn(sys.executable, "learned/train.py", "--episodes", 50).finish()
    result = arena.json(
        "host", "learned", "random", "--single-round", "--matches", 10, "--no-duplicate"
    )
    assert result["bots"][0]["faults"] == NO_FAULTS
