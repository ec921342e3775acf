"""Importing this module registers `UnoArena-v0` with Gymnasium.

It is apart from `uno_sdk.learning`, which bots import, because Gymnasium is slow to load.
"""

from typing import Any

import gymnasium
from gymnasium.vector import AutoresetMode

from uno_sdk.learning.gymnasium_vector_env import UnoVectorEnv


def _make_vec(num_envs: int, **settings: Any) -> UnoVectorEnv:
    """The default autoreset mode here is Gymnasium's own, which all of its wrappers accept."""
    settings.setdefault("autoreset_mode", AutoresetMode.NEXT_STEP)
    return UnoVectorEnv(num_envs, **settings)


gymnasium.register(
    "UnoArena-v0",
    entry_point="uno_sdk.learning:gym_env",
    vector_entry_point="uno_sdk.envs:_make_vec",
)
