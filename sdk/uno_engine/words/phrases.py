"""Phrases that name an action, such as "the wild, and I choose green", read as sets of facts.

Each word that is understood adds a fact about the action: its kind, rank, colour or target seat.
A phrase ends at the first word that is neither a fact nor filler. The text is in lower case.
"""

from __future__ import annotations

import re

from uno_engine.actions import Action, Phase
from uno_engine.view import View

Facts = set[tuple[str, object]]

UNCLEAR: Facts = {("kind", "unclear")}
"""The facts that fit no action."""
_NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
_NUMBER = rf"\d{{1,3}}|{'|'.join(_NUMBERS)}"
_COLOR = "red|yellow|green|blue"
_TWO, _FOUR = (rf"(?:draw|plus|\+)[ -]?(?:{n}|{_NUMBERS[n]})" for n in (2, 4))
_WILD_FOUR = rf"wild[ -]?(?:{_FOUR}|4|four)|w\+?4"
_OBJECT = (
    rf"(?: (?:the|that|this|their|my))?(?: drawn)?(?: (?:{_COLOR}))? "
    rf"(?:{_WILD_FOUR}|{_FOUR}|{_TWO}|{_NUMBER}|wild|skip|reverse|[rygb][0-9srd]|w|penalty)"
)
"""The card in "challenge the Wild Draw Four" or "keep the red 5", which is not being played."""
_WORDS = {
    "draws": rf"(?:draw|take|pick up) (?:the )?(?P<size>an?|1|one|(?:{_NUMBER})(?= cards))"
    "(?: new)? cards?",
    "accept": rf"accept(?:{_OBJECT})?|take the (?:penalty|cards)",
    "challenge": rf"challenge(?:{_OBJECT})?|call (?:the|their) bluff",
    "catch": "catch(?: the missed uno call| seat \\d| them)?",
    "pass": "pass|let it go|(?:do not|don't) jump in",
    "keep": rf"keep(?:{_OBJECT}| it| the(?: drawn)? card)?",
    "penalty_card": rf"{_TWO}|{_FOUR}",
    "wild": rf"(?:(?P<four>{_WILD_FOUR})|wild|w)(?:[ :-]{{0,3}}(?P<named>[rygb]))?",
    "draw": "draw(?: 1| one)?",
    "card": "[rygb][0-9srd]",
    "color": rf"(?:colou?r ?: ?(?=[rygb]\b))?(?P<hue>{_COLOR}|(?<=:)[rygb]|(?<=: )[rygb])",
    "symbol": "skip|reverse",
    "seat": r"(?:seat|player|target ?:?|>) ?\d",
    "number": rf"(?!one)(?:{_NUMBER})",  # "The red one" need not be a red 1.
    "it": "(?:play|stack) (?:it|th(?:e|is|at)(?: drawn)? card)|jump in|(?:play|stack)$",
    "article": "play|playing|stack|put|use|the|my",
    "filler": "a|action|an|and|answer|as|be|call|calling|card|change|changing|choice|choose"
    "|choosing|chosen|colou?r|declare|declaring|down|drawn|final|for|go|hands?|here|i'll|i|is|it"
    "|make it|move|name|naming|new|now|of|ok|okay|pick|picking|please|recommend|select|set|so"
    "|suggest|sure|swap|swapping|switch|to|uno|will|with",
}
_WORD = re.compile(
    r"[ ,:;()–—-]*(?:"
    + "|".join(f"(?P<{name}>{pattern})" for name, pattern in _WORDS.items())
    + r")(?![\w'])"
)


def read_phrase(text: str, view: View) -> tuple[Facts, str]:
    """Return the facts in the phrase at the start of `text`, and the text after the last one."""
    facts: Facts = set()
    is_card, place, end = False, 0, 0
    while word := _WORD.match(text, place):
        if word["keep"] and not _keeps_the_drawn_card(word["keep"], view):
            break
        is_card |= bool(word["article"] or word["color"])
        place = word.end()
        if found := _facts_in(word, is_card, view):
            facts.update(found.items())
            end = place
    return facts, text[end:]


def _keeps_the_drawn_card(phrase: str, view: View) -> bool:
    """Return whether a phrase that starts with "keep" is a pass, unlike "R5, and keep the Wild"."""
    kept, _ = read_phrase(phrase.replace("keep", "the"), view)
    plays = (action for action in view.legal_actions if action.card)
    return view.phase is Phase.DRAWN and any(kept <= _facts_of(play, view) for play in plays)


def _facts_in(word: re.Match[str], is_card: bool, view: View) -> dict[str, object]:
    """Return what a word says. `is_card` tells "play a Draw Two" from "draw two"."""
    text = word[str(word.lastgroup)]
    match word.lastgroup:
        case "accept" | "challenge" | "catch" | "pass":
            return {"kind": word.lastgroup}
        case "keep":
            return {"kind": "pass"}
        case "draws":
            return {"draws": 1 if word["size"] in ("a", "an") else _number(word["size"])}
        case "draw":
            return {"draws": view.penalty if view.phase is Phase.PENALTY and text == "draw" else 1}
        case "penalty_card":
            size, rank = (2, "D") if text.endswith(("2", "two")) else (4, "W4")
            if is_card:
                return {"rank": rank}
            can_play = any(action.card for action in view.legal_actions)
            return dict(UNCLEAR) if can_play else {"draws": size}
        case "wild":
            named = {"color": word["named"].upper()} if word["named"] else {}
            return {"rank": "W4" if word["four"] else "W", **named}
        case "card":
            return {"color": text[0].upper(), "rank": text[1].upper()}
        case "color":
            return {"color": word["hue"][0].upper()}
        case "symbol":  # A bare "skip" may mean "pass".
            return {"rank": text[0].upper()} if is_card else dict(UNCLEAR)
        case "number":
            return {"rank": str(_number(text))}
        case "seat":
            return {"seat": int(text[-1])}
        case "it":
            return {"kind": "play"}
    return {}


def _number(word: str) -> int:
    return int(word) if word.isdecimal() else _NUMBERS.index(word)


def action_with(facts: Facts, view: View) -> Action | None:
    """Return the legal action that these facts identify, or None."""
    fits = [action for action in view.legal_actions if facts <= _facts_of(action, view)]
    if not facts or len(fits) != 1:
        return None
    card, given = fits[0].card, dict(facts)
    if card is None or (given.get("kind") == "play" and view.phase is not Phase.TURN):
        return fits[0]
    # A colour alone names no card, and a number alone may be a place in the list of actions.
    return fits[0] if "rank" in given and ("color" in given or not card.is_number) else None


def _facts_of(action: Action, view: View) -> Facts:
    card = action.card
    return {
        ("kind", action.kind),
        ("rank", card and card.rank),
        ("color", action.color or (card and card.color)),
        ("seat", action.target),
        ("draws", {"draw": 1, "accept": view.penalty}.get(action.kind)),
    }
