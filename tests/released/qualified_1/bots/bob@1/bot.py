from sample_bots.greedy import Greedy


class Bob(Greedy):
    def choose(self, view):
        lapses = view.rng.random() < 0.2
        return view.rng.choice(view.legal_actions) if lapses else super().choose(view)
