"""A small network, which learned by playing itself. It takes the action that scores best.

examples/master/train.py trains it. With `--param temperature=1` it chooses by chance, as it did in
training, which makes its bluffs harder to read.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

import sample_bots
from uno_sdk import Action, Bot, View, learning


class Network:
    def __init__(self, file: Path) -> None:
        with np.load(file) as arrays:
            self.w: dict[str, NDArray[np.float32]] = dict(arrays)

    def scores(self, features: NDArray[np.float32]) -> list[float]:
        hidden = np.maximum(features @ self.w["first"] + self.w["first_bias"], 0)
        hidden = np.maximum(hidden @ self.w["middle"] + self.w["middle_bias"], 0)
        return list((hidden @ self.w["last"] + features @ self.w["direct"]).tolist())


class Master(Bot):
    # A ladder copies this file, and leaves the weights where they are installed.
    network = Network(Path(sample_bots.__file__).with_name("master.npz"))
    temperature = 0.0

    def setup(self, temperature: float = 0.0) -> None:
        self.temperature = temperature

    @classmethod
    def choose_many(cls, views: Sequence[View]) -> list[Action]:
        scores = iter(cls.network.scores(learning.action_features(*views)))
        return [view.bot.pick(view, [next(scores) for _ in view.legal_actions]) for view in views]

    def pick(self, view: View, scores: list[float]) -> Action:
        best = max(scores)
        if self.temperature <= 0:
            return view.legal_actions[scores.index(best)]
        chances = np.exp((np.array(scores) - best) / self.temperature)
        return view.rng.choices(view.legal_actions, chances.tolist())[0]
