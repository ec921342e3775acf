"""Looks ahead: it guesses the hidden cards many times, and plays each guess out.

Play-outs are noisy, so three things keep them honest. Every action is tried on the same guesses.
A guess must fit the colours that the next seat has shown it lacks. And the heuristic's own
choice stands unless another wins clearly more often.
"""

from sample_bots.expert import CERTAIN_WIN, Expert
from uno_sdk import Action, Color, Phase, Round, View

CANDIDATES = 4
MERIT_WINDOW = 8.0
"""An action this far below the heuristic's best is not worth the play-outs."""
TRIES_FOR_A_FIT = 6


class Search(Expert):
    def setup(self, samples: int = 120, margin: float = 0.4, **weights: float) -> None:
        """`margin` is how clearly an action must win, in square roots of the samples."""
        super().setup(**weights)
        self.samples, self.margin = samples, margin

    def choose(self, view: View) -> Action:
        merits = self.merits(view)
        ranked = sorted(merits, key=merits.__getitem__, reverse=True)
        best = merits[ranked[0]]
        actions = [a for a in ranked[:CANDIDATES] if merits[a] > best - MERIT_WINDOW]
        # A guess cannot tell a bluffer from an honest player, so challenges stay with the habits.
        if len(actions) == 1 or best >= CERTAIN_WIN or view.phase in (Phase.PENALTY, Phase.CATCH):
            return ranked[0]

        wins = dict.fromkeys(actions, 0.0)
        reserve = view.time_left / 2  # The effort is fixed, unless the clock is too short for it.
        done = 0
        while done < self.samples and view.time_left >= reserve:
            guess = self.guess(view)
            for action in actions:
                future = guess.copy()
                future.apply(action)
                wins[action] += future.play_out(policy="heuristic") == view.seat
            done += 1
        wins[ranked[0]] += self.margin * done**0.5
        return max(wins, key=wins.__getitem__)

    def guess(self, view: View) -> Round:
        seat = view.next_seat
        lacking = [color for color in Color if not self.watcher.could_be(seat, color, 1)]
        guess = view.sample_round()
        for _ in range(TRIES_FOR_A_FIT if lacking else 0):
            if not any(card.color in lacking for card in guess.hands[seat]):
                break
            guess = view.sample_round()
        return guess
