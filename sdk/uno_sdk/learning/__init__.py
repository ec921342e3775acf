"""Views as arrays, and three learning environments that need the `learn` extra."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from uno_sdk.learning.encoding import (
    ACTION_COUNT,
    OBSERVATION_SIZE,
    OBSERVATION_SIZES,
    Layout,
    action_features,
    action_mask,
    decode_action,
    encode_action,
    encode_view,
)
from uno_sdk.learning.features import FEATURE_NAMES, SITUATION_SIZE

if TYPE_CHECKING:
    from gymnasium.vector import AutoresetMode

    from uno_engine import Rules
    from uno_sdk.learning.common import Opponents, Reward
    from uno_sdk.learning.gymnasium_env import UnoGymEnv
    from uno_sdk.learning.gymnasium_vector_env import UnoVectorEnv

__all__ = [
    "ACTION_COUNT",
    "FEATURE_NAMES",
    "OBSERVATION_SIZE",
    "OBSERVATION_SIZES",
    "SITUATION_SIZE",
    "action_features",
    "action_mask",
    "decode_action",
    "encode_action",
    "encode_view",
    "env",
    "gym_env",
    "vector_env",
]


def env(
    players: int = 2,
    rules: Rules | str | None = None,
    render_mode: str | None = None,
    *,
    reward: Reward = "wins",
    layout: Layout = "basic",
    eager: bool = False,
) -> Any:
    """Make a PettingZoo AEC environment, with an agent in each seat. See docs/learning.md."""
    with _needing_the_extra():
        from pettingzoo.utils.wrappers import OrderEnforcingWrapper

        from uno_sdk.learning import common, pettingzoo_env
    config = common.read_config(players, rules, None, reward, eager)
    return OrderEnforcingWrapper(pettingzoo_env.UnoEnv(config, layout, render_mode))


def gym_env(
    opponent: Opponents = "heuristic",
    *,
    players: int = 2,
    rules: Rules | str | None = None,
    reward: Reward = "wins",
    layout: Layout = "basic",
    eager: bool = False,
    render_mode: str | None = None,
) -> UnoGymEnv:
    """Make a Gymnasium environment for one agent. docs/learning.md explains the settings."""
    with _needing_the_extra():
        from uno_sdk.learning import common, gymnasium_env
    config = common.read_config(players, rules, opponent, reward, eager)
    return gymnasium_env.UnoGymEnv(config, layout, render_mode)


def vector_env(
    num_envs: int,
    opponent: Opponents = "heuristic",
    *,
    players: int = 2,
    rules: Rules | str | None = None,
    reward: Reward = "wins",
    layout: Layout = "basic",
    eager: bool = False,
    render_mode: str | None = None,
    autoreset_mode: AutoresetMode | str = "SameStep",
) -> UnoVectorEnv:
    """Make a Gymnasium `VectorEnv` of `num_envs` tables, each with the settings of `gym_env`."""
    with _needing_the_extra():
        from uno_sdk.learning import common, gymnasium_vector_env
    config = common.read_config(players, rules, opponent, reward, eager, layout == "history")
    return gymnasium_vector_env.UnoVectorEnv(num_envs, config, layout, render_mode, autoreset_mode)


@contextlib.contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        how = "pip install gymnasium pettingzoo"
        raise ImportError(f"the environments need the `learn` extra. Run: {how}") from error
