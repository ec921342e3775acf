"""One table of an environment: a match that stops only where a learner has a choice."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from uno_engine.actions import OVER, Action
from uno_engine.legality import legal_actions
from uno_engine.match import Match
from uno_engine.policies import heuristic_action, random_action
from uno_engine.randomness import FastRandom
from uno_engine.rollouts import Worth
from uno_engine.rules import Rules
from uno_engine.schedule import Deals
from uno_engine.state import State
from uno_engine.visibility import seen_by
from uno_sdk.bot import MatchResult
from uno_sdk.instance import Recipe
from uno_sdk.learning.history import Tells
from uno_sdk.learning.seat_state import eagerly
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
_NO_LISTENERS: Final[dict[int, _Listener]] = {}
"""Shared by the tables that never add to them."""


@final
class Game:
    """What all of an environment's tables share. `sitters` and `recipes` go by seat."""

    def __init__(
        self,
        rules: Rules,
        sitters: list[int],
        recipes: dict[int, Recipe],
        reward: str,
        eager: bool,
        recording: bool,
    ) -> None:
        self.rules = rules
        self.sitters = sitters
        self.players: i64 = len(sitters)
        self.recipes = recipes
        self.reward = reward
        self.eager = eager
        self.recording = recording or bool(recipes)

    def __reduce__(self) -> tuple[object, ...]:
        return Game, (
            self.rules,
            self.sitters,
            self.recipes,
            self.reward,
            self.eager,
            self.recording,
        )


@final
class Table:
    def __init__(self, game: Game, match: Match, rng: FastRandom) -> None:
        """Call `play_on` first. `rng` is for the `random` policy."""
        self.game = game
        self.match = match
        self.rng = rng
        self.options: tuple[Action, ...] = ()
        """What the learner whose turn it is may choose from."""
        self.rewards = [0.0] * game.players
        """By seat, since they were last collected."""
        self.round_ended = False
        self.bots, self._heard = _NO_BOTS, _NO_LISTENERS
        if game.recording:
            self.bots = {seat: LocalSeat(r, match, seat) for seat, r in game.recipes.items()}
            self._heard = {}

    def seat(self) -> i64:
        """That of the learner who must choose, or at the end of a learner who played."""
        seat = self.match.state.seat
        return seat if self.game.sitters[seat] == LEARNER else 0

    def step(self, action: Action) -> None:
        """Trusts that the action is legal."""
        self._take(action, True)
        self.play_on()

    def collect(self) -> list[float]:
        """The rewards, which then start again from nothing."""
        rewards, self.rewards, self.round_ended = self.rewards, [0.0] * self.game.players, False
        return rewards

    def play_on(self) -> None:
        match, game = self.match, self.game
        while not match.over:
            state = match.state
            sitter: i64 = game.sitters[state.seat]
            if sitter == HEURISTIC:
                self._take(heuristic_action(state), True)
            elif sitter == RANDOM:
                self._take(random_action(state, self.rng), True)
            else:
                options = legal_actions(state)
                if game.eager and sitter == LEARNER:
                    options = eagerly(options, state.phase)
                if len(options) == 1:
                    self._take(options[0], True)
                elif sitter == BOT:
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
        match, game = self.match, self.game
        players = match.players
        if game.reward == "points":
            scored, total = match.scores[seat] - before[seat], sum(match.scores) - sum(before)
            lead = (scored - (total - scored) / (players - 1)) / _POINTS_PER_UNIT
            return -lead if game.rules.scoring == "penalty" else lead
        won = 0.0
        if match.over:
            winners = match.winners()
            losers = players - len(winners)
            won = 0.0 if not losers else 1 / len(winners) if seat in winners else -1 / losers
        if game.reward == "wins" or not game.rules.target:
            return won
        worth = Worth(game.rules, before, seat)
        now = won if match.over else (worth.at(list(match.scores)) * players - 1) / (players - 1)
        return now - (worth.at(list(before)) * players - 1) / (players - 1)

    def tells(self, seat: int) -> Tells:
        """Only the events since it was last asked are read, so a long round costs no more."""
        state, listener = self.match.state, self._heard.get(seat)
        if listener is None or listener.state is not state:
            listener = self._heard[seat] = _Listener(state, seat)
        for place in range(listener.told, len(state.events)):
            event = seen_by(state.events[place], seat)
            if event is not None:
                listener.tells.note(event)
        listener.told = len(state.events)
        return listener.tells

    def __reduce__(self) -> tuple[object, ...]:
        kept = ("options", "rewards", "round_ended", "bots")
        return Table, (self.game, self.match, self.rng), {key: getattr(self, key) for key in kept}


@final
class _Listener:
    def __init__(self, state: State, seat: int) -> None:
        self.state = state
        self.tells = Tells(state.rules, seat, state.players)
        self.told: i64 = 0


def new_table(game: Game, deals: Deals, rng: FastRandom) -> Table:
    table = Table(game, Match(game.rules, game.players, deals, game.recording), rng)
    table.play_on()
    return table
