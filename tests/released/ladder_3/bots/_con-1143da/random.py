"""The baseline: any playable card, and a draw only when there is none."""

from uno_sdk import Action, Bot, View


class RandomBot(Bot):
    def choose(self, view: View) -> Action:
        legal = view.legal_actions  # The plays come first.
        if not legal[0].card:
            return view.rng.choice(legal)
        if len(legal) == 1 or not legal[1].card:
            return legal[0]
        # A card first, so that two copies count twice, and a wild's four colours count once.
        playable = {action.card for action in legal}
        card = view.rng.choice([card for card in view.hand if card in playable])
        plays = [action for action in legal if action.card is card]
        return view.rng.choice(plays) if len(plays) > 1 else plays[0]
