"""The sentences in which a review describes choices, tips and single decisions."""

from __future__ import annotations

from arena.advice.choices import BLUFFING, NOT_BLUFFING, NOT_CHALLENGING, Choice
from arena.advice.tips import CONDITIONS, PREFERENCES, Tip
from arena.analysis.narration import seat_names
from arena.analysis.review.judge import Mistake
from arena.analysis.review.match import PostMortem
from arena.text.units import count
from uno_engine import Action
from uno_engine.words.actions import DID, DOING, ORDER, VERBS, card_name, describe_action

_KINDS = {
    "number": "a number",
    "action": "a Skip, Reverse or Draw Two",
    "W": "a Wild",
    "W4": "a Wild Draw Four",
}


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _deed(kind: str, form: int) -> str:
    return f"{VERBS['play'][form]} {_KINDS[kind]}" if kind in _KINDS else VERBS[kind][form]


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
    other = _KINDS.get(choice.instead_of) or _deed(choice.instead_of, DOING)
    return f"{_capitalised(_deed(choice.chose, DOING))} when {other} was better"


def describe_question(choice: Choice) -> tuple[str, str]:
    """Return a question about a kind of choice, and why a log cannot answer it."""
    if choice == NOT_BLUFFING:
        return "Would more bluffs pay?", "An opponent may learn to challenge them."
    if choice.chose == "W4":
        question = f"Would {_deed(choice.instead_of, DOING)} pay better than a Wild Draw Four?"
        return question, "The card that is kept may be used for a bluff later."
    sight = "A challenge also shows the other hand, which helps a player who remembers it."
    if choice == NOT_CHALLENGING:
        return "Would challenging every Wild Draw Four pay?", sight
    return f"Would {_deed(choice.instead_of, DOING)} pay better than challenging?", sight


def describe_tip(choice: Choice, tip: Tip) -> str:
    """Return a tip as an instruction."""
    provided, preference = CONDITIONS[tip.provided].text, PREFERENCES.get(tip.prefer)
    if preference is None:
        how = "naming" if choice.instead_of.startswith("W") else "in"
        longest = f" ({how} the hand's longest colour)" if choice.instead_of in _KINDS else ""
        order = f"{_deed(choice.instead_of, ORDER)}{longest} instead"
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


def describe_answer(mistake: Mistake, answer: str, form: int = DOING) -> str:
    """Return an answer in the same words as the card table's page uses."""
    text, _, no_uno = answer.partition(" ")
    names = seat_names(mistake.bots)
    words = describe_action(Action.parse(text), mistake.phase, mistake.penalty, names, form)
    return words + (" without calling UNO" if no_uno else "")


def describe_other_hands(mistake: Mistake) -> str:
    """Return how many cards each of the other seats had, by the seats' names."""
    others = [name for seat, name in enumerate(seat_names(mistake.bots)) if seat != mistake.seat]
    sizes = zip(others, mistake.other_hand_sizes, strict=True)
    return _listed([f"{name} had {count(size, 'card')}" for name, size in sizes])


def describe_gain(mistake: Mistake) -> str:
    """Return what the better answer would have added to the chance of winning.

    The chances before and after are left out. They rest on what the seat knew, so they would seem
    to contradict the chart, which uses every hand.
    """
    digits = 0 if mistake.cost >= 0.02 else 1 if mistake.cost >= 0.002 else 2
    return f"{mistake.cost:.{digits}%}"


def describe_mistake(mistake: Mistake, person: bool) -> str:
    """Return a description of a decision, the better choice, and what that would have gained."""
    who, whose = ("You", "your") if person else ("It", "its")
    is_call = mistake.chose.partition(" ")[0] == mistake.better
    better = "calling it" if is_call else describe_answer(mistake, mistake.better)
    return (
        f"{who} held {_listed([*map(card_name, mistake.hand)])}, while "
        f"{describe_other_hands(mistake)}. On the {card_name(mistake.top)}, {who.lower()} "
        f"{describe_answer(mistake, mistake.chose, DID)}. By what {who.lower()} knew, {better} "
        f"would have added {describe_gain(mistake)} to {whose} chance of winning."
    )


def _percent(chance: float) -> str:
    """Return a chance as a whole percentage, which is 0% or 100% only if it is certain."""
    if 0 < chance < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < chance < 1 else f"{chance:.0%}"


def describe_chances(seat: PostMortem) -> str:
    """Describe a seat's chance of winning at the start, at its lowest and at its highest."""
    if not seat.chances:
        return "The match ended before any decision."
    ends = (pick(seat.chances, key=lambda point: point.chance) for pick in (min, max))
    low, high = (f"{_percent(point.chance)} before decision {point.decision}" for point in ends)
    return (
        f"{'Your' if seat.person else 'Its'} chance of winning was "
        f"{_percent(seat.chances[0].chance)} after the deal. The lowest was {low}, and the highest "
        f"{high}."
    )
