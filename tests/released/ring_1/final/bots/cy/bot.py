from sample_bots.greedy import Greedy


class Cy(Greedy):
    def choose(self, view):
        lapses = view.rng.random() < 0.4
        return view.rng.choice(view.legal_actions) if lapses else super().choose(view)
