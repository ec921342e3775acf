
from uno_sdk import *
class It(Bot):
    def choose(self, view):
        return view.legal_actions[0] # 2
