"""The text of `View.describe`, which is made only from what the view shows."""

from __future__ import annotations

from uno_engine.actions import Phase
from uno_engine.cards import Card
from uno_engine.view import View
from uno_engine.words import rules
from uno_engine.words.actions import COLOR_NAMES, card_name, count_cards, describe_action
from uno_engine.words.events import SeatNames, Words, narrate

_QUESTIONS = {
    Phase.TURN: "It is your turn.",
    Phase.DRAWN: "You can play the card that you have just drawn.",
    Phase.PENALTY: "You face a penalty of {penalty} cards.",
    Phase.CATCH: "The last player has one card left, and did not call UNO.",
    Phase.JUMP_IN: "You hold the same card as the one just played, so you may jump in.",
    Phase.COLOR: "The opening card is a Wild, and you name its colour.",
    Phase.OVER: "The round has ended.",
    Phase.WAITING: "Another player is deciding.",
}


def describe_view(view: View, history: int | None) -> str:
    """Return the position in words, with at most `history` of the round's latest events."""
    if history is not None and history < 0:
        raise ValueError(f"history must be 0 or more, not {history}")
    seats = SeatNames([f"seat {seat}" for seat in range(len(view.hand_sizes))], view.seat)
    actions = [
        f"{action}: {describe_action(action, view.phase, view.penalty, seats.names)}"
        for action in view.legal_actions
    ]
    # What changes least comes first, since model servers cache the start of a prompt.
    sections = {
        "The rules": _rules(view),
        "The scores": _scores(view, seats),
        "This round so far": _events(view, seats, history),
        "The position": _position(view, seats),
        "Your legal actions": actions,
    }
    lists = ["\n- ".join([f"{title}:", *lines]) for title, lines in sections.items() if lines]
    players = f"You are seat {view.seat} in a game of UNO for {len(seats.names)} players."
    return "\n\n".join([players, *lists])


def _rules(view: View) -> list[str]:
    return [
        rules.goal(view.rules),
        rules.MATCHING,
        *rules.turn(view.rules),
        rules.DECK,
        *map(" ".join, rules.cards(view.rules, len(view.hand_sizes)).values()),
        *rules.challenges(view.rules),
        *rules.ending(view.rules),
    ]


def _scores(view: View, seats: SeatNames) -> list[str]:
    scores = enumerate(view.scores if view.rules.target else ())
    return [_sentence([seats.does(seat, f"has {score:,} points")]) for seat, score in scores]


def _events(view: View, seats: SeatNames, history: int | None) -> list[str]:
    lines = [_sentence(words) for event in view.events if (words := narrate(event, seats))]
    if history is None or len(lines) <= history:
        return lines
    return ["Earlier events are left out.", *lines[len(lines) - history :]]


def _position(view: View, seats: SeatNames) -> list[str]:
    players = len(view.hand_sizes)
    others = [(view.seat + step * view.direction) % players for step in range(1, players)]
    lines = []
    for seat in others:
        known = view.known_cards[seat]
        holds = seats.does(seat, f"holds {count_cards(view.hand_sizes[seat])}")
        if known:
            holds += ":" if len(known) == view.hand_sizes[seat] else ", including"
        lines.append(_sentence([holds, *known]))
    if players > 2:
        lines.append(f"After you, play goes to {', then '.join(map(seats.name, others))}.")
    lines.append(f"The pile to draw from has {count_cards(view.stock_size)}.")
    color = f", and the colour to match is {COLOR_NAMES[view.color]}" if view.color else ""
    lines.append(f"The top card is the {card_name(view.top.text)}{color}.")
    if view.color_before_four and view.phase is Phase.PENALTY:
        lines.append(f"Before that card, the colour was {COLOR_NAMES[view.color_before_four]}.")
    lines.append(_sentence(["You hold", *(view.hand or ["no cards"])]))
    return [*lines, _QUESTIONS[view.phase].format(penalty=view.penalty)]


def _sentence(words: Words) -> str:
    """Return the words as one sentence, with commas between neighbouring cards."""
    text, last = "", None
    for word in filter(None, words):
        text += ", " if isinstance(word, Card) and isinstance(last, Card) else " "
        text += card_name(word.text) if isinstance(word, Card) else word
        last = word
    return f"{text[1].upper()}{text[2:]}."
