"""Train a bot like `master` by PPO in self-play, on a CPU. It needs torch and the `learn` extra.

python examples/master/train.py mine
arena compare mine expert --single-round
"""

from __future__ import annotations

import argparse
import time
from pathlib import Path

import numpy as np
import torch
from networks import Actor, Floats, new_critic
from self_play import TABLES, SelfPlay, Step, advantages, best_of_each
from torch import Tensor, nn

from uno_sdk import learning

STEPS_PER_ROLLOUT = 48
LEARNING_RATE = 1.5e-3
CLIP = 0.2
ENTROPY = (0.012, 0.003)
"""The weight of the entropy bonus, at the start and at the end."""
REPORTS = 10
BOT = """from pathlib import Path

from sample_bots import master


class Trained(master.Master):
    network = master.Network(Path(__file__).with_name("weights.npz"))
"""


def loss_of(
    step: Step, gains: Floats, actor: Actor, critic: nn.Module, entropy_weight: float
) -> Tensor:
    known = torch.from_numpy(~np.isnan(gains))
    advantage = torch.from_numpy(np.nan_to_num(gains))
    target = torch.from_numpy(step.values) + advantage
    log_chances = actor(step.features, step.counts)
    ratio = (log_chances[step.chosen] - step.log_chances).exp()
    gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage).mean()
    entropy = -(log_chances.exp() * log_chances).sum() / len(gains)
    error = (known * (critic(step.for_critic) - target) ** 2).mean()
    return error - gain - entropy_weight * entropy


@torch.no_grad()
def win_rate(actor: Actor, rounds: int) -> float:
    """Return the win rate in single rounds against the heuristic, which training never meets."""
    envs = learning.vector_env(rounds // 10, opponent="heuristic", layout="history")
    envs.reset(seed=0)
    played, won = np.zeros(envs.num_envs), 0
    while played.min() < 10:
        features, tables, actions = envs.action_features()
        counts = torch.from_numpy(np.bincount(tables))
        best = best_of_each(actor(torch.from_numpy(features), counts).numpy(), counts)
        _, rewards, over, _, _ = envs.step(actions[best])
        won += ((rewards > 0) & (played < 10)).sum()
        played += over
    return won / rounds


def train(decisions: float, seed: int, out: Path) -> None:
    torch.manual_seed(seed)
    actor, critic, play = Actor(), new_critic(), SelfPlay(seed)
    optimiser = torch.optim.Adam([*actor.parameters(), *critic.parameters()], fused=True)
    per_rollout = STEPS_PER_ROLLOUT * sum(kind[0] for kind in TABLES)
    rollouts, started = max(1, round(decisions / per_rollout)), time.monotonic()
    for done in range(1, rollouts + 1):
        left = 1 - (done - 1) / rollouts
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * left
        steps = [play.step(actor, critic) for _ in range(STEPS_PER_ROLLOUT)]
        gains = advantages(steps)
        for place in play.rng.permutation(len(steps)):
            optimiser.zero_grad()
            weight = ENTROPY[0] * left + ENTROPY[1] * (1 - left)
            torch.autograd.backward(loss_of(steps[place], gains[place], actor, critic, weight))
            optimiser.step()
        if done * REPORTS // rollouts > (done - 1) * REPORTS // rollouts:
            actor.save(out / "weights.npz")
            rounds = 10_000 if rollouts > 500 else 2000
            print(
                f"{done * per_rollout / 1e6:6.1f} million decisions, "
                f"{time.monotonic() - started:4.0f} s: "
                f"wins {win_rate(actor, rounds):.1%} of {rounds:,} rounds against the heuristic",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the folder for the new bot")
    parser.add_argument("--millions", type=float, default=2, help="of decisions (default: 2)")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if (arguments.out / "bot.py").exists():
        parser.error(f"{arguments.out} has a bot already. Choose another folder.")
    arguments.out.mkdir(parents=True, exist_ok=True)
    (arguments.out / "bot.py").write_text(BOT)
    torch.set_num_threads(1)  # So that a seed gives the same weights on any number of cores.
    torch.set_flush_denormal(True)
    train(arguments.millions * 1e6, arguments.seed, arguments.out)
