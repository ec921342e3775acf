"""Gets rid of its dearest card, saves wilds for when it is stuck, and never bluffs."""

from uno_sdk import Action, Bot, View


class Greedy(Bot):
    def choose(self, view: View) -> Action:
        colors = [card.color for card in view.hand]

        def merit(action: Action) -> tuple[int, int, int]:
            card = action.card
            if card is None:  # Catch when it can, else name its longest colour or stay passive.
                return 0, action.kind == "catch", colors.count(action.color) if action.color else 0
            if card.is_wild:
                return 1, colors.count(action.color), card.rank == "W"
            if action.target is not None:  # A 7 that swaps: take the smallest hand.
                return 2, card.value, -view.hand_sizes[action.target]
            return 2, card.value, colors.count(card.color)

        return max(view.legal_actions, key=merit)
