"""For learned policies: views as arrays, and with the `learn` extra a PettingZoo environment."""

from typing import Any

from uno_sdk.learning.encoding import (
    ACTION_COUNT,
    OBSERVATION_SIZE,
    action_mask,
    decode_action,
    encode_action,
    encode_view,
)

__all__ = [
    "ACTION_COUNT",
    "OBSERVATION_SIZE",
    "action_mask",
    "decode_action",
    "encode_action",
    "encode_view",
    "env",
]


def env(*arguments: Any, **settings: Any) -> Any:
    """A `UnoEnv`, wrapped as PettingZoo's own environments are."""
    try:
        from pettingzoo.utils.wrappers import OrderEnforcingWrapper

        from uno_sdk.learning.environment import UnoEnv
    except ImportError as error:
        raise ImportError("the environment needs the extra: pip install '.[learn]'") from error
    return OrderEnforcingWrapper(UnoEnv(*arguments, **settings))
