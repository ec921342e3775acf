"""The registration of `UnoArena-v0` with Gymnasium, which happens on import.

It is separate from `uno_sdk.learning`, which bots import, because Gymnasium is slow to load.
"""

import functools

import gymnasium

from uno_sdk import learning

# This is Gymnasium's own default mode, which all of its wrappers accept.
_make_vec = functools.partial(learning.vector_env, autoreset_mode="NextStep")
gymnasium.register(
    "UnoArena-v0",
    entry_point="uno_sdk.learning:gym_env",
    vector_entry_point="uno_sdk.envs:_make_vec",
)
