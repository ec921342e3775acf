"""UNO as a Gymnasium vector environment: many tables, stepped in one compiled loop."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from uno_engine import Rules
from uno_sdk.learning import common, hall
from uno_sdk.learning.common import Choices, Observation, Opponents, Reward
from uno_sdk.learning.encoding import ACTION_COUNT, Layout, rows_of, size_of

Infos = dict[str, Any]


class UnoVectorEnv(VectorEnv[Observation, NDArray[Any], NDArray[Any]]):
    """A match that ends is dealt anew in the same step, so every observation has a legal action."""

    metadata = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}  # noqa: RUF012

    def __init__(
        self,
        num_envs: int,
        opponent: Opponents = "heuristic",
        *,
        players: int = 2,
        rules: Rules | str | None = None,
        reward: Reward = "wins",
        layout: Layout = "basic",
        eager: bool = False,
    ) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs must be at least 1, not {num_envs}")
        game = common.read_game(players, rules, opponent, reward, eager, layout == "history")
        self.num_envs, self.players, self.rules = num_envs, players, game.rules
        self.single_observation_space = common.observation_space(size_of(layout))
        self.single_action_space = spaces.Discrete(ACTION_COUNT)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._hall = hall.Hall(game, hall.Scribe(game, layout == "history"), deals_anew=True)
        self.single_state_space = common.state_space(self._hall.scribe)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Infos]:
        super().reset(seed=seed)
        self._hall.open(self.np_random.integers(1 << 62, size=self.num_envs).tolist())
        return self._observe(self._hall.look(), {})

    def step(
        self, actions: NDArray[Any]
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Infos]:
        numbers = np.asarray(actions)
        if numbers.shape != (self.num_envs,) or numbers.dtype.kind not in "iu":
            raise ValueError(
                f"give {self.num_envs} whole numbers, not {numbers.dtype} of shape {numbers.shape}"
            )
        turn = self._open().step(numbers.tolist())
        rewards = np.zeros((self.num_envs, 1 + self.players))
        rewards[turn.round_over] = np.reshape(turn.rewards, (-1, 1 + self.players))
        over = self._at(turn.over)
        infos = self._for_all(
            rewards=rewards[:, 1:],
            round_over=self._at(turn.round_over),
            illegal=self._at(turn.illegal),
        )
        if turn.over:
            last = common.observations(turn.last_page, self.rules)
            final = np.empty(self.num_envs, object)
            final[over] = [
                {"observation": seen, "action_mask": mask}
                for seen, mask in zip(last["observation"], last["action_mask"], strict=True)
            ]
            infos |= {"final_obs": final, "final_info": {}}
            infos |= {"_final_obs": over.copy(), "_final_info": over.copy()}
        seen, infos = self._observe(turn, infos)
        return seen, rewards[:, 0], over, np.zeros_like(over), infos

    def action_masks(self) -> NDArray[np.bool_]:
        return rows_of(self._open().look().page.masks) > 0

    def action_features(self) -> Choices:
        """It needs `layout="history"`."""
        return common.choices(self._hall.scribe, self._open().tables)

    def state(self) -> NDArray[np.float32]:
        """For a critic: the `basic` observation, and then each other seat's hand."""
        return common.states(self._hall.scribe, self._open().tables)

    def _open(self) -> hall.Hall:
        if not self._hall.tables:
            raise ResetNeeded("call reset() first")
        return self._hall

    def _observe(self, turn: hall.Turn, infos: Infos) -> tuple[Observation, Infos]:
        seats = rows_of(turn.seats).ravel().astype(np.int64)
        return common.observations(turn.page, self.rules), infos | self._for_all(seat=seats)

    def _at(self, places: list[int]) -> NDArray[np.bool_]:
        flags = np.zeros(self.num_envs, bool)
        flags[places] = True
        return flags

    def _for_all(self, **infos: NDArray[Any]) -> Infos:
        """Gymnasium wants a mask beside each, of the tables that have it."""
        return infos | {f"_{key}": np.ones(self.num_envs, bool) for key in infos}
