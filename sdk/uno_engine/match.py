"""A match, which is a series of rounds up to the target score."""

from __future__ import annotations

from typing import final

from uno_engine import dealing
from uno_engine.actions import OVER, Action
from uno_engine.events import Event
from uno_engine.legality import legal_action, legal_actions
from uno_engine.round import Round
from uno_engine.rules import Rules
from uno_engine.schedule import Deals
from uno_engine.state import State
from uno_engine.visibility import seen_by


@final
class Match:
    """A match that is played one decision at a time. A new round is dealt as soon as one ends."""

    def __init__(self, rules: Rules, players: int, deals: Deals, recording: bool = True) -> None:
        rules.check_players(players)
        self.rules = rules
        self.players = players
        self.deals = deals
        self._recording = recording
        self.scores: tuple[int, ...] = (0,) * players
        self.over = False
        self.decisions = 0
        """How many decisions have been answered, forced ones included."""
        self.rounds: list[list[Event]] = []
        """The events of each round so far."""
        self.state = self._deal(deals.first_dealer(players))
        self.legal_actions = legal_actions(self.state)

    def _deal(self, dealer: int) -> State:
        rng = self.deals.shuffle(len(self.rounds) + 1)
        state = dealing.deal(self.rules, self.players, dealer, rng, self._recording)
        self.rounds.append(state.events)
        return state

    @property
    def round(self) -> Round:
        """The round in play, for reading only. Answer its decisions through the match."""
        return Round(self.state, self.scores)

    @property
    def seat(self) -> int:
        return self.state.seat

    def apply(self, action: Action | str, call_uno: bool = True) -> None:
        """Answer the open decision. An illegal action raises ValueError and changes nothing."""
        self.take(legal_action(self.state, self.legal_actions, action), call_uno)
        self.legal_actions = legal_actions(self.state)

    def take(self, action: Action, call_uno: bool) -> None:
        """Apply an action known to be legal. The caller must then update `legal_actions`."""
        state = self.state
        state.act(action, call_uno)
        self.decisions += 1
        if state.phase == OVER:
            points = state.points()
            self.scores = tuple([self.scores[s] + points[s] for s in range(self.players)])
            self.over = max(self.scores) >= self.rules.target
            if not self.over:
                self.state = self._deal((state.dealer + 1) % self.players)

    def winners(self, forfeited: list[int] | None = None) -> list[int]:
        """Return the best seats that have not forfeited, or the best of all if every seat has."""
        everyone = list(range(self.players))
        seats = [s for s in everyone if not forfeited or s not in forfeited] or everyone
        if self.rules.target == 0 and self.over:
            # If the round's winner forfeited, the lowest hand wins, as in a blocked round.
            if self.state.winner in seats:
                return [self.state.winner]
            merits = [-hand.value() for hand in self.state.hands]
        elif self.rules.scoring == "penalty":
            merits = [-score for score in self.scores]
        else:
            merits = list(self.scores)
        best = max([merits[seat] for seat in seats])
        return [seat for seat in seats if merits[seat] == best]

    def __reduce__(self) -> tuple[object, ...]:
        return Match, (self.rules, self.players, self.deals), self.__getstate__()


@final
class EventCursor:
    """A cursor that remembers which of a match's events one seat has been sent."""

    def __init__(self, match: Match, seat: int) -> None:
        self._match = match
        self._seat = seat
        self._round = 0
        self._told = 0

    def news(self) -> list[Event]:
        """Return the events that the seat has seen since the last call."""
        seen: list[Event] = []
        while True:
            events = self._match.rounds[self._round]
            for place in range(self._told, len(events)):
                event = seen_by(events[place], self._seat)
                if event is not None:
                    seen.append(event)
            self._told = len(events)
            if self._round == len(self._match.rounds) - 1:
                return seen
            self._round += 1
            self._told = 0

    def rewind(self) -> None:
        """Go back to the start of the current round, for a bot that has restarted."""
        self._round = len(self._match.rounds) - 1
        self._told = 0

    def __reduce__(self) -> tuple[object, ...]:
        return EventCursor, (self._match, self._seat), self.__getstate__()
