"""Self-play at many kinds of table at once, and what each decision turned out to be worth."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from networks import Actor, Floats, secrets
from numpy.typing import NDArray
from torch import Tensor, nn

from uno_sdk import Rules, learning

# Each row has a number of tables, a preset, the seats, and whether to play to the target score.
TABLES = [
    (608, "official", 2, False),
    (608, "official", 2, True),
    (320, "official", 4, False),
    (128, "official", 4, True),
    (64, "official", 3, True),
    (64, "official", 7, False),
    (48, "strict", 2, True),
    (48, "party", 2, False),
    (80, "party", 4, True),
    (32, "lowest-wins", 2, True),
    (48, "lowest-wins", 4, True),
]
TRACE = 0.8
"""GAE's lambda, for each of a seat's own decisions."""
MOST_SEATS = 10


@dataclass
class Step:
    """One decision at every table."""

    features: Tensor
    counts: Tensor
    chosen: Tensor
    """The row of `features` that each table chose."""
    log_chances: Tensor
    for_critic: Tensor
    values: Floats
    seats: NDArray[np.int64]
    rewards: Floats
    """The rewards, by table and seat."""
    round_over: NDArray[np.bool_]


class SelfPlay:
    def __init__(self, seed: int) -> None:
        self.envs = []
        for tables, preset, players, to_target in TABLES:
            rules = Rules.preset(preset) if to_target else Rules.preset(preset, target=0)
            env = learning.vector_env(
                tables, None, players=players, rules=rules, reward="chances", layout="history"
            )
            self.envs.append(env)
        self.rng = np.random.default_rng(seed)
        seeds = self.rng.integers(1 << 62, size=len(self.envs)).tolist()
        for env, own_seed in zip(self.envs, seeds, strict=True):
            env.np_random = np.random.default_rng(own_seed)
        self.seats = np.concatenate([env.reset()[1]["seat"] for env in self.envs])
        self.starts = np.cumsum([0] + [env.num_envs for env in self.envs])
        self.mean_squares = [1.0 if not env.rules.target else 0.1 for env in self.envs]
        """Each environment's mean squared reward, by which its rewards are normalised."""

    @torch.no_grad()
    def step(self, actor: Actor, critic: nn.Module) -> Step:
        choices = [env.action_features() for env in self.envs]
        features = torch.from_numpy(np.concatenate([each.features for each in choices]))
        counts = torch.from_numpy(np.concatenate([np.bincount(each.tables) for each in choices]))
        log_chances = actor(features, counts)
        chosen = best_of_each(log_chances.numpy() + self.rng.gumbel(size=len(features)), counts)
        average = nn.functional.embedding_bag(
            torch.arange(len(features)),
            features,
            counts.cumsum(0) - counts,
            mode="sum",
            per_sample_weights=log_chances.exp(),
        )
        hidden = np.concatenate([secrets(env.state()) for env in self.envs])
        for_critic = torch.cat([average, torch.from_numpy(hidden)], 1)
        seats = self.seats
        rewards, over = self._act(np.concatenate([each.actions for each in choices])[chosen])
        rows, values = torch.from_numpy(chosen), critic(for_critic).numpy()
        return Step(
            features, counts, rows, log_chances[rows], for_critic, values, seats, rewards, over
        )

    def _act(self, actions: NDArray[np.int64]) -> tuple[Floats, NDArray[np.bool_]]:
        rewards, infos = np.zeros((len(actions), MOST_SEATS), np.float32), []
        for kind, env in enumerate(self.envs):
            own = slice(self.starts[kind], self.starts[kind + 1])
            infos.append(info := env.step(actions[own])[4])
            ended = info["rewards"][info["round_over"]]
            if len(ended):
                weight = min(len(ended) / 2000, 1)
                self.mean_squares[kind] += weight * ((ended**2).mean() - self.mean_squares[kind])
            rewards[own, : env.players] = info["rewards"] / self.mean_squares[kind] ** 0.5
        self.seats = np.concatenate([info["seat"] for info in infos])
        return rewards, np.concatenate([info["round_over"] for info in infos])


def best_of_each(scores: NDArray[np.floating], counts: Tensor) -> NDArray[np.int64]:
    """Return the row of each decision's highest score."""
    lengths = counts.numpy()
    starts = lengths.cumsum() - lengths
    rows = np.flatnonzero(scores == np.repeat(np.maximum.reduceat(scores, starts), lengths))
    return np.asarray(rows[np.searchsorted(rows, starts)])


def advantages(steps: list[Step]) -> list[Floats]:
    """Return the GAE along each seat's decisions in a round, or NaN if none has followed yet."""
    tables = np.arange(len(steps[0].seats))
    ahead = np.full((len(tables), MOST_SEATS), np.nan, np.float32)
    found = []
    for step in reversed(steps):
        ahead[step.round_over] = step.rewards[step.round_over]
        found.append(advantage := ahead[tables, step.seats] - step.values)
        ahead[tables, step.seats] = step.values + TRACE * np.nan_to_num(advantage)
    return found[::-1]
