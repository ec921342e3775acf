"""One table of an environment, and its rewards."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from uno_engine.actions import OVER, Action
from uno_engine.legality import legal_actions
from uno_engine.match import Match
from uno_engine.policies import heuristic_action, random_action
from uno_engine.randomness import FastRandom
from uno_engine.rollouts import ValueFunction
from uno_engine.rules import Rules
from uno_engine.schedule import Deals
from uno_engine.state import State
from uno_engine.visibility import seen_by
from uno_sdk.bot import MatchResult
from uno_sdk.instance import BotFactory
from uno_sdk.learning.history import OpponentHistory
from uno_sdk.learning.seat_state import without_optional_draw
from uno_sdk.local import LocalSeat

if TYPE_CHECKING:
    from mypy_extensions import i64

LEARNER: Final = 0
RANDOM: Final = 1
HEURISTIC: Final = 2
BOT: Final = 3
REWARDS: Final = ["wins", "points", "chances"]
_POINTS_PER_UNIT: Final = 100
_NO_BOTS: Final[dict[int, LocalSeat]] = {}
_NO_READERS: Final[dict[int, _HistoryReader]] = {}
"""Empty dicts that are shared by all the tables that never add to them."""


@final
class EnvConfig:
    """The settings that all tables share. Policies and factories are indexed by seat."""

    def __init__(
        self,
        rules: Rules,
        seat_policies: list[int],
        factories: dict[int, BotFactory],
        reward: str,
        eager: bool,
        recording: bool,
    ) -> None:
        self.rules = rules
        self.seat_policies = seat_policies
        self.players: i64 = len(seat_policies)
        self.factories = factories
        self.reward = reward
        self.eager = eager
        self.recording = recording or bool(factories)

    def __reduce__(self) -> tuple[object, ...]:
        seats = (self.seat_policies, self.factories)
        return EnvConfig, (self.rules, *seats, self.reward, self.eager, self.recording)


@final
class EnvTable:
    """A match that stops only where a learner has a choice."""

    def __init__(self, config: EnvConfig, match: Match, rng: FastRandom) -> None:
        """Set up the table. Call `play_on` before using it. `rng` is for the `random` policy."""
        self.config = config
        self.match = match
        self.rng = rng
        self.options: tuple[Action, ...] = ()
        """The actions that the learner to move may choose from."""
        self.rewards = [0.0] * config.players
        """Each seat's reward since the last call of `collect`."""
        self.round_ended = False
        self.bots, self._readers = _NO_BOTS, _NO_READERS
        if config.recording:
            self.bots = {seat: LocalSeat(r, match, seat) for seat, r in config.factories.items()}
            self._readers = {}

    def seat(self) -> i64:
        """Return the seat of the learner to move, or of any learner once the match is over."""
        seat = self.match.state.seat
        return seat if self.config.seat_policies[seat] == LEARNER else 0

    def step(self, action: Action) -> None:
        """Take an action, which must be legal, and play on to a learner's next choice."""
        self._take(action, True)
        self.play_on()

    def collect(self) -> list[float]:
        """Return each seat's rewards since the last call."""
        rewards, self.rewards, self.round_ended = self.rewards, [0.0] * self.config.players, False
        return rewards

    def play_on(self) -> None:
        match, config = self.match, self.config
        while not match.over:
            state = match.state
            policy: i64 = config.seat_policies[state.seat]
            if policy == HEURISTIC:
                self._take(heuristic_action(state), True)
            elif policy == RANDOM:
                self._take(random_action(state, self.rng), True)
            else:
                options = legal_actions(state)
                if config.eager and policy == LEARNER:
                    options = without_optional_draw(options, state.phase)
                if len(options) == 1:
                    self._take(options[0], True)
                elif policy == BOT:
                    match.legal_actions = options
                    action, call_uno = self.bots[state.seat].decide()
                    self._take(action, call_uno)
                else:
                    self.options = options
                    return
        self.options = ()
        for bot in self.bots.values():
            bot.end(MatchResult(match.scores, tuple(match.winners())))

    def _take(self, action: Action, call_uno: bool) -> None:
        match = self.match
        state = match.state
        match.take(action, call_uno)
        if state.phase == OVER:
            points = state.points()
            before = tuple([match.scores[seat] - points[seat] for seat in range(match.players)])
            self.round_ended = True
            for seat in range(match.players):
                self.rewards[seat] += self._reward(seat, before)

    def _reward(self, seat: int, before: tuple[int, ...]) -> float:
        match, config = self.match, self.config
        players = match.players
        if config.reward == "points":
            scored, total = match.scores[seat] - before[seat], sum(match.scores) - sum(before)
            lead = (scored - (total - scored) / (players - 1)) / _POINTS_PER_UNIT
            return -lead if config.rules.scoring == "penalty" else lead
        won = 0.0
        if match.over:
            winners = match.winners()
            losers = players - len(winners)
            won = 0.0 if not losers else 1 / len(winners) if seat in winners else -1 / losers
        if config.reward == "wins" or not config.rules.target:
            return won
        worth = ValueFunction(config.rules, before, seat)
        now = won if match.over else (worth.at(list(match.scores)) * players - 1) / (players - 1)
        return now - (worth.at(list(before)) * players - 1) / (players - 1)

    def history(self, seat: int) -> OpponentHistory:
        """Return what the seat has seen of the others' play. Only new events are read."""
        state, reader = self.match.state, self._readers.get(seat)
        if reader is None or reader.state is not state:
            reader = self._readers[seat] = _HistoryReader(state, seat)
        for place in range(reader.events_read, len(state.events)):
            event = seen_by(state.events[place], seat)
            if event is not None:
                reader.history.note(event)
        reader.events_read = len(state.events)
        return reader.history

    def __reduce__(self) -> tuple[object, ...]:
        kept = {key: getattr(self, key) for key in ("options", "rewards", "round_ended", "bots")}
        return EnvTable, (self.config, self.match, self.rng), kept


@final
class _HistoryReader:
    def __init__(self, state: State, seat: int) -> None:
        self.state = state
        self.history = OpponentHistory(state.rules, seat, state.players)
        self.events_read: i64 = 0


def new_table(config: EnvConfig, deals: Deals, rng: FastRandom) -> EnvTable:
    table = EnvTable(config, Match(config.rules, config.players, deals, config.recording), rng)
    table.play_on()
    return table
