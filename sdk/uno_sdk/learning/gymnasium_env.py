"""UNO as a Gymnasium environment for one agent."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from uno_engine import View
from uno_sdk.learning import batch, common
from uno_sdk.learning.common import Choices, Observation
from uno_sdk.learning.encoding import ACTION_COUNT, Layout, rows_of, size_of
from uno_sdk.learning.table import EnvConfig, EnvTable


class UnoGymEnv(Env[Any, Any]):
    """An environment in which each episode is one match. `learning.gym_env` makes it."""

    metadata = {"render_modes": ["human", "ansi"], "render_fps": 1}  # noqa: RUF012

    def __init__(self, config: EnvConfig, layout: Layout, render_mode: str | None) -> None:
        common.check_render_mode(render_mode)
        self.players, self.rules, self.render_mode = config.players, config.rules, render_mode
        self.observation_space = common.observation_space(size_of(layout))
        self.action_space = spaces.Discrete(ACTION_COUNT)
        self._batch = batch.TableBatch(config, layout == "history", autoreset=False)
        self.state_space = common.state_space(self._batch.observer)
        self._seeded_by: np.random.Generator | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Deal a new match. With no seed, continue the sequence of deals from the last seed."""
        super().reset(seed=seed)
        is_new, self._seeded_by = self.np_random is not self._seeded_by, self.np_random
        self._batch.deal({0: common.table_seed(self.np_random) if is_new else None})
        seen = common.first_observation(self._batch.observe().observations, self.rules)
        return seen, {"seat": self._table().seat()}

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Take an action, or the most passive if it is illegal, and play to the next choice."""
        if self._table().match.over:
            raise ResetNeeded("the match is over: call reset()")
        result = self._batch.step([int(action)])
        if result.illegal:
            warnings.warn("an illegal action was replaced: use action_masks()", stacklevel=2)
        reward, *rewards = result.rewards or [0.0] * (1 + self.players)
        info = {
            "seat": self._table().seat(),
            "rewards": tuple(rewards),
            "round_over": bool(result.round_over),
            "illegal": bool(result.illegal),
        }
        if self.render_mode == "human":
            self.render()
        seen = common.first_observation(result.observations, self.rules)
        return seen, reward, bool(result.over), False, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Return whether each action is legal, in the form that sb3-contrib asks for."""
        self._table()
        return rows_of(self._batch.observe().observations.masks).ravel() > 0

    def action_features(self) -> Choices:
        """Return a row of features for each legal action."""
        return common.choices(self._batch.observer, [self._table()])

    def state(self) -> NDArray[np.float32]:
        """Return, for a critic, the `basic` observation and then each other seat's hand."""
        return common.states(self._batch.observer, [self._table()]).ravel()

    def view(self) -> View:
        """Return what the agent sees, as the `View` that a bot would get."""
        return self._table().match.round.view(self._table().seat())

    def render(self) -> Any:
        """Return the table as text, with every hand shown, or print it in "human" mode."""
        return common.render(self._table().match, self.render_mode)

    def _table(self) -> EnvTable:
        if not self._batch.tables:
            raise ResetNeeded("call reset() first")
        return self._batch.tables[0]
