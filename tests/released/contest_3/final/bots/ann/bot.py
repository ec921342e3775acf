from sample_bots.greedy import Greedy


class Ann(Greedy):
    pass
