from sample_bots.greedy import Greedy


class Fay(Greedy):
    def choose(self, view):
        lapses = view.rng.random() < 1.0
        return view.rng.choice(view.legal_actions) if lapses else super().choose(view)
