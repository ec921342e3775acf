"""UNO as a PettingZoo AEC environment."""

from __future__ import annotations

import random
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from uno_engine import Rules, View
from uno_engine.cards import notation
from uno_engine.match import Match
from uno_engine.schedule import Deals
from uno_sdk.learning import encoding


class UnoEnv(AECEnv):  # type: ignore[misc]
    """An episode is a match: by default, one round under the official rules.

    As in the arena, a decision with one legal action is made unasked. UNO is always called. At
    the end the winners share a reward of 1, and the losers share -1.
    """

    metadata: ClassVar[dict[str, Any]] = {
        "name": "uno_arena_v0",
        "render_modes": ["human", "ansi"],
        "is_parallelizable": False,
    }

    def __init__(
        self, players: int = 2, rules: Rules | None = None, render_mode: str | None = None
    ) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise ValueError(f"render_mode must be 'human', 'ansi' or None, not {render_mode!r}")
        self.rules = rules or Rules.preset("official", target=0)
        self.rules.check_players(players)
        self.render_mode = render_mode
        self.possible_agents = [f"player_{seat}" for seat in range(players)]
        self.action_spaces = {
            a: spaces.Discrete(encoding.ACTION_COUNT) for a in self.possible_agents
        }
        self.observation_spaces = {agent: _observation_space() for agent in self.possible_agents}
        self._seeds = random.Random()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._seeds.seed(int(seed))
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._rng = random.Random(self._seeds.getrandbits(64))
        self._match = Match(self.rules, len(self.agents), Deals(str(self._seeds.random()), "1"))
        self._advance()

    def view(self, agent: str) -> View:
        """What the agent sees, as a bot would: for mixing `Bot`s into training."""
        return self._match.round.view(self.possible_agents.index(agent), self._rng)

    def observe(self, agent: str) -> dict[str, Any]:
        view = self.view(agent)
        return {
            "observation": encoding.encode_view(view),
            "action_mask": encoding.action_mask(view),
        }

    def step(self, action: int | None) -> None:
        """An illegal action raises ValueError, with the reason, and changes nothing."""
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        if action is None:
            raise ValueError(f"{agent} is still playing, so it needs an action")
        self._match.apply(encoding.decode_action(self.view(agent), action))
        self._advance()
        if self.render_mode == "human":
            self.render()

    def _advance(self) -> None:
        match = self._match
        while len(match.legal_actions) == 1:
            match.apply(match.legal_actions[0])
        self.agent_selection = self.possible_agents[match.seat]
        if match.over:
            winners = match.winners()
            losers = match.players - len(winners)
            for seat, agent in enumerate(self.agents):
                won = seat in winners
                self.rewards[agent] = (1 / len(winners) if won else -1 / losers) if losers else 0.0
                self.terminations[agent] = True
            self._accumulate_rewards()

    def render(self) -> str | None:
        """The table, with every hand shown."""
        r = self._match.round
        lines = [f"top {r.top}, colour {r.color}, {r.phase}, direction {r.direction:+}"]
        for seat, agent in enumerate(self.possible_agents):
            marker = ">" if seat == r.seat else " "
            lines.append(
                f"{marker} {agent} ({self._match.scores[seat]}): {notation(r.hands[seat])}"
            )
        if self.render_mode == "human":
            print(*lines, sep="\n", end="\n\n")
            return None
        return "\n".join(lines)

    def close(self) -> None:
        """There is nothing to release."""


def _observation_space() -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (encoding.OBSERVATION_SIZE,), np.float32),
        action_mask=spaces.Box(0, 1, (encoding.ACTION_COUNT,), np.int8),
    )
