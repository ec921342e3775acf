from sample_bots.greedy import Greedy


class Di(Greedy):
    def choose(self, view):
        lapses = view.rng.random() < 0.6
        return view.rng.choice(view.legal_actions) if lapses else super().choose(view)
