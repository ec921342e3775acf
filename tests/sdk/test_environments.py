import copy
import inspect
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode, SyncVectorEnv
from gymnasium.wrappers import vector as wrappers
from hypothesis import given, settings
from positions import games

from sample_bots.expert import Expert
from sample_bots.greedy import Greedy
from uno_engine.options import PRESETS
from uno_sdk import Rules, learning

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
ID = "uno_sdk.envs:UnoArena-v0"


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
        envs = wrappers.RecordEpisodeStatistics(learning.vector_env(32, None, eager=eager))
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


def assert_has_all_of(ours, theirs):
    """Every info that Gymnasium gives for a table is in ours, with the same value."""
    for key, value in theirs.items():
        if key == "final_info":
            assert_has_all_of(ours[key], value)
        elif key == "final_obs":
            assert data_equivalence(ours[key], value, exact=True)
        else:
            np.testing.assert_array_equal(ours[key], value)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("opponent", ["random", None])
def test_the_vector_form_plays_as_gymnasiums_own_through_every_kind_of_reset(mode, opponent):
    rules = Rules.preset("party", target=20, hand_size=2)
    settings = {"players": 3, "rules": rules, "eager": True, "render_mode": "ansi"}
    ours = learning.vector_env(3, opponent, **settings, layout="history", autoreset_mode=mode)
    makers = [lambda: learning.gym_env(opponent, **settings, layout="history")] * 3
    theirs = SyncVectorEnv(makers, autoreset_mode=mode)
    ours, theirs = wrappers.DictInfoToList(ours), wrappers.DictInfoToList(theirs)
    rng, ended = np.random.default_rng(0), 0

    def both(call):
        (*own, own_infos), (*other, other_infos) = call(ours), call(theirs)
        assert data_equivalence(own, other, exact=True) and ours.render() == theirs.render()
        for own_info, other_info in zip(own_infos, other_infos, strict=True):
            assert_has_all_of(own_info, other_info)
            assert ("final_info" in own_info) == ("final_info" in other_info)
        return own

    def reset(seed=None, mask=None):
        both(lambda e: e.reset(seed=seed, options=None if mask is None else {"reset_mask": mask}))

    for seed, mask in [(5, None), (None, None), ([1, None, 1], None), (9, np.arange(3) > 0)]:
        reset(seed, mask)
        for _ in range(40):
            masks = np.array(ours.unwrapped.call("action_masks"))
            assert (masks == theirs.unwrapped.call("action_masks")).all()
            assert len(ours.unwrapped.action_features().actions) == masks.sum()
            actions = any_legal(masks, rng) if rng.random() < 0.9 else rng.integers(109, size=3)
            over = both(lambda envs: envs.step(actions))[2]  # noqa: B023
            ended += over.sum()
            if mode is AutoresetMode.DISABLED and over.any():
                with pytest.raises(ResetNeeded, match="reset_mask"):
                    ours.step(actions)
                reset(mask=over)
    assert ended > 9


@pytest.mark.parametrize(
    "wrap",
    [
        lambda envs: wrappers.NormalizeObservation(wrappers.FlattenObservation(envs)),
        lambda envs: wrappers.DtypeObservation(wrappers.FlattenObservation(envs), np.float16),
        lambda envs: wrappers.FilterObservation(envs, ["observation"]),
        lambda envs: wrappers.TransformObservation(envs, lambda seen: seen),
        lambda envs: wrappers.TransformAction(envs, lambda actions: actions),
        lambda envs: wrappers.NormalizeReward(wrappers.ClipReward(envs, 0, 1)),
        lambda envs: wrappers.TransformReward(wrappers.RecordEpisodeStatistics(envs), abs),
    ],
)
def test_gymnasiums_wrappers_give_the_same_over_the_registered_vector_form_as_over_its_own(wrap):
    settings = {"eager": True, "rules": Rules.preset(target=0, hand_size=2)}
    ours = wrap(gymnasium.make_vec(ID, 2, **settings))
    theirs = wrap(gymnasium.make_vec(ID, 2, vectorization_mode="sync", **settings))
    assert type(ours.unwrapped) is type(learning.vector_env(1))
    assert data_equivalence(ours.reset(seed=1)[0], theirs.reset(seed=1)[0])
    ended = 0
    for _ in range(25):
        actions = ours.unwrapped.action_masks().argmax(axis=1)
        own = ours.step(actions)
        assert data_equivalence(own[:4], theirs.step(actions)[:4])
        ended += own[2].sum()
    assert ended


def test_the_registered_id_makes_the_single_form_and_refuses_pictures_as_a_type_error():
    env = gymnasium.make(ID, players=3)
    assert data_equivalence(env.reset(seed=1), learning.gym_env(players=3).reset(seed=1))
    assert env.spec.make().unwrapped.players == 3
    with pytest.raises(TypeError, match="'human', 'ansi' or None"):
        gymnasium.make(ID, render_mode="rgb_array")


def test_what_the_vector_form_cannot_do_is_refused_and_changes_nothing():
    with pytest.raises(ValueError, match="NextStep"):
        learning.vector_env(2, autoreset_mode="next")
    envs = learning.vector_env(2)
    with pytest.raises(ResetNeeded):
        envs.reset(options={"reset_mask": np.array([True, False])})
    envs.reset(seed=np.int64(1))
    before = envs.state()
    for wrong, said in [
        ({"seed": [1, 2, 3]}, "one seed, or 2"),
        ({"seed": [1, -2]}, "negative"),
        ({"options": {"reset_masks": 1}}, "Did you mean 'reset_mask'"),
        ({"options": {"reset_mask": np.array([0, 1])}}, "2 bools"),
    ]:
        with pytest.raises(ValueError, match=said):
            envs.reset(**wrong)
    for refused in (lambda: envs.call("view"), lambda: envs.set_attr("players", 3)):
        with pytest.raises(AttributeError, match="vectorization_mode"):
            refused()
    assert (envs.state() == before).all() and envs.get_attr("players") == (2, 2)


@pytest.mark.parametrize("make", [learning.env, learning.gym_env, learning.vector_env])
def test_help_shows_each_setting_with_its_default(make):
    shown = inspect.signature(make).parameters
    assert [shown[name].default for name in ("players", "reward", "eager")] == [2, "wins", False]
