"""The rule options and presets, and the validation of their values."""

from __future__ import annotations

from dataclasses import dataclass

from uno_engine.spelling import did_you_mean

Value = bool | int | str
MAX_DEALT = 103
"""Five cards must stay in the stock: four could be Wild Draw Fours, which cannot open a round."""


@dataclass(frozen=True)
class Option:
    """One point on which printed rules differ."""

    name: str
    default: Value
    """Its value under `official`."""
    meaning: str
    choices: tuple[str, ...] = ()
    least: int = 0
    most: int = 100_000

    def read(self, value: object) -> Value:
        """Convert `value`, or its text, to this option's type. Raises ValueError if invalid."""
        text = str(value).strip().lower()
        if isinstance(self.default, bool):
            if text not in _TRUTHS:
                raise ValueError(f"{self.name} must be true or false, not {value!r}.")
            return _TRUTHS[text]
        if isinstance(self.default, int):
            if not (text.isdecimal() and len(text) < 10 and self.least <= int(text) <= self.most):
                limits = f"from {self.least} to {self.most}"
                raise ValueError(f"{self.name} must be a whole number {limits}, not {value!r}.")
            return int(text)
        if normalize_key(text) not in self.choices:
            raise ValueError(did_you_mean(f"{self.name} value", value, self.choices))
        return normalize_key(text)


_TRUTHS = dict.fromkeys(["true", "yes", "on", "1"], True) | dict.fromkeys(
    ["false", "no", "off", "0"], False
)

_OPTIONS = [
    Option("hand_size", 7, "Cards dealt to each seat.", least=1, most=MAX_DEALT // 2),
    Option("target", 500, "Points that end a match. With 0, one round decides."),
    Option(
        "scoring",
        "winner",
        "winner: a round's winner scores the other hands, and the first to the target wins. "
        "penalty: each seat scores its own hand, and the lowest total wins.",
        ("winner", "penalty"),
    ),
    Option("voluntary_draw", True, "A seat may draw although it could play."),
    Option("draw_until_playable", False, "A draw goes on until it finds a playable card."),
    Option("force_play", False, "A playable card that was just drawn must be played."),
    Option(
        "off_color_actions",
        False,
        "A hand with no matching card may play any Skip, Reverse or Draw Two.",
    ),
    Option(
        "wild_draw_four",
        "challenge",
        "A barred Wild Draw Four is a bluff that can be challenged (challenge), "
        "is illegal (enforced), or nothing bars it (free).",
        ("challenge", "enforced", "free"),
    ),
    Option(
        "wild_draw_four_barred_by",
        "color",
        "What bars a Wild Draw Four: holding the active colour (color), "
        "or holding any matching card (any_match).",
        ("color", "any_match"),
    ),
    Option("failed_challenge_penalty", 2, "Extra cards for a wrong challenge.", most=108),
    Option("guilty_loses_turn", False, "A seat caught bluffing also misses its next turn."),
    Option(
        "uno_penalty",
        2,
        "Cards for being caught without calling UNO. With 0, no call is needed.",
        most=108,
    ),
    Option(
        "first_reverse",
        "dealer",
        "Who starts when a Reverse is turned up: the dealer, or the seat at the dealer's right.",
        ("dealer", "right"),
    ),
    Option(
        "first_wild_draw_four",
        "return",
        "A turned-up Wild Draw Four goes back into the stock (return), "
        "or stays under the next card (cover).",
        ("return", "cover"),
    ),
    Option("two_player_reverse_skips", True, "With two players, a Reverse acts as a Skip."),
    Option("stacking", False, "A Draw Two or Wild Draw Four can be passed on with another."),
    Option("seven_o", False, "A 7 swaps hands with a chosen seat; a 0 passes all hands along."),
    Option("jump_in", False, "The twin of the card just played may be played out of turn."),
    Option("max_turns", 2000, "Turns after which the lowest hand wins the round.", least=1),
]
OPTIONS: dict[str, Option] = {option.name: option for option in _OPTIONS}


@dataclass(frozen=True)
class Preset:
    """A named set of options, given as its differences from `official`."""

    meaning: str
    changes: dict[str, Value]


PRESETS: dict[str, Preset] = {
    "official": Preset("The maker's rules for the 108-card deck.", {}),
    "strict": Preset(
        "Play if you can, and no bluffing.",
        {
            "voluntary_draw": False,
            "wild_draw_four": "enforced",
            "first_reverse": "right",
            "first_wild_draw_four": "cover",
            "two_player_reverse_skips": False,
        },
    ),
    "lowest-wins": Preset(
        "Draw until you can play. The cards left in your hand count against you.",
        {
            "scoring": "penalty",
            "voluntary_draw": False,
            "draw_until_playable": True,
            "force_play": True,
            "off_color_actions": True,
            "wild_draw_four_barred_by": "any_match",
            "failed_challenge_penalty": 0,
            "guilty_loses_turn": True,
            "first_reverse": "right",
            "two_player_reverse_skips": False,
        },
    ),
    "party": Preset(
        "The official rules with the maker's three house rules.",
        {"stacking": True, "seven_o": True, "jump_in": True},
    ),
}


def normalize_key(name: str) -> str:
    """Return a name in lower case and with underscores, as the options are spelled."""
    return name.strip().lower().replace("-", "_").replace(" ", "_")


def nearest_preset(values: dict[str, Value]) -> tuple[str, dict[str, Value]]:
    """Return the preset that is closest to these values, and the values that differ from it."""
    differences = {
        preset: {k: v for k, v in values.items() if option_values(preset, {}).get(k) != v}
        for preset in PRESETS
    }
    return min(differences.items(), key=lambda item: len(item[1]))


def option_values(preset: str, changes: dict[str, object]) -> dict[str, Value]:
    """Return every option's value under `preset` with `changes`. Raises ValueError."""
    chosen = PRESETS.get(normalize_key(preset).replace("_", "-"))
    if chosen is None:
        raise ValueError(did_you_mean("preset", preset, PRESETS))
    values = {name: option.default for name, option in OPTIONS.items()} | chosen.changes
    for name, value in changes.items():
        option = OPTIONS.get(normalize_key(name))
        if option is None:
            raise ValueError(did_you_mean("rule option", name, OPTIONS))
        values[option.name] = option.read(value)
    return values
