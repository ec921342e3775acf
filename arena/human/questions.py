"""The wording of a person's decisions: who did what, and what each answer risks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from arena.analysis.replay_frames import ReplayFrame
from arena.text.units import count
from arena.web.match_data import words_data
from uno_engine import Action, Card, Phase, Rules
from uno_engine.words.actions import COLOR_NAMES
from uno_engine.words.events import SeatNames, Words

_PASSING = {Phase.DRAWN: "Keep it", Phase.CATCH: "Let it go", Phase.JUMP_IN: "Wait"}
_PLAYING = {Phase.DRAWN: "Play it", Phase.JUMP_IN: "Jump in"}


@dataclass(frozen=True)
class Prompt:
    """The wording of one of the person's decisions, from the frames that led up to it."""

    phase: Phase
    actions: Sequence[Action]
    frames: Sequence[ReplayFrame]
    seats: SeatNames
    rules: Rules

    def data(self) -> dict[str, Any]:
        """Return the decision as the page needs it."""
        return {
            "phase": self.phase,
            "prompt": words_data([*self._prompt(), *self._uno()]),
            "play_label": _PLAYING.get(self.phase),
            "actions": [
                {
                    "text": action.text,
                    "card": action.card and action.card.text,
                    "color": action.color,
                    "target": action.target,
                    **self._button(action),
                }
                for action in self.actions
            ],
        }

    def _prompt(self) -> Words:
        cards = list(dict.fromkeys(action.card for action in self.actions if action.card))
        must_play = all(action.card for action in self.actions)
        if self.phase is Phase.COLOR:
            return ["The opening card is a Wild. Name its colour."]
        if self.phase is Phase.DRAWN:
            return ["You drew", cards[0], "and must play it." if must_play else "and may play it."]
        if self.phase is Phase.TURN and not cards:
            return ["Your turn. Nothing matches."]
        if self.phase is Phase.TURN:
            return ["Your turn. You must play a card." if must_play else "Your turn."]
        play, before = self._last_play()
        who, top = self.seats.name(play.seat or 0), Card.parse(play.top)
        if self.phase is Phase.CATCH:
            return [f"{who} has one card left, and did not call UNO."]
        if self.phase is Phase.JUMP_IN:
            target = play.acted.action.target if play.acted else None
            aim = "" if target is None else f"to swap hands with {self.seats.name(target)},"
            return [f"{who} played", top, aim, "and you hold the same card."]
        return [f"{who} played", top, "on you.", *self._bluff(before), *self._stack(cards, top)]

    def _uno(self) -> Words:
        """Return a remark if the referee calls UNO, as it does when the play is forced."""
        is_forced = len(self.actions) == 1 and self.actions[0].card is not None
        held = self.frames[-1].hand_sizes[self.seats.you or 0]
        return ["UNO is called for you."] if is_forced and held == 2 else []

    def _last_play(self) -> tuple[ReplayFrame, ReplayFrame]:
        """Return the frame in which the top card was laid, and the one before it."""
        place = max(place for place, frame in enumerate(self.frames) if frame.played)
        return self.frames[place], self.frames[place - 1]

    def _bluff(self, before: ReplayFrame) -> Words:
        if "challenge" not in self.actions:
            return []
        color, under = COLOR_NAMES[before.color], Card.parse(before.top)
        if self.rules.wild_draw_four_barred_by == "color" or under.is_wild:
            return [f"It is a bluff if they held {color}."]
        return ["It is a bluff if", under, "matched a card of theirs."]

    def _stack(self, cards: list[Card], top: Card) -> Words:
        if not cards:
            return []
        total = self.frames[-1].penalty + (4 if top.is_wild else 2)
        card = cards[0] if len(cards) == 1 else "a Draw Two"
        return ["Stack", card, f"to pass on {total} cards."]

    def _button(self, action: Action) -> dict[str, str]:
        """Return the label of an action that is not a card, and what is at stake."""
        due, rules = self.frames[-1].penalty, self.rules
        if action.kind == "draw":
            return {"label": "Draw until you can play" if rules.draw_until_playable else "Draw"}
        if action.kind == "accept":
            return {"label": f"Draw {due}"}
        if action.kind == "challenge":
            lost = due + rules.failed_challenge_penalty
            return {
                "label": "Challenge",
                "stake": f"Right: they draw {due}. Wrong: you draw {lost}.",
            }
        if action.kind == "catch":
            return {"label": "Catch!", "stake": f"They draw {count(rules.uno_penalty, 'card')}"}
        return {"label": _PASSING[self.phase]} if action.kind == "pass" else {}
