from uno_sdk import Action, Bot, View


class Starter(Bot):
    def choose(self, view: View) -> Action:  # view is all that your seat can see.
        plays = [action for action in view.legal_actions if action.card]
        if not plays:
            return view.legal_actions[0]  # Draw, pass or accept.

        def merit(action: Action) -> int:
            color = action.color or action.card.color  # A wild names its colour.
            followers = sum(card.color == color for card in view.hand)
            return followers - (20 if action.card.is_wild else 0)  # Save wilds for last.

        best = max(plays, key=merit)
        return best
