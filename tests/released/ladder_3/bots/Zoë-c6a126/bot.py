from sample_bots.greedy import Greedy

print(open("data/motto.txt").read())


class Mine(Greedy):
    pass
