"""`Rules`, a validated and immutable set of rule options."""

from __future__ import annotations

from typing import TYPE_CHECKING, Final, final

from uno_engine.actions import MAX_PLAYERS, MIN_PLAYERS
from uno_engine.options import MAX_DEALT, OPTIONS, Value, option_values

if TYPE_CHECKING:
    from mypy_extensions import i64


@final
class Rules:
    """A match's rule options. Make one with `Rules.preset`, and list them with `arena rules`."""

    def __init__(self, options: dict[str, object] | None = None, preset: str = "official") -> None:
        values = option_values(preset, options or {})
        self._values: Final[dict[str, Value]] = values
        self.hand_size: Final[i64] = int(values["hand_size"])
        self.target: Final[int] = int(values["target"])
        self.scoring: Final = str(values["scoring"])
        self.voluntary_draw: Final = bool(values["voluntary_draw"])
        self.draw_until_playable: Final = bool(values["draw_until_playable"])
        self.force_play: Final = bool(values["force_play"])
        self.off_color_actions: Final = bool(values["off_color_actions"])
        self.wild_draw_four: Final = str(values["wild_draw_four"])
        self.wild_draw_four_barred_by: Final = str(values["wild_draw_four_barred_by"])
        self.failed_challenge_penalty: Final[i64] = int(values["failed_challenge_penalty"])
        self.guilty_loses_turn: Final = bool(values["guilty_loses_turn"])
        self.uno_penalty: Final[i64] = int(values["uno_penalty"])
        self.first_reverse: Final = str(values["first_reverse"])
        self.first_wild_draw_four: Final = str(values["first_wild_draw_four"])
        self.two_player_reverse_skips: Final = bool(values["two_player_reverse_skips"])
        self.stacking: Final = bool(values["stacking"])
        self.seven_o: Final = bool(values["seven_o"])
        self.jump_in: Final = bool(values["jump_in"])
        self.max_turns: Final[i64] = int(values["max_turns"])
        # These are read on nearly every turn, where comparing strings would be measurably slower.
        self._enforced: Final[bool] = self.wild_draw_four == "enforced"
        self._challenges: Final[bool] = self.wild_draw_four == "challenge"
        self._barred_by_color: Final[bool] = self.wild_draw_four_barred_by == "color"

    @staticmethod
    def preset(name: str = "official", **options: object) -> Rules:
        """Return a preset with some options changed. Raises ValueError for a bad name or value."""
        return Rules(options, name)

    def replace(self, **options: object) -> Rules:
        """Return these rules with some options changed."""
        return Rules({**self._values, **options})

    def as_dict(self) -> dict[str, Value]:
        """Return every option with its value."""
        return dict(self._values)

    def check_players(self, players: int) -> None:
        """Raise ValueError unless a round can be dealt to this many players."""
        check_seats(players)
        if players * int(self.hand_size) > MAX_DEALT:
            raise ValueError(
                f"the deck cannot deal {self.hand_size} cards to each of {players} players. "
                f"With {players}, hand_size can be at most {MAX_DEALT // players}."
            )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rules) and self._values == other._values

    def __hash__(self) -> int:
        return hash(tuple(self._values.values()))

    def __repr__(self) -> str:
        changes = [f", {k}={v!r}" for k, v in self._values.items() if v != OPTIONS[k].default]
        return f"Rules.preset('official'{''.join(changes)})"

    def __reduce__(self) -> tuple[object, ...]:
        return Rules, (self._values,)


def check_seats(players: int) -> None:
    if not MIN_PLAYERS <= players <= MAX_PLAYERS:
        raise ValueError(f"UNO takes {MIN_PLAYERS} to {MAX_PLAYERS} players, not {players}.")
