"""UNO as a PettingZoo AEC environment."""

from __future__ import annotations

import random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from uno_engine import View
from uno_engine.legality import legal_action
from uno_engine.randomness import FastRandom
from uno_engine.schedule import Deals
from uno_sdk.learning import common
from uno_sdk.learning.batch import ObservationBatch, Observer
from uno_sdk.learning.encoding import ACTION_COUNT, Layout, size_of
from uno_sdk.learning.seat_state import action_at
from uno_sdk.learning.table import EnvConfig, new_table


class UnoEnv(AECEnv):  # type: ignore[misc]
    """An environment with an agent in each seat, in which each episode is one match.

    As in the arena, a decision with only one legal action is made automatically. UNO is always
    called.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "uno_arena_v0",
        "render_modes": ["human", "ansi"],
        "is_parallelizable": False,
    }

    def __init__(self, config: EnvConfig, layout: Layout, render_mode: str | None) -> None:
        super().__init__()
        common.check_render_mode(render_mode)
        self._config = config
        self._observer = Observer(self._config, layout == "history")
        self.rules, self.render_mode = self._config.rules, render_mode
        agents = self.possible_agents = [f"player_{seat}" for seat in range(config.players)]
        self.action_spaces = {agent: spaces.Discrete(ACTION_COUNT) for agent in agents}
        self.observation_spaces = {a: common.observation_space(size_of(layout)) for a in agents}
        self.state_space = common.state_space(self._observer)
        self._seeds = random.Random()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal a new match. With no seed, continue the sequence of deals from the last seed."""
        if seed is not None:
            self._seeds.seed(int(seed))
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._rng = random.Random(self._seeds.getrandbits(64))
        self._table = new_table(self._config, Deals(str(self._seeds.random()), "1"), FastRandom())
        self._settle()

    def view(self, agent: str) -> View:
        """Return what the agent sees as a `View`, so that a `Bot` can play its seat."""
        return self._table.match.round.view(self.possible_agents.index(agent), self._rng)

    def observe(self, agent: str) -> common.Observation:
        """Return the agent's observation and action mask."""
        observations = ObservationBatch(self._observer.size, 1)
        self._observer.observe(self._table, self.possible_agents.index(agent), observations)
        return common.first_observation(observations, self.rules)

    def state(self) -> NDArray[np.float32]:
        """Return, for a critic, the selected agent's `basic` observation and the other hands."""
        return common.states(self._observer, [self._table]).ravel()

    def step(self, action: int | None) -> None:
        """Take the selected agent's action. An illegal one raises ValueError, changing nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} is still playing, so it needs an action")
        state = self._table.match.state
        chosen = action_at(int(action), state.seat, state.direction, state.players)
        self._table.step(legal_action(state, self._table.options, chosen))
        self._cumulative_rewards[agent] = 0.0
        self._settle()
        if self.render_mode == "human":
            self.render()

    def _settle(self) -> None:
        match = self._table.match
        self.agent_selection = self.possible_agents[match.seat]
        if self._table.round_ended or any(self.rewards.values()):
            self.rewards = dict(zip(self.agents, self._table.collect(), strict=True))
            self._accumulate_rewards()
        if match.over:
            self.terminations = dict.fromkeys(self.agents, True)

    def render(self) -> str | None:
        """Return the table as text, with every hand shown, or print it in "human" mode."""
        return common.render(self._table.match, self.render_mode)

    def close(self) -> None:
        """Do nothing, since there is nothing to release."""
