"""Train a linear policy against `random` with REINFORCE, on a CPU.

python examples/learned/train.py
arena host examples/learned random --single-round --matches 4000
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sample_bots.random import RandomBot
from uno_sdk import learning

EPISODES_PER_STEP = 50
LEARNING_RATE = 0.02
Floats = NDArray[np.float64]


def play_episode(env: Any, weights: Floats, rng: np.random.Generator) -> tuple[Floats, float]:
    """Returns the gradient of the log-chance of the learner's actions, and its reward."""
    env.reset()
    learner, opponent = rng.choice(env.agents), RandomBot()
    inputs, surprises = [np.zeros(len(weights))], [np.zeros(learning.ACTION_COUNT)]
    while not env.terminations[learner]:
        if env.agent_selection != learner:
            view = env.view(env.agent_selection)
            env.step(learning.encode_action(view, opponent.choose(view)))
            continue
        seen = env.observe(learner)
        logits = np.where(seen["action_mask"], seen["observation"] @ weights, -np.inf)
        chances = np.exp(logits - logits.max())
        chances /= chances.sum()
        action = int(np.argmax(logits + rng.gumbel(size=len(logits))))  # A draw by those chances.
        chances[action] -= 1
        inputs.append(seen["observation"])
        surprises.append(-chances)
        env.step(action)
    return np.array(inputs).T @ np.array(surprises), env.rewards[learner]


def train(episodes: int, seed: int) -> Floats:
    env, rng = learning.env(), np.random.default_rng(seed)
    env.reset(seed=seed)
    weights = np.zeros((learning.OBSERVATION_SIZE, learning.ACTION_COUNT))
    scale, baseline, won = np.zeros(learning.ACTION_COUNT), 0.0, []
    for step in range(1, episodes // EPISODES_PER_STEP + 1):
        played = [play_episode(env, weights, rng) for _ in range(EPISODES_PER_STEP)]
        gradient = np.sum([slope * (reward - baseline) for slope, reward in played], axis=0)
        won += [reward > 0 for _, reward in played]
        baseline = 2 * float(np.mean(won[-500:])) - 1
        # RMSProp, with one scale for each action: most of its inputs are rare, and mostly noise.
        scale += ((gradient**2).max(axis=0) - scale) / min(step, 20)
        weights += LEARNING_RATE * gradient / np.sqrt(scale + 1e-8)
        if len(won) % 2000 == 0:
            print(f"{len(won):,} episodes: won {np.mean(won[-2000:]):.1%} of the last 2,000")
    return weights


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--episodes", type=int, default=12_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    np.save(Path(__file__).with_name("weights.npy"), train(arguments.episodes, arguments.seed))
