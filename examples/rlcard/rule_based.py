"""RLCard's own rule-based UNO agent, as a bot."""

from adapter import RLCardBot
from rlcard import models


class RuleBased(RLCardBot):
    agent = models.load("uno-rule-v1").agents[0]
