"""Bots with one known flaw each, and the habit that `arena review` must put first for each."""

_FLAWED = """
from sample_bots.expert import Expert
from uno_sdk import Action

class Flawed(Expert):
    def choose(self, view):
        best, legal = super().choose(view), view.legal_actions
        wilds = [a for a in legal if a.card == "W"]
        return {}
"""
AS_THE_REFERENCE = """
from uno_engine.policies import heuristic_action
from uno_sdk import Bot

class Same(Bot):
    def choose(self, view):
        return heuristic_action(view.sample_round()._state)
"""
BLUFFER = _FLAWED.format(
    'max([a for a in legal if a.card == "W4"] or [best], key=self.merits(view).get) '
    "if view.hand_sizes[view.next_seat] <= 4 else best"
)
MASTER_THAT_ACCEPTS = """
from sample_bots.master import Master

class Never(Master):
    def pick(self, view, scores):
        return "accept" if "challenge" in view.legal_actions else super().pick(view, scores)
"""
FORGETFUL = _FLAWED.format("best") + "    def call_uno(self, view, action): return False\n"
SUSPICIOUS = _FLAWED.format('"challenge" if "challenge" in legal else best')
TRUSTING = _FLAWED.format('"accept" if "challenge" in legal else best')
FLAWS = {
    "red": (
        _FLAWED.format('f"{best.card}:R" if best.card and best.card.is_wild else best'),
        ("W4", "W4", "color"),
    ),
    "spendthrift": (
        _FLAWED.format("max(wilds, key=self.merits(view).get) if wilds else best"),
        ("W", "number", ""),
    ),
    "bluffer": (BLUFFER, ("W4", "other", "bluff")),
    "keeper": (_FLAWED.format('"pass" if view.phase == "drawn" else best'), ("pass", "number", "")),
    "gentle": (
        _FLAWED.format(
            '"draw" if best.card and best.card.rank in "SRD" and "draw" in legal else best'
        ),
        ("draw", "action", ""),
    ),
    "forgetful": (FORGETFUL, ("number", "number", "uno")),
}
