"""Many tables, stepped and written down together. These are the loops of every environment."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from uno_engine.actions import ACTIONS, passive
from uno_engine.randomness import FastRandom, seeded
from uno_engine.schedule import QuickDeals
from uno_sdk.learning import layouts
from uno_sdk.learning.features import FEATURE_NAMES, write_features
from uno_sdk.learning.matrix import Sheet
from uno_sdk.learning.seat_state import Sight, action_at, number_of
from uno_sdk.learning.table import Game, Table, new_table

if TYPE_CHECKING:
    from mypy_extensions import i64

_MOST_EMPTY_DEALS: Final = 10_000


@final
class Scribe:
    """Writes down what is seen at a table."""

    def __init__(self, game: Game, with_history: bool) -> None:
        self._game = game
        self._with_history = with_history
        self._sight = Sight(game.rules, game.players)
        self.size: i64 = layouts.HISTORY_SIZE if with_history else layouts.BASIC_SIZE
        self.state_size: i64 = layouts.BASIC_SIZE + layouts.CARD_COLUMNS * (game.players - 1)

    def observe(self, table: Table, seat: i64, page: Page) -> None:
        sight = self._look(table, seat)
        page.seen.new_row()
        layouts.write_basic(sight, page.seen)
        if self._with_history:
            layouts.write_history(sight, table.tells(seat), page.seen)
        page.masks.new_row()
        if seat == table.match.state.seat:
            for action in table.options:
                page.masks.add(number_of(action, seat, sight.direction, sight.players), 1)

    def states(self, tables: list[Table]) -> Sheet:
        rows = Sheet(self.state_size, len(tables))
        for table in tables:
            sight = self._look(table, table.seat())
            rows.new_row()
            layouts.write_basic(sight, rows)
            layouts.write_hidden(sight, table.match.state, rows)
        return rows

    def features(self, tables: list[Table]) -> tuple[Sheet, Sheet, Sheet]:
        """Rows for all options, the number of each one's action, and how many each table has."""
        room = max(1, sum([len(table.options) for table in tables]))
        rows, actions, counts = Sheet(len(FEATURE_NAMES), room), Sheet(1, room), Sheet(1, room)
        for table in tables:
            sight = self._look(table, table.seat())
            write_features(sight, table.tells(sight.seat), table.options, rows)
            counts.new_row()
            counts.put(len(table.options))
            for action in table.options:
                actions.new_row()
                actions.put(number_of(action, sight.seat, sight.direction, sight.players))
        return rows, actions, counts

    def _look(self, table: Table, seat: i64) -> Sight:
        self._sight.look(table.match.state, table.match.scores, seat)
        return self._sight

    def __reduce__(self) -> tuple[object, ...]:
        return Scribe, (self._game, self._with_history)


@final
class Page:
    """Observations and their masks."""

    def __init__(self, size: i64, room: i64) -> None:
        self.seen = Sheet(size, room)
        self.masks = Sheet(len(ACTIONS), room)


@final
class Turn:
    """What one step did. The lists of places say at which tables."""

    def __init__(self, size: i64, tables: i64) -> None:
        self.page = Page(size, tables)
        self.seats = Sheet(1, tables)
        self.illegal: list[int] = []
        self.round_over: list[int] = []
        self.rewards: list[float] = []
        """For each of `round_over`: that of the seat that acted, and then every seat's."""
        self.over: list[int] = []
        self.last_page = Page(size, 1 + tables // 8)
        """For each of `over`, if it was dealt anew."""
        self.last_seats: list[int] = []


@final
class Hall:
    """Each table's deals follow from its own seed, whatever happens at the others."""

    def __init__(self, game: Game, scribe: Scribe, deals_anew: bool) -> None:
        self.game = game
        self.scribe = scribe
        self._deals_anew = deals_anew
        self.tables: list[Table] = []

    def deal(self, seeds: dict[int, int | None]) -> None:
        """Start a match at each of these places. With no seed, a table's own sequence goes on."""
        tables = dict(enumerate(self.tables))
        for place, seed in seeds.items():
            tables[place] = self._deal(tables[place].rng if seed is None else seeded(seed))
        self.tables = list(tables.values())

    def _deal(self, rng: FastRandom) -> Table:
        """A match that ends before any learner has a choice is passed over."""
        for _ in range(_MOST_EMPTY_DEALS):
            seed = rng.below(1 << 30) << 30 | rng.below(1 << 30)
            table = new_table(self.game, QuickDeals(seed), rng)
            if not table.match.over:
                return table
        raise ValueError("under these rules the learner never has a choice")

    def look(self) -> Turn:
        turn = Turn(self.scribe.size, len(self.tables))
        for table in self.tables:
            self._show(table, turn)
        return turn

    def step(self, numbers: list[int]) -> Turn:
        """As in the arena, an illegal action is replaced by the one that does least.

        A table whose match was already over is dealt anew, and its action is ignored. Each table
        is visited once, since fetching it from memory costs more than its move.
        """
        for number in numbers:
            action_at(number, 0, 1, self.game.players)  # So that no table moves if one is wrong.
        turn = Turn(self.scribe.size, len(self.tables))
        for place in range(len(self.tables)):
            table = self.tables[place]
            if table.match.over:
                table = self.tables[place] = self._deal(table.rng)
                self._show(table, turn)
                continue
            state = table.match.state
            seat, is_legal = state.seat, False
            action = action_at(numbers[place], seat, state.direction, state.players)
            for option in table.options:
                is_legal = is_legal or option is action
            if not is_legal:
                turn.illegal.append(place)
            table.step(action if is_legal else passive(table.options))
            if table.round_ended:
                turn.round_over.append(place)
                turn.rewards.append(table.rewards[seat])
                turn.rewards.extend(table.collect())
            if table.match.over:
                turn.over.append(place)
                if self._deals_anew:
                    self.scribe.observe(table, table.seat(), turn.last_page)
                    turn.last_seats.append(table.seat())
                    table = self.tables[place] = self._deal(table.rng)
            self._show(table, turn)
        return turn

    def _show(self, table: Table, turn: Turn) -> None:
        self.scribe.observe(table, table.seat(), turn.page)
        turn.seats.new_row()
        turn.seats.put(table.seat())

    def __reduce__(self) -> tuple[object, ...]:
        return Hall, (self.game, self.scribe, self._deals_anew), {"tables": self.tables}
