"""For learned policies: views as arrays, and with the `learn` extra three environments."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from uno_sdk.learning.encoding import (
    ACTION_COUNT,
    OBSERVATION_SIZE,
    OBSERVATION_SIZES,
    action_features,
    action_mask,
    decode_action,
    encode_action,
    encode_view,
)
from uno_sdk.learning.features import FEATURE_NAMES, SITUATION_SIZE

if TYPE_CHECKING:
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


def env(*arguments: Any, **settings: Any) -> Any:
    """A `UnoEnv`, wrapped as PettingZoo's own environments are."""
    with _needing_the_extra():
        from pettingzoo.utils.wrappers import OrderEnforcingWrapper

        from uno_sdk.learning.pettingzoo_env import UnoEnv
    return OrderEnforcingWrapper(UnoEnv(*arguments, **settings))


def gym_env(*arguments: Any, **settings: Any) -> UnoGymEnv:
    """One agent's Gymnasium environment. docs/learning.md has the settings."""
    with _needing_the_extra():
        from uno_sdk.learning.gymnasium_env import UnoGymEnv
    return UnoGymEnv(*arguments, **settings)


def vector_env(num_envs: int, *arguments: Any, **settings: Any) -> UnoVectorEnv:
    """That many tables, as a Gymnasium `VectorEnv`, with the settings of `gym_env`."""
    with _needing_the_extra():
        from uno_sdk.learning.gymnasium_vector_env import UnoVectorEnv
    return UnoVectorEnv(num_envs, *arguments, **settings)


@contextlib.contextmanager
def _needing_the_extra() -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError("the environment needs the extra: pip install '.[learn]'") from error
