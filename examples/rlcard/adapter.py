"""A base class that lets an RLCard agent play in the arena. README.md explains how to use it."""

from collections import OrderedDict
from typing import Any, ClassVar

import numpy as np
from rlcard.games.uno.utils import ACTION_LIST, ACTION_SPACE, encode_hand, encode_target

from uno_engine import Acted
from uno_sdk import Action, Bot, Card, Color, Phase, View

TRAITS = {"S": "skip", "R": "reverse", "D": "draw_2", "W": "wild", "W4": "wild_draw_4"}
"""RLCard's names for the ranks that are not numbers."""


class RLCardBot(Bot):
    """A bot whose cards are chosen by `agent`, which a subclass must set."""

    agent: ClassVar[Any]

    def choose(self, view: View) -> Action | str:
        # RLCard's game has none of these decisions, so its agents cannot answer them.
        if view.phase is Phase.PENALTY:
            return "accept"
        if view.phase is Phase.CATCH:
            return "catch"
        if view.phase is Phase.JUMP_IN:
            return "pass"
        if view.phase is Phase.COLOR:
            return view.rng.choice(view.legal_actions)

        # Agents use NumPy's global generator. Seeding it lets the run's seed repeat the matches.
        np.random.seed(view.rng.getrandbits(32))
        answer, _ = self.agent.eval_step(rlcard_state(view))
        chosen = answer if self.agent.use_raw else ACTION_LIST[answer]
        options = [action for action in view.legal_actions if action_name(action) == chosen]
        if not options:
            raise ValueError(f"the agent chose {chosen}, which is not legal here")
        return view.rng.choice(options)  # A 7 that swaps hands has one option for each seat.


def rlcard_state(view: View) -> dict[str, Any]:
    """Return the state that RLCard's UNO environment would give an agent in this position."""
    hand = [card_name(card, view.color) for card in view.hand]
    target = card_name(view.top, view.color)
    legal = legal_names(view)
    planes = np.zeros((4, 4, 15), dtype=int)
    encode_hand(planes[:3], hand)
    encode_target(planes[3], target)

    moves = [event for event in view.events if isinstance(event, Acted)]
    named = [move.action.color for move in moves if move.action.color]
    newest_first = [
        card_name(card, named.pop() if card.is_wild and named else view.color)
        for card in reversed(view.discards)
    ]
    return {
        "obs": planes,
        "legal_actions": OrderedDict.fromkeys(ACTION_SPACE[name] for name in legal),
        "raw_legal_actions": legal,
        "raw_obs": {
            "hand": hand,
            "target": target,
            "played_cards": newest_first[::-1],
            "legal_actions": legal,
            "num_cards": list(view.hand_sizes),
            "num_players": len(view.hand_sizes),
            "current_player": view.seat,
        },
        "action_record": [
            (move.seat, action_name(move.action)) for move in moves if move.phase is Phase.TURN
        ],
    }


def legal_names(view: View) -> list[str]:
    """Return the actions that RLCard allows, which are fewer than the arena's.

    A Wild Draw Four is allowed only if no other card is, and a draw only if no card is.
    """
    names: list[str] = []
    for name, card in {action_name(a): a.card for a in view.legal_actions}.items():
        if card:  # RLCard lists a coloured card once for each copy in the hand.
            names += [name] * (1 if card.is_wild else view.hand.count(card))
    return [name for name in names if "wild_draw_4" not in name] or names or ["draw"]


def card_name(card: Card, wild_color: Color | None) -> str:
    """Return a card's name in RLCard, such as `r-skip`. There, even a wild has a colour."""
    return f"{card.color or wild_color}-{TRAITS.get(card.rank, card.rank)}".lower()


def action_name(action: Action) -> str:
    """Return an action's name in RLCard, such as `g-wild` or `draw`."""
    return card_name(action.card, action.color) if action.card else action.kind
