"""A bot's instance for one seat, with its hooks called in the right order."""

from __future__ import annotations

import random
from collections.abc import Mapping
from typing import Any

from uno_engine import Action, Event, RoundEnded, Rules, View
from uno_sdk.awaiting import result_of
from uno_sdk.bot import Bot, MatchResult, overrides


class BotFactory:
    """A bot's class and parameters, and which hooks the class has."""

    def __init__(self, bot_class: type[Bot], params: Mapping[str, object]) -> None:
        self.bot_class = bot_class
        self.params = params
        self.listens = overrides(bot_class, "on_event") or overrides(bot_class, "on_round_end")
        self.wants_result = overrides(bot_class, "on_match_end")
        self.hears_end = self.listens or self.wants_result
        self.decides_uno = overrides(bot_class, "call_uno")
        self.chooses_many = overrides(bot_class, "choose_many")

    def __reduce__(self) -> tuple[object, ...]:
        return BotFactory, (self.bot_class, self.params)


class BotInstance:
    """A bot in one seat of one match. The `Bot` is made when it is first needed."""

    def __init__(
        self, factory: BotFactory, seat: int, players: int, rules: Rules, seed: int
    ) -> None:
        self.factory = factory
        self.seat = seat
        self.players = players
        self.rules = rules
        self._seed = seed
        self._rng: random.Random | None = None
        self._bot: Any = None

    def __reduce__(self) -> tuple[object, ...]:
        arguments = (self.factory, self.seat, self.players, self.rules, self._seed)
        return BotInstance, arguments, self.__getstate__()

    def rng(self) -> random.Random:
        if self._rng is None:
            self._rng = random.Random(self._seed)
        return self._rng

    def bot(self) -> Any:
        """Return the `Bot`. Its type is `Any`, so that compiled code lets it return anything."""
        if self._bot is None:
            bot: Any = self.factory.bot_class()
            bot.seat, bot.players, bot.rules = self.seat, self.players, self.rules
            result_of(bot.setup(**self.factory.params))
            self._bot = bot
        return self._bot

    def choose(self, view: View) -> object:
        """Return the bot's answer, whatever it is, awaiting it if need be."""
        choice: object = self.bot().choose(view)
        return choice if isinstance(choice, Action) else result_of(choice)

    def tell(self, events: list[Event]) -> None:
        """Run the hooks for what the seat has seen since it was last told."""
        bot = self.bot()
        for event in events:
            if (returned := bot.on_event(event)) is not None:
                result_of(returned)
            if isinstance(event, RoundEnded):
                result_of(bot.on_round_end(event))

    def calls_uno(self, view: View, choice: object) -> bool:
        """Return whether UNO is called along with `choice`."""
        if not self.factory.decides_uno or view.hand_sizes[self.seat] != 2:
            return True
        try:
            action = Action.parse(str(choice))
        except ValueError:
            return True
        return action.card is None or bool(result_of(self.bot().call_uno(view, action)))

    def end(self, result: MatchResult) -> None:
        result_of(self.bot().on_match_end(result))
