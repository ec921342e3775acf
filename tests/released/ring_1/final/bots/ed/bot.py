from sample_bots.greedy import Greedy


class Ed(Greedy):
    def choose(self, view):
        lapses = view.rng.random() < 0.8
        return view.rng.choice(view.legal_actions) if lapses else super().choose(view)
