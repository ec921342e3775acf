"""Python code for each tip: two lines that a bot's author can paste into `choose`.

The lines go just before `return best`, where `best` is the action that the bot has picked.
"""

from __future__ import annotations

import re

from arena.advice.choices import Choice
from arena.advice.tips import PREFERENCES, Tip

WHERE_IT_GOES = "Paste this on a new line above `return best`, where best is your chosen action."
# In these expressions {a} is an action, and {color} is the colour that it leaves to be matched.
_KINDS = {
    "number": "{a}.card and {a}.card.is_number",
    "action": '{a}.card and {a}.card.rank in ("S", "R", "D")',
    "W": '{a}.card == "W"',
    "W4": '{a}.card == "W4"',
}
_HELD = "sum(c.color == {color} for c in view.hand)"
_FEATURES = {
    "color0_held": _HELD,
    "color0_actions": "sum(c.color == {color} and not c.is_number for c in view.hand){played}",
    "color0_rival_drew_on": "view.drew_on[view.next_seat].count({color})",
    "color0_rival_named": "({color} == view.named_colors[view.next_seat])",
    "color0_rival_played": (
        '([{color}] == [e.action.card.color for e in view.events if hasattr(e, "action") and '
        "e.seat == view.next_seat and e.action.card and e.action.card.color][-1:])"
    ),
    "color0_unseen": "-sum(c.color == {color} for c in view.hand + view.discards)",
    "changes_color": "({color} != view.color)",
    "twin_left": "view.hand.count({a}.card)",
    "rank_left": "sum(c.rank == {a}.card.rank and c != {a}.card for c in view.hand)",
    # This is true if the hand has another card of that colour.
    "colors": "(sum(c.color == {color} for c in view.hand) > 1)",
    "card_points": "{a}.card.value",
    "draw_two": '({a}.card.rank == "D")',
    "size_received": (
        "(view.hand_sizes[{a}.target] if {a}.target is not None else "
        "view.hand_sizes[(view.seat - view.direction) % len(view.hand_sizes)] "
        'if view.rules.seven_o and {a}.card.rank == "0" else len(view.hand) - 1)'
    ),
}
_FOLLOWERS = "sum(c.color == {a}.card.color or c.rank == {a}.card.rank for c in view.hand)"
_SIZES = {"next_size": "view.hand_sizes[view.next_seat]", "hand_size": "len(view.hand)"}
_NO_BLUFF = "all(c.color != view.color for c in view.hand)"
_ONE_PLAYABLE = "len({a.card for a in view.legal_actions if a.card}) == 1"


def tip_code(choice: Choice, tip: Tip) -> str:
    """Return the code for a tip: one line lists the options, and the next picks one."""
    is_colored = choice.instead_of in ("number", "action")

    def about(action: str, expression: str) -> str:
        return expression.format(
            a=action,
            color=f"{action}.card.color" if is_colored else f"{action}.color",
            played=f" - (not {action}.card.is_number)" if is_colored else "",
        )

    def is_of(action: str, kind: str) -> str:
        return about(action, _KINDS.get(kind, f'{{a}}.kind == "{kind}"'))

    wanted, when = [is_of("a", choice.instead_of)], [is_of("best", choice.chose)]
    if choice.detail == "target":
        wanted, when = ["a.card == best.card"], ["best.target is not None"]
    elif choice.instead_of == "W4" and choice.chose != "W4":
        when.append(_NO_BLUFF)
    elif choice.instead_of == "draw":
        when.append(_ONE_PLAYABLE)
    if size := re.fullmatch(r"(\w+)(<=|>)(\d+)", tip.provided):
        when.append(f"{_SIZES[size[1]]} {size[2]} {size[3]}")
    elif tip.provided == "followers":
        wanted.append(f"{about('a', _HELD)} >= {about('best', _HELD)}")
        wanted.insert(0, "best.card")
    elif tip.provided == "can_follow":
        wanted.append(f"{about('a', _FOLLOWERS)} > 1")  # The card itself is one of those counted.
    elif tip.provided == "cannot_follow":
        when.append(f"{about('best', _FOLLOWERS)} == 1")

    if preference := PREFERENCES.get(tip.prefer):
        key = ("-" * (preference.sign < 0) + _FEATURES[preference.feature]).removeprefix("--")
        pick = f"max([best, *options], key=lambda a: {about('a', key)})"
    elif choice.instead_of in _KINDS:
        pick = f"max(options, key=lambda a: {about('a', _HELD)})"
    else:
        pick = "options[0]"
    return (
        f"options = [a for a in view.legal_actions if {' and '.join(wanted)}]\n"
        f"if options and {' and '.join(when)}: best = {pick}"
    )
