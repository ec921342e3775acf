"""UNO as a Gymnasium vector environment, which is stepped in one compiled loop."""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from uno_engine.spelling import did_you_mean
from uno_sdk.learning import batch, common
from uno_sdk.learning.common import Choices, Observation
from uno_sdk.learning.encoding import ACTION_COUNT, Layout, rows_of, size_of
from uno_sdk.learning.gymnasium_env import UnoGymEnv
from uno_sdk.learning.table import EnvConfig

Infos = dict[str, Any]
_PER_TABLE = ("action_masks", "state", "render")
_SHARED = ("players", "rules", "render_mode")
_USE_SYNC = 'For separate environments, use gymnasium.make_vec(..., vectorization_mode="sync").'


class UnoVectorEnv(VectorEnv[Observation, NDArray[Any], NDArray[Any]]):
    """A vector environment that plays like a `SyncVectorEnv` of `UnoGymEnv`, seed for seed."""

    def __init__(
        self,
        num_envs: int,
        config: EnvConfig,
        layout: Layout,
        render_mode: str | None,
        autoreset_mode: AutoresetMode | str,
    ) -> None:
        if num_envs < 1:
            raise ValueError(f"num_envs must be at least 1, not {num_envs}")
        common.check_render_mode(render_mode)
        modes = [mode.value for mode in AutoresetMode]
        if not isinstance(autoreset_mode, AutoresetMode) and autoreset_mode not in modes:
            raise ValueError(did_you_mean("autoreset mode", str(autoreset_mode), modes))
        self.render_mode, self.autoreset_mode = render_mode, AutoresetMode(autoreset_mode)
        self.metadata = UnoGymEnv.metadata | {"autoreset_mode": self.autoreset_mode}
        self.num_envs, self.players, self.rules = num_envs, config.players, config.rules
        self.single_observation_space = common.observation_space(size_of(layout))
        self.single_action_space = spaces.Discrete(ACTION_COUNT)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        self._batch = batch.TableBatch(config, layout == "history", autoreset=same_step)
        self.single_state_space = common.state_space(self._batch.observer)
        self._seeded_by: np.random.Generator | None = None

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Infos]:
        """Start a match at every table, or at those in `options["reset_mask"]`.

        Table `i` gets `seed + i`, or `seed[i]`. With None, it continues its sequence of deals.
        """
        mask = self._read_mask(options or {})
        seeds = self._read_seeds(seed)
        if isinstance(seed, int | np.integer):
            super().reset(seed=int(seed))
        is_new, self._seeded_by = self.np_random is not self._seeded_by, self.np_random
        table_seeds: dict[int, int | None] = {}
        for place in np.flatnonzero(mask).tolist():
            if seeds[place] is not None:
                table_seeds[place] = common.table_seed(np.random.default_rng(seeds[place]))
            else:
                table_seeds[place] = common.table_seed(self.np_random) if is_new else None
        self._batch.deal(table_seeds)
        result = self._batch.observe()
        seen = common.observations(result.observations, self.rules)
        return seen, _masked(mask, seat=_seats(result))

    def step(
        self, actions: NDArray[Any]
    ) -> tuple[Observation, NDArray[Any], NDArray[Any], NDArray[Any], Infos]:
        """Take an action at each table. `autoreset_mode` says what follows a match's end."""
        numbers = np.asarray(actions)
        if numbers.shape != (self.num_envs,) or numbers.dtype.kind not in "iu":
            raise ValueError(
                f"give {self.num_envs} whole numbers, not {numbers.dtype} of shape {numbers.shape}"
            )
        if self.autoreset_mode is not AutoresetMode.SAME_STEP:
            ended = [table.match.over for table in self._open().tables]
            if self.autoreset_mode is AutoresetMode.DISABLED and any(ended):
                raise ResetNeeded(
                    f"the match at table {ended.index(True)} is over: "
                    'call reset(options={"reset_mask": terminations})'
                )
            numbers = np.where(ended, 0, numbers)
        result = self._open().step(numbers.tolist())
        rewards = np.zeros((self.num_envs, 1 + self.players))
        rewards[result.round_over] = np.reshape(result.rewards, (-1, 1 + self.players))
        over = self._at(result.over)
        infos = _masked(
            np.ones_like(over),
            seat=_seats(result),
            rewards=rewards[:, 1:],
            round_over=self._at(result.round_over),
            illegal=self._at(result.illegal),
        )
        if result.final_seats:
            infos |= self._finals(result, over, infos)
        if self.render_mode == "human":
            self.render()
        seen = common.observations(result.observations, self.rules)
        return seen, rewards[:, 0], over, np.zeros_like(over), infos

    def action_masks(self) -> NDArray[np.bool_]:
        """Return whether each action is legal, with a row for each table."""
        return rows_of(self._open().observe().observations.masks) > 0

    def action_features(self) -> Choices:
        """Return a row of features for each legal action. This needs `layout="history"`."""
        return common.choices(self._batch.observer, self._open().tables)

    def state(self) -> NDArray[np.float32]:
        """Return, for a critic, each `basic` observation and then each other seat's hand."""
        return common.states(self._batch.observer, self._open().tables)

    def render(self) -> tuple[Any, ...]:
        """Return each table as text, with every hand shown, or print them in "human" mode."""
        return tuple(common.render(table.match, self.render_mode) for table in self._open().tables)

    def call(self, name: str) -> tuple[Any, ...]:
        """Return a method's result, or a setting, for each table, as `SyncVectorEnv.call` does."""
        if name in _PER_TABLE:
            return tuple(getattr(self, name)())
        if name in _SHARED:
            return (getattr(self, name),) * self.num_envs
        offered = ", ".join(_PER_TABLE + _SHARED)
        raise AttributeError(f"these tables have no {name!r}, only {offered}. {_USE_SYNC}")

    get_attr = call

    def set_attr(self, name: str, values: object) -> NoReturn:
        """Raise AttributeError, since the tables share their settings."""
        raise AttributeError(
            f"{name!r} cannot be set: the tables share their settings. {_USE_SYNC}"
        )

    def _read_mask(self, options: dict[str, Any]) -> NDArray[np.bool_]:
        for name in options.keys() - {"reset_mask"}:
            raise ValueError(did_you_mean("reset option", str(name), ["reset_mask"]))
        mask = np.asarray(options.get("reset_mask", [True] * self.num_envs))
        if mask.shape != (self.num_envs,) or mask.dtype != bool:
            raise ValueError(
                f"reset_mask must be {self.num_envs} bools, not {mask.dtype} of shape {mask.shape}"
            )
        if not self._batch.tables and not mask.all():
            raise ResetNeeded("call reset() for all tables first")
        return mask

    def _read_seeds(self, seed: int | Sequence[int | None] | None) -> list[int | None]:
        if seed is None:
            return [None] * self.num_envs
        if not isinstance(seed, Sequence | np.ndarray):
            seed = range(operator.index(seed), operator.index(seed) + self.num_envs)
        if len(seed) != self.num_envs:
            raise ValueError(f"give one seed, or {self.num_envs} of them, not {len(seed)}")
        if any(each is not None and operator.index(each) < 0 for each in seed):
            raise ValueError("a seed cannot be negative")
        return list(seed)

    def _open(self) -> batch.TableBatch:
        if not self._batch.tables:
            raise ResetNeeded("call reset() first")
        return self._batch

    def _finals(self, result: batch.StepResult, over: NDArray[np.bool_], infos: Infos) -> Infos:
        """Return the last observation and info of each match that ended and was redealt."""
        last = common.observations(result.final_observations, self.rules)
        seen, seats = np.empty(self.num_envs, object), np.zeros(self.num_envs, np.int64)
        seen[over] = [
            {"observation": row, "action_mask": mask}
            for row, mask in zip(last["observation"], last["action_mask"], strict=True)
        ]
        seats[over] = result.final_seats
        info = _masked(
            over,
            seat=seats,
            rewards=infos["rewards"] * over[:, None],
            round_over=over.copy(),
            illegal=infos["illegal"] & over,
        )
        return _masked(over, final_obs=seen, final_info=info)

    def _at(self, places: list[int]) -> NDArray[np.bool_]:
        flags = np.zeros(self.num_envs, bool)
        flags[places] = True
        return flags


def _seats(result: batch.StepResult) -> NDArray[np.int64]:
    return rows_of(result.seats).ravel().astype(np.int64)


def _masked(mask: NDArray[np.bool_], **infos: Any) -> Infos:
    """Add a mask for each info, of the tables that have it, as Gymnasium requires."""
    return infos | {f"_{key}": mask.copy() for key in infos}
