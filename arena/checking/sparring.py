"""The opponent in `arena check`. It bluffs and never calls UNO, so that rare decisions come up."""

from sample_bots.random import RandomBot
from uno_sdk import Action, View


class Sparring(RandomBot):
    def call_uno(self, view: View, action: Action) -> bool:
        return False
