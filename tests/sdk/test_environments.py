import copy
import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from hypothesis import given, settings
from positions import games

from sample_bots.expert import Expert
from sample_bots.greedy import Greedy
from uno_engine.options import PRESETS
from uno_sdk import Rules, learning

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def any_legal(masks, rng):
    return (masks * rng.random(masks.shape)).argmax(axis=-1)


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("opponent", ["heuristic", "random", Greedy, None])
def test_it_passes_gymnasiums_checker(preset, opponent):
    check_env(learning.gym_env(opponent, players=3, rules=preset, layout="history"))


@given(games())
@settings(max_examples=25)
def test_training_sees_what_a_live_view_gives(game):
    rules, players, seed = game
    env, rng = (
        learning.gym_env(None, players=players, rules=rules, layout="history"),
        np.random.default_rng(seed),
    )
    try:
        seen, _ = env.reset(seed=seed)
    except ValueError as error:
        assert "never has a choice" in str(error)
        return
    for _ in range(60):
        view, choices = env.view(), env.action_features()
        assert (seen["observation"] == learning.encode_view(view, "history")).all()
        assert (seen["action_mask"] == learning.action_mask(view)).all()
        assert (choices.features == learning.action_features(view)).all()
        assert tuple(learning.decode_action(view, n) for n in choices.actions) == view.legal_actions
        assert env.state_space.contains(env.state())
        seen, _, over, _, _ = env.step(any_legal(seen["action_mask"], rng))
        if over:
            break


@pytest.mark.parametrize("opponent", ["heuristic", "random", Expert, None])
def test_a_vector_of_one_plays_as_the_single_form_and_copies_play_on_alike(opponent):
    settings = {"players": 3, "rules": Rules.preset("party", target=60), "reward": "points"}
    single, vector = (
        learning.gym_env(opponent, **settings),
        learning.vector_env(1, opponent, **settings),
    )
    (seen, _), rng, over = single.reset(seed=4), np.random.default_rng(0), False
    vector.reset(seed=4)
    while not over:
        if rng.random() < 0.1:
            single, vector = copy.deepcopy(single), pickle.loads(pickle.dumps(vector))
        assert (vector.state()[0] == single.state()).all()
        action = any_legal(seen["action_mask"], rng)
        seen, reward, over, _, _ = single.step(action)
        many, rewards, overs, _, infos = vector.step(np.array([action]))
        assert (reward, over) == (rewards[0], overs[0])
        own = infos["final_obs"][0]["observation"] if over else many["observation"][0]
        assert (own == seen["observation"]).all() and many["action_mask"].any()


def test_the_pettingzoo_form_is_copied_and_has_a_state_with_every_hand():
    env = learning.env(3, "party", layout="history")
    env.reset(seed=2)
    for _ in range(10):
        twin, seen = pickle.loads(pickle.dumps(copy.deepcopy(env))), env.last()[0]
        for each in (env, twin):
            each.step(int(seen["action_mask"].argmax()))
        for agent in env.agents:
            assert (
                twin.observe(agent)["observation"]
                == learning.encode_view(env.view(agent), "history")
            ).all()
    view = env.view(env.agent_selection)
    assert (
        env.state()[196:250] == learning.encode_view(env.view(f"player_{view.next_seat}"))[:54]
    ).all()


@pytest.mark.parametrize("preset", ["official", "lowest-wins"])
def test_each_reward_adds_up_to_what_it_says(preset):
    totals = {}
    for reward in ("wins", "chances", "points"):
        env = learning.gym_env(
            None, players=3, rules=Rules.preset(preset, target=200), reward=reward, eager=True
        )
        (seen, _), over, totals[reward] = env.reset(seed=1), False, np.zeros(3)
        while not over:
            seen, _, over, _, info = env.step(seen["action_mask"].argmax())
            totals[reward] += info["rewards"]
    scores = np.array(env.view().scores) * (-1 if preset == "lowest-wins" else 1)
    assert list(totals["wins"]) == [1 if score == scores.max() else -0.5 for score in scores]
    assert totals["chances"] == pytest.approx(totals["wins"])
    assert totals["points"] == pytest.approx((scores - (scores.sum() - scores) / 2) / 100)


def test_a_bot_opponent_gets_its_parameters_and_all_its_hooks():
    heard = []

    class Listener(Greedy):
        def setup(self, word=""):
            heard.append(word)

        def on_round_end(self, result):
            heard.append("round")

        def on_match_end(self, result):
            heard.append("match")

    env = learning.gym_env([(Listener, {"word": "hello"}), "random"], players=3)
    (seen, _), over = env.reset(seed=1), False
    while not over:
        seen, _, over, _, _ = env.step(seen["action_mask"].argmax())
    assert heard == ["hello", "round", "match"]


def test_eager_ends_the_endless_drawing_of_an_untrained_policy():
    lengths = {}
    for eager in (False, True):
        envs = RecordEpisodeStatistics(learning.vector_env(32, None, eager=eager))
        (seen, _), rng, ended = envs.reset(seed=1), np.random.default_rng(1), 0
        for _ in range(300):
            seen, _, over, _, _ = envs.step(any_legal(seen["action_mask"], rng))
            ended += over.sum()
        lengths[eager] = 32 * 300 / max(ended, 1)
    assert lengths[True] < 40 < 200 < lengths[False]


def test_bad_input_is_named_and_an_illegal_action_is_replaced_and_reported():
    for wrong, said in [
        ({"opponent": "heuristc"}, "Did you mean 'heuristic'"),
        ({"layout": "rich"}, "layout"),
        ({"reward": "score"}, "reward"),
        ({"opponent": ["random"], "players": 4}, "need 3 opponents"),
    ]:
        with pytest.raises(ValueError, match=said):
            learning.vector_env(2, **wrong)
    envs = learning.vector_env(2)
    masks = envs.reset(seed=1)[0]["action_mask"]
    before = envs.state()
    with pytest.raises(ValueError, match="from 0 to 108"):
        envs.step([masks[0].argmax(), 109])
    assert (envs.state() == before).all()
    assert list(envs.step([masks[0].argmax(), masks[1].argmin()])[4]["illegal"]) == [False, True]
