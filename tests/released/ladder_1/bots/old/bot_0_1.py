"""A bot written against the SDK of release 0.1. It must keep working, unedited."""

from uno_engine import Round, Rules
from uno_sdk import Acted, Action, Bot, Color, Drew, MatchResult, Phase, RoundEnded, View


class Released(Bot):
    def setup(self, samples: int = 2) -> None:
        self.samples, self.draws, self.rounds = samples, 0, 0
        assert 0 <= self.seat < self.players and self.rules.hand_size == 7
        position = Round.from_position(Rules.preset("official", stacking=True), ["R1", "G1"], "R5")
        assert position.view(0).legal_actions == ("R1", "draw")

    def on_event(self, event) -> None:
        self.draws += event.count if isinstance(event, Drew) and event.reason == "turn" else 0

    def on_round_end(self, result: RoundEnded) -> None:
        self.rounds += len(result.points) == len(result.hands)

    def on_match_end(self, result: MatchResult) -> None:
        print(self.rounds, self.draws, result.scores, result.winners, result.forfeits)

    def call_uno(self, view: View, action: Action) -> bool:
        return view.rng.random() < 0.8

    def choose(self, view: View) -> Action | str:
        assert view.discards[-1] == view.top and view.color in (*Color, None)
        assert sum(view.hand_sizes) + view.stock_size + len(view.discards) == 108
        assert view.known_cards[view.seat] == view.hand and view.time_left > 0
        assert view.next_seat == (view.seat + view.direction) % len(view.scores)
        assert all(event.action.kind for event in view.events if isinstance(event, Acted))
        if view.phase is Phase.PENALTY and view.penalty >= 4:
            return str(view.legal_actions[-1])
        for _ in range(self.samples):
            future = view.sample_round(seed=1).copy()
            future.apply(view.legal_actions[0])
            assert future.play_out(seed=1, policy="heuristic") == future.winner
        plays = [action for action in view.legal_actions if action.card]
        return min(
            plays, key=lambda a: (a.card.is_wild, -a.card.value), default=view.legal_actions[0]
        )
