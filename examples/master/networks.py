"""The actor, which becomes the bot, and the critic, which is used only in training."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from uno_sdk import DECK
from uno_sdk.learning import FEATURE_NAMES, OBSERVATION_SIZE, SITUATION_SIZE

Floats = NDArray[np.float32]
FEATURES = len(FEATURE_NAMES)
SECRETS = 29
CARDS = list(dict.fromkeys(DECK))
TOP, COLOR = slice(108, 162), slice(162, 166)
SUMMARY = np.array(
    [
        [
            *((card.color == color) / 4 for color in "RYGB"),
            *((card.rank == rank) / 2 for rank in ("W", "W4", "D")),
            (card.rank in ("S", "R")) / 2,
            card.value / 150,
        ]
        for card in CARDS
    ],
    np.float32,
) * np.array([[DECK.count(card)] for card in CARDS], np.float32)
SAME_RANK = np.array([[a.rank == b.rank for a in CARDS] for b in CARDS], np.float32)


class Actor(nn.Module):
    """The network that gives each legal action a score."""

    def __init__(self, wide: int = 128, narrow: int = 48) -> None:
        super().__init__()
        # The first layer is split only to save work: a decision's actions share its situation.
        self.situation = nn.Linear(SITUATION_SIZE, wide)
        self.action = nn.Linear(FEATURES - SITUATION_SIZE, wide, bias=False)
        self.middle = nn.Linear(wide, narrow)
        self.last = nn.Parameter(torch.zeros(narrow))
        # Without this bias, two untrained seats would draw so often that a round took thousands of
        # turns.
        leaning = [-3.0 * (name in ("draw", "pass")) for name in FEATURE_NAMES]
        self.direct = nn.Parameter(torch.tensor(leaning))

    def forward(self, features: Tensor, counts: Tensor) -> Tensor:
        """Return the log-probability of each action.

        `counts` has each decision's number of them.
        """
        owners = torch.repeat_interleave(counts)
        shared = self.situation(features[counts.cumsum(0) - counts, :SITUATION_SIZE])
        hidden = self.action(features[:, SITUATION_SIZE:]).add_(shared.index_select(0, owners))
        scores = self.middle(hidden.relu_()).relu_() @ self.last + features @ self.direct
        scores = scores - torch.segment_reduce(scores.detach(), "max", lengths=counts)[owners]
        totals = torch.zeros(len(counts)).index_add(0, owners, scores.exp())
        return scores - totals.log().index_select(0, owners)

    def save(self, file: Path) -> None:
        """Save the weights in the form that `sample_bots.master.Network` reads."""
        weights = {
            "first": torch.cat([self.situation.weight, self.action.weight], 1).T,
            "first_bias": self.situation.bias,
            "middle": self.middle.weight.T,
            "middle_bias": self.middle.bias,
            "last": self.last,
            "direct": self.direct,
        }
        arrays = {name: value.detach().contiguous().numpy() for name, value in weights.items()}
        np.savez(file, **arrays)  # type: ignore[arg-type, unused-ignore]


def new_critic(wide: int = 128, narrow: int = 32) -> nn.Module:
    """Return a network that predicts the reward from the mean action's features and `secrets`."""
    return nn.Sequential(
        *(nn.Linear(FEATURES + SECRETS, wide), nn.ReLU(inplace=True)),
        *(nn.Linear(wide, narrow), nn.ReLU(inplace=True)),
        *(nn.Linear(narrow, 1), nn.Flatten(0)),
    )


def secrets(states: Floats) -> Floats:
    """Summarise the hidden hands: the next seat's, the last seat's, and everyone's points."""
    hands = states[:, OBSERVATION_SIZE:].reshape(len(states), -1, len(CARDS))
    own_colors = states[:, : len(CARDS)] @ SUMMARY[:, :4]
    own_longest_first = np.argsort(-own_colors, axis=1, kind="stable")
    parts = [hands.sum(axis=1) @ SUMMARY[:, -1:] / 2]
    for hand in (hands[:, 0], hands[:, -1]):
        summary = hand @ SUMMARY
        colors = summary[:, :4]
        parts += [
            summary[:, 4:],
            np.take_along_axis(colors, own_longest_first, axis=1),
            (colors > 0).mean(axis=1, keepdims=True),
            colors.max(axis=1, keepdims=True),
            in_color := (colors * states[:, COLOR]).sum(axis=1, keepdims=True),
            in_color > 0,
            (hand * (states[:, TOP] @ SAME_RANK)).sum(axis=1, keepdims=True),
        ]
    return np.concatenate(parts, axis=1, dtype=np.float32)
