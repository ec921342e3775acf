import numpy as np
import pytest
from driver import read_log
from hypothesis import given, settings
from pettingzoo.test import api_test, seed_test
from positions import games, play, position, wander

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


@given(games())
@settings(max_examples=25)
def test_hidden_cards_never_reach_an_observation_or_a_feature(game):
    def numbers(view):
        return np.append(learning.encode_view(view, "history"), learning.action_features(view))

    for turn, r in zip(range(60), wander(*game), strict=False):
        view = r.view(r.seat)
        seen = numbers(view)
        assert 0 <= seen.min() <= seen.max() <= 1
        assert (numbers(view.sample_round(turn).view(r.seat)) == seen).all()


def test_the_history_has_what_a_challenge_needs():
    r = position(["G1 G2 B3", "W4 R1 Y2"], "R5", "B9")
    play(r, "draw", "W4:Y")
    seen = learning.encode_view(r.view(0), "history")
    assert (seen[:196] == learning.encode_view(r.view(0))).all()
    assert list(seen[196:200]) == [1, 0, 0, 0]
    own, other = seen[254:281], seen[281:308]
    assert list(own[:5]) == [0.25, 1, 1, 1, 0.25] and own[10] == 0.25
    assert list(other[18:22]) == [0, 1, 0, 0]


def test_features_name_no_colour_and_say_what_an_action_leaves():
    def features(hands, top):
        view = position(hands, top).view(0)
        rows = learning.action_features(view)
        return {
            str(a): dict(zip(learning.FEATURE_NAMES, row, strict=True))
            for a, row in zip(view.legal_actions, rows, strict=True)
        }

    red, blue = features(["RS R2 W4", "G1 G2"], "R5"), features(["BS B2 W4", "Y1 G2"], "B5")
    assert red["RS"] == blue["BS"] and red["W4:R"] == blue["W4:B"]
    assert [red["RS"][name] for name in ("skip", "keeps_turn", "goes_out", "bluff")] == [1, 1, 1, 0]
    assert (red["W4:G"]["bluff"], red["W4:G"]["can_follow"], red["draw"]["draw"]) == (1, 0, 1)


BATCHED = """
from uno_sdk import Bot

class Counter(Bot):
    def setup(self, step: int = 0):
        self.step, self.count = step, 0

    @classmethod
    def choose_many(cls, views):
        for view in views:
            view.bot.count += view.bot.step
            view.note(view.bot.count)
        return [view.legal_actions[0] for view in views]
"""


def test_a_batched_bot_has_its_parameters_and_a_state_for_each_match(arena):
    arena.write("counter.py", BATCHED)
    game = ("--single-round", "--matches", 40, "--param", "counter.step=3", "--out", "run")
    arena("host", "counter.py", "random", *game)
    for match in read_log(arena.folder / "run"):
        counts = [int(note["text"]) for note in match.get("notes", [])]
        assert counts == list(range(3, 3 * len(counts) + 1, 3))
