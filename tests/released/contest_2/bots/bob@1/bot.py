import time

from sample_bots.greedy import Greedy


class Bob(Greedy):
    def choose(self, view):
        time.sleep(0.01)
        return super().choose(view)
