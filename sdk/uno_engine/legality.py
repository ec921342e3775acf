"""The legal actions, and the explanation of why any other action is illegal."""

from __future__ import annotations

from uno_engine.actions import (
    ACCEPT,
    CATCH,
    CATCHING,
    CHALLENGE,
    DRAW,
    DRAWN,
    JUMP_IN,
    NAME_COLOR,
    NAMING,
    OVER,
    PASS,
    PENALTY,
    PLAYS,
    SWAPS,
    TURN,
    Action,
)
from uno_engine.cards import CARDS, COLORS, WILD, WILD_FOUR, Card, Color
from uno_engine.hand import first, only, rest
from uno_engine.rules import Rules
from uno_engine.state import State, barring


def legal_actions(state: State) -> tuple[Action, ...]:
    """Return every legal action: the plays, then the passive action, then any others."""
    if state.phase == OVER:
        return ()
    legal: list[Action] = []
    cards = state.playable()
    while cards:
        card = first(cards)
        if state.rules.seven_o and card < WILD and SWAPS[card]:
            legal += [SWAPS[card][seat] for seat in range(state.players) if seat != state.seat]
        else:
            for play in PLAYS[card]:
                legal.append(play)
        cards = rest(cards)
    if state.phase == TURN:
        if state.rules.voluntary_draw or not legal:
            legal.append(DRAW)
    elif state.phase == PENALTY:
        legal.append(ACCEPT)
        if state.may_challenge():
            legal.append(CHALLENGE)
    elif state.phase == NAMING:
        legal += NAME_COLOR
    elif state.phase == CATCHING:
        legal += [PASS, CATCH]
    elif state.phase == JUMP_IN or not state.rules.force_play:
        legal.append(PASS)
    return tuple(legal)


def legal_action(state: State, legal: tuple[Action, ...], answer: Action | str) -> Action:
    """Return the action that `answer` means. Raises ValueError, with a reason, if it is illegal."""
    try:
        action = answer if isinstance(answer, Action) else Action.parse(answer)
    except ValueError as error:
        reason = str(error)
    else:
        for candidate in legal:
            if candidate is action:
                return action
        reason = _objection(state, action)
    raise ValueError(f"{reason}. Legal: {', '.join([a.text for a in legal]) or 'nothing'}.")


def _objection(state: State, action: Action) -> str:
    card = action.card
    top = CARDS[state.top].text
    if state.top >= WILD and state.phase != NAMING and state.phase != OVER:
        top += f":{COLORS[state.color]}"
    if state.phase == OVER:
        return f"chose {action}, but the round has ended"
    if card is None:
        if action is DRAW and state.phase == TURN:
            return "drew while holding a playable card, which these rules forbid"
        return f"chose {action}, but {_question(state, top)}"
    if not state.hands[state.seat].held & only(card.index):
        return f"played {card}, which it does not hold"
    if state.playable() & only(card.index):
        if state.rules.seven_o:
            return f"played {action}, but a 7 must name another seat to swap hands with"
        return f"played {action}, but hands are swapped only under seven_o"
    if state.phase != TURN:
        return f"played {action}, but {_question(state, top)}"
    if card.index == WILD_FOUR:
        return f"played W4 on {top}, which is barred by a matching card in its hand"
    return f"played {card} on {top}, which matches neither colour nor number"


def _question(state: State, top: str) -> str:
    if state.phase == DRAWN:
        return f"the decision is about the {CARDS[state.drawn]} that it just drew"
    if state.phase == PENALTY:
        return f"it must answer a penalty of {state.penalty} cards on {top}"
    if state.phase == CATCHING:
        return "the decision is whether to catch a missed UNO call"
    if state.phase == JUMP_IN:
        return f"the decision is whether to jump in on {top}"
    if state.phase == NAMING:
        return "it must name the opening colour"
    return "this is a normal turn"


def is_bluff(rules: Rules, hand: list[Card], top: Card, color: Color) -> bool:
    """Return whether a Wild Draw Four from this hand would lose a challenge."""
    barred_by = barring(rules, top.index, COLORS.index(color))
    return rules._challenges and any([only(card.index) & barred_by != 0 for card in hand])
