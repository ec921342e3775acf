"""The environments' compiled loops, which step and observe many tables together."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from uno_engine.actions import ACTIONS, passive
from uno_engine.randomness import FastRandom, seeded
from uno_engine.schedule import QuickDeals
from uno_sdk.learning import layouts
from uno_sdk.learning.features import FEATURE_NAMES, write_features
from uno_sdk.learning.matrix import Int16Matrix
from uno_sdk.learning.seat_state import SeatState, action_at, number_of
from uno_sdk.learning.table import EnvConfig, EnvTable, new_table

if TYPE_CHECKING:
    from mypy_extensions import i64

_MOST_EMPTY_DEALS: Final = 10_000


@final
class Observer:
    """A writer that turns what a seat sees at a table into a row of numbers."""

    def __init__(self, config: EnvConfig, with_history: bool) -> None:
        self._config = config
        self.with_history = with_history
        self._seen = SeatState(config.rules, config.players)
        self.size: i64 = layouts.HISTORY_SIZE if with_history else layouts.BASIC_SIZE
        self.state_size: i64 = layouts.BASIC_SIZE + layouts.CARD_COLUMNS * (config.players - 1)

    def observe(self, table: EnvTable, seat: i64, observations: ObservationBatch) -> None:
        seen = self._seen_from(table, seat)
        observations.values.new_row()
        layouts.write_basic(seen, observations.values)
        if self.with_history:
            layouts.write_history(seen, table.history(seat), observations.values)
        observations.masks.new_row()
        if seat == table.match.state.seat:
            for action in table.options:
                observations.masks.add(number_of(action, seat, seen.direction, seen.players), 1)

    def states(self, tables: list[EnvTable]) -> Int16Matrix:
        rows = Int16Matrix(self.state_size, len(tables))
        for table in tables:
            seen = self._seen_from(table, table.seat())
            rows.new_row()
            layouts.write_basic(seen, rows)
            layouts.write_hidden(seen, table.match.state, rows)
        return rows

    def features(self, tables: list[EnvTable]) -> tuple[Int16Matrix, Int16Matrix, Int16Matrix]:
        """Return each legal action's features, each one's number, and each table's count."""
        capacity = max(1, sum([len(table.options) for table in tables]))
        rows = Int16Matrix(len(FEATURE_NAMES), capacity)
        actions, counts = Int16Matrix(1, capacity), Int16Matrix(1, capacity)
        for table in tables:
            seen = self._seen_from(table, table.seat())
            write_features(seen, table.history(seen.seat), table.options, rows)
            counts.new_row()
            counts.put(len(table.options))
            for action in table.options:
                actions.new_row()
                actions.put(number_of(action, seen.seat, seen.direction, seen.players))
        return rows, actions, counts

    def _seen_from(self, table: EnvTable, seat: i64) -> SeatState:
        self._seen.update(table.match.state, table.match.scores, seat)
        return self._seen

    def __reduce__(self) -> tuple[object, ...]:
        return Observer, (self._config, self.with_history)


@final
class ObservationBatch:
    """An observation and an action mask in each row."""

    def __init__(self, size: i64, capacity: i64) -> None:
        self.values = Int16Matrix(size, capacity)
        self.masks = Int16Matrix(len(ACTIONS), capacity)


@final
class StepResult:
    """The outcome of one step. `illegal`, `round_over` and `over` are lists of table indexes."""

    def __init__(self, size: i64, tables: i64) -> None:
        self.observations = ObservationBatch(size, tables)
        self.seats = Int16Matrix(1, tables)
        self.illegal: list[int] = []
        self.round_over: list[int] = []
        self.rewards: list[float] = []
        """For each table in `round_over`, the acting seat's reward and then every seat's."""
        self.over: list[int] = []
        self.final_observations = ObservationBatch(size, 1 + tables // 8)
        """The last observation of each table in `over` that was redealt in this step."""
        self.final_seats: list[int] = []


@final
class TableBatch:
    """Many tables that are dealt and stepped together. Each has its own seed."""

    def __init__(self, config: EnvConfig, with_history: bool, autoreset: bool) -> None:
        self.config = config
        self.observer = Observer(config, with_history)
        self._autoreset = autoreset
        self.tables: list[EnvTable] = []

    def deal(self, seeds: dict[int, int | None]) -> None:
        """Start a match at each of these indexes. With no seed, a table continues its sequence."""
        tables = dict(enumerate(self.tables))
        for place, seed in seeds.items():
            tables[place] = self._deal(tables[place].rng if seed is None else seeded(seed))
        self.tables = list(tables.values())

    def _deal(self, rng: FastRandom) -> EnvTable:
        """Deal a new match, skipping any that ends before a learner has a choice."""
        for _ in range(_MOST_EMPTY_DEALS):
            seed = rng.below(1 << 30) << 30 | rng.below(1 << 30)
            table = new_table(self.config, QuickDeals(seed), rng)
            if not table.match.over:
                return table
        raise ValueError("under these rules the learner never has a choice")

    def observe(self) -> StepResult:
        result = StepResult(self.observer.size, len(self.tables))
        for table in self.tables:
            self._observe(table, result)
        return result

    def step(self, numbers: list[int]) -> StepResult:
        """Take an action at each table, replacing an illegal one with the most passive one.

        A table whose match was already over is redealt, and its action is ignored. Each table is
        visited only once, because fetching it from memory costs more than making its move.
        """
        for number in numbers:
            # Every number is checked first, so that no table moves if one is out of range.
            action_at(number, 0, 1, self.config.players)
        result = StepResult(self.observer.size, len(self.tables))
        for place in range(len(self.tables)):
            table = self.tables[place]
            if table.match.over:
                table = self.tables[place] = self._deal(table.rng)
                self._observe(table, result)
                continue
            state = table.match.state
            seat, is_legal = state.seat, False
            action = action_at(numbers[place], seat, state.direction, state.players)
            for option in table.options:
                is_legal = is_legal or option is action
            if not is_legal:
                result.illegal.append(place)
            table.step(action if is_legal else passive(table.options))
            if table.round_ended:
                result.round_over.append(place)
                result.rewards.append(table.rewards[seat])
                result.rewards.extend(table.collect())
            if table.match.over:
                result.over.append(place)
                if self._autoreset:
                    self.observer.observe(table, table.seat(), result.final_observations)
                    result.final_seats.append(table.seat())
                    table = self.tables[place] = self._deal(table.rng)
            self._observe(table, result)
        return result

    def _observe(self, table: EnvTable, result: StepResult) -> None:
        self.observer.observe(table, table.seat(), result.observations)
        result.seats.new_row()
        result.seats.put(table.seat())

    def __reduce__(self) -> tuple[object, ...]:
        arguments = (self.config, self.observer.with_history, self._autoreset)
        return TableBatch, arguments, {"tables": self.tables}
