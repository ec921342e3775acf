from sample_bots.greedy import Greedy


class Cy(Greedy):
    pass
