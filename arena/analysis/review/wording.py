"""Review's sentences about choices, tips and single decisions, in a player's words."""

from __future__ import annotations

from arena.advice.choices import BLUFFING, NOT_BLUFFING, NOT_CHALLENGING, Choice
from arena.advice.tips import CONDITIONS, PREFERENCES, Tip
from arena.analysis.narration import COLOR_NAMES, seat_names
from arena.analysis.review.judge import Mistake
from arena.analysis.review.match import PostMortem
from arena.text.units import count
from uno_engine import Action

_KINDS = {
    "number": "a number",
    "action": "a Skip, Reverse or Draw Two",
    "W": "a Wild",
    "W4": "a Wild Draw Four",
}
_DEEDS = {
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
"""The deeds that the table words by their phase."""
_PICK = ("pick", "picking", "picked")
_ORDER, _DOING, _DID = range(3)
_RANKS = {"S": "Skip", "R": "Reverse", "D": "Draw Two", "W": "Wild", "W4": "Wild Draw Four"}


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _deed(kind: str, form: int) -> str:
    return f"{_DEEDS['play'][form]} {_KINDS[kind]}" if kind in _KINDS else _DEEDS[kind][form]


def describe_choice(choice: Choice) -> str:
    if choice == BLUFFING:
        return "Bluffing with a Wild Draw Four"
    card = _KINDS.get(choice.chose)
    if choice.detail:
        return {
            "uno": f"Not calling UNO with {card}",
            "color": f"The colour named with {card}",
            "target": "The seat picked with a 7",
        }[choice.detail]
    if choice.chose == choice.instead_of:
        return f"Playing {card} when another was better" if card else "The opening colour named"
    other = _KINDS.get(choice.instead_of) or _deed(choice.instead_of, _DOING)
    return f"{_capitalised(_deed(choice.chose, _DOING))} when {other} was better"


def describe_question(choice: Choice) -> tuple[str, str]:
    """Return a question about a kind of choice, and why a log cannot answer it."""
    if choice == NOT_BLUFFING:
        return "Would more bluffs pay?", "An opponent may learn to challenge them."
    if choice.chose == "W4":
        question = f"Would {_deed(choice.instead_of, _DOING)} pay better than a Wild Draw Four?"
        return question, "The card that is kept may be used for a bluff later."
    sight = "A challenge also shows the other hand, which helps a player who remembers it."
    if choice == NOT_CHALLENGING:
        return "Would challenging every Wild Draw Four pay?", sight
    return f"Would {_deed(choice.instead_of, _DOING)} pay better than challenging?", sight


def describe_tip(choice: Choice, tip: Tip) -> str:
    """Return a tip as an instruction."""
    provided, preference = CONDITIONS[tip.provided].text, PREFERENCES.get(tip.prefer)
    if preference is None:
        how = "naming" if choice.instead_of.startswith("W") else "in"
        longest = f" ({how} the hand's longest colour)" if choice.instead_of in _KINDS else ""
        order = f"{_deed(choice.instead_of, _ORDER)}{longest} instead"
        if choice.instead_of == "draw":
            provided = f"no other card can be played and {provided}"
        return f"{order}, {f'whenever {provided}' if provided else 'every time'}"
    if choice.detail == "target":
        order = "pick the seat with the fewest cards"
    elif choice.chose == choice.instead_of and choice.chose not in ("number", "action"):
        order = f"prefer a colour {preference.text}"
    else:
        of_color = "in a colour " if preference.is_of_color else ""
        order = f"prefer {_KINDS[choice.instead_of]} {of_color}{preference.text}"
    return f"{order}, if {provided}" if provided else order


def _card_name(card: str) -> str:
    """Return the name of a card such as `R5`, or of a wild with its colour, such as `W:G`."""
    if not card.startswith("W"):
        return f"{COLOR_NAMES[card[0]]} {_RANKS.get(card[1], card[1])}"
    rank, _, color = card.partition(":")
    return f"{_RANKS[rank]} ({COLOR_NAMES[color]})" if color in COLOR_NAMES else _RANKS[rank]


def describe_answer(mistake: Mistake, answer: str, form: int = _DOING) -> str:
    """Return one of a decision's answers, in the words that the table uses for it."""
    text, _, no_uno = answer.partition(" ")
    action = Action.parse(text)
    verb = _IN_PHASE.get((action.kind, mistake.phase)) or _DEEDS[action.kind]
    deeds = [f"{verb[form]} the {_card_name(action.card.text)}" if action.card else verb[form]]
    if action.kind == "accept":
        deeds = [f"{_DEEDS['draw'][form]} {count(mistake.penalty, 'card')}"]
    if action.color:
        naming = f"{_DEEDS['color'][form]} {COLOR_NAMES[action.color]}"
        deeds = [*deeds, naming] if action.card else [naming]
    if action.target is not None:
        deeds.append(f"{_PICK[form]} {seat_names(mistake.bots)[action.target]}")
    return " and ".join(deeds) + (" without calling UNO" if no_uno else "")


def describe_other_hands(mistake: Mistake) -> str:
    """Return how many cards each of the other seats had, by the seats' names."""
    others = [name for seat, name in enumerate(seat_names(mistake.bots)) if seat != mistake.seat]
    sizes = zip(others, mistake.other_hand_sizes, strict=True)
    return _listed([f"{name} had {count(size, 'card')}" for name, size in sizes])


def describe_gain(mistake: Mistake) -> str:
    """Return what the better answer would have added to the chance of winning.

    The chances before and after are not given. They are by what the seat knew, so they would
    contradict the curve, which knows every hand.
    """
    digits = 0 if mistake.cost >= 0.02 else 1 if mistake.cost >= 0.002 else 2
    return f"{mistake.cost:.{digits}%}"


def describe_mistake(mistake: Mistake, person: bool) -> str:
    """Return a decision, the better one, and the difference that it would have made."""
    who, whose = ("You", "your") if person else ("It", "its")
    is_call = mistake.chose.partition(" ")[0] == mistake.better
    better = "calling it" if is_call else describe_answer(mistake, mistake.better)
    return (
        f"{who} held {_listed([*map(_card_name, mistake.hand)])}, while "
        f"{describe_other_hands(mistake)}. On the {_card_name(mistake.top)}, {who.lower()} "
        f"{describe_answer(mistake, mistake.chose, _DID)}. By what {who.lower()} knew, {better} "
        f"would have added {describe_gain(mistake)} to {whose} chance of winning."
    )


def _percent(chance: float) -> str:
    """Return a chance as a whole percentage, which is 0% or 100% only if it is certain."""
    if 0 < chance < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def describe_chances(seat: PostMortem) -> str:
    """Say how a seat's chance of winning began, and where it was lowest and highest."""
    if not seat.chances:
        return "The match ended before any decision."
    ends = (pick(seat.chances, key=lambda point: point.chance) for pick in (min, max))
    low, high = (f"{_percent(point.chance)} before decision {point.decision}" for point in ends)
    return (
        f"{'Your' if seat.person else 'Its'} chance of winning was "
        f"{_percent(seat.chances[0].chance)} after the deal. The lowest was {low}, and the highest "
        f"{high}."
    )
