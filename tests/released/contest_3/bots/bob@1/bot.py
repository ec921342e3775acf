from sample_bots.greedy import Greedy


class Bob(Greedy):
    pass
