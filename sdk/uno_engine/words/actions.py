"""Cards and actions in words."""

from __future__ import annotations

from collections.abc import Sequence

from uno_engine.actions import Action

COLOR_NAMES = {"R": "red", "Y": "yellow", "G": "green", "B": "blue"}
RANK_NAMES = {"S": "Skip", "R": "Reverse", "D": "Draw Two", "W": "Wild", "W4": "Wild Draw Four"}
ORDER, DOING, DID = range(3)
"""The three forms of each verb, as in "draw", "drawing" and "drew"."""
VERBS = {
    "draw": ("draw", "drawing", "drew"),
    "pass": ("pass", "passing", "passed"),
    "accept": ("accept the penalty", "accepting the penalty", "accepted the penalty"),
    "challenge": ("challenge", "challenging", "challenged"),
    "catch": (
        "catch the missed UNO call",
        "catching a missed UNO call",
        "caught a missed UNO call",
    ),
    "color": ("name", "naming", "named"),
    "play": ("play", "playing", "played"),
}
_IN_PHASE = {
    ("pass", "drawn"): ("keep the drawn card", "keeping the drawn card", "kept the drawn card"),
    ("pass", "catch"): ("let it go", "letting the missed UNO call go", "let a missed UNO call go"),
    ("pass", "jump_in"): ("do not jump in", "not jumping in", "did not jump in"),
    ("play", "jump_in"): ("jump in with", "jumping in with", "jumped in with"),
    ("play", "penalty"): ("stack", "stacking", "stacked"),
}
"""The verbs that depend on the phase."""
_PICK = ("pick", "picking", "picked")


def count_cards(number: int) -> str:
    """Return "1 card", "2 cards" and so on."""
    return f"{number} card{'' if number == 1 else 's'}"


def card_name(card: str) -> str:
    """Return the name of a card such as `R5`, or of a wild with its colour, such as `W:G`."""
    if not card.startswith("W"):
        return f"{COLOR_NAMES[card[0]]} {RANK_NAMES.get(card[1], card[1])}"
    rank, _, color = card.partition(":")
    return RANK_NAMES[rank] + (f" ({COLOR_NAMES[color]})" if color in COLOR_NAMES else "")


def describe_action(
    action: Action, phase: str, penalty: int, names: Sequence[str], form: int = ORDER
) -> str:
    """Return an action in words, such as "play the Wild and name red". `names` are the seats'."""
    if action.kind == "accept":
        return f"{VERBS['draw'][form]} {count_cards(penalty)}"
    verb = (_IN_PHASE.get((action.kind, phase)) or VERBS[action.kind])[form]
    deeds = [f"{verb} the {card_name(action.card.text)}"] if action.card else []
    if action.color:
        deeds.append(f"{VERBS['color'][form]} {COLOR_NAMES[action.color]}")
    if action.target is not None:
        deeds.append(f"{_PICK[form]} {names[action.target]}")
    return " and ".join(deeds) or verb
