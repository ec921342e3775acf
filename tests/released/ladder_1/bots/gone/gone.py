from uno_sdk import Bot


class Gone(Bot):
    def choose(self, view):
        return view.legal_actions[0] if len(view.hand) != 3 else None
