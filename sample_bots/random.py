"""The baseline: any playable card, and a draw only when there is none."""

from uno_sdk import Action, Bot, View


class RandomBot(Bot):
    def choose(self, view: View) -> Action:
        plays = [action for action in view.legal_actions if action.card]
        if len(plays) == 1:
            return plays[0]
        if not plays:
            return view.rng.choice(view.legal_actions)
        # A card first, so that two copies count twice, and a wild's four colours count once.
        playable = {action.card for action in plays}
        card = view.rng.choice([card for card in view.hand if card in playable])
        return view.rng.choice([action for action in plays if action.card is card])
