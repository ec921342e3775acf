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
FORGETFUL = _FLAWED.format("best") + "    def call_uno(self, view, action): return False\n"
FLAWS = {
    "red": (
        _FLAWED.format('f"{best.card}:R" if best.card and best.card.is_wild else best'),
        ("W4", "W4", "color"),
    ),
    "spendthrift": (
        _FLAWED.format("max(wilds, key=self.merits(view).get) if wilds else best"),
        ("W", "number", ""),
    ),
    "suspicious": (
        _FLAWED.format('"challenge" if "challenge" in legal else best'),
        ("challenge", "accept", ""),
    ),
    "keeper": (_FLAWED.format('"pass" if view.phase == "drawn" else best'), ("pass", "number", "")),
    "gentle": (
        _FLAWED.format(
            '"draw" if best.card and best.card.rank in "SRD" and "draw" in legal else best'
        ),
        ("draw", "action", ""),
    ),
    "forgetful": (FORGETFUL, ("number", "number", "uno")),
}
