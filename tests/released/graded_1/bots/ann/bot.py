from sample_bots.greedy import Greedy


class Mine(Greedy):
    pass
