"""The settings, spaces and arrays that the three environments share."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from uno_engine import Rules
from uno_engine.cards import notation
from uno_engine.match import Match
from uno_engine.spelling import did_you_mean
from uno_sdk.learning import table
from uno_sdk.learning.batch import ObservationBatch, Observer
from uno_sdk.learning.encoding import ACTION_COUNT, observed, rows_of, shares
from uno_sdk.local import BotWithParams, factory_of

Opponent = Literal["random", "heuristic"] | BotWithParams
Opponents = Opponent | list[Opponent] | None
"""One opponent for all other seats, a list with one per seat, or None for self-play."""
Reward = Literal["wins", "points", "chances"]
Observation = dict[str, NDArray[Any]]
_POLICIES = {"random": table.RANDOM, "heuristic": table.HEURISTIC}


class Choices(NamedTuple):
    """The legal actions of all tables, with one row for each action."""

    features: NDArray[np.float32]
    tables: NDArray[np.int64]
    actions: NDArray[np.int64]


def read_config(
    players: int,
    rules: Rules | str | None,
    opponent: Opponents,
    reward: str,
    eager: bool,
    recording: bool = True,
) -> table.EnvConfig:
    """Validate an environment's settings. A preset's name means single rounds of it."""
    rules = rules if isinstance(rules, Rules) else Rules.preset(rules or "official", target=0)
    rules.check_players(players)
    if reward not in table.REWARDS:
        raise ValueError(did_you_mean("reward", reward, table.REWARDS))
    if opponent is None:
        return table.EnvConfig(rules, [table.LEARNER] * players, {}, reward, eager, recording)
    others = opponent if isinstance(opponent, list) else [opponent] * (players - 1)
    if len(others) != players - 1:
        raise ValueError(f"{players} players need {players - 1} opponents, not {len(others)}")
    seat_policies, factories = [table.LEARNER], {}
    for seat, other in enumerate(others, 1):
        if not isinstance(other, str):
            factories[seat] = factory_of(other)
        elif other not in _POLICIES:
            raise ValueError(
                f"{did_you_mean('policy', other, list(_POLICIES))} Or give a Bot's class."
            )
        seat_policies.append(_POLICIES[other] if isinstance(other, str) else table.BOT)
    return table.EnvConfig(rules, seat_policies, factories, reward, eager, recording)


def observation_space(size: int) -> spaces.Dict:
    return spaces.Dict(
        observation=spaces.Box(0, 1, (size,), np.float32),
        action_mask=spaces.Box(0, 1, (ACTION_COUNT,), np.int8),
    )


def state_space(observer: Observer) -> spaces.Box:
    return spaces.Box(0, 1, (observer.state_size,), np.float32)


def observations(batch: ObservationBatch, rules: Rules) -> Observation:
    masks = rows_of(batch.masks).astype(np.int8)
    return {"observation": observed(batch.values, rules.target), "action_mask": masks}


def first_observation(batch: ObservationBatch, rules: Rules) -> Observation:
    return {key: rows[0] for key, rows in observations(batch, rules).items()}


def states(observer: Observer, tables: list[table.EnvTable]) -> NDArray[np.float32]:
    return observed(observer.states(tables), tables[0].config.rules.target)


def choices(observer: Observer, tables: list[table.EnvTable]) -> Choices:
    if not tables[0].config.recording:
        raise ValueError('features need the history: make the environment with layout="history"')
    features, actions, counts = observer.features(tables)
    places = np.repeat(np.arange(len(tables)), rows_of(counts).ravel())
    return Choices(shares(features), places, rows_of(actions).ravel().astype(np.int64))


def table_seed(source: np.random.Generator) -> int:
    """Draw the seed that determines all of one table's deals."""
    return int(source.integers(1 << 62))


class RenderModeError(ValueError, TypeError):
    """The error for an unsupported render mode.

    It is also a TypeError, because Stable-Baselines3 asks for "rgb_array" first and retries without
    it only after a TypeError.
    """


def check_render_mode(mode: str | None) -> None:
    if mode not in (None, "human", "ansi"):
        raise RenderModeError(f"render_mode must be 'human', 'ansi' or None, not {mode!r}")


def render(match: Match, mode: str | None) -> str | None:
    """Return the table as text, with every hand shown, or print it in "human" mode."""
    r = match.round
    lines = [f"top {r.top}, colour {r.color}, {r.phase}, direction {r.direction:+}"]
    for seat, hand in enumerate(r.hands):
        marker = ">" if seat == r.seat else " "
        lines.append(f"{marker} player_{seat} ({match.scores[seat]}): {notation(hand)}")
    if mode == "human":
        print(*lines, sep="\n", end="\n\n")
        return None
    return "\n".join(lines)
