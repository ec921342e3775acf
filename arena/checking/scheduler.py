"""The scheduler that takes each bot through every preset and kind of decision."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from pathlib import Path

from arena.bots.spec import BotSpec
from arena.checking import sparring
from arena.results.comparison import CheckRunResult
from arena.runner.kinds import RunKind
from arena.runner.lineup import win_rates
from arena.runner.scheduler import RunScheduler, SessionContext, SessionOptions
from arena.store.manifest import GameConfig
from arena.store.schema import LoggedFault, PlayedSet, Record, read_record
from arena.worker.messages import Block, Retired, Usage
from uno_engine import Phase, Round, Rules
from uno_engine.match import Match
from uno_engine.schedule import Deals, deal_label, seatings

_PARTNER_FILE = Path(sparring.__file__)
PARTNER = BotSpec(
    "arena:sparring", "script", str(_PARTNER_FILE), str(_PARTNER_FILE.parent), _PARTNER_FILE.name
)
_AT_ONCE = 8
_MAX_EXTRA_MATCHES = 30
_SHORT_TARGET = 100
_SHARED_ROUNDS, _SHARED_THINKING_US = 20, 1_000_000
"""The number of shared rounds that a bot plays for comparison, and its time limit for them."""


@dataclasses.dataclass
class CheckState:
    """What the check has seen of one bot."""

    decisions: int = 0
    thinking_us: int = 0
    slowest_us: int = 0
    good_answers: int = 0
    rounds: int = 0
    phases: set[str] = dataclasses.field(default_factory=set)
    fault: tuple[Record, LoggedFault] | None = None
    retired: str | None = None
    problem: str | None = None
    defaults: dict[str, str] = dataclasses.field(default_factory=dict)
    choices: list[str] = dataclasses.field(default_factory=list)
    """For each shared deal, its actions before any fault."""

    @property
    def usage(self) -> Usage:
        return Usage(self.decisions, self.thinking_us / 1e6)


class CheckScheduler(RunScheduler):
    """The scheduler that plays each bot against the partner until it faults or has done enough.

    Bots play one match at a time, except that a fast bot plays its shared deals together, in
    lockstep. If timing decided their order, two copies of a bot with global state would choose
    differently.
    """

    reports_faults = False

    def __init__(
        self,
        context: SessionContext,
        session: SessionOptions,
        variants: Sequence[Rules] = (),
        enough_thinking_us: float = math.inf,
    ) -> None:
        """Plan the check. With no `variants` a bot gets one round, or the run's shared deals."""
        super().__init__(context)
        bots, game = self.run.manifest.bots, self.run.manifest.game
        self.states = {bot.name: CheckState() for bot in bots}
        self._game, self._enough_thinking_us = game, enough_thinking_us
        self._variants = variants or [game.engine_rules()]
        self._thorough = bool(variants)
        self._idle = [
            self._blocks_for(bot, itertools.count(first, len(bots)))
            for first, bot in enumerate(bots, 1)
        ]
        self._playing: dict[str, tuple[Block, Iterator[Block]]] = {}
        """Each bot's current block, and its remaining blocks."""
        self._open: dict[int, str] = {}
        """The bot in each open set."""

    def next_block(self, matches: int, remote: bool) -> Block | None:
        while self._idle and len(self._playing) < _AT_ONCE:
            blocks = self._idle.pop(0)
            block = next(blocks, None)
            if block and self._needs_more(self.states[block.lineup[0].name]):
                self._playing[name := block.lineup[0].name] = (block, blocks)
                self._open |= {number: name for number, _ in block.sets}
                return block
        return None

    def _needs_more(self, state: CheckState) -> bool:
        has_failed = state.fault is not None or state.retired is not None
        return not has_failed and state.thinking_us < self._enough_thinking_us

    def is_exhausted(self) -> bool:
        return not self._idle and not self._playing

    def accept(self, played: PlayedSet) -> list[PlayedSet]:
        name = self._open.pop(played.number)
        state, (block, blocks) = self.states[name], self._playing[name]
        for record in map(read_record, played.lines):
            _add_record(state, record, seat := record.bots.index(name))
            if deal := block.deals.get(played.number):
                state.choices += [""] * (deal - len(state.choices))
                state.choices[deal - 1] = _choices(record, seat)
        if name not in self._open.values():
            del self._playing[name]
            self._idle.insert(0, blocks)
        return super().accept(played)

    def on_dropped(self, sets: list[int]) -> None:
        for name in {self._open.pop(number) for number in sets} - {*self._open.values()}:
            del self._playing[name]

    def on_retired(self, retired: Retired) -> None:
        if retired.name == PARTNER.name:
            super().on_retired(retired)
            self.closing = True
        # Lockstep piles up faults that would not retire a bot playing one match at a time.
        elif not self._is_in_lockstep(retired.name):
            self.states[retired.name].retired = retired.reason

    def _is_in_lockstep(self, name: str) -> bool:
        return name in self._playing and self._playing[name][0].lockstep

    def on_declared(self, name: str, defaults: dict[str, str]) -> None:
        self.states[name].defaults = defaults

    def on_problem(self, name: str, text: str) -> None:
        if name in self.states:
            self.states[name].problem = self.states[name].problem or text

    def status(self) -> str:
        total = len(self.states)
        return f"{total - len(self._idle) - len(self._playing)} of {total} bots checked"

    def _blocks_for(self, bot: BotSpec, numbers: Iterator[int]) -> Iterator[Block]:
        lineup = (bot, *[PARTNER] * (self._game.players - 1))

        def block(rules: Rules, number: int, target: int = 0) -> Block:
            return Block(lineup, ((number, 1),), rules.replace(target=target).as_dict())

        first, last = self._variants[0], self._variants[-1]
        if self.run.manifest.shares_deals:
            yield from self._shared_deals(block(first, 0), numbers)
            return
        yield block(first, next(numbers))
        if not self._thorough:
            return
        for rules in self._variants:
            yield block(rules, next(numbers))
            yield block(rules, next(numbers), min(rules.target, _SHORT_TARGET))
        yield block(first, next(n for n in numbers if self._opens_with_a_wild(first, n)))
        wanted = _phases_asked(last) - self.states[bot.name].phases
        for _ in range(_MAX_EXTRA_MATCHES):
            if wanted <= self.states[bot.name].phases:
                return
            yield block(last, next(numbers))

    def _shared_deals(self, like: Block, numbers: Iterator[int]) -> Iterator[Block]:
        state = self.states[like.lineup[0].name]
        left = list(zip(numbers, range(1, _SHARED_ROUNDS + 1), strict=False))
        while left and state.thinking_us <= _SHARED_THINKING_US:
            quick = state.rounds == 1 and state.thinking_us * len(left) < _SHARED_THINKING_US
            count = len(left) if quick and not self.run.manifest.limits.tables else 1
            deals, left = dict(left[:count]), left[count:]
            sets = tuple((number, 1) for number in deals)
            yield dataclasses.replace(like, sets=sets, deals=deals, lockstep=count > 1)

    def _opens_with_a_wild(self, rules: Rules, number: int) -> bool:
        game = self._game
        match = Match(rules, game.players, Deals(game.seed, deal_label(number, 0, False)))
        seating = seatings(game.seed, number, game.players)[0]
        return match.round.phase is Phase.COLOR and seating[match.seat] == 0


KIND = RunKind(
    result=lambda index, warn: win_rates(CheckRunResult, index),
    resume="is a check, which cannot be resumed. Run it again.",
)


def rounds_per_match(game: GameConfig) -> float:
    """Estimate the number of rounds in a match, from random play."""
    rules = game.engine_rules()
    rounds, matches = 0, 20
    for _ in range(matches):
        scores = [0] * game.players
        while True:
            rounds += 1
            played = Round.deal(rules, game.players, seed=rounds, dealer=rounds % game.players)
            played.play_out(rounds)
            scores = [sum(pair) for pair in zip(scores, played.points or (), strict=True)]
            if max(scores) >= rules.target:
                break
    return rounds / matches


def _phases_asked(rules: Rules) -> set[str]:
    possible = {
        Phase.TURN: True,
        Phase.DRAWN: not rules.force_play,
        Phase.PENALTY: rules.stacking or rules.wild_draw_four == "challenge",
        Phase.CATCH: rules.uno_penalty > 0,
        Phase.JUMP_IN: rules.jump_in,
    }
    return {phase.value for phase, asked in possible.items() if asked}


def _add_record(state: CheckState, record: Record, seat: int) -> None:
    state.rounds += len(record.rounds)
    for acted, micros in zip(record.actions(), record.thinking_us, strict=True):
        if acted.seat == seat and micros is not None:
            state.decisions += 1
            state.good_answers += 1
            state.thinking_us += micros
            state.slowest_us = max(state.slowest_us, micros)
            state.phases.add(acted.phase.value)
    for fault in record.faults:
        if fault.seat == seat:
            state.good_answers -= 1
            state.fault = state.fault or (record, fault)


def _choices(record: Record, seat: int) -> str:
    before = record.faults[0].decision - 1 if record.faults else None
    steps = zip(record.actions()[:before], record.thinking_us, strict=False)
    return " ".join(a.action.text for a, us in steps if a.seat == seat and us is not None)
