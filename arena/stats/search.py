"""A CMA-ES search of the unit cube of parameters, from noisy scores."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from cmaes import CMA

_FIRST_SPREAD = 0.35
_AVERAGED_SHARE = 0.2
"""The share of generations, from the end, whose centres are averaged to reduce noise."""


class BoxSearch:
    def __init__(self, start: Sequence[float], population: int, seed: int) -> None:
        bounds = np.array([[0.0, 1.0]] * len(start))
        # A candidate outside the box is clipped, not resampled, because the best value is often at
        # an edge.
        self._optimiser = CMA(
            np.array(start),
            _FIRST_SPREAD,
            bounds,
            n_max_resampling=0,
            seed=seed,
            population_size=population,
        )
        self._centres = [np.array(start)]
        self.candidates = self._ask()

    def tell(self, scores: Sequence[float]) -> None:
        """Take a score for each candidate, where higher is better, and make new candidates."""
        # If all the scores tie, their arbitrary order would move the search.
        if len(set(scores)) > 1:
            self._optimiser.tell(
                [(np.array(x), -s) for x, s in zip(self.candidates, scores, strict=True)]
            )
            self._centres.append(self._optimiser.mean.copy())
        self.candidates = self._ask()

    def best(self) -> list[float]:
        recent = self._centres[-max(1, int(_AVERAGED_SHARE * len(self._centres))) :]
        return [float(x) for x in np.clip(np.mean(recent, axis=0), 0, 1)]

    def _ask(self) -> list[list[float]]:
        return [self._optimiser.ask().tolist() for _ in range(self._optimiser.population_size)]
