"""Matches played in this process, with no server and no timeouts, for tests and notebooks."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from uno_engine import Action, Event, Rules, View
from uno_engine.legality import legal_action
from uno_engine.match import EventCursor, Match
from uno_engine.schedule import MAX_DUPLICATE_SEATS, Deals, deal_label, seatings
from uno_sdk.bot import Bot, MatchResult
from uno_sdk.clock import DEFAULT_MOVE_TIME, Clock
from uno_sdk.instance import BotFactory, BotInstance
from uno_sdk.loader import modules_of

BotWithParams = type[Bot] | tuple[type[Bot], Mapping[str, object]]
"""A bot's class, alone or with the keyword arguments for its `setup`."""
_CLOCK = Clock(counts_cpu=True)


@dataclass(frozen=True)
class PlayedMatch:
    """The record of one match. `seating[seat]` indexes the list of bots."""

    seating: tuple[int, ...]
    result: MatchResult
    rounds: tuple[tuple[Event, ...], ...]
    """Each round's events, with nothing hidden."""


@dataclass(frozen=True, repr=False)
class Results:
    """The matches that `play` played, and each bot's wins."""

    seed: str
    matches: tuple[PlayedMatch, ...]
    wins: tuple[float, ...]
    """Each bot's wins, in the order in which the bots were given. A shared win is a fraction."""

    @property
    def win_rates(self) -> tuple[float, ...]:
        """Each bot's share of the wins, in the order in which the bots were given."""
        return tuple(wins / len(self.matches) for wins in self.wins)

    def __repr__(self) -> str:
        return f"<Results of {len(self.matches)} matches: wins {list(self.wins)}>"


class LocalSeat:
    """A seat that runs a bot in this process, and tells it what a referee would."""

    def __init__(
        self, factory: BotFactory, match: Match, seat: int, move_time: float = DEFAULT_MOVE_TIME
    ) -> None:
        self._match = match
        self._move_time = move_time
        seed = match.deals.bot_seed(seat)
        self._instance = BotInstance(factory, seat, match.players, match.rules, seed)
        self._bookmark = EventCursor(match, seat)
        self._modules = modules_of(factory.bot_class)

    def decide(self) -> tuple[Action, bool]:
        """Return the bot's action, and whether it calls UNO. An illegal one raises ValueError."""
        match, bot_class = self._match, self._instance.factory.bot_class
        with self._modules:
            self._instance.tell(self._bookmark.news())
            view = match.round.view(self._instance.seat, self._instance.rng())
            _CLOCK.start(view, self._move_time)
            choice = self._instance.choose(view)
            call_uno = self._instance.calls_uno(view, choice)
        try:
            return legal_action(match.state, match.legal_actions, str(choice)), call_uno
        except ValueError as error:
            raise ValueError(f"{bot_class.__name__}: {error}") from None

    def end(self, result: MatchResult) -> None:
        if self._instance.factory.hears_end:
            with self._modules:
                self._instance.tell(self._bookmark.news())
                self._instance.end(result)


def play(
    bots: Sequence[BotWithParams],
    matches: int = 100,
    *,
    rules: Rules | None = None,
    seed: int | str | None = None,
    duplicate: bool = True,
    move_time: float = DEFAULT_MOVE_TIME,
) -> Results:
    """Play the matches that `arena host` plays for these bots, rules and seed.

    There are no faults here: an exception is raised as it is, and an illegal action raises
    ValueError, so that a debugger stops at the cause. `view.time_left` counts down from
    `move_time` seconds, but a late answer still stands.
    """
    rules = rules or Rules.preset("official")
    rules.check_players(len(bots))
    if matches < 1:
        raise ValueError(f"matches must be at least 1, not {matches}")
    run_seed = secrets.token_hex(16) if seed is None else str(seed)
    factories = [factory_of(bot) for bot in bots]
    duplicate = duplicate and len(bots) <= MAX_DUPLICATE_SEATS
    played = []
    wins = [0.0] * len(bots)
    for index in range(matches):
        set_number, rotation = index // len(bots) + 1, index % len(bots)
        seating = seatings(run_seed, set_number, len(bots))[rotation]
        deals = Deals(run_seed, deal_label(set_number, rotation, duplicate))
        match = Match(rules, len(bots), deals)
        result = _play_match(match, [factories[place] for place in seating], move_time)
        played.append(PlayedMatch(tuple(seating), result, tuple(map(tuple, match.rounds))))
        for seat in result.winners:
            wins[seating[seat]] += 1 / len(result.winners)
    return Results(run_seed, tuple(played), tuple(wins))


def decide(bot: BotWithParams, view: View, *, move_time: float = DEFAULT_MOVE_TIME) -> Action:
    """Return the action that a new instance of the bot chooses in one position.

    As in a match, the instance gets its `seat`, `players` and `rules`, then `setup`, and then its
    hooks for `view.events`. `view.time_left` counts down from `move_time` seconds. An illegal
    answer raises ValueError.
    """
    factory = factory_of(bot)
    if not view.legal_actions:
        raise ValueError(f"seat {view.seat} has no decision to make in this position")
    instance = BotInstance(factory, view.seat, len(view.hand_sizes), view.rules, 0)
    with modules_of(factory.bot_class):
        instance.tell(list(view.events))
        _CLOCK.start(view, move_time)
        choice = str(instance.choose(view))
    if (action := Action.parse(choice)) not in view.legal_actions:
        legal = ", ".join(map(str, view.legal_actions))
        raise ValueError(f"{factory.bot_class.__name__}: {choice} is not legal. Legal: {legal}.")
    return action


def factory_of(bot: BotWithParams) -> BotFactory:
    bot_class, params = bot if isinstance(bot, tuple) else (bot, {})
    if not (isinstance(bot_class, type) and issubclass(bot_class, Bot)):
        raise TypeError(f"give a subclass of Bot, not {bot_class!r}: each seat gets an instance")
    return BotFactory(bot_class, params)


def _play_match(match: Match, factories: list[BotFactory], move_time: float) -> MatchResult:
    seats = [LocalSeat(factory, match, seat, move_time) for seat, factory in enumerate(factories)]
    while not match.over:
        if len(match.legal_actions) == 1:
            match.apply(match.legal_actions[0])
        else:
            match.apply(*seats[match.seat].decide())
    result = MatchResult(match.scores, tuple(match.winners()))
    for seat in seats:
        seat.end(result)
    return result
